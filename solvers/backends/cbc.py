"""CBC through PuLP, and through the same model any other solver that PuLP can call."""

import math
import time
import warnings
from collections.abc import Callable

import pulp

from compsuite.errors import CompsuiteError, describe
from compsuite.solvers.backends.formulation import formulate
from compsuite.solvers.problem import Problem, Solution


def solve(problem: Problem, timeout: float) -> Solution:
    # Without `threads`, CBC uses one; with threads=1 it starts a second and waits on it.
    try:
        return solve_with(
            problem,
            timeout,
            lambda seconds: pulp.PULP_CBC_CMD(msg=False, timeLimit=seconds, gapRel=0, gapAbs=0),
        )
    except (OSError, pulp.PulpSolverError) as error:
        raise CompsuiteError(
            f"CBC could not run ({describe(error)[:200]}); use backend=highs or backend=cpsat. PuLP's CBC for macOS is "
            "x86-only, so on Apple silicon it needs Rosetta: run `softwareupdate --install-rosetta`"
        ) from error


def solve_with(problem: Problem, timeout: float, solver: Callable[[float], pulp.LpSolver]) -> Solution:
    """Solve with the PuLP solver that `solver` makes, given the seconds left after building the model."""
    deadline = time.monotonic() + timeout
    with warnings.catch_warnings():
        # PuLP 3 warns about every call that version 4 changes.
        warnings.simplefilter("ignore", DeprecationWarning)
        model, variables = _model(problem)
        if (seconds := deadline - time.monotonic()) <= 0:
            return Solution(None, "timeout")
        model.solve(solver(seconds))
    if model.sol_status not in (pulp.LpSolutionOptimal, pulp.LpSolutionIntegerFeasible):
        # CBC also says "infeasible" when the time limit cuts its preprocessing short.
        proved = model.status == pulp.LpStatusInfeasible and time.monotonic() < deadline
        return Solution(None, "infeasible" if proved else "timeout")
    keep = [(variable.value() or 0) > 0.5 for variable in variables[: len(problem)]]
    # `status` says Optimal after a time limit too; only `sol_status` tells them apart.
    return Solution(keep, "optimal" if model.sol_status == pulp.LpSolutionOptimal else "feasible")


def _model(problem: Problem) -> tuple[pulp.LpProblem, list[pulp.LpVariable]]:
    program = formulate(problem)
    model = pulp.LpProblem("compression", pulp.LpMinimize)
    variables = [pulp.LpVariable(f"x{index}", cat=pulp.LpBinary) for index in range(len(program.scores))]
    model.setObjective(pulp.LpAffineExpression(zip(variables, (-program.scores).tolist())))
    for indices, coefficients, lower, upper in program.rows():
        terms = [(variables[index], value) for index, value in zip(indices, coefficients)]
        sides = {pulp.LpConstraintGE: lower, pulp.LpConstraintLE: upper}
        for sense, bound in ({pulp.LpConstraintEQ: lower} if lower == upper else sides).items():
            if math.isfinite(bound):
                model.addConstraint(pulp.LpConstraint(pulp.LpAffineExpression(terms), sense, rhs=bound))
    return model, variables
