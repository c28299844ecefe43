import random
from collections import Counter
from functools import cache

import pytest

from compsuite.metrics.ngrams import ngram_f1
from compsuite.metrics.overlap import Overlap


def grams(words, n):
    return Counter(words[start : start + n] for start in range(len(words) - n + 1))


@cache
def subsequence(a, b):
    if not (a and b):
        return 0
    return (
        subsequence(a[1:], b[1:]) + 1 if a[0] == b[0] else max(subsequence(a[1:], b), subsequence(a, b[1:]))
    )


def membership(ours, theirs):
    precision, recall = (sum(w in b for w in a) / max(1, len(a)) for a, b in ((ours, theirs), (theirs, ours)))
    return 2 * precision * recall / (precision + recall) if precision else 0


@pytest.mark.parametrize("seed", range(30))
def test_every_count_is_that_of_each_pair_alone(seed):
    """A word has any number of tokens, here its letters. Texts may be empty, and references recur."""
    draw = random.Random(seed)

    def text():
        return tuple(draw.choices(["a", "b", "c", "ab", "cca", ""], k=draw.randrange(9)))

    outputs = [text() for _ in range(draw.randint(1, 25))]
    references = draw.choices([text() for _ in range(4)], k=len(outputs))
    found = Overlap(outputs, references, list)
    pairs = [(tuple("".join(a)), tuple("".join(b))) for a, b in zip(outputs, references)]
    assert found.matches(None).tolist() == [subsequence(*pair) for pair in pairs]
    assert found.membership_f1() == pytest.approx([membership(*pair) for pair in pairs])
    for n in draw.sample(range(1, 5), 4):
        shared = [grams(a, n) & grams(b, n) for a, b in pairs]
        assert found.matches(n, once=True).tolist() == list(map(len, shared))
        assert found.f1(n).tolist() == [ngram_f1(*pair, n) for pair in pairs]
        totals = [max(1, grams(b, n).total()) for _, b in pairs]
        assert found.recall(n).tolist() == [each.total() / total for each, total in zip(shared, totals)]
