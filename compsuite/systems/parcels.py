"""The user's system or back end as it travels to a worker, which may share neither memory nor folders with us."""

import hashlib
import importlib
import inspect
import io
import pickle
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from compsuite.core.cache import digest, digest_files
from compsuite.core.errors import CompsuiteError, describe
from compsuite.systems import registry
from compsuite.systems.plugins import MODULE_PREFIX, load_file, plugin_sources
from compsuite.systems.sources import is_installed, module_files, own_files
from compsuite.systems.specs import parameters


@dataclass(frozen=True, eq=False)
class Parcel:
    """A system or back end, packed. A worker runs a plug-in's module again, or unpickles an object from Python."""

    kind: str
    name: str
    module: str
    sources: dict[str, tuple[Path, bytes]]
    """The user's files that it needs, its own first. Each has its path and bytes, by its place under `sys.path`."""
    pickled: bytes
    """The pickle of an object, with the values in the user's modules. It is empty for a plug-in."""
    source_key: str
    version_key: str | None
    """A key for its `version` and the place that defines it, if it has a version."""

    def install(self) -> None:
        """Register it in this process: from its own files if they are here unchanged, else from copies."""
        paths = {name: path for name, (path, _) in self.sources.items()}
        if not all(path.is_file() and path.read_bytes() == code for path, code in self.sources.values()):
            folder = Path(tempfile.mkdtemp())
            paths = {name: folder / name for name in self.sources}
            for name, (_, code) in self.sources.items():
                paths[name].parent.mkdir(parents=True, exist_ok=True)
                paths[name].write_bytes(code)
        roots = [str(path.parents[name.count("/")]) for name, path in paths.items()]
        is_file = self.module.startswith(MODULE_PREFIX) and not self.pickled
        # The folder of a plug-in file is searched only for the user's own code.
        sys.path += sorted(set(roots) - {*sys.path, roots[0] if is_file else None})
        importlib.invalidate_caches()
        if self.pickled:
            target, values = pickle.loads(self.pickled)
            (registry.systems if self.kind == "system" else registry.backends).added[self.name] = target
            for owner, name, value in values:
                with suppress(AttributeError, TypeError):  # a member of an enumeration cannot have changed
                    setattr(owner, name, value)
        elif not is_file:
            importlib.import_module(self.module)
        elif self.module not in sys.modules:
            load_file(next(iter(paths.values())), self.module)


def pack(source: registry.Registry, name: str) -> Parcel:
    target, (module, is_plugin) = source.added[name], source.origins[name]
    try:
        files, pickled = (_plugin_files(module), b"") if is_plugin else _pickle_object(target)
    except Exception as error:
        raise CompsuiteError(
            f"the {source.kind} {name!r} cannot be sent to a worker process ({describe(error)}); "
            "create that object in its constructor, or put it in a --plugin file"
        ) from error
    sources = {path: (file, file.read_bytes()) for path, file in files.items()}
    version = _version_key(getattr(target, "made_from", target), module, is_plugin)
    return Parcel(source.kind, name, module, sources, pickled, source_key(source, name), version)


def source_key(source: registry.Registry, name: str) -> str:
    """A key for the source of something registered: a plug-in's files, or an object's own lines."""
    module, is_plugin = source.origins[name]
    if is_plugin:
        return digest(sorted(map(digest_files, _plugin_files(module).values())))
    target = getattr(source.added[name], "made_from", source.added[name])
    return _lines_key(target if isinstance(target, type) or inspect.isroutine(target) else type(target))


@cache
def _lines_key(target: Any) -> str:
    try:
        return digest(inspect.getsource(target))
    except (OSError, TypeError):  # Python has not kept its source, so it can equal only itself
        return uuid.uuid4().hex


def _plugin_files(module: str) -> dict[str, Path]:
    """A plug-in file or an entry point's package, and the user's modules that it imports."""
    if module.startswith(MODULE_PREFIX):
        return plugin_sources(Path(str(sys.modules[module].__file__)))
    package = module.partition(".")[0]
    return module_files(package, installed=True) | own_files([package])


def _version_key(target: Any, module: str, is_plugin: bool) -> str | None:
    """A key for a `version`, its file or folder, and an instance's attributes. An option of that name gives none."""
    version, is_class = getattr(target, "version", None), isinstance(target, type)
    if not isinstance(version, str | int | float | tuple):
        return None
    if "version" in parameters(target if is_class else type(target))[0]:
        return None
    file = getattr(sys.modules.get(module), "__file__", None)
    place = Path(file).resolve() if file and (is_plugin or not is_installed(Path(file))) else Path.cwd()
    held = b"" if is_class or inspect.isroutine(target) else cloudpickle.dumps(vars(target))
    return digest(repr(version), place, hashlib.sha256(held).hexdigest())


class _ModuleNoter(cloudpickle.Pickler):
    """A pickler that notes the modules which a worker will import for an object."""

    def __init__(self) -> None:
        super().__init__(io.BytesIO())
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType | FunctionType | type):
            self.modules.add(value.__name__ if isinstance(value, ModuleType) else str(value.__module__))
        elif isinstance(value, CodeType):  # for an import inside a function
            self.modules.update(sys.modules.keys() & value.co_names)
        return super().reducer_override(value)


def _pickle_object(target: object) -> tuple[dict[str, Path], bytes]:
    (noter := _ModuleNoter()).dump(target)
    files = own_files(name.partition(".")[0] for name in noter.modules)
    values = _values({path.partition("/")[0].removesuffix(".py") for path in files})
    return files, cloudpickle.dumps((target, list(values)))


def _values(packages: Iterable[str]) -> Iterator[tuple[object, str, object]]:
    """Yield the attributes of the user's modules and classes, but for those that cannot be pickled."""
    for name in sorted(name for name in list(sys.modules) if name.partition(".")[0] in packages):
        module = sys.modules[name]
        classes = [c for c in vars(module).values() if isinstance(c, type) and c.__module__ == name]
        for owner in (module, *classes):
            for key, value in list(vars(owner).items()):
                with suppress(Exception):
                    if not key.startswith("__") and cloudpickle.dumps((owner, value)):
                        yield owner, key, value
