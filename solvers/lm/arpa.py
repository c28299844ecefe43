"""Read a language model in the ARPA format of SRILM and KenLM. Orders above three are left unread."""

import gzip
import math
import re
from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.lm.model import END, MAX_WORDS, START, UNKNOWN, WORD_BITS, LanguageModel, Tables

MAX_NGRAMS = 100_000_000
_LN_10 = math.log(10)
_LOG10_OF_ZERO = -99.0


def read_arpa(path: Path) -> LanguageModel:
    """Read the model in a UTF-8 file, which is gzipped if its name ends in .gz."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            return _read(lines)
    except (OSError, EOFError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CompsuiteError(
            f"cannot read the language model {path}: {reason}; give lm= an ARPA text file"
        ) from error


def _read(lines: Iterable[str]) -> LanguageModel:
    vocabulary: dict[str, int] = {}
    declared: dict[int, int] = {}
    keys = {order: array("q") for order in (1, 2, 3)}
    values = {order: array("d") for order in keys}
    order = 0
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t\r\n")
        if line.startswith("\\") and (section := re.match(r"\\(?:(\d+)-grams:|end\\)", line.lower())):
            order = int(section[1] or 4)
            if order > 3:
                break
        elif order == 0 and (count := re.match(r"ngram\s+([123])\s*=\s*(\d+)", line.lower())):
            declared[int(count[1])] = int(count[2])
            if sum(declared.values()) > MAX_NGRAMS or declared.get(1, 0) > MAX_WORDS:
                raise ValueError(
                    f"it passes the limit of {MAX_NGRAMS:,} n-grams or {MAX_WORDS:,} words, so prune it"
                )
        elif order and line:
            try:
                key, probability, backoff = _entry(line, order, vocabulary)
            except (ValueError, KeyError):
                raise ValueError(f"line {number} is not a {order}-gram entry of the model's words") from None
            keys[order].append(key)
            values[order].extend((probability, backoff))
    for order in keys:
        if len(keys[order]) != declared.get(order, 0):
            raise ValueError(
                f"its header promises {declared.get(order, 0)} {order}-grams, and it has {len(keys[order])}"
            )
    if START not in vocabulary or END not in vocabulary or len(vocabulary) != len(keys[1]):
        raise ValueError(f"it must list each word once as a 1-gram, with {START} and {END}")
    if UNKNOWN not in vocabulary:
        rarest = min((value for value in values[1][::2] if value > _LOG10_OF_ZERO), default=_LOG10_OF_ZERO)
        keys[1].append(vocabulary.setdefault(UNKNOWN, len(vocabulary)))
        values[1].extend((rarest, 0.0))

    columns: list[np.ndarray] = []
    for order in keys:
        ranks = np.argsort(keys[order])
        logs = np.maximum(np.array(values[order]).reshape(-1, 2), _LOG10_OF_ZERO) * _LN_10
        columns += [np.array(keys[order], dtype=np.int64)[ranks], logs[ranks, 0], logs[ranks, 1]]
    # Unigrams need no keys, and trigrams no back-off weights.
    return LanguageModel(vocabulary, Tables(*columns[1:-1]))


def _entry(line: str, order: int, vocabulary: dict[str, int]) -> tuple[int, float, float]:
    # Only spaces and tabs part the fields: a word may hold a no-break space.
    probability, *rest = re.split(r"[ \t]+", line)
    words, backoff = rest[:order], rest[order:]
    if len(words) != order or len(backoff) > 1:
        raise ValueError(line)
    key = 0
    for word in words:
        word = word.lower() if word.lower() in (START, END, UNKNOWN) else word
        number = vocabulary.setdefault(word, len(vocabulary)) if order == 1 else vocabulary[word]
        key = (key << WORD_BITS) + number
    logs = float(probability), float(backoff[0]) if backoff else 0.0
    if not all(log < math.inf for log in logs):
        raise ValueError(line)
    return key, *logs
