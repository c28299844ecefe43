"""The default back end: exact dynamic programs, compiled with numba.

Token and pair scores on a tree-like graph are solved in one pass by `elimination`. Problems with arcs
go to `joint`, and the rest to `search`. Both are a branch and bound around the dynamic program in `paths`.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

from compsuite.solvers.backends.native import elimination
from compsuite.solvers.backends.native.arrays import to_arrays
from compsuite.solvers.backends.native.joint import JointSearch
from compsuite.solvers.backends.native.search import Search
from compsuite.solvers.problem import Problem, Solution

NODE_LIMIT = 20_000
# Past this size (about 110 tokens with trigrams), a general solver's model takes over a gigabyte.
HAND_OVER_VARIABLES = 250_000


def solve(problem: Problem, timeout: float, start: Sequence[bool] | None = None) -> Solution:
    """The default back end. It proves its answers, and hands a problem without arcs to HiGHS if its search runs
    long."""
    began = time.monotonic()
    deadline = began + timeout
    if problem.arcs is not None:
        return JointSearch(problem, start).run(deadline)
    arrays = to_arrays(problem)
    if problem.bigrams is None and problem.trigrams is None and (solution := elimination.solve(arrays)):
        return solution
    solution = Search(problem, arrays, began, start).run(deadline, NODE_LIMIT)
    if solution.status in ("optimal", "infeasible") or time.monotonic() >= deadline:
        return solution
    return _hand_over(problem, solution, deadline)


def _hand_over(problem: Problem, found: Solution, deadline: float) -> Solution:
    """Let HiGHS finish, and keep what the search found unless HiGHS does better."""
    from compsuite.solvers.backends import highs
    from compsuite.solvers.milp import formulation

    if formulation.count_variables(problem) > HAND_OVER_VARIABLES:
        return found
    other = highs.solve(problem, deadline - time.monotonic())
    improved = other.keep is not None and problem.score(other.keep) > problem.score(found.keep or other.keep)
    winner = (
        replace(other, backend="highs")
        if found.keep is None or other.status == "optimal" or improved
        else found
    )
    bounds = [each.bound for each in (found, other) if each.bound is not None and other.status != "optimal"]
    nodes = (found.nodes or 0) + (other.nodes or 0)
    return replace(winner, bound=min(bounds, default=None), nodes=nodes, incumbents=found.incumbents)
