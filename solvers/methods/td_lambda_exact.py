"""The exact optimum of Matsumoto and Saito's reward."""

from collections.abc import Iterator
from dataclasses import dataclass

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.methods.td_lambda import RewardCompressor
from compsuite.solvers.problem import Problem


@dataclass(kw_only=True, eq=False)
class TDLambdaExact(RewardCompressor, ILPCompressor):
    """The mask with the greatest reward. Its distance from `td-lambda` is what the search loses."""

    deterministic = True
    decode_options = frozenset({"backend", "seed"})

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        yield self.reward(sentence, budget)
