"""Tables to \\input. They need only booktabs, and are cut into blocks that fit the article class's page."""

import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from compsuite.reports.formats.latex_text import CITE, FALLBACK, MACROS, ems, escape
from compsuite.reports.tables.marks import BY_SYMBOL
from compsuite.reports.tables.table import Cell, Column, Placement, Row, Table, TextWithLatex, printable, slug

# In points. The text is \footnotesize, and what is under a figure is \scriptsize.
TEXT_WIDTH = 345
_EM = 8
_SMALL, _SUBSCRIPT, _BOLD = 0.95, 0.87, 1.16  # how much wider each is than the plain text
_COLUMN_GAP = 5
_MAX_LABEL, _MAX_GROUP_HEADING = 120, 90  # longer ones wrap
_LEAST_CITED_LABEL, _MOST_CITED_LABEL = 60, 190
_WIDEST_COLUMN = 300
_PAGE_LINES, _BLOCK_LINES, _SECTION_LINES = 50, 4.5, 1.6
_MAX_WAITING_FLOATS = 16
_NEEDS = r"% Needs \usepackage{booktabs}."


def render(tables: Sequence[Table]) -> str:
    floats = [text for table in tables for text in _floats(table)]
    for place in range(_MAX_WAITING_FLOATS, len(floats), _MAX_WAITING_FLOATS):
        floats[place] = "\\clearpage\n" + floats[place]
    body = "\n\n".join(floats)
    return "\n".join([_NEEDS, *(text for name, text in MACROS.items() if name in body), body]) + "\n"


def pieces(table: Table, blocks: Sequence[Table]) -> dict[str, Any]:
    """A float's source in pieces, which the page joins for the rows, blocks and notes that a reader has chosen.

    Each %NAME% in `float` and `tabular` is a gap to fill. Escaped text cannot hold one.
    """

    def of_block(block: Table) -> dict[str, Any]:
        rows = {
            id(row): {
                "heading": _section(block, row.section),
                "source": _row(block, row),
                "lines": _row_height(block, row),
            }
            for row in block.rows
        }
        return {"tabular": _tabular(block, ["%ROWS%"]), "rows": [rows.get(id(row)) for row in table.rows]}

    frame = _float(f"{_caption(table)} %OMISSION%", "%LABEL%", ["%BLOCKS%"], ["%NOTES%"])
    return {
        "float": f"{_NEEDS}\n{MACROS[FALLBACK]}\n{frame}\n",
        "label": _label(table),
        "blocks": list(map(of_block, blocks)),
        "notes": list(map(_note, table.small_print)),
        "room": _room(table),
        "heights": {"block": _BLOCK_LINES, "heading": _SECTION_LINES},
    }


def fitted_blocks(table: Table) -> list[Table]:
    return table.blocks(lambda block: _width(block) <= TEXT_WIDTH)


def _room(table: Table) -> int:
    """The lines of a page that the caption and the notes leave."""
    texts = [*table.small_print, *[table.caption] * 2]
    return max(10, _PAGE_LINES - sum(_lines(text, TEXT_WIDTH) for text in texts))


def _floats(table: Table) -> Iterator[str]:
    """A table's floats. A tall table becomes several, since a float cannot break across pages."""
    if table.in_paper:
        yield _paper_float(table, table.in_paper)
        return
    room, notes = _room(table), list(map(_note, table.small_print))
    pages: list[list[Table]] = [[]]
    for part in (part for block in fitted_blocks(table) for part in _cut(block, room)):
        if pages[-1] and sum(map(_height, [*pages[-1], part])) > room:
            pages.append([])
        pages[-1].append(part)
    yield _float(_caption(table), _label(table), map(_tabular, pages[0]), notes)
    for page in pages[1:]:
        yield _float(_sentences(f"Corpus {table.title}, continued."), "", map(_tabular, page), notes)


def _caption(table: Table) -> str:
    return _sentences(f"Corpus {table.title}.", *table.caption_with_bold)


def _sentences(*texts: str) -> str:
    return " ".join(escape(text, breakable=True) for text in texts if text)


def _label(table: Table) -> str:
    return rf"\label{{tab:{slug([table.name, table.corpus, table.budget])}}}"


def _note(note: str) -> str:
    return rf"{_sentences(note)}\par"


def _float(caption: str, label: str, tabulars: Iterable[str], notes: Iterable[str]) -> str:
    return "\n".join(
        [
            r"\begin{table*}[tp]",
            rf"\caption{{{caption}}}{label}",
            rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2}pt}}",
            "\\par\\bigskip\n".join(tabulars),
            r"\par\smallskip\scriptsize\raggedright",
            *notes,
            r"\end{table*}",
        ]
    )


def _paper_float(table: Table, place: Placement) -> str:
    """A layout's one float, whose small print is in comments. Columns that do not fit go below the others."""
    blocks = replace(table, in_paper=None).blocks(lambda block: _width(block) <= place.width)
    comments = table.small_print
    if len(blocks) > 1 or _width(table) > place.width:
        comments.append(
            f"The table needs up to {math.ceil(_width(table))} pt and has {place.width:g}, so it is set in "
            f"{len(blocks)} part(s); drop a column or a digit, shorten a label or title, or give it more width."
        )
        warnings.warn(comments[-1], stacklevel=1)
    environment = "table*" if place.width > _WIDEST_COLUMN else "table"
    label = rf"\label{{{place.label}}}" if place.label else ""
    return "\n".join(
        [
            *(f"% {printable(comment)}" for comment in comments),
            rf"\begin{{{environment}}}[t]",
            # \footnotesize would grow with the paper's own type.
            rf"{{\centering\fontsize{{{_EM}}}{{9.5}}\selectfont\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2}pt}}",
            "\\par\\medskip\n".join(_tabular(block, width=place.width) for block in blocks) + r"\par}",
            rf"\caption{{{_sentences(*table.caption_with_bold)}}}{label}",
            rf"\end{{{environment}}}",
        ]
    )


def _cut(block: Table, room: int) -> Iterator[Table]:
    """Cut a block between rows, into parts of at most `room` lines."""
    rows: list[Row] = []
    for row in block.rows:
        if rows and _height(replace(block, rows=[*rows, row])) > room:
            yield replace(block, rows=rows)
            rows = []
        rows.append(row)
    yield replace(block, rows=rows)


def _height(block: Table) -> float:
    """A block's height in lines, with its headings and rules."""
    rows = sum(_row_height(block, row) for row in block.rows)
    return _BLOCK_LINES + rows + _SECTION_LINES * (len(block.sections) - 1)


def _row_height(block: Table, row: Row) -> int:
    prose = _lines(row[block.prose].text, TEXT_WIDTH - _width(block) - _COLUMN_GAP) if block.prose else 1
    return max(_lines(row.heading, _MAX_LABEL), prose) + max(
        len(row[column].details) for column in block.columns
    )


def _lines(text: str, width: float) -> int:
    return 1 if ems(text) * _EM <= width else math.ceil(ems(text) * _EM / width * 1.1)


def _width(block: Table) -> float:
    """A block's width in points, without the prose column, which takes what is left."""
    groups: dict[str, float] = defaultdict(float)
    for column in block.columns:
        if column != block.prose:
            groups[column.group] += _column_width(block, column) + _COLUMN_GAP
    for name in filter(None, groups):
        groups[name] = max(groups[name], min(ems(name) * _EM, _MAX_GROUP_HEADING) + 1.5 * _COLUMN_GAP)
    return _label_width(block) + sum(groups.values())


def _label_width(block: Table) -> float:
    """The least width of the first column. A citation gets room for a number in brackets."""
    widths = [
        max(_LEAST_CITED_LABEL, _EM * ems(f"{row.heading} [00]"))
        if _is_cited(row)
        else _EM * ems(row.heading)
        for row in block.rows
    ]
    return min(max([_EM * ems(block.stub.capitalize()), *widths]), _MAX_LABEL)


def _is_cited(row: Row) -> bool:
    return CITE in escape(row.label)


def _may_wrap(row: Row) -> bool:
    return isinstance(row.label, TextWithLatex) or _EM * ems(row.heading) > _MAX_LABEL


def _column_width(block: Table, column: Column) -> float:
    cells = [row[column] for row in block.rows]
    figure = max(
        (ems(cell.text.replace("-", "−")) * (_BOLD if cell.best else 1) for cell in cells), default=0
    )
    details = [_SMALL * ems(line.replace("-", "−")) for cell in cells for line in cell.details]
    return _EM * max(ems(column.label), figure + _suffix_ems(block, column), *details)


def _suffix_ems(block: Table, column: Column) -> float:
    """The width of what follows a column's figures: their deviations and marks."""
    cells = [row[column] for row in block.rows]
    return max(((_SUBSCRIPT * ems(f"±{c.sd}") if c.sd else 0) + 0.5 * len(c.mark) for c in cells), default=0)


def _tabular(block: Table, body: Sequence[str] = (), width: float = TEXT_WIDTH) -> str:
    """One block. A citation's length depends on the paper's style, so a label with one wraps in the room left."""
    label = _label_width(block)
    if any(map(_is_cited, block.rows)):
        label = min(label + max(0, width - _width(block)), _MOST_CITED_LABEL)
    specs = [
        f"p{{{label:.1f}pt}}" if any(map(_may_wrap, block.rows)) else "l",
        *("r" for column in block.columns if column != block.prose),
    ]
    if block.prose:
        specs.append(rf"p{{\dimexpr\linewidth-{_width(block) + _COLUMN_GAP:.0f}pt-1pt\relax}}")
    lines = [
        rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{''.join(specs)}@{{}}}}",
        r"\toprule",
    ]
    if not body:
        body = [
            line
            for name, rows in block.sections
            for line in (_section(block, name, width), *(_row(block, row) for row in rows))
        ]
    return "\n".join([*lines, *_headings(block), *body, r"\bottomrule", r"\end{tabular*}"])


def _section(block: Table, name: str, width: float = TEXT_WIDTH) -> str:
    text = rf"\emph{{{escape(name)}}}"
    if _EM * _BOLD * ems(name) > width:
        text = rf"\rlap{{\parbox[t]{{\linewidth}}{{\raggedright{text}\strut}}}}"
    heading = rf"\multicolumn{{{len(block.columns) + 1}}}{{@{{}}l}}{{{text}}} \\"
    return f"\\midrule\n{heading}" if name else r"\midrule"


def _headings(block: Table) -> list[str]:
    spans, rules, start = [""], [], 2
    for name, count in block.groups:
        under = sum(_column_width(block, c) + _COLUMN_GAP for c in block.columns[start - 2 :][:count])
        text, room = escape(name), max(_MAX_GROUP_HEADING, under - 1.5 * _COLUMN_GAP)
        if _EM * ems(name) > room:
            text = rf"\parbox[b]{{{room:.1f}pt}}{{\centering {escape(name, breakable=True)}}}"
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{text}}}")
        if name:
            rules.append(rf"\cmidrule(l){{{start}-{start + count - 1}}}")
        start += count
    labels = _line([block.stub.capitalize(), *(escape(column.label) for column in block.columns)])
    return [_line(spans), " ".join(rules), labels] if block.groups else [labels]


def _row(block: Table, row: Row) -> str:
    if isinstance(row.label, TextWithLatex):
        label = _paragraph(row.label) + escape(row.marks)
    else:
        label = _paragraph(row.heading) if _may_wrap(row) else escape(row.heading)
    cells = [
        _paragraph(row[c].text) if c == block.prose else _cell(row[c], _suffix_ems(block, c))
        for c in block.columns
    ]
    lines = [_line([label, *cells])]
    details = [row[column].details for column in block.columns]
    for level in range(max(map(len, details))):
        texts = [_figure(own[level]) if level < len(own) else "" for own in details]
        lines.append(_line(["", *(text and rf"{{\scriptsize {text}}}" for text in texts)]))
    return "\n".join([*lines, r"\addlinespace[2pt]"] if len(lines) > 1 else lines)


def _paragraph(text: str) -> str:
    # Without the array package, \raggedright would take the row's \\ for its own.
    return rf"\rightskip=0pt plus 1fil\relax {escape(text, breakable=True)}"


def _cell(cell: Cell, suffix_ems: float) -> str:
    """A figure. What follows it gets a box of one width, so that a column's decimal points line up."""
    text = rf"\textbf{{{_figure(cell.text)}}}" if cell.best else _figure(cell.text)
    suffix = (rf"$_{{\pm\mathrm{{{cell.sd}}}}}$" if cell.sd else "") + "".join(
        f"$^{BY_SYMBOL[symbol].latex}$" for symbol in cell.mark
    )
    return text + (rf"\makebox[{suffix_ems * _EM:.1f}pt][l]{{{suffix}}}" if suffix_ems and text else "")


def _figure(text: str) -> str:
    return "$-$".join(map(escape, text.split("-")))


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
