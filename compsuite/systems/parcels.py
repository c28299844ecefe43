"""A plug-in as it travels to a worker, which may share neither memory nor folders with the runner."""

import importlib
import pickle
import pickletools
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, describe
from compsuite.systems import registry
from compsuite.systems.identity import object_key
from compsuite.systems.plugins import MODULE_PREFIX, load_file
from compsuite.systems.sources import imports, is_users, module_files, own_files, source_key
from compsuite.systems.specs import parameters

_REGISTRIES = {each.kind: each for each in (registry.systems, registry.backends)}


@dataclass(frozen=True)
class Parcel:
    """A registered system or back end. A worker runs its plug-in file again, or else unpickles it."""

    kind: str
    name: str
    module: str
    plugin_file: str | None
    pickled: bytes
    """The object, and the values that the user's modules have here."""
    sources: dict[str, tuple[Path, bytes]]
    """The user's files that it needs: for a path under `sys.path`, where the file is here, and its bytes."""
    key: str
    """Its `version`, or else a key for its source files and its values."""
    vouched: bool
    """Whether it has a `version` or a `depends_on`, and so may be cached."""
    files: tuple[str, ...]

    def install(self) -> None:
        """Register it in this process: from its own files if they are here unchanged, else from copies."""
        paths = {name: path for name, (path, _) in self.sources.items()}
        if not all(path.is_file() and path.read_bytes() == code for path, code in self.sources.values()):
            folder = Path(tempfile.mkdtemp())
            paths = {name: folder / name for name in self.sources}
            for name, (_, code) in self.sources.items():
                paths[name].parent.mkdir(parents=True, exist_ok=True)
                paths[name].write_bytes(code)
        sys.path += sorted(
            {str(path.parents[name.count("/")]) for name, path in paths.items()} - set(sys.path)
        )
        importlib.invalidate_caches()
        if self.plugin_file and self.module not in sys.modules:
            load_file(paths[self.plugin_file], self.module)
        elif not self.plugin_file and _REGISTRIES[self.kind].added.get(self.name) is None:
            _REGISTRIES[self.kind].added[self.name], values = pickle.loads(self.pickled)
            for owner, name, value in values:
                with suppress(AttributeError, TypeError):  # a member of an enumeration cannot have changed
                    setattr(owner, name, value)


def pack(source: registry.Registry, name: str) -> tuple[Parcel, ...]:
    """The parcel for a registered name, or none for a built-in."""
    if name not in source.added:
        return ()
    target, module = source.added[name], source.origins[name]
    if module.startswith(MODULE_PREFIX):
        file = Path(str(sys.modules[module].__file__))
        plugin_file, pickled, code, files = file.name, b"", [], {file.name: file} | own_files(imports(file))
    else:
        try:
            # A pickle names the modules that it needs, and so does the code in it that imports one.
            words = {
                str(value).partition(".")[0] for _, value, _ in pickletools.genops(cloudpickle.dumps(target))
            }
            files = own_files(words & sys.modules.keys())
            values = list(_values({path.partition("/")[0].removesuffix(".py") for path in files}))
            plugin_file, pickled = None, cloudpickle.dumps((target, values))
        except Exception as error:
            raise CompsuiteError(
                f"the {source.kind} {name!r} cannot be sent to a worker process ({describe(error)}); "
                "create that object in its constructor, or put it in a --plugin file"
            ) from error
        code = [object_key([target, [value for *_, value in values]])]
        installed = {} if is_users(module) else module_files(module.partition(".")[0], installed=True)
        code += [source_key(file.read_bytes()) for file in installed.values()]
    sources = {path: (file, file.read_bytes()) for path, file in files.items()}
    key = version_of(target) or digest(code, [source_key(text) for _, text in sources.values()])
    depends_on = None if isinstance(target, type) else getattr(target, "depends_on", None)
    vouched = bool(version_of(target)) or depends_on is not None
    return (
        Parcel(
            source.kind,
            name,
            module,
            plugin_file,
            pickled,
            sources,
            key,
            vouched,
            tuple(map(str, depends_on or ())),
        ),
    )


def _values(packages: Iterable[str]) -> Iterator[tuple[object, str, object]]:
    """The attributes of the user's loaded modules and their classes. A worker's import makes what cannot be sent."""
    for name in sorted(name for name in list(sys.modules) if name.partition(".")[0] in packages):
        module = sys.modules[name]
        classes = [c for c in vars(module).values() if isinstance(c, type) and c.__module__ == name]
        for owner in (module, *classes):
            for key, value in list(vars(owner).items()):
                with suppress(Exception):
                    if not key.startswith("__") and cloudpickle.dumps((owner, value)):
                        yield owner, key, value


def version_of(target: object) -> str | None:
    """An option or a method that happens to be called `version` is not one."""
    version = getattr(target, "version", None)
    is_option = isinstance(target, type) and "version" in parameters(target)[0]
    return repr(version) if isinstance(version, str | int | float | tuple) and not is_option else None
