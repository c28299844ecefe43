"""A token and its labels on each line, with an empty line after each sentence."""

import csv
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from compsuite.core.errors import CompsuiteError
from compsuite.corpora.forms.columns import plain
from compsuite.corpora.forms.records import KEEP_LABELS, RawExample, sentence_at

_TOKEN_NAMES = ("token", "word", "form")
_LABEL_NAMES = ("label", "keep", "kept", "mask")
_SEPARATORS = ("\t", None, ",", ";")  # None is any white space
_SAMPLE_LINES = 200


class _Layout(NamedTuple):
    """How a file's lines are laid out. Without a header, the token comes first and all other cells are labels."""

    separator: str | None
    header_line: int = 0
    token: int = 0
    labels: tuple[int, ...] = ()

    def cells(self, line: str) -> list[str]:
        if self.separator is None:
            return line.split()
        # A lone quote or separator at the start of a line is a token.
        if line.startswith((f'"{self.separator}', self.separator * 2)) and line.count('"') < 2:
            return [line[0], *self.cells(line[2:])]
        return [cell.strip() for cell in next(csv.reader([line], delimiter=self.separator), [])]

    def read(self, line: str) -> tuple[str, tuple[bool, ...]] | None:
        """A line's token and labels, or None if it is not such a line."""
        try:
            cells = self.cells(line)
            labels = [cells[place] for place in self.labels] or filter(None, cells[1:])
            [token] = cells[self.token].split()
            keep = tuple(KEEP_LABELS[label.lower().removesuffix(".0")] for label in labels)
        except (LookupError, ValueError, csv.Error):
            return None
        return (token, keep) if keep else None


def read_labelled(text: str, path: Path) -> list[RawExample] | None:
    """Read labelled tokens, or give None if there is no header and most lines are not a token and labels."""
    lines = text.split("\n")
    layout = _find_header(lines[:_SAMPLE_LINES]) or _guess_layout(lines[:_SAMPLE_LINES])
    return list(_records(lines, layout, path)) if layout else None


def _find_header(lines: list[str]) -> _Layout | None:
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            names = [plain(cell).rstrip("0123456789") for cell in line.split(separator)]
            tokens = [place for place, name in enumerate(names) if name in _TOKEN_NAMES]
            labels = tuple(place for place, name in enumerate(names) if name in _LABEL_NAMES)
            if _Layout(separator).read(line):
                return None
            if len(tokens) == 1 and labels:
                return _Layout(separator, number, tokens[0], labels)
    return None


def _guess_layout(lines: list[str]) -> _Layout | None:
    filled = [line for line in lines if line.strip(" \t,;") and not line.startswith("# ")]
    hits = {layout: sum(bool(layout.read(line)) for line in filled) for layout in map(_Layout, _SEPARATORS)}
    layout = max(hits, key=hits.__getitem__)
    return layout if 2 * hits[layout] > len(filled) else None


def _records(lines: list[str], layout: _Layout, path: Path) -> Iterator[RawExample]:
    rows = list(enumerate(lines, 1))[layout.header_line :]
    for filled, block in groupby(rows, key=lambda row: bool(row[1].strip(f" \t{layout.separator or ''}"))):
        tokens, id = [], None
        for number, line in block if filled else ():
            if token := layout.read(line):
                tokens.append((number, *token))
            elif match := re.match(r"#\s*(?:sent_)?id\s*=(.*)", line, re.IGNORECASE):
                id = match[1].strip()
            elif not line.startswith("# "):
                raise CompsuiteError(
                    f"{path}, line {number}: not a token and a label; write one word, then 1 to keep it or 0 to drop it"
                )
        if tokens:
            numbers, words, labels = zip(*tokens)
            where = f"{path}, line {numbers[0]}"
            if len(set(map(len, labels))) > 1:
                raise CompsuiteError(f"{where}: this sentence's tokens need the same number of labels each")
            yield RawExample(numbers[0], sentence_at(where, words), list(zip(*labels)), id)
