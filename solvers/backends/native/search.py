"""Best-first branch and bound over the keep variables."""

import heapq
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from compsuite.solvers.backends.native.arrays import Arrays
from compsuite.solvers.backends.native.pairs import optimistic_scores, overestimate
from compsuite.solvers.backends.native.paths import best_path, paths_of
from compsuite.solvers.backends.native.propagation import IN, OUT, State, culprit, first_state, fixed
from compsuite.solvers.problem import Incumbent, Outcome, Problem, Solution

_ROUNDING = 1e-11
# Best-first order finds its first mask late, so now and then the search dives to a leaf.
_NODES_BETWEEN_DIVES = 100


class _Node(NamedTuple):
    negated_bound: float
    negated_number: int  # ties go to the newest, which is the deepest
    state: State
    branch: int


class Search:
    def __init__(self, problem: Problem, arrays: Arrays, began: float, start: Sequence[bool] | None) -> None:
        self._arrays, self._paths, self._began = arrays, paths_of(problem, arrays), began
        self._best_score = self._to_beat = -np.inf
        self._best: Sequence[bool] | None = None
        self._incumbents: list[Incumbent] = []
        self.nodes = 0
        if start is not None:
            self._improve(start, problem.score(start))

    def run(self, deadline: float, node_limit: int) -> Solution:
        root = self._evaluate(first_state(self._paths.network, len(self._arrays.scores)))
        heap = [root] if root else []
        next_dive = _NODES_BETWEEN_DIVES
        while heap and -heap[0].negated_bound > self._to_beat:
            node: _Node | None = heapq.heappop(heap)
            diving = self.nodes >= next_dive
            while node:
                if self.nodes >= node_limit or time.monotonic() >= deadline:
                    bound = max(self._best_score, *(-each.negated_bound for each in [node, *heap[:1]]))
                    return self._solution("feasible" if self._best else "timeout", bound)
                children = sorted(self._children(node))
                node = children.pop(0) if diving and children else None
                for child in children:
                    heapq.heappush(heap, child)
            if diving:
                next_dive = 2 * self.nodes
        return self._solution("optimal" if self._best else "infeasible", None)

    def _solution(self, status: Outcome, bound: float | None) -> Solution:
        return Solution(self._best, status, bound=bound, nodes=self.nodes, incumbents=self._incumbents)

    def _improve(self, keep: Sequence[bool], score: float) -> None:
        self._best, self._best_score, self._to_beat = keep, score, score + _ROUNDING * abs(score)
        self._incumbents.append(Incumbent(time.monotonic() - self._began, keep))

    def _children(self, node: _Node) -> list[_Node]:
        states = (fixed(self._paths.network, node.state, node.branch, value) for value in (OUT, IN))
        return list(filter(None, map(self._evaluate, states)))

    def _evaluate(self, state: State | None) -> _Node | None:
        """Bound a state, and note its mask if that is valid. None if nothing better lies under it."""
        if state is None:
            return None
        self.nodes += 1
        arrays = self._arrays
        bound, keep = best_path(optimistic_scores(arrays, state), self._paths, state)
        if bound <= self._to_beat:
            return None
        branch = culprit(self._paths.network, state, keep) if len(arrays.rows.lower) else -1
        if branch == -1:
            excess, branch = overestimate(arrays, state, keep)
            if (score := bound - excess) > self._best_score:
                self._improve(keep.tolist(), score)
        return _Node(-bound, -self.nodes, state, branch) if branch >= 0 else None
