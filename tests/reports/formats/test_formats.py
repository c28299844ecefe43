import csv
import io
import re
import xml.etree.ElementTree as ET

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from compsuite import report
from tests.reports.runs import HOSTILE, add_metric, change, every_kind, make_run, sheet

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1+1", "\r=1+1", "a;=1+1", "＝1+1"]


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_csv_cell_opens_as_a_formula(delimiter):
    run = make_run(dict.fromkeys(FORMULAS, 0.2), corpus="=corpus", words=["=A1", "-", "@x"], count=3)
    add_metric(run, "=cost")
    run.scores["=cost"] = -1.0
    text = report(run, format="csv", examples=3, baseline=FORMULAS[0])
    cells = [cell.strip() for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    risky = {cell for cell in cells if cell.startswith(tuple("=+-@＝"))}
    assert all(re.fullmatch(r"-\d+\.\d+", cell) for cell in risky), risky
    assert "'=1+1" in text


def test_negative_numbers_stay_numbers_and_names_stay_text(tmp_path):
    run = change(make_run({"=1+1": 0.2}), "=1+1", delta_c=-3.25001)
    assert sheet(run)["delta_c"].to_dict() == {"'=1+1": "-3.3"}
    run.save(tmp_path / "run")
    with (tmp_path / "run" / "summary.csv").open(encoding="utf-8") as lines:
        assert {row["system"] for row in csv.DictReader(lines)} == {"'=1+1"}


def test_markdown_keeps_names_as_text_in_their_own_cells():
    names = [*HOSTILE, "*a* _b_ `c` ~~d~~", "[x](y) ![z](w)", "a\\|b &amp;", "https://example.com"]
    text = report(
        make_run(dict.fromkeys(names, 0.2), traits={names[-1]: {"origin": "scored"}}),
        format="markdown",
        slices=["all"],
    )
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    rows = ET.fromstring(re.search(r"<tbody>.*</tbody>", html, re.S)[0])
    assert [(row[0].text, len(row[0])) for row in rows] == [(name, 0) for name in names]
    assert all(row[4][0].tag == "strong" for row in rows)


def test_text_sends_no_control_codes_to_a_terminal():
    run = make_run({"a\x1b[2J\n\u202eb": 0.2}, words=["\x07bell"], notes=["\x9b1m"], count=2)
    text = report(run, examples=1)
    assert r"a\x1b[2J\n\u202eb" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("corpus", ["nw", "google"])
def test_text_is_stacked_to_fit_and_loses_no_figure(corpus):
    run = every_kind(corpus=corpus, seeds=2)
    text = report(run, baseline="copy", intervals=True, examples=1, resamples=100)
    assert max(map(cell_len, text.splitlines())) <= 110
    shown = [word for line in report(run).splitlines() if line.startswith("copy ") for word in line.split()]
    row = sheet(run).loc["copy"]
    expected = [f"{row[name.removesuffix(':sd')]}±{row[name]}" for name in row.index if name.endswith(":sd")]
    assert sorted(word for word in shown if "±" in word) == sorted(expected)


def test_text_lines_up_wide_characters_and_stars_the_best():
    text = report(
        make_run({"文圧縮": 0.1, "lead": 0.4}, budget="gold"), metrics=["ngram1_f1"], slices=["all"]
    )
    wide, narrow = (line for line in text.splitlines() if line.startswith(("文", "lead")))
    assert cell_len(wide.partition(".")[0]) == cell_len(narrow.partition(".")[0])
    assert (wide[-2:], narrow[-1].isdigit()) == ("*◊", True)
