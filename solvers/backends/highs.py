"""HiGHS, through SciPy: the highspy package and OR-Tools cannot be imported together."""

import time

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from compsuite.solvers.backends.formulation import formulate
from compsuite.solvers.problem import Problem, Solution

_OPTIMAL, _STOPPED, _INFEASIBLE = 0, 1, 2


def solve(problem: Problem, timeout: float) -> Solution:
    deadline = time.monotonic() + timeout
    program = formulate(problem)
    scale, is_binary = program.scale, np.arange(len(program.scores)) < program.binaries
    result = milp(
        -scale * program.scores,
        integrality=is_binary,
        bounds=Bounds(0, np.where(is_binary, 1, program.capacity)),
        constraints=LinearConstraint(program.matrix, program.lower, program.upper),
        options={"mip_rel_gap": 0, "time_limit": max(0.0, deadline - time.monotonic())},
    )
    nodes, least = result.get("mip_node_count"), result.get("mip_dual_bound")
    if result.status == _INFEASIBLE:
        return Solution(None, "infeasible", nodes=nodes)
    if result.status not in (_OPTIMAL, _STOPPED):
        raise RuntimeError(f"HiGHS failed: {result.message}")
    keep = None if result.x is None else result.x[: len(problem)] > 0.5
    if result.status == _OPTIMAL:
        return Solution(keep, "optimal", nodes=nodes)
    bound = None if least is None else -least / scale
    return Solution(keep, "timeout" if keep is None else "feasible", bound=bound, nodes=nodes)
