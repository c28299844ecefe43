"""CBC through PuLP, and through the same model any other solver that PuLP can call."""

import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pulp

from compsuite.core.errors import CompsuiteError, describe
from compsuite.solvers.backends.formulation import formulate
from compsuite.solvers.backends.pulp_model import pulp_model, without_deprecations
from compsuite.solvers.problem import Problem, Solution


def solve(problem: Problem, timeout: float) -> Solution:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "log")
            log.touch()
            # Without `threads`, CBC uses one; with threads=1 it starts a second and waits on it.
            solution, scale = _solve(
                problem,
                timeout,
                lambda seconds: pulp.PULP_CBC_CMD(
                    msg=False, timeLimit=seconds, gapRel=0, gapAbs=0, logPath=str(log)
                ),
            )
            said = log.read_text(encoding="utf-8", errors="replace")
    except (OSError, pulp.PulpSolverError) as error:
        raise CompsuiteError(
            f"CBC could not run ({describe(error)[:200]}); use backend=highs or backend=cpsat. PuLP's CBC for macOS is "
            "x86-only, so on Apple silicon it needs Rosetta: run `softwareupdate --install-rosetta`"
        ) from error
    # PuLP does not hand these on. The log rounds the bound to three decimals.
    nodes, least = re.search(r"Enumerated nodes: +(\d+)", said), re.search(r"Lower bound: +(-?[\d.]+)", said)
    bound = (0.001 - float(least[1])) / scale if least and solution.status != "optimal" else None
    return replace(solution, bound=bound, nodes=int(nodes[1]) if nodes else None)


def solve_with(problem: Problem, timeout: float, solver: Callable[[float], pulp.LpSolver]) -> Solution:
    """Solve with the PuLP solver that `solver` makes, given the seconds left after building the model."""
    return _solve(problem, timeout, solver)[0]


def _solve(
    problem: Problem, timeout: float, solver: Callable[[float], pulp.LpSolver]
) -> tuple[Solution, float]:
    """Also gives the factor on the model's objective."""
    deadline = time.monotonic() + timeout
    program = formulate(problem)
    scale = program.scale
    with without_deprecations():
        model, deltas = pulp_model(program, len(problem), scale)
        if (seconds := deadline - time.monotonic()) <= 0:
            return Solution(None, "timeout"), scale
        model.solve(solver(seconds))
    if model.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        # CBC also says "infeasible" when the time limit cuts its preprocessing short.
        proved = model.status == pulp.LpStatusInfeasible and time.monotonic() < deadline
        return Solution(None, "infeasible" if proved else "timeout"), scale
    keep = [(delta.value() or 0) > 0.5 for delta in deltas]
    # `status` says Optimal after a time limit too; only `sol_status` tells them apart.
    return Solution(keep, "optimal" if model.sol_status == pulp.LpSolutionOptimal else "feasible"), scale
