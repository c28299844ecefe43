"""The encoder-decoder baselines of Kamigaito et al. (2018, section 4)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from compsuite.neural.lstm.encoder_decoder import EncoderDecoder
from compsuite.neural.lstm.seq2seq import LABELS, Memory, Seq2Seq, input_size, with_previous_state
from compsuite.neural.training.attention import AdditiveScore, float32_on_cpu
from compsuite.neural.training.batches import KEEP, START, Batch
from compsuite.neural.training.layers import Encoding, pick
from compsuite.neural.training.settings import Settings


def _both_ends(encoding: Encoding) -> list[Tensor]:
    return [forward + backward for forward, backward in zip(encoding.forward_ends, encoding.backward_ends)]


class BiLSTMNetwork(Seq2Seq):
    """Filippova et al. (2015) with a bidirectional encoder: input [e_t; y_{t−1}], output from s_t."""

    input_feeding = False

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__(vocabulary_sizes, settings, input_size(settings), settings.width)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        return Memory(encoding.inputs, _both_ends(encoding))


class BiLSTM(EncoderDecoder):
    network_class = BiLSTMNetwork


class BiLSTMDepNetwork(Seq2Seq):
    """`BiLSTMNetwork` that also reads the parent's e_p(t), and whether the parent is deleted, kept or still to come."""

    input_feeding = False

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__(vocabulary_sizes, settings, 2 * input_size(settings), settings.width, 2 * LABELS)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        known = torch.cat([encoding.inputs, pick(encoding.inputs, batch.heads)], -1)
        return Memory(known, _both_ends(encoding))

    def cues(self, labels: Tensor, heads: Tensor, words: slice) -> Tensor:
        parents = heads[:, words]
        to_come = parents > torch.arange(words.start, words.stop, device=labels.device)
        # The root symbol counts as kept, which frees the value START to mean "still to come".
        fates = labels.gather(1, parents).masked_fill(parents == 0, KEEP).masked_fill(to_come, START)
        bits = fates[..., None] == torch.arange(LABELS, device=labels.device)
        return torch.cat([super().cues(labels, heads, words), bits.float()], -1)


class BiLSTMDep(EncoderDecoder):
    network_class = BiLSTMDepNetwork


class AttnNetwork(Seq2Seq):
    """Ordinary attention: d_t = [Σ_j a_tj h_j; s_t], with a_t = softmax_j(vᵀ tanh(U h_j + W s_t))."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        super().__init__(vocabulary_sizes, settings, input_size(settings), 3 * settings.width)
        self.score = AdditiveScore(2 * settings.width, settings.width, settings.width)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        per_sentence = (
            float32_on_cpu(encoding.states),
            self.score.keys(encoding.states),
            ~batch.mask[:, None],
        )
        return Memory(encoding.inputs, encoding.backward_ends, per_sentence=per_sentence)

    def read(self, s: Tensor, memory: Sequence[Tensor]) -> Tensor:
        states, keys, padding = memory  # (B, T, 2H), (B, T, H), (B, 1, T)
        weights = self.score(keys, s[:, None]).masked_fill(padding, -torch.inf).softmax(-1)
        return torch.cat([(weights.to(states.dtype).mT * states).sum(1).to(s.dtype), s], -1)


class Attn(EncoderDecoder):
    network_class = AttnNetwork


class BaseNetwork(Seq2Seq):
    """Equations 1 and 2: d_t = [h_t; s_t] gives the label, and is fed to the next step."""

    def __init__(self, vocabulary_sizes: Sequence[int], settings: Settings) -> None:
        width = settings.width
        super().__init__(vocabulary_sizes, settings, input_size(settings) + 2 * width, width)
        self.state_output = nn.Linear(2 * width, 1, bias=False)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        logits = self.state_output(encoding.states)[..., 0]
        return Memory(with_previous_state(encoding), encoding.backward_ends, logits)


class Base(EncoderDecoder):
    network_class = BaseNetwork
