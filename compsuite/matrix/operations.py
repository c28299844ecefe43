"""What runs inside a worker process: all calls to a system's own code are here."""

import math
import os
import pickle
import pkgutil
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle

from compsuite import catalogue, models
from compsuite.cache import cache_folder
from compsuite.compressor import FAILURES, Compression, Compressor
from compsuite.errors import CompsuiteError
from compsuite.matrix.messages import Item, Output, Setup, Training, Traits
from compsuite.matrix.reads import watch_reads
from compsuite.matrix.worker import explain
from compsuite.specs import SystemSpec, parameters

_system: Compressor


def _install(setup: Setup) -> None:
    if setup.parcels and setup.key and setup.conditions.use_cache:
        watch_reads(setup.key)
    for parcel in setup.parcels:
        parcel.install()


def _construct(setup: Setup) -> tuple[Compressor, Path | None]:
    _install(setup)
    system, saved = models.construct(SystemSpec.parse(setup.system), setup.seed)
    return _configure(system, setup), Path(setup.restore_from) if setup.restore_from else saved


def _configure(system: Compressor, setup: Setup) -> Compressor:
    """Set what the runner decides. An option of the same name stays as the constructor left it."""
    conditions = setup.conditions
    cache = cache_folder("checkpoints") if conditions.use_cache else None
    options, _ = parameters(type(system))
    for name, value in {"timeout": conditions.timeout, "device": conditions.device, "cache": cache}.items():
        if name not in options:
            setattr(system, name, value)
    return system


def check_device(name: str) -> Iterator[None]:
    pkgutil.resolve_name(catalogue.DEVICE_RESOLVER)(name)
    yield None


def inspect(setup: Setup) -> Iterator[Traits]:
    system, saved = _construct(setup)
    typed = SystemSpec.parse(setup.system).options
    batched = (
        type(system).compress_batch is not Compressor.compress_batch and "references" not in system.needs
    )
    defaults = [p.default for name, p in parameters(type(system))[0].items() if name not in typed]
    backend = getattr(system, "backend", None)
    yield Traits(
        needs=frozenset(system.needs) & {"parse", "references"} if saved else frozenset(system.needs),
        deterministic=bool(system.deterministic or saved or "seed" in typed),
        honours_budget=bool(system.honours_budget),
        oracle=bool(system.oracle) or "references" in system.needs,
        batch_size=max(1, int(system.batch_size)) if batched else 1,
        threads=str(getattr(system, "threads", os.environ.get("OMP_NUM_THREADS"))),
        backend=backend if isinstance(backend, str) else None,
        files=(*_paths_in([*typed.values(), *defaults]), *map(str, system.depends_on)),
        saves=models.can_save(system),
        seed=int(system.seed),
        options={
            name: value if isinstance(value, bool | int | float | None) else str(value)
            for name, p in parameters(type(system))[0].items()
            if name != "seed"
            for value in [typed.get(name, p.default)]
        },
    )


def _paths_in(values: Sequence[Any]) -> Iterator[str]:
    """The files and folders that options name, whole or as a word of a command line."""
    for text in (str(value) for value in values if isinstance(value, str | Path)):
        words = [text]
        with suppress(ValueError):
            words += shlex.split(text)
        for word in dict.fromkeys(map(os.path.expanduser, words)):
            # Unlike Path.exists, this says no to a text that is too long to be a path.
            if word.strip("./") and os.path.exists(word):  # noqa: PTH110
                yield word


def prepare(setup: Setup, training: Training) -> Iterator[bytes | None]:
    """Load or fit the system. Yields it as a message for other workers, or None if each must prepare its own."""
    global _system
    _system, saved = _construct(setup)
    blank = _pickled(_system)
    if saved:
        models.restore(_system, saved)
    elif training != Training():
        _system = _fit_or_restore(_system, setup, training)
    _warm_up(_system)
    fitted = _pickled(_system)
    # If fitting left the instance unchanged, what it learned lies elsewhere and would not travel with it.
    yield None if fitted == blank and training != Training() else fitted


def _warm_up(system: Compressor) -> None:
    if "parse" in system.needs:
        import_module("networkx")  # or the first sentence's tree would, inside that sentence's time
    system.warm_up()


def _fit_or_restore(system: Compressor, setup: Setup, training: Training) -> Compressor:
    entry = (
        cache_folder("models") / setup.key if setup.conditions.use_cache and models.can_save(system) else None
    )
    if entry and entry.exists():
        try:
            models.restore(system, entry)
            return system
        except CompsuiteError:
            system, _ = _construct(setup)
    if training.text is not None:
        system.pretrain(training.text)
    if training.splits is not None:
        system.fit(*training.splits)
    if entry:
        with suppress(Exception):  # a model that cannot be cached is still fitted
            models.save_model(system, SystemSpec.parse(setup.system), entry, {})
    return system


def _pickled(system: Compressor) -> bytes | None:
    try:
        message: bytes = cloudpickle.dumps(system)
        pickle.loads(message)
    except Exception:
        return None
    return message


def adopt(setup: Setup, message: bytes) -> Iterator[None]:
    """Take over a system that another worker prepared."""
    global _system
    _install(setup)
    _system = _configure(pickle.loads(message), setup)
    _warm_up(_system)
    yield None


def save(setup: Setup, folder: Path, about: dict[str, Any]) -> Iterator[None]:
    models.save_model(_system, SystemSpec.parse(setup.system), folder, about)
    yield None


def compress(items: Sequence[Item], batch_size: int) -> Iterator[list[Output]]:
    """Yield the outputs batch by batch. An exception in a batch of several is left to the runner."""
    for first in range(0, len(items), batch_size):
        batch = items[first : first + batch_size]
        sentences, budgets = [item.sentence for item in batch], [item.budget for item in batch]
        started = time.perf_counter()
        try:
            if batch[0].references:
                _system.reveal(batch[0].references)
            results = (
                _system.compress_batch(sentences, budgets)
                if batch_size > 1
                else [_system.compress(sentences[0], budgets[0])]
            )
            seconds = (time.perf_counter() - started) / len(batch)
            outputs = [_output(item, result, seconds) for item, result in zip(batch, results, strict=True)]
        except BaseException as error:
            if batch_size > 1:
                raise
            outputs = [Output.failure(sentences[0], explain(error), time.perf_counter() - started)]
        yield outputs


def _output(item: Item, result: object, seconds: float) -> Output:
    if not isinstance(result, Compression):
        raise CompsuiteError(
            f"compress returned {type(result).__name__}; return compsuite.Compression(keep=...)"
        )
    backend = None if result.backend is None else str(result.backend)
    if result.status in FAILURES:
        error = (
            "no solution within the time limit"
            if result.status == "timeout"
            else "the system reported an error"
        )
        return Output.failure(item.sentence, error, seconds, result.status)._replace(backend=backend)
    if len(result.keep) != len(item.sentence):
        raise CompsuiteError(
            f"keep has {len(result.keep)} values for {len(item.sentence)} words; give one for each word"
        )
    objective = (
        float(result.objective) if result.objective is not None and math.isfinite(result.objective) else None
    )
    attention = None
    if item.keep_attention and result.attention is not None:
        attention = [[round(float(weight), 4) for weight in row] for row in result.attention]
    return Output(
        tuple(result.keep), result.status, bool(result.relaxed), objective, backend, seconds, None, attention
    )
