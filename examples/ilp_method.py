"""A new ILP method, with no solver code: prefer words near the root, and keep each word's head.

compsuite run --plugin examples/ilp_method.py --system shallow --system shallow:backend=highs
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

import compsuite
from compsuite.solvers import Constraint, ILPCompressor, Problem


@compsuite.register("shallow")
@dataclass(kw_only=True)
class Shallow(ILPCompressor):
    """A rooted subtree of shallow words, with a bonus for keeping neighbours."""

    bonus: float = 0.3

    needs = frozenset({"parse"})
    deterministic = True

    def problems(self, sentence: compsuite.Sentence, budget: compsuite.Budget) -> Iterator[Problem]:
        scores = 1 / np.array(sentence.depths) - 0.5
        neighbours = {(token, token + 1): self.bonus for token in range(len(sentence) - 1)}
        problem = Problem(scores, pairs=neighbours).within(sentence, budget)
        tree = [Constraint.requires(token, head) for token, head in enumerate(sentence.heads) if head >= 0]
        yield replace(problem, constraints=[*problem.constraints, *tree])
        yield problem  # tried, and marked as relaxed, if not even the root fits the budget
