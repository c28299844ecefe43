"""Loading plug-ins: Python files, and the entry points of installed packages."""

import sys
import traceback
import warnings
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from itertools import combinations
from os import PathLike
from pathlib import Path
from types import ModuleType

from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, describe
from compsuite.systems import registry
from compsuite.systems.sources import imports, is_users, own_files

ENTRY_POINT_GROUP = "compsuite.plugins"
MODULE_PREFIX = "compsuite_plugin_"
_found_in: dict[str, Path] = {}
"""The folder of each module that was imported from beside a plug-in."""


def load_plugins(files: Iterable[str | PathLike[str]] | PathLike[str] = ()) -> None:
    """Run each plug-in's registrations: the entry points once, and the files every time."""
    _load_entry_points()
    for path in (paths := plugin_files(files)):
        if not path.is_file():
            raise CompsuiteError(
                f"the plug-in {path} does not exist; give --plugin the path of a Python file"
            )
        _refuse_hidden_neighbours(path)
        load_file(path, _module_name(path))
    for first, second in combinations(paths, 2):
        _refuse_late_imports(first, second)


def _module_name(plugin: Path) -> str:
    return MODULE_PREFIX + digest(plugin)[:12]


def _refuse_hidden_neighbours(plugin: Path) -> None:
    """Refuse a plug-in that would import another module of the user's in the place of the one beside it."""
    for name, file in plugin_sources(plugin).items():
        if (beside := plugin.parent / name).is_file() and beside.resolve() not in (file, plugin):
            raise CompsuiteError(
                f"the plug-in {plugin} would import {file}, and not {beside}; rename one of them"
            )


def _refuse_late_imports(first: Path, second: Path) -> None:
    """Refuse two plug-ins that share a process, if a function of one could import the other's module.

    Systems do not share one. Imports at the top of a file are kept apart by `load_file`.
    """
    sharing = (registry.backends, registry.metrics, registry.corpora)
    if {_module_name(first), _module_name(second)}.isdisjoint(
        o.module for r in sharing for o in r.origins.values()
    ):
        return
    ours, theirs = plugin_sources(first), plugin_sources(second)
    late = {name for file in (*ours.values(), *theirs.values()) for name in imports(file, in_functions=True)}
    for name, file in ours.items():
        if theirs.get(name, file) != file and Path(name).parts[0].removesuffix(".py") in late:
            raise CompsuiteError(
                f"{file} and {theirs[name]} have one name; rename one, or import it only at the top of a file"
            )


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
        if spec := PathFinder.find_spec(name, [str(self.folder)]) if is_own and path is None else None:
            _found_in[name] = self.folder
        return spec


def load_file(path: Path, name: str) -> None:
    """Run a file as the module `name`, so that its own name cannot hide an installed module."""
    # Another plug-in's folder may have a module with the same name as one here, such as utils.
    others = {each for each, folder in _found_in.items() if folder != path.parent}
    for loaded in list(sys.modules):
        if (top := loaded.partition(".")[0]) in others and PathFinder.find_spec(top, [str(path.parent)]):
            del sys.modules[loaded]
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
