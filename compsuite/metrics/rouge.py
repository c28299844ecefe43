"""What ROUGE reads: rouge-score's tokens and stems, and outputs that are cut short."""

import sys
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module, util
from itertools import accumulate
from typing import Any

import regex
from rouge_score.tokenize import tokenize

from compsuite.core.sentence import ENGLISH
from compsuite.tokens.raw import UNSPACED

KINDS = {"rouge1": 1, "rouge2": 2, "rougeL": None}
_WORD = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+")


@cache
def _stemmer() -> Any:
    """NLTK's own, as rouge-score has it. NLTK's packages take a second to start, so they stand empty meanwhile."""
    if "nltk" in sys.modules:
        return import_module("nltk.stem.porter").PorterStemmer()
    try:
        for name in ("nltk", "nltk.stem"):
            sys.modules[name] = util.module_from_spec(util.find_spec(name))  # type: ignore[arg-type]
        return import_module("nltk.stem.porter").PorterStemmer()
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "nltk"]:
            del sys.modules[name]


@lru_cache(maxsize=200_000)
def _ascii_tokens(word: str) -> list[str]:
    return tokenize(word, _stemmer())


def _unstemmed_tokens(word: str) -> list[str]:
    return _WORD.findall(word.casefold())


@lru_cache(maxsize=200_000)
def _unicode_tokens(word: str) -> list[str]:
    """rouge-score keeps only a-z and 0-9. This keeps every script, and stems only plain English words."""
    pieces = _unstemmed_tokens(word)
    return [token for piece in pieces for token in (_ascii_tokens(piece) if piece.isascii() else [piece])]


def tokeniser(ascii_only: bool, language: str) -> Callable[[str], list[str]]:
    """What gives a word's tokens. Only English is stemmed."""
    return _unstemmed_tokens if language != ENGLISH else _ascii_tokens if ascii_only else _unicode_tokens


def truncate(output: tuple[str, ...], reference: tuple[str, ...]) -> tuple[str, ...]:
    """The output's first words, with no more bytes than the reference has."""
    room = len(" ".join(reference).encode())
    if len(" ".join(output).encode()) <= room:
        return output
    ends = list(accumulate([len(word.encode()) + 1 for word in output]))
    return output[: bisect_right(ends, room + 1)]
