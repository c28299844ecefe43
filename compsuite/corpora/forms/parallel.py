"""Parallel text files: sources in one and each set of references in another, line by line."""

import re
from pathlib import Path

from compsuite.core.errors import CompsuiteError
from compsuite.core.text_files import read_lines
from compsuite.corpora.forms.columns import REFERENCE_NAMES, SOURCE_NAMES
from compsuite.corpora.forms.records import RawExample

_SOURCE_WORDS = {*SOURCE_NAMES, "sources", "sentences", "src", "orig", "input"}
_REFERENCE_WORDS = {*REFERENCE_NAMES, "ref", "comp", "simp", "target", "tgt", "gold"}


def name_words(path: Path) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+|\d+", path.name.casefold()) if word not in ("txt", "gz")]


def is_source_file(path: Path) -> bool:
    words = set(name_words(path))
    return bool(words & _SOURCE_WORDS) and not words & _REFERENCE_WORDS


def reference_files(source: Path) -> list[Path]:
    """The files beside `source` that are named as its references: for test.src, test.ref or test.ref.2."""
    if not is_source_file(source):
        return []
    stem = [word for word in name_words(source) if word not in _SOURCE_WORDS]
    found = []
    for path in sorted(source.parent.iterdir()):
        words = name_words(path)
        rest = [word for word in words if word not in _REFERENCE_WORDS | _SOURCE_WORDS]
        numbered = rest[:-1] == stem and rest[-1:] != [] and rest[-1].isdigit()
        if (
            path.is_file()
            and not path.name.startswith(".")
            and set(words) & _REFERENCE_WORDS
            and (rest == stem or numbered)
        ):
            found.append(path)
    return found


def read_parallel(source: Path, references: list[Path]) -> list[RawExample]:
    sources = [(number, line) for number, line in enumerate(read_lines(source), 1) if line.strip()]
    columns = [_references(path, [number for number, _ in sources], source) for path in references]
    return [
        RawExample(line, text, [each for each in own if each])
        for (line, text), *own in zip(sources, *columns)
    ]


def _references(path: Path, numbers: list[int], source: Path) -> list[str]:
    """A line for each source, given the numbers of their lines. An empty line is a missing reference."""
    lines = read_lines(path)
    filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    if len(filled) == len(numbers):
        return list(filled.values())
    if filled.keys() <= set(numbers) and len(lines) >= numbers[-1]:
        return [filled.get(number, "") for number in numbers]
    raise CompsuiteError(
        f"{path} has {len(filled)} lines of text and {source} has {len(numbers)}; "
        "give each source one line, and leave it empty for a missing reference"
    )
