"""The base of every system that states a `Problem`."""

import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor, NoFeasibleProblemError, facts_of
from compsuite.core.sentence import Sentence
from compsuite.solvers.backends.options import check_options
from compsuite.solvers.constraints import Constraint
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import DEFAULT_BACKEND, solve_checked

_NO_OPTIONS: Mapping[str, str] = MappingProxyType({})


def solve_in_order(
    problems: Iterable[Problem],
    backend: str,
    timeout: float,
    options: Mapping[str, str] = _NO_OPTIONS,
    warm_start: str | None = None,
) -> Compression:
    """Return the solution of the first feasible problem. It is marked `relaxed` if an earlier one was infeasible.

    The problems share one deadline, which covers building them if `problems` is a generator. The incumbents'
    times count only the solving.
    """
    began, refused, nodes, solving = time.monotonic(), 0, 0, 0.0
    for problem in problems:
        if min(problem.lengths) > problem.max_length:  # no token fits
            return Compression((False,) * len(problem), "optimal", backend=backend, solving_seconds=0.0)
        spent = solving
        solution = solve_checked(
            problem, backend, began + timeout - time.monotonic(), options, None, warm_start
        )
        nodes += solution.nodes or 0
        solving += solution.solving_seconds or 0
        if solution.status != "infeasible":
            facts: dict[str, Any] = facts_of(solution) | {
                "nodes": None if solution.nodes is None else nodes,
                "infeasible": refused,
                "incumbents": [(round(spent + at, 7), score) for at, _, score in solution.incumbents],
                "solving_seconds": solving,
            }
            keep = solution.keep or (False,) * len(problem)
            return Compression(keep, solution.status, solution.objective, refused > 0, **facts)
        refused += 1
    error = NoFeasibleProblemError(
        "no compression meets the constraints; yield a relaxed problem after the strict one"
    )
    error.infeasible = refused
    raise error


@dataclass(kw_only=True, eq=False)
class BackendChoice(Compressor):
    """A system that lets its user choose the back end, its options, and another back end to start it from."""

    backend: str = DEFAULT_BACKEND
    """The solver, by one of the names in `compsuite list backends`."""
    backend_options: Mapping[str, str] = field(default_factory=dict)
    """An option of that back end, as in `backend.steps=50`."""
    warm_start: str | None = None
    """Another back end, which has up to half of the time limit to find a solution to start from."""

    decode_options = frozenset({"backend", "backend_options", "warm_start"})

    def __post_init__(self) -> None:
        check_options(self.backend, self.backend_options, started=self.warm_start is not None)
        if self.warm_start is not None:
            check_options(self.warm_start, _NO_OPTIONS, started=False)
        if "backend" in self.decode_options:
            self.decode_options = BackendChoice.decode_options | {*self.decode_options}

    def solve_in_order(self, problems: Iterable[Problem]) -> Compression:
        """The solution of the first feasible problem, by the back end that was chosen."""
        return solve_in_order(problems, self.backend, self.timeout, self.backend_options, self.warm_start)

    def warm_up_backend(self) -> None:
        """Solve a tiny problem of each kind, so that the back end is imported and compiled."""
        tiny = Problem(np.ones(3), constraints=[Constraint.requires(0, 1)], max_length=2)
        self.warm_up_on(replace(tiny, pairs={(0, 2): 1.0}))
        self.warm_up_on(replace(tiny, trigrams=np.zeros((5, 5, 5))))
        self.warm_up_on(replace(tiny, trigrams=np.zeros((5, 5, 5)), pairs={(0, 2): 1.0}))

    def warm_up_on(self, problem: Problem) -> None:
        # A plug-in may handle only some kinds. If it fails on a real problem, that sentence reports it.
        with suppress(Exception):
            self.solve_in_order([problem])


# For a subclass whose own constructor sets none of the fields.
BackendChoice.backend_options = _NO_OPTIONS


@dataclass(kw_only=True, eq=False)
class ILPCompressor(BackendChoice):
    """The base class of an ILP method. A subclass defines `problems`, and then runs on any back end."""

    seed: int = 0

    honours_guards = True

    @abstractmethod
    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        """Yield the problem, and then any relaxed ones to try in order if it is infeasible.

        `Problem.within` puts the budget into each.
        """

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return self.solve_in_order(self.problems(sentence, budget))

    def warm_up(self) -> None:
        self.warm_up_backend()
