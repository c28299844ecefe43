"""Outputs beside their references: one pair for a plug-in metric, and many at once for the built-in ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from compsuite.core.answer import Answer
from compsuite.core.sentence import Example, Mask, Output, Sentence
from compsuite.metrics import rouge
from compsuite.metrics.overlap import Overlap, Words

Cut = Callable[["Pairs"], tuple[Sequence[Words], Sequence[Words]]]
"""A function that gives the words that ROUGE reads, of the outputs and of the references."""


@dataclass(frozen=True)
class Pair:
    """An output and one reference, as words and as masks over the source.

    `output_mask` is None for an output that is not a deletion of its source, and `reference_mask` where the
    references are any text. `output_text` and `reference_text` are the two as they are printed.
    """

    source: Sentence
    output: tuple[str, ...]
    reference: tuple[str, ...]
    output_mask: Mask | None
    reference_mask: Mask | None
    seconds: float | None = None
    ascii_rouge: bool = False
    output_text: str = ""
    reference_text: str = ""


class Pairs:
    """Each distinct output of some runs, paired with each of its references.

    With `timed`, equal outputs that took different times are distinct.
    """

    def __init__(
        self, examples: Sequence[Example], runs: Sequence[Sequence[Answer]], ascii_rouge: bool, timed: bool
    ) -> None:
        self._ascii_rouge, self._rouge = ascii_rouge, dict[Cut, Overlap]()
        numbers, rows, count = [], [], 0
        for example, answers in zip(examples, zip(*runs), strict=True):
            own: dict[tuple[Output, float | None], int] = {}
            numbers.append(
                [own.setdefault((a.output, a.seconds if timed else None), count + len(own)) for a in answers]
            )
            count, targets = count + len(own), list(zip(example.targets, example.printed_targets))
            rows += [
                (number, example.id, example.sentence, output, example.printed(output), seconds, *target)
                for (output, seconds), number in own.items()
                for target in targets
            ]
        owners, self.ids, self.sources, self.outputs, self.output_texts, self._seconds, *rest = zip(*rows)
        self.references, self.reference_texts = rest
        self._numbers, self._owners = np.array(numbers).T, np.array(owners)

    def __len__(self) -> int:
        return len(self._owners)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Sum the pairs' values over each output's references. The result is by run and sentence."""
        return np.bincount(self._owners, values)[self._numbers]

    def listed(self) -> list[Pair]:
        fields = self.sources, self.outputs, self.references, self._seconds
        return [
            Pair(source, ours.words, theirs.words, ours.keep, theirs.keep, seconds, self._ascii_rouge, *texts)
            for source, ours, theirs, seconds, *texts in zip(*fields, self.output_texts, self.reference_texts)
        ]

    @cached_property
    def words(self) -> tuple[list[Words], list[Words]]:
        """The words of the outputs, and those of the references."""
        return [each.words for each in self.outputs], [each.words for each in self.references]

    @cached_property
    def overlap(self) -> Overlap:
        """The overlap of the words as they are."""
        return Overlap(*self.words)

    def rouge(self, cut: Cut) -> Overlap:
        """The overlap of ROUGE's tokens, in the words that `cut` gives."""
        if cut not in self._rouge:
            self._rouge[cut] = Overlap(
                *cut(self), rouge.tokeniser(self._ascii_rouge, self.sources[0].language)
            )
        return self._rouge[cut]
