"""Loading plug-ins: Python files, and the entry points of installed packages."""

import sys
import traceback
import warnings
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from os import PathLike
from pathlib import Path
from types import ModuleType

from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, describe
from compsuite.systems import registry
from compsuite.systems.sources import imports, is_users, own_files

ENTRY_POINT_GROUP = "compsuite.plugins"
MODULE_PREFIX = "compsuite_plugin_"


def load_plugins(files: Iterable[str | PathLike[str]] | PathLike[str] = ()) -> None:
    """Run each plug-in's registrations: the entry points once, and the files every time."""
    _load_entry_points()
    for path in plugin_files(files):
        if not path.is_file():
            raise CompsuiteError(
                f"the plug-in {path} does not exist; give --plugin the path of a Python file"
            )
        load_file(path, MODULE_PREFIX + digest(path)[:12])


def plugin_files(files: Iterable[str | PathLike[str]] | PathLike[str]) -> list[Path]:
    files = [files] if isinstance(files, str | PathLike) else files
    return list(dict.fromkeys(Path(file).expanduser().resolve() for file in files))


def plugin_sources(file: Path) -> dict[str, Path]:
    """A plug-in file and the user's modules that it imports, by their paths under `sys.path`."""
    return {file.name: file} | own_files(imports(file), [file.parent])


@dataclass(frozen=True)
class _NeighbourFinder:
    """Finds the modules beside a plug-in for the user's code there. On `sys.path`, libraries would find them too."""

    folder: Path

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
        importer = next(
            frame for frame in frames if not frame.f_globals.get("__name__", "").startswith("importlib")
        )
        is_own = Path(importer.f_code.co_filename).is_relative_to(self.folder) and is_users(importer)
        return PathFinder.find_spec(name, [str(self.folder)]) if is_own and path is None else None


def load_file(path: Path, name: str) -> None:
    """Run a file as the module `name`, so that its own name cannot hide an installed module."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if (finder := _NeighbourFinder(path.parent)) not in sys.meta_path:
        sys.meta_path.append(finder)
    try:
        # Compiled from source each time: a .pyc file misses an edit made within the same second.
        with registry.loading(name), redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f" at line {lines[-1]}" if lines else ""
        raise CompsuiteError(f"the plug-in {path} failed{where} ({describe(error)}); correct it") from error


@cache
def _load_entry_points() -> None:
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            with registry.loading(entry.module):
                entry.load()
        except Exception as error:  # one broken package must not stop runs that do not use it
            warnings.warn(f"the plug-in {entry.value} was left out: {describe(error)}", stacklevel=1)
