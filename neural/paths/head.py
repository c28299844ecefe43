"""Scores on tokens and output bigrams from word vectors, trained as a conditional random field.

An output is a path from position 0 through the kept words to position n + 1, as in a `Problem`.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

RANK = 64


class PathScores(NamedTuple):
    """A `PathHead`'s scores for a batch."""

    log_odds: Tensor
    """The log-odds of keeping each word, judged on its own: (B, n)."""
    steps: Tensor
    """The score of going from position i straight to j, with j's token score in it: (B, n + 2, n + 2)."""


class PathHead(nn.Module):
    """The scores step(i, j) = token(j) + [j > i + 1] (leave(i, i + 1) + enter(j − 1, j) + q_i · k_j)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.ends = nn.Parameter(0.3 * torch.randn(2, size))
        self.singles = nn.Linear(size, 6)
        self.pairs = nn.Linear(size, 2 * RANK)

    def forward(self, words: Tensor, counts: Tensor) -> PathScores:
        """Score word vectors (B, n, size). `counts` has each sentence's length."""
        positions = torch.arange(words.shape[1] + 2, device=words.device)
        states = nn.functional.pad(words, (0, 0, 1, 1))
        states = torch.where((positions == 0)[:, None], self.ends[0], states)
        states = torch.where((positions == counts[:, None] + 1)[..., None], self.ends[1], states)
        singles = self.singles(states).float()
        alone, token, last_kept, first_dropped, last_dropped, first_kept = singles.unbind(-1)
        queries, keys = self.pairs(states).float().chunk(2, -1)
        leave = last_kept + first_dropped.roll(-1, 1)
        enter = first_kept + last_dropped.roll(1, 1)
        gaps = leave[:, :, None] + enter[:, None] + queries @ keys.mT / RANK**0.5
        return PathScores(alone[:, 1:-1], token[:, None] + gaps * (positions > positions[:, None] + 1))


def path_losses(scores: PathScores, keep: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Return −log P(reference path), and the cross-entropy of the words on their own. `keep` is (B, n)."""
    steps = scores.steps
    positions = torch.arange(steps.shape[1], device=steps.device)
    forward = steps.new_zeros(len(steps), 1)
    for j in range(1, len(positions)):
        forward = torch.cat([forward, (forward + steps[:, :j, j]).logsumexp(1, keepdim=True)], 1)
    log_partition = forward.gather(1, counts[:, None] + 1).sum()

    is_word = positions[1:-1] <= counts[:, None]
    on_path = nn.functional.pad(keep & is_word, (1, 1)) | (positions == counts[:, None] + 1)
    # MPS has no cummax in torch 2.5.
    previous = ((positions * on_path)[:, None] * (positions < positions[:, None])).amax(2)
    reference = steps.gather(1, previous[:, None])[:, 0].where(on_path, 0).sum()
    alone = nn.functional.binary_cross_entropy_with_logits(
        scores.log_odds, keep.float(), is_word.float(), reduction="sum"
    )
    return log_partition - reference, alone
