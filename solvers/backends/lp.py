"""The linear relaxation of `Problem.milp`, by HiGHS: its bound, and the valid mask that is nearest to its solution."""

import math
import time
from dataclasses import replace

from compsuite.solvers.backends import highs
from compsuite.solvers.backends.penalties import with_mild_penalties
from compsuite.solvers.problem import Problem, Solution

_ROUNDING = 1e-9


@with_mild_penalties
def solve(problem: Problem, timeout: float) -> Solution:
    """The linear relaxation, which gives a bound. The mask is the valid one that is nearest to its solution."""
    deadline = time.monotonic() + timeout
    milp = problem.milp()
    result = highs.relaxation(milp, deadline)
    if result.status != highs.OPTIMAL:
        return Solution(None, "infeasible" if result.status == highs.INFEASIBLE else "timeout", nodes=1)
    bound, keep = -result.fun / milp.scale, milp.mask(result.x)
    if not problem.allows(keep):
        shares = result.x[: len(problem)] - 0.5
        unscored = replace(
            problem, tokens=shares, pairs={}, bigrams=None, trigrams=None, arcs=None, concepts=()
        )
        nearest = highs.solve(unscored, deadline - time.monotonic())
        if nearest.keep is None:
            return Solution(None, nearest.status, bound=bound, nodes=1)
        if not problem.allows(keep := list(nearest.keep)):
            return Solution(None, "unsolved", bound=bound, nodes=1)
    if math.isclose(problem.score(keep), bound, rel_tol=_ROUNDING, abs_tol=_ROUNDING / milp.scale):
        return Solution(keep, "optimal", nodes=1)
    return Solution(keep, "feasible", bound=bound, nodes=1)
