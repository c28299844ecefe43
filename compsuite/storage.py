"""Folders that are replaced whole or not at all, and the format versions that they carry."""

import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from compsuite.errors import CompsuiteError


def check_version(stored: Mapping[str, Any], supported: int, where: object) -> None:
    if stored["format_version"] != supported:
        raise CompsuiteError(
            f"{where} has format version {stored['format_version']}, and this compsuite reads {supported}; "
            "upgrade compsuite"
        )


def check_writable(folder: Path) -> None:
    """Refuse now what `replace_folder` would refuse after the work is done."""
    target = folder.resolve()
    if target.exists() and not target.is_dir():
        raise CompsuiteError(f"{folder} is a file; give --out a folder")
    if target == Path.cwd() or os.path.ismount(target):
        raise CompsuiteError(f"{folder} cannot be replaced while it is in use; give --out a folder inside it")
    nearest = next(parent for parent in target.parents if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise CompsuiteError(f"cannot create {folder} in {nearest}; choose another --out")


def replace_folder(folder: Path, write: Callable[[Path], None]) -> None:
    """Let `write` fill a new folder, which then takes the place of `folder`."""
    target = folder.resolve()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
        new, old = scratch / "new", scratch / "old"
        try:
            new.mkdir()
            write(new)
            if target.exists():
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise CompsuiteError(
            f"cannot write {folder} ({error.strerror or error}), so it is unchanged; free some space or choose another"
        ) from error
