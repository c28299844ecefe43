"""HiGHS, through SciPy: the highspy package and OR-Tools cannot be imported together."""

import time

from scipy.optimize import Bounds, LinearConstraint, milp

from compsuite.solvers.backends.formulation import formulate
from compsuite.solvers.problem import Problem, Solution

_OPTIMAL, _STOPPED, _INFEASIBLE = 0, 1, 2


def solve(problem: Problem, timeout: float) -> Solution:
    deadline = time.monotonic() + timeout
    program = formulate(problem)
    result = milp(
        -program.scores,
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(program.matrix, program.lower, program.upper),
        options={"mip_rel_gap": 0, "time_limit": max(0.0, deadline - time.monotonic())},
    )
    if result.status == _INFEASIBLE:
        return Solution(None, "infeasible")
    if result.status not in (_OPTIMAL, _STOPPED):
        raise RuntimeError(f"HiGHS failed: {result.message}")
    if result.x is None:
        return Solution(None, "timeout")
    return Solution(result.x[: len(problem)] > 0.5, "optimal" if result.status == _OPTIMAL else "feasible")
