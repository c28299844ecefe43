"""HiGHS, through SciPy: the highspy package and OR-Tools cannot be imported together.

The linear relaxation is solved first, and is often whole. If it is not, its reduced costs tell which variables a mask
within some margin of its bound could change. HiGHS then branches on those alone: first for a guessed margin, and then,
if that proves nothing, for the margin of the best mask.
"""

import math
import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import optimize

from compsuite.core.options import Count
from compsuite.solvers.backends.options import Gap, library_options
from compsuite.solvers.backends.penalties import with_mild_penalties
from compsuite.solvers.milp.program import MILP, Values
from compsuite.solvers.problem import Outcome, Problem, Solution

OPTIMAL, STOPPED, INFEASIBLE = 0, 1, 2
_TOLERANCE = 1e-6
_GUESSED_SHARE, _NODES_OF_THE_GUESS = 0.25, 100
# Chosen by the times on NW's dev sentences. SciPy hands on those that it does not know, with a warning.
_SETTINGS = {
    "mip_rel_gap": 0,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pool_soft_limit": 1,
    "mip_pscost_minreliable": 0,
}


@library_options({"presolve": bool, "node_limit": Count, "mip_rel_gap": Gap})
@with_mild_penalties
def solve(problem: Problem, timeout: float, start: Sequence[bool] | None = None, **options: Any) -> Solution:
    """HiGHS, with the options that `scipy.optimize.milp` gives it."""
    deadline = time.monotonic() + timeout
    return solve_program(problem, problem.milp(), deadline, start, options)


def solve_program(
    problem: Problem, milp: MILP, deadline: float, best: Sequence[bool] | None, options: dict[str, Any]
) -> Solution:
    """Solve a problem whose program is built already. `best` is the best mask so far."""
    relaxed, nodes = relaxation(milp, deadline), 1
    if relaxed.status == INFEASIBLE:
        return Solution(None, "infeasible", nodes=1)
    if relaxed.status != OPTIMAL:
        return _stopped(best, "timeout")
    is_whole = abs(relaxed.x - relaxed.x.round())[milp.integrality].max() < _TOLERANCE
    if is_whole and problem.allows(keep := milp.mask(relaxed.x)):
        return Solution(keep, "optimal", nodes=1)
    costs = relaxed.lower.marginals + relaxed.upper.marginals

    def loss(keep: Sequence[bool] | None) -> float:
        """How far a mask is from the relaxation's bound, in HiGHS's units."""
        return math.inf if keep is None else -milp.scale * problem.score(keep) - relaxed.fun

    positive = np.sort(costs[costs > _TOLERANCE])
    guess = positive[int(_GUESSED_SHARE * len(positive))] if len(positive) else math.inf
    for margin, limit in ((guess, {"node_limit": _NODES_OF_THE_GUESS}), (math.inf, {})):
        margin = min(margin, loss(best)) + _TOLERANCE
        result = _branch(milp, costs, margin, relaxed.fun + loss(best), deadline, limit | options)
        nodes += result.get("mip_node_count") or 0
        if result.x is not None and loss(keep := milp.mask(result.x)) < loss(best):
            best = keep
        dual_bound = math.inf if result.status == INFEASIBLE else result.get("mip_dual_bound")
        least = 0.0 if dual_bound is None else min(max(dual_bound - relaxed.fun, 0.0), margin)
        is_exact = result.status == INFEASIBLE or (
            result.status == OPTIMAL and not options.get("mip_rel_gap")
        )
        if loss(best) <= (margin if is_exact else least + _TOLERANCE):
            return Solution(best, "infeasible" if best is None else "optimal", nodes=nodes)
        if is_late := time.monotonic() >= deadline:
            break
    bound = -(relaxed.fun + least) / milp.scale
    return _stopped(
        best, "timeout" if is_late or result.status == STOPPED else "unsolved", bound=bound, nodes=nodes
    )


def _stopped(best: Sequence[bool] | None, without_a_mask: Outcome, **facts: Any) -> Solution:
    return Solution(best, without_a_mask if best is None else "feasible", **facts)


def relaxation(milp: MILP, deadline: float) -> optimize.OptimizeResult:
    """Solve the linear relaxation. The result's objective is scaled and negated."""
    equal = milp.row_lower == milp.row_upper
    rows = milp.matrix[~equal], milp.row_upper[~equal], milp.matrix[equal], milp.row_upper[equal]
    options = {"presolve": False, "time_limit": max(0.0, deadline - time.monotonic())}
    bounds = np.column_stack([milp.lower, milp.upper])
    return _checked(optimize.linprog(-milp.scale * milp.objective, *rows, bounds, options=options))


def _branch(
    milp: MILP, costs: Values, margin: float, to_beat: float, deadline: float, options: dict[str, Any]
) -> optimize.OptimizeResult:
    """Solve with each variable held where the relaxation has it, if moving it would cost more than the margin."""
    lower = np.where(costs < -margin, milp.upper, milp.lower)
    upper = np.where(costs > margin, milp.lower, milp.upper)
    limits = {"objective_bound": to_beat + _TOLERANCE, "time_limit": max(0.0, deadline - time.monotonic())}
    # With a looser tolerance, a variable that is nearly 1 could hide a few units of a long token's length.
    limits["mip_feasibility_tolerance"] = np.clip(0.001 / abs(milp.matrix.data).max(), 1e-10, 1e-6).item()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unrecognized options")
        result = optimize.milp(
            -milp.scale * milp.objective,
            integrality=True,  # so are the flows of any tree
            bounds=optimize.Bounds(lower, upper),
            constraints=optimize.LinearConstraint(milp.matrix, milp.row_lower, milp.row_upper),
            options=_SETTINGS | limits | options,
        )
    return _checked(result)


def _checked(result: optimize.OptimizeResult) -> optimize.OptimizeResult:
    # SciPy has no status of its own for the node limit.
    if result.status not in (OPTIMAL, STOPPED, INFEASIBLE) and "limit reached" not in result.message:
        raise RuntimeError(f"HiGHS failed: {result.message}")
    return result
