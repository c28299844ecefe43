"""Everything a user can set that decides a network's weights."""

import math
from dataclasses import dataclass, fields
from typing import Self

from compsuite.errors import CompsuiteError


@dataclass(kw_only=True, eq=False)
class Schedule:
    """What the training loop reads."""

    epochs: int | None = None
    batch: int | None = None
    learning_rate: float = 0.003
    clip: float = 5.0
    patience: int = 5
    mixed_precision: bool = True
    threads: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        self._require_positive("epochs", "batch", "learning_rate", "clip", "patience", "threads")
        if not 0 <= self.seed < 2**63:
            raise CompsuiteError(f"bad option seed={self.seed}: give a whole number from 0")

    def _require_positive(self, *names: str) -> None:
        for name in names:
            if (value := getattr(self, name)) is not None and not value > 0:
                raise CompsuiteError(f"bad option {name}={value}: give a number above 0")

    def _require_shares(self, *names: str) -> None:
        for name in names:
            if (share := getattr(self, name)) is not None and not 0 <= share < 1:
                raise CompsuiteError(f"bad option {name}={share}: give a share from 0 to below 1")

    def epochs_for(self, sentences: int) -> int:
        """The most epochs to train for: by default the paper's 30, and fewer on a large corpus."""
        return self.epochs or max(3, min(30, math.ceil(110_000 / sentences)))

    def batch_for(self, sentences: int) -> int:
        """Sentences in a batch: by default the paper's 16, and for speed up to 64 on a large corpus."""
        return self.batch or max(16, min(64, sentences // 400))

    def parts_for(self, sentences: int) -> int:
        """The parts of an epoch. Each ends with a look at dev and a checkpoint."""
        return 1

    @classmethod
    def taken_from(cls, other: "Schedule") -> Self:
        """Only this class's fields, out of an object that has more."""
        return cls(**{field.name: getattr(other, field.name) for field in fields(cls)})


@dataclass(kw_only=True, eq=False)
class Settings(Schedule):
    """Adds the sizes, with the defaults of Kamigaito et al. (2018, section 4)."""

    word_size: int = 100
    tag_size: int = 40
    relation_size: int = 40
    width: int = 100
    layers: int = 2
    min_count: int = 10
    dropout: float = 0.3
    word_dropout: float = 0.4

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require_positive("word_size", "tag_size", "relation_size", "width", "layers", "min_count")
        self._require_shares("dropout", "word_dropout")


@dataclass(kw_only=True, eq=False)
class ChainSettings(Settings):
    """Adds the set of orders D, written as in `1+2+4`, and the weight λ of the head loss."""

    orders: str = "1+2+4"
    head_weight: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        parts = [part.strip() for part in str(self.orders).split("+")]
        if not all(part.isdecimal() and 1 <= int(part) <= 64 for part in parts):
            raise CompsuiteError(f"bad option orders={self.orders}: join numbers from 1 to 64, as in 1+2+4")
        if not self.head_weight >= 0:
            raise CompsuiteError(f"bad option head_weight={self.head_weight}: give 0 or more")
        # One spelling for each setting, so that equal settings share a checkpoint.
        self.orders = "+".join(map(str, sorted(set(map(int, parts)))))
        self.head_weight = float(self.head_weight)

    @property
    def order_set(self) -> tuple[int, ...]:
        return tuple(map(int, self.orders.split("+")))
