"""CBC through PuLP, and through the same model any other solver that PuLP can call."""

import re
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.options import Count, Within
from compsuite.solvers.backends.options import Gap, library_options
from compsuite.solvers.backends.penalties import with_mild_penalties
from compsuite.solvers.backends.pulp_model import pulp, pulp_model, without_deprecations
from compsuite.solvers.milp.program import MILP
from compsuite.solvers.problem import Problem, Solution

_Whole = Annotated[int, Within(ge=0, lt=2**31)]
# Chosen by the times on NW's dev sentences.
_SETTINGS = {"cuts": False, "options": ["preprocess off", "feasibilityPump off"]}


@library_options(
    {"presolve": bool, "cuts": bool, "strong": _Whole, "maxNodes": _Whole, "gapRel": Gap, "threads": Count}
)
@with_mild_penalties
def solve(problem: Problem, timeout: float, start: Sequence[bool] | None = None, **options: Any) -> Solution:
    """CBC, with the options that PuLP gives it. On Apple silicon it needs Rosetta."""
    deadline, milp = time.monotonic() + timeout, problem.milp()
    # Without `threads`, CBC uses one; with threads=1 it starts a second and waits on it.
    settings = {"msg": False, "gapRel": 0, "gapAbs": 0, "warmStart": start is not None} | _SETTINGS | options
    try:
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "log")
            log.touch()
            solution = _solve(
                milp,
                deadline,
                lambda seconds: pulp.PULP_CBC_CMD(timeLimit=seconds, logPath=str(log), **settings),
                start,
            )
            said = log.read_text(encoding="utf-8", errors="replace")
    except (OSError, pulp.PulpSolverError) as error:
        raise CompsuiteError(
            f"CBC could not run ({describe(error)[:200]}); use backend=highs or backend=cpsat. PuLP's CBC for macOS is "
            "x86-only, so on Apple silicon it needs Rosetta: run `softwareupdate --install-rosetta`"
        ) from error
    # PuLP does not hand these on. The log rounds the bound to three decimals.
    nodes, least = re.search(r"Enumerated nodes: +(\d+)", said), re.search(r"Lower bound: +(-?[\d.]+)", said)
    if solution.status == "optimal" and settings["gapRel"]:
        solution = replace(solution, status="feasible")
    elif solution.status == "timeout" and "Stopped on node limit" in said:
        solution = replace(solution, status="unsolved")
    bound = (0.001 - float(least[1])) / milp.scale if least and solution.status != "optimal" else None
    return replace(solution, bound=bound, nodes=int(nodes[1]) if nodes else None)


@with_mild_penalties
def solve_with(
    problem: Problem,
    timeout: float,
    solver: Callable[[float], pulp.LpSolver],
    start: Sequence[bool] | None = None,
) -> Solution:
    """Solve with the PuLP solver that `solver` makes, given the seconds left after building the model.

    `start` sets the variables' initial values, which a solver reads if it is made with `warmStart=True`.
    """
    deadline = time.monotonic() + timeout
    return _solve(problem.milp(), deadline, solver, start)


def _solve(
    milp: MILP, deadline: float, solver: Callable[[float], pulp.LpSolver], start: Sequence[bool] | None
) -> Solution:
    with without_deprecations():
        model, variables = pulp_model(milp, milp.scale)
        if start is not None:
            for variable, value in zip(variables, milp.vector(start).tolist()):
                variable.setInitialValue(value)
        if (seconds := deadline - time.monotonic()) <= 0:
            return Solution(None, "timeout")
        model.solve(solver(seconds))
    if model.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        # CBC also says "infeasible" when the time limit cuts its preprocessing short.
        proved = model.status == pulp.LpStatusInfeasible and time.monotonic() < deadline
        return Solution(None, "infeasible" if proved else "timeout")
    keep = milp.mask([variable.value() or 0 for variable in variables])
    # `status` says Optimal after a time limit too; only `sol_status` tells them apart.
    return Solution(keep, "optimal" if model.sol_status == pulp.LpSolutionOptimal else "feasible")
