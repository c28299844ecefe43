"""HiGHS, through SciPy: the highspy package and OR-Tools cannot be imported together."""

import time
from typing import Any

from scipy import optimize

from compsuite.core.options import Count
from compsuite.solvers.backends.options import Gap, library_options
from compsuite.solvers.milp.program import MILP
from compsuite.solvers.problem import Problem, Solution

OPTIMAL, STOPPED, INFEASIBLE = 0, 1, 2


@library_options({"presolve": bool, "node_limit": Count, "mip_rel_gap": Gap})
def solve(problem: Problem, timeout: float, **options: Any) -> Solution:
    """HiGHS, with the options that `scipy.optimize.milp` gives it."""
    deadline = time.monotonic() + timeout
    milp = problem.milp()
    result = run(milp, deadline, options)
    nodes, least = result.get("mip_node_count"), result.get("mip_dual_bound")
    if result.status == INFEASIBLE:
        return Solution(None, "infeasible", nodes=nodes)
    keep = None if result.x is None else milp.mask(result.x)
    if result.status == OPTIMAL and not (options.get("mip_rel_gap") and result.mip_gap):
        return Solution(keep, "optimal", nodes=nodes)
    bound = None if least is None else -least / milp.scale
    if keep is None:
        return Solution(None, "timeout" if result.status == STOPPED else "unsolved", bound=bound, nodes=nodes)
    return Solution(keep, "feasible", bound=bound, nodes=nodes)


def run(milp: MILP, deadline: float, options: dict[str, Any]) -> optimize.OptimizeResult:
    """SciPy's result for the scaled and negated objective."""
    result = optimize.milp(
        -milp.scale * milp.objective,
        integrality=milp.integrality,
        bounds=optimize.Bounds(milp.lower, milp.upper),
        constraints=optimize.LinearConstraint(milp.matrix, milp.row_lower, milp.row_upper),
        options={"mip_rel_gap": 0, "time_limit": max(0.0, deadline - time.monotonic())} | options,
    )
    # SciPy has no status of its own for the node limit.
    if result.status not in (OPTIMAL, STOPPED, INFEASIBLE) and "limit reached" not in result.message:
        raise RuntimeError(f"HiGHS failed: {result.message}")
    return result
