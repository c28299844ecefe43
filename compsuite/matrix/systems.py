"""From systems as typed to what the runner knows of them, by building each in a worker."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from compsuite.core.budget import BudgetRule
from compsuite.core.cache import digest, digest_files
from compsuite.core.errors import CompsuiteError
from compsuite.core.progress import track
from compsuite.core.spec import Spec
from compsuite.matrix.data import Dataset
from compsuite.matrix.machine import library_versions
from compsuite.matrix.plan import sample_size
from compsuite.matrix.workers import tasks, traits
from compsuite.matrix.workers.building import describe_device
from compsuite.matrix.workers.messages import Conditions, System, WorkerError
from compsuite.matrix.workers.pools import LocalPool, Pool
from compsuite.results.manifest import UNKNOWN, UNTRAINED, RowRecord, Training
from compsuite.systems import catalogue, registry
from compsuite.systems.parcels import pack
from compsuite.systems.specs import is_among


def inspect_systems(
    typed: Sequence[str], conditions: Conditions, pool: LocalPool, device: Callable[[], str]
) -> list[System]:
    """Build each system in a worker to learn its traits, so that a bad name or option is refused before any long work.

    `device` is called only if a system uses torch.
    """
    for text in typed:
        registry.systems.require(Spec.parse(text).name)
    packed = cache(pack)

    @cache
    def inspect(text: str, used: tuple[str, ...] = ()) -> System:
        spec = Spec.parse(text)
        backends = [name for name in conditions.backends if name in (*used, *spec.options.values())]
        parcels = [packed(registry.systems, spec.name)] if spec.name in registry.systems.added else []
        system = System(conditions, text, (*parcels, *(packed(registry.backends, name) for name in backends)))
        try:
            system = replace(system, traits=tasks.call(system, traits.inspect))
        except WorkerError as error:
            if error.kind == "bad input":
                raise CompsuiteError(error.message) from None
            return replace(system, error=error)
        if set(system.traits.backends) & set(conditions.backends) - set(backends):
            return inspect(text, system.traits.backends)
        return replace(system, key=_key(system))

    def with_learner(text: str) -> System:
        system, spec = inspect(text), Spec.parse(text)
        if not (system.traits.saves and system.traits.needs & {"train", "train-if-free", "text"}):
            return system
        options = {k: v for k, v in spec.options.items() if not is_among(k, system.traits.decode_options)}
        learner = inspect(str(Spec(catalogue.FITTED_AS.get(spec.name, spec.name), options)))
        uncacheable = (*system.traits.uncacheable_plugins, *learner.traits.uncacheable_plugins)
        system = replace(system, traits=replace(system.traits, uncacheable_plugins=uncacheable))
        return replace(system, error=learner.error) if learner.error else replace(system, learner=learner)

    def on_device(system: System) -> System:
        if not system.traits.uses_torch:
            return system
        learner = system.learner and on_device(system.learner)
        return replace(system, device=device(), key=digest(system.key, device()), learner=learner)

    futures = [pool.submit(with_learner, text) for text in typed]
    return [on_device(future.result()) for future in track(futures, "loading systems")]


def device_of(conditions: Conditions, pool: Pool) -> str:
    """The device and precision that the pool's workers give a network."""
    try:
        return pool.submit(tasks.call, System(conditions, "device"), function=describe_device).result()
    except WorkerError as error:
        raise CompsuiteError(error.message) from None


def _key(system: System) -> str:
    """A key for a system's code, its options and the files that it declares."""
    conditions, own, (core, neural) = system.conditions, system.traits, system.conditions.code
    code = [core, neural if own.is_neural else None, library_versions()]
    # An object with no version could hold anything, so its key is this run's alone.
    plugins = [p.version_key or (conditions.id if p.pickled else p.source_key) for p in system.parcels]
    device = conditions.device if plugins else None  # a plug-in may read it before it has imported torch
    files = [digest_files(path) for path in (*own.files, own.saved_model) if path]
    return digest(code, plugins, device, Spec.parse(system.name).name, own.options, files)


def manifest_row(system: System, dataset: Dataset, budget: str, size: int | None) -> RowRecord:
    own, size = system.traits, sample_size(system, budget, size)
    training = _training(system, dataset.training_dataset, system.needs(BudgetRule.parse(budget)))
    return RowRecord(
        corpus=dataset.label,
        budget=budget,
        name=system.name,
        origin="run",
        training=training.but(size=size),
        fingerprint=system.key,
        code={parcel.name: parcel.source_key for parcel in system.parcels},
        deterministic=own.deterministic and not size,
        device=system.device,
        **{name: getattr(own, name) for name in ("honours_budget", "oracle", "threads", "options")},
    )


def _training(system: System, dataset: Dataset, needs: frozenset[str]) -> Training:
    """What a system learned from. For a plug-in that is unknown, unless it is fitted here or says so itself."""
    corpora = list(system.traits.trained_on)
    if needs & {"train", "text"}:
        corpora.append(dataset.label)
    elif "dev" in needs:
        corpora.append(f"{dataset.label} dev")
    if corpora:
        key = dataset.key("train") if "train" in needs else None
        return Training(data=" + ".join(dict.fromkeys(corpora)), hash=key)
    return UNKNOWN if any(parcel.kind == "system" for parcel in system.parcels) else UNTRAINED
