"""Two back ends: a local search of your own, and any solver that PuLP can call.

compsuite run --plugin examples/backend.py --system td-lambda-exact --system td-lambda-exact:backend=climb
"""

import time
from itertools import combinations_with_replacement

import compsuite
from compsuite.solvers import Problem, Solution


@compsuite.register_backend("climb")
def climb(problem: Problem, timeout: float) -> Solution:
    """Start from the longest valid prefix, and change one or two tokens while that helps."""
    deadline, tokens = time.monotonic() + timeout, range(len(problem))
    prefixes = ([token <= last for token in tokens] for last in reversed(tokens))
    keep = next(filter(problem.allows, prefixes), None)
    if keep is None:
        return Solution(None, "heuristic")  # it found nothing; "infeasible" is only for a proof
    while time.monotonic() < deadline:
        moves = (
            [keep[token] != (token in pair) for token in tokens]
            for pair in combinations_with_replacement(tokens, 2)
        )
        better = max([keep, *filter(problem.allows, moves)], key=problem.score)
        if better is keep:
            break
        keep = better
    return Solution(keep, "heuristic")


@compsuite.register_backend("gurobi")
def gurobi(problem: Problem, timeout: float) -> Solution:
    """Gurobi, where it is installed. For CPLEX, use pulp.CPLEX_CMD."""
    import pulp

    from compsuite.solvers.backends.cbc import solve_with

    return solve_with(
        problem, timeout, lambda seconds: pulp.GUROBI_CMD(msg=False, timeLimit=seconds, gapRel=0)
    )
