"""A back end's answer, checked against the problem and rescored."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from compsuite.core.compressor import as_mask
from compsuite.core.errors import unknown
from compsuite.core.sentence import Mask
from compsuite.solvers.problem import Incumbent, Outcome, Problem, Solution

_OUTCOMES = get_args(Outcome)
_WITHOUT_A_MASK = ("infeasible", "timeout", "unsolved")
_CLOCK_TOLERANCE = 0.05  # two clocks may differ by this many seconds
_ROUNDING = 1e-9


class ScoredMask(NamedTuple):
    """An incumbent that has been checked and scored."""

    seconds: float
    keep: Mask
    objective: float


class BadAnswerError(RuntimeError):
    """A back end gave an answer that cannot be right."""


def checked(
    problem: Problem,
    answer: Solution,
    name: str,
    called: float,
    returned: float,
    earlier: Sequence[ScoredMask],
) -> Solution:
    """Check an answer, and return it with its best mask, which may be an incumbent or one of the `earlier` masks.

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

    last: ScoredMask | None = None
    if answer.keep is not None and status not in _WITHOUT_A_MASK:
        last = _scored(problem, name, returned, answer.keep)
    elif status in ("optimal", "feasible"):
        raise BadAnswerError(f"the back end {name} said {status}, but gave no mask")
    found = [*earlier]
    for seconds, mask, *_ in answer.incumbents:
        if not 0 <= seconds <= returned - called + _CLOCK_TOLERANCE:
            raise BadAnswerError(
                f"the back end {name} gave an incumbent at {seconds} s; count the seconds from when it was called"
            )
        seconds = min(called + float(seconds), returned)
        if last and mask is answer.keep:  # it is scored already
            last = last._replace(seconds=min(seconds, last.seconds))
        else:
            found.append(_scored(problem, name, seconds, mask))
    if found:
        best = max(found, key=lambda each: each.objective)
        said = last.objective if last else -math.inf
        if math.isclose(best.objective, said, rel_tol=_ROUNDING):
            found = [each for each in found if each.objective <= said]
        elif best.objective > said:
            status, last = _status_when_beaten(status, name, said, best.objective), best
    facts: dict[str, Any] = {"backend": name, "nodes": nodes, "solving_seconds": returned}
    if not last:
        return Solution(None, "unsolved" if status == "heuristic" else status, bound=bound, **facts)
    if bound is None and status == "optimal":
        bound = last.objective
    incumbents = _improvements([*found, last]) if found else [Incumbent(*last)]
    return Solution(last.keep, status, last.objective, bound=bound, incumbents=incumbents, **facts)


def _scored(problem: Problem, name: str, seconds: float, given: Any) -> ScoredMask:
    keep = as_mask(given)
    if not problem.allows(keep):
        raise BadAnswerError(f"the back end {name} returned a mask that {_fault(problem, keep)}")
    return ScoredMask(seconds, keep, problem.score(keep))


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


def _improvements(found: list[ScoredMask]) -> list[Incumbent]:
    """Return each mask that beats all before it, in order of time."""
    better, best = [], -math.inf
    for each in sorted(found):
        if each.objective > best:
            better.append(Incumbent(*each))
            best = each.objective
    return better


def _status_when_beaten(status: Outcome, name: str, said: float, best: float) -> Outcome:
    """Return the status of an answer that is worse than a mask which the back end had."""
    is_tie = math.isclose(said, best, rel_tol=1e-6, abs_tol=1e-12)
    if status == "infeasible" or (status == "optimal" and not is_tie):
        raise BadAnswerError(
            f"the back end {name} said {status}, but it had a better mask, which scores {best:.6g}"
        )
    return "feasible" if status == "timeout" else "heuristic" if status == "unsolved" else status
