"""The order of a training: which sentences come when, and at what learning rate."""

from typing import NamedTuple

import numpy as np

from compsuite.neural.training.batches import Rows
from compsuite.neural.training.settings import TrainingSettings

_WARM_UP = 0.03


class Stage(NamedTuple):
    """Every `parts`-th batch of a pass over `rows`. A look at dev and a checkpoint follow it."""

    epoch: int
    turn: int
    """The number of the pass, which seeds its order."""
    rows: Rows
    part: int
    parts: int
    start: float
    """The share of the training that comes before it."""
    share: float

    def rate(self, done: float) -> float:
        """The share of the peak learning rate, when this share of the stage is done."""
        whole = self.start + done * self.share
        return min(whole / _WARM_UP, (1 - whole) / (1 - _WARM_UP))


def stages(settings: TrainingSettings, sentences: int) -> list[Stage]:
    """An epoch is one pass. With `final_pairs` the last epoch is two, of which the second has those pairs."""
    rows, epochs = np.arange(sentences), settings.epochs_for(sentences)
    passes = [(epoch, rows) for epoch in range(epochs - 1)]
    passes += [
        (epochs - 1, own) for own in np.split(rows, [max(0, sentences - settings.final_pairs)]) if len(own)
    ]
    found, start = [], 0.0
    for turn, (epoch, own) in enumerate(passes):
        parts = settings.parts_for(len(own))
        share = len(own) / (parts * epochs * sentences)
        found += [Stage(epoch, turn, own, part, parts, start + part * share, share) for part in range(parts)]
        start += parts * share
    return found
