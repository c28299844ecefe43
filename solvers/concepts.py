"""Concepts (Gillick and Favre 2009): scores that are paid once, however many of their mentions are kept."""

import math
from collections.abc import Collection, Sequence

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.constraints import Constraint

Groups = Sequence[Collection[int]]
"""A concept's mentions, each a group of tokens."""
Concept = tuple[float, Groups]


def is_covered(groups: Groups, keep: Sequence[bool]) -> bool:
    return any(all(keep[token] for token in group) for group in groups)


def checked_concepts(concepts: Sequence[Concept], n: int) -> list[Concept]:
    """Check the concepts, and return them with each group as a sorted tuple of different tokens."""
    tokens = {token: token for token in range(n)}
    try:
        found: list[Concept] = [
            (float(score), [tuple(sorted({tokens[token] for token in group})) for group in groups])
            for score, groups in concepts
        ]
        if all(math.isfinite(score) and all(groups) for score, groups in found):
            return found
    except (KeyError, TypeError, ValueError):
        pass
    raise CompsuiteError(
        "each of a Problem's concepts must be a finite score and a list of groups, as in (1.5, [[0], [3, 4]]), "
        f"and a group must have one or more tokens from 0 to {n - 1}"
    )


def linearise(concepts: Sequence[Concept], n: int) -> tuple[list[Concept], list[Constraint]]:
    """Express the concepts as 0/1 variables that follow the n tokens', and return those with their constraints.

    Each variable is given as the concept that it stands for: first those of `concepts`, and then single groups. A
    score's sign decides whether its variable needs an upper or a lower bound.
    """
    variables, constraints = list(concepts), list[Constraint]()

    def only_with(variable: int, group: Collection[int]) -> int:
        constraints.extend(Constraint.requires(variable, token) for token in group)
        return variable

    def mention(group: Collection[int]) -> int:
        if len(group) == 1:
            return min(group)
        variables.append((0.0, [group]))
        return only_with(n + len(variables) - 1, group)

    for paid, (score, groups) in enumerate(concepts, n):
        if score < 0:
            constraints += [Constraint(dict.fromkeys(g, 1) | {paid: -1}, upper=len(g) - 1) for g in groups]
        elif score > 0 and len(groups) == 1:
            only_with(paid, groups[0])
        elif score > 0:
            constraints.append(Constraint(dict.fromkeys(map(mention, groups), -1) | {paid: 1}, upper=0))
    return variables, constraints
