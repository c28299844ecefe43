"""Carrying plug-ins and saved models to a worker that may share neither memory nor folders with the runner."""

from __future__ import annotations

import ast
import importlib
import io
import pickle
import pickletools
import re
import sys
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import util
from pathlib import Path

import cloudpickle

from compsuite.core.errors import CompsuiteError, describe
from compsuite.matrix.caching.code import digest_object, digest_source, library_of
from compsuite.systems import registry
from compsuite.systems.plugins import MODULE_PREFIX, load_file
from compsuite.systems.specs import parameters

_REGISTRIES = {each.kind: each for each in (registry.systems, registry.backends)}
_USES_DEVICE = re.compile(rb"""(?m)^[^#\n]*[."']device\b""")


@dataclass(frozen=True)
class Parcel:
    """A registered system or back end, with the user's source files that it needs.

    A class from a notebook or a script has no module to import, so `pickled` holds it by value.
    `sources` maps a path under `sys.path` to where the file is here, and its bytes. `key` is for the
    plug-in file or the pickled class alone: a worker notes the rest as it imports them.
    """

    kind: str
    name: str
    module: str
    plugin_file: str | None
    pickled: bytes
    sources: dict[str, tuple[Path, bytes]]
    key: str
    versioned: bool
    """Whether the target has a `version`, which is then all of the key."""

    def may_use_device(self) -> bool:
        """An installed package's code is not at hand, so it may."""
        installed = self.plugin_file is None and self.module != "__main__" and not self.sources
        named = b"device" in self.pickled or any(
            _USES_DEVICE.search(code) for _, code in self.sources.values()
        )
        return (installed or named) and not self.versioned

    def install(self) -> None:
        """Register the plug-in in this process: from its own files if they are here unchanged, else from copies."""
        paths = {name: path for name, (path, _) in self.sources.items()}
        if not all(path.is_file() and path.read_bytes() == code for path, code in self.sources.values()):
            folder = Path(tempfile.mkdtemp())
            paths = {name: folder / name for name in self.sources}
            for name, (_, code) in self.sources.items():
                paths[name].parent.mkdir(parents=True, exist_ok=True)
                paths[name].write_bytes(code)
        roots = {str(path.parents[name.count("/")]) for name, path in paths.items()}
        sys.path += sorted(roots - set(sys.path))
        importlib.invalidate_caches()
        if self.plugin_file is None:
            _REGISTRIES[self.kind].added[self.name] = pickle.loads(self.pickled)
        elif self.module not in sys.modules:
            load_file(paths[self.plugin_file], self.module)


def pack(source: registry.Registry, name: str) -> tuple[Parcel, ...]:
    """The parcel for a registered name, or none for a built-in."""
    if name not in source.added:
        return ()
    target = source.added[name]
    module = source.origins[name]
    if module.startswith(MODULE_PREFIX):
        file = Path(str(sys.modules[module].__file__))
        files = {file.name: file} | _own_files(_imports(file))
        plugin_file, pickled, key = file.name, b"", digest_source(file.read_bytes())
    else:
        try:
            plugin_file, pickled, key = None, cloudpickle.dumps(target), digest_object(target)
        except Exception as error:
            raise CompsuiteError(
                f"the {source.kind} {name!r} cannot be sent to a worker process ({describe(error)}); "
                "create that object in its constructor, or put it in a --plugin file"
            ) from error
        named = {str(value).partition(".")[0] for _, value, _ in pickletools.genops(pickled)}
        files = _own_files(named & sys.modules.keys())
    sources = {path: (file, file.read_bytes()) for path, file in files.items()}
    version = version_of(target) if source is registry.systems else None
    return (Parcel(source.kind, name, module, plugin_file, pickled, sources, version or key, bool(version)),)


def version_of(cls: type) -> str | None:
    """An option or a method that happens to be called `version` is not one."""
    version = getattr(cls, "version", None)
    return (
        repr(version)
        if isinstance(version, str | int | float | tuple) and "version" not in parameters(cls)[0]
        else None
    )


def _own_files(modules: Iterable[str]) -> dict[str, Path]:
    """The user's source files that these top-level modules lead to, by their path under `sys.path`."""
    found: dict[str, Path] = {}
    waiting, seen = list(modules), {"compsuite", "__main__", *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            files = _module_files(name)
            found |= files
            waiting += [module for file in files.values() for module in _imports(file)]
    return found


def _module_files(name: str) -> dict[str, Path]:
    with suppress(ImportError, ValueError):
        spec = util.find_spec(name)
        for place in (
            spec and (spec.submodule_search_locations or [str(spec.origin)] * spec.has_location)
        ) or ():
            if library_of(path := Path(place).resolve()) is None:
                files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
                return {file.relative_to(path.parent).as_posix(): file for file in files}
    return {}


def _imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def archive(folder: Path) -> bytes:
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w", dereference=True) as tar:
        tar.add(folder, ".")
    return stream.getvalue()


def extract(content: bytes, folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        tar.extraction_filter = lambda member, path: member  # `archive` made it, in this run
        tar.extractall(folder)
