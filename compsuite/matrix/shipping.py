"""Carrying a plug-in to a worker that may share neither memory nor folders with the runner."""

from __future__ import annotations

import importlib
import pickle
import pickletools
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from compsuite import registry
from compsuite.cache import digest, digest_files
from compsuite.errors import CompsuiteError, describe
from compsuite.matrix.fingerprint import imported_files, module_sources
from compsuite.plugins import MODULE_PREFIX, load_file

_REGISTRIES = {each.kind: each for each in (registry.systems, registry.backends)}
# cloudpickle tags a class that it sends by value with a random id, which must not reach the key.
_CLASS_ID = re.compile(r"[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}")


@dataclass(frozen=True)
class Parcel:
    """A registered system or back end, with the user's source files that it needs.

    A class from a notebook or a script has no module to import, so `pickled` holds it by value.
    `sources` maps a path under `sys.path` to where the file is here, and its bytes.
    """

    kind: str
    name: str
    module: str
    plugin_file: str | None
    pickled: bytes
    sources: dict[str, tuple[Path, bytes]]
    key: str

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
        own, libraries = imported_files([], [file])
        own, plugin_file, pickled, by_value = {file.name: file} | own, file.name, b"", []
    else:
        try:
            plugin_file, pickled = None, cloudpickle.dumps(target)
        except Exception as error:
            raise CompsuiteError(
                f"the {source.kind} {name!r} cannot be sent to a worker process ({describe(error)}); "
                "create that object in its constructor, or put it in a --plugin file"
            ) from error
        by_value = [(opcode.name, value) for opcode, value, _ in pickletools.genops(pickled)]
        by_value = [step for step in by_value if not _CLASS_ID.fullmatch(str(step[1]))]
        named = {str(value).partition(".")[0] for _, value in by_value} & sys.modules.keys()
        own, libraries = imported_files(named)
    # An installed plug-in is watched whole. Of other libraries, a new install is enough to notice.
    package = module.partition(".")[0]
    installed = module_sources(package, whole=True) if package in libraries else {}
    key = digest(
        {path: digest_files(file) for path, file in (own | installed).items()},
        {library: file.stat().st_mtime_ns for library, file in libraries.items() if library != package},
        by_value,
    )
    sources = {path: (file, file.read_bytes()) for path, file in own.items()}
    return (Parcel(source.kind, name, module, plugin_file, pickled, sources, key),)
