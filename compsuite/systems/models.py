"""Saved models: the folder that `compsuite train` writes and `model=DIR` opens."""

import io
import json
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from inspect import Parameter
from pathlib import Path
from typing import Any, Self, get_args

from compsuite.core.cache import digest_files
from compsuite.core.compressor import Compressor
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.files import check_folder, names_in, replacing
from compsuite.core.version import VERSION, check_version
from compsuite.systems import catalogue, registry
from compsuite.systems.migrations import migrated
from compsuite.systems.specs import SystemSpec, is_among, parameters

FORMAT_VERSION = 1
RECORD = "system.json"
# These may be given beside model=, because they also decide how a loaded model runs.
_HOW_IT_RUNS = ("threads", "mixed_precision")


def can_save(system: Compressor) -> bool:
    return type(system).save is not Compressor.save and type(system).load is not Compressor.load


def save_model(system: Compressor, spec: SystemSpec, folder: Path, about: dict[str, Any]) -> None:
    """Write the system's own files, and beside them a record of how to construct it again."""
    with replacing(folder, _own_names(folder)) as into:
        into.mkdir()
        system.save(into)
        files = {name: digest_files(into / name) for name in sorted(names_in(into))}
        record = {"format_version": FORMAT_VERSION, "compsuite": VERSION, "system": spec.name}
        record |= {"options": spec.options, "values": spec.plain_values(), "seed": system.seed}
        record |= {"files": files, "earlier": trainings(start_of(system))} | about
        (into / RECORD).write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


def _own_names(folder: Path) -> set[str]:
    return {RECORD, *read_record(folder)["files"]} if (folder / RECORD).exists() else set()


def is_model_file(path: Path) -> bool:
    try:
        return path.name in _own_names(path.parent)
    except CompsuiteError:
        return False


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but a saved model."""
    check_folder(folder, _own_names(folder), "a model")


def read_record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        check_version(record["format_version"], FORMAT_VERSION, folder)
        return migrated({key: record[key] for key in ("system", "options", "seed", "files")} | record)
    except CompsuiteError:
        raise
    except ValueError as error:
        raise CompsuiteError(
            f"{folder / RECORD} is damaged ({describe(error)}); delete the folder {folder}, and train the model again"
        ) from error
    except (OSError, KeyError, TypeError) as error:
        raise CompsuiteError(
            f"{folder} is not a saved model; give a folder that `compsuite train` wrote"
        ) from error


def check_files(folder: Path) -> None:
    for name, expected in read_record(folder)["files"].items():
        if digest_files(folder / name) != expected:
            raise CompsuiteError(
                f"{folder / name} is missing or has changed since it was saved; train the model again"
            )


def restore(system: Compressor, folder: Path) -> None:
    """Load a saved model's files into a constructed system, after checking that they are whole."""
    check_files(folder)
    try:
        system.load(folder)
    except CompsuiteError:
        raise
    except Exception as error:
        raise CompsuiteError(
            f"cannot load {folder} ({describe(error)}); use the options it was trained with"
        ) from error


def go_on_from(system: Compressor, name: str, folder: Path, shape: Iterable[str]) -> None:
    """Load a saved model of the system `name`, to train it further. Options in `shape` must be unset or its own."""
    record = read_record(folder)
    if record["system"] != name:
        raise CompsuiteError(f"{folder} holds a {record['system']} model; start from a model of {name}")
    fitted = SystemSpec(name, record["options"]).plain_values() | record["values"]
    if other := {key: fitted[key] for key in shape if getattr(system, key) not in (None, fitted[key])}:
        changes = [f"leave out {k}" if v is None else f"give {k}={_as_typed(v)}" for k, v in other.items()]
        raise CompsuiteError(f"the start was fitted with other options; {' and '.join(changes)}")
    restore(system, folder)


def start_of(system: Compressor) -> Path | None:
    """The saved model that the system's training goes on from."""
    start = getattr(system, "start", None)
    return start if isinstance(start, Path) and (start / RECORD).exists() else None


def trainings(folder: Path | None) -> list[dict[str, Any]]:
    """The corpus, options and seed of each training that went into a saved model, in their order."""
    if folder is None:
        return []
    record = read_record(folder)
    return [*record.get("earlier", []), {key: record.get(key) for key in ("corpus", "options", "seed")}]


@dataclass(frozen=True)
class ModelArchive:
    """A fitted model as it travels between the runner, its workers and the cache: an archive of its saved folder."""

    archive: bytes

    @classmethod
    def read(cls, folder: Path) -> Self:
        check_files(folder)
        with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w", dereference=True) as tar:
            tar.add(folder, ".")
        return cls(stream.getvalue())

    def write(self, folder: Path) -> Path:
        with tarfile.open(fileobj=io.BytesIO(self.archive)) as tar:
            tar.extraction_filter = lambda member, path: member  # `read` made it, in this run
            tar.extractall(folder)
        return folder


def locate(system: str, typed: str) -> Path:
    """The folder of `model=`. `bundled` is the package's own model, unless the user has one of that name."""
    if typed != "bundled" or Path(typed, RECORD).exists():
        return Path(typed).expanduser()
    if system not in catalogue.BUNDLED:
        raise CompsuiteError(
            f"only {' and '.join(catalogue.BUNDLED)} have a bundled model; "
            f"run `compsuite train {system} --corpus google --out DIR`, and write {system}:model=DIR"
        )
    return Path(str(resources.files(catalogue.BUNDLED_PACKAGE)), system)


def construct(
    spec: SystemSpec, seed: int = 0, copy: Path | None = None
) -> tuple[Compressor, SystemSpec, Path | None]:
    """An unfitted system, the spec that it was built from, and the folder to restore it from if it says `model=DIR`.

    A saved model brings its options and seed. A class that has a `model` option of its own gets the value like
    any other. `copy` stands in for DIR on a machine that may not have it.
    """
    if "model" not in spec.options or spec.takes("model"):
        return spec.build(seed), spec, None
    options = dict(spec.options)
    typed = options.pop("model")
    folder = copy or locate(spec.name, typed)
    record = read_record(folder)
    if record["system"] != spec.name:
        raise CompsuiteError(
            f"{folder} holds a {record['system']} model; write {record['system']}:model={folder}"
        )
    known, _ = parameters(registry.systems.get(spec.name))
    saved = {
        key: value for key, value in record["options"].items() if not _is_lost_input(known.get(key), value)
    }
    whole = SystemSpec(spec.name, saved | options)
    system, values = whole.build(record["seed"]), whole.plain_values()
    fitted = SystemSpec(spec.name, record["options"]).plain_values() | record["values"]
    fitted["seed"] = record["seed"]
    for key, value in options.items():
        # One option's value can make another a decode option, so the system as it was saved is asked too.
        free = is_among(key, (*system.decode_options, *_HOW_IT_RUNS)) or values[key] == fitted.get(key)
        if not (free or key in SystemSpec(spec.name, saved).build().decode_options):
            raise CompsuiteError(
                f"{folder} was fitted with {key}={_as_typed(fitted.get(key))}, so {key}={value} would not run; "
                "leave it out, or train another model. Only a system's decode_options may differ beside model="
            )
    return system, whole, folder


def _as_typed(value: object) -> str:
    return "(unset)" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _is_lost_input(parameter: Parameter | None, value: str) -> bool:
    """Whether an option, such as `lm=`, names an optional file that the fit read and that is not here."""
    if parameter is None or parameter.default is not None:
        return False
    return Path in get_args(parameter.annotation) and not Path(value).exists()
