"""Beam search over labels, of which greedy decoding is the width 1. It never breaks a budget.

A search is a sentence under a budget. There are S of them, each with K hypotheses. The network runs on their P
prefixes: a prefix is a sentence with its labels so far, and the searches of one sentence share most of theirs.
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
from compsuite.neural.training.batches import KEEP, Batch, to_device

_UNLIMITED = 2**40
# A beam holds only the top of the distribution, so its weights are flattened.
_TEMPERATURE = 1.5


class Limits(NamedTuple):
    """The searches' budgets. One without a character limit has widths of 0."""

    min_tokens: Tensor
    """(S,)."""
    max_tokens: Tensor
    """(S,)."""
    max_width: Tensor
    """(S,)."""
    widths: Tensor
    """(S, T). The root and the padding are too wide for any limit."""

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
        """Return, at [s, t, k], the least width of k words after position t, or too much if there are fewer."""
        positions = torch.arange(self.widths.shape[1], device=self.widths.device)
        later = self.widths[:, None].masked_fill(positions <= positions[:, None], _UNLIMITED)
        narrowest = later.sort(-1).values
        return narrowest.cumsum(-1) - narrowest


class Decoded(NamedTuple):
    """The result of a beam search."""

    beam: Tensor
    """The masks found, the likeliest first: (S, K, n), false in the padding."""
    scores: Tensor
    """Their log-probabilities: (S, K). A place that the beam could not fill has −∞."""
    log_heads: Tensor | None

    @property
    def keep(self) -> Tensor:
        return self.beam[:, 0]

    def consensus(self) -> Tensor:
        """The mask with the highest expected token F1 against the beam's masks: (S, n)."""
        counts = self.beam.sum(2)
        shared = (self.beam[:, :, None] & self.beam[:, None]).sum(3)
        f1 = 2 * shared / (counts[:, :, None] + counts[:, None]).clamp(min=1)
        expected = (f1 * (self.scores / _TEMPERATURE).softmax(1)[:, None]).sum(2)
        best = expected.masked_fill(self.scores == -torch.inf, -1).argmax(1)
        return self.beam[torch.arange(len(best), device=best.device), best]


def decode(
    network: Seq2Seq, batch: Batch, rows: Tensor, limits: Limits, beam: int = 1, bias: float = 0.0
) -> Decoded:
    """Search for the most probable labels. A label is forbidden if no way to finish after it meets the budget.

    `rows` has each search's row in the batch. `bias` is added to each word's log-odds of being kept.
    """
    length, device = batch.mask.shape[1], batch.mask.device
    memory, state = network.begin(batch)
    step, least_widths = network.stepper(device), limits.least_widths()
    sentences, prefixes = _distinct(rows[:, None].expand(-1, beam))  # (P,) and (S, K)
    labels, *state = take([batch.labels, *state], sentences)
    choices = torch.arange(2, device=device)  # DELETE and KEEP are also the number of words that each adds
    tokens, width = torch.zeros_like(prefixes), torch.zeros_like(prefixes)
    scores = torch.where(torch.arange(beam, device=device) == 0, 0.0, -torch.inf).expand_as(prefixes)

    for t in range(1, length):
        known, is_word, *word = take(
            [x[:, t] for x in (memory.known, batch.mask, *memory.per_word)], sentences
        )
        heads, *whole = take([batch.heads, *memory.per_sentence], sentences)
        gates = known + network.cue_gates(network.cues(labels, heads, slice(t, t + 1))[:, 0])
        state = step(network, state, gates, [*word, *whole], [])
        logits = network.output(state[0]).float() + bias  # (P, 1)
        if memory.logits is not None:
            logits = logits + memory.logits[sentences, t, None]
        log_probabilities = logsigmoid(torch.cat([-logits, logits], 1)) * is_word[:, None]

        longer = (2 * prefixes[..., None] + choices).flatten(1)  # (S, 2K)
        tokens_after = (tokens[..., None] + choices).flatten(1)
        width_after = (width[..., None] + choices * limits.widths[:, t, None, None]).flatten(1)
        owed = (limits.min_tokens[:, None] - tokens_after).clamp(0, length - 1)
        least = width_after + least_widths[:, t].gather(1, owed)
        allowed = (tokens_after <= limits.max_tokens[:, None]) & (least <= limits.max_width[:, None])

        extended = (scores[..., None] + log_probabilities[prefixes]).flatten(1)
        scores, chosen = extended.masked_fill(~allowed, -torch.inf).topk(beam)
        chosen = chosen.where(scores > -torch.inf, chosen[:, :1])  # an unfilled place costs no prefix
        tokens, width = tokens_after.gather(1, chosen), width_after.gather(1, chosen)
        kept, prefixes = _distinct(longer.gather(1, chosen))
        sentences, labels, *state = take([sentences, labels, *state], kept // 2)
        labels[:, t] = kept % 2
    return Decoded(labels[prefixes, 1:] == KEEP, scores, memory.log_heads)


def take(tensors: Sequence[Tensor], rows: Tensor) -> list[Tensor]:
    """These rows of each tensor. They are copies: a compiled step would be compiled again for each layout of a view."""
    return [tensor.index_select(0, rows) for tensor in tensors]


def _distinct(numbers: Tensor) -> tuple[Tensor, Tensor]:
    """The different numbers, and each one's place among them. A GPU keeps the repeats, so that the host never waits."""
    if numbers.is_cpu:
        return numbers.unique(return_inverse=True)
    return numbers.flatten(), torch.arange(numbers.numel(), device=numbers.device).view(numbers.shape)
