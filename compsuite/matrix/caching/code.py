"""Digests of code that ignore its comments, docstrings and layout, and where installed code lies."""

import ast
import io
import platform
import re
import site
import sysconfig
from functools import cache, lru_cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

import compsuite
from compsuite.core.cache import digest

_LIBRARIES = (
    "networkx nltk numba numpy ortools pandas pulp rouge-score scipy spacy torch transformers".split()
)
_PACKAGE = Path(compsuite.__file__).resolve().parent
OWN_FOLDERS = (_PACKAGE, *(Path(compsuite.__path__[-1], name).resolve() for name in ("solvers", "neural")))
# Code that reads its own docstrings, as a prompt perhaps, depends on them.
_READS_DOCSTRINGS = ("__doc__", "getdoc")
# cloudpickle tags a class that it sends by value with a random id.
_CLASS_ID = re.compile(r"[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}")


@cache
def library_versions() -> dict[str, str]:
    found = {
        name: release.version
        for name in _LIBRARIES
        for release in islice(metadata.distributions(name=name), 1)
    }
    return {"compsuite": compsuite.__version__, "python": platform.python_version()} | found


def own_code() -> str:
    """A key for all of compsuite but the commands and reports, which no system may import."""
    shown = (_PACKAGE / "cli", _PACKAGE / "reports")
    files = {file for folder in OWN_FOLDERS for file in folder.rglob("*.py")}
    return digest(
        sorted(
            digest_source(file.read_bytes(), ()) for file in files if not any(map(file.is_relative_to, shown))
        )
    )


@lru_cache(maxsize=1024)
def digest_source(source: bytes, readers: tuple[str, ...] = _READS_DOCSTRINGS) -> str:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return digest(source.hex())
    if not any(name.encode() in source for name in readers):
        _drop_docstrings(tree)
    return digest(ast.dump(tree))


def _drop_docstrings(node: Any) -> None:
    for field in ("body", "orelse"):
        if lines := getattr(node, field, None):
            lines[:] = [
                n for n in lines if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))
            ]
            for line in lines:
                _drop_docstrings(line)


def digest_object(target: object) -> str:
    """A key for a class or function that has no file, with the globals that it uses."""
    docstrings: dict[int, str] = {}
    names: set[str] = set()

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> Any:
            if isinstance(value, type | FunctionType) and value.__doc__:
                docstrings[id(value.__doc__)] = value.__doc__
            if isinstance(value, CodeType):
                names.update(value.co_names)
                parts = "code consts names varnames freevars argcount kwonlyargcount exceptiontable".split()
                return [getattr(value, f"co_{part}") for part in parts]
            return (
                0
                if isinstance(value, str) and (id(value) in docstrings or _CLASS_ID.fullmatch(value))
                else None
            )

    Pickler(stream := io.BytesIO()).dump(target)
    return digest(stream.getvalue().hex(), names.isdisjoint(_READS_DOCSTRINGS) or list(docstrings.values()))


def library_of(file: Path) -> str | None:
    """The top-level name of the installed package that holds a file: "" for Python's own, and None for the user's."""
    for root in _library_roots():
        if file.is_relative_to(root):
            return (
                ""
                if root == _library_roots()[-1]
                else "".join(file.relative_to(root).parts[:1]).partition(".")[0]
            )
    return None


@cache
def _library_roots() -> list[Path]:
    packages = [
        path for path in (*site.getsitepackages(), site.getusersitepackages()) if path.endswith("-packages")
    ]
    return [Path(root).resolve() for root in (*packages, sysconfig.get_path("stdlib"))]
