"""Outputs that are in another order than their sentences, as after a lost line or a sort."""

from collections import defaultdict
from collections.abc import Sequence

from compsuite.core.sentence import Output, Sentence

_TELLING_WORDS = 4
"""Fewer different words than this may all be in another sentence by chance."""
_BY_CHANCE = 2
"""So many outputs, or so many in a thousand, may fit another sentence better than their own."""


def misplaced(outputs: Sequence[Output], sentences: Sequence[Sentence]) -> list[tuple[int, int]]:
    """The place of each such output with its source's, or nothing if chance explains them.

    Such an output has under half of its words in its own sentence, and all of them in another.
    """
    strange: dict[frozenset[str], int] = {}
    for place, output in enumerate(outputs):
        words = frozenset() if output.keep else _words(output.words)
        if len(words) >= _TELLING_WORDS and 2 * len(words & _words(sentences[place].words)) < len(words):
            strange.setdefault(words, place)
    holders = defaultdict(set)
    for place, sentence in enumerate(sentences if strange else ()):
        for word in _words(sentence.words):
            holders[word].add(place)
    found = [
        (place, min(sources))
        for words, place in strange.items()
        if (sources := set.intersection(*sorted((holders[word] for word in words), key=len)))
    ]
    return found if len(found) > _BY_CHANCE * max(1, len(outputs) / 1000) else []


def _words(tokens: Sequence[str]) -> frozenset[str]:
    return frozenset(token.casefold() for token in tokens if token.isalnum())
