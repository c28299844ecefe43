"""The parts that the networks share. H is the width of one LSTM, and E that of the input e_t."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from compsuite.neural.training.batches import Batch
from compsuite.neural.training.settings import Settings
from compsuite.neural.training.vocabulary import ROOT_ID, UNKNOWN_ID

_DRAWS = 2**16


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    """Dropout. A CPU draws one number at a time, so there each 64-bit draw decides four values."""
    if not (training and rate and x.is_cpu):
        return nn.functional.dropout(x, rate, training)
    bits = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
    kept = draws >= int(rate * _DRAWS) - _DRAWS // 2
    return x * kept.to(x.dtype).mul_(1 / (1 - rate))


def pick(vectors: Tensor, positions: Tensor) -> Tensor:
    """Select vectors[b, positions[b, s]]: (B, T, F) and (B, S) give (B, S, F)."""
    sentences, length, size = vectors.shape
    rows = positions + length * torch.arange(sentences, device=positions.device)[:, None]
    return vectors.reshape(-1, size).index_select(0, rows.flatten()).view(sentences, -1, size)


def _run(lstm: nn.Module, inputs: Tensor) -> Tensor:
    if not inputs.is_cuda:
        return lstm(inputs)[0]
    # Autocast may give cuDNN's LSTM float16, whose small gradients vanish. In float32 it uses TF32.
    with torch.autocast("cuda", enabled=False):
        return lstm(inputs.float())[0]


class Encoding(NamedTuple):
    """The encoder's inputs and states for a batch."""

    inputs: Tensor
    """e_t: (B, T, E)."""
    states: Tensor
    """h_t, the top layer's forward state and then its backward state: (B, T, 2H)."""
    forward_ends: list[Tensor]
    """Each layer's forward state at the last word: (B, H)."""
    backward_ends: list[Tensor]
    """Each layer's backward state at the root: (B, H)."""

    @property
    def summary(self) -> Tensor:
        """[bw_0; fw_n]: (B, 2H)."""
        return torch.cat([self.backward_ends[-1], self.forward_ends[-1]], -1)


class Encoder(nn.Module):
    """e_t = [word; tag; relation], read by a stack of bidirectional LSTMs (Kamigaito et al., section 2)."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__()
        sizes = (settings.word_size, settings.tag_size, settings.relation_size)
        self.dropout = settings.dropout or 0.0
        self.word_dropout = settings.word_dropout or 0.0
        self.embeddings = nn.ModuleList(
            nn.Embedding(rows, size, _weight=scale * torch.randn(rows, size))
            # Rare words get few updates, so they start small; tags and relations inform from the start.
            for rows, size, scale in zip(vocabulary_sizes, sizes, (0.1, 0.5, 0.5))
        )
        inputs = [sum(sizes)] + [2 * settings.width] * (settings.layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, settings.width, batch_first=True) for size in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(size, settings.width, batch_first=True) for size in inputs)

    def forward(self, batch: Batch) -> Encoding:
        words = batch.words
        if self.training:
            hidden = torch.rand(words.shape, device=words.device) < self.word_dropout
            words = words.masked_fill(hidden & (words != ROOT_ID), UNKNOWN_ID)
        ids = (words, batch.tags, batch.relations)
        states = inputs = torch.cat([embedding(x) for embedding, x in zip(self.embeddings, ids)], -1)
        # Reversing each sentence within its own length keeps the padding last in both directions.
        # Packed sequences would do the same, but need the lengths on the host and are slow on a CPU.
        positions = torch.arange(batch.mask.shape[1], device=inputs.device)
        last = batch.mask.sum(1, keepdim=True) - 1
        mirrored = torch.where(batch.mask, last - positions, positions)
        forward_ends, backward_ends = [], []
        for forward_lstm, backward_lstm in zip(self.forwards, self.backwards):
            states = dropout(states, self.dropout, self.training)
            forward = _run(forward_lstm, states)
            backward = pick(_run(backward_lstm, pick(states, mirrored)), mirrored)
            states = torch.cat([forward, backward], -1)
            forward_ends.append(pick(forward, last)[:, 0])
            backward_ends.append(backward[:, 0])
        return Encoding(inputs, states, forward_ends, backward_ends)
