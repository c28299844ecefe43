"""From systems as typed to what the runner knows of them, by constructing each in a worker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.cache import digest, digest_files
from compsuite.core.errors import CompsuiteError
from compsuite.core.progress import track
from compsuite.core.sentence import Example
from compsuite.matrix.data import Dataset
from compsuite.matrix.machine import library_versions
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Conditions, Item, Setup, Traits
from compsuite.matrix.workers.pools import LocalPool
from compsuite.matrix.workers.process import WorkerError
from compsuite.results.manifest import UNKNOWN, UNTRAINED, Row, Training
from compsuite.systems import catalogue, registry
from compsuite.systems.parcels import pack
from compsuite.systems.specs import SystemSpec, is_among

SENTENCES_WITH_ATTENTION = 5


@dataclass(frozen=True)
class System:
    """A system as typed. `error` is why it did not load.

    `fingerprint` covers its code, its options, its device and the files that it names. `learner` is the system
    whose saved model this one loads: itself, less its decode options.
    """

    setup: Setup
    fingerprint: str = ""
    learner: System | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        return self.setup.system

    @property
    def traits(self) -> Traits:
        return self.setup.traits

    @property
    def inputs(self) -> list[Path]:
        """The user's files that it is known to read."""
        parcels = self.setup.parcels
        named = [*self.traits.files, *(file for parcel in parcels for file in parcel.files)]
        return [*map(Path, named), *(path for parcel in parcels for path, _ in parcel.sources.values())]

    def needs(self, rule: BudgetRule) -> frozenset[str]:
        needs = self.traits.needs - {"train-if-free"}
        return needs | {"train"} if rule.kind == "free" and "train-if-free" in self.traits.needs else needs

    def items(
        self, name: str, budget: str, examples: Sequence[Example], limits: Sequence[Budget]
    ) -> list[Item]:
        """What it is given of each example of the corpus `name`. Only an oracle gets the references."""
        return [
            Item(
                example.sentence,
                replace(own, name=f"{name}/{example.id}/{budget}"),
                place < SENTENCES_WITH_ATTENTION,
                example.references if "references" in self.traits.needs else (),
            )
            for place, (example, own) in enumerate(zip(examples, limits))
        ]

    def samples(self, rule: BudgetRule, size: int | None) -> bool:
        """Whether it learns from a sample, which another seed would draw otherwise."""
        return size is not None and "train" in self.needs(rule)

    def seeds(self, count: int, sampled: bool = False) -> Sequence[int]:
        once = "seed" in SystemSpec.parse(self.name).options if sampled else self.traits.runs_once
        return [self.traits.seed] if once else range(count)

    def keyed(self, seed: int, *more: str) -> Setup:
        return replace(self.setup, seed=seed, key=digest(self.fingerprint, seed, more))

    def row(self, dataset: Dataset, budget: str, size: int | None) -> Row:
        """Its entry in the manifest."""
        size = size if self.samples(rule := BudgetRule.parse(budget), size) else None
        return Row(
            corpus=dataset.label,
            budget=budget,
            name=self.name,
            variant=str(size or ""),
            origin="run",
            training=self._training(dataset.teacher, self.needs(rule)).but(size=size),
            fingerprint=self.fingerprint,
            code={parcel.name: parcel.key for parcel in self.setup.parcels},
            deterministic=self.traits.deterministic and not size,
            device=self.setup.device,
            **{
                name: getattr(self.traits, name)
                for name in ("honours_budget", "oracle", "threads", "options")
            },
        )

    def _training(self, teacher: Dataset, needs: frozenset[str]) -> Training:
        """The user's own system may have learned from anything, unless it is fitted here or says so."""
        here = [teacher.label] if needs & {"train", "text"} else [f"{teacher.label} dev"] * ("dev" in needs)
        if parts := list(dict.fromkeys([*self.traits.trained_on, *here])):
            return Training(data=" + ".join(parts), hash=teacher.key("train") if "train" in needs else None)
        return UNKNOWN if any(parcel.kind == "system" for parcel in self.setup.parcels) else UNTRAINED


def inspect_systems(
    typed: Sequence[str], conditions: Conditions, pool: LocalPool, device: Callable[[], str]
) -> list[System]:
    """A bad name or option is refused now, before any long work. `device` is asked only if a system can use one."""
    for text in typed:
        registry.systems.require(SystemSpec.parse(text).name)
    packed = cache(pack)

    @cache
    def inspect(text: str, used: tuple[str, ...] = ()) -> System:
        spec = SystemSpec.parse(text)
        backends = [name for name in conditions.backends if name in (*used, *spec.options.values())]
        parcels = sum(
            (packed(registry.backends, name) for name in backends), packed(registry.systems, spec.name)
        )
        setup = Setup(conditions, text, parcels)
        try:
            traits = tasks.inspect(setup)
        except WorkerError as error:
            if error.kind == "bad input":
                raise CompsuiteError(error.message) from None
            return System(setup, error=f"could not be loaded: {error.message}")
        if set(traits.backends) & set(conditions.backends) - set(backends):
            return inspect(text, traits.backends)
        core, neural = conditions.code
        code = [core, traits.is_neural and neural, library_versions(), *(parcel.key for parcel in parcels)]
        files = [digest_files(Path(file)) for file in (*traits.files, *(f for p in parcels for f in p.files))]
        # A plug-in may read `device` before it has imported torch.
        fingerprint = digest(code, spec.name, traits.options, files, bool(parcels) and conditions.device)
        return System(replace(setup, traits=traits), fingerprint)

    def with_learner(text: str) -> System:
        system, spec = inspect(text), SystemSpec.parse(text)
        if not (system.traits.saves and system.traits.needs & {"train", "train-if-free", "text"}):
            return system
        options = {
            key: value
            for key, value in spec.options.items()
            if not is_among(key, system.traits.decode_options)
        }
        learner = inspect(str(SystemSpec(catalogue.FITTED_AS.get(spec.name, spec.name), options)))
        return replace(system, learner=learner, error=learner.error)

    def on_device(system: System) -> System:
        if not system.traits.uses_torch:
            return system
        learner = system.learner and on_device(system.learner)
        setup = replace(system.setup, device=device())
        return replace(system, setup=setup, fingerprint=digest(system.fingerprint, device()), learner=learner)

    futures = [pool.submit(with_learner, text) for text in typed]
    return [on_device(future.result()) for future in track(futures, "loading systems")]
