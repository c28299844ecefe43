"""Sentences as arrays of ids, and padded batches of similar length.

Shapes here and in the networks: B sentences and T = n + 1 positions. Position 0 is the root symbol
x_0, which is its own head, and position t is the sentence's t-th word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from compsuite.core.sentence import Example, Mask, Sentence
from compsuite.neural.training.vocabulary import Vocabulary

DELETE, KEEP, START = 0, 1, 2
Indices = NDArray[np.intp]
"""The numbers of some sentences, which are rows of their `Sequences`."""
# Attention takes memory for T² pairs a sentence, so batches of longer sentences than this hold fewer.
_FULL_BATCH_LENGTH = 80


class Batch(NamedTuple):
    """Padded sentences. Every field is (B, T). `mask` is true at the root and the words, and false in the padding."""

    words: Tensor
    tags: Tensor
    relations: Tensor
    heads: Tensor
    labels: Tensor
    mask: Tensor


@dataclass(frozen=True, eq=False)
class Sequences:
    """Sentences as ids, end to end. `tokens` is (fields, all tokens), and `lengths` cuts it into sentences."""

    tokens: NDArray[np.int32]
    lengths: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def _starts(self) -> NDArray[np.int64]:
        return self.lengths.cumsum() - self.lengths

    def groups(
        self, size: int, shuffle: np.random.Generator | None = None, rows: Indices | None = None
    ) -> list[Indices]:
        """Put these rows, or all, in groups of at most `size` that are close in length."""
        order = np.arange(len(self)) if rows is None else rows
        order = order if shuffle is None else shuffle.permutation(order)
        order = order[np.argsort(-self.lengths[order], kind="stable")]
        groups = []
        while len(order):
            count = max(1, min(size, size * _FULL_BATCH_LENGTH**2 // int(self.lengths[order[0]]) ** 2))
            groups.append(order[:count])
            order = order[count:]
        return groups if shuffle is None else [groups[index] for index in shuffle.permutation(len(groups))]

    def batch(self, rows: Indices, device: torch.device) -> Any:
        """Return these rows as (fields + 1, B, n), padded with zeros. The last field is 1 outside the padding."""
        return to_device(self._padded(rows, 0), device)

    def _padded(self, rows: Indices, lead: int) -> NDArray[np.int64]:
        """Pad these rows as `batch` does, with `lead` empty positions before each sentence."""
        lengths = self.lengths[rows, None]
        positions = np.arange(-lead, lengths.max())
        mask = positions < lengths
        fields = np.zeros((len(self.tokens) + 1, *mask.shape), np.int64)
        is_word = mask & (positions >= 0)
        fields[:-1, is_word] = self.tokens[:, (self._starts[rows, None] + positions)[is_word]]
        fields[-1] = mask
        return fields


class ParsedSequences(Sequences):
    """Parsed sentences, with the first five fields of `Batch`."""

    @classmethod
    def of_sentences(
        cls, sentences: Sequence[Sentence], vocabulary: Vocabulary, references: Sequence[Mask] = ()
    ) -> Self:
        ids = vocabulary.encode(sentences)
        heads = np.fromiter(chain.from_iterable(sentence.heads for sentence in sentences), np.int32) + 1
        labels = np.fromiter(chain.from_iterable(references), np.int32) if references else 0 * heads
        return cls(np.stack([*ids, heads, labels]), np.fromiter(map(len, sentences), np.int64))

    @classmethod
    def of_examples(cls, examples: Sequence[Example], vocabulary: Vocabulary) -> Self:
        """Make one row for each reference."""
        sentences = [example.sentence for example in examples for _ in example.references]
        references = [mask for example in examples for mask in example.references]
        return cls.of_sentences(sentences, vocabulary, references)

    def batch(self, rows: Indices, device: torch.device) -> Batch:
        """Return these rows, padded with zeros and sent to the device in one copy."""
        fields = self._padded(rows, 1)
        fields[4, :, 0] = START
        words, tags, relations, heads, labels, present = to_device(fields, device)
        return Batch(words, tags, relations, heads, labels, present.bool())


def to_device(array: NDArray[np.int64], device: torch.device) -> Tensor:
    """Send the array to the device. The host does not wait for a copy to CUDA."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)
