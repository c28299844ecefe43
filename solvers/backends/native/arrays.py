"""A `Problem`'s tokens, pairs, constraints and length window as flat arrays, for compiled code."""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from compsuite.solvers.concepts import linearise
from compsuite.solvers.constraints import Constraints
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.propagation import Integers, Rows, rows_of


class Arrays(NamedTuple):
    """A `Problem` without its n-grams and arcs. The arrays may be shared, so nothing may write to them."""

    scores: Scores
    pair_ends: Integers  # (pairs, 2)
    pair_scores: Scores
    rows: Rows
    lengths: Integers
    min_length: int
    max_length: int


_NO_PAIRS, _NO_ROWS = (np.zeros((0, 2), np.int64), np.zeros(0)), rows_of(())


def pair_arrays(problem: Problem) -> tuple[Integers, Scores]:
    """Return the pairs' tokens, of shape (pairs, 2), and their scores."""
    if not problem.pairs:
        return _NO_PAIRS
    ends = np.fromiter(chain.from_iterable(problem.pairs), np.int64)
    return ends.reshape(-1, 2), np.fromiter(problem.pairs.values(), float)


@lru_cache(maxsize=256)
def _lengths(lengths: tuple[int, ...]) -> Integers:
    return np.array(lengths, np.int64)


def to_arrays(problem: Problem) -> Arrays:
    """Convert a problem. The variables of any concepts follow the tokens, and have no length."""
    scores, constraints, lengths = problem.tokens, problem.constraints, tuple(problem.lengths)
    if problem.concepts:
        variables, links = linearise(problem.concepts, len(problem))
        scores = np.append(scores, [score for score, _ in variables])
        constraints, lengths = Constraints.joined([constraints, links]), lengths + (0,) * len(variables)
    rows = rows_of(constraints) if constraints else _NO_ROWS
    window = int(problem.min_length), int(problem.max_length)
    return Arrays(scores, *pair_arrays(problem), rows, _lengths(lengths), *window)
