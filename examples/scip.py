"""SCIP, which comes with OR-Tools, as a back end on the suite's own formulation.

compsuite run --plugin examples/scip.py --system td-lambda-exact --system td-lambda-exact:backend=scip
"""

import time
from typing import Any

from ortools.linear_solver.python import model_builder_helper as ortools

import compsuite
from compsuite.solvers import Problem, Solution


@compsuite.register_backend("scip", arcs=True, concepts=True)
def scip(problem: Problem, timeout: float, presolve: bool = False) -> Solution:
    """SCIP, through OR-Tools. Its presolving is off, since on trigrams it takes far longer than the search.

    That default was chosen by the times on NW test sentences.
    """
    deadline, milp = time.monotonic() + timeout, problem.milp()
    model, solver = ortools.ModelBuilderHelper(), ortools.ModelSolverHelper("scip")
    scores = milp.scale * milp.objective
    data: list[Any] = [milp.lower, milp.upper, scores, milp.row_lower, milp.row_upper, milp.matrix]
    model.fill_model_from_sparse_data(*data)
    model.set_maximize(True)
    for variable, whole in enumerate(milp.integrality.tolist()):
        model.set_var_integrality(variable, whole)
    solver.set_solver_specific_parameters(f"limits/gap = 0\npresolving/maxrounds = {-1 if presolve else 0}")
    solver.set_time_limit_in_seconds(max(0.001, deadline - time.monotonic()))
    solver.solve(model)
    if not solver.has_solution():
        return Solution(
            None, "infeasible" if solver.status() == ortools.SolveStatus.INFEASIBLE else "timeout"
        )
    proved, bound = solver.status() == ortools.SolveStatus.OPTIMAL, solver.best_objective_bound() / milp.scale
    return Solution(milp.mask(solver.variable_values()), "optimal" if proved else "feasible", bound=bound)
