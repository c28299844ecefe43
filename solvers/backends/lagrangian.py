"""Thadani's (2014) approximation: subgradient steps, and no search for a proof."""

import time

from compsuite.solvers.backends.native.joint import JointSearch
from compsuite.solvers.problem import Problem, Solution

STEPS = 500


def solve(problem: Problem, timeout: float) -> Solution:
    return JointSearch(problem).run(time.monotonic() + timeout, STEPS, prove=False)
