"""Optimisation and search methods. A method states a `Problem`, and a back end solves it."""

import pkgutil
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from compsuite.solvers.constraints import Constraint
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Incumbent, Problem, Solution
from compsuite.solvers.solving import solve, solve_best

if TYPE_CHECKING:
    from compsuite.solvers.backends.cbc import solve_with
    from compsuite.solvers.hard import hard_problems
    from compsuite.solvers.linear.model import LearnedILP
    from compsuite.solvers.linear.parts import Features
    from compsuite.solvers.milp.program import MILP

    problems: Callable[..., Iterator[Problem]]

__all__ = [
    "MILP",
    "Constraint",
    "Features",
    "ILPCompressor",
    "Incumbent",
    "LearnedILP",
    "Problem",
    "Solution",
    "hard_problems",
    "problems",
    "solve",
    "solve_best",
    "solve_with",
]
# These load SciPy, PuLP, numba or the runner, so they are imported on first use.
_LAZY = {
    "MILP": "solvers.milp.program",
    "solve_with": "solvers.backends.cbc",
    "LearnedILP": "solvers.linear.model",
    "Features": "solvers.linear.parts",
    "hard_problems": "solvers.hard",
    "problems": "api.export_problems",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"compsuite.{_LAZY[name]}:{name}")
