"""The budgets of `compress`, and how each measures a text."""

import html
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.text.markup import shown
from compsuite.tokens.treebank import is_word

_KNOWN = "use free, rate=R, tokens=N, words=N or chars=N"


def count_words(text: str) -> int:
    """As an editor counts: "isn't" is one word, and a mark or a tag is none."""
    return sum(map(is_word, re.split(r"\s+|—|--", shown(text))))


@dataclass(frozen=True)
class Limit:
    """At most `most`, of tokens if there is no `length` to measure a text by. `typed` spells a size as a budget."""

    most: int
    typed: Callable[[int], str]
    length: Callable[[str], int] | None = None

    @property
    def in_characters(self) -> bool:
        return self.length not in (None, count_words)


@dataclass(frozen=True)
class TextBudget:
    """A budget as it is typed."""

    kind: str
    amount: Fraction = Fraction(0)

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, _, value = (part.strip() for part in text.partition("="))
        if kind in ("gold", "gold-max"):
            raise CompsuiteError(f"the budget {text} needs a reference; {_KNOWN}")
        if kind.startswith("mean-"):
            raise CompsuiteError(f"the budget {text} is a mean over a corpus, for `compsuite run`; {_KNOWN}")
        if kind in ("free", "rate", "tokens", "chars"):
            if (rule := BudgetRule.parse(text)).joined:
                raise CompsuiteError(
                    f"the budget {text} joins two limits, which is for `compsuite run`; {_KNOWN}"
                )
            return cls(kind, rule.amount)
        if kind not in ("words", "cps"):
            raise CompsuiteError(f"unknown budget {text!r}; {_KNOWN}, as in chars=80, or cps=N for subtitles")
        pattern, advice = {
            "words": (r"[0-9]{1,9}", "give a whole number from 1, as in words=200"),
            "cps": (r"[0-9]{1,4}(?:\.[0-9]{1,9})?", "give the characters a second, as in cps=17"),
        }[kind]
        if not (re.fullmatch(pattern, value) and Fraction(value)):
            raise CompsuiteError(f"impossible budget {text!r}: {advice}")
        return cls(kind, Fraction(value))

    def limit(self, tokens: int, seconds: Fraction | None) -> Limit | None:
        """For a text of so many tokens, which is a cue if it has `seconds`. None under `free`."""
        typed = f"{self.kind}={{}}".format
        match self.kind:
            case "rate":
                most = max(1, math.floor(self.amount * tokens))
                return Limit(most, lambda size: typed(f"{math.ceil(Fraction(100 * size, tokens)) / 100:g}"))
            case "tokens":
                return Limit(int(self.amount), typed)
            case "words":
                return Limit(int(self.amount), typed, count_words)
            case "chars":
                return Limit(
                    int(self.amount), typed, len if seconds is None else lambda t: len(html.unescape(t))
                )
            case "cps":
                if seconds is None or (most := math.floor(self.amount * seconds)) < 1:
                    raise CompsuiteError(
                        "it is shown for too short a time to read anything; correct its times"
                    )
                return Limit(most, lambda size: typed(math.ceil(size / seconds)), lambda t: len(shown(t)))
        return None
