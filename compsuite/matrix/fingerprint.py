"""Keys for code: compsuite's own, its libraries', and a plug-in's with the modules that it imports."""

import ast
import platform
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata, util
from itertools import islice
from pathlib import Path

import compsuite
from compsuite.cache import digest, digest_files

_LIBRARIES = (
    "networkx nltk numba numpy ortools pandas pulp rouge-score scipy spacy torch transformers".split()
)
_PACKAGES_OF_SYSTEMS = ("compsuite", "compsuite.metrics", "compsuite.solvers", "compsuite.neural")
_LARGEST_HASHED_FILE = 2**26
_MOST_WATCHED_FILES = 10_000


@cache
def library_versions() -> dict[str, str]:
    found = {
        name: release.version
        for name in _LIBRARIES
        for release in islice(metadata.distributions(name=name), 1)
    }
    return {"compsuite": compsuite.__version__, "python": platform.python_version()} | found


@cache
def own_code() -> str:
    """A key for the parts of compsuite that can change a system's output, wherever they are installed."""
    keys = []
    for package in _PACKAGES_OF_SYSTEMS:
        folder = _source_of(package).parent
        files = folder.glob("*.py") if package == "compsuite" else folder.rglob("*.py")
        keys += sorted((file.relative_to(folder).as_posix(), digest_files(file)) for file in files)
    return digest(keys)


def digest_path(path: Path) -> str:
    """A key for a file or folder that a system reads. Very large files count by size and time of change."""
    files = [path, *sorted(islice(path.rglob("*"), _MOST_WATCHED_FILES))] if path.is_dir() else [path]
    stats = [(file, file.stat()) for file in files if file.is_file() and "__pycache__" not in file.parts]
    small = sum(stat.st_size for _, stat in stats) <= _LARGEST_HASHED_FILE
    return digest(
        [
            (file.relative_to(path), digest_files(file) if small else (stat.st_size, stat.st_mtime_ns))
            for file, stat in stats
        ]
    )


def is_library(file: Path) -> bool:
    """Whether a file belongs to Python or to an installed package, not to the user's own project."""
    return any(file.is_relative_to(root) for root in _library_roots())


@cache
def _library_roots() -> list[Path]:
    roots = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(root).resolve() for root in roots]


def _source_of(module: str) -> Path:
    spec = util.find_spec(module)
    return Path(spec.origin or "") if spec else Path()


def imported_files(
    modules: Iterable[str], files: Iterable[Path] = ()
) -> tuple[dict[str, Path], dict[str, Path]]:
    """What these top-level modules and files lead to, without running them.

    The first result has the user's own source files, by their path under `sys.path`. The second has
    the entry file of each installed library that those import.
    """
    own: dict[str, Path] = {}
    libraries: dict[str, Path] = {}
    waiting = [*modules, *(name for file in files for name in _imports(file))]
    seen = {"compsuite", "__main__", *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        sources = module_sources(name)
        if sources and is_library(next(iter(sources.values()))):
            libraries[name] = next(iter(sources.values()))
        else:
            own |= sources
            waiting += [
                found for file in sources.values() if file.suffix == ".py" for found in _imports(file)
            ]
    return own, libraries


def module_sources(name: str, *, whole: bool = False) -> dict[str, Path]:
    """The files of a top-level module or package. Of a library, only the entry file unless `whole`."""
    try:
        spec = util.find_spec(name)
    except (ImportError, ValueError):
        spec = None
    if spec is None:
        return {}
    if not spec.submodule_search_locations:
        return (
            {Path(spec.origin).name: Path(spec.origin).resolve()} if spec.has_location and spec.origin else {}
        )
    folder = Path(next(iter(spec.submodule_search_locations))).resolve()
    if is_library(folder) and not whole:
        return {name: Path(spec.origin or folder)}
    return {file.relative_to(folder.parent).as_posix(): file for file in sorted(folder.rglob("*.py"))}


def _imports(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
