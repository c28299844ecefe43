"""An exact back end in NumPy, for token and bigram scores. It has nothing to compile, so it starts at once.

The bound is the dynamic program over (token, length), and branching mends a broken constraint. A problem
with other scores, with huge lengths, or that takes many nodes, goes to `native`.

Positions are those of `Problem.bigrams`: 0 is the start, and n + 1 is the end.
"""

import heapq
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from compsuite.solvers.constraints import Constraint, Implication, split
from compsuite.solvers.problem import Problem, Scores, Solution

NODE_LIMIT = 500
_MAX_CELLS = 2_000_000
Flags = NDArray[np.bool_]


def solve(problem: Problem, timeout: float) -> Solution:
    """An exact search in NumPy for token and bigram scores. It hands any other problem to `native`."""
    began = time.monotonic()
    plain = not (problem.pairs or problem.concepts) and problem.trigrams is None and problem.arcs is None
    is_small = len(problem) * problem.max_length <= _MAX_CELLS
    if plain and is_small and (solution := _search(problem, began + timeout)):
        return solution
    from compsuite.solvers.backends import native

    spent = time.monotonic() - began
    solution = native.solve(problem, timeout - spent)
    later = [each._replace(seconds=each.seconds + spent) for each in solution.incumbents]
    return replace(solution, backend=solution.backend or "native", incumbents=later)


def _search(problem: Problem, deadline: float) -> Solution | None:
    """Run a best-first branch and bound. Return None if it reaches the node limit."""
    implications, constraints = split(problem.constraints)
    needs = _implications(len(problem), implications, constraints)
    steps = _steps(problem, needs)
    lengths = np.array([0, *problem.lengths, 0])
    heap: list[tuple[float, int, Flags, Flags, list[bool]]] = []
    numbers = count()

    def push(kept: Flags, dropped: Flags) -> None:
        if not (kept & dropped).any():
            bound, keep = _best_path(_restricted(steps, kept, dropped), lengths, problem)
            if bound > -np.inf:
                heapq.heappush(heap, (-bound, next(numbers), kept, dropped, keep))

    fixed = [token for c in constraints if len(c.terms) == 1 and c.lower > 0 for token in c.terms]
    push(needs[fixed].sum(0) > 0, np.zeros(len(problem), bool))
    for nodes in range(NODE_LIMIT):
        if not heap:
            return Solution(None, "infeasible", nodes=nodes)
        negated_bound, _, kept, dropped, keep = heapq.heappop(heap)
        unmet = (Constraint.requires(a, b) for a, b in implications if keep[a] and not keep[b])
        broken = next(chain(unmet, (each for each in constraints if not each.holds(keep))), None)
        if broken is None:
            return Solution(keep, "optimal", nodes=nodes + 1)
        if time.monotonic() >= deadline:
            return Solution(None, "timeout", bound=-negated_bound, nodes=nodes + 1)
        if free := [token for token in broken.terms if not kept[token] and not dropped[token]]:
            token = max(free, key=lambda token: needs[:, token].sum())
            push(kept | needs[token], dropped)
            push(kept, dropped | needs[:, token])
    return None


def _implications(n: int, pairs: Sequence[Implication], constraints: Iterable[Constraint]) -> Flags:
    """Return a matrix in which [a, b] is true if keeping a forces b in, by a chain of constraints on two tokens."""
    needs = np.eye(n, dtype=np.float32)
    if pairs:
        needs[tuple(zip(*pairs))] = 1
    for constraint in constraints:
        if len(constraint.terms) == 2:
            a, b = constraint.terms
            for token, other in ((a, b), (b, a)):
                needs[token, other] += not constraint.lower <= constraint.terms[token] <= constraint.upper
    # Each squaring doubles the length of the chains that are followed.
    known = n
    while (found := int(np.count_nonzero(needs))) > known:
        needs, known = np.minimum(needs @ needs, 1), found
    return needs > 0


def _steps(problem: Problem, needs: Flags) -> Scores:
    """Return the scores of going from i straight to j. One is −∞ if that skips a token which one of the two needs."""
    n = len(problem)
    steps = np.zeros((n + 2, n + 2)) if problem.bigrams is None else problem.bigrams.copy()
    steps[:, 1:-1] += problem.tokens
    steps[0, -1] = -np.inf
    steps[1:-1, 2:][np.triu(needs, 1).cumsum(1) > 0] = -np.inf
    steps[:-2, 1:-1][np.tril(needs, -1)[:, ::-1].cumsum(1)[:, ::-1].T > 0] = -np.inf
    return steps


def _restricted(steps: Scores, kept: Flags, dropped: Flags) -> Scores:
    if not kept.any() and not dropped.any():
        return steps
    up_to = np.r_[0, kept, 0].cumsum()
    skips_one = up_to[:, None] < np.r_[0, up_to[:-1]]
    return np.where(skips_one | np.r_[False, dropped, False], -np.inf, steps)


def _best_path(steps: Scores, lengths: NDArray[np.int64], problem: Problem) -> tuple[float, list[bool]]:
    """Find the best path in the length window. The best of any length is much quicker, so it is tried first."""
    bound, keep = _viterbi(steps, 0 * lengths, 0, 0)
    if bound == -np.inf or problem.min_length <= lengths[1:-1] @ keep <= problem.max_length:
        return bound, keep
    return _viterbi(steps, lengths, problem.min_length, problem.max_length)


def _viterbi(steps: Scores, lengths: NDArray[np.int64], least: int, most: int) -> tuple[float, list[bool]]:
    best = np.full((len(steps), most + 1), -np.inf)  # [j, l]: paths that end at j with length l
    best[0, 0] = 0
    for j, length in enumerate(lengths.tolist()[1:], 1):
        if length <= most:
            best[j, length:] = (best[:j, : most + 1 - length] + steps[:j, j, None]).max(0)
    j, used = len(steps) - 1, least + int(best[-1, least:].argmax())
    bound, keep = float(best[j, used]), [False] * len(steps)
    while j and bound > -np.inf:
        used -= lengths[j]
        j = int((best[:j, used] + steps[:j, j]).argmax())
        keep[j] = True
    return bound, keep[1:-1]
