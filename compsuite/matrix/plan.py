"""From an experiment's systems to jobs: each job is one fitted system and the cells that it fills."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from compsuite import registry
from compsuite.budget import BudgetRule
from compsuite.cache import digest
from compsuite.errors import CompsuiteError
from compsuite.matrix import tasks
from compsuite.matrix.data import Dataset
from compsuite.matrix.fingerprint import digest_path, library_versions
from compsuite.matrix.messages import Cell, Conditions, Setup, Traits
from compsuite.matrix.pools import LocalPool
from compsuite.matrix.process import WorkerError
from compsuite.matrix.reads import drop_if_stale
from compsuite.matrix.shipping import pack
from compsuite.progress import track
from compsuite.specs import SystemSpec


@dataclass(frozen=True)
class System:
    """A system as typed. `fingerprint` covers its code, options and files; `error` is why it did not load."""

    setup: Setup
    traits: Traits
    fingerprint: str = ""
    error: str | None = None

    def needs(self, rule: BudgetRule) -> frozenset[str]:
        needs = self.traits.needs - {"train-if-free"}
        return needs | {"train"} if rule.kind == "free" and "train-if-free" in self.traits.needs else needs

    def fitted_on(self, teacher: Dataset, needs: frozenset[str], seed: int) -> Setup:
        """The setup for one fitted system, whose entries in the cache can from now on be trusted."""
        key = digest(self.fingerprint, seed, self.setup.conditions.device, teacher.training_key(needs))
        if self.setup.conditions.use_cache:
            drop_if_stale(key)
        return replace(self.setup, seed=seed, key=key)

    def record(self) -> dict[str, Any]:
        """This system's entry in the manifest."""
        traits = {
            name: getattr(self.traits, name)
            for name in ("honours_budget", "oracle", "deterministic", "threads", "options")
        }
        return {"name": SystemSpec.parse(self.setup.system).name, "fingerprint": self.fingerprint} | traits


@dataclass
class Job:
    system: System
    setup: Setup
    teacher: Dataset
    needs: frozenset[str]
    cells: dict[Cell, Dataset] = field(default_factory=dict)


def inspect_systems(typed: Sequence[str], conditions: Conditions, pool: LocalPool) -> list[System]:
    """Construct each system in a worker. A bad name or option is refused now, before any long work."""
    specs = [SystemSpec.parse(text) for text in typed]
    for spec in specs:
        registry.systems.require(spec.name)
    systems = {spec.name: pack(registry.systems, spec.name) for spec in specs}
    backends = {name: pack(registry.backends, name) for name in registry.backends.added}
    # A constructor may check its back end's name, so at this stage it gets them all.
    every_backend = tuple(parcel for parcels in backends.values() for parcel in parcels)
    setups = [Setup(conditions, text, systems[spec.name] + every_backend) for text, spec in zip(typed, specs)]
    futures = [pool.submit(tasks.inspect, setup) for setup in setups]
    found = []
    for spec, setup, future in track(list(zip(specs, setups, futures)), "loading systems"):
        try:
            traits = future.result()
        except WorkerError as error:
            if error.kind == "bad input":
                raise CompsuiteError(error.message) from None
            found.append(System(setup, Traits(), error=f"could not be loaded: {error.message}"))
            continue
        named = dict.fromkeys([traits.backend, *spec.options.values()])
        parcels = systems[spec.name] + tuple(p for name in named if name in backends for p in backends[name])
        files = [digest_path(Path(file)) for file in traits.files]
        code = [conditions.code, library_versions(), *(parcel.key for parcel in parcels)]
        found.append(
            System(replace(setup, parcels=parcels), traits, digest(code, spec.name, spec.options, files))
        )
    return found


def plan_jobs(
    systems: Sequence[System], datasets: Iterable[Dataset], budgets: Sequence[str], seeds: int
) -> tuple[list[Job], list[Cell]]:
    """The jobs, and all cells in table order. Cells that need the same fitted system share a job."""
    jobs: dict[tuple[str, str], Job] = {}
    cells = []
    for dataset in datasets:
        for budget in budgets:
            for system in systems:
                needs, typed = system.needs(BudgetRule.parse(budget)), system.setup.system
                dataset.teacher.require_training(typed, needs)
                dataset.split("test", parsed="parse" in needs)  # a missing parser is refused now
                for seed in [system.traits.seed] if system.traits.deterministic else range(seeds):
                    setup = system.fitted_on(dataset.teacher, needs, seed)
                    job = jobs.setdefault((typed, setup.key), Job(system, setup, dataset.teacher, needs))
                    cells.append((dataset.label, budget, typed, seed))
                    job.cells[cells[-1]] = dataset
    return list(jobs.values()), cells
