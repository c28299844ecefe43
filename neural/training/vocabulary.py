"""The numbering of words, tags and relations."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Sentence

ROOT_ID, UNKNOWN_ID, _FIRST_ID = 0, 1, 2


@dataclass(frozen=True)
class Vocabulary:
    """The known lower-cased words, tags and relation labels. Ids 0 and 1 are the root and the unknown."""

    words: Sequence[str]
    tags: Sequence[str]
    relations: Sequence[str]

    @classmethod
    def count(cls, sentences: Sequence[Sentence], min_count: int) -> Self:
        """The words seen at least `min_count` times, and every tag and relation."""
        words, tags, relations = map(Counter, _features(sentences))
        frequent = sorted(word for word in words if words[word] >= min_count)
        return cls(frequent, sorted(tags), sorted(relations))

    @cached_property
    def _ids(self) -> list[dict[str, int]]:
        columns = (self.words, self.tags, self.relations)
        return [{name: number for number, name in enumerate(names, _FIRST_ID)} for names in columns]

    @property
    def sizes(self) -> list[int]:
        """The rows of the word, tag and relation embeddings."""
        return [_FIRST_ID + len(ids) for ids in self._ids]

    def encode(self, sentences: Sequence[Sentence]) -> list[NDArray[np.int32]]:
        """Word, tag and relation ids of all the sentences' tokens, end to end."""
        return [
            np.fromiter(map(ids.get, names, repeat(UNKNOWN_ID)), np.int32)
            for ids, names in zip(self._ids, _features(sentences))
        ]


def _features(sentences: Sequence[Sentence]) -> list[Iterable[str]]:
    if not all(sentence.parsed for sentence in sentences):
        raise CompsuiteError("a network reads tags and relations; parse the sentences first")
    return [
        map(str.lower, chain.from_iterable(sentence.words for sentence in sentences)),
        chain.from_iterable(sentence.tags for sentence in sentences),
        chain.from_iterable(sentence.deps for sentence in sentences),
    ]
