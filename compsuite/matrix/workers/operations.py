"""What runs inside a worker process: all calls to a system's own code are here."""

import math
import os
import pickle
import pkgutil
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle

from compsuite.core.cache import cache_folder, cache_root
from compsuite.core.compressor import FAILURES, Compression, Compressor, NoFeasibleProblemError
from compsuite.core.errors import CompsuiteError, StopRunError
from compsuite.matrix.caching import watching
from compsuite.matrix.workers.messages import Item, Output, Setup, TrainingData, Traits
from compsuite.matrix.workers.shipping import archive, extract
from compsuite.matrix.workers.worker import explain
from compsuite.systems import catalogue, models, registry
from compsuite.systems.specs import SystemSpec, parameters
from compsuite.tokens.outputs import resolve

_system: Compressor


@cache
def _watch(*packages: str) -> None:
    watching.Watcher(packages, cache_root()).start()


def _install(setup: Setup) -> None:
    if setup.parcels:
        _watch(*(parcel.module.partition(".")[0] for parcel in setup.parcels))
    for name in setup.conditions.backends:  # a constructor may check a name before its back end is sent
        registry.backends.added.setdefault(name, None)
    for parcel in setup.parcels:
        parcel.install()


def _construct(setup: Setup) -> tuple[Compressor, SystemSpec, Path | None]:
    _install(setup)
    system, spec, saved = models.construct(SystemSpec.parse(setup.system), setup.seed)
    return _configure(system, setup), spec, saved


def _configure(system: Compressor, setup: Setup) -> Compressor:
    """Set what the runner decides. An option of the same name stays as the constructor left it."""
    conditions = setup.conditions
    if setup.device and "torch" in sys.modules and setup.device != next(describe_device(conditions.device)):
        raise CompsuiteError(
            f"a worker's device is not {setup.device}, as the first one's is; use workers of one kind"
        )
    decided = {
        "timeout": conditions.timeout,
        "device": conditions.device,
        "cache": cache_folder("checkpoints") if conditions.use_cache else None,
        "fit_checkpoint": setup.checkpoint(),
    }
    for name in decided.keys() - parameters(type(system))[0].keys():
        setattr(system, name, decided[name])
    return system


def describe_device(name: str) -> Iterator[str]:
    yield pkgutil.resolve_name(catalogue.DEVICE_DESCRIBER)(name)


def inspect(setup: Setup) -> Iterator[Traits]:
    system, spec, saved = _construct(setup)
    cls, values = type(system), spec.values()
    batched = cls.compress_batch is not Compressor.compress_batch and "references" not in system.needs
    backend = getattr(system, "backend", None)
    # A plug-in may hand any text, or a word of it, to compiled code as a path.
    named = [str(value) for value in values.values() if isinstance(value, Path)]
    if spec.name in registry.systems.added:
        texts = [value for value in values.values() if isinstance(value, str) and value != backend]
        named += [word.strip("'\"") for text in texts for word in (text, *text.split())]
    # Unlike Path.exists, this says no to a text that is too long to be a path.
    files = [path for path in map(os.path.expanduser, named) if path.strip("./") and os.path.exists(path)]  # noqa: PTH110
    required = {name for name, p in parameters(cls)[0].items() if p.default is p.empty}
    yield Traits(
        needs=frozenset(system.needs) & {"parse", "references", "dev"} if saved else frozenset(system.needs),
        deterministic=bool(system.deterministic or saved or "seed" in spec.options),
        honours_budget=bool(system.honours_budget),
        oracle=bool(system.oracle) or "references" in system.needs,
        batch_size=max(1, int(system.batch_size)) if batched else 1,
        threads=str(getattr(system, "threads", os.environ.get("OMP_NUM_THREADS"))),
        backend=backend if isinstance(backend, str) else None,
        states_problems=callable(getattr(system, "problems", None)),
        saves=models.can_save(system),
        seed=int(system.seed),
        options={name: value for name, value in spec.plain_values().items() if name != "seed"},
        decode_options=frozenset(system.decode_options or ()) - required,
        files=tuple(map(str, [*files, *system.depends_on, *([saved] if saved else [])])),
        declares_files=any(
            "depends_on" in getattr(each, "__dict__", ())
            for each in (system, *cls.__mro__)
            if each is not Compressor
        ),
        uses_torch=any(hasattr(sys.modules.get(base.__module__), "torch") for base in cls.__mro__),
        trained_on=tuple(each["corpus"] for each in models.trainings(saved or models.start_of(system))),
    )


def fit(setup: Setup, data: TrainingData) -> Iterator[bytes | None]:
    """Yields the saved model's archive, or None if it cannot be saved and loaded again."""
    system, spec, _ = _construct(setup)
    _learn(system, data)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            models.save_model(system, spec, Path(scratch, "model"), {})
            _construct(setup)[0].load(Path(scratch, "model"))
        except Exception as error:
            print(f"{setup.system} cannot be saved and loaded, so it is fitted again: {explain(error)}")
            yield None
        else:
            yield archive(Path(scratch, "model"))


def _learn(system: Compressor, data: TrainingData) -> None:
    if data.text is not None:
        system.pretrain(data.text)
    if data.splits is not None:
        system.fit(*data.splits)


def prepare(setup: Setup, source: bytes | TrainingData) -> Iterator[bytes | None]:
    """Load the system from a saved model's archive, or fit it.

    Yields it as a message for other workers, or None if each must prepare its own.
    """
    global _system
    _system, _, saved = _construct(setup)
    blank = _pickled(_system)
    if isinstance(source, bytes):
        # The folder stays while the system does, which may read from it later.
        saved = Path(tempfile.gettempdir(), "model")
        shutil.rmtree(saved, ignore_errors=True)
        extract(source, saved)
    else:
        _learn(_system, source)
    if saved:
        models.restore(_system, saved)
    if setup.dev:
        _system.calibrate(setup.dev)
    _warm_up(_system)
    # An archive serves other workers as it is, unless they may lack its files or would calibrate it again.
    fitted = (
        None if isinstance(source, bytes) and not (setup.traits.files or setup.dev) else _pickled(_system)
    )
    # If fitting left the instance unchanged, what it learned lies elsewhere and would not travel with it.
    yield None if fitted == blank and source != TrainingData() else fitted


def _warm_up(system: Compressor) -> None:
    if "parse" in system.needs and not type(system).__module__.startswith("compsuite."):
        import_module("networkx")  # or the first sentence's tree would, inside that sentence's time
    system.warm_up()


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
            outputs = [_output(batch[0], error, time.perf_counter() - started)]
        yield outputs


def _output(item: Item, result: object, seconds: float) -> Output:
    if isinstance(result, StopRunError):
        raise result
    if isinstance(result, BaseException):
        status = "timeout" if isinstance(result, TimeoutError) else "error"
        failure = Output.failure(item.sentence, explain(result), seconds, status)
        return (
            failure._replace(infeasible=result.infeasible)
            if isinstance(result, NoFeasibleProblemError)
            else failure
        )
    if isinstance(result, list | tuple) and all(isinstance(word, str) for word in result):
        result = " ".join(result)
    if isinstance(result, str):
        keep, words = resolve(result, item.sentence)
        return Output(keep, seconds=seconds, words=words)
    if not isinstance(result, Compression):
        raise CompsuiteError(
            f"compress returned {type(result).__name__}; return compsuite.Compression(keep=...), or the text"
        )
    claims: dict[str, Any] = {
        "backend": None if result.backend is None else str(result.backend),
        "bound": _finite(result.bound),
        "nodes": None if result.nodes is None else int(result.nodes),
        "infeasible": int(result.infeasible),
    }
    if result.status in FAILURES:
        error = (
            "no solution within the time limit"
            if result.status == "timeout"
            else "the system reported an error"
        )
        return Output.failure(item.sentence, error, seconds, result.status)._replace(**claims)
    if len(result.keep) != len(item.sentence):
        raise CompsuiteError(
            f"keep has {len(result.keep)} values for {len(item.sentence)} words; give one for each word"
        )
    attention = None
    if item.keep_attention and result.attention is not None:
        attention = [[round(float(weight), 4) for weight in row] for row in result.attention]
    found = (tuple(result.keep), result.status, bool(result.relaxed), _finite(result.objective))
    return Output(*found, seconds=seconds, attention=attention, **claims)


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def write_problem(item: Item, file: Path) -> Iterator[tuple[str, float | None]]:
    if item.references:
        _system.reveal(item.references)
    yield pkgutil.resolve_name(catalogue.PROBLEM_WRITER)(_system, item.sentence, item.budget, file)


def false_claims(setup: Setup) -> Iterator[str | None]:
    """Yields None for each problem on which the back end says nothing false, and else what it said."""
    _install(setup)
    yield from pkgutil.resolve_name(catalogue.CLAIM_CHECKER)(setup.traits.backend, setup.conditions.timeout)
