"""The order of a training: which sentences come when, and at what learning rate."""

from typing import NamedTuple

import numpy as np

from compsuite.neural.training.batches import Indices
from compsuite.neural.training.settings import TrainingSettings

_WARM_UP = 0.03


class EpochPart(NamedTuple):
    """The training between two looks at dev: every `stride`-th batch of a pass over `rows`, from batch `number` on."""

    epoch: int
    pass_number: int
    """It seeds the order of the pass."""
    rows: Indices
    number: int
    stride: int
    start: float
    """The share of the training that comes before it."""
    share: float

    def rate(self, done: float) -> float:
        """Return the share of the peak learning rate to use, when this share of the part is done."""
        whole = self.start + done * self.share
        return min(whole / _WARM_UP, (1 - whole) / (1 - _WARM_UP))


def epoch_parts(settings: TrainingSettings, sentences: int) -> list[EpochPart]:
    """Plan a training. An epoch is one pass, but with `final_pairs` the last has a second pass for those pairs."""
    rows, epochs = np.arange(sentences), settings.epochs_for(sentences)
    passes = [(epoch, rows) for epoch in range(epochs - 1)]
    earlier, final = np.split(rows, [max(0, sentences - settings.final_pairs)])
    passes += [(epochs - 1, own) for own in (earlier, final) if len(own)]
    found, start = [], 0.0
    for pass_number, (epoch, own) in enumerate(passes):
        count = settings.parts_for(len(own))
        share = len(own) / (count * epochs * sentences)
        for number in range(count):
            found.append(EpochPart(epoch, pass_number, own, number, count, start + number * share, share))
        start += count * share
    return found
