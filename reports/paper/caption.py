"""A table as a paper's float, whose caption takes in the notes that a reader needs."""

from collections.abc import Iterable
from dataclasses import replace

from compsuite.reports.comparison import Comparison
from compsuite.reports.formats.latex_text import escape, with_latex
from compsuite.reports.paper.layout import PaperLayout, points
from compsuite.reports.tables.marks import MARKS
from compsuite.reports.tables.table import Placement, Table


def as_sentence(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text


def as_float(table: Table, layout: PaperLayout, shown: Iterable[Comparison]) -> Table:
    """Move a table's notes into the layout's caption. Advice, and where outputs came from, stay small print."""
    asides = {mark.advice for mark in MARKS}
    asides |= {
        row.note for each in shown for row in each.rows.values() if row.origin == "authors" and row.provenance
    }
    notes = [note for note in dict.fromkeys([table.caption, *table.notes]) if note]
    text = " ".join(note for note in notes if note not in asides)
    latex = layout.latex and f"{as_sentence(layout.latex)} {escape(text, breakable=True)}"
    return replace(
        table,
        title="",
        caption=with_latex(f"{as_sentence(layout.caption)} {text}".strip(), latex),
        notes=[note for note in notes if note in asides],
        in_paper=Placement(points(layout.width), layout.label),
    )
