"""Best-first branch and bound over the keep variables."""

import heapq
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.backends.native.arrays import Arrays
from compsuite.solvers.backends.native.paths import best_path, empty_chart
from compsuite.solvers.backends.native.propagation import FREE, IN, OUT, State, connect, culprit, fix, probe
from compsuite.solvers.problem import Problem, Scores, Solution

_TOLERANCE = 1e-9
# Best-first order finds its first mask late, so now and then the search dives to a leaf.
_NODES_BETWEEN_DIVES = 100
_NO_TRIGRAMS = np.zeros((0, 0, 0))


class _Node(NamedTuple):
    negated_bound: float
    negated_number: int  # ties go to the newest, which is the deepest
    state: State
    branch: int


class Search:
    def __init__(self, problem: Problem, arrays: Arrays) -> None:
        n = len(problem)
        self._arrays = arrays
        self._network = connect(arrays.rows, n)
        self._bigrams = np.zeros((n + 2, n + 2)) if problem.bigrams is None else problem.bigrams
        self._trigrams = _NO_TRIGRAMS if problem.trigrams is None else problem.trigrams
        self._chart = empty_chart(
            n, problem.trigrams is not None, arrays.min_length, arrays.max_length, sum(problem.lengths)
        )
        self._best_score = -np.inf
        self._best: list[bool] | None = None
        self.nodes = 0

    def run(self, deadline: float, node_limit: int) -> Solution:
        state = np.full(len(self._arrays.scores), FREE, np.int8)
        root = self._evaluate(state) if probe(self._network, state) else None
        heap = [root] if root else []
        next_dive = _NODES_BETWEEN_DIVES
        while heap and -heap[0].negated_bound > self._best_score + _TOLERANCE:
            node: _Node | None = heapq.heappop(heap)
            diving = self.nodes >= next_dive
            while node:
                if self.nodes >= node_limit or time.monotonic() >= deadline:
                    return Solution(self._best, "timeout" if self._best is None else "feasible")
                children = sorted(self._children(node))
                node = children.pop(0) if diving and children else None
                for child in children:
                    heapq.heappush(heap, child)
            if diving:
                next_dive = 2 * self.nodes
        return Solution(self._best, "infeasible" if self._best is None else "optimal")

    def _children(self, node: _Node) -> list[_Node]:
        children = []
        for value in (OUT, IN):
            state = node.state.copy()
            if fix(self._network, state, node.branch, value) and (child := self._evaluate(state)):
                children.append(child)
        return children

    def _evaluate(self, state: State) -> _Node | None:
        """Bound a state, and note its mask if that is valid. None if nothing better lies under it."""
        self.nodes += 1
        arrays = self._arrays
        bound, keep = best_path(
            self._optimistic_scores(state) if len(arrays.pair_scores) else arrays.scores,
            self._bigrams,
            self._trigrams,
            arrays.lengths,
            arrays.min_length,
            arrays.max_length,
            self._network,
            state,
            self._chart,
        )
        if bound <= self._best_score + _TOLERANCE:
            return None
        branch = culprit(self._network, state, keep)
        if branch == -1:
            excess, branch = self._overestimate(state, keep) if len(arrays.pair_scores) else (0.0, -1)
            if bound - excess > self._best_score:
                self._best_score, self._best = bound - excess, keep.tolist()
        return _Node(-bound, -self.nodes, state, branch) if branch >= 0 else None

    def _pair_shares(self, state: State) -> Scores:
        """What each end of each pair is credited when kept: never less in all than the pair's true score."""
        ends, scores = state[self._arrays.pair_ends], self._arrays.pair_scores[:, None]
        other = ends[:, ::-1]
        known = np.where(ends == IN, scores / 2, scores)
        hoped = np.where(ends == FREE, np.maximum(scores, 0) / 2, 0.0)
        return np.where(other == IN, known, np.where(other == FREE, hoped, 0.0))

    def _optimistic_scores(self, state: State) -> Scores:
        arrays = self._arrays
        return arrays.scores + np.bincount(
            arrays.pair_ends.ravel(), self._pair_shares(state).ravel(), len(state)
        )

    def _overestimate(self, state: State, keep: NDArray[np.bool_]) -> tuple[float, int]:
        """By how much the bound overrates a mask, and the token most to blame, or -1."""
        ends, kept = self._arrays.pair_ends, keep[self._arrays.pair_ends]
        errors = (self._pair_shares(state) * kept).sum(axis=1) - self._arrays.pair_scores * kept.all(axis=1)
        blame = np.bincount(ends.ravel(), errors.repeat(2), len(state))
        return float(errors.sum()), int(blame.argmax()) if blame.max() > 0 else -1
