"""A `Problem`'s tokens, pairs, constraints and length window as flat arrays, for compiled code."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.constraints import Constraint, split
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


_NO_PAIRS = np.zeros((0, 2), np.int64), np.zeros(0)


def pair_arrays(problem: Problem) -> tuple[Integers, Scores]:
    """The pairs' tokens, of shape (pairs, 2), and their scores."""
    if not problem.pairs:
        return _NO_PAIRS
    ends = np.fromiter(chain.from_iterable(problem.pairs), np.int64)
    return ends.reshape(-1, 2), np.fromiter(problem.pairs.values(), float)


@lru_cache(maxsize=256)
def _implication_rows(count: int) -> Rows:
    """The rows of so many implications, but for their tokens."""
    starts, signs = 2 * np.arange(count + 1, dtype=np.int64), np.tile([1.0, -1.0], count)
    return Rows(starts, starts[:0], signs, np.full(count, -np.inf), np.zeros(count))


def _rows(constraints: Sequence[Constraint]) -> Rows:
    implications, others = split(constraints)
    starts, _, coefficients, lower, upper = rows = _implication_rows(len(implications))
    if not (implications or others):
        return rows
    terms = [constraint.terms for constraint in others]
    tokens = np.fromiter(chain.from_iterable([*implications, *terms]), np.int64)
    if others:
        starts = np.concatenate((starts[:-1], [*accumulate(map(len, terms), initial=len(coefficients))]))
        coefficients = np.concatenate((coefficients, np.fromiter(chain(*(t.values() for t in terms)), float)))
        lower = np.concatenate((lower, np.array([constraint.lower for constraint in others], float)))
        upper = np.concatenate((upper, np.array([constraint.upper for constraint in others], float)))
    return Rows(starts, tokens, coefficients, lower, upper)


@lru_cache(maxsize=256)
def _lengths(lengths: tuple[int, ...]) -> Integers:
    return np.array(lengths, np.int64)


def to_arrays(problem: Problem) -> Arrays:
    """The arrays may be shared with other problems', so nothing may write to them."""
    window = int(problem.min_length), int(problem.max_length)
    lengths = _lengths(tuple(problem.lengths))
    return Arrays(problem.tokens, *pair_arrays(problem), _rows(problem.constraints), lengths, *window)
