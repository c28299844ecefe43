"""What ROUGE reads: rouge-score's tokens and stems, and outputs that are cut short."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from itertools import accumulate
from typing import Any

import regex
from rouge_score.tokenize import tokenize

from compsuite.core.sentence import ENGLISH, UNSPACED
from compsuite.tokens.spelling import lower

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


@cache
def _stemmer() -> Any:
    """The stemmer that rouge-score uses."""
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer()


@lru_cache(maxsize=200_000)
def _ascii_tokens(word: str) -> list[str]:
    return tokenize(word, _stemmer())


def _unstemmed_tokens(word: str, language: str) -> list[str]:
    """Split a word at its marks and drop them, as rouge-score does. In a script without spaces it stays whole."""
    pieces = _WORD.findall(lower(word, language))
    return ["".join(pieces)] if pieces and UNSPACED.search(word) else pieces


@lru_cache(maxsize=200_000)
def _unicode_tokens(word: str) -> list[str]:
    """A word's tokens in any script, where rouge-score keeps only a-z and 0-9. Only ASCII ones are stemmed."""
    pieces = _unstemmed_tokens(word, ENGLISH)
    return [token for piece in pieces for token in (_ascii_tokens(piece) if piece.isascii() else [piece])]


def tokeniser(ascii_only: bool, language: str) -> Callable[[str], list[str]]:
    """The function that gives a word's tokens. Only English is stemmed."""
    if language != ENGLISH:
        return partial(_unstemmed_tokens, language=language)
    return _ascii_tokens if ascii_only else _unicode_tokens


def token_kind(ascii_only: bool, words: Iterable[str]) -> str:
    """Name the tokens that ROUGE counts in a corpus with these words, for the signature."""
    if ascii_only:
        return "ascii"
    longest = max((len(word) for word in set(words) if UNSPACED.search(word)), default=0)
    return {0: "unicode", 1: "character"}.get(longest, "word")


def truncate(output: tuple[str, ...], reference: tuple[str, ...]) -> tuple[str, ...]:
    """The output's first words, with no more bytes than the reference has."""
    room = len(" ".join(reference).encode())
    if len(" ".join(output).encode()) <= room:
        return output
    ends = list(accumulate([len(word.encode()) + 1 for word in output]))
    return output[: bisect_right(ends, room + 1)]
