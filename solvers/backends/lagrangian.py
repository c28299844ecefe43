"""Thadani's (2014) approximation: subgradient steps, and no search for a proof."""

import time
from collections.abc import Sequence

from compsuite.core.options import Count
from compsuite.solvers.backends.native.joint import JointSearch
from compsuite.solvers.problem import Problem, Solution


def solve(
    problem: Problem, timeout: float, start: Sequence[bool] | None = None, steps: Count = 500
) -> Solution:
    """Thadani's (2014) approximation, with at most `steps` subgradient steps. It always gives a bound."""
    return JointSearch(problem, start).run(time.monotonic() + timeout, steps, prove=False)
