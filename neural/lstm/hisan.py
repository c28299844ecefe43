"""HiSAN: attention over dependency chains (Kamigaito et al. 2018, section 3). D is the set of orders."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn

from compsuite.core.options import Spelled, Within
from compsuite.neural.lstm.encoder_decoder import EncoderDecoder
from compsuite.neural.lstm.seq2seq import Memory, Seq2Seq, input_size, with_previous_state
from compsuite.neural.training.attention import AdditiveScore
from compsuite.neural.training.batches import Batch
from compsuite.neural.training.layers import Encoding
from compsuite.neural.training.settings import Settings


def _spell_orders(text: str) -> str:
    parts = [part.strip() for part in text.split("+")]
    if not all(part.isdecimal() and 1 <= int(part) <= 64 for part in parts):
        raise ValueError("join numbers from 1 to 64, as in 1+2+4")
    return "+".join(map(str, sorted(set(map(int, parts)))))


Orders = Annotated[str, Spelled(_spell_orders)]


@dataclass(kw_only=True, eq=False)
class ChainSettings(Settings):
    """An LSTM's settings, with the set of orders D and the weight λ of the head loss."""

    orders: Orders = "1+2+4"
    """The ancestors that are attended to: 1 is a word's parent, 2 its grandparent, and so on."""
    head_weight: Annotated[float, Within(ge=0)] = 0.1
    """The weight λ of the loss on the predicted tree. At 0, the parser's tree teaches it nothing."""

    @property
    def order_set(self) -> tuple[int, ...]:
        return tuple(map(int, self.orders.split("+")))


class HeadAttention(nn.Module):
    """Section 3.1: A[t, j], the probability that x_j is the head of x_t."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = AdditiveScore(2 * width, 2 * width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Return log A: (B, T, T)."""
        scores = self.score(self.score.keys(states), states)  # equation 4
        positions = torch.arange(mask.shape[1], device=mask.device)
        # Equation 6: no word is its own head, and the root's head is the root. So is the padding's.
        is_word = mask & (positions > 0)
        allowed = (is_word[:, :, None] & mask[:, None] & (positions[:, None] != positions)) | (positions == 0)
        return scores.masked_fill(~allowed, -torch.inf).log_softmax(-1)  # equation 3


def ancestor_attention(heads: Tensor, orders: Sequence[int]) -> Tensor:
    """Equation 5: A^d, the probability that x_j is the d-th ancestor of x_t. (B, T, T) gives (B, T, D, T)."""
    powers = [heads]
    while len(powers) < max(orders):
        powers.append(powers[-1] @ heads)
    return torch.stack([powers[order - 1].to(heads.dtype) for order in orders], 2)


def ancestor_states(ancestors: Tensor, states: Tensor) -> Tensor:
    """Equation 7: γ_{d,t} = Σ_j A^d[t, j] h_j over the words, so the root adds nothing: (B, T, D, 2H)."""
    return (ancestors.flatten(1, 2)[..., 1:] @ states[:, 1:]).unflatten(1, ancestors.shape[1:3])


class HiSANNetwork(Seq2Seq):
    """`base` with d′_t = [h_t; Ω_t; s_t] in place of d_t."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: ChainSettings) -> None:
        width = settings.width
        super().__init__(vocabulary_sizes, settings, input_size(settings) + 2 * width, 3 * width)
        self.orders = settings.order_set
        self.head_weight = settings.head_weight
        self.head_attention = HeadAttention(width)
        # W_c c_t and W_o d′_t are each split into the part that needs the decoder and the part that does not.
        self.summary_choice = nn.Linear(2 * width, 1 + len(self.orders))
        self.decoder_choice = nn.Linear(width, 1 + len(self.orders), bias=False)
        self.state_output = nn.Linear(2 * width, 1, bias=False)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        log_heads = self.head_attention(encoding.states, batch.mask)
        gamma = ancestor_states(ancestor_attention(log_heads.exp(), self.orders), encoding.states)
        return Memory(
            with_previous_state(encoding),
            encoding.backward_ends,
            self.state_output(encoding.states)[..., 0],
            per_word=[gamma],
            per_sentence=[self.summary_choice(encoding.summary)],
            log_heads=log_heads,
        )

    def read(self, s: Tensor, memory: Sequence[Tensor]) -> Tensor:
        """Section 3.3: selective attention over the orders, of which order 0 has γ = 0."""
        gamma, summary_choice = memory  # (B, D, 2H), (B, 1 + D)
        beta = (summary_choice + self.decoder_choice(s)).softmax(-1)  # equation 8
        omega = (beta[:, 1:, None] * gamma).sum(1, dtype=s.dtype)  # equation 9: (B, 2H)
        return torch.cat([omega, s], -1)


@dataclass(kw_only=True, eq=False)
class HiSAN(EncoderDecoder, ChainSettings):
    network_class = HiSANNetwork
    settings_class = ChainSettings
