"""Writing a report where --out says, without harm to a run or to its inputs."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from compsuite.core.errors import CompsuiteError
from compsuite.core.files import check_spared, replacing
from compsuite.corpora.files import FileCorpus
from compsuite.results.run import Run, is_run_file
from compsuite.systems.models import is_model_file


def check_out(out: Path, runs: Sequence[Run], *, folder: bool) -> None:
    """Refuse before the work is done."""
    target = out.resolve()
    if out.exists() and not (out.is_dir() if folder else out.is_file()):
        wanted = "a folder" if folder else "an ordinary file"
        raise CompsuiteError(f"{out} is not {wanted}; give --out the name of one")
    if not folder:
        _check_file(out, runs)
    nearest = next(path for path in (target, *target.parents) if path.exists() and (folder or path != target))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CompsuiteError(f"cannot create {out} in {nearest}; choose another --out")


def _check_file(out: Path, runs: Sequence[Run]) -> None:
    if is_run_file(out.resolve()):
        raise CompsuiteError(f"{out} belongs to a run; choose another --out")
    if out.exists():
        if is_model_file(out.resolve()):
            raise CompsuiteError(f"{out} belongs to a saved model; choose another --out")
        check_spared(
            out, [path for run in runs for path in (*run.inputs, *_unrecorded_inputs(run, out.resolve()))]
        )


def _unrecorded_inputs(run: Run, target: Path) -> list[Path]:
    """What a run of the first release may have read. It has names as they were typed, in a folder that is not known."""
    if "inputs" in run.manifest and not run.manifest.get("partial_inputs"):
        return []
    records, experiment = run.manifest["corpora"], run.manifest["experiment"]
    corpora = [*records, *(record["train_corpus"] for record in records.values())]
    files = [*experiment.get("files", []), *experiment.get("plugins", []), f"{experiment['name']}.toml"]
    files += [option.partition("=")[2] for system in run.manifest["systems"] for option in system.split(",")]
    bases = [Path.cwd(), *target.parents, *(run.folder.resolve().parents if run.folder else ())]
    # Unlike Path.exists, this says no to a text that is too long to be a path.
    found = list(
        filter(os.path.exists, (base / name for base in bases for name in files if name.strip("./")))
    )
    return found + [
        file
        for base in bases
        for name in corpora
        for file in FileCorpus(base / Path(name).expanduser()).files()
    ]


def write(files: Mapping[Path, bytes], runs: Sequence[Run]) -> None:
    """Each file is replaced whole or not at all."""
    for path in files:
        _check_file(path, runs)
    for path, content in files.items():
        with replacing(path) as new:
            new.write_bytes(content)
