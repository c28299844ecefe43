"""A linear program as PuLP's model, to solve or to write to a file. Other modules take `pulp` from here."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from compsuite.solvers.milp.program import MILP

__all__ = ["pulp", "pulp_model", "without_deprecations"]


@contextmanager
def _without_highspy() -> Iterator[None]:
    """Hide highspy while PuLP is imported. OR-Tools cannot load after it, since each has its own libhighs.so.1."""
    hidden = sys.modules.setdefault("highspy", None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["highspy"]


with _without_highspy():
    import pulp


def without_deprecations() -> AbstractContextManager[Any]:
    """Silence the warnings that PuLP 3 gives for every call that version 4 changes."""
    return warnings.catch_warnings(action="ignore", category=DeprecationWarning)


def pulp_model(milp: MILP, scale: float = 1.0) -> tuple[pulp.LpProblem, list[pulp.LpVariable]]:
    """Return the model, which minimises the negated objective times `scale`, and its variables."""
    model = pulp.LpProblem("compression", pulp.LpMinimize)
    variables = [
        pulp.LpVariable(name, lower, upper, pulp.LpInteger if whole else pulp.LpContinuous)
        for name, lower, upper, whole in zip(
            milp.names, milp.lower.tolist(), milp.upper.tolist(), milp.integrality.tolist()
        )
    ]
    model.setObjective(pulp.LpAffineExpression(zip(variables, (-scale * milp.objective).tolist())))
    for indices, coefficients, lower, upper in milp.rows():
        terms = [(variables[index], value) for index, value in zip(indices, coefficients)]
        terms = terms or [(variables[0], 0)]  # a file cannot hold a row with no terms
        sense = pulp.LpConstraintEQ if lower == upper else pulp.LpConstraintLE
        model.addConstraint(pulp.LpConstraint(pulp.LpAffineExpression(terms), sense, rhs=upper))
    return model, variables
