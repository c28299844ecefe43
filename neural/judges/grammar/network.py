"""The judge's network, and the one form in which it reads a sentence."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from torch import Tensor, nn

from compsuite.neural.pretrained.adapters import adapt
from compsuite.neural.training.loop import Trainable

BUNDLED = Path(__file__).parents[2] / "bundled" / "grammar"
_SPELLINGS = {
    "[’‘]": "'",
    "-l[rsc]b-": "(",
    "-r[rsc]b-": ")",
    r"[\[{]": "(",
    r"[\]}]": ")",
    "''|[`\"“”]": " ",
    "-{2,}|[–—]": "—",
    "…": "...",
    r" (?=n ?' ?t\b)|(?<=\bcan) (?=not\b)|(?<=\b(?:gon|wan)) (?=na\b)|(?<=\bgot) (?=ta\b)": "",
    r"\W+$": "",
}


def plain_text(words: Sequence[str]) -> str:
    """Return the words in lower case, with every mark set apart, and without quotation marks or closing marks.

    So case, tokenisation and a closing stop cannot sway the judge.
    """
    text = " ".join(words).lower()
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    return " ".join(re.findall(r"\w+|\S", text))


class GrammarNetwork(Trainable):
    """An encoder with adapters on every layer, and a linear layer over the mean of its states."""

    def __init__(self, encoder: Any, rank: int) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False)
        adapt(encoder.encoder, rank)
        self.head = nn.Linear(encoder.config.hidden_size, 1)

    def train(self, mode: bool = True) -> Self:
        """Leave dropout off, since it slows a step and is no help in a single pass."""
        return super().train(False)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Map pieces (B, pieces) to each sentence's log-odds of being whole: (B,)."""
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))[:, 0].float()

    def losses(self, batch: Tensor) -> tuple[Tensor, Tensor]:
        ids, whole, mask = batch
        loss = nn.functional.binary_cross_entropy_with_logits(
            self(ids, mask), whole[:, 0].float(), reduction="sum"
        )
        return loss, loss
