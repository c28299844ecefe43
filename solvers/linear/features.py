"""Hashed features of a parsed sentence's tokens, as arrays, for the learned linear models.

A column has one number for each position of `Problem.bigrams`: the start, the tokens and the end. A
feature template joins some columns, and its value at a position is an index into the weights.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from compsuite.sentence import Sentence
from compsuite.solvers.relations import NEGATIONS, bracketed

BITS = 20
Column = NDArray[np.uint64]
Indices = NDArray[np.intp]
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=2**17)
def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def of_texts(texts: Iterable[str]) -> Column:
    return np.array([1, *map(_hash, texts), 2], np.uint64)


def of_numbers(numbers: Sequence[int] | NDArray, most: int = 1) -> Column:
    return np.concatenate(([most + 1], np.minimum(numbers, most), [most + 2])).astype(np.uint64)


def join(name: str, *columns: NDArray) -> Column:
    """One column for the conjunction of several. They broadcast, so a row and a column give a matrix."""
    joined = np.full(1, _hash(name), np.uint64)
    for column in columns:
        joined = (joined ^ column.astype(np.uint64, copy=False)) * _MULTIPLIER
    return joined


def indices(columns: dict[str, Column], templates: Iterable[str]) -> Indices:
    """A row of weight indices for each template, which is the names of its columns with spaces between."""
    rows = np.broadcast_arrays(
        *(join(names, *map(columns.__getitem__, names.split())) for names in templates)
    )
    return (np.stack(rows) >> np.uint64(64 - BITS)).astype(np.intp)


def token_columns(sentence: Sentence, heads: Sequence[int]) -> dict[str, Column]:
    """Each token's own facts; with `^` its head's, with `<` the token before's, and with `>` the next one's."""
    n, above = len(sentence), np.array([0, *(head + 1 for head in heads), 0])
    words, inside = [word.lower() for word in sentence.words], bracketed(sentence.words)
    commas = np.cumsum([word == "," for word in words])
    columns = {
        "word": of_texts(words),
        "stem": of_texts(word[:5] for word in words),
        "tag": of_texts(sentence.tags),
        "label": of_texts(sentence.deps),
        "entity": of_texts(sentence.entities),
        "capital": of_numbers([word[0].isupper() for word in sentence.words]),
        "negation": of_numbers([word in NEGATIONS for word in words]),
        "bracketed": of_numbers([token in inside for token in range(n)]),
        "quoted": of_numbers(np.cumsum([word in ('"', "``", "''", "“", "”") for word in words]) % 2),
        "letters": of_numbers([len(word) // 2 for word in words], 5),
        "depth": of_numbers(sentence.depths, 8),
        "children": of_numbers(np.bincount(above[1:-1], minlength=n + 1)[1:], 4),
        "place": of_numbers(np.arange(n) * 8 // n, 8),
        "index": of_numbers(np.arange(n) // 3, 10),
        "commas": of_numbers(commas, 3),
        "side": of_numbers(above[1:-1] > np.arange(1, n + 1)),
    }
    for name in ("word", "stem", "tag", "label", "capital", "children"):
        own = columns[name]
        columns |= {
            f"^{name}": own[above],
            f"<{name}": np.r_[own[:1], own[:-1]],
            f">{name}": np.r_[own[1:], own[-1:]],
        }
    return columns | {"^^label": columns["^label"][above], "^^stem": columns["^stem"][above]}
