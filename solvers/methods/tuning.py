"""How a method chooses a setting of its own while it is fitted: the best of a few on dev."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import TypeVar

from compsuite.core.progress import track
from compsuite.core.sentence import Example, Mask, Sentence
from compsuite.metrics.ngrams import ngram_f1, positional_f1

T = TypeVar("T")
Measure = Callable[[Sentence, Sequence[bool], Mask], Iterable[float]]
"""The scores of an output against one reference."""


def token_f1(sentence: Sentence, keep: Sequence[bool], reference: Mask) -> list[float]:
    return [positional_f1(keep, reference)]


def ngrams_up_to(order: int) -> Measure:
    return lambda sentence, keep, reference: (
        ngram_f1(sentence.kept(keep), sentence.kept(reference), n) for n in range(1, order + 1)
    )


def best_on_dev(
    candidates: Sequence[T],
    outputs: Callable[[T], Iterable[Sequence[bool]]],
    dev: Sequence[Example],
    measure: Measure,
    label: str,
) -> T:
    """Return the candidate whose outputs have the best mean score. In a tie, or with no dev data, the first wins."""

    def quality(candidate: T) -> float:
        return fmean(
            score
            for example, keep in zip(dev, outputs(candidate), strict=True)
            for reference in example.references
            for score in measure(example.sentence, keep, reference)
        )

    return max(track(candidates, f"tuning {label}"), key=quality) if dev and candidates[1:] else candidates[0]
