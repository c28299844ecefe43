"""A trigram language model in back-off form, and its scores for every way to shorten a sentence."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper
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

    @cached_property
    def _starts(self) -> Keys:
        """For each word, where the bigrams and the trigrams that begin with it start."""
        firsts = np.arange(len(self.tables.unigrams) + 1) << WORD_BITS
        bigrams, trigrams = self.tables.bigram_keys, self.tables.trigram_keys
        return np.column_stack([bigrams.searchsorted(firsts), trigrams.searchsorted(firsts << WORD_BITS)])

    def scores(self, words: Sequence[str]) -> tuple[Scores, Scores]:
        """Return a `Problem`'s bigrams and trigrams, such that each output scores its log-probability."""
        known, unknown = self.vocabulary, self.vocabulary[UNKNOWN]
        numbers = [known[word] if word in known else known.get(word.lower(), unknown) for word in words]
        size = len(words) + 2
        (bigrams, backoffs), trigrams = np.zeros((2, size, size)), np.zeros((size, size, size))
        path = np.array([known[START], *numbers, known[END]], np.int64)
        _look_up(self.tables, self._starts, path, bigrams, backoffs, trigrams)
        # Only the first word is predicted by a bigram.
        bigrams[1:] = 0
        return bigrams, trigrams

    def save(self, folder: Path) -> None:
        (folder / "lm.json").write_text(json.dumps(self.vocabulary), encoding="utf-8")
        save_file(self.tables._asdict(), folder / "lm.safetensors")

    @classmethod
    def load(cls, folder: Path) -> LanguageModel:
        vocabulary = json.loads((folder / "lm.json").read_bytes())
        return cls(vocabulary, Tables(**load_file(folder / "lm.safetensors")))


@helper(**NO_ALLOCATION)
def _bisect(keys: Keys, key: int, low: int, high: int) -> int:
    """The first place from `low` up to `high` whose key is at least `key`."""
    count = high - low
    while count > 1:  # with no branch to mispredict, several searches overlap
        half = count >> 1
        low, count = low + half * (keys[np.uint64(low + half)] < key), count - half
    return low + (count > 0 and keys[np.uint64(low)] < key)


@compiled(**NO_ALLOCATION)
def _look_up(
    lm: Tables, starts: Keys, words: Keys, bigrams: Scores, backoffs: Scores, trigrams: Scores
) -> None:
    size = len(words)
    # From the right, so that the bigram scores that a trigram backs off to are ready.
    for a in range(size - 2, -1, -1):
        context = words[a] << WORD_BITS
        low, high = starts[words[a], 0], starts[words[a] + 1, 0]
        low3, high3 = starts[words[a], 1], starts[words[a] + 1, 1]
        for b in range(a + 1, size):
            key = context + words[b]
            place = _bisect(lm.bigram_keys, key, low, high)
            if place < high and lm.bigram_keys[place] == key:
                bigrams[a, b], backoffs[a, b] = lm.bigrams[place], lm.bigram_backoffs[place]
            else:
                bigrams[a, b] = lm.unigram_backoffs[words[a]] + lm.unigrams[words[b]]
            backoff, shorter, longer = backoffs[a, b], bigrams[b, b + 1 :], trigrams[a, b, b + 1 :]
            for c in range(len(longer)):  # from 0, so that numba checks for no negative index
                longer[c] = backoff + shorter[c]
            first = _bisect(lm.trigram_keys, key << WORD_BITS, low3, high3)
            if first < high3 and lm.trigram_keys[first] >> WORD_BITS == key:
                last = _bisect(lm.trigram_keys, (key + 1) << WORD_BITS, first, high3)
                for c in range(b + 1, size):
                    place = _bisect(lm.trigram_keys, (key << WORD_BITS) + words[c], first, last)
                    if place < last and lm.trigram_keys[place] == (key << WORD_BITS) + words[c]:
                        trigrams[a, b, c] = lm.trigrams[place]
