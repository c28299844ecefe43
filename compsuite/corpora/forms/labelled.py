"""A token and its labels on each line, with an empty line after each sentence."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from compsuite.corpora.forms.records import KEEP_LABELS, Record, plain, sentence_at
from compsuite.errors import CompsuiteError

_HEADER_NAMES = ("token", "word", "form")
_SAMPLE_LINES = 200


def _split(line: str, separator: str | None) -> tuple[str, list[bool]] | None:
    """A line's token and labels, or None if it is not such a line."""
    line = line.strip().rstrip(separator or " ")
    start = re.match(
        r'"(?:[^"]|"")+"(?=[\t,;])|\S[^\s]*' if separator is None else rf'"(?:[^"]|"")+"|.[^{separator}]*',
        line,
    )
    if not start:
        return None
    token, labels = (
        start[0],
        [cell.strip().strip('"').lower() for cell in line[start.end() + 1 :].split(separator)],
    )
    if not labels or not all(label in KEEP_LABELS for label in labels):
        return None
    token = token[1:-1].replace('""', '"') if len(token) > 2 and token[0] == token[-1] == '"' else token
    return (token.strip(), [KEEP_LABELS[label] for label in labels]) if len(token.split()) == 1 else None


def read_labelled(text: str, path: Path) -> list[Record] | None:
    """The records, or None if most lines are not a token and labels."""
    lines = text.split("\n")
    sample = [line for line in lines[:_SAMPLE_LINES] if line.strip(" \t,;") and not line.startswith("# ")]
    hits = {
        separator: sum(bool(_split(line, separator)) for line in sample) for separator in (None, ",", ";")
    }
    separator = max(hits, key=hits.__getitem__)
    return list(_records(lines, separator, path)) if 2 * hits[separator] > len(sample) else None


def _records(lines: list[str], separator: str | None, path: Path) -> Iterator[Record]:
    rows = list(enumerate(lines, 1))
    for number, line in rows[:_SAMPLE_LINES]:
        if _split(line, separator):
            break
        if plain(line.strip().split(separator)[0] if line.strip() else "") in _HEADER_NAMES:
            rows = rows[number:]  # the header, and any title above it
            break
    for filled, block in groupby(rows, key=lambda row: bool(row[1].strip(f" \t{separator or ''}"))):
        tokens, id = [], None
        for number, line in block if filled else ():
            if token := _split(line, separator):
                tokens.append((number, *token))
            elif match := re.match(r"#\s*(?:sent_)?id\s*=(.*)", line, re.IGNORECASE):
                id = match[1].strip()
            elif not line.startswith("# "):
                raise CompsuiteError(
                    f"{path}, line {number}: not a token and a label; write 1 to keep and 0 to drop"
                )
        if tokens:
            numbers, words, labels = zip(*tokens)
            where = f"{path}, line {numbers[0]}"
            if len(set(map(len, labels))) > 1:
                raise CompsuiteError(
                    f"{where}: this sentence's tokens have different numbers of labels; give each the same"
                )
            yield Record(numbers[0], sentence_at(where, words), list(zip(*labels)), id)
