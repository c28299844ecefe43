"""`RawExample`, which every reader yields, and how a row of named values becomes one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from compsuite.core.errors import CompsuiteError, within
from compsuite.core.sentence import MAX_TOKENS, Mask, Sentence
from compsuite.corpora.forms.columns import Columns

KEEP_LABELS = dict.fromkeys(("1", "k", "keep", "true", "yes"), True)
KEEP_LABELS |= dict.fromkeys(("0", "d", "drop", "del", "delete", "false", "no"), False)
_BIT = re.compile(r"[01](?:\.0+)?|true|false", re.IGNORECASE)
_NO_MASK = re.compile(r"[b-dg-km-qv-z]")  # letters that no mask has, by which most texts are told at once


class RawExample(NamedTuple):
    """One sentence as a file has it. The source is text or already a sentence; a reference is text or a mask."""

    line: int
    source: str | Sentence
    references: Sequence[str | Mask]
    id: str | None = None
    document: str | None = None
    fields: dict[str, Any] | None = None


def list_mask(value: Any) -> Mask | None:
    """A list of 0s and 1s as a mask, be they numbers, booleans or text."""
    is_mask = isinstance(value, list) and all(bit in (0, 1, "0", "1") for bit in value)
    return tuple(bit in (1, "1") for bit in value) if is_mask else None


def text_mask(text: str) -> Mask | None:
    """A mask that is written as text, however its values are parted. An empty text gives an empty one."""
    if _NO_MASK.search(text) or _BIT.sub("", text).strip(" \t,;[]"):
        return None
    return tuple(bit[0] in "1tT" for bit in _BIT.findall(text))


def is_words(value: Any) -> bool:
    """Whether it is a list of words, and not of sentences. A few may hold a space, as "10 000" does."""
    is_texts = isinstance(value, list) and all(isinstance(word, str) and word.strip() for word in value)
    return is_texts and 3 * sum(len(word.split()) > 1 for word in value) <= len(value)


def sentence_at(where: str, words: Sequence[str], **fields: Any) -> Sentence:
    """Build a sentence and check its tree. An error begins with `where`."""
    with within(where):
        sentence = Sentence(tuple(words), **fields)
        if sentence.parsed:
            _ = sentence.depths
    return sentence


def named_records(rows: Iterable[tuple[int, Columns, Sequence[Any]]], name: object) -> Iterator[RawExample]:
    """The raw examples of a table, JSON lines or a DataFrame, from each row's line, columns and values."""
    rows = list(rows)
    # A list of single words is one reference, unless other rows show that this file lists whole references.
    lists = (values[place] for _, columns, values in rows for place in columns.references)
    of_words = not any(
        isinstance(each, str) and len(each.split()) > 1
        for value in lists
        if isinstance(value, list)
        for each in value
    )
    for line, columns, values in rows:
        where = f"{name}, line {line}"
        source = _source(values[columns.source], where)
        as_words = of_words or isinstance(source, Sentence)
        references = [
            each for place in columns.references for each in _references(values[place], as_words, where)
        ]
        id, document = (None if place is None else values[place] for place in (columns.id, columns.document))
        id, document = (None if value is None else str(value) for value in (id, document))
        fields = {field: values[place] for field, place in columns.fields.items()}
        yield RawExample(line, source, references, id, document, fields)


def _source(value: Any, where: str) -> str | Sentence:
    if not (isinstance(value, str | None) or is_words(value)):
        raise CompsuiteError(f"{where}: the source must be a text or a list of words")
    if isinstance(value, list):  # as a text, one of a bad length is a row that can be skipped
        return Sentence(tuple(value)) if 0 < len(value) <= MAX_TOKENS else " ".join(value)
    return value or ""


def _references(value: Any, as_words: bool, where: str) -> list[str | Mask]:
    """The references in a value, which is a text, a list of words, a mask, or a list of these."""
    if value is None or isinstance(value, str):
        return [value] if value and value.strip() else []
    if not isinstance(value, list):
        raise CompsuiteError(f"{where}: a reference must be a text, a list of 0s and 1s, or a list of those")
    if mask := list_mask(value):
        return [mask]
    if value and as_words and is_words(value):
        return [" ".join(value)]
    return [reference for each in value for reference in _references(each, True, where)]
