"""Files and folders that are replaced whole or not at all, and the format versions that they carry."""

import glob
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from compsuite.cache import is_litter
from compsuite.errors import CompsuiteError


def check_version(stored: Mapping[str, Any], supported: int, where: object) -> None:
    version = str(stored["format_version"]).strip().removesuffix(".0")
    if not version.isdecimal():
        raise CompsuiteError(
            f"{where} has the format_version {version!r}; it must be a number, such as {supported}"
        )
    if int(version) != supported:
        advice = "upgrade compsuite" if int(version) > supported else f"write {supported}"
        raise CompsuiteError(
            f"{where} has format version {version}, and this compsuite reads {supported}; {advice}"
        )


def names_in(folder: Path) -> set[str]:
    return (
        {path.name for path in folder.iterdir() if not is_litter(Path(path.name))}
        if folder.is_dir()
        else set()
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


def check_spared(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse to replace an input, a folder that holds one, or a file of a folder that is one."""
    target = out.resolve()
    for given in (path.resolve() for path in inputs if target.exists() and path.exists()):
        above = target.parents if target.is_file() else ()
        if any(map(target.samefile, (given, *given.parents))) or any(map(given.samefile, above)):
            raise CompsuiteError(f"writing {out} would overwrite the input {given}; choose another --out")


def replace_folder(folder: Path, write: Callable[[Path], None], own: Collection[str] | None = None) -> None:
    """Let `write` fill a new folder, which then takes the place of `folder`.

    With `own`, only entries of those names may go. Any others are carried over.
    """
    with _scratch_for(folder) as (target, new, old):
        new.mkdir()
        write(new)
        for name in () if own is None else names_in(target) - set(own):
            if (new / name).exists():
                raise CompsuiteError(
                    f"{folder / name} is in the way, and is left as it is; move it, and run again"
                )
            if (target / name).is_dir() and not (target / name).is_symlink():
                shutil.copytree(target / name, new / name, symlinks=True)
            else:
                shutil.copy2(target / name, new / name, follow_symlinks=False)
        if target.exists():
            target.rename(old)
        new.rename(target)


def replace_file(path: Path, content: bytes) -> None:
    with _scratch_for(path) as (target, new, _):
        new.write_bytes(content)
        new.replace(target)


@contextmanager
def _scratch_for(path: Path) -> Iterator[tuple[Path, Path, Path]]:
    """The real path, and hidden places beside it for what is new and what is old. A killed write's are cleared."""
    from filelock import FileLock

    target = path.resolve()
    prefix = f".{target.name[:50]}."
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        for left in target.parent.glob(glob.escape(prefix) + "[a-z0-9_]" * 8):
            with suppress(OSError):  # a write that is still going on holds its lock
                if set() < names_in(left) - {"lock"} <= {"new", "old"}:
                    with FileLock(left / "lock", timeout=0):
                        _clear(left, target)
        scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
        try:
            with FileLock(scratch / "lock"):
                yield target, scratch / "new", scratch / "old"
        finally:
            _clear(scratch, target)
    except OSError as error:
        raise CompsuiteError(
            f"cannot write {path} ({error.strerror or error}), so it is unchanged; free some space or choose another"
        ) from error


def _clear(scratch: Path, target: Path) -> None:
    if (scratch / "old").exists() and not target.exists():
        (scratch / "old").rename(target)
    shutil.rmtree(scratch, ignore_errors=True)
