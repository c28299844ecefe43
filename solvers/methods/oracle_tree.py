"""The best token F1 that keeping a rooted subtree allows: a ceiling for tree pruning, not a system to beat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Mask, Sentence
from compsuite.solvers.constraints import Constraints
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.methods.tree_pruning import keeps_its_head
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import solve


class OracleTree(ILPCompressor):
    """The rooted subtree with the best token F1. With several references, the counts in F1 are pooled over them."""

    needs = frozenset({"parse", "references"})
    deterministic = True
    oracle = True
    _references: Sequence[Mask] = ()

    def reveal(self, references: Sequence[Mask]) -> None:
        self._references = references

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        if not self._references or len(self._references[0]) != len(sentence):
            raise CompsuiteError("oracle-tree needs this sentence's references; call reveal first")
        shares = np.mean(self._references, axis=0)
        for constraints in (Constraints(keeps_its_head(sentence)), ()):
            yield _at_best_f1(Problem(shares, constraints=constraints).within(sentence, budget))


def _at_best_f1(matches: Problem) -> Problem:
    """Return the problem max Σ δ_i (2 m_i − F), whose optima reach the best F1, F. Dinkelbach's method finds F."""
    best = 0.0
    while True:
        problem = replace(matches, tokens=2 * matches.tokens - best)
        keep = solve(problem).keep
        reached = 2 * matches.score(keep) / (sum(keep) + matches.tokens.sum()) if keep else 0.0
        if reached <= best + 1e-12:
            return problem
        best = reached
