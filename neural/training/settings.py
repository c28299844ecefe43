"""Everything a user can set that decides a network's weights."""

import math
from dataclasses import dataclass, fields, replace
from typing import Annotated, Literal, Self

from compsuite.core.options import Count, Positive, Share, Within


@dataclass(kw_only=True, eq=False)
class TrainingSettings:
    """What the training loop reads."""

    epochs: Count | None = None
    batch: Count | None = None
    final_pairs: Annotated[int, Within(ge=0)] = 0
    learning_rate: Positive = 0.003
    clip: Positive = 5.0
    patience: Count = 5
    mixed_precision: bool = True
    threads: Count = 1
    seed: Annotated[int, Within(ge=0, lt=2**63)] = 0

    def epochs_for(self, sentences: int) -> int:
        """The most epochs to train for: by default the paper's 30 on a tiny corpus, and fewer on a larger one."""
        return self.epochs or max(2, min(30, round(250 / math.sqrt(sentences))))

    def batch_for(self, sentences: int) -> int:
        """Sentences in a batch: by default the paper's 16, and for speed up to 64 on a large corpus."""
        return self.batch or max(16, min(64, math.isqrt(sentences)))

    def parts_for(self, sentences: int) -> int:
        """The parts of an epoch. Each ends with a look at dev and a checkpoint."""
        return 1

    @classmethod
    def taken_from(cls, other: "TrainingSettings") -> Self:
        """Only this class's fields, out of an object that has more."""
        return cls(**{field.name: getattr(other, field.name) for field in fields(cls)})


@dataclass(kw_only=True, eq=False)
class Settings(TrainingSettings):
    """Adds the sizes, with the defaults of Kamigaito et al. (2018, section 4)."""

    word_size: Count = 100
    tag_size: Count = 40
    relation_size: Count = 40
    width: Count = 100
    layers: Count = 2
    min_count: Count = 10
    dropout: Share | None = None
    word_dropout: Share | None = None
    optimiser: Literal["muon", "adam"] = "muon"

    def for_corpus(self, sentences: int) -> Self:
        """With both dropouts set. A large corpus is seen few times, so by default it gets little of either."""
        dropout, word_dropout = (0.1, 0.2) if sentences >= 10_000 else (0.3, 0.4)
        return replace(
            self,
            dropout=dropout if self.dropout is None else self.dropout,
            word_dropout=word_dropout if self.word_dropout is None else self.word_dropout,
        )
