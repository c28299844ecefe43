"""Linear constraints on which tokens are kept."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from compsuite.core.errors import CompsuiteError

Implication = tuple[int, int]
"""Two different tokens, of which the first may stay only with the second."""


@dataclass(frozen=True, slots=True)
class Constraint:
    """A linear constraint: lower ≤ Σ coefficient · δ_token ≤ upper, where δ is 1 for a kept token.

    `terms` maps the tokens' positions, counted from 0, to whole coefficients.
    """

    terms: Mapping[int, int]
    lower: float = -math.inf
    upper: float = math.inf

    @classmethod
    def requires(cls, token: int, other: int) -> Constraint:
        """`token` may be kept only if `other` is."""
        return cls({token: 1, other: -1} if token != other else {}, upper=0)

    @classmethod
    def together(cls, token: int, other: int) -> Constraint:
        """The two tokens are both kept or both dropped."""
        return cls({token: 1, other: -1} if token != other else {}, 0, 0)

    @classmethod
    def fix(cls, token: int, kept: bool) -> Constraint:
        """The token must be kept, or must be dropped."""
        return cls({token: 1}, int(kept), int(kept))

    @classmethod
    def any_of(cls, tokens: Iterable[int]) -> Constraint:
        """At least one of these tokens is kept."""
        return cls(dict.fromkeys(tokens, 1), lower=1)

    @classmethod
    def other_than(cls, keep: Sequence[bool]) -> Constraint:
        """Any mask but this one."""
        return cls({token: 1 if kept else -1 for token, kept in enumerate(keep)}, upper=sum(keep) - 1)

    def holds(self, keep: Sequence[bool]) -> bool:
        total = 0
        for token, coefficient in self.terms.items():
            if keep[token]:
                total += coefficient
        return self.lower <= total <= self.upper


class Constraints(Sequence[Constraint]):
    """A list of constraints that stores implications as pairs of tokens, and makes a `Constraint` only when read.

    Most constraints are implications, and making an object of each would take longer than solving.
    """

    __slots__ = ("implications", "others")

    def __init__(self, implications: Sequence[Implication] = (), others: Sequence[Constraint] = ()) -> None:
        self.implications, self.others = implications, others

    @classmethod
    def joined(cls, groups: Iterable[Sequence[Constraint]]) -> Constraints:
        implications, others = list[Implication](), list[Constraint]()
        for pairs, rest in map(split, groups):
            implications += pairs
            others += rest
        return cls(implications, others)

    def __len__(self) -> int:
        return len(self.implications) + len(self.others)

    def __iter__(self) -> Iterator[Constraint]:
        yield from (Constraint.requires(*pair) for pair in self.implications)
        yield from self.others

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        place, pairs = range(len(self))[index], len(self.implications)
        return Constraint.requires(*self.implications[place]) if place < pairs else self.others[place - pairs]

    def __add__(self, more: Sequence[Constraint]) -> Constraints:
        return Constraints.joined([self, more])

    def __radd__(self, first: Sequence[Constraint]) -> list[Constraint]:
        return [*first, *self]

    def __repr__(self) -> str:
        return repr(list(self))


def split(constraints: Sequence[Constraint]) -> tuple[Sequence[Implication], Sequence[Constraint]]:
    """Return the implications that are stored as pairs, and the other constraints."""
    if type(constraints) is Constraints:
        return constraints.implications, constraints.others
    return (), constraints


def all_hold(constraints: Sequence[Constraint], keep: Sequence[bool]) -> bool:
    implications, others = split(constraints)
    for token, needed in implications:
        if keep[token] and not keep[needed]:
            return False
    return not others or all(constraint.holds(keep) for constraint in others)


def check_tokens(constraints: Sequence[Constraint], n: int) -> None:
    """Refuse a constraint on a token that does not exist, or with a coefficient that is not whole."""
    implications, others = split(constraints)
    valid = True
    for token, needed in implications:
        if not (0 <= token < n and 0 <= needed < n):
            valid = False
    for constraint in others:
        for token, coefficient in constraint.terms.items():
            if not 0 <= token < n or coefficient % 1:
                valid = False
    if not valid:
        raise CompsuiteError(f"a Constraint must map tokens from 0 to {n - 1} to whole numbers")
