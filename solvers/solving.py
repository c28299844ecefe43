"""The one way to call a back end: its answer is checked against the problem and rescored."""

from compsuite import registry
from compsuite.compressor import DEFAULT_TIMEOUT, Compression
from compsuite.solvers.problem import Problem, Solution

DEFAULT_BACKEND = "native"


def solve(problem: Problem, backend: str = DEFAULT_BACKEND, timeout: float = DEFAULT_TIMEOUT) -> Solution:
    """Solve a problem within `timeout` seconds, model building included."""
    method = registry.backends.get(backend)
    if problem.min_length > problem.max_length:
        return Solution(None, "infeasible", backend=backend)
    answer = method(problem, timeout) if timeout > 0 else Solution(None, "timeout")
    if not isinstance(answer, Solution):
        raise TypeError(f"the back end {backend} must return a compsuite.solvers.Solution")
    backend = answer.backend or backend
    if answer.status in ("infeasible", "timeout"):
        return Solution(None, answer.status, backend=backend)
    if answer.keep is None:
        raise RuntimeError(f"the back end {backend} found no solution")
    keep = Compression(answer.keep, answer.status).keep
    if not problem.allows(keep):
        raise RuntimeError(f"the back end {backend} returned a mask that breaks the problem's constraints")
    return Solution(keep, answer.status, problem.score(keep), backend)
