"""Variable elimination with a length dimension, for problems with no bigram or trigram scores.

Tokens are joined where they share a pair score or a constraint. Eliminating a token leaves a table of
best scores, by length and by the values of its remaining neighbours. On a tree each token has one such
neighbour and this is the tree knapsack; a tree plus the chain of adjacent tokens has two or three.
"""

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.backends.native.arrays import Arrays, Integers
from compsuite.solvers.compiling import compiled
from compsuite.solvers.problem import Scores, Solution

_MAX_NEIGHBOURS = 10
_MAX_CELLS = 20_000_000


def solve(arrays: Arrays) -> Solution | None:
    """The optimum, or None if the tokens are too densely joined for this method."""
    order, scopes, sizes = _plan(arrays)
    if len(order) == 0 or (1 << sizes).sum() * (arrays.max_length + 1) > _MAX_CELLS:
        return None
    keep = _eliminate(arrays, order, scopes, sizes)
    return Solution(keep.tolist(), "optimal") if keep.any() else Solution(None, "infeasible")


@compiled()
def _plan(arrays: Arrays) -> tuple[Integers, Integers, Integers]:
    """An order by fewest neighbours, and each token's scope: itself, then its neighbours at its turn.

    A dummy token n comes last and gathers the unconnected parts. The order is empty if a scope is too wide.
    """
    n, rows = len(arrays.scores), arrays.rows
    joined = np.zeros((n + 1, n + 1), np.bool_)
    for i, j in arrays.pair_ends:
        joined[i, j] = joined[j, i] = True
    for row in range(len(rows.lower)):
        for i in rows.tokens[rows.starts[row] : rows.starts[row + 1]]:
            for j in rows.tokens[rows.starts[row] : rows.starts[row + 1]]:
                joined[i, j] = i != j
    degrees = np.zeros(n, np.int64)
    for i in range(n):
        for j in range(n):
            degrees[i] += joined[i, j]
    order = np.full(n + 1, n)
    scopes = np.full((n + 1, _MAX_NEIGHBOURS + 1), n)
    sizes = np.ones(n + 1, np.int64)
    for turn in range(n):
        token = order[turn] = scopes[np.argmin(degrees), 0] = np.argmin(degrees)
        if degrees[token] > _MAX_NEIGHBOURS:
            return order[:0], scopes, sizes
        degrees[token] = n + 1
        for other in range(n):
            if joined[token, other]:
                scopes[token, sizes[token]] = other
                sizes[token] += 1
                joined[other, token] = False
                degrees[other] -= 1
        for i in scopes[token, 1 : sizes[token]]:
            for j in scopes[token, 1 : sizes[token]]:
                if i != j and not joined[i, j]:
                    joined[i, j] = True
                    degrees[i] += 1
    return order, scopes, sizes


@compiled()
def _index(scope: Integers, size: int, keep: NDArray[np.bool_]) -> int:
    """The table row for the values that `keep` gives to a scope."""
    index = 0
    for bit in range(size):
        index |= keep[scope[bit]] << bit
    return index


@compiled()
def _assign(scope: Integers, size: int, index: int, keep: NDArray[np.bool_]) -> None:
    for bit in range(size):
        keep[scope[bit]] = index >> bit & 1


@compiled()
def _own_tables(
    arrays: Arrays, order: Integers, turns: Integers, scopes: Integers, sizes: Integers
) -> list[Scores]:
    """Each token's table before any merging. A pair or a row belongs to its first token to be eliminated."""
    n, rows = len(arrays.scores), arrays.rows
    keep = np.zeros(n + 1, np.bool_)
    scores = np.zeros((n + 1, 1 << sizes.max()))
    for pair, (i, j) in enumerate(arrays.pair_ends):
        token = order[min(turns[i], turns[j])]
        for index in range(1 << sizes[token]):
            _assign(scopes[token], sizes[token], index, keep)
            scores[token, index] += arrays.pair_scores[pair] * (keep[i] and keep[j])
    for row in range(len(rows.lower)):
        token = n
        for other in rows.tokens[rows.starts[row] : rows.starts[row + 1]]:
            token = order[min(turns[token], turns[other])]
        for index in range(1 << sizes[token]):
            _assign(scopes[token], sizes[token], index, keep)
            total = 0.0
            for term in range(rows.starts[row], rows.starts[row + 1]):
                total += rows.coefficients[term] * keep[rows.tokens[term]]
            if not rows.lower[row] <= total <= rows.upper[row]:
                scores[token, index] = -np.inf
    tables = []
    for token in range(n + 1):
        length = arrays.lengths[token] if token < n else 0
        table = np.full((1 << sizes[token], min(length, arrays.max_length) + 1), -np.inf)
        for index in range(0, len(table), 2):
            table[index, 0] = scores[token, index]
            if token < n and length <= arrays.max_length:
                table[index + 1, length] = scores[token, index + 1] + arrays.scores[token]
        tables.append(table)
    return tables


@compiled()
def _eliminate(arrays: Arrays, order: Integers, scopes: Integers, sizes: Integers) -> NDArray[np.bool_]:
    """The best mask, or one that keeps nothing if the problem is infeasible."""
    n = len(arrays.scores)
    turns = np.empty(n + 1, np.int64)
    for turn, token in enumerate(order):
        turns[token] = turn
    tables = _own_tables(arrays, order, turns, scopes, sizes)
    keep = np.zeros(n + 1, np.bool_)
    parents = np.full(n, n)
    unmerged = []

    # Each token's table is merged into that of its next neighbour to go, by a max-plus convolution.
    for token in order[:n]:
        for other in scopes[token, 1 : sizes[token]]:
            parents[token] = order[min(turns[parents[token]], turns[other])]
        parent = parents[token]
        child, before = tables[token], tables[parent]
        width = min(arrays.max_length + 1, before.shape[1] + child.shape[1] - 1)
        merged = np.full((len(before), width), -np.inf)
        for index in range(len(before)):
            _assign(scopes[parent], sizes[parent], index, keep)
            dropped = _index(scopes[token], sizes[token], keep) & ~1
            for used in range(child.shape[1]):
                gain = max(child[dropped, used], child[dropped + 1, used])
                if gain > -np.inf:
                    for rest in range(min(before.shape[1], width - used)):
                        merged[index, used + rest] = max(
                            merged[index, used + rest], gain + before[index, rest]
                        )
        unmerged.append(before)
        tables[parent] = merged

    keep[:] = False
    remaining = np.zeros(n + 1, np.int64)
    remaining[n] = arrays.min_length + np.argmax(tables[n][0, arrays.min_length :])
    if tables[n][0, remaining[n]] == -np.inf:
        return keep[:n]
    # Undo the merges in reverse, splitting each parent's length between it and the child.
    for turn in range(n - 1, -1, -1):
        token = order[turn]
        parent = parents[token]
        child, before = tables[token], unmerged[turn]
        index = _index(scopes[parent], sizes[parent], keep)
        dropped = _index(scopes[token], sizes[token], keep)
        best = -np.inf
        for used in range(
            max(0, remaining[parent] + 1 - before.shape[1]), min(child.shape[1], remaining[parent] + 1)
        ):
            for kept in range(2):
                value = child[dropped + kept, used] + before[index, remaining[parent] - used]
                if value > best:
                    best, remaining[token], keep[token] = value, used, kept
        remaining[parent] -= remaining[token]
    return keep[:n]
