"""Additive attention (Bahdanau et al. 2015)."""

import torch
from torch import Tensor, nn

# About as many numbers as stay in a CPU's cache from one operation to the next.
_NUMBERS_AT_ONCE = 2**19


def float32_on_cpu(x: Tensor) -> Tensor:
    """Convert to float32 on a CPU, where bfloat16 slows everything but the product of two matrices."""
    return x.float() if x.is_cpu else x


class AdditiveScore(nn.Module):
    """g = vᵀ tanh(U key + W query), up to a constant that a softmax over keys removes.

    tanh x = 2σ(2x) − 1, and torch's sigmoid is five times faster than its tanh on some CPUs.
    """

    def __init__(self, key_size: int, query_size: int, width: int) -> None:
        super().__init__()
        self.key = nn.Linear(key_size, width)
        self.query = nn.Linear(query_size, width, bias=False)
        self.v = nn.Linear(width, 1, bias=False)

    def keys(self, states: Tensor) -> Tensor:
        """Return the part of the score that no query changes: (B, T, H)."""
        return 2 * float32_on_cpu(self.key(states))

    def forward(self, keys: Tensor, queries: Tensor) -> Tensor:
        """The scores of Q queries: (B, Q, T)."""
        queries = 2 * float32_on_cpu(self.query(queries))
        if queries.shape[1] == 1 or not keys.is_cpu:
            return self._scores(keys, queries)
        size = max(1, _NUMBERS_AT_ONCE // (queries.shape[1] * keys[0].numel()))
        return torch.cat(list(map(self._scores, keys.split(size), queries.split(size))))

    def _scores(self, keys: Tensor, queries: Tensor) -> Tensor:
        hidden = (keys[:, None] + queries[:, :, None]).sigmoid_()  # (B, Q, T, H)
        return 2 * hidden.flatten(0, 2).mv(self.v.weight[0]).view(hidden.shape[:3]).float()
