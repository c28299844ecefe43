"""F1 over n-grams and over tokens, from 0 to 1. Case and punctuation count."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress


@lru_cache(maxsize=1024)
def _matches(output: tuple[str, ...], reference: tuple[str, ...], n: int) -> tuple[int, int]:
    """How many different n-grams the two share, and how many with clipped counts."""
    ours, theirs = _ngrams(output, n), _ngrams(reference, n)
    distinct = set(ours)
    shared = distinct.intersection(theirs)
    if len(distinct) == len(ours):
        return len(shared), len(shared)
    repeated = [(gram, count) for gram, count in Counter(ours).items() if count > 1 and gram in shared]
    return len(shared), len(shared) + sum(min(count, theirs.count(gram)) - 1 for gram, count in repeated)


@lru_cache(maxsize=64)
def _ngrams(words: tuple[str, ...], n: int) -> Sequence[object]:
    return words if n == 1 else list(zip(*[words[start:] for start in range(n)]))


def clipped_matches(output: tuple[str, ...], reference: tuple[str, ...], n: int) -> int:
    return _matches(output, reference, n)[1]


def ngram_f1(output: tuple[str, ...], reference: tuple[str, ...], n: int, *, once: bool = False) -> float:
    """F1 with clipped counts. With `once`, a repeated n-gram matches only once, as in Thadani (2014)."""
    matches = _matches(output, reference, n)[0 if once else 1]
    return 2 * matches / (len(output) + len(reference) - 2 * (n - 1)) if matches else 0.0


def membership_f1(output: Sequence[str], reference: Sequence[str]) -> float:
    """SLAHAN's unclipped F1: a token is right if its word occurs anywhere on the other side."""
    shared = set(output) & set(reference)
    if not shared:
        return 0.0
    precision, recall = (sum(map(shared.__contains__, side)) / len(side) for side in (output, reference))
    return 2 * precision * recall / (precision + recall)


def positional_f1(output: Sequence[bool], reference: Sequence[bool]) -> float:
    """F1 over the positions that two masks keep."""
    matches = sum(compress(output, reference))
    return 2 * matches / (sum(output) + sum(reference)) if matches else 0.0
