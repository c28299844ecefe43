"""McDonald (2006): an output's score is the sum of w·f(x, i, j) over its bigrams, with w learned by MIRA."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.solvers.linear.columns import GAP_FACTS, bigram_table
from compsuite.solvers.linear.features import Templates
from compsuite.solvers.linear.model import LearnedILP
from compsuite.solvers.linear.parts import Parts, Vector, counted
from compsuite.solvers.methods.clarke_lapata import constraint_stages
from compsuite.solvers.problem import Problem, Scores

# Every token is kept or dropped, so one weight on keeping it stands for the paper's features of both kinds.
TOKEN_FEATURES = Templates(
    (
        "tag, <tag tag, tag >tag, <tag tag >tag, label, label tag, label ^label, label ^label ^^label, "
        "label ^tag side, label tag children, word, stem label, ^stem label, ^^stem ^label, entity, "
        "<capital capital >capital, negation, bracketed, quoted, depth, place, index, commas label"
    ).split(", ")
)
# i is the bigram's first token and j its second. i> and j< are the first and last of those dropped between.
BIGRAM_FEATURES = Templates(
    (
        "adjacent, gap, adjacent i.tag, adjacent j.tag, adjacent i.tag j.tag, adjacent i.label j.label, "
        "adjacent i.word, adjacent j.word, adjacent i.tag i.>tag, adjacent j.<tag j.tag, adjacent i.>tag "
        "j.<tag, adjacent i.>word, adjacent j.<word, adjacent i.>label j.<label, adjacent kin, kin i.tag "
        "j.tag, kin i.label j.label, adjacent i.children j.children, top, top i.tag, top j.tag, top "
        "orphans, orphans, brackets"
    ).split(", "),
    GAP_FACTS,
)


class Bigrams(Parts):
    """The features of each token, and of each bigram that an output could have."""

    def __init__(self, sentence: Sentence) -> None:
        self._table = bigram_table(sentence)

    def problem(self, weights: Scores) -> Problem:
        tokens = TOKEN_FEATURES.token_scores(self._table, weights)
        return Problem(tokens, bigrams=BIGRAM_FEATURES.pair_scores(self._table, weights, rising=True))

    def vector(self, keep: Sequence[bool], problem: Problem) -> Vector:
        path = np.flatnonzero([True, *keep, True])
        tokens = TOKEN_FEATURES.indices(self._table, path[1:-1], path[1:-1])
        bigrams = BIGRAM_FEATURES.indices(self._table, path[:-1], path[1:])
        return counted(np.concatenate([tokens, bigrams], axis=None))


@dataclass(kw_only=True, eq=False)
class McDonald(LearnedILP):
    """Learned scores for each token, and for each bigram of the output."""

    constraints: bool = False
    """Add Clarke and Lapata's linguistic constraints, C1 to C13, when decoding."""

    decode_options = frozenset({"backend", "constraints"})

    def features(self, sentence: Sentence) -> Bigrams:
        return Bigrams(sentence)

    def step_size(self, loss: float, lead: float, squared_norm: float) -> float:
        """Return the least step that puts the reference ahead by the loss."""
        return max(0.0, (loss - lead) / squared_norm)

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        problem = self.problem(sentence, self.bias(budget))
        if not self.constraints:
            yield problem.within(sentence, budget)
            return
        for constraints in constraint_stages(sentence):
            yield replace(problem, constraints=constraints).within(sentence, budget)
