"""The table model that every format renders."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple, Self

from compsuite.core.merit import Best

RowKind = Literal["system", "own-lengths", "off-budget", "oracle", "published", "given"]
LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
# Controls and line separators, and the marks that would reverse the figures beside a name.
_DIRECTION_MARKS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}


class TextWithLatex(str):
    """Text that has markup of its own in LaTeX."""

    latex: str

    def __new__(cls, text: str, latex: str) -> Self:
        self = super().__new__(cls, text)
        self.latex = latex
        return self


class Placement(NamedTuple):
    """How a table goes into a paper: as one float, of this width in points, and under this label."""

    width: float
    label: str | None


@dataclass(frozen=True)
class Column:
    """A column: its `name` in CSV, its `label`, and the `group` heading above that. A `family` stays in one block."""

    name: str
    label: str
    group: str = ""
    family: str = ""
    slice: str = "all"
    sparse: bool = False
    """A block that has only such columns leaves out its rows of zeros."""
    system: str = ""
    """Whose figures it has, in a table whose rows are not systems."""
    best: Best = "none"
    """Which of its figures are the better ones."""

    @property
    def full_name(self) -> str:
        return self.name if self.slice == "all" else f"{self.name}:{self.slice}"


@dataclass(frozen=True)
class Cell:
    """A figure as it is printed, or words if `value` is None."""

    text: str = ""
    value: float | None = None
    best: bool = False
    sd: str = ""
    interval: tuple[str, str] | None = None
    p: float | None = None
    mark: str = ""
    """The symbols of its marks, such as what its test found."""
    shows_p: bool = False

    @property
    def details(self) -> list[str]:
        """The lines under the figure."""
        lines = ["[{}, {}]".format(*self.interval)] if self.interval else []
        if self.p is not None and self.shows_p:
            lines.append("p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}")
        return lines


@dataclass(frozen=True)
class Row:
    """A row of a table, under the heading `section`. Its `cells` may hold columns that only CSV shows."""

    label: str
    cells: dict[Column, Cell]
    kind: RowKind = "system"
    section: str = ""
    group: int | None = None
    """In a paper's table, the number of its group of rows, which may be of several kinds."""
    origin: str = ""
    trained_on: str = ""
    marks: str = ""
    tuned_by: str = ""
    """The metric by which it was chosen on dev."""
    system: str = ""
    """The system whose figures it has, if that is only one. For a published row it is `NAME (published)`."""
    note: str = ""
    """The one of its table's notes that is about it."""

    @property
    def heading(self) -> str:
        """Its label with its marks."""
        return f"{self.label} {self.marks}" if self.marks else self.label

    @property
    def symbols(self) -> str:
        """The marks on its label and on its figures."""
        return self.marks + "".join(cell.mark for cell in self.cells.values())

    def __getitem__(self, column: Column) -> Cell:
        return self.cells.get(column, Cell())

    def has_place_under(self, column: Column) -> bool:
        return column in self.cells and not (column.sparse and self.cells[column].value == 0)


@dataclass(frozen=True)
class Table:
    """A table of one corpus and budget, or a layout's table of several."""

    name: str
    corpus: str
    budget: str
    title: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    signature: str = ""
    prose: Column | None = None
    """The last column, if that holds sentences, which wrap."""
    in_paper: Placement | None = None
    stub: str = "system"
    """The heading of the first column, which says what a row is."""
    records: Sequence[Row] = ()
    """Where systems are columns: the same figures with a system in each row, for CSV."""
    cites: Sequence[str] = ()
    """The keys of the works that its corpora, rows and metrics come from."""
    bold: str = "The best"
    """What its bold figures are, for the caption."""
    caption_without_intervals: str | None = None
    """Given if a reader may leave its intervals out."""

    @property
    def has_best(self) -> bool:
        return any(cell.best for row in self.rows for cell in row.cells.values())

    @property
    def caption_with_bold(self) -> list[str]:
        """The caption's parts in a format that shows the best figures in bold."""
        return [self.caption, f"{self.bold} is in bold."] if self.has_best else [self.caption]

    @property
    def small_print(self) -> list[str]:
        return [note for note in [*self.notes, self.signature] if note]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The upper headings, each with the number of its columns. Empty if there are none."""
        groups = [(name, len(list(members))) for name, members in groupby(c.group for c in self.columns)]
        return groups if any(name for name, _ in groups) else []

    @property
    def sections(self) -> list[tuple[str, list[Row]]]:
        groups = groupby(self.rows, lambda row: (row.section, row.kind if row.group is None else row.group))
        return [(key[0], list(rows)) for key, rows in groups]

    def blocks(self, fits: Callable[[Table], bool]) -> list[Table]:
        """Cut the table into narrower ones to stack. Slices stay side by side unless that would break up a family."""
        if self.in_paper or self.prose:
            return [self]
        families = _partition(self.columns, lambda column: column.family or column.name)
        slices = _partition(self.columns, lambda column: column.slice)
        if len(slices) > 1 and not all(fits(self.only(family)) for family in families):
            return [block for columns in slices for block in self.only(columns).blocks(fits)]
        parts: list[list[Column]] = []
        for family in families:
            for unit in [family] if fits(self.only(family)) else [[column] for column in family]:
                if parts and fits(self.only(parts[-1] + unit)):
                    parts[-1] = parts[-1] + unit
                else:
                    parts.append(unit)
        if len(parts) > 1 and len(parts[-1]) == 1 and not parts[-1][0].sparse:
            # One column alone looks lost, so the family before it moves down too.
            moved = [column for column in parts[-2] if column.family == parts[-2][-1].family]
            if len(moved) < len(parts[-2]) and fits(self.only(moved + parts[-1])):
                parts[-2:] = [parts[-2][: -len(moved)], moved + parts[-1]]
        return [self.only(part) for part in parts]

    def only(self, wanted: Sequence[Column]) -> Table:
        columns = [column for column in self.columns if column in wanted]
        rows = [row for row in self.rows if any(row.has_place_under(column) for column in columns)]
        return replace(self, columns=columns, rows=rows)


def _partition(columns: Sequence[Column], key: Callable[[Column], str]) -> list[list[Column]]:
    return [
        [column for column in columns if key(column) == name] for name in dict.fromkeys(map(key, columns))
    ]


def slug(parts: Sequence[str]) -> str:
    """A name that is safe for a file or a LaTeX label."""
    return "_".join(re.sub(r"[^a-z0-9]+", "-", part.lower())[-40:].strip("-") for part in parts)


def printable(text: str) -> str:
    """Users' text on one line, with an escape such as \\x1b for each character that would act, not print."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1]
        if unicodedata.category(c) in _UNPRINTABLE or unicodedata.bidirectional(c) in _DIRECTION_MARKS
        else c
        for c in text
    )
