"""F1 over n-grams and over tokens, from 0 to 1. Case and punctuation count."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


@lru_cache(maxsize=64)
def _counts(words: tuple[str, ...], n: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[start:] for start in range(n))))


def ngram_f1(output: tuple[str, ...], reference: tuple[str, ...], n: int, *, once: bool = False) -> float:
    """F1 with clipped counts. With `once`, a repeated n-gram matches only once, as in Thadani (2014)."""
    ours, theirs = _counts(output, n), _counts(reference, n)
    shared = ours.keys() & theirs.keys()
    ours_total, theirs_total = len(output) - n + 1, len(reference) - n + 1
    if once or len(ours) == ours_total or len(theirs) == theirs_total:
        matches = len(shared)
    else:
        matches = sum(min(ours[gram], theirs[gram]) for gram in shared)
    return 2 * matches / (ours_total + theirs_total) if matches else 0.0


def membership_f1(output: Sequence[str], reference: Sequence[str]) -> float:
    """SLAHAN's unclipped F1: a token is right if its word occurs anywhere on the other side."""
    shared = set(output) & set(reference)
    if not shared:
        return 0.0
    precision, recall = (sum(word in shared for word in side) / len(side) for side in (output, reference))
    return f1(precision, recall)


def positional_f1(output: Sequence[bool], reference: Sequence[bool]) -> float:
    """F1 over the positions that two masks keep."""
    matches = sum(map(min, output, reference))
    return 2 * matches / (sum(output) + sum(reference)) if matches else 0.0
