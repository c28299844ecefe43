"""Parallel text files: sources in one and each set of references in another, line by line."""

import re
from pathlib import Path

from compsuite.core.errors import CompsuiteError
from compsuite.core.text_files import read_lines
from compsuite.corpora.forms.columns import REFERENCE_NAMES, SOURCE_NAMES
from compsuite.corpora.forms.records import Record

_SOURCE_WORDS = {*SOURCE_NAMES, "sources", "sentences", "src", "orig", "input"}
_REFERENCE_WORDS = {*REFERENCE_NAMES, "ref", "comp", "target", "tgt", "gold"}


def name_words(path: Path) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+|\d+", path.name.casefold()) if word != "txt"]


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


def read_parallel(source: Path, references: list[Path]) -> list[Record]:
    sources, *others = (
        [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
        for path in (source, *references)
    )
    for path, lines in zip(references, others):
        if len(lines) != len(sources):
            raise CompsuiteError(
                f"{path} has {len(lines)} lines of text and {source} has {len(sources)}; give each source one reference"
            )
    return [
        Record(line, text, [reference for _, reference in rest])
        for (line, text), *rest in zip(sources, *others)
    ]
