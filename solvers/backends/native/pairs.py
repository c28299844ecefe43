"""Pair scores as optimistic token scores, for a dynamic program that sees one token at a time."""

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.backends.native.arrays import Arrays
from compsuite.solvers.backends.native.propagation import FREE, IN, State
from compsuite.solvers.problem import Scores


def _shares(arrays: Arrays, state: State) -> Scores:
    """What each end of each pair is credited when kept: never less in all than the pair's true score."""
    ends, scores = state[arrays.pair_ends], arrays.pair_scores[:, None]
    other = ends[:, ::-1]
    known = np.where(ends == IN, scores / 2, scores)
    hoped = np.where(ends == FREE, np.maximum(scores, 0) / 2, 0.0)
    return np.where(other == IN, known, np.where(other == FREE, hoped, 0.0))


def optimistic_scores(arrays: Arrays, state: State) -> Scores:
    if not len(arrays.pair_scores):
        return arrays.scores
    return arrays.scores + np.bincount(arrays.pair_ends.ravel(), _shares(arrays, state).ravel(), len(state))


def overestimate(arrays: Arrays, state: State, keep: NDArray[np.bool_]) -> tuple[float, int]:
    """By how much those scores overrate a mask, and the token most to blame, or -1."""
    if not len(arrays.pair_scores):
        return 0.0, -1
    ends, kept = arrays.pair_ends, keep[arrays.pair_ends]
    errors = (_shares(arrays, state) * kept).sum(axis=1) - arrays.pair_scores * kept.all(axis=1)
    blame = np.bincount(ends.ravel(), errors.repeat(2), len(state))
    return float(errors.sum()), int(blame.argmax()) if blame.max() > 0 else -1
