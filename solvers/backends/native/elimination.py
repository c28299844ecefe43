"""Variable elimination with a length dimension, for problems with no bigram or trigram scores.

Tokens are joined where they share a pair score or a constraint. Eliminating a token leaves a table of
best scores, by length and by the values of its remaining neighbours. On a tree each token has one such
neighbour and this is the tree knapsack; a tree plus the chain of adjacent tokens has two or three.
"""

import numpy as np

from compsuite.solvers.backends.native.arrays import Arrays
from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper, variable
from compsuite.solvers.problem import Scores, Solution
from compsuite.solvers.propagation import Flags, Integers, excess

_MAX_NEIGHBOURS = 10
_MAX_CELLS, _MAX_SUMS = 10_000_000, 200_000_000
# The columns of a plan, which has a row for each token, and last one for a dummy that gathers the unconnected parts.
_ORDER, _STEP, _PARENT, _DEGREE, _TABLE, _WIDTH, _UNMERGED, _UNMERGED_WIDTH, _LEFT, _SIZE, _SCOPE = range(11)


def solve(arrays: Arrays) -> Solution | None:
    """Return the optimum, or None if the tokens are too densely joined for this method."""
    n = len(arrays.scores)
    keep = np.zeros(n + 1, np.bool_)
    if not _solve(arrays, keep):
        return None
    mask = keep.tolist()[: np.count_nonzero(arrays.lengths)]
    return Solution(mask, "optimal", nodes=1) if True in mask else Solution(None, "infeasible", nodes=1)


@compiled()
def _solve(arrays: Arrays, keep: Flags) -> bool:
    """Write the best mask, or one that keeps nothing if the problem is infeasible. False if it is too dense."""
    size = len(keep)
    plan = np.empty((size, _SCOPE + _MAX_NEIGHBOURS + 1), np.int64)
    cells = _plan(arrays, plan, np.empty((size, size), np.int64))
    if cells < 0:
        return False
    tables = np.empty(cells)
    _eliminate(arrays, plan, tables, _own_tables(arrays, plan, tables, keep), keep)
    _trace(arrays, plan, tables, keep)
    return True


@helper(**NO_ALLOCATION)
def _plan(arrays: Arrays, plan: Integers, joined: Integers) -> int:
    """Order the tokens by fewest neighbours, and write each one's scope: itself and its remaining neighbours.

    Returns how many cells all tables take, or -1 if a scope is too wide or the merges are too long.
    """
    n, rows = len(arrays.scores), arrays.rows
    for i in range(n + 1):
        plan[i, _ORDER] = plan[i, _STEP] = plan[i, _PARENT] = n
        plan[i, _DEGREE], plan[i, _SIZE], plan[i, _SCOPE] = 0, 1, i
        plan[i, _WIDTH] = min(arrays.lengths[i], arrays.max_length) + 1 if i < n else 1
        for j in range(n + 1):
            joined[i, j] = 0
    for pair in range(len(arrays.pair_scores)):
        _join(plan, joined, arrays.pair_ends[pair, 0], arrays.pair_ends[pair, 1])
    for row in range(len(rows.upper)):
        for term in range(rows.starts[row], rows.starts[row + 1]):
            for other in range(rows.starts[row], term):
                _join(plan, joined, rows.tokens[term], rows.tokens[other])
    for step in range(n):
        token, fewest = variable(0), plan[0, _DEGREE]
        for other in range(n):
            if plan[other, _DEGREE] < fewest:
                token, fewest = other, plan[other, _DEGREE]
        if fewest > _MAX_NEIGHBOURS:
            return -1
        plan[step, _ORDER], plan[token, _STEP], plan[token, _DEGREE] = token, step, n + 1
        for other in range(n):
            if joined[token, other]:
                for place in range(1, plan[token, _SIZE]):
                    _join(plan, joined, other, plan[token, _SCOPE + place])
                plan[token, _SCOPE + plan[token, _SIZE]] = other
                plan[token, _SIZE] += 1
                joined[other, token] = 0
                plan[other, _DEGREE] -= 1

    # A token's table is merged into that of its next neighbour to go, and each merge makes a wider one.
    cells, sums = 0, 0.0
    for token in range(n + 1):
        cells += plan[token, _WIDTH] << plan[token, _SIZE]
    for step in range(n):
        token, parent = plan[step, _ORDER], n
        for place in range(1, plan[token, _SIZE]):
            parent = plan[min(plan[parent, _STEP], plan[plan[token, _SCOPE + place], _STEP]), _ORDER]
        plan[token, _PARENT] = parent
        sums += float(plan[token, _WIDTH]) * (plan[parent, _WIDTH] << plan[parent, _SIZE])
        plan[parent, _WIDTH] = min(arrays.max_length + 1, plan[parent, _WIDTH] + plan[token, _WIDTH] - 1)
        cells += plan[parent, _WIDTH] << plan[parent, _SIZE]
    return cells if cells <= _MAX_CELLS and sums <= _MAX_SUMS else -1


@helper(**NO_ALLOCATION)
def _join(plan: Integers, joined: Integers, i: int, j: int) -> None:
    if not joined[i, j]:
        joined[i, j] = joined[j, i] = 1
        plan[i, _DEGREE] += 1
        plan[j, _DEGREE] += 1


@helper(**NO_ALLOCATION)
def _assign(plan: Integers, token: int, index: int, keep: Flags) -> None:
    """Give a token's scope the values of a row of its table."""
    for bit in range(plan[token, _SIZE]):
        keep[plan[token, _SCOPE + bit]] = index >> bit & 1


@helper(**NO_ALLOCATION)
def _index(plan: Integers, token: int, keep: Flags) -> int:
    """The row of a token's table for the values that `keep` gives to its scope."""
    index = 0
    for bit in range(plan[token, _SIZE]):
        index |= keep[plan[token, _SCOPE + bit]] << bit
    return index


@helper(**NO_ALLOCATION)
def _own_tables(arrays: Arrays, plan: Integers, tables: Scores, keep: Flags) -> int:
    """Fill each token's table, before any merging. A pair or a row belongs to its first token to be eliminated.

    A row of a table has one finite cell: its first if the token is dropped, and its last if it is kept.
    Returns how many cells are used.
    """
    n, rows, used = len(arrays.scores), arrays.rows, 0
    for token in range(n + 1):
        width = min(arrays.lengths[token], arrays.max_length) + 1 if token < n else 1
        plan[token, _TABLE], plan[token, _WIDTH] = used, width
        for index in range(1 << plan[token, _SIZE]):
            for length in range(width):
                tables[used + length] = -np.inf
            if index % 2 == 0 or (token < n and arrays.lengths[token] <= arrays.max_length):
                tables[used + index % 2 * (width - 1)] = 0.0
            used += width
    for pair in range(len(arrays.pair_scores)):
        i, j = arrays.pair_ends[pair, 0], arrays.pair_ends[pair, 1]
        token = i if plan[i, _STEP] < plan[j, _STEP] else j
        for index in range(1 << plan[token, _SIZE]):
            _assign(plan, token, index, keep)
            if keep[i] and keep[j]:
                last = plan[token, _TABLE] + (index + 1) * plan[token, _WIDTH] - 1
                tables[last] += arrays.pair_scores[pair]
    for row in range(len(rows.upper)):
        token = n
        for term in range(rows.starts[row], rows.starts[row + 1]):
            token = plan[min(plan[token, _STEP], plan[rows.tokens[term], _STEP]), _ORDER]
        for index in range(1 << plan[token, _SIZE]):
            _assign(plan, token, index, keep)
            if excess(rows, row, keep) > 0:
                width = plan[token, _WIDTH]
                tables[plan[token, _TABLE] + index * width + index % 2 * (width - 1)] = -np.inf
    for token in range(n):
        for index in range(1, 1 << plan[token, _SIZE], 2):
            tables[plan[token, _TABLE] + (index + 1) * plan[token, _WIDTH] - 1] += arrays.scores[token]
    return used


@helper(**NO_ALLOCATION)
def _eliminate(arrays: Arrays, plan: Integers, tables: Scores, used: int, keep: Flags) -> None:
    """Merge each token's table into its parent's, by a max-plus convolution."""
    for step in range(len(arrays.scores)):
        token = plan[step, _ORDER]
        parent, own = plan[token, _PARENT], plan[token, _WIDTH]
        before, old = plan[parent, _TABLE], plan[parent, _WIDTH]
        width = min(arrays.max_length + 1, old + own - 1)
        plan[token, _UNMERGED], plan[token, _UNMERGED_WIDTH] = before, old
        plan[parent, _TABLE], plan[parent, _WIDTH] = used, width
        for index in range(1 << plan[parent, _SIZE]):
            _assign(plan, parent, index, keep)
            dropped = plan[token, _TABLE] + (_index(plan, token, keep) & ~1) * own
            for length in range(width):
                tables[used + length] = -np.inf
            # Most rows are finite at few lengths, or at none.
            first, last = before + index * old, before + (index + 1) * old
            while first < last and tables[first] == -np.inf:
                first += 1
            while first < last and tables[last - 1] == -np.inf:
                last -= 1
            skipped = first - before - index * old
            for length in range(own if first < last else 0):
                gain = max(tables[dropped + length], tables[dropped + own + length])
                if gain > -np.inf:
                    for rest in range(min(last - first, width - length - skipped)):
                        # Unsigned indices spare numba's check for negative ones.
                        target = np.uint64(used + length + skipped + rest)
                        tables[target] = max(tables[target], gain + tables[np.uint64(first + rest)])
            used += width


@helper(**NO_ALLOCATION)
def _trace(arrays: Arrays, plan: Integers, tables: Scores, keep: Flags) -> None:
    """Undo the merges in reverse, splitting each parent's length between it and the child."""
    n, best = len(arrays.scores), -np.inf
    for token in range(n + 1):
        keep[token] = False
    for length in range(arrays.min_length, plan[n, _WIDTH]):
        if tables[plan[n, _TABLE] + length] > best:
            best, plan[n, _LEFT] = tables[plan[n, _TABLE] + length], length
    if best == -np.inf:
        return
    for step in range(n - 1, -1, -1):
        token = plan[step, _ORDER]
        parent, own, old = plan[token, _PARENT], plan[token, _WIDTH], plan[token, _UNMERGED_WIDTH]
        before = plan[token, _UNMERGED] + _index(plan, parent, keep) * old
        dropped = plan[token, _TABLE] + _index(plan, token, keep) * own
        left, best = plan[parent, _LEFT], -np.inf
        for length in range(max(0, left + 1 - old), min(own, left + 1)):
            for kept in range(2):
                value = tables[dropped + kept * own + length] + tables[before + left - length]
                if value > best:
                    best, plan[token, _LEFT], keep[token] = value, length, kept
        plan[parent, _LEFT] -= plan[token, _LEFT]
