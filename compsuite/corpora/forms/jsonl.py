"""JSON lines: an object for each sentence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compsuite.core.text_files import read_objects
from compsuite.corpora.forms.columns import Choices, Columns, find_columns, no_columns
from compsuite.corpora.forms.records import RawExample, named_records

SUFFIXES = (".jsonl", ".ndjson", ".json")


def read_jsonl(path: Path, choices: Choices) -> Iterator[RawExample]:
    def row(line: int, fields: dict[str, Any]) -> tuple[int, Columns, list[Any]]:
        if not (columns := find_columns(list(fields), f"{path}, line {line}", choices)):
            raise no_columns(f"{path}, line {line}", list(fields), choices)
        return line, columns, list(fields.values())

    return named_records((row(*each) for each in read_objects(path)), path)
