"""Tables that are copied, saved or printed from the page."""

import base64
import io
import re
import shutil
import subprocess
from urllib.parse import quote

import pandas as pd
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from compsuite import report
from tests.conftest import require
from tests.reports.page.reader import MINE, click, exported, follow, pasted, saved, texts


@pytest.mark.parametrize(("label", "format", "suffix"), [("CSV", "csv", "csv"), ("LaTeX", "latex", "tex")])
def test_a_table_is_copied_and_saved(page, run, tmp_path, label, format, suffix):
    click(page, f"Copy {label}", "article.means")
    text = saved(page, label, tmp_path / f"*.{suffix}", "article.means").read_text(encoding="utf-8")
    assert pasted(page) == text
    expected = report(run, format=format, baseline="copy", resamples=100)
    if format == "csv":
        ours, theirs = (pd.read_csv(io.StringIO(each), dtype=str) for each in (text, expected))
        theirs = theirs.query("table == 'scores'").dropna(axis="columns", how="all").drop(columns="signature")
        assert ours[theirs.columns].equals(theirs.reset_index(drop=True))
    else:
        means = expected[expected.index("Means over") : expected.index("differences from")]
        ours, theirs = (
            sorted(re.findall(r"& ((?:\\textbf|\$-\$|\d+\.)\S+)", each)) for each in (text, means)
        )
        assert len(ours) > 60
        assert ours == theirs


def test_printing_keeps_every_column(page):
    require(shutil.which("pdftotext"), "needs pdftotext")
    figures = page.execute_script(
        "return [...document.querySelectorAll('.means td[data-value]')].map(cell => cell.firstChild.textContent)"
    )
    printed = subprocess.check_output(
        ["pdftotext", "-", "-"], input=base64.b64decode(page.print_page())
    ).decode()
    assert len(figures) > 60
    assert [figure for figure in set(figures) if printed.count(figure) < figures.count(figure)] == []


def test_the_csv_is_what_is_seen_with_its_marks_and_notes(crowd):
    def sheet():
        return pd.read_csv(io.StringIO(exported(crowd, "CSV")), dtype=str, keep_default_na=False)

    follow(crowd, f"system=wordy&system=s1&system={quote(MINE)}&slice=all&sort=0.1.ascending")
    frame = sheet()
    assert list(frame["system"]) == [f"'{MINE}", "wordy", "s1"]
    assert list(frame["marks"]) == ["ᵃ", "↕ᵇ", "ᵇ"]
    assert list(frame["ngram1_f1:significant"]) == ["", "", "1"]
    assert "ngram1_f1" in frame["best"][2].split()
    assert [name for name in frame if re.search(":(low|high|deep|long)", name)] == []
    assert "† leads the runner-up" in frame["caption"][0]
    assert "Brackets" not in frame["caption"][0] + texts(crowd, ".caption")[0]
    for note in (
        "8 of 11 rows are hidden",
        "↕ has a token rate over",
        "ᵃ web; ᵇ news",
        ":significant stands for †",
    ):
        assert note in frame["notes"][0]
    crowd.find_element(By.ID, "intervals").send_keys(Keys.SPACE)
    frame = sheet()
    assert "[{}, {}]".format(*frame.loc[0, ["ngram1_f1:low", "ngram1_f1:high"]]) == texts(crowd, ".detail")[0]
    assert "Brackets" in frame["caption"][0]


def test_the_latex_is_one_float_of_what_is_seen_and_compiles(crowd, typeset):
    follow(crowd, "sort=0.4.ascending&slice=all")
    seen = exported(crowd, "LaTeX")
    assert seen.count(r"\begin{table*}") == 1
    assert re.findall(r"^(\S+) .* & .*\d\.\d", seen, re.MULTILINE) == ["s2", r"=mine\_50\%", "s3", "s1"]
    for text in (
        r"\textbf{",
        r"$^\dagger$",
        "7 of 11 rows are hidden",
        r"\textsuperscript{b} &",
        r"\emph{Stored}",
    ):
        assert text in seen
    assert not re.search(r"Brackets|\{\[\}|deep \(", seen)
    follow(crowd, "systems=all&intervals=1")
    whole = exported(crowd, "LaTeX")
    assert "floats; for one, show fewer" in texts(crowd, ".actions span")[0]
    printed = typeset(seen + whole.replace("tab:", "tab:whole"))
    assert set(texts(crowd, ".means .detail")) <= set(re.findall(r"\[.*?\]", printed))
