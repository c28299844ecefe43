"""ROUGE with rouge-score's tokens and stems. The counting is done here, where it is several times as fast."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import regex

from compsuite.core.sentence import ENGLISH
from compsuite.metrics.ngrams import clipped_matches
from compsuite.tokens.raw import UNSPACED

KINDS = ("rouge1", "rouge2", "rougeL")
_WORD = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+")


class Score(NamedTuple):
    recall: float
    fmeasure: float


@cache
def english() -> Callable[[str], list[str]]:
    from rouge_score.tokenizers import DefaultTokenizer

    return DefaultTokenizer(use_stemmer=True).tokenize


@lru_cache(maxsize=200_000)
def _ascii_tokens(word: str) -> list[str]:
    return english()(word)


@lru_cache(maxsize=200_000)
def _unicode_tokens(word: str) -> list[str]:
    """rouge-score keeps only a-z and 0-9. This keeps every script, and stems only plain English words."""
    pieces = _WORD.findall(word.casefold())
    return [token for piece in pieces for token in (_ascii_tokens(piece) if piece.isascii() else [piece])]


@lru_cache(maxsize=64)
def _tokens(words: tuple[str, ...], ascii_only: bool, language: str) -> tuple[str, ...]:
    if language != ENGLISH:
        return tuple(_WORD.findall(" ".join(words).casefold()))
    return tuple(chain.from_iterable(map(_ascii_tokens if ascii_only else _unicode_tokens, words)))


def _longest_common_subsequence(a: Sequence[str], b: Sequence[str]) -> int:
    """Its length, with a row of the usual table held in the bits of one integer (Hyyrö's recurrence)."""
    places: dict[str, int] = {}
    for place, token in enumerate(a):
        places[token] = places.get(token, 0) | 1 << place
    row = full = (1 << len(a)) - 1
    for token in b:
        matched = row & places.get(token, 0)
        row = (row + matched) | (row - matched)
    return len(a) - (row & full).bit_count()


def _score(matches: int, ours: int, theirs: int) -> Score:
    return Score(matches / theirs, 2 * matches / (ours + theirs)) if matches else Score(0.0, 0.0)


@lru_cache(maxsize=256)
def rouge(
    output: tuple[str, ...], reference: tuple[str, ...], ascii_only: bool, language: str
) -> dict[str, Score]:
    """Recall and F of each kind, from 0 to 1. Only English is stemmed."""
    ours, theirs = _tokens(output, ascii_only, language), _tokens(reference, ascii_only, language)
    return {
        "rouge1": _score(clipped_matches(ours, theirs, 1), len(ours), len(theirs)),
        "rouge2": _score(clipped_matches(ours, theirs, 2), len(ours) - 1, len(theirs) - 1),
        "rougeL": _score(_longest_common_subsequence(ours, theirs), len(ours), len(theirs)),
    }


@lru_cache(maxsize=16)
def truncate(output: tuple[str, ...], reference: tuple[str, ...]) -> tuple[str, ...]:
    """The output's first words, with no more bytes than the reference has."""
    room = len(" ".join(reference).encode())
    ends = list(accumulate(len(word.encode()) + 1 for word in output))
    return output[: bisect_right(ends, room + 1)]
