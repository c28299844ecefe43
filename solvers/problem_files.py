"""A sentence's problem as a file for other solvers."""

import time
from pathlib import Path
from typing import Any

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.solvers.backends.formulation import formulate
from compsuite.solvers.backends.pulp_model import pulp_model, without_deprecations
from compsuite.solvers.solving import DEFAULT_BACKEND, solve


def write_problem(system: Any, sentence: Sentence, budget: Budget, file: Path) -> tuple[str, float | None]:
    """Write the problem that the system's output comes from, and give its status and objective.

    That is its first feasible one, or else its last. The file's suffix chooses the format.
    """
    deadline = time.monotonic() + system.timeout
    for problem in system.problems(sentence, budget):
        program = formulate(problem)
        solution = solve(problem, getattr(system, "backend", DEFAULT_BACKEND), deadline - time.monotonic())
        if solution.status != "infeasible":
            break
    with without_deprecations():
        model, _ = pulp_model(program, len(problem))
        (model.writeLP if file.suffix == ".lp" else model.writeMPS)(str(file))
    return solution.status, solution.objective
