"""Thadani's (2014) approximation: subgradient steps, and no search for a proof."""

import time
from collections.abc import Sequence
from dataclasses import replace

from compsuite.core.options import Count
from compsuite.solvers.backends.native.search import Search
from compsuite.solvers.backends.penalties import with_mild_penalties
from compsuite.solvers.problem import Problem, Solution


@with_mild_penalties
def solve(
    problem: Problem, timeout: float, start: Sequence[bool] | None = None, steps: Count = 500
) -> Solution:
    """Thadani's (2014) approximation, with at most `steps` subgradient steps. It always gives a bound.

    It hands a problem with concepts to `lp`.
    """
    if problem.concepts:
        from compsuite.solvers.backends import lp  # it loads SciPy

        return replace(lp.solve(problem, timeout), backend="lp")
    return Search(problem, start, steps).run(time.monotonic() + timeout, prove=False)
