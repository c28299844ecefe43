"""Length budgets: the rule that a user types, and the limits that it gives for one sentence."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.mean_length import MeanLength
from compsuite.core.sentence import Example, Sentence, SentenceSize

LENGTH_TOLERANCE = 5
"""The points of token rate by which a row may miss its budget's, before its length decides a comparison."""


class Amount(NamedTuple):
    """The kind of number that follows a budget's equals sign."""

    letter: str
    is_allowed: Callable[[Fraction], bool]
    advice: str


_RATE = Amount("R", lambda x: 0 < x <= 1, "a rate above 0 and up to 1, as in {}=0.4")
_COUNT = Amount("N", lambda x: x >= 1 and x.denominator == 1, "a whole number from 1, as in {}=20")
_MEAN = Amount("N", lambda x: x >= 1, "a number from 1, as in {}=12.5")
_SPEED = Amount("N", lambda x: x > 0, "the characters a second, as in {}=17")


class BudgetKind(NamedTuple):
    """One kind of budget: what it limits, the number that it takes, and the lengths that it gives.

    From that number and a sentence's size, `tokens` gives the count that an "exact" kind asks for or a "ceiling"
    allows, which must not be above the sentence's own. A "mean" kind has `mean` instead.
    """

    summary: str
    limit: Literal["none", "exact", "ceiling", "characters", "mean", "raw text"]
    amount: Amount | None = None
    tokens: Callable[[Fraction, SentenceSize], int] = lambda _, size: size.tokens
    mean: Callable[[Fraction, Sequence[SentenceSize]], MeanLength] | None = None


def _up_to(count: Fraction, size: SentenceSize) -> int:
    return min(size.tokens, int(count))


KINDS = {
    "free": BudgetKind("the system chooses", "none"),
    "gold": BudgetKind(
        "exactly the reference's token count", "exact", None, lambda _, size: size.gold_length
    ),
    "gold-max": BudgetKind(
        "at most the reference's token count", "ceiling", None, lambda _, size: size.gold_length
    ),
    "rate": BudgetKind(
        "at most max(1, floor(R n)) of n tokens",
        "ceiling",
        _RATE,
        lambda rate, size: max(1, math.floor(rate * size.tokens)),
    ),
    "tokens": BudgetKind("at most N tokens", "ceiling", _COUNT, _up_to),
    "chars": BudgetKind("at most N characters of printed output", "characters", _COUNT),
    "exact": BudgetKind("exactly N tokens, or all of a shorter sentence", "exact", _COUNT, _up_to),
    "mean-gold": BudgetKind(
        "exact lengths, in proportion to the sentences', that have the references' mean token rate",
        "mean",
        mean=lambda _, sizes: MeanLength(fmean(size.gold_rate for size in sizes), sizes),
    ),
    "mean-rate": BudgetKind(
        "exact lengths, in proportion to the sentences', that have the mean token rate R",
        "mean",
        _RATE,
        mean=lambda rate, sizes: MeanLength(float(rate), sizes),
    ),
    "mean-tokens": BudgetKind(
        "exactly N tokens, or all of a shorter sentence, with as few longer outputs as a mean of N needs",
        "mean",
        _MEAN,
        mean=lambda count, sizes: MeanLength(float(count), sizes, in_tokens=True),
    ),
    "words": BudgetKind("at most N words, as an editor counts them", "raw text", _COUNT),
    "cps": BudgetKind("at most N characters for each second of a subtitle", "raw text", _SPEED),
}
BUDGETS = {
    f"{name}={kind.amount.letter}" if kind.amount else name: kind.summary
    for name, kind in KINDS.items()
    if kind.limit != "raw text"
} | {
    "like=FILE": "exactly the token count of the sentence's output in a file that `score` can read",
    "A+B": "two limits at once, as in gold+chars=80",
}
"""The budgets of a run, as they are typed, each with its meaning."""
JOINABLE = [name for name, kind in KINDS.items() if kind.limit in ("exact", "ceiling", "characters")]
# A plus sign may also be in a number or in a file's name.
_JOIN = re.compile(rf"\+(?=\s*(?:like|{'|'.join(KINDS)})\s*(?:[=+]|$))")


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


def like_file(budget: str) -> str:
    """The FILE of a budget `like=FILE`, as it was typed. It is empty for any other text."""
    name, _, file = budget.partition("=")
    return file.strip() if name.strip() == "like" else ""


@dataclass(frozen=True)
class BudgetRule:
    """A budget as a user types it, such as `rate=0.4`. The kind of `gold+chars=80` is `gold+chars`."""

    kind: str
    amount: Fraction = Fraction(0)
    file: Path | None = None
    """The file of `like=`. Whoever has the sentences reads its lengths."""
    joined: tuple[BudgetRule, ...] = ()
    """The two rules of a joined budget."""

    @classmethod
    def parse(cls, text: str, *, raw_text: bool = False) -> BudgetRule:
        """Read a budget of a run, or with `raw_text` one of `compress`."""
        name, equals, value = (part.strip() for part in text.partition("="))
        if raw_text:
            _require_for_raw_text(text, name)
        if len(texts := _JOIN.split(text)) > 1:
            rules = tuple(map(cls.parse, texts))
            names = [rule.kind for rule in rules]
            if len(names) != 2 or len(set(names) & set(JOINABLE)) != 2:
                raise CompsuiteError(
                    f"impossible budget {text!r}: join two of {', '.join(JOINABLE)}, as in gold+chars=80"
                )
            return cls("+".join(names), joined=rules)
        if file := like_file(text):
            return cls(name, file=Path(file).expanduser())
        kind = KINDS.get(name)
        if not kind or (equals and not kind.amount) or (kind.limit == "raw text" and not raw_text):
            raise unknown("budget", text, BUDGETS)
        try:
            # A fraction keeps floor(0.29 * 100) at 29, where a float gives 28.
            amount = Fraction(repr(float(value)))
        except ValueError:
            amount = Fraction(0)
        if kind.amount and not kind.amount.is_allowed(amount):
            raise CompsuiteError(f"impossible budget {text!r}: give {kind.amount.advice.format(name)}")
        return cls(name, amount)

    def limits(self, examples: Sequence[Example]) -> list[Budget]:
        """The limits for each of a split's sentences, under any rule but `like=`."""
        if self.joined:
            return list(map(_both, *(rule.limits(examples) for rule in self.joined)))
        if self.in_characters:
            return [Budget(0, len(e.sentence), int(self.amount), spaced=e.sentence.spaced) for e in examples]
        counts, is_exact = self.token_counts([example.size for example in examples]), self.fixes_lengths
        return [Budget(count if is_exact else 0, count, free=self.kind == "free") for count in counts]

    def resolve(self, example: Example) -> Budget:
        """The limits for a split of this one sentence."""
        return self.limits([example])[0]

    def token_counts(self, sizes: Sequence[SentenceSize]) -> list[int]:
        """The most tokens that each sentence may keep, under a rule that is not joined."""
        if mean := self.mean_length(sizes):
            return mean.lengths()
        return [KINDS[self.kind].tokens(self.amount, size) for size in sizes]

    def ceiling(self, size: SentenceSize) -> float:
        """The token count that the rule states, which may be above the sentence's own. It is at most 1 for a rate."""
        if self.joined:
            return min(rule.ceiling(size) for rule in self.joined)
        if self.kind in ("gold", "gold-max"):
            return size.reference_length
        return math.inf if self.in_characters else float(self.amount)

    def mean_length(self, sizes: Sequence[SentenceSize]) -> MeanLength | None:
        """A mean budget's target for these sentences. Other budgets have none."""
        mean = KINDS[self.kind].mean if self.kind in KINDS else None
        return mean(self.amount, sizes) if mean else None

    @property
    def _limits(self) -> set[str]:
        return {"exact"} if self.file else {KINDS[rule.kind].limit for rule in self.joined or [self]}

    @property
    def is_mean(self) -> bool:
        return self._limits == {"mean"}

    @property
    def in_characters(self) -> bool:
        return self._limits == {"characters"}

    @property
    def is_ceiling(self) -> bool:
        return self._limits <= {"ceiling", "characters"}

    @property
    def fixes_lengths(self) -> bool:
        """Whether it gives each sentence a token count, and asks nothing else."""
        return not self.joined and self._limits <= {"exact", "mean"}

    def is_off_length(self, delta_c: float) -> bool:
        """Whether outputs that were free to have any length are much longer or shorter than the references."""
        return self.kind == "free" and abs(delta_c) > LENGTH_TOLERANCE


def _require_for_raw_text(text: str, name: str) -> None:
    known = "use free, rate=R, tokens=N, words=N or chars=N"
    if _JOIN.search(text):
        raise CompsuiteError(f"the budget {text} joins two limits, which is for `compsuite run`; {known}")
    if name in ("gold", "gold-max"):
        raise CompsuiteError(f"the budget {text} needs a reference; {known}")
    if name in KINDS and KINDS[name].mean:
        raise CompsuiteError(f"the budget {text} is a mean over a corpus, for `compsuite run`; {known}")
    if name not in ("free", "rate", "tokens", "words", "chars", "cps"):
        raise CompsuiteError(
            f"compress has no budget {text!r}; {known}, as in chars=80, or cps=N for subtitles"
        )


def _both(a: Budget, b: Budget) -> Budget:
    least, most = max(a.min_tokens, b.min_tokens), min(a.max_tokens, b.max_tokens)
    return Budget(least, most, a.max_chars or b.max_chars, spaced=a.spaced and b.spaced)
