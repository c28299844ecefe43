"""The facts about a parsed sentence that features are made of, as rows of one table of numbers.

A row has a number for each position of `Problem.bigrams`: the start, the tokens and the end. A fact about two positions
takes a row for each first position.
"""

import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from compsuite.core.sentence import ENGLISH, Sentence
from compsuite.solvers.jit import NO_ALLOCATION, compiled
from compsuite.solvers.relations import NEGATING, NEGATIONS, bracketed

Table = NDArray[np.int64]
_SHIFTED = ["word", "stem", "tag", "label", "capital", "children"]
_OTHERS = "entity negation bracketed quoted letters depth place index commas side head opened zero".split()
# With `^` a fact is the head's, with `<` the token before's, and with `>` the next one's.
TOKEN_FACTS = (
    *_SHIFTED,
    *_OTHERS,
    *(mark + name for name in _SHIFTED for mark in "^<>"),
    "^^label",
    "^^stem",
)
_WORD, _STEM, _TAG, LABEL, _CAPITAL, _CHILDREN, _ENTITY, _NEGATION, _BRACKETED, _QUOTED = range(10)
_LETTERS, _DEPTH, _PLACE, _INDEX, _COMMAS, _SIDE, HEAD, _OPENED, _ZERO, _FIRST_SHIFTED = range(10, 20)
_ROWS = len(TOKEN_FACTS)
# The greatest value of each count. The start and the end take the next two, so after a text's 0 they are 1 and 2.
_CAPS = {"children": 4, "letters": 5, "depth": 8, "place": 8, "index": 10, "commas": 3}
_CAPS |= dict.fromkeys(["capital", "negation", "bracketed", "quoted", "side"], 1)
_MOST = np.array([_CAPS.get(name, 0) for name in TOKEN_FACTS[:HEAD]])

GAP_FACTS = ("adjacent", "gap", "kin", "top", "orphans", "brackets")
"""The facts about a bigram: whether it skips nothing, the bits of its length, how its tokens are related, the label of
the highest token that it skips, how many other tokens hang from a skipped one, and whether it breaks a bracket."""


def text_hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@lru_cache(maxsize=2**12)
def _packed_hash(text: str) -> bytes:
    return struct.pack("q", text_hash(text))


@lru_cache(maxsize=2**17)
def _packed_word(written: str) -> bytes:
    word = written.lower()
    flags = written[0].isupper(), word in NEGATIONS, word in ('"', "``", "''", "“", "”"), word == ","
    opens = (word in "([") - (word in ")]")
    return struct.pack("8q", text_hash(word), text_hash(word[:5]), len(word) // 2, opens, *flags)


def token_table(sentence: Sentence, heads: Sequence[int], spare_rows: int = 0) -> Table:
    """Make a table with the rows of `TOKEN_FACTS`, and then rows for the caller to fill."""
    n, words = len(sentence), sentence.words
    if sentence.language != ENGLISH:
        words = tuple('"' if word in ("«", "»", "„") else word for word in words)
    packed = chain(
        map(_packed_word, words),
        map(_packed_hash, chain(sentence.tags, sentence.deps, sentence.entities)),
        [struct.pack(f"{2 * n}q", *heads, *sentence.depths)],
    )
    table = np.zeros((_ROWS + spare_rows, n + 2), np.int64)
    for token in bracketed(sentence.words):
        table[_BRACKETED, token + 1] = 1
    _fill_tokens(table, np.frombuffer(b"".join(packed), np.int64))
    if NEGATING in sentence.deps:
        table[_NEGATION, 1:-1] |= np.equal(sentence.deps, NEGATING)
    return table


@compiled(**NO_ALLOCATION)
def _fill_tokens(table: Table, given: NDArray[np.int64]) -> None:
    """Fill the rows from `given`: eight numbers for each word, then the tags, labels, entities, heads and depths."""
    n = table.shape[1] - 2
    for token in range(n):
        at, word, parse = token + 1, 8 * token, 8 * n + token
        table[_WORD, at] = given[word]
        table[_STEM, at] = given[word + 1]
        table[_LETTERS, at] = given[word + 2]
        table[_OPENED, at] = table[_OPENED, token] + given[word + 3]
        table[_CAPITAL, at], table[_NEGATION, at] = given[word + 4], given[word + 5]
        table[_QUOTED, at] = table[_QUOTED, token] ^ given[word + 6]
        table[_COMMAS, at] = table[_COMMAS, token] + given[word + 7]
        table[_TAG, at] = given[parse]
        table[LABEL, at] = given[parse + n]
        table[_ENTITY, at] = given[parse + 2 * n]
        table[HEAD, at], table[_DEPTH, at] = given[parse + 3 * n] + 1, given[parse + 4 * n]
        table[_PLACE, at] = 8 * token // n
        table[_INDEX, at] = token // 3
        table[_SIDE, at] = table[HEAD, at] > at
        table[_CHILDREN, table[HEAD, at]] += 1
    for row in range(HEAD):
        table[row, 0], table[row, n + 1] = _MOST[row] + 1, _MOST[row] + 2
        for at in range(1, n + 1 if _MOST[row] else 0):
            table[row, at] = min(table[row, at], _MOST[row])
    for row in range(_CHILDREN + 1):
        first = _FIRST_SHIFTED + 3 * row
        for at in range(n + 2):
            table[first, at] = table[row, table[HEAD, at]]
            table[first + 1, at] = table[row, max(at - 1, 0)]
            table[first + 2, at] = table[row, min(at + 1, n + 1)]
    for at in range(n + 2):
        table[_ROWS - 2, at] = table[_FIRST_SHIFTED + 3 * LABEL, table[HEAD, at]]
        table[_ROWS - 1, at] = table[_FIRST_SHIFTED + 3 * _STEM, table[HEAD, at]]


def bigram_table(sentence: Sentence) -> Table:
    """Make a table with the rows of `TOKEN_FACTS` and `GAP_FACTS`."""
    table = token_table(sentence, sentence.heads, len(GAP_FACTS) * (len(sentence) + 2))
    _fill_gaps(table)
    return table


@compiled()
def _fill_gaps(table: Table) -> None:
    size = table.shape[1]
    heads, depths, outside = table[HEAD].copy(), np.zeros(size, np.int64), np.empty(size, np.int64)
    for at in range(1, size - 1):
        above = at
        while above:
            above, depths[at] = heads[above], depths[at] + 1
    heads[0], heads[size - 1] = -1, -2
    for i in range(size - 1):
        # For each token, its dependents that are not among the skipped ones.
        for at in range(size):
            outside[at] = 0
        for at in range(1, size - 1):
            outside[heads[at]] += 1
        row, top, orphans, bits = _ROWS + i, 0, 0, 0
        for j in range(i + 1, size):
            last = j - 1
            if last > i:
                top = last if not top or depths[last] < depths[top] else top
                orphans += outside[last] - (i < heads[last] < last)
                outside[heads[last]] -= 1
            bits += (j - i) >> bits
            table[row, j], table[row + size, j] = last == i, bits
            table[row + 2 * size, j] = (heads[i] == j) + 2 * (heads[j] == i) + 4 * (heads[i] == heads[j])
            table[row + 3 * size, j] = table[LABEL, top] if top else 0
            table[row + 4 * size, j] = min(orphans, 3)
            table[row + 5 * size, j] = table[_OPENED, last] != table[_OPENED, i]
