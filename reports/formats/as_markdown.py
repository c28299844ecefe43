"""Tables in GitHub's Markdown."""

import re
from collections.abc import Iterable, Sequence

from compsuite.reports.tables.table import Cell, Column, Table, printable

MAX_COLUMNS = 14
"""About what GitHub shows without scrolling."""
# An underscore between letters or digits is never emphasis. The last two would be a link and an emoji.
_MARKUP = re.compile(r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|:(?=[\w+-]+:)")


def render(tables: Sequence[Table]) -> str:
    return "\n\n".join(map(_table, tables)) + "\n"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _table(table: Table) -> str:
    blocks = table.blocks(lambda block: len(block.columns) <= MAX_COLUMNS)
    title = f"**{_escape(table.title.strip())}.** " if table.title else ""
    parts = [title + _escape(" ".join(table.caption_with_bold)), *map(_block, blocks)]
    if table.small_print:
        parts.append("<sub>" + "<br>\n".join(map(_escape, table.small_print)) + "</sub>")
    return "\n\n".join(part.strip() for part in parts if part)


def _block(table: Table) -> str:
    lines = [
        _line([table.stub, *map(_heading, table.columns)]),
        _line([":--", *(":--" if column == table.prose else "--:" for column in table.columns)]),
    ]
    for section, rows in table.sections:
        if section:
            lines.append(_line([f"*{_escape(section)}*", *[""] * len(table.columns)]))
        lines += [
            _line([_escape(row.heading), *(_cell(row[column]) for column in table.columns)]) for row in rows
        ]
    return "\n".join(lines)


def _heading(column: Column) -> str:
    """A column's label under its group's name, since Markdown has no spanning cells."""
    return "<br>".join(_escape(text) for text in (column.group, column.label) if text)


def _cell(cell: Cell) -> str:
    text = _escape(cell.text) if cell.value is None else cell.text.replace("-", "−")
    text = (f"**{text}**" if cell.best else text) + cell.mark
    text += f"&nbsp;±{cell.sd}" if cell.sd else ""
    return "<br>".join([text, *(f"<sub>{_escape(line)}</sub>" for line in cell.details)])


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"
