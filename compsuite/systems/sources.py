"""Source files: which are compsuite's, which are the user's own, and which of those a module imports."""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import util
from importlib.machinery import PathFinder
from pathlib import Path
from types import FrameType

from compsuite.core.cache import digest

CORE = ("core", "systems", "tokens", "metrics", "matrix.workers", "solvers")
"""The packages of compsuite that can decide any system's outputs."""
_IMPORTERS = ("import_module", "__import__")


def package_key(*packages: str) -> str:
    """A key for the code of these packages of compsuite."""
    specs = [util.find_spec(f"compsuite.{name}") for name in packages]
    files = [file for spec in specs for file in Path(str(spec and spec.origin)).parent.rglob("*.py")]
    return digest(sorted(file.read_text(encoding="utf-8") for file in files))


def is_installed(file: Path) -> bool:
    """Whether a file belongs to Python or to a library."""
    file, standard = file.resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    return file.is_relative_to(standard) or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def is_users(frame: FrameType) -> bool:
    """Whether a frame runs the user's own code, and neither compsuite's nor a library's."""
    module, file = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
    return not (module.startswith("compsuite.") or file.startswith("<") or is_installed(Path(file)))


def own_files(modules: Iterable[str], beside: Iterable[Path] = ()) -> dict[str, Path]:
    """The user's source files that these top-level modules lead to, by their path under `sys.path` or `beside`."""
    found: dict[str, Path] = {}
    waiting, seen = list(modules), {"compsuite", "__main__", *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            found |= (files := module_files(name, beside))
            waiting += [module for file in files.values() for module in imports(file)]
    return found


def module_files(name: str, beside: Iterable[Path] = (), *, installed: bool = False) -> dict[str, Path]:
    """The source files of a top-level module or package. A library has none, unless `installed` asks for them."""
    with suppress(ImportError, ValueError):
        if spec := PathFinder.find_spec(name, [*sys.path, *map(str, beside)]) or util.find_spec(name):
            for place in spec.submodule_search_locations or ([str(spec.origin)] if spec.has_location else []):
                if installed or not is_installed(Path(place)):
                    path = Path(place).resolve()
                    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
                    return {file.relative_to(path.parent).as_posix(): file for file in files}
    return {}


def imports(file: Path, *, in_functions: bool = False) -> Iterator[str]:
    """Yield the top-level modules that a file imports, or only those that its functions do when they are called."""
    with suppress(SyntaxError, ValueError):
        nodes = ast.walk(ast.parse(file.read_bytes()))
        if in_functions:
            nodes = (inner for node in nodes if isinstance(node, ast.FunctionDef) for inner in ast.walk(node))
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_IMPORTERS):
                named = (each.value for each in node.args[:1] if isinstance(each, ast.Constant))
                yield from filter(None, (str(name).partition(".")[0] for name in named))
