"""A system that learns: keep the words that the training references keep most often.

compsuite run --plugin examples/system.py --system often-kept --system lead
"""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import compsuite


@compsuite.register("often-kept")
class OftenKept(compsuite.Compressor):
    """The words with the highest keep rate in training."""

    needs = frozenset({"train"})
    deterministic = True

    def __init__(self, smoothing: Annotated[float, "The weight of the prior keep rate."] = 2.0) -> None:
        self.smoothing = smoothing
        self.seen: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()

    def fit(self, train: Sequence[compsuite.Example], dev: Sequence[compsuite.Example]) -> None:
        for example in train:
            self.seen.update(example.sentence.words)
            self.kept.update(example.sentence.kept(example.references[0]))

    def compress(self, sentence: compsuite.Sentence, budget: compsuite.Budget) -> compsuite.Compression:
        rates = [
            (self.kept[w] + self.smoothing * 0.7) / (self.seen[w] + self.smoothing) for w in sentence.words
        ]
        keep = [rate > 0.5 or not budget.free for rate in rates]
        for token in sorted(range(len(sentence)), key=rates.__getitem__):
            if not budget.allows(sentence, keep):
                keep[token] = False
        return compsuite.Compression(keep)
