"""CBC on PuLP's model, and through the same model any other solver that PuLP can call."""

import re
import subprocess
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
_BAD_CPU_TYPE = 86  # the errno that macOS gives for a program that needs Rosetta


@library_options(
    {"presolve": bool, "cuts": bool, "strong": _Whole, "maxNodes": _Whole, "gapRel": Gap, "threads": Count}
)
@with_mild_penalties
def solve(problem: Problem, timeout: float, start: Sequence[bool] | None = None, **options: Any) -> Solution:
    """CBC, with the options that PuLP gives it. On Apple silicon it needs Rosetta."""
    deadline, milp, log = time.monotonic() + timeout, problem.milp(), ""

    def run(model: pulp.LpProblem, seconds: float) -> None:
        nonlocal log
        log = _run_cbc(model, seconds, start is not None, **options)

    try:
        solution = _solve(milp, deadline, run, start)
    except (OSError, subprocess.CalledProcessError, pulp.PulpSolverError) as error:
        advice = "use backend=highs or backend=cpsat"
        if isinstance(error, OSError) and error.errno == _BAD_CPU_TYPE:
            advice += ", or install Rosetta with `softwareupdate --install-rosetta`"
        raise CompsuiteError(f"CBC could not run ({describe(error)[:200]}); {advice}") from error
    # Only the log has these. It rounds the bound to three decimals.
    nodes, least = re.search(r"Enumerated nodes: +(\d+)", log), re.search(r"Lower bound: +(-?[\d.]+)", log)
    if solution.status == "optimal" and options.get("gapRel"):
        solution = replace(solution, status="feasible")
    elif solution.status == "timeout" and "Stopped on node limit" in log:
        solution = replace(solution, status="unsolved")
    bound = (0.001 - float(least[1])) / milp.scale if least and solution.status != "optimal" else None
    return replace(solution, bound=bound, nodes=int(nodes[1]) if nodes else None)


def _run_cbc(model: pulp.LpProblem, seconds: float, has_start: bool, **options: Any) -> str:
    """Solve the model in place, and return CBC's log.

    CBC runs inside a temporary folder, and gets bare file names. PuLP's own call splits a path at its spaces, and
    on Windows CBC cannot read a start from an absolute path.
    """
    # Without `threads`, CBC uses one; with threads=1 it starts a second and waits on it.
    cbc = pulp.PULP_CBC_CMD(**{"gapRel": 0, "gapAbs": 0} | options)
    settings = ["mips start.mst"] if has_start else []
    settings.append(f"sec {seconds}")
    if "presolve" in options:
        settings.append("presolve on" if options["presolve"] else "presolve off")
    # Cuts, preprocessing and the pump are off because of the times on NW's dev sentences.
    settings += ["gomory on", "knapsack on", "probing on"] if options.get("cuts") else ["cuts off"]
    settings += ["preprocess off", "feasibilityPump off", *cbc.getOptions()]
    settings += ["solve", "printingOptions all", "solution answer.sol"]
    with tempfile.TemporaryDirectory() as folder:
        *names, _ = model.writeMPS(Path(folder, "model.mps"), rename=True)
        if has_start:
            cbc.writesol(Path(folder, "start.mst"), model, *names)
        log = subprocess.check_output(
            [cbc.path, "model.mps", *" ".join(f"-{each}" for each in settings).split()],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        status, values, *_, solution_status = cbc.readsol_MPS(Path(folder, "answer.sol"), model, *names)
    model.assignVarsVals(values)
    model.assignStatus(status, solution_status)
    return log.decode(errors="replace")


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
    return _solve(problem.milp(), deadline, lambda model, seconds: model.solve(solver(seconds)), start)


def _solve(
    milp: MILP, deadline: float, run: Callable[[pulp.LpProblem, float], object], start: Sequence[bool] | None
) -> Solution:
    """Build PuLP's model, have `run` solve it in the seconds that are left, and read the answer."""
    with without_deprecations():
        model, variables = pulp_model(milp, milp.scale)
        if start is not None:
            for variable, value in zip(variables, milp.vector(start).tolist()):
                variable.setInitialValue(value)
        if (seconds := deadline - time.monotonic()) <= 0:
            return Solution(None, "timeout")
        run(model, seconds)
    if model.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        # CBC also says "infeasible" when the time limit cuts its preprocessing short.
        proved = model.status == pulp.LpStatusInfeasible and time.monotonic() < deadline
        return Solution(None, "infeasible" if proved else "timeout")
    keep = milp.mask([variable.value() or 0 for variable in variables])
    # `status` says Optimal after a time limit too; only `sol_status` tells them apart.
    return Solution(keep, "optimal" if model.sol_status == pulp.LpSolutionOptimal else "feasible")
