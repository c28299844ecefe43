"""A Lagrangian bound for problems with arcs, after Thadani (2014).

One subproblem chooses the best path δ. The other chooses the best spanning tree z, in which a token may hang from
the root unused, at no score. Subgradient steps price two things that a true solution has:

- Σ_h z_hm = δ_m: the tree uses just the tokens of the path. Its multipliers are the `prices`.
- z_hm + z_mh ≤ δ_h: only a kept token has arcs. Its multipliers are the `tolls`.

Both subproblems are solved exactly, so any prices, and any tolls of 0 or more, give a bound.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.backends.native.arrays import Arrays, Integers
from compsuite.solvers.backends.native.paths import Paths, best_path
from compsuite.solvers.backends.native.propagation import FREE, OUT, State, culprit
from compsuite.solvers.jit import compiled, helper
from compsuite.solvers.problem import Scores

Flags = NDArray[np.bool_]
# The places in `Dual.progress`.
BOUND, STEP, STALLED = 0, 1, 2
_FIRST_STEP, _PATIENCE, _COOLING, _MOMENTUM = 1.0, 4, 0.8, 0.6
_ROUNDING = 1e-10


class Dual(NamedTuple):
    """One node's multipliers, by token. `shares` is how often the latest paths kept each token."""

    prices: Scores
    tolls: Scores
    shares: Scores
    progress: Scores

    @classmethod
    def first(cls, arcs: Scores) -> "Dual":
        """The path is paid for each token's best arc, and the tree charged as much."""
        n = len(arcs) - 1
        prices = np.where(np.eye(n + 1, dtype=bool), -np.inf, arcs)[:, 1:].max(0)
        prices[prices == -np.inf] = 0.0
        return cls(prices, np.zeros((n, n)), np.full(n, 0.5), np.array([np.inf, _FIRST_STEP, 0.0]))

    def for_child(self, state: State) -> "Dual":
        """A toll at a fixed token, or to a dropped one, could only raise the bound."""
        tolls = self.tolls * ((state == FREE)[:, None] & (state != OUT))
        return Dual(
            self.prices.copy(), tolls, self.shares.copy(), np.array([self.progress[BOUND], _FIRST_STEP, 0.0])
        )


@compiled()
def tighten(
    dual: Dual,
    steps: int,
    arrays: Arrays,
    scores: Scores,
    arcs: Scores,
    paths: Paths,
    state: State,
    best: Flags,
    best_score: float,
) -> tuple[bool, float]:
    """Take subgradient steps. A path that is valid and beats `best_score` is written to `best`.

    `scores` are the tokens' optimistic ones. Returns whether nothing under `state` beats the best, and its score.
    """
    n, progress = len(state), dual.progress
    priced, tolled, members = np.empty(n), np.empty((n + 1, n + 1)), np.empty(n, np.bool_)
    last, slopes, toll_slopes = np.zeros(n, np.bool_), np.zeros(n), np.zeros((n, n))
    for token in range(n):
        members[token] = state[token] != OUT
    for _ in range(steps):
        _price(dual, scores, arcs, state, priced, tolled)
        path, keep = best_path(priced, paths, state)
        tree, heads = best_tree(tolled, members)
        if path + tree == -np.inf:
            progress[BOUND] = -np.inf
            return True, best_score

        is_new, score = False, path
        for token in range(n):
            is_new |= keep[token] != last[token]
            last[token] = keep[token]
            dual.shares[token] += 0.1 * (keep[token] - dual.shares[token])
            score += keep[token] * (arrays.scores[token] - priced[token])
        if is_new and culprit(paths.network, state, keep) == -1:
            score += best_tree(arcs, keep)[0]
            for pair in range(len(arrays.pair_scores)):
                score += arrays.pair_scores[pair] * (
                    keep[arrays.pair_ends[pair, 0]] & keep[arrays.pair_ends[pair, 1]]
                )
            if score > best_score:
                best_score = score
                for token in range(n):
                    best[token] = keep[token]

        bound, size = path + tree, abs(path) + abs(tree)
        progress[STALLED] = 0 if bound < progress[BOUND] else progress[STALLED] + 1
        progress[BOUND] = min(progress[BOUND], bound)
        if progress[BOUND] <= best_score + _ROUNDING * size:
            return True, best_score
        if progress[STALLED] >= _PATIENCE:
            progress[STEP], progress[STALLED] = progress[STEP] * _COOLING, 0
        # Polyak's step aims at the best score. A little more lets the bound reach it, and not only come near.
        gap = bound - best_score if best_score > -np.inf else 0.1 * size
        if not _descend(
            dual, progress[STEP] * (gap + 1e-3 * size), state, keep, heads, tolled, slopes, toll_slopes
        ):
            break
    return False, best_score


@helper()
def _price(dual: Dual, scores: Scores, arcs: Scores, state: State, priced: Scores, tolled: Scores) -> None:
    """The token scores for the path, and the arc scores for the tree."""
    prices, tolls = dual.prices, dual.tolls
    for h in range(len(state)):
        priced[h], tolled[0, h + 1] = scores[h] + prices[h], arcs[0, h + 1] - prices[h]
        if state[h] == FREE and tolled[0, h + 1] < 0:
            tolled[0, h + 1] = 0.0
        for m in range(len(state)):
            priced[h] += tolls[h, m]
            tolled[h + 1, m + 1] = arcs[h + 1, m + 1] - prices[m] - tolls[h, m] - tolls[m, h]


@helper()
def _descend(
    dual: Dual,
    drop: float,
    state: State,
    keep: Flags,
    heads: Integers,
    tolled: Scores,
    slopes: Scores,
    toll_slopes: Scores,
) -> bool:
    """Move the multipliers so as to lower the bound by about `drop`. False if the subproblems agree."""
    prices, tolls, norm = dual.prices, dual.tolls, 0.0
    for h in range(len(state)):
        if state[h] == FREE:
            used = heads[h + 1] > 0 or tolled[0, h + 1] > 0
            slopes[h] = _MOMENTUM * slopes[h] + keep[h] - used
            norm += slopes[h] ** 2
            for m in range(len(state)):
                slope = (
                    _MOMENTUM * toll_slopes[h, m] + keep[h] - (heads[m + 1] == h + 1 or heads[h + 1] == m + 1)
                )
                toll_slopes[h, m] = slope if slope < 0 or tolls[h, m] > 0 else 0.0
                norm += toll_slopes[h, m] ** 2
    if norm < 1e-6:
        return False
    step = drop / max(norm, 1.0)
    for h in range(len(state)):
        if state[h] == FREE:
            prices[h] -= step * slopes[h]
            for m in range(len(state)):
                tolls[h, m] = max(0.0, tolls[h, m] - step * toll_slopes[h, m])
    return True
