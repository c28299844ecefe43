"""Notes: each is one thing outside compsuite that a system used, and how it was then.

A cached fit or output is reused only while all the notes taken before it still hold.
"""

import os
import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Literal, NamedTuple

from compsuite.core.cache import digest, digest_files
from compsuite.core.files import is_litter
from compsuite.matrix.caching.code import digest_source

Kind = Literal["path", "listing", "tree", "variable", "library", "unseen"]
_LARGEST_HASHED = 2**26


class Note(NamedTuple):
    """`unseen` is something that cannot be followed, such as another program. It never holds."""

    kind: Kind
    name: str
    stamp: str = ""

    @property
    def is_of_code(self) -> bool:
        return self.kind == "library" or (self.kind == "path" and self.name.endswith(".py"))

    @property
    def is_of_a_file(self) -> bool:
        return self.kind == "path" and os.path.isfile(self.name)  # noqa: PTH113 - Path's raises on a long name

    def holds(self) -> bool:
        return self.kind != "unseen" and self == take_note(self.kind, self.name)


def take_note(kind: Kind, name: str) -> Note:
    try:
        return Note(kind, name, digest(_state(kind, name)))
    except (OSError, ValueError):
        return Note(kind, name, "absent")


def _state(kind: Kind, name: str) -> object:
    match kind:
        case "path":
            return _contents(Path(name))
        case "listing":
            return sorted(path.name for path in Path(name).iterdir() if not is_litter(path))
        case "tree":
            paths = [Path(name), *sorted(Path(name).rglob("*"))]
            return [(p.relative_to(name), _contents(p)) for p in paths if not is_litter(p)]
        case "variable":
            return os.environ.get(name)
        case "library":
            return [metadata.version(each) for each in _distributions().get(name, [])]
    return None


def _contents(path: Path) -> object:
    """A very large file counts by its size and time of change."""
    stat = path.stat()
    if not path.is_file():
        return "no ordinary file"
    if stat.st_size > _LARGEST_HASHED:
        return stat.st_size, stat.st_mtime_ns
    return digest_source(path.read_bytes()) if path.suffix == ".py" else digest_files(path)


def _distributions() -> Mapping[str, list[str]]:
    """Finding these takes a while, so it is done again only if a package was added or removed."""
    folders = [Path(folder) for folder in sys.path if folder.endswith("-packages")]
    return _distributions_at(*(folder.stat().st_mtime_ns for folder in folders if folder.is_dir()))


@cache
def _distributions_at(*times: int) -> Mapping[str, list[str]]:
    return metadata.packages_distributions()
