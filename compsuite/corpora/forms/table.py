"""CSV and TSV files, with a header somewhere near the top."""

import ast
import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from compsuite.core.errors import CompsuiteError
from compsuite.core.text_files import form_of
from compsuite.corpora.forms.columns import Choices, find_columns
from compsuite.corpora.forms.records import RawExample, named_records

T = TypeVar("T")
SUFFIXES = (".csv", ".tsv")
_SEPARATORS = "\t,;|"
_LINES_BEFORE_HEADER = 50
_QUOTED_CELL = r'"[^"]*(?:""[^"]*)*"'


class Sheet(NamedTuple):
    """A table's names, and the first line and the cells of each row, empty ones too."""

    names: list[str]
    rows: list[tuple[int, list[str]]]


def read_table(text: str, path: Path, choices: Choices) -> list[RawExample] | None:
    """Read a table's rows, or give None if no line names the source and reference columns."""
    if not (found := find_sheet(text, path, lambda names, where: find_columns(names, where, choices))):
        return None
    columns, sheet = found
    rows = ((line, columns, list(map(cell_value, cells))) for line, cells in sheet.rows if any(cells))
    return list(named_records(rows, path))


def find_sheet(
    text: str, path: Path, recognise: Callable[[list[str], str], T | None]
) -> tuple[T, Sheet] | None:
    """Find the first line that `recognise` takes for a header. Give what it returned, and the table below."""
    stream = io.StringIO(text)
    for number, line in enumerate(islice(stream, _LINES_BEFORE_HEADER), 1):
        for separator in _separators_of(line, path):
            if found := recognise(names := _names(line, separator), f"{path}, line {number}"):
                body = stream.read()
                quoted = separator in ",;" or '"' in line or _uses_quotes(body, separator)
                return found, Sheet(
                    names, list(_fitted_to(names, _rows(body, separator, quoted, number, path), path))
                )
    return None


def first_names(text: str, path: Path) -> list[str]:
    """The cells of the first line that has any, for a message."""
    line = text.strip().partition("\n")[0]
    return _names(line, _separators_of(line, path)[0])


def _separators_of(line: str, path: Path) -> list[str]:
    """The separators in the line. A table of one column has the one that its name implies."""
    return [each for each in _SEPARATORS if each in line] or ["," if form_of(path) == ".csv" else "\t"]


def _names(line: str, separator: str) -> list[str]:
    return [name.strip().strip('"') for name in line.split(separator)]


def _uses_quotes(body: str, separator: str) -> bool:
    """Whether quotes wrap cells, as a spreadsheet writes them. In a plain TSV they belong to the sentences."""
    if '"' not in body:
        return False
    cells = re.findall(rf"{_QUOTED_CELL}(?=[{separator}\n]|\Z)|[^{separator}\n]+", body)
    wrapped = [cell[1:-1] for cell in cells if is_quoted(cell)]
    bare = [cell for cell in cells if not is_quoted(cell)]
    # A quotation may span sentences. Then each line is a whole row, which it is not in a cell with a line break.
    whole_rows = len({line.count(separator) for line in body.split("\n") if line.strip()}) == 1
    if any('"' in cell for cell in bare) or (whole_rows and any("\n" in cell for cell in wrapped)):
        return False
    for_commas = all("," in cell for cell in wrapped) and not any("," in cell for cell in bare)
    return for_commas or any('"' in cell or "\n" in cell or separator in cell for cell in wrapped)


def _rows(
    body: str, separator: str, quoted: bool, offset: int, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        io.StringIO(body), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = offset + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = offset + reader.line_num + 1
    except csv.Error as error:
        raise CompsuiteError(
            f'{path}, line {line}: {error}; quote such a cell, and write "" for a quote in it'
        ) from None


def _fitted_to(
    names: list[str], rows: Iterator[tuple[int, list[str]]], path: Path
) -> Iterator[tuple[int, list[str]]]:
    width = max(place for place, name in enumerate(names) if name) + 1
    for line, cells in rows:
        if any(cells[width:]):
            raise CompsuiteError(
                f"{path}, line {line}: {len(cells)} cells under {width} names; quote a cell that holds the separator"
            )
        cells = (cells + [""] * width)[:width]
        if width == 1 or cells != names[:width]:  # files joined end to end repeat their header
            yield line, cells


def cell_value(cell: str) -> str | list[Any]:
    """A cell's text, or the list that was written into it, as pandas does."""
    if cell.startswith(("['", '["', "[[")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(value := ast.literal_eval(cell), list):
                return value
    return cell


def is_quoted(cell: str) -> bool:
    return bool(re.fullmatch(_QUOTED_CELL, cell))
