"""A trigram language model in back-off form, and its scores for every way to shorten a sentence."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper, variable
from compsuite.solvers.problem import Scores

Keys = NDArray[np.int64]
START, END, UNKNOWN = "<s>", "</s>", "<unk>"
# An n-gram's key is its words' numbers side by side, this many bits each.
WORD_BITS = 21
WORD_MASK = (1 << WORD_BITS) - 1
MAX_WORDS = 2_000_000


class Tables(NamedTuple):
    """Natural logarithms of probabilities and back-off weights. Keys are sorted."""

    unigrams: Scores
    unigram_backoffs: Scores
    bigram_keys: Keys
    bigrams: Scores
    bigram_backoffs: Scores
    trigram_keys: Keys
    trigrams: Scores


@dataclass(frozen=True, eq=False)
class LanguageModel:
    vocabulary: dict[str, int]
    tables: Tables

    def scores(self, words: Sequence[str]) -> tuple[Scores, Scores]:
        """A `Problem`'s bigrams and trigrams, such that each output scores its log-probability."""
        known, unknown = self.vocabulary, self.vocabulary[UNKNOWN]
        numbers = [known[word] if word in known else known.get(word.lower(), unknown) for word in words]
        size = len(words) + 2
        (bigrams, backoffs), trigrams = np.zeros((2, size, size)), np.zeros((size, size, size))
        _look_up(
            self.tables, np.array([known[START], *numbers, known[END]], np.int64), bigrams, backoffs, trigrams
        )
        # Only the first word is predicted by a bigram.
        bigrams[1:] = 0
        return bigrams, trigrams

    def save(self, folder: Path) -> None:
        (folder / "lm.json").write_text(json.dumps(self.vocabulary), encoding="utf-8")
        save_file(self.tables._asdict(), folder / "lm.safetensors")

    @classmethod
    def load(cls, folder: Path) -> LanguageModel:
        return cls(
            json.loads((folder / "lm.json").read_bytes()), Tables(**load_file(folder / "lm.safetensors"))
        )


@helper(**NO_ALLOCATION)
def _bisect(keys: Keys, key: int, low: int, high: int) -> int:
    """The first place from `low` up to `high` whose key is at least `key`."""
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low


@compiled(**NO_ALLOCATION)
def _look_up(lm: Tables, words: Keys, bigrams: Scores, backoffs: Scores, trigrams: Scores) -> None:
    size, zero = len(words), variable(0)
    # From the right, so that the bigram scores that a trigram backs off to are ready.
    for a in range(size - 2, -1, -1):
        context = words[a] << WORD_BITS
        low = _bisect(lm.bigram_keys, context, zero, len(lm.bigram_keys))
        high = _bisect(lm.bigram_keys, context + WORD_MASK, low, len(lm.bigram_keys))
        low3 = _bisect(lm.trigram_keys, context << WORD_BITS, zero, len(lm.trigram_keys))
        high3 = _bisect(lm.trigram_keys, (context + WORD_MASK) << WORD_BITS, low3, len(lm.trigram_keys))
        for b in range(a + 1, size):
            key = context + words[b]
            place = _bisect(lm.bigram_keys, key, low, high)
            if place < high and lm.bigram_keys[place] == key:
                bigrams[a, b], backoffs[a, b] = lm.bigrams[place], lm.bigram_backoffs[place]
            else:
                bigrams[a, b] = lm.unigram_backoffs[words[a]] + lm.unigrams[words[b]]
            for c in range(b + 1, size):
                trigrams[a, b, c] = backoffs[a, b] + bigrams[b, c]
            first = _bisect(lm.trigram_keys, key << WORD_BITS, low3, high3)
            if first < high3 and lm.trigram_keys[first] >> WORD_BITS == key:
                last = _bisect(lm.trigram_keys, (key + 1) << WORD_BITS, first, high3)
                for c in range(b + 1, size):
                    place = _bisect(lm.trigram_keys, (key << WORD_BITS) + words[c], first, last)
                    if place < last and lm.trigram_keys[place] == (key << WORD_BITS) + words[c]:
                        trigrams[a, b, c] = lm.trigrams[place]
