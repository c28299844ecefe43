"""The base of every system that states a `Problem`."""

import time
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor, NoFeasibleProblemError
from compsuite.core.sentence import Sentence
from compsuite.solvers.constraints import Constraint
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import DEFAULT_BACKEND, solve
from compsuite.systems import registry


def solve_in_order(problems: Iterable[Problem], backend: str, timeout: float) -> Compression:
    """The solution of the first feasible problem, marked `relaxed` unless that is the very first.

    The problems share one deadline, which covers building them if `problems` is a generator.
    """
    deadline, refused, nodes = time.monotonic() + timeout, 0, 0
    for problem in problems:
        nothing = (False,) * len(problem)
        if min(problem.lengths) > problem.max_length:
            return Compression(nothing, "optimal", backend=backend)
        solution = solve(problem, backend, deadline - time.monotonic())
        nodes += solution.nodes or 0
        if solution.status != "infeasible":
            return Compression(
                nothing if solution.keep is None else solution.keep,
                solution.status,
                solution.objective,
                refused > 0,
                solution.backend,
                bound=solution.bound,
                nodes=None if solution.nodes is None else nodes,
                infeasible=refused,
            )
        refused += 1
    error = NoFeasibleProblemError(
        "no compression meets the constraints; yield a relaxed problem after the strict one"
    )
    error.infeasible = refused
    raise error


def warm_up_backend(backend: str) -> None:
    """Solve a tiny problem of each kind, so that the back end is imported and compiled."""
    tiny = Problem(np.ones(3), constraints=[Constraint.requires(0, 1)], max_length=2)
    for problem in (replace(tiny, pairs={(0, 2): 1.0}), replace(tiny, trigrams=np.zeros((5, 5, 5)))):
        # A plug-in may handle only some kinds. If it fails on a real problem, that sentence reports it.
        with suppress(Exception):
            solve(problem, backend)


@dataclass(kw_only=True, eq=False)
class ILPCompressor(Compressor):
    """A method with no solver code: it defines `problems`, and takes the option `backend`."""

    backend: str = DEFAULT_BACKEND
    seed: int = 0

    honours_guards = True
    decode_options = frozenset({"backend"})

    def __post_init__(self) -> None:
        registry.backends.require(self.backend)

    @abstractmethod
    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        """Yield the problem, and then any relaxed ones to try in order if it is infeasible.

        `Problem.within` puts the budget into each.
        """

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return solve_in_order(self.problems(sentence, budget), self.backend, self.timeout)

    def warm_up(self) -> None:
        warm_up_backend(self.backend)
