"""The F1 of one output, from 0 to 1, for methods that tune themselves. Case and punctuation count."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress


def ngram_f1(output: Sequence[str], reference: Sequence[str], n: int) -> float:
    """F1 with clipped counts."""
    ours, theirs = (Counter(zip(*[words[start:] for start in range(n)])) for words in (output, reference))
    matches = sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys())
    return 2 * matches / (ours.total() + theirs.total()) if matches else 0.0


def positional_f1(output: Sequence[bool], reference: Sequence[bool]) -> float:
    """F1 over the positions that two masks keep."""
    matches = sum(compress(output, reference))
    return 2 * matches / (sum(output) + sum(reference)) if matches else 0.0
