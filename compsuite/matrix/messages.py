"""What passes between the runner and its workers."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from compsuite.budget import Budget
from compsuite.matrix.fingerprint import own_code
from compsuite.sentence import Example, Mask, Sentence

if TYPE_CHECKING:
    from compsuite.matrix.shipping import Parcel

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
    code: str = field(default_factory=own_code)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Setup:
    """How to construct one system. `key` stands for everything that decides its fitted state."""

    conditions: Conditions
    system: str
    parcels: tuple[Parcel, ...] = ()
    seed: int = 0
    key: str = ""
    restore_from: str | None = None


@dataclass(frozen=True)
class Traits:
    """What a constructed system says about itself. `files` are the paths that its outputs depend on."""

    needs: frozenset[str] = frozenset()
    deterministic: bool = True
    honours_budget: bool = True
    oracle: bool = False
    batch_size: int = 1
    threads: str | None = None
    backend: str | None = None
    files: tuple[str, ...] = ()
    saves: bool = False
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    """Every option but the seed, those left at their defaults too."""


class Training(NamedTuple):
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
    words: tuple[str, ...] = ()

    @classmethod
    def failure(
        cls, sentence: Sentence, error: str, seconds: float | None = None, status: str = "error"
    ) -> Output:
        return cls((False,) * len(sentence), status, seconds=seconds, error=error)
