import re
import shutil
import subprocess

import pytest

from compsuite import baselines, report
from compsuite.metrics.definitions import BUILT_IN
from compsuite.reports.citations.works import cited_for, works
from compsuite.reports.formats import as_bibtex
from compsuite.reports.tables.published import papers
from compsuite.reports.tables.table import Table
from compsuite.results.manifest import Training
from compsuite.systems import catalogue
from tests.conftest import require
from tests.helpers import write
from tests.reports.runs import make_run

LAYOUT = """
[[columns]]
corpus = "nw"
budget = "gold"
metrics = ["ngram1_f1_set", "rouge1_f"]

[[rows]]
systems = ["lead", "td-lambda", "tagger-ilp:epochs=2", "DP", "thadani", { name = "hisan", cite = "mine" }]
"""


@pytest.fixture(scope="module")
def run():
    names = ["lead", "td-lambda", "tagger-ilp:epochs=2", "thadani", "hisan", "mcdonald"]
    traits = {"thadani": {"origin": "scored"}, "hisan": {"training": Training(data="google")}}
    return make_run(dict.fromkeys(names, 0.2), corpus="nw", budget="gold", count=3, traits=traits)


def keys(text):
    return set(re.findall(r"^@\w+{(\w+),", text, re.MULTILINE))


def test_entries_are_those_of_the_corpora_rows_and_metrics_that_are_shown(run):
    found = report(run, format="bibtex", systems=["mcdonald", "thadani"], metrics=["exact"])
    assert keys(found) == {"clarke2008", "mcdonald2006", "compsuite"}
    found = report(run, format="bibtex", systems=["hisan"], metrics=["rouge2_r_trunc"])
    assert keys(found) == {
        "clarke2008",
        "filippova2013",
        "kamigaito2018",
        "kamigaito2018hisan",
        "kamigaito2020",
        "rouge",
        "compsuite",
    }


def test_a_comment_says_what_an_entry_lacks_and_a_complete_one_has_none(run):
    found = report(run, format="bibtex", systems=["td-lambda"], metrics=["exact"])
    assert "% Incomplete: add the first names, venue and year.\n@misc{matsumoto," in found
    assert found.count("% Incomplete") == 1


def test_built_in_rows_cite_their_works_unless_the_layout_says_otherwise(run, tmp_path):
    for head, cited in [
        ("", ["matsumoto,ryang2012", "wang2017", "thadani2014"]),
        ("cite_built_in = false", []),
    ]:
        latex = report(run, format="latex", layout=write(tmp_path / "paper.toml", head + LAYOUT))
        assert re.findall(r" \\compsuitecite\S*?{(.*?)}", latex) == [*cited, "mine"]


def test_all_that_is_built_in_has_a_work_but_the_trivial_systems():
    names = {
        "corpora": [*catalogue.CORPORA],
        "systems": [*catalogue.SYSTEMS, *baselines().query("source == 'authors'")["system"]],
        "papers": [paper["short"] for paper in papers()],
        "metrics": [*catalogue.MODEL_METRICS, *(name for name in BUILT_IN if name.startswith("rouge"))],
    }
    uncited = {name for subject, own in names.items() for name in own if not cited_for(subject, [name])}
    assert uncited == {"copy", "lead", "random", "oracle-tree", "llm", "annotator"}


@pytest.mark.parametrize("everything", [False, True])
def test_the_entries_compile_with_a_layouts_table(run, tmp_path, everything):
    require(
        all(map(shutil.which, ["pdflatex", "bibtex", "pdftotext"])), "needs pdflatex, bibtex and pdftotext"
    )
    layout = write(tmp_path / "paper.toml", LAYOUT.replace(', cite = "mine"', ""))
    report(run, layout=layout, format="latex", out=tmp_path / "main.tex")
    report(run, layout=layout, format="bibtex", out=tmp_path / "works.bib")
    if everything:
        write(
            tmp_path / "works.bib", as_bibtex.render([Table("", "", "", "", "", [], [], cites=list(works()))])
        )
    body = (
        r"Text.\input{main}" + r"\nocite{*}" * everything + r"\bibliographystyle{plain}\bibliography{works}"
    )
    write(
        tmp_path / "p.tex",
        r"\documentclass{article}\usepackage{booktabs}\begin{document}" + body + r"\end{document}",
    )
    logs = []
    for program in ("pdflatex", "bibtex", "pdflatex", "pdflatex"):
        done = subprocess.run(
            [program, "p"], cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == 0, done.stdout
        logs.append(done.stdout)
    assert "Warning" not in logs[1] + logs[3]
    text = subprocess.check_output(["pdftotext", "-layout", "p.pdf", "-"], cwd=tmp_path, text=True)
    assert re.search(r"td-lambda \[\d+, \d+\]", text)
    assert "Seonggi Ryang" in text
    assert ("Baziotis" in text) == everything
