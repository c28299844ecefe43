"""Tagger: a stack of bidirectional LSTMs that labels each word on its own."""

from collections.abc import Sequence

from torch import nn

from compsuite.neural.batches import Batch
from compsuite.neural.network import Network, Output
from compsuite.neural.settings import Settings


class TaggerNetwork(Network):
    """P(y_t) = softmax(W_o h_t)."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__(vocabulary_sizes, settings)
        self.output = nn.Linear(2 * settings.width, 1)

    def forward(self, batch: Batch) -> Output:
        return Output(self.output(self.encoder(batch).states)[:, 1:, 0].float())
