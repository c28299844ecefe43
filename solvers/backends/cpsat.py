"""CP-SAT, from OR-Tools, with one worker and a fixed seed so that runs repeat."""

import time

from ortools.sat.python import cp_model

from compsuite.solvers.backends.formulation import formulate
from compsuite.solvers.problem import Problem, Solution

_UNBOUNDED = 2**40


def solve(problem: Problem, timeout: float) -> Solution:
    deadline = time.monotonic() + timeout
    program = formulate(problem)
    model = cp_model.CpModel()
    variables = [model.new_bool_var("") for _ in range(program.binaries)]
    variables += [model.new_int_var(0, program.capacity, "") for _ in range(program.flows)]
    for indices, coefficients, lower, upper in program.rows():
        total = cp_model.LinearExpr.weighted_sum([variables[index] for index in indices], coefficients)
        model.add_linear_constraint(total, int(max(lower, -_UNBOUNDED)), int(min(upper, _UNBOUNDED)))
    scale = program.scale
    model.maximize(cp_model.LinearExpr.weighted_sum(variables, (scale * program.scores).tolist()))

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = 0
    solver.parameters.absolute_gap_limit = 0
    # A lone worker leaves the exactly-one rows out of its linear relaxation unless it is told otherwise.
    solver.parameters.linearization_level = 2
    solver.parameters.max_time_in_seconds = max(0.0, deadline - time.monotonic())
    status = solver.solve(model)
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model: {model.validate()}")
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Solution(
            None, "infeasible" if status == cp_model.INFEASIBLE else "timeout", nodes=solver.num_branches
        )
    keep = [solver.boolean_value(variable) for variable in variables[: len(problem)]]
    if status == cp_model.OPTIMAL:
        return Solution(keep, "optimal", nodes=solver.num_branches)
    return Solution(keep, "feasible", bound=solver.best_objective_bound / scale, nodes=solver.num_branches)
