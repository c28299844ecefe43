"""SLAHAN: attention over ancestors and descendants (Kamigaito and Okumura 2020), on HiSAN's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from compsuite.neural.lstm.encoder_decoder import EncoderDecoder
from compsuite.neural.lstm.hisan import (
    ChainSettings,
    HeadAttention,
    Orders,
    ancestor_attention,
    ancestor_states,
)
from compsuite.neural.lstm.seq2seq import Memory, Seq2Seq, input_size
from compsuite.neural.training.batches import Batch
from compsuite.neural.training.layers import Encoding

_PRODUCTS_AT_ONCE = {"cpu": 2**19, "gpu": 2**27}


@torch.no_grad()
def _winners(weights: Tensor, states: Tensor) -> Tensor:
    """Find where weights[b, j, t] · states[b, j] is greatest over j, as j · T + t: (B, t, 2H).

    The (B, j, t, 2H) products are made for a few sentences at a time, so that they fit a CPU's cache or a GPU.
    """
    length = states.shape[1]
    size = max(1, _PRODUCTS_AT_ONCE["cpu" if states.is_cpu else "gpu"] // (length * states[0].numel()))
    cells = []
    for some_weights, some_states in zip(weights.split(size), states.split(size)):
        products = (some_weights[..., None] * some_states[:, :, None]).permute(0, 3, 1, 2)
        # Pooling finds the same positions as argmax, several times faster on a CPU.
        cells.append(nn.functional.max_pool2d(products, (length, 1), return_indices=True)[1][:, :, 0].mT)
    return torch.cat(cells)


def descendant_states(ancestors: Tensor, states: Tensor) -> Tensor:
    """Pool v_{d,t} = max_j A^d[j, t] h_j, for each element: (B, T, D, 2H). Only the winners carry a gradient.

    The root's row always offers 0 to a word, so the zeros of the padding's rows change nothing.
    """
    pooled = []
    for order in ancestors.to(states.dtype).unbind(2):  # (B, j, t)
        cells = _winners(order, states)
        winning = order.flatten(1).gather(1, cells.flatten(1)).view_as(cells)
        pooled.append(winning * states.gather(1, cells // states.shape[1]))
    return torch.stack(pooled, 2)


class SLAHANNetwork(Seq2Seq):
    """An encoder-decoder whose feed is o_t = tanh(W [s_t; h_t; Ω_t])."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: ChainSettings) -> None:
        width = settings.width
        super().__init__(vocabulary_sizes, settings, input_size(settings), width)
        self.orders = settings.order_set
        self.head_weight = settings.head_weight
        self.head_attention = HeadAttention(width)
        # W_q and W are each split into the part that needs the decoder and the part that does not.
        self.encoder_context = nn.Linear(4 * width, width)
        self.decoder_context = nn.Linear(width, width, bias=False)
        self.encoder_feed = nn.Linear(2 * width, width)
        self.decoder_feed = nn.Linear(3 * width, width, bias=False)
        # W^P_d for each order, and then W^C_d.
        self.order_keys = nn.ModuleList(nn.Linear(2 * width, width, bias=False) for _ in 2 * self.orders)
        self.gate = nn.Linear(5 * width, 2 * width)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        states = encoding.states
        log_heads = self.head_attention(states, batch.mask)
        ancestors = ancestor_attention(log_heads.exp(), self.orders)
        values = torch.cat([ancestor_states(ancestors, states), descendant_states(ancestors, states)], 2)
        keys = torch.stack([key(value) for key, value in zip(self.order_keys, values.unbind(2))], 2)
        context = self.encoder_context(torch.cat([encoding.summary[:, None].expand_as(states), states], -1))
        per_word = [
            values.unflatten(2, (2, -1)),
            keys.unflatten(2, (2, -1)),
            context,
            self.encoder_feed(states),
        ]
        return Memory(encoding.inputs, encoding.backward_ends, per_word=per_word, log_heads=log_heads)

    def read(self, s: Tensor, memory: Sequence[Tensor]) -> Tensor:
        values, keys, context, feed = memory  # (B, 2, D, 2H), (B, 2, D, H), (B, H), (B, H)
        q = (context + self.decoder_context(s)).tanh()
        weights = (keys * q[:, None, None]).sum(-1, keepdim=True).softmax(2)  # (B, 2, D, 1)
        parent, child = (weights * values).sum(2, dtype=s.dtype).unbind(1)  # μ^P and μ^C: (B, 2H)
        z = self.gate(torch.cat([parent, child, q], -1)).sigmoid()
        omega = torch.lerp(child, parent, z)
        return (feed + self.decoder_feed(torch.cat([s, omega], -1))).tanh()


@dataclass(kw_only=True, eq=False)
class SLAHAN(EncoderDecoder, ChainSettings):
    network_class = SLAHANNetwork
    settings_class = ChainSettings
    orders: Orders = "1+2+3+4"
