"""Writing files where --out says, without harm to a run, a model or their inputs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from compsuite.core.errors import CompsuiteError
from compsuite.core.files import check_spared, replacing
from compsuite.results.folder import is_run_file
from compsuite.results.run import Results
from compsuite.systems.models import is_model_file


def check_out(out: Path, runs: Sequence[Results], *, folder: bool) -> None:
    """Refuse, before the work is done, a file or a `folder` that cannot be written or would do harm."""
    target = out.resolve()
    if out.exists() and not (out.is_dir() if folder else out.is_file()):
        wanted = "a folder" if folder else "an ordinary file"
        raise CompsuiteError(f"{out} is not {wanted}; give --out the name of one")
    if not folder:
        _check_file(out, runs)
    nearest = next(path for path in (target, *target.parents) if path.exists() and (folder or path != target))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CompsuiteError(f"cannot create {out} in {nearest}; choose another --out")


def _check_file(out: Path, runs: Sequence[Results]) -> None:
    if is_run_file(out.resolve()):
        raise CompsuiteError(f"{out} belongs to a run; choose another --out")
    if out.exists():
        if is_model_file(out.resolve()):
            raise CompsuiteError(f"{out} belongs to a saved model; choose another --out")
        check_spared(out, [Path(path) for run in runs for path in run.manifest.inputs])


def write(files: Mapping[Path, bytes], runs: Sequence[Results]) -> None:
    """Write the files, each whole or not at all. None is written if any would do harm."""
    for path in files:
        _check_file(path, runs)
    for path, content in files.items():
        with replacing(path) as new:
            new.write_bytes(content)
