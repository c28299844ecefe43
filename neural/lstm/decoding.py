"""Beam search over labels, of which greedy decoding is the width 1. It never breaks a budget.

K is the beam's width. A sentence's K hypotheses are neighbouring rows, so most tensors have B·K rows.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.neural.lstm.seq2seq import Seq2Seq
from compsuite.neural.training.batches import DELETE, KEEP, Batch, to_device

_UNLIMITED = 2**40
# A beam holds only the top of the distribution, so its weights are flattened.
_TEMPERATURE = 1.5


class Limits(NamedTuple):
    """A batch's budgets. A sentence without a character limit has widths of 0."""

    min_tokens: Tensor
    """(B,)."""
    max_tokens: Tensor
    """(B,)."""
    max_width: Tensor
    """(B,)."""
    widths: Tensor
    """(B, T). The root and the padding are too wide for any limit."""

    @classmethod
    def of(cls, sentences: Sequence[Sentence], budgets: Sequence[Budget], device: torch.device) -> Self:
        """Convert the budgets. Each asks for at least one word, if one fits."""
        table = np.full((len(sentences), 3 + 1 + max(map(len, sentences))), _UNLIMITED)
        for row, sentence, budget in zip(table, sentences, budgets, strict=True):
            if budget.max_width is None:
                row[:3] = min(max(budget.min_tokens, 1), budget.max_tokens), budget.max_tokens, 0
                row[4 : 4 + len(sentence)] = 0
            else:
                room = min(budget.max_width, sum(sentence.widths))
                most = min(budget.max_tokens, int((np.sort(sentence.widths).cumsum() <= room).sum()))
                row[:3] = min(max(budget.min_tokens, 1), most), most, room
                row[4 : 4 + len(sentence)] = sentence.widths
        sent = to_device(table, device)
        return cls(sent[:, 0], sent[:, 1], sent[:, 2], sent[:, 3:])

    def least_widths(self) -> Tensor:
        """Return, at [b, t, k], the least width of k words after position t, or too much if there are fewer."""
        positions = torch.arange(self.widths.shape[1], device=self.widths.device)
        later = self.widths[:, None].masked_fill(positions <= positions[:, None], _UNLIMITED)
        narrowest = later.sort(-1).values
        return narrowest.cumsum(-1) - narrowest


class Decoded(NamedTuple):
    """The result of a beam search."""

    beam: Tensor
    """The masks found, the likeliest first: (B, K, n), false in the padding."""
    scores: Tensor
    """Their log-probabilities: (B, K). A place that the beam could not fill has −∞."""
    log_heads: Tensor | None

    @property
    def keep(self) -> Tensor:
        return self.beam[:, 0]

    def consensus(self) -> Tensor:
        """The mask with the highest expected token F1 against the beam's masks: (B, n)."""
        counts = self.beam.sum(2)
        shared = (self.beam[:, :, None] & self.beam[:, None]).sum(3)
        f1 = 2 * shared / (counts[:, :, None] + counts[:, None]).clamp(min=1)
        expected = (f1 * (self.scores / _TEMPERATURE).softmax(1)[:, None]).sum(2)
        best = expected.masked_fill(self.scores == -torch.inf, -1).argmax(1)
        return self.beam[torch.arange(len(best), device=best.device), best]


def decode(network: Seq2Seq, batch: Batch, limits: Limits, beam: int = 1, bias: float = 0.0) -> Decoded:
    """Search for the most probable labels. A label is forbidden if no way to finish after it meets the budget.

    `bias` is added to each word's log-odds of being kept.
    """
    sentences, length = batch.mask.shape
    device = batch.mask.device
    memory, state = network.begin(batch)
    step = network.stepper(device)

    def widen(tensor: Tensor) -> Tensor:
        # Always a new tensor: a compiled step would be compiled again for each layout of a view.
        return tensor.repeat_interleave(beam, 0)

    state, per_sentence = list(map(widen, state)), list(map(widen, memory.per_sentence))
    min_tokens, max_tokens, max_width, widths = map(widen, limits)
    least_widths = limits.least_widths()
    heads, is_word, labels = widen(batch.heads), widen(batch.mask), widen(batch.labels)
    choices = torch.arange(2, device=device)  # DELETE and KEEP are also the number of words that each adds
    tokens, width = torch.zeros_like(min_tokens), torch.zeros_like(min_tokens)
    first_rows = beam * torch.arange(sentences, device=device)[:, None]
    scores = torch.where(torch.arange(beam, device=device) == 0, 0.0, -torch.inf).repeat(sentences)

    for t in range(1, length):
        cues = network.cues(labels, heads, slice(t, t + 1))[:, 0]
        word = [widen(tensor[:, t]) for tensor in memory.per_word]
        gates = widen(memory.known[:, t]) + network.cue_gates(cues)
        state = step(network, state, gates, [*word, *per_sentence], [])
        logits = network.output(state[0]).float() + bias  # (B·K, 1)
        if memory.logits is not None:
            logits = logits + widen(memory.logits[:, t, None])

        tokens_after = tokens[:, None] + choices  # (B·K, 2)
        width_after = width[:, None] + choices * widths[:, t, None]
        owed = (min_tokens[:, None] - tokens_after).clamp(0, length - 1)
        least = least_widths[:, t].gather(1, owed.view(sentences, -1)).view_as(owed)
        allowed = (tokens_after <= max_tokens[:, None]) & (width_after + least <= max_width[:, None])

        log_probabilities = logsigmoid(torch.cat([-logits, logits], 1)) * is_word[:, t, None]
        extended = (scores[:, None] + log_probabilities).masked_fill(~allowed, -torch.inf)
        best, chosen = extended.view(sentences, -1).topk(beam)
        scores, cells = best.flatten(), (2 * first_rows + chosen).flatten()
        tokens, width = tokens_after.flatten()[cells], width_after.flatten()[cells]
        if beam > 1:
            labels, *state = (tensor[cells // 2] for tensor in (labels, *state))
        labels[:, t] = torch.where(cells % 2 == 1, KEEP, DELETE)
    return Decoded((labels[:, 1:] == KEEP).unflatten(0, (-1, beam)), scores.view(-1, beam), memory.log_heads)
