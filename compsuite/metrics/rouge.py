"""ROUGE from rouge-score, with stemming."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING

import regex

from compsuite.tokens import UNSPACED

if TYPE_CHECKING:
    from rouge_score.rouge_scorer import RougeScorer
    from rouge_score.scoring import Score

KINDS = ("rouge1", "rouge2", "rougeL")
_WORD = rf"(?V1){UNSPACED}\p{{M}}*|[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+"


class _Tokeniser:
    """rouge-score's own tokeniser, remembered for each word, and widened to every script if asked."""

    def __init__(self, ascii_only: bool) -> None:
        from rouge_score.tokenizers import DefaultTokenizer

        self._english = DefaultTokenizer(use_stemmer=True).tokenize
        self._find_words = regex.compile(_WORD).findall
        self._split = lru_cache(maxsize=200_000)(self._english if ascii_only else self._any_script)

    def _any_script(self, word: str) -> list[str]:
        pieces = self._find_words(word.casefold())
        return [token for piece in pieces for token in (self._english(piece) if piece.isascii() else [piece])]

    def tokenize(self, text: str) -> list[str]:
        return [token for word in text.split() for token in self._split(word)]


@cache
def _scorer(ascii_only: bool) -> RougeScorer:
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(KINDS, tokenizer=_Tokeniser(ascii_only))


@lru_cache(maxsize=30_000)  # systems and seeds often give the same output, a whole test set apart
def rouge(output: tuple[str, ...], reference: tuple[str, ...], ascii_only: bool) -> dict[str, Score]:
    """Precision, recall and F of each kind, from 0 to 1."""
    return _scorer(ascii_only).score(" ".join(reference), " ".join(output))


@lru_cache(maxsize=64)
def truncate(output: tuple[str, ...], reference: tuple[str, ...]) -> tuple[str, ...]:
    """The output without as many last tokens as it takes to be no longer than the reference in UTF-8."""
    room = len(" ".join(reference).encode()) + 1
    for count, word in enumerate(output):
        room -= len(word.encode()) + 1
        if room < 0:
            return output[:count]
    return output
