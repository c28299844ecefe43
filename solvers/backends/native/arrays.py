"""A `Problem`'s tokens, pairs, constraints and length window as flat arrays, for compiled code."""

from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.problem import Problem, Scores

Integers = NDArray[np.int64]


class Rows(NamedTuple):
    """Linear constraints. Row r has the terms from starts[r] up to starts[r + 1]."""

    starts: Integers
    tokens: Integers
    coefficients: Scores
    lower: Scores
    upper: Scores


class Arrays(NamedTuple):
    scores: Scores
    pair_ends: Integers  # (pairs, 2)
    pair_scores: Scores
    rows: Rows
    lengths: Integers
    min_length: int
    max_length: int


def pair_arrays(problem: Problem) -> tuple[Integers, Scores]:
    """The pairs' tokens, of shape (pairs, 2), and their scores."""
    ends = np.fromiter(chain.from_iterable(problem.pairs), np.int64)
    return ends.reshape(-1, 2), np.fromiter(problem.pairs.values(), float)


def to_arrays(problem: Problem) -> Arrays:
    terms = [constraint.terms for constraint in problem.constraints]
    rows = Rows(
        np.array([0, *accumulate(map(len, terms))], dtype=np.int64),
        np.fromiter(chain.from_iterable(terms), np.int64),
        np.array([value for row in terms for value in row.values()], dtype=float),
        np.array([constraint.lower for constraint in problem.constraints], dtype=float),
        np.array([constraint.upper for constraint in problem.constraints], dtype=float),
    )
    lengths = np.array(problem.lengths, dtype=np.int64)
    return Arrays(
        problem.tokens,
        *pair_arrays(problem),
        rows,
        lengths,
        int(problem.min_length),
        int(problem.max_length),
    )
