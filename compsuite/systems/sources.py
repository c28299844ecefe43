"""Source files: which are the user's own, and a key for each that ignores comments, docstrings and layout."""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib import util
from pathlib import Path
from typing import Any

from compsuite.core.cache import digest

CORE = ("core", "systems", "tokens", "metrics", "matrix.workers", "solvers")
"""The packages of compsuite that can decide any system's outputs."""


def package_key(*packages: str) -> str:
    """A key for the code of these packages of compsuite."""
    specs = [util.find_spec(f"compsuite.{name}") for name in packages]
    files = [file for spec in specs for file in Path(str(spec and spec.origin)).parent.rglob("*.py")]
    return digest(sorted(source_key(file.read_bytes()) for file in files))


@lru_cache(maxsize=1024)
def source_key(source: bytes) -> str:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return digest(source.hex())
    # Code that reads its own docstrings, as a prompt perhaps, depends on them.
    if b"__doc__" not in source and b"getdoc" not in source:
        _drop_docstrings(tree)
    return digest(ast.dump(tree))


def _drop_docstrings(node: Any) -> None:
    for lines in (getattr(node, field, []) for field in ("body", "orelse")):
        lines[:] = [n for n in lines if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))]
        for line in lines:
            _drop_docstrings(line)


def is_installed(file: Path) -> bool:
    """Whether a file belongs to Python or to a library."""
    return any(map(file.resolve().is_relative_to, _library_roots()))


@cache
def _library_roots() -> list[Path]:
    packages = [
        path for path in (*site.getsitepackages(), site.getusersitepackages()) if path.endswith("-packages")
    ]
    return [Path(root).resolve() for root in (*packages, sysconfig.get_path("stdlib"))]


def is_users(module: str | None) -> bool:
    """Whether a module is a notebook, a script, a plug-in file or another of the user's own."""
    if (top := str(module).partition(".")[0]) == "compsuite" or top in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(str(module)), "__file__", None)
    return top == "__main__" or (file is not None and not is_installed(Path(file)))


def own_files(modules: Iterable[str]) -> dict[str, Path]:
    """The user's source files that these top-level modules lead to, by their path under `sys.path`."""
    found: dict[str, Path] = {}
    waiting, seen = list(modules), {"compsuite", "__main__", *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            found |= (files := module_files(name))
            waiting += [module for file in files.values() for module in imports(file)]
    return found


def module_files(name: str, *, installed: bool = False) -> dict[str, Path]:
    """The source files of a top-level module or package. A library has none, unless `installed` asks for them."""
    with suppress(ImportError, ValueError):
        if spec := util.find_spec(name):
            for place in spec.submodule_search_locations or [str(spec.origin)] * spec.has_location:
                if installed or not is_installed(Path(place)):
                    path = Path(place).resolve()
                    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
                    return {file.relative_to(path.parent).as_posix(): file for file in files}
    return {}


def imports(file: Path) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
