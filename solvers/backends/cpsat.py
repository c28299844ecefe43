"""CP-SAT, from OR-Tools. By default it has one worker and a fixed seed, so that runs repeat."""

import sys
import time
from collections.abc import Sequence
from typing import Any, Literal

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.backends.options import library_options
from compsuite.solvers.backends.penalties import with_mild_penalties
from compsuite.solvers.milp.program import MILP
from compsuite.solvers.problem import Incumbent, Problem, Solution

try:
    from ortools.sat import sat_parameters_pb2
    from ortools.sat.python import cp_model
except ImportError as error:
    if "highspy" not in sys.modules:
        raise
    raise CompsuiteError(
        "OR-Tools cannot be loaded beside highspy, which a plug-in has imported, perhaps through PuLP; "
        "run cpsat in a run of its own, or uninstall highspy"
    ) from error

_DEFAULTS = {
    "num_workers": 1,
    "random_seed": 0,
    "absolute_gap_limit": 0,
    # The rest were chosen by the times on NW's dev sentences. They make it lean on the whole linear relaxation.
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
    "root_lp_iterations": 100_000,
    "cut_level": 0,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "use_sat_inprocessing": False,
}
_PARAMETERS = sat_parameters_pb2.SatParameters


def _parameter_kinds() -> dict[str, Any]:
    """Return the type of each parameter that is one number, truth value or choice. The time limit is not an option."""
    kinds: dict[str, Any] = {}
    for field in _PARAMETERS.DESCRIPTOR.fields:
        kind = type(getattr(_PARAMETERS(), field.name))
        if kind in (bool, int, float) and field.name != "max_time_in_seconds":
            kinds[field.name] = Literal[*field.enum_type.values_by_name] if field.enum_type else kind
    return kinds


class _Incumbents(cp_model.CpSolverSolutionCallback):
    def __init__(self, deltas: Sequence[cp_model.IntVar], began: float) -> None:
        super().__init__()
        self._deltas, self._began, self.found = deltas, began, list[Incumbent]()

    def on_solution_callback(self) -> None:
        keep = [bool(self.value(delta)) for delta in self._deltas]
        self.found.append(Incumbent(time.monotonic() - self._began, keep))


@library_options(_parameter_kinds())
@with_mild_penalties
def solve(problem: Problem, timeout: float, start: Sequence[bool] | None = None, **options: Any) -> Solution:
    """CP-SAT, by default with one worker and a fixed seed. Its parameters are options, such as `num_workers`."""
    began, milp = time.monotonic(), problem.milp()
    model = _model(milp, start)
    solver, settings = cp_model.CpSolver(), _DEFAULTS | options
    settings["absolute_gap_limit"] *= milp.scale
    settings["max_time_in_seconds"] = max(0.0, began + timeout - time.monotonic())
    for name, value in settings.items():
        if isinstance(value, str):  # the name of a choice
            value = getattr(solver.parameters, value)
        setattr(solver.parameters, name, value)
    deltas = [model.get_int_var_from_proto_index(token) for token in range(len(problem))]
    status = solver.solve(model, incumbents := _Incumbents(deltas, began))
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT refused the model or an option: {solver.solution_info()}")
    nodes = solver.num_branches
    if status == cp_model.INFEASIBLE:
        return Solution(None, "infeasible", nodes=nodes)
    if status == cp_model.UNKNOWN:
        gave_up = options and time.monotonic() < began + timeout
        return Solution(None, "unsolved" if gave_up else "timeout", nodes=nodes)
    keep, bound = [bool(solver.value(delta)) for delta in deltas], solver.best_objective_bound
    # It also says OPTIMAL when it is only within a gap that an option allows.
    has_gap = settings["absolute_gap_limit"] or settings.get("relative_gap_limit")
    if status == cp_model.OPTIMAL and not (has_gap and bound > solver.objective_value):
        return Solution(keep, "optimal", nodes=nodes, incumbents=incumbents.found)
    return Solution(keep, "feasible", bound=bound / milp.scale, nodes=nodes, incumbents=incumbents.found)


def _model(milp: MILP, start: Sequence[bool] | None) -> cp_model.CpModel:
    """Build the model, directly in its protocol buffer for speed. The flows are whole, as they are in any tree."""
    model = cp_model.CpModel()
    proto, places = model.proto, range(len(milp.objective))
    for domain in zip(milp.lower.astype(int).tolist(), milp.upper.astype(int).tolist()):
        proto.variables.add().domain.extend(domain)
    for indices, coefficients, lower, upper in milp.rows():
        row = proto.constraints.add().linear
        row.vars.extend(indices)
        row.coeffs.extend(coefficients)
        row.domain.extend((int(max(lower, cp_model.INT_MIN)), int(upper)))
    proto.floating_point_objective.maximize = True
    proto.floating_point_objective.vars.extend(places)
    proto.floating_point_objective.coeffs.extend((milp.scale * milp.objective).tolist())
    if start is not None:
        proto.solution_hint.vars.extend(places)
        proto.solution_hint.values.extend(milp.vector(start).astype(int).tolist())
    return model
