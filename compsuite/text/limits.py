"""The budgets of `compress`, and how each measures a text."""

import html
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import SentenceSize
from compsuite.text.markup import visible_text
from compsuite.tokens.treebank import is_word


def count_words(text: str) -> int:
    """Count words as an editor does: "isn't" is one word, and a mark or a tag is none."""
    return sum(map(is_word, re.split(r"\s+|—|--", visible_text(text))))


@dataclass(frozen=True)
class Limit:
    """The largest size that a text may have. `length` measures a text, and without it the size is in tokens.

    `as_budget` gives the budget that would allow a size, for a message.
    """

    most: int
    as_budget: Callable[[int], str]
    length: Callable[[str], int] | None = None

    @property
    def in_characters(self) -> bool:
        return self.length not in (None, count_words)


def text_limit(rule: BudgetRule, tokens: int, seconds: Fraction | None) -> Limit | None:
    """The limit for a text of so many tokens, which is a cue if it has `seconds`. None under `free`."""
    typed = f"{rule.kind}={{}}".format
    match rule.kind:
        case "rate":
            [most] = rule.token_counts([SentenceSize(tokens)])
            return Limit(most, lambda size: typed(f"{math.ceil(Fraction(100 * size, tokens)) / 100:g}"))
        case "tokens":
            return Limit(int(rule.amount), typed)
        case "words":
            return Limit(int(rule.amount), typed, count_words)
        case "chars":
            return Limit(int(rule.amount), typed, len if seconds is None else lambda t: len(html.unescape(t)))
        case "cps":
            if seconds is None or (most := math.floor(rule.amount * seconds)) < 1:
                raise CompsuiteError("it is shown for too short a time to read anything; correct its times")
            return Limit(most, lambda size: typed(math.ceil(size / seconds)), lambda t: len(visible_text(t)))
    return None
