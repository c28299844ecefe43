"""CSV and TSV files, with a header somewhere near the top."""

import ast
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from compsuite.corpora.forms.records import Columns, Record, find_columns
from compsuite.errors import CompsuiteError

_SEPARATORS = "\t,;|"
_LINES_BEFORE_HEADER = 50
_QUOTED_CELL = r'"[^"]*(?:""[^"]*)*"'


def read_table(text: str, path: Path) -> list[Record] | None:
    """The records, or None if no line names the source and reference columns."""
    stream = io.StringIO(text)
    for number, line in enumerate(islice(stream, _LINES_BEFORE_HEADER), 1):
        for separator in _SEPARATORS:
            names = [name.strip().strip('"') for name in line.split(separator)]
            if columns := find_columns(names, f"{path}, line {number}"):
                body = stream.read()
                quoted = separator in ",;" or '"' in line or _uses_quotes(body, separator)
                return list(_records(_rows(body, separator, quoted, number, path), names, columns, path))
    return None


def _uses_quotes(body: str, separator: str) -> bool:
    """Whether quotes wrap cells, as a spreadsheet writes them. In a plain TSV they belong to the sentences."""
    if '"' not in body:
        return False
    cells = re.findall(rf"{_QUOTED_CELL}(?=[{separator}\n]|\Z)|[^{separator}\n]+", body)
    wrapped = [cell[1:-1] for cell in cells if re.fullmatch(_QUOTED_CELL, cell)]
    bare = [cell for cell in cells if not re.fullmatch(_QUOTED_CELL, cell)]
    if any('"' in cell for cell in bare):
        return False
    for_commas = all("," in cell for cell in wrapped) and not any("," in cell for cell in bare)
    return for_commas or any('"' in cell or "\n" in cell or separator in cell for cell in wrapped)


def _rows(
    body: str, separator: str, quoted: bool, offset: int, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row that is not empty."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        io.StringIO(body), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = offset + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, [cell.strip() for cell in cells]
            line = offset + reader.line_num + 1
    except csv.Error as error:
        raise CompsuiteError(
            f'{path}, line {line}: {error}; quote such a cell, and write "" for a quote in it'
        ) from None


def _records(
    rows: Iterator[tuple[int, list[str]]], names: list[str], columns: Columns, path: Path
) -> Iterator[Record]:
    width = max(place for place, name in enumerate(names) if name) + 1
    for line, cells in rows:
        if any(cells[width:]):
            raise CompsuiteError(
                f"{path}, line {line}: {len(cells)} cells under {width} names; quote a cell that holds the separator"
            )
        cells = (cells + [""] * width)[:width]
        if cells != names[:width]:  # files joined end to end repeat their header
            references = [text for place in columns.references for text in _references(cells[place])]
            id, document = (
                None if place is None else cells[place] for place in (columns.id, columns.document)
            )
            yield Record(line, cells[columns.source], references, id, document)


def _references(cell: str) -> list[str]:
    """A cell's reference, or several where a list was written into it, as pandas does."""
    if cell.startswith(("['", '["')):
        with suppress(ValueError, SyntaxError, TypeError):
            if all(isinstance(text, str) for text in ast.literal_eval(cell)):
                return list(ast.literal_eval(cell))
    return [cell] if cell else []
