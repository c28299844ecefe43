"""Everything a user can set that decides a network's weights."""

import math
from dataclasses import dataclass, fields, replace
from typing import Annotated, Literal, Self

from compsuite.core.options import Count, Positive, Share, Within

_LEARNING_RATE = 0.003


@dataclass(kw_only=True, eq=False)
class TrainingSettings:
    """The settings that the training loop reads."""

    epochs: Count | None = None
    """The most passes over the training data. By default it is 250 / √(training sentences), from 2 to 30. A batch
    of k times the default size multiplies that by ∛k."""
    batch: Count | None = None
    """The sentences in a batch, or fewer if they pass 80 words. By default it is √(training sentences), from 16 to
    64."""
    final_pairs: Annotated[int, Within(ge=0)] = 0
    """The last epoch ends with this many pairs from the end of the training set."""
    learning_rate: Positive | None = None
    """The peak learning rate. By default it is 0.003, times √k for a batch of k times the default size. The rate
    rises over the first 3% of training, and then falls linearly to 0."""
    clip: Positive = 5.0
    """The largest norm that a gradient may have."""
    patience: Count = 5
    """Training stops after this many epochs without a lower dev loss."""
    mixed_precision: bool = True
    """Multiply in bfloat16 where the hardware can."""
    threads: Count = 1
    """The number of CPU threads for torch. It is fixed, so that `--jobs` changes no result."""
    seed: Annotated[int, Within(ge=0, lt=2**63)] = 0

    def batch_for(self, sentences: int) -> int:
        return self.batch or self._default_batch(sentences)

    def epochs_for(self, sentences: int) -> int:
        return self.epochs or round(self._default_epochs(sentences) * self._batch_ratio(sentences) ** (1 / 3))

    def learning_rate_for(self, sentences: int) -> float:
        return self.learning_rate or _LEARNING_RATE * math.sqrt(self._batch_ratio(sentences))

    def parts_for(self, sentences: int) -> int:
        """Return the number of parts of an epoch. Each ends with a look at dev and a checkpoint."""
        return 1

    def _default_batch(self, sentences: int) -> int:
        """Return the paper's 16, or for speed up to 64 on a large corpus."""
        return max(16, min(64, math.isqrt(sentences)))

    def _default_epochs(self, sentences: int) -> int:
        """Return the paper's 30 on a tiny corpus, and fewer on a larger one."""
        return max(2, min(30, round(250 / math.sqrt(sentences))))

    def _batch_ratio(self, sentences: int) -> float:
        """Return how many times fewer steps an epoch has than with the default batch, and at least 1."""
        return max(1, min(self.batch_for(sentences), sentences) / self._default_batch(sentences))

    @classmethod
    def taken_from(cls, other: "TrainingSettings") -> Self:
        """Copy this class's fields out of an object that has more."""
        return cls(**{field.name: getattr(other, field.name) for field in fields(cls)})


@dataclass(kw_only=True, eq=False)
class Settings(TrainingSettings):
    """The settings of an LSTM network, with the defaults of Kamigaito et al. (2018, section 4)."""

    word_size: Count = 100
    """The size of a word's embedding."""
    tag_size: Count = 40
    """The size of a part-of-speech tag's embedding."""
    relation_size: Count = 40
    """The size of a dependency relation's embedding."""
    width: Count = 100
    """The width of each LSTM, and of any attention."""
    layers: Count = 2
    """The number of layers in the encoder, and in the decoder."""
    min_count: Count = 10
    """A word that is seen less often in training counts as unknown."""
    dropout: Share | None = None
    """The dropout on each LSTM's input. By default it is 0.3, or 0.1 from 10,000 training sentences."""
    word_dropout: Share | None = None
    """The share of training words that are hidden. By default it is 0.4, or 0.2 from 10,000 training sentences."""
    optimiser: Literal["muon", "adam"] = "muon"
    """`muon` trains the hidden matrices with Muon (Jordan et al. 2024) and the rest with Adam, the word vectors at
    four times the rate. `adam` trains all alike."""

    def for_corpus(self, sentences: int) -> Self:
        """Return a copy with both dropouts set. A large corpus is seen few times, so it gets little of either."""
        dropout, word_dropout = (0.1, 0.2) if sentences >= 10_000 else (0.3, 0.4)
        return replace(
            self,
            dropout=dropout if self.dropout is None else self.dropout,
            word_dropout=word_dropout if self.word_dropout is None else self.word_dropout,
        )
