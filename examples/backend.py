"""Three back ends: a local search, an annealer with options, and any solver that PuLP can call.

compsuite run --plugin examples/backend.py --system td-lambda-exact --system td-lambda-exact:backend=climb
"""

import math
import random
import time
from collections.abc import Sequence
from itertools import combinations_with_replacement

import compsuite
from compsuite.solvers import Incumbent, Problem, Solution


def longest_prefix(problem: Problem) -> Sequence[bool] | None:
    tokens = range(len(problem))
    return next(
        filter(problem.allows, ([token <= last for token in tokens] for last in reversed(tokens))), None
    )


@compsuite.register_backend("climb")
def climb(problem: Problem, timeout: float) -> Solution:
    """Start from the longest valid prefix, and change one or two tokens while that helps."""
    deadline, tokens = time.monotonic() + timeout, range(len(problem))
    if (keep := longest_prefix(problem)) is None:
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


@compsuite.register_backend("anneal", arcs=True, concepts=True)
def anneal(
    problem: Problem,
    timeout: float,
    start: Sequence[bool] | None = None,
    steps: int = 2000,
    heat: float = 1.0,
    seed: int = 0,
) -> Solution:
    """Simulated annealing. The keywords after `start` are its options, as in backend.steps=500."""
    began, rng = time.monotonic(), random.Random(seed)
    if (keep := start or longest_prefix(problem)) is None:
        return Solution(None, "heuristic")
    score = best = problem.score(keep)
    incumbents = [Incumbent(time.monotonic() - began, keep)]
    for step in range(steps):
        if time.monotonic() - began >= timeout:
            break
        flipped = {rng.randrange(len(problem)) for _ in range(2)}
        move = [kept != (token in flipped) for token, kept in enumerate(keep)]
        tolerated = heat * (1 - step / steps) * math.log(1 - rng.random())
        if problem.allows(move) and (new := problem.score(move)) - score >= tolerated:
            keep, score = move, new
            if score > best:
                best = score
                incumbents.append(Incumbent(time.monotonic() - began, keep))
    return Solution(incumbents[-1].keep, "heuristic", incumbents=incumbents)


@compsuite.register_backend("gurobi")
def gurobi(problem: Problem, timeout: float) -> Solution:
    """Gurobi, where it is installed. For CPLEX, use pulp.CPLEX_CMD."""
    import pulp

    from compsuite.solvers import solve_with

    return solve_with(
        problem, timeout, lambda seconds: pulp.GUROBI_CMD(msg=False, timeLimit=seconds, gapRel=0)
    )
