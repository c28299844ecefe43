"""Tables to \\input. They need only booktabs, and are cut into blocks that fit the article class's page."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from compsuite.reports.formats.latex_text import FALLBACK, FALLBACK_DEFINITION, ems, escape
from compsuite.reports.tables.marks import BY_SYMBOL
from compsuite.reports.tables.table import Cell, Column, Float, Row, Table, printable, slug

# In points. The text is \footnotesize, and what is under a figure is \scriptsize.
TEXT_WIDTH = 345
PAPER_WIDTHS = {"page": 455, "column": 219}
_EM = 8
_SMALL, _SUBSCRIPT, _BOLD = 0.95, 0.87, 1.16  # how much wider each is than the plain text
_COLUMN_GAP = 5
_MAX_LABEL = 120
_PAGE_LINES = 50
_MAX_WAITING_FLOATS = 16


def render(tables: Sequence[Table]) -> str:
    floats = [
        text
        for table in tables
        for text in (_paper_float(table, table.in_paper) if table.in_paper else _floats(table))
    ]
    for place in range(_MAX_WAITING_FLOATS, len(floats), _MAX_WAITING_FLOATS):
        floats[place] = "\\clearpage\n" + floats[place]
    body = "\n\n".join(floats)
    preamble = ["% Needs \\usepackage{booktabs}.", *[FALLBACK_DEFINITION] * (FALLBACK in body)]
    return "\n".join([*preamble, body]) + "\n"


def pieces(table: Table) -> dict[str, Any]:
    """The source and size of each row and column, from which the page sets the ones that a reader has chosen."""
    columns, prose_width = table.columns, TEXT_WIDTH - _width(table) - _COLUMN_GAP
    suffixes = {column: _suffix_ems(table, column) for column in columns}
    rows = [
        {
            "label": (_paragraph if _EM * ems(row.heading) > _MAX_LABEL else escape)(row.heading),
            "width": _EM * max(ems(row.heading), ems("System")),
            "lines": max(
                _lines(row.heading, _MAX_LABEL),
                _lines(row[table.prose].text, prose_width) if table.prose else 1,
            ),
            "cells": [
                _paragraph(row[c].text) if c == table.prose else _cell(row[c], suffixes[c]) for c in columns
            ],
            "details": [list(map(_figure, row[c].details)) for c in columns],
        }
        for row in table.rows
    ]
    widths = [0 if c == table.prose else _column_width(table, c) + _COLUMN_GAP for c in columns]
    page = {"width": TEXT_WIDTH, "gap": _COLUMN_GAP, "label": _MAX_LABEL, "em": _EM}
    return {"rows": rows, "widths": widths, "page": page | {"waiting": _MAX_WAITING_FLOATS}}


def _floats(table: Table) -> Iterator[str]:
    """A float cannot break across pages, so a tall table becomes several."""
    blocks = [table] if table.prose else table.blocks(lambda block: _width(block) <= TEXT_WIDTH)
    small_print = [note for note in [*table.notes, table.signature] if note]
    room = max(
        10, _PAGE_LINES - sum(_lines(text, TEXT_WIDTH) for text in [*small_print, *[table.caption] * 2])
    )
    pages: list[list[Table]] = [[]]
    for part in (part for block in blocks for part in _cut(block, room)):
        if pages[-1] and sum(map(_height, [*pages[-1], part])) > room:
            pages.append([])
        pages[-1].append(part)
    bold = any(cell.best for row in table.rows for cell in row.cells.values())
    for number, page in enumerate(pages):
        rest = ", continued." if number else f". {table.caption}{f' {table.bold} is in bold.' * bold}"
        caption = escape(f"Corpus {table.title}{rest}".strip(), breakable=True)
        label = "" if number else rf"\label{{tab:{slug([table.name, table.corpus, table.budget])}}}"
        notes = "".join(f"{escape(note, breakable=True)}\\par\n" for note in small_print)
        yield "\n".join(
            [
                r"\begin{table*}[tp]",
                rf"\caption{{{caption}}}{label}",
                rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2}pt}}",
                "\\par\\bigskip\n".join(map(_tabular, page)),
                r"\par\smallskip\scriptsize\raggedright",
                notes + r"\end{table*}",
            ]
        )


def _paper_float(table: Table, place: Float) -> Iterator[str]:
    """One float, whatever its size. The type's size is fixed, since \\footnotesize grows with a paper's own."""
    needed = max(_width(table), *(_EM * _BOLD * ems(section) for section, _ in table.sections))
    comments = [*table.notes, table.signature]
    if (excess := math.ceil(needed - PAPER_WIDTHS[place.width])) > 0:
        wider = ', or give width = "page"' * (place.width == "column")
        comments.append(
            f"The table is up to {excess} pt wider than the {PAPER_WIDTHS[place.width]} pt of a {place.width}; "
            f"drop a column or a digit, or shorten a label or title{wider}."
        )
        warnings.warn(comments[-1], stacklevel=1)
    environment = "table*" if place.width == "page" else "table"
    yield "\n".join(
        [
            *(f"% {printable(comment)}" for comment in comments if comment),
            rf"\begin{{{environment}}}[t]",
            rf"{{\centering\fontsize{{{_EM}}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2}pt}}",
            _tabular(table) + r"\par}",
            rf"\caption{{{escape(table.caption, breakable=True)}}}"
            + rf"\label{{{place.label}}}" * bool(place.label),
            rf"\end{{{environment}}}",
        ]
    )


def _cut(block: Table, room: int) -> Iterator[Table]:
    rows: list[Row] = []
    for row in block.rows:
        if rows and _height(replace(block, rows=[*rows, row])) > room:
            yield replace(block, rows=rows)
            rows = []
        rows.append(row)
    yield replace(block, rows=rows)


def _height(block: Table) -> float:
    """In lines, with the headings and rules."""
    prose_width = TEXT_WIDTH - _width(block) - _COLUMN_GAP if block.prose else 0
    lines = [
        max(_lines(row.heading, _MAX_LABEL), _lines(row[block.prose].text, prose_width) if block.prose else 1)
        + max(len(row[column].details) for column in block.columns)
        for row in block.rows
    ]
    return 4.5 + sum(lines) + 1.6 * (len(block.sections) - 1)


def _lines(text: str, width: float) -> int:
    return 1 if ems(text) * _EM <= width else math.ceil(ems(text) * _EM / width * 1.1)


def _width(block: Table) -> float:
    """Of all but the prose column, which takes what is left."""
    widths = {
        column: _column_width(block, column) + _COLUMN_GAP
        for column in block.columns
        if column != block.prose
    }
    groups = {column.group for column in widths}
    spans = [
        max(
            ems(group) * _EM + _COLUMN_GAP * bool(group),
            sum(w for column, w in widths.items() if column.group == group),
        )
        for group in groups
    ]
    return min(_label_width(block), _MAX_LABEL) + sum(spans)


def _label_width(block: Table) -> float:
    """A citation that only LaTeX shows is taken to be a number in brackets."""
    labels = [
        row.heading + " [00]" * ("\\cite{" in escape(row.heading) and "[" not in row.heading)
        for row in block.rows
    ]
    return _EM * max(map(ems, [block.stub.capitalize(), *labels]))


def _column_width(block: Table, column: Column) -> float:
    cells = [row[column] for row in block.rows]
    figure = max(
        (ems(cell.text.replace("-", "−")) * (_BOLD if cell.best else 1) for cell in cells), default=0
    )
    details = [_SMALL * ems(line.replace("-", "−")) for cell in cells for line in cell.details]
    return _EM * max(ems(column.label), figure + _suffix_ems(block, column), *details)


def _suffix_ems(block: Table, column: Column) -> float:
    cells = [row[column] for row in block.rows]
    return max((_SUBSCRIPT * ems(f"±{c.sd}") * bool(c.sd) + 0.5 * len(c.mark) for c in cells), default=0)


def _tabular(block: Table) -> str:
    label_width = min(_label_width(block), _MAX_LABEL)
    wraps = label_width == _MAX_LABEL
    specs = [
        f"p{{{_MAX_LABEL}pt}}" if wraps else "l",
        *("r" for column in block.columns if column != block.prose),
    ]
    if block.prose:
        specs.append(rf"p{{\dimexpr\linewidth-{_width(block) + _COLUMN_GAP:.0f}pt-1pt\relax}}")
    lines = [
        rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{''.join(specs)}@{{}}}}",
        r"\toprule",
    ]
    lines += _headings(block)
    for section, rows in block.sections:
        lines.append(r"\midrule")
        if section:
            lines.append(rf"\multicolumn{{{len(specs)}}}{{@{{}}l}}{{\emph{{{escape(section)}}}}} \\")
        for row in rows:
            lines += _row(block, row, wraps)
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular*}"])


def _headings(block: Table) -> list[str]:
    spans, rules, start = [""], [], 2
    for name, count in block.groups:
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(name)}}}")
        rules += [rf"\cmidrule(l){{{start}-{start + count - 1}}}"] * bool(name)
        start += count
    labels = _line([block.stub.capitalize(), *(escape(column.label) for column in block.columns)])
    return [_line(spans), " ".join(rules), labels] if block.groups else [labels]


def _row(block: Table, row: Row, wraps: bool) -> list[str]:
    label = _paragraph(row.heading) if wraps else escape(row.heading)
    cells = [
        _paragraph(row[c].text) if c == block.prose else _cell(row[c], _suffix_ems(block, c))
        for c in block.columns
    ]
    lines = [_line([label, *cells])]
    details = [row[column].details for column in block.columns]
    for level in range(max(map(len, details))):
        texts = [_figure(own[level]) if level < len(own) else "" for own in details]
        lines.append(_line(["", *(text and rf"{{\scriptsize {text}}}" for text in texts)]))
    return [*lines, r"\addlinespace[2pt]"] if len(lines) > 1 else lines


def _paragraph(text: str) -> str:
    # Without the array package, \raggedright would take the row's \\ for its own.
    return rf"\rightskip=0pt plus 1fil\relax {escape(text, breakable=True)}"


def _cell(cell: Cell, suffix_ems: float) -> str:
    """What follows a figure gets a box of one width, so that a column's decimal points line up."""
    text = rf"\textbf{{{_figure(cell.text)}}}" if cell.best else _figure(cell.text)
    suffix = (rf"$_{{\pm\mathrm{{{cell.sd}}}}}$" if cell.sd else "") + "".join(
        f"$^{BY_SYMBOL[symbol].latex}$" for symbol in cell.mark
    )
    return text + (rf"\makebox[{suffix_ems * _EM:.1f}pt][l]{{{suffix}}}" if suffix_ems and text else "")


def _figure(text: str) -> str:
    return "$-$".join(map(escape, text.split("-")))


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
