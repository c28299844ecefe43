"""The form in which two texts are compared: whatever their letter case, width, spacing and quotation marks."""

import unicodedata
from functools import lru_cache

import regex

from compsuite.core.sentence import UNSPACED

# What `str.casefold` gets wrong. Turkish pairs I with ı, and Greek capitals leave their accent out.
_CASES = {language: str.maketrans("I", "ı") for language in ("tr", "az")}
_CASES["el"] = str.maketrans("άέήίόύώΐΰΆΈΉΊΌΎΏ", "αεηιουωϊϋαεηιουω")
# Curly marks, and the Penn Treebank's way to write quotation marks and brackets.
_PLAIN = dict.fromkeys(("``", "''", "“", "”"), '"') | dict.fromkeys("`‘’", "'") | {"-lrb-": "(", "-rrb-": ")"}
_VARIANT = regex.compile("|".join(_PLAIN))
_LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED.pattern}]"
NEEDS_A_SPACE = regex.compile(rf"(?V1)(?<={_LETTER})(?={_LETTER})(?!(?i:n['’]t))|(?<=\d)(?=\d)")
"""Matches where two words cannot be run together: "in" and "to" do not make "into"."""
# A tokeniser may put a space beside these: a script that has none, marks that stand alone, or a clitic.
_SET_APART = rf"{UNSPACED.pattern}|(?<!\S)[\p{{P}}\p{{S}}]+(?!\S)"
_IDLE_SPACE = regex.compile(rf"(?<={_SET_APART}) | (?={_SET_APART}|(?i:n?['’]\p{{L}}))")


def lower(text: str, language: str) -> str:
    """The text in lower case, by its language's rules."""
    return text.translate(_CASES.get(language, {})).casefold().replace("i\u0307", "i")


def fold(text: str, language: str) -> str:
    """The text in lower case, with quotation marks, full-width and other variant forms made plain."""
    plain = lower(unicodedata.normalize("NFKC", text), language)
    return _VARIANT.sub(lambda found: _PLAIN[found[0]], plain)


@lru_cache(maxsize=2**16)
def spelling(text: str, language: str | None = None) -> str:
    """The text with only the spaces that matter, so "do n't" is "don't". Given a language, it is folded too."""
    return _IDLE_SPACE.sub("", " ".join((fold(text, language) if language else text).split()))
