"""A pretrained encoder under a `PathHead`, and the schedule that fine-tunes it on a CPU."""

import math
from dataclasses import dataclass
from typing import Any, Self

from torch import Tensor, nn

from compsuite.errors import CompsuiteError
from compsuite.neural.layers import pick
from compsuite.neural.network import Trainable
from compsuite.neural.path_head import PathHead, PathScores, path_losses
from compsuite.neural.pretrained import PieceBatch, Windows
from compsuite.neural.settings import Schedule


@dataclass(kw_only=True, eq=False)
class TransformerSettings(Schedule):
    """Only the encoder's last `tuned_layers` layers are trained."""

    encoder: str = "FacebookAI/roberta-base"
    tuned_layers: int = 7
    batch: int | None = 16
    learning_rate: float = 1e-4
    threads: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("tuned_layers")

    def epochs_for(self, sentences: int) -> int:
        return self.epochs or min(4, math.ceil(20_000 / sentences))

    def parts_for(self, sentences: int) -> int:
        return math.ceil(sentences / 7_000)


class TransformerNetwork(Trainable):
    """A word's vector is that of its first piece. `dropout` switches on the encoder's own."""

    def __init__(self, pretrained: tuple[Any, Any], settings: TransformerSettings) -> None:
        super().__init__()
        self.encoder, tokeniser = pretrained
        self.windows = Windows.of(self.encoder, tokeniser)
        self.head = PathHead(self.encoder.config.hidden_size)
        self.dropout = False
        depth = self.encoder.config.num_hidden_layers
        stacks = [m for m in self.encoder.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
        if not stacks:
            raise CompsuiteError(
                f"{settings.encoder!r} has no stack of layers like BERT's; name another encoder"
            )
        self.encoder.requires_grad_(False)
        stacks[0][-settings.tuned_layers :].requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.train(mode and self.dropout)
        return self

    def forward(self, batch: PieceBatch) -> PathScores:
        words = pick(self.windows.run(self.encoder, batch), batch.first_pieces)
        return self.head(nn.functional.layer_norm(words, words.shape[-1:]), batch.counts)

    def losses(self, batch: PieceBatch) -> tuple[Tensor, Tensor]:
        path, alone = path_losses(self(batch), batch.keep, batch.counts)
        return path + alone, path + alone
