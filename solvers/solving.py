"""The one way to call a back end: its answer is checked against the problem and rescored."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from compsuite.core.compressor import DEFAULT_TIMEOUT, as_mask
from compsuite.core.errors import CompsuiteError
from compsuite.solvers.backends.answers import ScoredMask, checked
from compsuite.solvers.backends.options import keywords_for
from compsuite.solvers.constraints import Constraint, Constraints
from compsuite.solvers.problem import Problem, Solution
from compsuite.systems import registry

DEFAULT_BACKEND = "native"
# A heuristic may run until its deadline, which would leave no time for the back end that it is to start.
_SHARE_OF_A_WARM_START = 0.5


def supports(backend: str, field: str) -> bool:
    """Whether a back end takes problems with this field. A plug-in must declare that it takes arcs or concepts."""
    method = registry.backends.added.get(backend)
    return method is None or field not in ("arcs", "concepts") or getattr(method, f"takes_{field}", False)


def require_support(backend: str, field: str) -> None:
    """Refuse a plug-in that does not take this field, since it might ignore it and still claim an optimum."""
    if not supports(backend, field):
        raise CompsuiteError(
            f"the back end {backend} does not take problems with {field}; use backend={DEFAULT_BACKEND}, "
            f'or if it does, register it with register_backend("{backend}", {field}=True)'
        )


def solve(
    problem: Problem,
    backend: str = DEFAULT_BACKEND,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    start: Sequence[bool] | None = None,
    warm_start: str | None = None,
    **options: Any,
) -> Solution:
    """Solve a problem within `timeout` seconds, model building included. Other keywords are the back end's options.

    `start` is a valid mask for the back end to start from. `warm_start` names another back end to find one, within
    half of the time. The answer is never worse than the start.
    """
    return solve_checked(problem, backend, timeout, options, start, warm_start)


def solve_checked(
    problem: Problem,
    backend: str,
    timeout: float,
    options: Mapping[str, Any],
    start: Sequence[bool] | None = None,
    warm_start: str | None = None,
) -> Solution:
    """Solve as `solve` does. The options are a mapping, so that they may have any names."""
    began, method = time.monotonic(), registry.backends.get(backend)
    started = start is not None or warm_start is not None
    keywords = keywords_for(backend, options, started=started) if options or started else {}
    if problem.arcs is not None:
        require_support(backend, "arcs")
    if problem.concepts:
        require_support(backend, "concepts")
    earlier = _starts(problem, start, warm_start, timeout, began) if started else ()
    if problem.min_length > problem.max_length:
        return Solution(None, "infeasible", backend=backend)
    if earlier:
        keywords = {**keywords, "start": earlier[-1].keep}
    called = time.monotonic() - began
    answer = method(problem, timeout - called, **keywords) if timeout > called else Solution(None, "timeout")
    return checked(problem, answer, backend, called, time.monotonic() - began, earlier)


def _starts(
    problem: Problem, start: Sequence[bool] | None, warm_start: str | None, timeout: float, began: float
) -> Sequence[ScoredMask]:
    """Return the masks that are known before the back end is called. The last is the best."""
    if start is None:
        spent = time.monotonic() - began
        found = solve(problem, str(warm_start), _SHARE_OF_A_WARM_START * timeout).incumbents
        return [ScoredMask(spent + seconds, keep, objective) for seconds, keep, objective in found]
    if warm_start is not None:
        raise CompsuiteError("give start or warm_start, but not both")
    if not problem.allows(keep := as_mask(start)):
        raise CompsuiteError("the start must be a mask that the problem allows; try it with problem.allows")
    return [ScoredMask(0.0, keep, problem.score(keep))]


def solve_best(
    problem: Problem,
    k: int,
    backend: str = DEFAULT_BACKEND,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    warm_start: str | None = None,
    **options: Any,
) -> list[Solution]:
    """The k best masks, the best first, or all if there are fewer. `timeout` is for all of them together.

    Each is the answer to the problem without the masks found before it, so `optimal` proves its place in the list.
    If the back end runs out of time or gives up, the list ends with that answer, whose `keep` is None.
    """
    if k < 1:
        raise CompsuiteError(f"solve_best needs a k of 1 or more, not {k}")
    deadline, found = time.monotonic() + timeout, list[Solution]()
    while len(found) < k:
        solution = solve_checked(problem, backend, deadline - time.monotonic(), options, None, warm_start)
        if solution.status != "infeasible":
            found.append(solution)
        if solution.keep is None:
            break
        cut = Constraint.other_than(solution.keep)
        problem = replace(problem, constraints=Constraints.joined([problem.constraints, [cut]]))
    return sorted(found, key=lambda each: math.inf if each.objective is None else -each.objective)
