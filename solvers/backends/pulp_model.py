"""A linear program as PuLP's model, to solve or to write to a file."""

import math
import warnings
from contextlib import AbstractContextManager
from typing import Any

import pulp

from compsuite.solvers.backends.formulation import Program


def without_deprecations() -> AbstractContextManager[Any]:
    """PuLP 3 warns about every call that version 4 changes."""
    return warnings.catch_warnings(action="ignore", category=DeprecationWarning)


def pulp_model(program: Program, n: int, scale: float = 1.0) -> tuple[pulp.LpProblem, list[pulp.LpVariable]]:
    """The model, which minimises the negated objective times `scale`, and its n keep variables."""
    model = pulp.LpProblem("compression", pulp.LpMinimize)
    names = [*(f"keep_{token}" for token in range(n)), *(f"x{index}" for index in range(n, program.binaries))]
    variables = [pulp.LpVariable(name, cat=pulp.LpBinary) for name in names]
    variables += [pulp.LpVariable(f"flow_{index}", 0, program.capacity) for index in range(program.flows)]
    model.setObjective(pulp.LpAffineExpression(zip(variables, (-scale * program.scores).tolist())))
    for indices, coefficients, lower, upper in program.rows():
        # A file cannot hold a row with no terms.
        terms = [(variables[index], value) for index, value in zip(indices, coefficients)] or [
            (variables[0], 0)
        ]
        sides = {pulp.LpConstraintGE: lower, pulp.LpConstraintLE: upper}
        for sense, bound in ({pulp.LpConstraintEQ: lower} if lower == upper else sides).items():
            if math.isfinite(bound):
                model.addConstraint(pulp.LpConstraint(pulp.LpAffineExpression(terms), sense, rhs=bound))
    return model, variables[:n]
