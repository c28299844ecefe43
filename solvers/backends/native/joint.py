"""Depth-first branch and bound over the keep variables, on the Lagrangian bound."""

import time
from collections.abc import Sequence

import numpy as np

from compsuite.solvers.backends.native.arrays import to_arrays
from compsuite.solvers.backends.native.pairs import optimistic_scores
from compsuite.solvers.backends.native.paths import paths_of
from compsuite.solvers.backends.native.propagation import FREE, IN, OUT, State, first_state, fixed
from compsuite.solvers.backends.native.relaxation import BOUND, Dual, tighten
from compsuite.solvers.problem import Incumbent, Outcome, Problem, Solution

_STEPS_AT_THE_ROOT, _STEPS_AT_A_NODE = 150, 20
# About how many cells of the dynamic program are filled between two looks at the clock.
_CELLS_A_ROUND = 50_000_000


class JointSearch:
    def __init__(self, problem: Problem, start: Sequence[bool] | None = None) -> None:
        n, self._began = len(problem), time.monotonic()
        self._arrays = to_arrays(problem)
        self._paths = paths_of(problem, self._arrays)
        self._arcs = np.zeros((n + 1, n + 1)) if problem.arcs is None else problem.arcs
        self._round = max(1, _CELLS_A_ROUND // (n * len(self._paths.chart.values)))
        self._best, self._best_score = np.zeros(n, np.bool_), -np.inf
        self._incumbents: list[Incumbent] = []
        if start is not None:
            self._best[:], self._best_score = start, problem.score(start)
            self._incumbents.append(Incumbent(0.0, start))

    def run(self, deadline: float, root_steps: int = _STEPS_AT_THE_ROOT, prove: bool = True) -> Solution:
        """Without `prove`, it branches only until it has a valid mask."""
        root, nodes = first_state(self._paths.network, len(self._best)), 0
        waiting = [] if root is None else [(root, Dual.first(self._arcs))]
        while waiting and (not nodes or (time.monotonic() < deadline and (prove or not self._incumbents))):
            state, parent = waiting.pop()
            dual = parent.for_child(state)
            if not self._closes(state, dual, _STEPS_AT_A_NODE if nodes else root_steps, deadline):
                waiting += [(child, dual) for child in self._children(state, dual)]
            nodes += 1
        keep = self._incumbents[-1].keep if self._incumbents else None
        bound = max((float(dual.progress[BOUND]) for _, dual in waiting), default=-np.inf)
        if bound > self._best_score:
            status: Outcome = "feasible" if keep else "timeout"
            return Solution(keep, status, bound=bound, nodes=nodes, incumbents=self._incumbents)
        return Solution(keep, "optimal" if keep else "infeasible", nodes=nodes, incumbents=self._incumbents)

    def _closes(self, state: State, dual: Dual, steps: int, deadline: float) -> bool:
        given = (self._arrays, optimistic_scores(self._arrays, state), self._arcs, self._paths, state)
        for done in range(0, steps, self._round):
            closed, score = tighten(
                dual, min(self._round, steps - done), *given, self._best, self._best_score
            )
            now = time.monotonic()
            if score > self._best_score:
                self._best_score = score
                self._incumbents.append(Incumbent(now - self._began, self._best.tolist()))
            if closed or now >= deadline:
                break
        return closed

    def _children(self, state: State, dual: Dual) -> list[State]:
        """By the token that the paths were least sure of, with its likelier value last. A leaf has none."""
        token = int(np.where(state == FREE, np.abs(dual.shares - 0.5), np.inf).argmin())
        values = () if state[token] != FREE else (OUT, IN) if dual.shares[token] > 0.5 else (IN, OUT)
        children = (fixed(self._paths.network, state, token, value) for value in values)
        return [child for child in children if child is not None]
