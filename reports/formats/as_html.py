"""Tables as plain HTML with no style or script, to show in a notebook or to paste into a page."""

import html
from collections.abc import Sequence

from compsuite.reports.tables.table import Cell, Table, printable

_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>compsuite</title>
<style>table { border-block: solid } td, th { padding: 0.1em 0.6em } tr > th:first-child { text-align: left }</style>
"""


def render(tables: Sequence[Table]) -> str:
    return "".join(map(_table, tables))


def document(tables: Sequence[Table]) -> str:
    return _HEAD + render(tables)


def _escape(text: str) -> str:
    return html.escape(printable(text))


def _table(table: Table) -> str:
    groups = "".join(f'<th colspan="{span}">{_escape(name)}</th>' for name, span in table.groups)
    labels = "".join(f"<th>{_escape(column.label)}</th>" for column in table.columns)
    lines = [f"<tr><td></td>{groups}</tr>"] if groups else []
    lines.append(f"<tr><th>{table.stub}</th>{labels}</tr>")
    for section, rows in table.sections:
        if section:
            span = len(table.columns) + 1
            lines.append(f'<tr><td colspan="{span}" align="left"><i>{_escape(section)}</i></td></tr>')
        for row in rows:
            cells = "".join(f"<td>{_cell(row[column])}</td>" for column in table.columns)
            lines.append(f"<tr><th>{_escape(row.heading)}</th>{cells}</tr>")
    notes = "<br>".join(map(_escape, table.small_print))
    # The classes keep a notebook from reading a user's dollar signs as mathematics.
    opening = '<div class="tex2jax_ignore mathjax_ignore">'
    title = f"<b>{_escape(table.title)}.</b> " if table.title else ""
    heading = f"<p>{title}{_escape(' '.join(table.caption_with_bold))}</p>"
    return "\n".join([opening, heading, "<table>", *lines, "</table>", f"<small>{notes}</small></div>\n"])


def _cell(cell: Cell) -> str:
    text = _escape(cell.text) if cell.value is None else cell.text.replace("-", "−")
    text = (f"<b>{text}</b>" if cell.best else text) + cell.mark
    text += f"&nbsp;±{cell.sd}" if cell.sd else ""
    return "<br>".join([text, *(f"<small>{_escape(line)}</small>" for line in cell.details)])
