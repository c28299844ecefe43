"""Tagger: a stack of bidirectional LSTMs that labels each word on its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import nn

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression
from compsuite.core.options import Count
from compsuite.core.sentence import Sentence
from compsuite.neural.lstm.compressor import NeuralCompressor
from compsuite.neural.lstm.network import Network, Prediction
from compsuite.neural.training.batches import Batch
from compsuite.neural.training.settings import Settings
from compsuite.solvers.methods.selection import select
from compsuite.solvers.rates import BatchScorer


class TaggerNetwork(Network):
    """P(y_t) = softmax(W_o h_t)."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__(vocabulary_sizes, settings)
        self.output = nn.Linear(2 * settings.width, 1)

    def forward(self, batch: Batch) -> Prediction:
        return Prediction(self.output(self.encoder(batch).states)[:, 1:, 0].float())


@dataclass(kw_only=True, eq=False)
class Tagger(NeuralCompressor, BatchScorer):
    """Keeps the words that are likelier kept than deleted, or the likeliest mask within the budget."""

    network_class = TaggerNetwork
    honours_guards = True
    layers: Count = 3
    """The number of LSTM layers."""

    def scores(self, sentences: Sequence[Sentence]) -> list[NDArray[np.float64]]:
        """Return, for each sentence, each word's log-odds of being kept."""
        padded = self.in_batches(
            lambda _, batch: list(self.model.network(batch).logits.cpu().double().numpy()), sentences
        )
        return [own[: len(sentence)] for own, sentence in zip(padded, sentences)]

    def decode(self, scores: NDArray[np.float64], sentence: Sentence, budget: Budget) -> Compression:
        return Compression(select(scores + self.bias(budget), sentence, budget).tolist())
