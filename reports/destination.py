"""Writing a report where --out says, without harm to a run or to the data."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from compsuite.errors import CompsuiteError
from compsuite.run_folder import Run, is_run_file

_SPLITS = ("train", "dev", "test")


def check_out(out: Path, runs: Sequence[Run], *, folder: bool) -> None:
    """Refuse before the work is done."""
    target = out.resolve()
    if out.exists() and not (out.is_dir() if folder else out.is_file()):
        wanted = "a folder" if folder else "an ordinary file"
        raise CompsuiteError(f"{out} is not {wanted}; give --out the name of one")
    if not folder and _is_input(target, runs):
        raise CompsuiteError(f"{out} belongs to a run or its data; choose another --out")
    nearest = next(path for path in (target, *target.parents) if path.exists() and (folder or path != target))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CompsuiteError(f"cannot create {out} in {nearest}; choose another --out")


def _is_input(target: Path, runs: Sequence[Run]) -> bool:
    if is_run_file(target):
        return True
    inputs = [path for run in runs for path in _inputs(run)]
    return target in inputs or (target.exists() and target.parent in inputs and target.stem in _SPLITS)


def _inputs(run: Run) -> list[Path]:
    """The files and folders that a run's manifest names: its corpora, its plug-ins and what `score` read."""
    records = run.manifest["corpora"]
    names = [*records, *(record["train_corpus"] for record in records.values())]
    names += [name for key in ("files", "plugins") for name in run.manifest["experiment"].get(key, [])]
    return [Path(name).expanduser().resolve() for name in names]


def write(files: Mapping[Path, bytes]) -> None:
    """Each file is replaced whole or not at all."""
    for path, content in files.items():
        target = path.resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".report.", dir=target.parent) as scratch:
                Path(scratch, "new").write_bytes(content)
                Path(scratch, "new").replace(target)
        except OSError as error:
            raise CompsuiteError(
                f"cannot write {path} ({error.strerror or error}); choose another --out"
            ) from error
