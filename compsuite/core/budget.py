"""Length budgets: the rule that a user types, and the limits that it gives for one sentence."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from statistics import fmean

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.mean_length import MeanLength
from compsuite.core.sentence import Example, Sentence

BUDGETS = {
    "free": "the system chooses",
    "gold": "exactly the reference's token count",
    "gold-max": "at most the reference's token count",
    "rate=R": "at most max(1, floor(R n)) of n tokens",
    "tokens=N": "at most N tokens",
    "chars=N": "at most N characters of printed output",
    "exact=N": "exactly N tokens, or all of a shorter sentence",
    "like=FILE": "exactly the token count of the sentence's output in a file that `score` can read",
    "mean-gold": "exact lengths, in proportion to the sentences', that have the references' mean token rate",
    "mean-rate=R": "exact lengths, in proportion to the sentences', that have the mean token rate R",
    "mean-tokens=N": "exactly N tokens, or all of a shorter sentence, with as few longer outputs as a mean of N needs",
    "A+B": "two limits at once, as in gold+chars=80",
}
_JOINABLE = ("gold", "gold-max", "rate", "tokens", "chars", "exact")
# A plus sign may also be in a number or in a file's name.
_JOIN = re.compile(rf"\+(?=\s*(?:{'|'.join(name.partition('=')[0] for name in BUDGETS)})\s*(?:[=+]|$))")
LENGTH_TOLERANCE = 5
"""The points of token rate by which a row may miss its budget's, before its length decides a comparison."""


@dataclass(frozen=True)
class Budget:
    """The limits for one sentence.

    `max_tokens` is always a number, at most the sentence's length. `free` is true when the user
    set no limit, and only then may a method apply a length window of its own.

    The guards hold under `free` too. `keep` has the positions of tokens that must stay, and a pair
    (a, b) in `requires` says that token a may stay only with token b. In a run, `name` is CORPUS/ID/BUDGET.
    With `max_chars`, `spaced` must be the sentence's.
    """

    min_tokens: int
    max_tokens: int
    max_chars: int | None = None
    free: bool = False
    keep: tuple[int, ...] = ()
    requires: tuple[tuple[int, int], ...] = ()
    spaced: bool = True
    name: str = field(default="", compare=False, repr=False)

    def allows(self, sentence: Sentence, keep: Sequence[bool]) -> bool:
        """Whether a keep-mask is within the limits and the guards."""
        guarded = all(keep[token] for token in self.keep) and all(
            keep[b] for a, b in self.requires if keep[a]
        )
        return guarded and self.fits(sum(keep), 0 if self.max_chars is None else len(sentence.text(keep)))

    def needed_with(self, tokens: Iterable[int] = ()) -> set[int]:
        """These tokens, and all that the guards then force in."""
        needed: set[int] = set()
        waiting = [*tokens, *self.keep]
        while waiting:
            if (token := waiting.pop()) not in needed:
                needed.add(token)
                waiting += self._required.get(token, ())
        return needed

    @cached_property
    def _required(self) -> dict[int, list[int]]:
        required: dict[int, list[int]] = {}
        for token, other in self.requires:
            required.setdefault(token, []).append(other)
        return required

    def fits(self, tokens: int, chars: int) -> bool:
        """Whether an output of this size is within the limits."""
        within_chars = self.max_chars is None or chars <= self.max_chars
        return self.free or (self.min_tokens <= tokens <= self.max_tokens and within_chars)

    def conflict(self, sentence: Sentence) -> str | None:
        """Why no output of the sentence can meet both of a joined budget's limits, if none can."""
        start = "no output can meet both limits: one asks for more tokens than"
        if self.min_tokens > self.max_tokens:
            return f"{start} the other allows"
        if self.max_width is not None and sum(sorted(sentence.widths)[: self.min_tokens]) > self.max_width:
            return f"{start} fit in {self.max_chars} characters"
        return None

    @property
    def max_width(self) -> int | None:
        """The character limit as a bound on the sum of `sentence.widths` over kept tokens."""
        # In a spaced sentence every token is charged a space, and the first one's is not printed.
        return None if self.max_chars is None else self.max_chars + self.spaced


@dataclass(frozen=True)
class BudgetRule:
    """A budget as it is typed, such as `gold` or `rate=0.4`. That of `gold+chars=80` has the kind `gold+chars`."""

    kind: str
    amount: Fraction = Fraction(0)
    file: Path | None = None
    joined: tuple[BudgetRule, ...] = ()
    """The two rules of a joined budget."""

    @classmethod
    def parse(cls, text: str) -> BudgetRule:
        if len(texts := _JOIN.split(text)) > 1:
            rules = tuple(map(cls.parse, texts))
            kinds = [rule.kind for rule in rules]
            if len(kinds) != 2 or len(set(kinds) & set(_JOINABLE)) != 2:
                raise CompsuiteError(
                    f"impossible budget {text!r}: join two of {', '.join(_JOINABLE)}, as in gold+chars=80"
                )
            return cls("+".join(kinds), joined=rules)
        kind, equals, value = (part.strip() for part in text.partition("="))
        if not equals and kind in BUDGETS and "+" not in kind:
            return cls(kind)
        if kind == "like" and value:
            return cls(kind, file=Path(value).expanduser())
        if f"{kind}=N" not in BUDGETS and f"{kind}=R" not in BUDGETS:
            raise unknown("budget", text, BUDGETS)
        try:
            # A fraction keeps floor(0.29 * 100) at 29, where a float gives 28.
            amount = Fraction(repr(float(value)))
        except ValueError:
            amount = Fraction(0)
        if kind.endswith("rate") and not 0 < amount <= 1:
            raise CompsuiteError(
                f"impossible budget {text!r}: give a rate above 0 and up to 1, as in {kind}=0.4"
            )
        if not kind.endswith("rate") and (amount < 1 or (amount.denominator != 1 and kind != "mean-tokens")):
            raise CompsuiteError(f"impossible budget {text!r}: give a whole number from 1, as in {kind}=20")
        return cls(kind, amount)

    def resolve(self, example: Example) -> Budget:
        """The limits for this example's sentence, under a rule that needs no other sentence and no file."""
        if self.joined:
            a, b = (rule.resolve(example) for rule in self.joined)
            least, most = max(a.min_tokens, b.min_tokens), min(a.max_tokens, b.max_tokens)
            return Budget(least, most, a.max_chars or b.max_chars, spaced=a.spaced and b.spaced)
        if self.kind in ("gold", "gold-max"):
            return Budget(example.gold_length if self.kind == "gold" else 0, example.gold_length)
        if self.kind == "chars":
            return Budget(0, len(example.sentence), int(self.amount), spaced=example.sentence.spaced)
        return self.for_length(len(example.sentence))

    def for_length(self, n: int) -> Budget:
        """The limits on tokens for a sentence of n, under a rule that needs no reference."""
        match self.kind:
            case "rate":
                return Budget(0, max(1, math.floor(self.amount * n)))
            case "tokens":
                return Budget(0, min(n, int(self.amount)))
            case "exact":
                return Budget(min(n, int(self.amount)), min(n, int(self.amount)))
        return Budget(0, n, free=True)

    def limits(self, examples: Sequence[Example]) -> list[Budget]:
        """The limits for each of a split's sentences, under a rule that needs no file."""
        if self.is_mean:
            return [Budget(length, length) for length in self.mean_of(examples).lengths()]
        return list(map(self.resolve, examples))

    def mean_of(self, examples: Sequence[Example]) -> MeanLength:
        return self.mean([len(e.sentence) for e in examples], fmean(e.gold_rate for e in examples))

    def mean(self, sizes: Sequence[int], gold_rate: float) -> MeanLength:
        """A mean budget's target, for sentences of these sizes whose references have this mean rate."""
        target = gold_rate if self.kind == "mean-gold" else float(self.amount)
        return MeanLength(target, sizes, in_tokens=self.kind == "mean-tokens")

    @property
    def is_mean(self) -> bool:
        return self.kind.startswith("mean-")

    @property
    def is_ceiling(self) -> bool:
        return all(rule.kind in ("gold-max", "rate", "tokens", "chars") for rule in self.joined or [self])

    @property
    def fixes_lengths(self) -> bool:
        """Whether it gives each sentence a token count, and asks nothing else."""
        return not (self.is_ceiling or self.joined) and self.kind != "free"

    def is_off_length(self, delta_c: float) -> bool:
        """Whether outputs that were free to have any length are much longer or shorter than the references."""
        return self.kind == "free" and abs(delta_c) > LENGTH_TOLERANCE
