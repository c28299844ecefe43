"""Every mark is complete, and shows in every format."""

from pathlib import Path

import pytest

from compsuite import report
from compsuite.reports.formats import as_csv, as_latex
from compsuite.reports.tables import marks
from compsuite.reports.tables.table import Cell, Column, Row, Table
from tests.helpers import write
from tests.reports.runs import make_run, sheet

ON_FIGURES = [mark for mark in marks.MARKS if not mark.has_heading]


def test_each_mark_has_its_own_symbol_and_name_and_is_in_the_manual():
    guide = (Path(__file__).parents[3] / "docs/guides/paper.md").read_text("utf-8")
    listed = [
        line.split("|")[1] for line in guide.partition("## Read the marks")[2].splitlines() if "|" in line
    ]
    assert len({mark.csv_name for mark in marks.MARKS}) == len(marks.BY_SYMBOL) == len(marks.MARKS)
    assert [symbol for symbol in marks.BY_SYMBOL if symbol not in "".join(listed)] == []


def test_each_mark_compiles_on_a_label_and_on_a_figure(typeset):
    column = Column("f1", "F1")
    rows = [Row(mark.csv_name, {column: Cell("1.0", 1.0, mark=mark.symbol)}) for mark in ON_FIGURES]
    rows.append(Row("every", {column: Cell("2.0", 2.0)}, marks="".join(marks.BY_SYMBOL)))
    table = Table("scores", "toy", "free", "toy", "", [column], rows)
    assert "U+" not in typeset(as_latex.render([table]))
    assert list(as_csv.sheet([table]).filter(like="f1:")) == [f"f1:{mark.csv_name}" for mark in ON_FIGURES]


@pytest.mark.parametrize("in_layout", [False, True])
def test_a_new_mark_needs_only_its_rule(monkeypatch, tmp_path, in_layout):
    def applies(comparison, system, slice):
        return system == "always" or (system, slice) == ("partly", "long")

    new = marks.Mark("♯", r"\sharp", "sharp", "is sharp", applies)
    monkeypatch.setattr(marks, "MARKS", [*marks.MARKS, new])
    monkeypatch.setitem(marks.BY_SYMBOL, new.symbol, new)
    run = make_run({"always": 0.1, "partly": 0.2, "never": 0.3}, budget="gold", count=8)
    options, table, prefix = {"metrics": ["ngram1_f1"]}, "scores", ""
    if in_layout:
        group = '[[columns]]\ncorpus = "toy"\nbudget = "gold"\nmetrics = "ngram1_f1"\nslice = "{}"\n'
        text = group.format("all") + group.format("long") + f"[[rows]]\nsystems = {run.manifest.systems}"
        options, table, prefix = {"layout": write(tmp_path / "paper.toml", text)}, "paper", "toy:gold:"
    found = sheet(run, table, **options).filter(like=":sharp")
    assert found.to_dict("list") == {f"{prefix}ngram1_f1:long:sharp": ["", "1", ""]}
    text = " ".join(report(run, **options).split())
    assert [part in text for part in ("always ♯", "♯ is sharp.", "partly ♯")] == [True, True, False]
