"""In a worker: the one system that it holds, and how that is constructed, fitted, loaded and saved."""

import pickle
import pkgutil
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import cloudpickle

from compsuite.core.cache import cache_folder
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.matrix.workers.messages import Setup, TrainingData
from compsuite.matrix.workers.worker import explain
from compsuite.systems import catalogue, models, registry
from compsuite.systems.specs import SystemSpec, parameters

system: Compressor


def install(setup: Setup) -> None:
    for name in setup.conditions.backends:  # a constructor may check a name before its back end is sent
        registry.backends.added.setdefault(name, None)
    for parcel in setup.parcels:
        parcel.install()


def construct(setup: Setup) -> tuple[Compressor, SystemSpec, Path | None]:
    install(setup)
    new, spec, saved = models.construct(SystemSpec.parse(setup.system), setup.seed)
    return _configured(new, setup), spec, saved


def _configured(new: Compressor, setup: Setup) -> Compressor:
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
    for name in decided.keys() - parameters(type(new))[0].keys():
        setattr(new, name, decided[name])
    return new


def describe_device(name: str) -> Iterator[str]:
    yield pkgutil.resolve_name(catalogue.DEVICE_DESCRIBER)(name)


def fit(setup: Setup, data: TrainingData) -> Iterator[bytes | None]:
    """Yields the saved model's archive, or None if it cannot be saved and loaded again."""
    learner, spec, _ = construct(setup)
    _learn(learner, data)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            models.save_model(learner, spec, Path(scratch, "model"), {})
            construct(setup)[0].load(Path(scratch, "model"))
        except Exception as error:
            print(f"{setup.system} cannot be saved and loaded, so it is fitted again: {explain(error)}")
            yield None
        else:
            yield models.archive(Path(scratch, "model"))


def _learn(learner: Compressor, data: TrainingData) -> None:
    if data.text is not None:
        learner.pretrain(data.text)
    if data.splits is not None:
        learner.fit(*data.splits)


def prepare(setup: Setup, source: bytes | TrainingData) -> Iterator[bytes | None]:
    """Load the system from a saved model's archive, or fit it.

    Yields it as a message for other workers, or None if each must prepare its own.
    """
    global system
    system, _, saved = construct(setup)
    blank = _pickled()
    if isinstance(source, bytes):
        # The folder stays while the system does, which may read from it later.
        saved = Path(tempfile.gettempdir(), "model")
        shutil.rmtree(saved, ignore_errors=True)
        models.extract(source, saved)
    else:
        _learn(system, source)
    if saved:
        models.restore(system, saved)
    if setup.dev:
        system.calibrate(setup.dev)
    _warm_up()
    # An archive serves other workers as it is, unless they may lack its files or would calibrate it again.
    fitted = None if isinstance(source, bytes) and not (setup.traits.files or setup.dev) else _pickled()
    # If fitting left the instance unchanged, what it learned lies elsewhere and would not travel with it.
    yield None if fitted == blank and source != TrainingData() else fitted


def _warm_up() -> None:
    if "parse" in system.needs and not type(system).__module__.startswith("compsuite."):
        import_module("networkx")  # or the first sentence's tree would, inside that sentence's time
    system.warm_up()


def _pickled() -> bytes | None:
    try:
        message: bytes = cloudpickle.dumps(system)
        pickle.loads(message)
    except Exception:
        return None
    return message


def adopt(setup: Setup, message: bytes) -> Iterator[None]:
    """Take over a system that another worker prepared."""
    global system
    install(setup)
    system = _configured(pickle.loads(message), setup)
    _warm_up()
    yield None


def save(setup: Setup, folder: Path, about: dict[str, Any]) -> Iterator[None]:
    models.save_model(system, SystemSpec.parse(setup.system), folder, about)
    yield None
