"""What an optimisation method states, and what a back end returns."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.core.budget import Budget
from compsuite.core.compressor import SolverFacts
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Sentence
from compsuite.solvers.concepts import Concept, checked_concepts, is_covered
from compsuite.solvers.constraints import Constraint, Constraints, all_hold, check_tokens

if TYPE_CHECKING:
    from compsuite.solvers.milp.program import MILP

Scores = NDArray[np.float64]
Outcome = Literal["optimal", "feasible", "heuristic", "infeasible", "timeout", "unsolved"]


@dataclass(frozen=True, eq=False)
class Problem:
    """Choose at least one of n tokens so that the sum of these scores is greatest.

    - `tokens[i]`: token i is kept.
    - `pairs[i, j]`: both i and j are kept, wherever they are.
    - `bigrams[a, b]`, of shape (n + 2, n + 2): b follows a in the output.
    - `trigrams[a, b, c]`, of shape (n + 2, n + 2, n + 2): a, b, c follow one another in the output.
    - `arcs[h, m]`, of shape (n + 1, n + 1): m hangs from h, in the best tree over the root and the kept tokens.
    - `concepts`, a list of (score, groups): every token of at least one of the groups is kept. It is paid only once.

    The arrays of n-grams and arcs count positions: 0 is the start or the root, i + 1 is token i, and n + 1 is the end.
    Of the n-grams, only entries with rising positions are read. A score of −∞ forbids a bigram, a trigram or an arc.

    The output's length is the sum of `lengths`, by default one for each kept token, and must be from `min_length`
    to `max_length`. In a run, `name` is CORPUS/ID/BUDGET.
    """

    tokens: Scores
    pairs: Mapping[tuple[int, int], float] = field(default_factory=dict)
    bigrams: Scores | None = None
    trigrams: Scores | None = None
    constraints: Sequence[Constraint] = ()
    min_length: int = 1
    max_length: int = 2**31
    lengths: Sequence[int] = ()
    arcs: Scores | None = None
    name: str = ""
    concepts: Sequence[Concept] = ()

    _forbids = False

    def __post_init__(self) -> None:
        n, own = len(self.tokens), vars(self)
        own["tokens"], forbids = _checked("tokens", self.tokens, (n,))
        if forbids:
            raise CompsuiteError(
                "a Problem's tokens must be finite; forbid one with Constraint.fix(token, False)"
            )
        for name, size, order in (("bigrams", n + 2, 2), ("trigrams", n + 2, 3), ("arcs", n + 1, 2)):
            if own[name] is not None:
                own[name], forbids = _checked(name, own[name], (size,) * order)
                if forbids:
                    own["_forbids"] = True
        if self.pairs:
            _check_pairs(self.pairs, n)
        if self.concepts:
            own["concepts"] = checked_concepts(self.concepts, n)
        if not isinstance(self.constraints, Constraints):
            own["constraints"] = list(self.constraints)
        check_tokens(self.constraints, n)
        own.update(_window(n, self.min_length, self.max_length, self.lengths))

    def _with(self, valid_fields: dict[str, Any]) -> Problem:
        """Return a copy with these fields. `replace` checks every score again, which adds a fifth to a small solve."""
        problem = object.__new__(type(self))
        object.__setattr__(problem, "__dict__", vars(self) | valid_fields)
        return problem

    def __len__(self) -> int:
        return len(self.tokens)

    def biased(self, bias: float) -> Problem:
        """This problem with `bias` added to each token's score."""
        return self._with({"tokens": self.tokens + bias}) if bias else self

    def within(self, sentence: Sentence, budget: Budget, *, fill: bool = False) -> Problem:
        """This problem with the budget's name, guards and length window. Under `free` it keeps its own window.

        `fill` is for an objective that would keep almost nothing: an upper limit becomes the length.
        """
        n, constraints = len(self.tokens), self.constraints
        if budget.keep or budget.requires:
            fixed = [Constraint.fix(token, True) for token in budget.keep]
            guards = Constraints([(a, b) for a, b in budget.requires if a != b], fixed)
            check_tokens(guards, n)
            constraints = constraints + guards
        if budget.free:
            window = {}
        elif budget.max_width is None:
            window = _window(n, budget.max_tokens if fill else budget.min_tokens, budget.max_tokens)
        elif budget.min_tokens > 1 or budget.max_tokens < n:
            constraints = constraints + Constraints(others=[_token_limit(sentence, budget, fill)])
            window = _window(n, 1, budget.max_width, sentence.widths)
        else:
            least = _nearly_full(sentence.widths, budget.max_width) if fill else 1
            window = _window(n, least, budget.max_width, sentence.widths)
        return self._with({"name": budget.name or self.name, "constraints": constraints} | window)

    def unscored(self) -> Problem:
        """Return a problem that allows the same masks, and scores each 0."""
        bans: dict[str, Any] = {
            name: np.where(own > -np.inf, 0.0, own) if own is not None and own.min() == -np.inf else None
            for name, own in (("bigrams", self.bigrams), ("trigrams", self.trigrams), ("arcs", self.arcs))
        }
        return replace(self, tokens=np.zeros(len(self)), pairs={}, concepts=(), **bans)

    def length_constraint(self) -> Constraint:
        """The length window, as a constraint."""
        return Constraint(dict(enumerate(self.lengths)), self.min_length, self.max_length)

    def allows(self, keep: Sequence[bool]) -> bool:
        """Whether a mask is within the length window, meets every constraint, and needs nothing that is forbidden."""
        length = sum(compress(self.lengths, keep))
        fits = len(keep) == len(self.tokens) and self.min_length <= length <= self.max_length
        return (
            fits
            and all_hold(self.constraints, keep)
            and not (self._forbids and self.score(keep) == -math.inf)
        )

    def score(self, keep: Sequence[bool]) -> float:
        """The objective of a mask."""
        total = sum(compress(self.tokens.tolist(), keep))
        for (i, j), score in self.pairs.items():
            if keep[i] and keep[j]:
                total += score
        for score, groups in self.concepts:
            if is_covered(groups, keep):
                total += score
        if self.bigrams is not None or self.trigrams is not None:
            path = [0, *compress(count(1), keep), len(keep) + 1]
            if self.bigrams is not None:
                total += sum(map(self.bigrams.item, path, path[1:]))
            if self.trigrams is not None:
                total += sum(map(self.trigrams.item, path, path[1:], path[2:]))
        if self.arcs is not None:
            from compsuite.solvers.arborescence import best_tree  # it loads numba

            total += best_tree(self.arcs, np.array(keep, np.bool_))[0]
        return float(total)

    def milp(self) -> MILP:
        """This problem as a mixed-integer linear program, for a general solver."""
        from compsuite.solvers.milp.formulation import formulate  # it loads SciPy

        return formulate(self)


def _window(n: int, min_length: int, max_length: int, lengths: Sequence[int] = ()) -> dict[str, Any]:
    """Return a `Problem`'s three fields on length, with the limits cut to what n tokens can reach."""
    given = tuple(map(int, lengths))
    if not n or (given and (len(given) != n or min(given) < 1)):
        raise CompsuiteError("a Problem needs at least one token, and a length of 1 or more for each")
    most = min(sum(given) or n, max_length)
    return {"lengths": given or (1,) * n, "min_length": max(1, min_length), "max_length": most}


def _token_limit(sentence: Sentence, budget: Budget, fill: bool) -> Constraint:
    """Return the limit on tokens of a budget that also limits characters. `fill` asks for as many as fit on average."""
    if conflict := budget.conflict(sentence):
        raise CompsuiteError(conflict)
    least, n = budget.min_tokens, len(sentence)
    if fill and budget.max_width:
        least = max(least, min(budget.max_tokens, budget.max_width * n // sum(sentence.widths)))
    return Constraint(dict.fromkeys(range(n), 1), least, budget.max_tokens)


def _checked(name: str, given: Scores, shape: tuple[int, ...]) -> tuple[Scores, bool]:
    """Return the scores in the layout that compiled code takes, and whether any is −∞."""
    scores = np.asarray(given, np.float64, "C")
    # The dot product is the quickest look at every score, but it overflows before they do.
    finite = math.isfinite(np.vdot(scores, scores)) or np.isfinite(scores).all()
    if scores.shape != shape or not (finite or (scores < np.inf).all()):
        raise CompsuiteError(f"a Problem's {name} must be scores of shape {shape}, with no NaN or +inf")
    return scores if scores.flags.writeable else scores.copy(), not finite


def _check_pairs(pairs: Mapping[tuple[int, int], float], n: int) -> None:
    for (i, j), score in pairs.items():
        if not ((0 <= i < j < n or 0 <= j < i < n) and math.isfinite(score)):
            raise CompsuiteError(f"a Problem's pairs must give finite scores to two tokens from 0 to {n - 1}")


def _nearly_full(widths: Sequence[int], limit: int) -> int:
    """Return a width that some mask reaches, and that leaves less than an average word of the limit unused."""
    if limit >= sum(widths):
        return sum(widths)
    reachable = 1
    for width in widths:
        reachable |= reachable << width
    fullest = (reachable & ((2 << limit) - 1)).bit_length() - 1
    return min(fullest, limit + 1 - sum(widths) // len(widths))


class Incumbent(NamedTuple):
    """The best mask that a back end had, so many seconds after it was called. `solve` fills in the objective."""

    seconds: float
    keep: Sequence[bool]
    objective: float | None = None


@dataclass(frozen=True)
class Solution(SolverFacts):
    """A back end's answer. `keep` is the mask, or None if it found none. The status `infeasible` needs a proof.

    It may give three more by keyword. `bound` is a value that no mask's objective exceeds, and `nodes` counts the nodes
    of its search. `incumbents` are the masks that it found on the way, which may be plain pairs of seconds and mask.

    `solve` fills in the objective, the bound of an optimum, the last incumbent, and the back end's name unless it has
    handed the problem on. It calls a heuristic's answer with no mask `unsolved`.
    """

    keep: Sequence[bool] | None
    status: Outcome
    objective: float | None = None
