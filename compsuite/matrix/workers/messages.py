"""What passes between the runner and its workers."""

from __future__ import annotations

import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.cache import cache_folder, digest
from compsuite.core.sentence import Example, Mask, Sentence
from compsuite.systems import registry
from compsuite.systems.models import ModelArchive
from compsuite.systems.parcels import Parcel
from compsuite.systems.sources import CORE, package_key

SENTENCES_WITH_ATTENTION = 5


def systems_code() -> tuple[str, str]:
    """Keys for compsuite's core, and for its networks."""
    return package_key(*CORE), package_key("neural")


def _environment() -> dict[str, str]:
    """The workers' variables. They keep outputs from depending on the number of jobs, or on the worker."""
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    return {name: os.environ.get(name, "1") for name in threads} | {"PYTHONHASHSEED": "0"}


class WorkerError(Exception):
    """A request that failed. `kind` is "error", "bad input" or "timeout"."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message


@dataclass(frozen=True, eq=False)
class Conditions:
    """The settings that all systems of a run share. `id` tells its workers from those of other runs."""

    timeout: float
    fit_timeout: float
    device: str
    use_cache: bool
    scratch: Path
    """The runner's folder for models that may not outlive the run."""
    backends: tuple[str, ...] = field(default_factory=lambda: tuple(registry.backends.added))
    """The names of plug-in back ends."""
    code: tuple[str, str] = field(default_factory=systems_code)
    environment: dict[str, str] = field(default_factory=_environment)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Traits:
    """What a constructed system says about itself."""

    needs: frozenset[str] = frozenset()
    deterministic: bool = False
    has_its_seed: bool = True
    """Whether its seed is fixed, by an option, a saved model or the user's own call of its constructor."""
    honours_budget: bool = True
    oracle: bool = False
    batch_size: int = 1
    scores_once: bool = False
    """Whether it scores a sentence once, and decodes that under each budget."""
    threads: str | None = None
    backends: tuple[str, ...] = ()
    """The back end that it solves with, and then any other that it names."""
    states_problems: bool = False
    saves: bool = False
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)
    """Every option but the seed, those left at their defaults too."""
    decode_options: frozenset[str] = frozenset()
    files: tuple[Path, ...] = ()
    """The paths in its `depends_on` and its back ends', and the options that are paths."""
    saved_model: Path | None = None
    uncacheable_plugins: tuple[str, ...] = ()
    """The user's code in it that does not say what it depends on."""
    is_neural: bool = False
    """Whether it or a base class is defined in the package `neural`."""
    uses_torch: bool = False
    trained_on: tuple[str, ...] = ()
    """What it had learned from before this run: the corpora of a saved model, or what it says itself."""
    language: str | None = None
    """The one language that it knows already, or "any"."""
    learned_from_text: bool = False
    """Whether it is a saved model whose references were not deletions."""


class TrainingData(NamedTuple):
    """The arguments of `pretrain` and `fit`. None means that the call is not made."""

    text: list[tuple[str, ...]] | None = None
    splits: tuple[list[Example], list[Example]] | None = None


class Item(NamedTuple):
    """A sentence to compress, with its limits."""

    sentence: Sentence
    budget: Budget
    keep_attention: bool = False
    references: tuple[Mask, ...] = ()
    """Empty unless the system is an oracle."""


@dataclass(frozen=True, eq=False)
class System:
    """A system as it was typed, with all that a worker needs to build it and to fit or load it."""

    conditions: Conditions
    name: str
    parcels: tuple[Parcel, ...] = ()
    traits: Traits = field(default_factory=Traits)
    error: WorkerError | None = None
    """Why it could not be built or fitted. Any task for it raises that."""
    learner: System | None = None
    """The system whose model it loads: itself, without its decode options."""
    device: str | None = None
    """The device and precision that are in its key."""
    seed: int = 0
    key: str = ""
    """A key for its code, options, files and device. It has no seed or training data until `keyed`."""
    model: ModelArchive | None = None
    training: TrainingData = field(default_factory=TrainingData)
    """What to fit it on, if it has no model."""
    dev: tuple[Example, ...] = ()
    """What to calibrate it on."""

    @property
    def is_cached(self) -> bool:
        return self.conditions.use_cache and not self.traits.uncacheable_plugins

    @property
    def checkpoint(self) -> Path | None:
        return cache_folder("checkpoints") / self.key if self.is_cached and self.key else None

    @property
    def inputs(self) -> list[Path]:
        """The user's files that it may read, which no output may replace."""
        sources = [path for parcel in self.parcels for path, _ in parcel.sources.values()]
        # A plug-in may take any text as a path. Unlike Path.is_file, this says no to one that is too long.
        texts = [os.path.expanduser(str(value)) for value in self.traits.options.values() if self.parcels]  # noqa: PTH111
        named = map(Path, filter(os.path.isfile, texts))
        return [*self.traits.files, *filter(None, [self.traits.saved_model]), *sources, *named]

    def keyed(self, seed: int, *more: str) -> System:
        """The system with this seed, and with the seed and `more` added to its key."""
        return replace(self, seed=seed, key=digest(self.key, seed, more))

    def needs(self, rule: BudgetRule) -> frozenset[str]:
        needs = self.traits.needs - {"train-if-free"}
        return needs | {"train"} if rule.kind == "free" and "train-if-free" in self.traits.needs else needs

    def items(
        self, name: str, budget: str, examples: Sequence[Example], limits: Sequence[Budget]
    ) -> list[Item]:
        """The items that it gets for the examples of the corpus `name`. Only an oracle's have references."""
        return [
            Item(
                example.sentence,
                replace(own, name=f"{name}/{example.id}/{budget}"),
                place < SENTENCES_WITH_ATTENTION,
                example.references if "references" in self.traits.needs else (),
            )
            for place, (example, own) in enumerate(zip(examples, limits))
        ]
