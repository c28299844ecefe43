"""What passes between the runner and its workers."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.core.budget import Budget
from compsuite.core.cache import cache_folder
from compsuite.core.sentence import Example, Mask, Sentence
from compsuite.systems.parcels import Parcel
from compsuite.systems.sources import CORE, package_key


def systems_code() -> tuple[str, str]:
    """Keys for compsuite's core, and for its networks."""
    return package_key(*CORE), package_key("neural")


@dataclass(frozen=True)
class Conditions:
    """The settings that all systems of a run share. `id` tells its workers from those of other runs."""

    timeout: float
    fit_timeout: float
    device: str
    use_cache: bool
    backends: tuple[str, ...] = ()
    """The names of plug-in back ends."""
    code: tuple[str, str] = field(default_factory=systems_code)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Traits:
    """What a constructed system says about itself."""

    needs: frozenset[str] = frozenset()
    deterministic: bool = False
    runs_once: bool = True
    """Whether it is deterministic, or has its one seed already."""
    honours_budget: bool = True
    oracle: bool = False
    batch_size: int = 1
    threads: str | None = None
    backends: tuple[str, ...] = ()
    """The back end that it solves with, and then any other that it names."""
    states_problems: bool = False
    saves: bool = False
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    """Every option but the seed, those left at their defaults too."""
    decode_options: frozenset[str] = frozenset()
    files: tuple[str, ...] = ()
    """The paths that its options and `depends_on` name."""
    declares_files: bool = False
    is_neural: bool = False
    """Whether it stands on the package `neural`."""
    uses_torch: bool = False
    trained_on: tuple[str, ...] = ()
    """What it had learned from before this run: the corpora of a saved model, or what it says itself."""
    language: str | None = None
    """The one language that it knows already, or "any"."""
    learned_from_text: bool = False
    """Whether it is a saved model whose references were not deletions."""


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
    traits: Traits = field(default_factory=Traits)
    dev: tuple[Example, ...] = ()
    """What to calibrate it on."""

    @property
    def unvouched(self) -> list[str]:
        """The user's code in it that does not say what it depends on. Its results then last for one run."""
        declared = self.traits.declares_files
        return [p.name for p in self.parcels if not (p.vouched or (declared and p.kind == "system"))]

    def checkpoint(self) -> Path | None:
        return cache_folder("checkpoints") / self.key if self.conditions.use_cache and self.key else None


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
