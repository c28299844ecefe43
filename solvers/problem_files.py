"""A sentence's problem, as a value or as a file for other solvers."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.solvers.backends.pulp_model import pulp_model, without_deprecations
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import DEFAULT_BACKEND, solve, solve_checked


class WrittenProblem(NamedTuple):
    """The back end's answer to a problem that was written. A file minimises, so its optimum is the negated objective.

    `file_optimum` is None unless the back end has proved it.
    """

    status: str
    objective: float | None
    file_optimum: float | None


def stated_problem(system: Any, sentence: Sentence, budget: Budget) -> Problem:
    """Return the system's first feasible problem, or else its last."""
    *strict, last = system.problems(sentence, budget)
    for problem in strict:
        if solve(problem.unscored(), timeout=system.timeout).status != "infeasible":
            return problem
    return last


def write_problem(system: Any, sentence: Sentence, budget: Budget, file: Path) -> WrittenProblem:
    """Write the problem that the system's output comes from: its first feasible one, or else its last.

    The file's suffix chooses the format.
    """
    deadline, backend = time.monotonic() + system.timeout, getattr(system, "backend", DEFAULT_BACKEND)
    options, warm_start = getattr(system, "backend_options", {}), getattr(system, "warm_start", None)
    for problem in system.problems(sentence, budget):
        milp = problem.milp()
        solution = solve_checked(problem, backend, deadline - time.monotonic(), options, None, warm_start)
        if solution.status != "infeasible":
            break
    with without_deprecations():
        model, _ = pulp_model(milp)
        (model.writeLP if file.suffix == ".lp" else model.writeMPS)(str(file))
    status, objective = solution.status, solution.objective
    # 0 - x, because -x would write an optimum of 0 as -0.0.
    return WrittenProblem(
        status, objective, 0 - objective if status == "optimal" and objective is not None else None
    )
