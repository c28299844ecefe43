"""The encoder-decoder of Kamigaito et al. (2018, section 2), which labels words from left to right.

The decoder's input at word t is [what is known of t; cues from earlier labels; the last step's feed].
A subclass says what those three are, and how the label is read from the decoder's state s_t.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor, nn

from compsuite.neural.lstm.network import Network, Prediction
from compsuite.neural.training.batches import Batch
from compsuite.neural.training.compiling import CompiledIfPossible
from compsuite.neural.training.layers import Encoding, dropout
from compsuite.neural.training.settings import Settings

LABELS = 3


class Memory(NamedTuple):
    """All that depends on no label, worked out for the whole sentence before the decoder's loop."""

    known: Tensor
    """The part of the decoder's input that is known beforehand: (B, T, ·)."""
    start: Sequence[Tensor]
    """Each decoder layer's first state: (B, H)."""
    logits: Tensor | None = None
    """The share of each word's log-odds that is known beforehand: (B, T)."""
    per_word: Sequence[Tensor] = ()
    """Each (B, T, ...); `read` gets the slice at its word."""
    per_sentence: Sequence[Tensor] = ()
    """Each (B, ...); `read` gets them whole."""
    log_heads: Tensor | None = None


State = list[Tensor]
"""The feed, and then each layer's hidden state and cell: all (B, ·)."""
Step = Callable[["Seq2Seq", State, Tensor, Sequence[Tensor], Sequence[Tensor]], State]


class Seq2Seq(Network):
    """The base of the encoder-decoders. Without `input_feeding`, the feed goes only to the output layer."""

    input_feeding = True

    def __init__(
        self, vocabulary_sizes: Sequence[int], settings: Settings, known: int, feed: int, cues: int = LABELS
    ) -> None:
        """`known`, `feed` and `cues` are the sizes of the three parts of the decoder's input."""
        super().__init__(vocabulary_sizes, settings)
        width = settings.width
        self.dropout = settings.dropout or 0.0
        self.known_gates = nn.Linear(known, 4 * width)
        self.cue_gates = nn.Linear(cues, 4 * width, bias=False)
        self.input_sizes = [feed if self.input_feeding else 0] + [width] * (settings.layers - 1)
        self.gates = nn.ModuleList(
            nn.Linear(size + width, 4 * width, bias=layer > 0) for layer, size in enumerate(self.input_sizes)
        )
        self.output = nn.Linear(feed, 1)

    def remember(self, batch: Batch, encoding: Encoding) -> Memory:
        raise NotImplementedError

    def read(self, s: Tensor, memory: Sequence[Tensor]) -> Tensor:
        """Return the feed of one step, from s_t (B, H) and the tensors of `per_word` and `per_sentence`."""
        return s

    def cues(self, labels: Tensor, heads: Tensor, words: slice) -> Tensor:
        """Return what each of these positions is told of the labels before it: the one-hot y_{t−1}."""
        previous = labels[:, words.start - 1 : words.stop - 1, None]
        return (previous == torch.arange(LABELS, device=labels.device)).float()

    def begin(self, batch: Batch) -> tuple[Memory, State]:
        """Return the memory, with `known` turned into its share of the first layer's gates, and the first state."""
        memory = self.remember(batch, self.encoder(batch))
        gates = self.known_gates(dropout(memory.known, self.dropout, self.training))
        state = [gates.new_zeros(len(gates), self.output.in_features)]
        for start in memory.start:
            state += [start.to(gates.dtype).clone(memory_format=torch.contiguous_format) for _ in range(2)]
        return memory._replace(known=gates), state

    def step(self, state: State, gates: Tensor, memory: Sequence[Tensor], noise: Sequence[Tensor]) -> State:
        """Run the LSTM stack and then `read` for one word. `noise` has each layer's dropout mask, or is empty."""
        below, following = state[0], []
        for layer, weights in enumerate(self.gates):
            hidden, cell = state[2 * layer + 1], state[2 * layer + 2]
            if self.input_sizes[layer]:
                hidden = torch.cat([below * noise[layer] if noise else below, hidden], -1)
            summed = weights(hidden) + gates if layer == 0 else weights(hidden)
            admit, forget, emit, _ = summed.sigmoid().chunk(4, -1)
            cell = torch.addcmul(forget * cell, admit, summed[:, -cell.shape[1] :].tanh())
            below = emit * cell.tanh()
            following += [below, cell]
        return [self.read(below, memory).to(below.dtype), *following]

    def stepper(self, device: torch.device) -> Step:
        """Return `step` as a function. It is compiled for CUDA, where launching its small kernels is the cost."""
        return _compiled_step() if device.type == "cuda" else Seq2Seq.step

    def forward(self, batch: Batch) -> Prediction:
        memory, state = self.begin(batch)
        cues = self.cues(batch.labels, batch.heads, slice(1, batch.labels.shape[1]))
        gates = memory.known[:, 1:] + self.cue_gates(cues)
        noise = [
            dropout(gates.new_ones(len(gates), size), self.dropout, True)
            for size in self.input_sizes
            if self.training
        ]
        step, feeds = self.stepper(gates.device), []
        # Indexing inside the loop would make every step's backward pass fill a whole (B, T, ·) tensor.
        for word_gates, *word in zip(gates.unbind(1), *(x.unbind(1)[1:] for x in memory.per_word)):
            state = step(self, state, word_gates, [*word, *memory.per_sentence], noise)
            feeds.append(state[0])
        logits = self.output(torch.stack(feeds, 1))[..., 0].float()
        if memory.logits is not None:
            logits = logits + memory.logits[:, 1:]
        return Prediction(logits, memory.log_heads)


def input_size(settings: Settings) -> int:
    """The size of e_t."""
    return settings.word_size + settings.tag_size + settings.relation_size


def with_previous_state(encoding: Encoding) -> Tensor:
    """[e_t; h_{t−1}]: (B, T, E + 2H). h_{t−1} is the part of the fed d_{t−1} that needs no decoder."""
    return torch.cat([encoding.inputs.to(encoding.states.dtype), encoding.states.roll(1, 1)], -1)


@cache
def _compiled_step() -> Step:
    return CompiledIfPossible(Seq2Seq.step)
