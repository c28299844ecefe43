"""A Lagrangian bound on the masks under a node of the search. The part for arcs follows Thadani (2014).

One subproblem chooses the best path δ. If arcs are scored, another chooses the best spanning tree z, in which a token
may hang from the root unused, at no score. Subgradient steps price what a true solution has:

- Each of the `Costs`' rows, which stand for constraints and for pair scores. Their multipliers are the `fees`.
- Σ_h z_hm = δ_m: the tree uses just the tokens of the path. Its multipliers are the `prices`.
- z_hm + z_mh ≤ δ_h: only a kept token has arcs. Its multipliers are the `tolls`.

Both subproblems are solved exactly, so any prices, any tolls of 0 or more, and any fees from 0 to their rows' fines
give a bound.
"""

from typing import NamedTuple

import numpy as np

from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.backends.native.arrays import Arrays
from compsuite.solvers.backends.native.paths import Paths, best_path
from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper
from compsuite.solvers.problem import Scores
from compsuite.solvers.propagation import FREE, OUT, Flags, Integers, Rows, State, excess

# The places in `Dual.progress`.
BOUND, STEP, STALLED, WORK = range(4)
_FIRST_STEP, _PATIENCE, _COOLING, _MOMENTUM = 1.0, 4, 0.8, 0.6
# A constraint's slope is small beside its coefficients, so its fee takes longer steps.
_WEIGHT_OF_A_CONSTRAINT = 40.0
_ROUNDING = 1e-10
_WORK_OF_AN_ARC, _WORK_OF_A_TERM = 6, 14


class Costs(NamedTuple):
    """The objective without its n-grams. A mask pays a row's fine for each unit by which it is over the row's bound."""

    tokens: Scores
    rows: Rows
    fines: Scores
    arcs: Scores  # empty if there are none

    @classmethod
    def of(cls, arrays: Arrays, hard: Rows, arcs: Scores | None) -> "Costs":
        """Turn constraints and pairs into rows. A constraint's fine is infinite, and a pair's is |s| for its score s.

        With s < 0, the row is δ_i + δ_j ≤ 1. With s > 0, j is paid s, and the row is δ_j − δ_i ≤ 0.
        """
        tokens, ends, scores, rows = arrays.scores, arrays.pair_ends, arrays.pair_scores, hard
        if len(scores):
            tokens = tokens + np.bincount(ends[:, 1], scores.clip(0), len(tokens))
            starts = hard.starts[-1] + 2 * np.arange(1, len(scores) + 1)
            coefficients = np.where(scores[:, None] > 0, [-1.0, 1.0], 1.0)
            rows = Rows._make(map(np.append, hard, (starts, ends, coefficients, scores <= 0)))
        fines = np.concatenate([np.full(len(hard.upper), np.inf), abs(scores)])
        return cls(tokens, rows, fines, np.zeros((0, 0)) if arcs is None else arcs)


class Dual(NamedTuple):
    """One node's multipliers. `keep` is its latest path, and `shares` is how often the latest kept each token."""

    fees: Scores
    prices: Scores
    tolls: Scores
    keep: Flags
    shares: Scores
    progress: Scores

    @classmethod
    def first(cls, costs: Costs) -> "Dual":
        """Return the root's multipliers. The path is paid for each token's best arc, and the tree charged as much."""
        n, arcs = len(costs.tokens), costs.arcs
        prices = np.where(np.eye(len(arcs), dtype=bool), -np.inf, arcs)[:, 1:].max(0, initial=-np.inf)
        prices[prices == -np.inf] = 0.0
        fees, tolls = np.where(costs.fines < np.inf, costs.fines / 2, 0.0), np.zeros((len(prices),) * 2)
        return cls(fees, prices, tolls, np.zeros(n, np.bool_), np.full(n, 0.5), np.array([np.inf]))

    def for_child(self, state: State) -> "Dual":
        """Return a copy without the tolls at a fixed token or to a dropped one, which could only raise the bound."""
        values = state[: len(self.tolls)]
        tolls = self.tolls * ((values == FREE)[:, None] & (values != OUT))
        progress = np.array([self.progress[BOUND], _FIRST_STEP, 0.0, 0.0])
        return Dual(self.fees.copy(), self.prices.copy(), tolls, self.keep, self.shares.copy(), progress)


@compiled()
def tighten(
    dual: Dual,
    steps: int,
    work: float,
    costs: Costs,
    paths: Paths,
    state: State,
    best: Flags,
    best_score: float,
) -> tuple[bool, float]:
    """Take subgradient steps, up to so much work. A path that is valid and beats `best_score` is written to `best`.

    Returns whether nothing under `state` beats the best, and its score.
    """
    n, arcs, progress = len(best), costs.arcs, dual.progress
    priced, tolled, members = np.empty(n), np.empty(arcs.shape), np.empty(n, np.bool_)
    slopes, toll_slopes = np.zeros(len(dual.prices)), np.zeros(dual.tolls.shape)
    fee_slopes, weights, heads = np.zeros(len(dual.fees)), np.zeros(len(dual.fees)), np.empty(0, np.int64)
    for token in range(n):
        members[token], dual.keep[token] = state[token] != OUT, False
    _weigh_rows(dual, costs, state, weights)
    for _ in range(steps):
        rest = fees = _price(dual, costs, state, priced, tolled)
        path, keep, spent = best_path(priced, paths, state)
        progress[WORK] += spent + _WORK_OF_AN_ARC * arcs.size + _WORK_OF_A_TERM * len(costs.rows.tokens)
        if len(arcs):
            rest, heads = best_tree(tolled, members)
            rest += fees
        if path + rest == -np.inf:
            progress[BOUND] = -np.inf
            return True, best_score

        is_new, score = False, path
        for token in range(n):
            is_new |= keep[token] != dual.keep[token]
            dual.keep[token] = keep[token]
            dual.shares[token] += 0.1 * (keep[token] - dual.shares[token])
            score += keep[token] * (costs.tokens[token] - priced[token])
        for row in range(len(weights)):
            over = excess(costs.rows, row, keep)
            score -= over * costs.fines[row] if over > 0 else 0.0
            slope = _MOMENTUM * fee_slopes[row] - over
            can_move = dual.fees[row] < costs.fines[row] if slope < 0 else dual.fees[row] > 0
            fee_slopes[row] = slope if can_move else 0.0
        if is_new and score > -np.inf:
            score += best_tree(arcs, keep)[0] if len(arcs) else 0.0
            if score > best_score:
                best_score = score
                for token in range(n):
                    best[token] = keep[token]

        bound, size = path + rest, abs(path) + abs(rest)
        progress[STALLED] = 0 if bound < progress[BOUND] else progress[STALLED] + 1
        progress[BOUND] = min(progress[BOUND], bound)
        if progress[BOUND] <= best_score + _ROUNDING * size:
            return True, best_score
        if progress[STALLED] >= _PATIENCE:
            progress[STEP], progress[STALLED] = progress[STEP] * _COOLING, 0
        norm = _tree_slopes(dual, state, heads, tolled, slopes, toll_slopes)
        for row in range(len(weights)):
            norm += weights[row] * fee_slopes[row] ** 2
        if norm < 1e-6 or progress[WORK] > work:
            break
        # Polyak's step aims at the best score. A little more lets the bound reach it, and not only come near.
        gap = bound - best_score if best_score > -np.inf else 0.1 * size
        step = progress[STEP] * (gap + 1e-3 * size) / max(norm, 1.0)
        for row in range(len(weights)):
            moved = dual.fees[row] - step * weights[row] * fee_slopes[row]
            dual.fees[row] = min(max(moved, 0.0), costs.fines[row])
        for h in range(len(slopes)):
            if state[h] == FREE:
                dual.prices[h] -= step * slopes[h]
                for m in range(len(slopes)):
                    dual.tolls[h, m] = max(0.0, dual.tolls[h, m] - step * toll_slopes[h, m])
    return False, best_score


@helper(**NO_ALLOCATION)
def _weigh_rows(dual: Dual, costs: Costs, state: State, weights: Scores) -> None:
    """Write how far each fee moves in a step. Where the state decides the best fee, it is set and stays.

    A constraint that only one choice of its tokens breaks has no fee, since branching soon mends it.
    """
    rows = costs.rows
    for row in range(len(weights)):
        least, spread, squares, smallest = -rows.upper[row], 0.0, 0.0, np.inf
        for term in range(rows.starts[row], rows.starts[row + 1]):
            coefficient, value = rows.coefficients[term], state[rows.tokens[term]]
            least += min(coefficient, 0.0) if value == FREE else coefficient * value
            if value == FREE and coefficient:
                spread, squares = spread + abs(coefficient), squares + coefficient**2
                smallest = min(smallest, abs(coefficient))
        is_constraint = costs.fines[row] == np.inf
        if least + spread <= (smallest if is_constraint else 0.0):
            dual.fees[row] = 0.0
        elif least >= 0 and not is_constraint:
            dual.fees[row] = costs.fines[row]
        else:
            weights[row] = (_WEIGHT_OF_A_CONSTRAINT if is_constraint else 1.0) / squares


@helper(**NO_ALLOCATION)
def _price(dual: Dual, costs: Costs, state: State, priced: Scores, tolled: Scores) -> float:
    """Write the token scores for the path and the arc scores for the tree. Returns what the fees add to the bound."""
    prices, tolls, rows, arcs, total = dual.prices, dual.tolls, costs.rows, costs.arcs, 0.0
    for token in range(len(priced)):
        priced[token] = costs.tokens[token]
    for row in range(len(dual.fees)):
        total += dual.fees[row] * rows.upper[row]
        for term in range(rows.starts[row], rows.starts[row + 1]):
            priced[rows.tokens[term]] -= dual.fees[row] * rows.coefficients[term]
    for h in range(len(prices)):
        priced[h], tolled[0, h + 1] = priced[h] + prices[h], arcs[0, h + 1] - prices[h]
        if state[h] == FREE and tolled[0, h + 1] < 0:
            tolled[0, h + 1] = 0.0
        for m in range(len(prices)):
            priced[h] += tolls[h, m]
            tolled[h + 1, m + 1] = arcs[h + 1, m + 1] - prices[m] - tolls[h, m] - tolls[m, h]
    return total


@helper(**NO_ALLOCATION)
def _tree_slopes(
    dual: Dual, state: State, heads: Integers, tolled: Scores, slopes: Scores, toll_slopes: Scores
) -> float:
    """Write the bound's slopes in the prices and in the tolls. Returns the sum of their squares."""
    keep, norm = dual.keep, 0.0
    for h in range(len(slopes)):
        if state[h] == FREE:
            used = heads[h + 1] > 0 or tolled[0, h + 1] > 0
            slopes[h] = _MOMENTUM * slopes[h] + keep[h] - used
            norm += slopes[h] ** 2
            for m in range(len(slopes)):
                joined = heads[m + 1] == h + 1 or heads[h + 1] == m + 1
                slope = _MOMENTUM * toll_slopes[h, m] + keep[h] - joined
                toll_slopes[h, m] = slope if slope < 0 or dual.tolls[h, m] > 0 else 0.0
                norm += toll_slopes[h, m] ** 2
    return norm
