"""Writing a file or a folder whole or not at all, and refusing a place where that would do harm."""

import glob
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compsuite.core.errors import CompsuiteError

StrPath = str | os.PathLike[str]
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def is_litter(path: Path) -> bool:
    """Whether this is a file that Python or a file browser leaves in any folder."""
    return "__pycache__" in path.parts or path.name in _LITTER or path.name.startswith("._")


def names_in(folder: Path) -> set[str]:
    """The names in a folder, without litter. There are none if it is not a folder."""
    paths = folder.iterdir() if folder.is_dir() else ()
    return {path.name for path in paths if not is_litter(Path(path.name))}


def check_folder(folder: Path, own: Collection[str], what: str) -> None:
    """Refuse, before the work is done, a folder that cannot be replaced or that holds more than `own`."""
    if strangers := names_in(folder) - set(own):
        raise CompsuiteError(
            f"{folder} holds {min(strangers)}, which is not part of {what}; move it, or choose another --out"
        )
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


@contextmanager
def replacing(path: Path, own: Collection[str] | None = None, aside: Path | None = None) -> Iterator[Path]:
    """Yield a hidden path for a new file or folder, which takes the place of `path` if the block succeeds.

    Of an earlier folder, only the entries in `own` may go, if that is given: any others are carried over.
    With `aside`, the earlier folder is moved there whole.
    """
    target = path.resolve()
    try:
        with _scratch_beside(target) as scratch:
            yield (new := scratch / "new")
            if own is not None and not aside:
                for name in names_in(target) - set(own):
                    _carry_over(path / name, new / name)
            old = aside or scratch / "old"
            try:
                if new.is_dir() and target.exists():
                    target.rename(old)
                new.replace(target)
            finally:
                _put_back(old, target)
    except OSError as error:
        raise CompsuiteError(
            f"cannot write {path} ({error.strerror or error}), so it is unchanged; free some space or choose another"
        ) from error


def _carry_over(old: Path, new: Path) -> None:
    if new.exists():
        raise CompsuiteError(f"{old} is in the way, and is left as it is; move it, and run again")
    if old.is_dir() and not old.is_symlink():
        shutil.copytree(old, new, symlinks=True)
    else:
        shutil.copy2(old, new, follow_symlinks=False)


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """Yield a hidden folder beside the target. Any that a killed write left is undone and removed first."""
    from filelock import FileLock

    prefix = f".{target.name[:50]}."
    target.parent.mkdir(parents=True, exist_ok=True)
    for left in target.parent.glob(glob.escape(prefix) + "[a-z0-9_]" * 8):
        with suppress(OSError):  # a write that is still going on holds its lock
            if set() < names_in(left) - {"lock"} <= {"new", "old"}:
                with FileLock(left / "lock", timeout=0):
                    _put_back(left / "old", target)
                    shutil.rmtree(left)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=target.parent))
    try:
        with FileLock(scratch / "lock"):
            yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _put_back(old: Path, target: Path) -> None:
    if old.exists() and not target.exists():
        old.rename(target)
