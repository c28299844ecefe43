"""JSON lines: an object for each sentence."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compsuite.corpora.forms.records import Record, as_mask, find_columns, no_columns, sentence_at
from compsuite.corpora.forms.text import read_objects
from compsuite.errors import CompsuiteError
from compsuite.sentence import Mask, Sentence


def read_jsonl(path: Path) -> Iterator[Record]:
    for line, fields in read_objects(path):
        where, values = f"{path}, line {line}", list(fields.values())
        if not (columns := find_columns(list(fields), where)):
            raise no_columns(where, fields)
        source = _source(values[columns.source], where)
        references = [
            each for place in columns.references for each in _references(values[place], source, where)
        ]
        id, document = (None if place is None else values[place] for place in (columns.id, columns.document))
        yield Record(
            line, source, references, *(None if value is None else str(value) for value in (id, document))
        )


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(word, str) and len(word.split()) == 1 for word in value)


def _source(value: Any, where: str) -> str | Sentence:
    if not (isinstance(value, str) or _is_words(value)):
        raise CompsuiteError(f"{where}: the source must be a text or a list of words")
    return value if isinstance(value, str) else sentence_at(where, value)


def _references(value: Any, source: str | Sentence, where: str) -> list[str | Mask]:
    """A text, a mask, or a list of these. Where the source is a list of words, so may a reference be."""
    if value is None or isinstance(value, str):
        return [value] if value and value.strip() else []
    if not isinstance(value, list):
        raise CompsuiteError(f"{where}: a reference must be a text, a list of 0s and 1s, or a list of those")
    if mask := as_mask(value):
        return [mask]
    if value and isinstance(source, Sentence) and _is_words(value):
        return [" ".join(value)]
    return [reference for each in value for reference in _references(each, source, where)]
