"""A `Problem` as a 0/1 linear program, in the variables of Clarke and Lapata (2008)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.milp.program import MILP, Block, Indices, Kind
from compsuite.solvers.problem import Problem, Scores

MAX_VARIABLES = 1_000_000


class _Builder:
    """Collects a program a block of variables or rows at a time."""

    def __init__(self) -> None:
        self._scores: list[Scores] = []
        self._blocks: list[Block] = []
        self._bounds: list[tuple[float, float]] = []
        self._entries: list[tuple[NDArray, ...]] = []

    def variables(self, kind: Kind, scores: Scores, *positions: ArrayLike) -> Indices:
        self._blocks.append(Block(kind, np.array(np.broadcast_arrays(*positions))))
        first = sum(map(len, self._scores))
        self._scores.append(scores)
        return np.arange(first, first + len(scores))

    def rows(self, count: int, lower: float, upper: float) -> Indices:
        self._bounds += [(lower, upper)] * count
        return np.arange(len(self._bounds) - count, len(self._bounds))

    def put(self, rows: ArrayLike, variables: ArrayLike, coefficients: ArrayLike = 1) -> None:
        self._entries.append(tuple(np.broadcast_arrays(rows, variables, coefficients)))

    def balance(self, delta: Indices, *uses: tuple[Indices, Indices]) -> None:
        """δ_p = the sum of the variables that use position p, for each token's position."""
        rows = self.rows(len(delta), 0, 0)
        self.put(rows, delta, -1)
        for variables, positions in uses:
            on_token = (positions >= 1) & (positions <= len(delta))
            self.put(rows[positions[on_token] - 1], variables[on_token])

    def program(self, arcs: Scores | None, capacity: int) -> MILP:
        """A flow may be any number up to `capacity`. A variable whose score is −∞ is held at 0."""
        scores = np.concatenate(self._scores)
        rows, variables, coefficients = (np.concatenate(part) for part in zip(*self._entries))
        matrix = sparse.csr_array(
            (coefficients.astype(float), (rows.astype(np.int32), variables.astype(np.int32))),
            shape=(len(self._bounds), len(scores)),
        )
        row_lower, row_upper = np.array(self._bounds, dtype=float).T
        whole = np.repeat([block.kind != "flow" for block in self._blocks], list(map(len, self._scores)))
        allowed = scores > -np.inf
        objective, upper = np.where(allowed, scores, 0.0), np.where(whole, 1.0, capacity) * allowed
        return MILP(objective, matrix, row_lower, row_upper, 0 * upper, upper, whole, self._blocks, arcs)


def count_variables(problem: Problem) -> int:
    n = len(problem)
    if problem.trigrams is not None:
        sequence = n + math.comb(n + 2, 3)
    else:
        sequence = 0 if problem.bigrams is None else math.comb(n + 2, 2) - 1
    return n + len(problem.pairs) + sequence + (0 if problem.arcs is None else 2 * n * n)


def formulate(problem: Problem) -> MILP:
    if (count := count_variables(problem)) > MAX_VARIABLES:
        raise CompsuiteError(
            f"this sentence takes {count:,} variables, and the limit for a general back end is "
            f"{MAX_VARIABLES:,}; use backend=native"
        )
    builder = _Builder()
    delta = builder.variables("keep", problem.tokens, np.arange(1, len(problem) + 1))
    builder.put(builder.rows(1, problem.min_length, problem.max_length), delta, problem.lengths)
    for constraint in problem.constraints:
        row = builder.rows(1, np.ceil(constraint.lower), np.floor(constraint.upper))
        builder.put(row, list(constraint.terms), list(constraint.terms.values()))
    if problem.pairs:
        _add_pairs(builder, problem)
    if problem.trigrams is not None:
        bigrams = np.zeros(problem.trigrams.shape[1:]) if problem.bigrams is None else problem.bigrams
        _add_trigrams(builder, delta, bigrams, problem.trigrams)
    elif problem.bigrams is not None:
        _add_bigrams(builder, delta, problem.bigrams)
    most = min(len(problem), problem.max_length // min(problem.lengths))
    if problem.arcs is not None:
        _add_arcs(builder, delta, problem.arcs, most)
    return builder.program(problem.arcs, most)


def _add_pairs(builder: _Builder, problem: Problem) -> None:
    """z = δ_i δ_j. The sign of z's score decides which of the inequalities can bind."""
    scores = np.array(list(problem.pairs.values()), dtype=float)
    ends = np.array(list(problem.pairs)).T
    both = builder.variables("pair", scores, *(ends + 1))
    gains = scores > 0
    for end in ends:
        rows = builder.rows(int(gains.sum()), -math.inf, 0)
        builder.put(rows, both[gains])
        builder.put(rows, end[gains], -1)
    rows = builder.rows(int((~gains).sum()), -math.inf, 1)
    builder.put(rows, both[~gains], -1)
    for end in ends:
        builder.put(rows, end[~gains])


def _add_trigrams(builder: _Builder, delta: Indices, bigrams: Scores, trigrams: Scores) -> None:
    """α opens the output, γ is three consecutive items, and β is the last two."""
    end = len(delta) + 1
    first = np.arange(1, end)
    before = np.triu(np.ones((end, end), dtype=bool), 1)
    penultimate, last = np.nonzero(before)
    i, j, k = np.nonzero(before[:, :, None] & before[None, :, :])
    alpha = builder.variables("bigram", bigrams[0, first], 0, first)
    beta = builder.variables(
        "trigram", trigrams[penultimate, last, end] + bigrams[last, end], penultimate, last, end
    )
    gamma = builder.variables("trigram", trigrams[i, j, k] + bigrams[j, k], i, j, k)
    builder.put(builder.rows(1, 1, 1), alpha)  # S1
    builder.balance(delta, (alpha, first), (gamma, k))  # S2
    builder.balance(delta, (gamma, j), (beta, last))  # S3
    builder.balance(delta, (gamma, i), (beta, penultimate), (beta, last))  # S4
    builder.put(builder.rows(1, 1, 1), beta)  # S5


def _add_bigrams(builder: _Builder, delta: Indices, bigrams: Scores) -> None:
    """One path of links from the start to the end, through exactly the kept tokens."""
    end = len(delta) + 1
    i, j = np.triu_indices(end + 1, 1)
    not_empty = j - i < end
    i, j = i[not_empty], j[not_empty]
    links = builder.variables("bigram", bigrams[i, j], i, j)
    builder.put(builder.rows(1, 1, 1), links[i == 0])
    builder.balance(delta, (links, j))
    builder.balance(delta, (links, i))


def _add_arcs(builder: _Builder, delta: Indices, scores: Scores, most: int) -> None:
    """Thadani and McKeown's tree: a head for each kept token, and a flow from the root that leaves a unit at each."""
    n = len(delta)
    h, m = np.nonzero((np.arange(n + 1) > 0) & ~np.eye(n + 1, dtype=bool))
    arcs = builder.variables("arc", scores[h, m], h, m)
    flows = builder.variables("flow", np.zeros(n * n), h, m)
    builder.balance(delta, (arcs, m))
    # z_hm + z_mh ≤ δ_h, which is tighter than the two on their own.
    inner, rows = h > 0, np.zeros((n + 1, n + 1), np.intp)
    rows[h[inner], m[inner]] = builder.rows(n * (n - 1), -math.inf, 0)
    builder.put(rows[h, m][inner], delta[h[inner] - 1], -1)
    builder.put(rows[h, m][inner], arcs[inner])
    builder.put(rows[m, h][inner], arcs[inner])
    carried = builder.rows(n * n, -math.inf, 0)
    builder.put(carried, flows)
    builder.put(carried, arcs, -most)
    absorbed = builder.rows(n, 0, 0)
    builder.put(absorbed, delta, -1)
    builder.put(absorbed[m - 1], flows)
    builder.put(absorbed[h[inner] - 1], flows[inner], -1)
