"""A back end's answer, checked against the problem and rescored."""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, get_args

from compsuite.core.compressor import as_mask
from compsuite.core.errors import unknown
from compsuite.core.sentence import Mask
from compsuite.solvers.problem import Incumbent, Outcome, Problem, Solution

_OUTCOMES = get_args(Outcome)
_WITHOUT_A_MASK = ("infeasible", "timeout", "unsolved")
# Two clocks may differ by this many seconds.
_TICK = 0.05
_ROUNDING = 1e-9
Found = tuple[float, Mask, float]
"""The fields of an incumbent that is known to be valid."""


class BadAnswerError(RuntimeError):
    """A back end gave an answer that cannot be right."""


def checked(
    problem: Problem, answer: Solution, name: str, called: float, returned: float, earlier: Sequence[Found]
) -> Solution:
    """The answer with its best mask, which may be one of its incumbents or of the `earlier` ones.

    `called` and `returned` are the back end's times, on the clock of `earlier` and of the result's incumbents.
    """
    if not isinstance(answer, Solution):
        raise TypeError(f"the back end {name} must return a compsuite.solvers.Solution")
    name, status = answer.backend or name, answer.status
    if status not in _OUTCOMES:
        raise unknown("status", status, _OUTCOMES)
    bound = None if answer.bound is None else float(answer.bound)
    nodes = None if answer.nodes is None else int(answer.nodes)
    if (bound is not None and math.isnan(bound)) or (nodes or 0) < 0:
        raise BadAnswerError(
            f"the back end {name} gave the bound {bound} and {nodes} nodes; give None for no value"
        )

    last: Found | None = None
    if answer.keep is not None and status not in _WITHOUT_A_MASK:
        last = _found(problem, name, returned, answer.keep)
    elif status in ("optimal", "feasible"):
        raise BadAnswerError(f"the back end {name} said {status}, but gave no mask")
    found = [*earlier]
    for each in answer.incumbents:
        if not 0 <= each[0] <= returned - called + _TICK:
            raise BadAnswerError(
                f"the back end {name} gave an incumbent at {each[0]} s; count the seconds from when it was called"
            )
        seconds = min(called + float(each[0]), returned)
        if last and each[1] is answer.keep:
            last = min(seconds, last[0]), last[1], last[2]
        else:
            found.append(_found(problem, name, seconds, each[1]))
    if found:
        best = max(found, key=itemgetter(2))
        if last and math.isclose(best[2], last[2], rel_tol=_ROUNDING):
            found = [each for each in found if each[2] <= last[2]]
        elif not last or best[2] > last[2]:
            status, last = _beaten(status, name, last[2] if last else -math.inf, best[2]), best
    facts: dict[str, Any] = {"backend": name, "nodes": nodes, "solving_seconds": returned}
    if not last:
        return Solution(None, "unsolved" if status == "heuristic" else status, bound=bound, **facts)
    _, keep, objective = last
    bound = objective if bound is None and status == "optimal" else bound
    incumbents = _improvements([*found, last]) if found else [Incumbent(*last)]
    return Solution(keep, status, objective, bound=bound, incumbents=incumbents, **facts)


def _found(problem: Problem, name: str, seconds: float, given: Any) -> Found:
    keep = as_mask(given)
    if not problem.allows(keep):
        raise BadAnswerError(f"the back end {name} returned a mask that {_fault(problem, keep)}")
    return seconds, keep, problem.score(keep)


def _fault(problem: Problem, keep: Mask) -> str:
    if len(keep) != len(problem):
        return f"has {len(keep)} values for {len(problem)} tokens"
    length = sum(length for length, kept in zip(problem.lengths, keep) if kept)
    if not problem.min_length <= length <= problem.max_length:
        return (
            f"breaks the problem's length limits: its lengths add up to {length}, where min_length is "
            f"{problem.min_length} and max_length is {problem.max_length}"
        )
    if all(constraint.holds(keep) for constraint in problem.constraints):
        return "breaks the problem's ban on a bigram, a trigram or an arc whose score is -inf"
    return "breaks the problem's constraints"


def _improvements(found: list[Found]) -> list[Incumbent]:
    """In order of time, each mask that beats all before it."""
    found.sort()
    better, best = [], -math.inf
    for each in found:
        if each[2] > best:
            better.append(Incumbent._make(each))
            best = each[2]
    return better


def _beaten(status: Outcome, name: str, said: float, best: float) -> Outcome:
    """The status of an answer that is worse than a mask which the back end had."""
    if status == "infeasible" or (
        status == "optimal" and not math.isclose(said, best, rel_tol=1e-6, abs_tol=1e-12)
    ):
        raise BadAnswerError(
            f"the back end {name} said {status}, but it had a better mask, which scores {best:.6g}"
        )
    return "feasible" if status == "timeout" else "heuristic" if status == "unsolved" else status
