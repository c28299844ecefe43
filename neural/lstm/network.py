"""What the taggers and the encoder-decoders share: an encoder, and the losses."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from compsuite.neural.training.batches import Batch
from compsuite.neural.training.layers import Encoder
from compsuite.neural.training.loop import Trainable
from compsuite.neural.training.muon import muon_and_adam
from compsuite.neural.training.settings import Settings


class Prediction(NamedTuple):
    """A network's output for a batch."""

    logits: Tensor
    """The log-odds of keeping each word, given the batch's labels before it: (B, n)."""
    log_heads: Tensor | None = None
    """log A, in a network with head attention: (B, T, T)."""


class Network(Trainable):
    """An encoder, and a `forward` that gives a `Prediction`. One log-odds stands for a two-way softmax."""

    head_weight = 0.0

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__()
        self.encoder = Encoder(vocabulary_sizes, settings)
        self._muon, self._width = settings.optimiser == "muon", settings.width

    def optimisers(self, fused: bool, mixed: bool) -> list[torch.optim.Optimizer]:
        if self._muon:
            return muon_and_adam(self, self._width, fused, mixed)
        return super().optimisers(fused, mixed)

    def losses(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return −log P(y | x), and the whole objective, which adds −λ Σ log A[t, p(t)]. Both are batch sums."""
        output: Prediction = self(batch)
        words = batch.mask[:, 1:]
        label_loss = nn.functional.binary_cross_entropy_with_logits(
            output.logits.float(), batch.labels[:, 1:].float(), words.float(), reduction="sum"
        )
        if output.log_heads is None or not self.head_weight:
            return label_loss, label_loss
        true_heads = output.log_heads.gather(2, batch.heads[..., None])[:, 1:, 0]
        return label_loss, label_loss - self.head_weight * true_heads.where(words, 0).sum()
