"""The default back end: exact dynamic programs, compiled with numba.

Scores of tokens, pairs and concepts on a tree-like graph are solved in one pass by `elimination`, and most problems
with n-grams by one pass of `paths`. The rest go to `search`, and from there to HiGHS if they take long. The search
knows no concepts, so those go straight to HiGHS.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.backends.native import elimination
from compsuite.solvers.backends.native.arrays import Arrays, to_arrays
from compsuite.solvers.backends.native.paths import best_path, paths_of
from compsuite.solvers.backends.native.search import Search
from compsuite.solvers.backends.penalties import with_mild_penalties
from compsuite.solvers.problem import Problem, Solution
from compsuite.solvers.propagation import branching_token

# The search gets this much work, which is a few hundredths of a second. Then it gets about as much as HiGHS would need
# at the least, which grows with the program. Work is counted, not timed, so that outputs are the same on any machine.
FIRST_WORK, WORK_FOR_A_VARIABLE = 30_000_000, 40_000
# Past this size, a general solver's model takes over a gigabyte.
HAND_OVER_VARIABLES = 250_000


def solve(problem: Problem, timeout: float, start: Sequence[bool] | None = None) -> Solution:
    """The default back end. It proves its answers, and hands a problem to HiGHS if its search runs long."""
    deadline = time.monotonic() + timeout
    if problem.arcs is None and (solution := _in_one_pass(problem, to_arrays(problem))):
        return solution
    if problem.concepts:
        from compsuite.solvers.backends import highs  # it loads SciPy

        return replace(highs.solve(problem, deadline - time.monotonic(), start), backend="highs")
    return _search(problem, deadline - time.monotonic(), start)


def _in_one_pass(problem: Problem, arrays: Arrays) -> Solution | None:
    if problem.bigrams is None and problem.trigrams is None:
        return elimination.solve(arrays)
    if problem.pairs or problem.concepts:
        return None
    paths, state = paths_of(problem, arrays)
    if state is not None:
        bound, keep, _ = best_path(arrays.scores, paths, state)
        if bound > -np.inf:
            is_valid = len(state) == len(keep) or branching_token(paths.graph, state, keep) < 0
            return Solution(keep.tolist(), "optimal", nodes=1) if is_valid else None
    return Solution(None, "infeasible", nodes=1)


@with_mild_penalties
def _search(problem: Problem, timeout: float, start: Sequence[bool] | None) -> Solution:
    deadline, search = time.monotonic() + timeout, Search(problem, start)

    def is_over(found: Solution) -> bool:
        return found.status in ("optimal", "infeasible") or time.monotonic() >= deadline

    if is_over(found := search.run(deadline, FIRST_WORK)):
        return found
    from compsuite.solvers.milp.formulation import formulate  # it loads SciPy

    try:
        milp = formulate(problem, HAND_OVER_VARIABLES)
    except CompsuiteError:
        return search.run(deadline)
    if is_over(found := search.run(deadline, WORK_FOR_A_VARIABLE * len(milp.objective))):
        return found
    from compsuite.solvers.backends import highs

    other = highs.solve_program(problem, milp, deadline, found.keep, {})
    bounds = [each.bound for each in (found, other) if each.bound is not None and other.status != "optimal"]
    nodes = (found.nodes or 0) + (other.nodes or 0)
    return replace(
        other, backend="highs", bound=min(bounds, default=None), nodes=nodes, incumbents=found.incumbents
    )
