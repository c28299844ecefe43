"""What passes between the runner and its workers."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from compsuite.core.budget import Budget
from compsuite.core.cache import cache_folder
from compsuite.core.sentence import Example, Mask, Sentence
from compsuite.matrix.caching.code import own_code
from compsuite.matrix.caching.notes import Note

if TYPE_CHECKING:
    from compsuite.matrix.workers.shipping import Parcel

StrPath = str | PathLike[str]
Cell = tuple[str, str, str, int]
"""Corpus, budget, system and seed."""


@dataclass(frozen=True)
class Conditions:
    """The settings that all systems of a run share. `id` tells its workers from those of other runs."""

    timeout: float
    fit_timeout: float
    device: str
    use_cache: bool
    backends: tuple[str, ...] = ()
    """The names of plug-in back ends."""
    code: str = field(default_factory=own_code)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Setup:
    """How to construct one system. `key` stands for everything that decides its fit or its outputs."""

    conditions: Conditions
    system: str
    parcels: tuple[Parcel, ...] = ()
    seed: int = 0
    key: str = ""
    device: str | None = None
    """The device and precision that are in the key."""
    traits: Traits = field(default_factory=lambda: Traits())
    dev: tuple[Example, ...] = ()
    """What to calibrate it on."""

    def checkpoint(self) -> Path | None:
        return cache_folder("checkpoints") / self.key if self.conditions.use_cache and self.key else None


@dataclass(frozen=True)
class Traits:
    """What a constructed system says about itself."""

    needs: frozenset[str] = frozenset()
    deterministic: bool = True
    honours_budget: bool = True
    oracle: bool = False
    batch_size: int = 1
    threads: str | None = None
    backend: str | None = None
    states_problems: bool = False
    saves: bool = False
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    """Every option but the seed, those left at their defaults too."""
    decode_options: frozenset[str] = frozenset()
    files: tuple[str, ...] = ()
    """The paths that its options and `depends_on` name."""
    declares_files: bool = False
    uses_torch: bool = False
    trained_on: tuple[str, ...] = ()
    """The corpora of the saved model that it is, or starts from."""


class Product(NamedTuple):
    """A saved model's archive or a pickled system, if there could be one, and the notes taken in making it."""

    content: bytes | None
    notes: frozenset[Note] = frozenset()


class TrainingData(NamedTuple):
    """The arguments of `pretrain` and `fit`. None means that the call is not made."""

    text: list[tuple[str, ...]] | None = None
    splits: tuple[list[Example], list[Example]] | None = None


class Item(NamedTuple):
    sentence: Sentence
    budget: Budget
    keep_attention: bool = False
    references: tuple[Mask, ...] = ()
    """Only for an oracle."""


class Output(NamedTuple):
    """One sentence's result. An output that is not a deletion has `words` in place of `keep`."""

    keep: Mask | None
    status: str = "heuristic"
    relaxed: bool = False
    objective: float | None = None
    backend: str | None = None
    seconds: float | None = None
    error: str | None = None
    attention: list[list[float]] | None = None
    bound: float | None = None
    nodes: int | None = None
    infeasible: int = 0
    words: tuple[str, ...] = ()
    notes: frozenset[Note] = frozenset()

    @classmethod
    def failure(
        cls, sentence: Sentence, error: str, seconds: float | None = None, status: str = "error"
    ) -> Output:
        return cls((False,) * len(sentence), status, seconds=seconds, error=error)
