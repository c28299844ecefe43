"""In a worker: a system is built, and then fitted or loaded."""

import pkgutil
import shutil
import sys
import tempfile
import weakref
from importlib import import_module
from pathlib import Path
from typing import Any

from compsuite.core.cache import cache_folder
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.matrix.workers.messages import System
from compsuite.systems import catalogue, models, registry
from compsuite.systems.specs import SystemSpec, parameters


def start(system: System, *, warm_up: bool = True) -> Compressor:
    """Build the system, load its model or else fit it, and make it ready for its first sentence."""
    folder = system.model.write(Path(tempfile.mkdtemp())) if system.model else None
    compressor, _, saved = build(system, folder)
    if folder:  # a system may read from its folder for as long as it lives
        weakref.finalize(compressor, shutil.rmtree, folder, ignore_errors=True)
    if source := folder or saved:
        models.restore(compressor, source)
    if system.training.text is not None:
        compressor.pretrain(system.training.text)
    if system.training.splits is not None:
        compressor.fit(*system.training.splits)
    if system.dev:
        compressor.calibrate(system.dev)
    if warm_up:
        if "parse" in compressor.needs and not type(compressor).__module__.startswith("compsuite."):
            import_module("networkx")  # or the first sentence's tree would, inside that sentence's time
        compressor.warm_up()
    return compressor


def fit(system: System) -> models.ModelArchive:
    """Fit the system, and return what it saves. It decodes only after loading that, so a cached fit acts alike."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        save(system, system.name, Path(scratch, "model"), {})
        return models.ModelArchive.read(Path(scratch, "model"))


def save(system: System, name: str, folder: Path, about: dict[str, Any]) -> None:
    """Fit or load the system, and save it as a model of the system `name`."""
    models.save_model(start(system, warm_up=False), SystemSpec.parse(name), folder, about)


def build(system: System, folder: Path | None = None) -> tuple[Compressor, SystemSpec, Path | None]:
    """Construct a system as `models.construct` does, and give it the runner's settings, but for its own options."""
    conditions = system.conditions
    for name in conditions.backends:  # a constructor may check a name before its back end is sent
        registry.backends.added.setdefault(name, None)
    for parcel in system.parcels:
        parcel.install()
    compressor, spec, saved = models.construct(SystemSpec.parse(system.name), system.seed, folder)
    if system.device and "torch" in sys.modules and system.device != describe_device(system):
        raise CompsuiteError(
            f"a worker's device is not {system.device}, as the first one's is; use workers of one kind"
        )
    decided = {
        "timeout": conditions.timeout,
        "device": conditions.device,
        "cache": cache_folder("checkpoints") if conditions.use_cache else None,
        "fit_checkpoint": system.checkpoint,
    }
    for name in decided.keys() - parameters(type(compressor))[0].keys():
        setattr(compressor, name, decided[name])
    return compressor, spec, saved


def describe_device(system: System) -> str:
    return pkgutil.resolve_name(catalogue.DEVICE_DESCRIBER)(system.conditions.device)
