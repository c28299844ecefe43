"""Huge penalties, such as −1e12 for a banned bigram, made mild enough for a solver's tolerances."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from compsuite.solvers.problem import Problem, Scores, Solution

B = TypeVar("B", bound=Callable[..., Solution])
_RANGE = 1e4
_ARRAYS = ("tokens", "bigrams", "trigrams", "arcs")


def with_mild_penalties(backend: B) -> B:
    """Wrap a back end so that it gets the problem with its huge penalties raised to a floor.

    That can only raise an objective, so bounds still hold, and so does a proof for a mask that pays no such penalty.
    If the best mask pays one, the floor is lowered and the problem solved again.
    """

    @wraps(backend)
    def solve(problem: Problem, timeout: float, *arguments: Any, **options: Any) -> Solution:
        deadline = time.monotonic() + timeout
        for floor in _floors(problem):
            mild = _raised_to(floor, problem)
            answer = backend(mild, deadline - time.monotonic(), *arguments, **options)
            keep = answer.keep if answer.status == "optimal" else None
            if keep is None or mild.score(keep) == problem.score(keep):
                return answer
            if time.monotonic() >= deadline:
                return replace(answer, status="feasible", bound=mild.score(keep))
        return backend(problem, deadline - time.monotonic(), *arguments, **options)

    return cast(B, solve)


def _floors(problem: Problem) -> Sequence[float]:
    """Return the floors to try, the highest first. There are none unless a penalty dwarfs the other scores."""
    parts = [scores.ravel() for name in _ARRAYS if (scores := getattr(problem, name)) is not None]
    parts.append(np.array([0.0, *problem.pairs.values(), *(score for score, _ in problem.concepts)]))
    reward, worst = max(part.max() for part in parts), min(part.min() for part in parts)
    if worst >= -_RANGE * reward:
        return ()
    scores = np.concatenate([part[(part != 0) & (part > -np.inf)] for part in parts])
    if not len(scores):
        return ()
    floors = [-_RANGE * max(reward, np.quantile(abs(scores), 0.01, method="lower"))]
    while floors[-1] > scores.min():
        floors.append(_RANGE * floors[-1])
    return floors[:-1]


def _raised_to(floor: float, problem: Problem) -> Problem:
    def raised(scores: Scores | None) -> Any:
        return None if scores is None else np.where(scores > -np.inf, scores.clip(floor), scores)

    pairs = {pair: max(score, floor) for pair, score in problem.pairs.items()}
    concepts = [(max(score, floor), groups) for score, groups in problem.concepts]
    arrays = {name: raised(getattr(problem, name)) for name in _ARRAYS}
    return replace(problem, pairs=pairs, concepts=concepts, **arrays)
