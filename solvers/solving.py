"""The one way to call a back end: its answer is checked against the problem and rescored."""

import math

from compsuite.core.compressor import DEFAULT_TIMEOUT, STATUSES, as_mask
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.solvers.problem import Problem, Solution
from compsuite.systems import registry

DEFAULT_BACKEND = "native"


def require_arcs(backend: str) -> None:
    """Refuse a plug-in that has not said that it takes arcs: it would ignore them, and call its answer optimal."""
    method = registry.backends.added.get(backend)
    if method is not None and not getattr(method, "takes_arcs", False):
        raise CompsuiteError(
            f"the back end {backend} does not take problems with arcs; use backend={DEFAULT_BACKEND}, "
            f'or if it does, register it with register_backend("{backend}", arcs=True)'
        )


def solve(problem: Problem, backend: str = DEFAULT_BACKEND, timeout: float = DEFAULT_TIMEOUT) -> Solution:
    """Solve a problem within `timeout` seconds, model building included."""
    method = registry.backends.get(backend)
    if problem.arcs is not None:
        require_arcs(backend)
    if problem.min_length > problem.max_length:
        return Solution(None, "infeasible", backend=backend)
    answer = method(problem, timeout) if timeout > 0 else Solution(None, "timeout")
    if not isinstance(answer, Solution):
        raise TypeError(f"the back end {backend} must return a compsuite.solvers.Solution")
    backend, status = answer.backend or backend, answer.status
    bound = None if answer.bound is None else float(answer.bound)
    nodes = None if answer.nodes is None else int(answer.nodes)
    if (bound is not None and math.isnan(bound)) or (nodes or 0) < 0:
        raise RuntimeError(
            f"the back end {backend} gave the bound {bound} and {nodes} nodes; give None for no value"
        )
    if status in ("infeasible", "timeout"):
        return Solution(None, status, None, backend, bound, nodes)
    if answer.keep is None:
        raise RuntimeError(f"the back end {backend} found no solution")
    if status not in STATUSES:
        raise unknown("status", status, ["optimal", "feasible", "heuristic", "infeasible", "timeout"])
    keep = as_mask(answer.keep)
    if not problem.allows(keep):
        raise RuntimeError(f"the back end {backend} returned a mask that breaks the problem's constraints")
    objective = problem.score(keep)
    return Solution(
        keep, status, objective, backend, objective if bound is None and status == "optimal" else bound, nodes
    )
