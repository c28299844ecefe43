"""Depth-first branch and bound over the keep variables, on the Lagrangian bound."""

import math
import time
from collections.abc import Iterator, Sequence

import numpy as np

from compsuite.solvers.backends.native.arrays import to_arrays
from compsuite.solvers.backends.native.paths import paths_of
from compsuite.solvers.backends.native.relaxation import BOUND, WORK, Costs, Dual, tighten
from compsuite.solvers.problem import Incumbent, Outcome, Problem, Solution
from compsuite.solvers.propagation import FREE, IN, OUT, State, branching_token, fix

_STEPS_AT_THE_ROOT, _STEPS_AT_A_NODE = 150, 20
# About how many cells of the dynamic program are filled between two looks at the clock.
_CELLS_A_ROUND = 50_000_000
_WORK_OF_A_NODE = 50_000


class Search:
    """A search of one problem, which `run` can stop and take up again."""

    def __init__(
        self, problem: Problem, start: Sequence[bool] | None = None, root_steps: int = _STEPS_AT_THE_ROOT
    ) -> None:
        n, self._began, arrays = len(problem), time.monotonic(), to_arrays(problem)
        self._paths, root = paths_of(problem, arrays)
        self._costs = Costs.of(arrays, self._paths.graph.rows, problem.arcs)
        self._waiting = [] if root is None else [(root, Dual.first(self._costs))]
        self._root_steps, self._nodes = root_steps, 0
        self._round = max(1, _CELLS_A_ROUND // (n * len(self._paths.chart.values)))
        self._best, self._best_score = np.zeros(n, np.bool_), -np.inf
        self._incumbents: list[Incumbent] = []
        if start is not None:
            self._best[:], self._best_score = start, problem.score(start)
            self._incumbents.append(Incumbent(0.0, start))

    def run(self, deadline: float, work: float = math.inf, *, prove: bool = True) -> Solution:
        """Go on until the deadline, or for so much more work. Without `prove`, stop branching at a valid mask."""
        waiting = self._waiting
        while waiting:
            state, parent = waiting.pop()
            dual = parent.for_child(state)
            if not self._closes(state, dual, deadline, work):
                waiting += [(child, dual) for child in self._children(state, dual)]
            self._nodes += 1
            work -= dual.progress[WORK] + _WORK_OF_A_NODE
            if work < 0 or time.monotonic() >= deadline or (self._incumbents and not prove):
                break
        keep = self._incumbents[-1].keep if self._incumbents else None
        bound = max((float(dual.progress[BOUND]) for _, dual in waiting), default=-np.inf)
        if bound > self._best_score:
            status: Outcome = "feasible" if keep else "timeout"
            return Solution(keep, status, bound=bound, nodes=self._nodes, incumbents=self._incumbents)
        status = "optimal" if keep else "infeasible"
        return Solution(keep, status, nodes=self._nodes, incumbents=self._incumbents)

    def _closes(self, state: State, dual: Dual, deadline: float, work: float) -> bool:
        steps = _STEPS_AT_A_NODE if self._nodes else self._root_steps
        given = (float(work), self._costs, self._paths, state, self._best)
        for done in range(0, steps, self._round):
            closed, score = tighten(dual, min(self._round, steps - done), *given, self._best_score)
            now = time.monotonic()
            if score > self._best_score:
                self._best_score = score
                self._incumbents.append(Incumbent(now - self._began, self._best.tolist()))
            if closed or now >= deadline or dual.progress[WORK] > work or not self._has_prices(dual):
                break
        return closed

    def _has_prices(self, dual: Dual) -> bool:
        return len(dual.prices) > 0 or bool(dual.fees.any())

    def _children(self, state: State, dual: Dual) -> Iterator[State]:
        """Branch on the token that the paths were least sure of, and yield its likelier value last.

        Where nothing is priced there was only one path, so the token is one that could mend it.
        """
        token, values = -1, (IN, OUT)
        if not self._has_prices(dual):
            token = branching_token(self._paths.graph, state, dual.keep)
        if token < 0:
            token = int(np.where(state[: len(self._best)] == FREE, abs(dual.shares - 0.5), np.inf).argmin())
            values = (OUT, IN) if dual.shares[token] > 0.5 else (IN, OUT)
        for value in values:
            if state[token] == FREE and fix(self._paths.graph, child := state.copy(), token, value):
                yield child
