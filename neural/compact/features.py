"""What `compact` sees of a word. Each feature is a hash, so the weights' file holds no text."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

FEATURES = ("word", "suffix", "shape")
_QUOTES = str.maketrans("“”„«»‘’`", '"""""\'\'\'')


@lru_cache(maxsize=2**16)
def hashes(word: str) -> tuple[int, ...]:
    word = unicodedata.normalize("NFC", word).translate(_QUOTES).replace("''", '"')
    plain = re.sub(r"\d", "0", word.lower())
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    features = (plain, plain[-3:], re.sub(r"(.)\1\1+", r"\1\1", shape))
    return tuple(zlib.crc32(feature.encode(errors="replace")) for feature in features)


def feature_rows(words: Sequence[str], known: Sequence[NDArray[np.int64]]) -> list[NDArray[np.intp]]:
    """Return each word's row for each feature: its hash's place in the sorted `known` plus 2, or 1 if unknown."""
    rows = []
    for column, table in zip(np.array([hashes(word) for word in words]).T, known):
        places = table[:-1].searchsorted(column)
        rows.append(np.where(table[places] == column, places + 2, 1))
    return rows
