"""Depth-first branch and bound over the keep variables, on the Lagrangian bound."""

import time

import numpy as np

from compsuite.solvers.backends.native.arrays import to_arrays
from compsuite.solvers.backends.native.pairs import optimistic_scores
from compsuite.solvers.backends.native.paths import paths_of
from compsuite.solvers.backends.native.propagation import FREE, IN, OUT, State, first_state, fixed
from compsuite.solvers.backends.native.relaxation import BOUND, Dual, tighten
from compsuite.solvers.problem import Problem, Solution

_STEPS_AT_THE_ROOT, _STEPS_AT_A_NODE = 150, 20
# About how many cells of the dynamic program are filled between two looks at the clock.
_CELLS_A_ROUND = 50_000_000


class JointSearch:
    def __init__(self, problem: Problem) -> None:
        n = len(problem)
        self._arrays = to_arrays(problem)
        self._paths = paths_of(problem, self._arrays)
        self._arcs = np.zeros((n + 1, n + 1)) if problem.arcs is None else problem.arcs
        self._round = max(1, _CELLS_A_ROUND // (n * len(self._paths.chart.values)))
        self._best, self._best_score = np.zeros(n, np.bool_), -np.inf

    def run(self, deadline: float, root_steps: int = _STEPS_AT_THE_ROOT, prove: bool = True) -> Solution:
        """Without `prove`, it branches only until it has a valid mask."""
        root, nodes = first_state(self._paths.network, len(self._best)), 0
        waiting = [] if root is None else [(root, Dual.first(self._arcs))]
        while waiting and (not nodes or (time.monotonic() < deadline and (prove or not self._best.any()))):
            state, parent = waiting.pop()
            dual = parent.for_child(state)
            if not self._closes(state, dual, _STEPS_AT_A_NODE if nodes else root_steps, deadline):
                waiting += [(child, dual) for child in self._children(state, dual)]
            nodes += 1
        keep = self._best.tolist() if self._best.any() else None
        bound = max((float(dual.progress[BOUND]) for _, dual in waiting), default=-np.inf)
        if bound > self._best_score:
            return Solution(keep, "feasible" if keep else "timeout", bound=bound, nodes=nodes)
        return Solution(keep, "optimal" if keep else "infeasible", nodes=nodes)

    def _closes(self, state: State, dual: Dual, steps: int, deadline: float) -> bool:
        given = (self._arrays, optimistic_scores(self._arrays, state), self._arcs, self._paths, state)
        for done in range(0, steps, self._round):
            closed, self._best_score = tighten(
                dual, min(self._round, steps - done), *given, self._best, self._best_score
            )
            if closed or time.monotonic() >= deadline:
                break
        return closed

    def _children(self, state: State, dual: Dual) -> list[State]:
        """By the token that the paths were least sure of, with its likelier value last. A leaf has none."""
        token = int(np.where(state == FREE, np.abs(dual.shares - 0.5), np.inf).argmin())
        values = () if state[token] != FREE else (OUT, IN) if dual.shares[token] > 0.5 else (IN, OUT)
        children = (fixed(self._paths.network, state, token, value) for value in values)
        return [child for child in children if child is not None]
