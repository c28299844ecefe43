"""From systems as typed to what the runner knows of them, by constructing each in a worker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from compsuite.core.budget import BudgetRule
from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError
from compsuite.core.progress import track
from compsuite.matrix.caching.code import library_versions
from compsuite.matrix.caching.notes import take_note
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.messages import Conditions, Setup, Traits
from compsuite.matrix.workers.pools import LocalPool
from compsuite.matrix.workers.process import WorkerError
from compsuite.matrix.workers.shipping import pack
from compsuite.systems import catalogue, registry
from compsuite.systems.specs import SystemSpec


@dataclass(frozen=True)
class System:
    """A system as typed. `error` is why it did not load.

    `fingerprint` covers its code, its options, its device and the files that it was constructed from. `learner`
    is the system whose saved model this one loads: itself, less its decode options.
    """

    setup: Setup
    fingerprint: str = ""
    learner: System | None = None
    error: str | None = None
    inputs: tuple[Path, ...] = ()
    """The user's files that it is known to read."""

    @property
    def traits(self) -> Traits:
        return self.setup.traits

    def needs(self, rule: BudgetRule) -> frozenset[str]:
        needs = self.traits.needs - {"train-if-free"}
        return needs | {"train"} if rule.kind == "free" and "train-if-free" in self.traits.needs else needs

    def seeds(self, count: int) -> Sequence[int]:
        return [self.traits.seed] if self.traits.deterministic else range(count)

    def keyed(self, seed: int, *more: str) -> Setup:
        return replace(self.setup, seed=seed, key=digest(self.fingerprint, seed, more))

    def record(self) -> dict[str, Any]:
        """This system's entry in the manifest."""
        names = ("honours_budget", "oracle", "deterministic", "threads", "options")
        record = {"name": SystemSpec.parse(self.setup.system).name, "fingerprint": self.fingerprint}
        return record | {name: getattr(self.traits, name) for name in names} | {"device": self.setup.device}


def inspect_systems(
    typed: Sequence[str], conditions: Conditions, pool: LocalPool, device: Callable[[], str]
) -> list[System]:
    """A bad name or option is refused now, before any long work. `device` is asked only if a system can use one."""
    for text in typed:
        registry.systems.require(SystemSpec.parse(text).name)
    packed = cache(pack)

    @cache
    def inspect(text: str, backend: str | None = None) -> System:
        spec = SystemSpec.parse(text)
        backends = [name for name in conditions.backends if name in (backend, *spec.options.values())]
        parcels = sum(
            (packed(registry.backends, name) for name in backends), packed(registry.systems, spec.name)
        )
        setup = Setup(conditions, text, parcels)
        sources = tuple(path for parcel in parcels for path, _ in parcel.sources.values())
        try:
            traits, notes = tasks.inspect(setup)
        except WorkerError as error:
            if error.kind == "bad input":
                raise CompsuiteError(error.message) from None
            return System(setup, error=f"could not be loaded: {error.message}", inputs=sources)
        if traits.backend in conditions.backends and traits.backend not in backends:
            return inspect(text, traits.backend)
        code = [conditions.code, library_versions(), *(parcel.key for parcel in parcels)]
        files = [take_note("tree", file).stamp for file in traits.files]
        # The store checks every note. With these in the key too, going back to an earlier version hits the cache.
        read = [note for note in notes if note.is_of_a_file]
        fingerprint = digest(code, spec.name, traits.options, files, sorted(note.stamp for note in read))
        inputs = (*map(Path, traits.files), *(Path(note.name) for note in read), *sources)
        return System(replace(setup, traits=traits), fingerprint, inputs=inputs)

    def with_learner(text: str) -> System:
        system, spec = inspect(text), SystemSpec.parse(text)
        if not (system.traits.saves and system.traits.needs & {"train", "train-if-free", "text"}):
            return system
        options = {
            key: value for key, value in spec.options.items() if key not in system.traits.decode_options
        }
        learner = inspect(str(SystemSpec(catalogue.FITTED_AS.get(spec.name, spec.name), options)))
        return replace(system, learner=learner, error=learner.error)

    def on_device(system: System) -> System:
        if not (system.traits.uses_torch or any(parcel.may_use_device() for parcel in system.setup.parcels)):
            return system
        learner = system.learner and on_device(system.learner)
        setup = replace(system.setup, device=device())
        return replace(system, setup=setup, fingerprint=digest(system.fingerprint, device()), learner=learner)

    futures = [pool.submit(with_learner, text) for text in typed]
    return [on_device(future.result()) for future in track(futures, "loading systems")]
