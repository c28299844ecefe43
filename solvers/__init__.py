"""Optimisation and search methods. A method states a `Problem`, and a back end solves it."""

import pkgutil
from typing import TYPE_CHECKING, Any

from compsuite.solvers.constraints import Constraint
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Incumbent, Problem, Solution
from compsuite.solvers.solving import solve, solve_best

if TYPE_CHECKING:
    from compsuite.solvers.backends.cbc import solve_with
    from compsuite.solvers.milp.program import MILP

__all__ = [
    "MILP",
    "Constraint",
    "ILPCompressor",
    "Incumbent",
    "Problem",
    "Solution",
    "solve",
    "solve_best",
    "solve_with",
]
# These load SciPy and PuLP, so they are imported on first use.
_LAZY = {"MILP": "milp.program", "solve_with": "backends.cbc"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{__name__}.{_LAZY[name]}:{name}")
