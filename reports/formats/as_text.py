"""Tables for a terminal or a pipe. They hold no escape codes, so a star marks the best figure."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

from compsuite.reports.tables.table import Cell, Column, Table, printable

WIDTH = 110
_GAP = 2
_MIN_ROOM = 50
"""What is left for figures or sentences, however long the systems' names are."""


def render(tables: Sequence[Table]) -> str:
    return "\n\n\n".join(map(_table, tables)) + "\n"


def _table(table: Table) -> str:
    blocks = table.blocks(lambda block: _Grid(block).fits)
    caption = table.caption + (" * marks the best." if table.has_best else "")
    parts = [
        _wrap([table.title, caption]),
        *("\n".join(_Grid(block).lines()) for block in blocks),
        _wrap(table.small_print),
    ]
    return "\n\n".join(part for part in parts if part)


def _wrap(paragraphs: Sequence[str]) -> str:
    wrapper = textwrap.TextWrapper(
        WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    return "\n".join(wrapper.fill(printable(paragraph)) for paragraph in paragraphs if paragraph)


def _suffix(cell: Cell) -> str:
    return (f"±{cell.sd}" if cell.sd else "") + ("*" if cell.best else "") + cell.mark


def _left(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _right(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


class _Grid:
    """The lines of one block. The figures of a column end in the same place, whatever follows them."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.columns = [column for column in table.columns if column != table.prose]
        self.suffixes = {
            c: max(len(_suffix(row[c])) for row in table.rows) for c in self.columns if table.rows
        }
        self.label_width = max(
            cell_len(printable(label)) for label in [table.stub, *(r.heading for r in table.rows)]
        )
        self.widths = {column: self._column_width(column) for column in self.columns}
        for column in self.columns:
            self.widths[column] += max(0, cell_len(column.group) - self._group_width(column.group))
        self.width = self.label_width + sum(width + _GAP for width in self.widths.values())

    @property
    def fits(self) -> bool:
        return self.width <= max(WIDTH, self.label_width + _MIN_ROOM)

    def _column_width(self, column: Column) -> int:
        lines = [line for row in self.table.rows for line in self._cell(row[column], column)]
        return max(map(cell_len, [printable(column.label), *lines]))

    def _group_width(self, group: str) -> int:
        return sum(width + _GAP for column, width in self.widths.items() if column.group == group) - _GAP

    def _cell(self, cell: Cell, column: Column) -> list[str]:
        return [printable(cell.text) + _suffix(cell).ljust(self.suffixes[column]), *cell.details]

    def _line(self, label: str, texts: Sequence[str], prose: str = "") -> str:
        figures = [_right(text, width) for text, width in zip(texts, self.widths.values())]
        return (" " * _GAP).join([_left(label, self.label_width), *figures, prose]).rstrip()

    def lines(self) -> list[str]:
        table, lines = self.table, []
        width = max(WIDTH, self.width + _MIN_ROOM) if table.prose else self.width
        if table.groups:
            spans = [(f" {name} " if name else "", self._group_width(name)) for name, _ in table.groups]
            titles = [
                (name if len(name) <= span else name.strip()).center(span, "─" if name else " ")
                for name, span in spans
            ]
            lines.append((" " * _GAP).join([" " * self.label_width, *titles]).rstrip())
        labels = [printable(column.label) for column in self.columns]
        lines.append(self._line(table.stub, labels, table.prose.label if table.prose else ""))
        for section, rows in table.sections:
            lines.append((f"── {section} " if section else "").ljust(width, "─"))
            for row in rows:
                prose = printable(row[table.prose].text) if table.prose else ""
                stacks = [self._cell(row[column], column) for column in self.columns]
                wrapped = textwrap.wrap(prose, max(1, width - self.width - _GAP), break_on_hyphens=False)
                for label, words, *texts in zip_longest(
                    [printable(row.heading)], wrapped, *stacks, fillvalue=""
                ):
                    lines.append(self._line(label, texts, words))
        return lines
