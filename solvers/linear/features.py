"""Hashed features. A template joins up to three facts, and its value at a place is an index into the weights."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.jit import compiled
from compsuite.solvers.linear.columns import TOKEN_FACTS, Table, text_hash
from compsuite.solvers.problem import Scores

BITS = 20
Indices = NDArray[np.int64]
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(64 - BITS)
_OF_FIRST, _OF_SECOND, _OF_BOTH = 0, 1, 2


class Templates:
    """Features of a pair of positions (i, j). A template is the names of its facts, with spaces between.

    `i.tag` is a fact of i, and `j.tag` or `tag` one of j. The table has the rows of `TOKEN_FACTS`, of `more_facts`, and
    then of `pair_facts`.
    """

    def __init__(
        self, templates: Sequence[str], pair_facts: Sequence[str] = (), more_facts: Sequence[str] = ()
    ) -> None:
        singles = [*TOKEN_FACTS, *more_facts]
        # Each fact's first row is a + b · size, and it is read by i, by j or by both.
        places = {name: (len(singles), block, _OF_BOTH) for block, name in enumerate(pair_facts)}
        for row, name in enumerate(singles):
            places[f"i.{name}"] = (row, 0, _OF_FIRST)
            places[f"j.{name}"] = places[name] = (row, 0, _OF_SECOND)
        plan = []
        for template in templates:
            names = template.split()
            padded = [*names, "zero", "zero"][:3]
            plan.append([(text_hash(template), len(names), 0), *(places[name] for name in padded)])
        self._plan = np.array(plan, np.int64)

    def indices(self, table: Table, firsts: Indices, seconds: Indices) -> Indices:
        """Return the weights' indices, with a row for each template and a column for each of these pairs."""
        found = np.empty((len(self._plan), len(seconds)), np.int64)
        _index(self._plan, table, firsts, seconds, found)
        return found

    def token_scores(self, table: Table, weights: Scores) -> Scores:
        """Return each token's summed weights, for templates of j alone."""
        scores = np.zeros((1, table.shape[1]))
        _weigh(self._plan, table, weights, False, scores)
        return scores[0, 1:-1]

    def pair_scores(self, table: Table, weights: Scores, *, rising: bool) -> Scores:
        """Return each pair's summed weights. With `rising`, those without i < j are left at 0."""
        scores = np.zeros((table.shape[1],) * 2)
        _weigh(self._plan, table, weights, rising, scores)
        return scores


@compiled(inline="always")
def _strides(plan: Indices, template: int, place: int, size: int) -> tuple[int, int, int]:
    """Return start, a and b, such that a fact of (i, j) is at start + i · a + j · b in the flattened table."""
    row, block, kind = plan[template, place, 0], plan[template, place, 1], plan[template, place, 2]
    return (row + block * size) * size, size if kind == _OF_BOTH else 1 - kind, 0 if kind == _OF_FIRST else 1


@compiled()
def _index(plan: Indices, table: Table, firsts: Indices, seconds: Indices, found: Indices) -> None:
    facts = table.ravel()
    for template in range(len(plan)):
        for pair in range(len(seconds)):
            joined = np.uint64(plan[template, 0, 0])
            for place in range(1, plan[template, 0, 1] + 1):
                start, a, b = _strides(plan, template, place, table.shape[1])
                fact = facts[start + firsts[pair] * a + seconds[pair] * b]
                joined = (joined ^ np.uint64(fact)) * MULTIPLIER
            found[template, pair] = joined >> _SHIFT


@compiled()
def _weigh(plan: Indices, table: Table, weights: Scores, rising: bool, scores: Scores) -> None:
    """Add each pair's weights to `scores`. It hashes as `_index` does, unrolled: a missing fact is 0, times 1."""
    facts, size, one = table.ravel(), table.shape[1], np.uint64(1)
    for template in range(len(plan)):
        seed, count = np.uint64(plan[template, 0, 0]), plan[template, 0, 1]
        x, xi, xj = _strides(plan, template, 1, size)
        y, yi, yj = _strides(plan, template, 2, size)
        z, zi, zj = _strides(plan, template, 3, size)
        second, third = MULTIPLIER if count > 1 else one, MULTIPLIER if count > 2 else one
        for i in range(len(scores)):
            for j in range(i + 1 if rising else 0, size):
                # Unsigned indices spare numba's check for negative ones.
                joined = (seed ^ np.uint64(facts[np.uint64(x + i * xi + j * xj)])) * MULTIPLIER
                joined = (joined ^ np.uint64(facts[np.uint64(y + i * yi + j * yj)])) * second
                joined = (joined ^ np.uint64(facts[np.uint64(z + i * zi + j * zj)])) * third
                scores[np.uint64(i), np.uint64(j)] += weights[joined >> _SHIFT]
