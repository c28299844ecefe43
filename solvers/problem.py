"""What an optimisation method states, and what a back end returns."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from compsuite.budget import Budget
from compsuite.errors import CompsuiteError
from compsuite.sentence import Sentence

Scores = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Constraint:
    """lower ≤ Σ coefficient · δ_token ≤ upper, where `terms` maps 0-based tokens to whole numbers."""

    terms: Mapping[int, int]
    lower: float = -math.inf
    upper: float = math.inf

    @classmethod
    def requires(cls, token: int, other: int) -> Constraint:
        """δ_token ≤ δ_other."""
        return cls({token: 1, other: -1} if token != other else {}, upper=0)

    @classmethod
    def together(cls, token: int, other: int) -> Constraint:
        """δ_token = δ_other."""
        return cls({token: 1, other: -1} if token != other else {}, 0, 0)

    @classmethod
    def fix(cls, token: int, kept: bool) -> Constraint:
        """δ_token = kept."""
        return cls({token: 1}, int(kept), int(kept))

    @classmethod
    def any_of(cls, tokens: Iterable[int]) -> Constraint:
        """Σ δ ≥ 1 over `tokens`."""
        return cls(dict.fromkeys(tokens, 1), lower=1)

    def holds(self, keep: Sequence[bool]) -> bool:
        total = 0
        for token, coefficient in self.terms.items():
            if keep[token]:
                total += coefficient
        return self.lower <= total <= self.upper


@dataclass(frozen=True, eq=False)
class Problem:
    """Choose at least one of n tokens so that the sum of these scores is greatest.

    - `tokens[i]`: token i is kept.
    - `pairs[i, j]`: both i and j are kept, wherever they are.
    - `bigrams[a, b]`, of shape (n + 2, n + 2): b follows a in the output.
    - `trigrams[a, b, c]`, of shape (n + 2, n + 2, n + 2): a, b, c follow one another in the output.

    The two arrays count positions: 0 is the start, i + 1 is token i, and n + 1 is the end. Only their
    entries with rising positions are read. The output's length is the sum of `lengths`, by default one
    for each kept token, and must be from `min_length` to `max_length`.
    """

    tokens: Scores
    pairs: Mapping[tuple[int, int], float] = field(default_factory=dict)
    bigrams: Scores | None = None
    trigrams: Scores | None = None
    constraints: Sequence[Constraint] = ()
    min_length: int = 1
    max_length: int = 2**31
    lengths: Sequence[int] = ()

    def __post_init__(self) -> None:
        n = len(self.tokens)
        for name, shape in {"tokens": (n,), "bigrams": (n + 2,) * 2, "trigrams": (n + 2,) * 3}.items():
            if getattr(self, name) is not None:
                scores = np.require(getattr(self, name), np.float64, ["C", "W"])
                if scores.shape != shape or not math.isfinite(scores.sum()):
                    raise CompsuiteError(f"a Problem's {name} must be finite scores of shape {shape}")
                object.__setattr__(self, name, scores)
        if not all(
            0 <= i < n and 0 <= j < n and i != j and math.isfinite(w) for (i, j), w in self.pairs.items()
        ):
            raise CompsuiteError(f"a Problem's pairs must give finite scores to two tokens from 0 to {n - 1}")
        _check_constraints(self.constraints, n)
        self._set_window(self.min_length, self.max_length, self.lengths)

    def _set_window(self, min_length: int, max_length: int, lengths: Sequence[int]) -> None:
        lengths = tuple(map(int, lengths)) or (1,) * len(self)
        if not lengths or len(lengths) != len(self) or min(lengths) < 1:
            raise CompsuiteError("a Problem needs at least one token, and a length of 1 or more for each")
        vars(self).update(
            lengths=lengths, min_length=max(1, min_length), max_length=min(sum(lengths), max_length)
        )

    def _limited(
        self, more: Sequence[Constraint], min_length: int, max_length: int, lengths: Sequence[int] = ()
    ) -> Problem:
        """A copy with more constraints and another window. `replace` would check every score again."""
        _check_constraints(more, len(self))
        problem = copy(self)
        vars(problem).update(constraints=[*self.constraints, *more])
        problem._set_window(min_length, max_length, lengths)
        return problem

    def __len__(self) -> int:
        return len(self.tokens)

    def within(self, sentence: Sentence, budget: Budget, *, fill: bool = False) -> Problem:
        """This problem with the budget's guards and length window. Under `free` it keeps its own window.

        `fill` is for an objective that would keep almost nothing: an upper limit becomes the length.
        """
        guards = [Constraint.fix(token, True) for token in budget.keep]
        guards += [Constraint.requires(*pair) for pair in budget.requires]
        if budget.free:
            return self._limited(guards, self.min_length, self.max_length, self.lengths) if guards else self
        if budget.max_width is None:
            return self._limited(guards, budget.max_tokens if fill else budget.min_tokens, budget.max_tokens)
        if budget.min_tokens > 1 or budget.max_tokens < len(self):
            guards.append(
                Constraint(dict.fromkeys(range(len(self)), 1), budget.min_tokens, budget.max_tokens)
            )
            fill = False
        least = _nearly_full(sentence.widths, budget.max_width) if fill else 1
        return self._limited(guards, least, budget.max_width, sentence.widths)

    def allows(self, keep: Sequence[bool]) -> bool:
        """Whether a mask is within the length window and meets every constraint."""
        length = sum(compress(self.lengths, keep))
        fits = len(keep) == len(self) and self.min_length <= length <= self.max_length
        return fits and all(constraint.holds(keep) for constraint in self.constraints)

    def score(self, keep: Sequence[bool]) -> float:
        """The objective of a mask."""
        path = np.flatnonzero([True, *keep, True])
        total = self.tokens[path[1:-1] - 1].sum() + sum(
            w for (i, j), w in self.pairs.items() if keep[i] and keep[j]
        )
        if self.bigrams is not None:
            total += self.bigrams[path[:-1], path[1:]].sum()
        if self.trigrams is not None:
            total += self.trigrams[path[:-2], path[1:-1], path[2:]].sum()
        return float(total)


def _check_constraints(constraints: Iterable[Constraint], n: int) -> None:
    for constraint in constraints:
        for token, coefficient in constraint.terms.items():
            if not 0 <= token < n or coefficient % 1:
                raise CompsuiteError(f"a Constraint must map tokens from 0 to {n - 1} to whole numbers")


def _nearly_full(widths: Sequence[int], limit: int) -> int:
    """A width that some mask reaches, and that leaves less than an average word of the limit unused."""
    if limit >= sum(widths):
        return sum(widths)
    reachable = 1
    for width in widths:
        reachable |= reachable << width
    fullest = (reachable & ((2 << limit) - 1)).bit_length() - 1
    return min(fullest, limit + 1 - sum(widths) // len(widths))


@dataclass(frozen=True)
class Solution:
    """A back end's answer. `keep` is None if it found nothing. Only a proof is `infeasible`.

    `solve` fills in the objective, and the back end's name unless it has handed the problem on.
    """

    keep: Sequence[bool] | None
    status: Literal["optimal", "feasible", "heuristic", "infeasible", "timeout"]
    objective: float | None = None
    backend: str | None = None
