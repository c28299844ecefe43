"""Rows that only share a name are never one row, and a name that fits two is refused."""

from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError, report
from compsuite.results.manifest import MetricRecord, Training
from compsuite.results.merge import merge
from tests.helpers import write
from tests.reports.runs import add_metric, make_run, sheet

LAYOUT = """
[[columns]]
corpus = "{corpus}"
budget = "{budget}"
metrics = ["ngram1_f1"]
[[rows]]
systems = [{{ name = "{name}", label = "Ours" }}]
"""


def run_of(share, seeds=(0,), name="net", settings=None, **row):
    run = make_run({name: share}, seeds=max(seeds) + 1, count=5, traits={name: row}, **settings or {})
    return run.changed(lambda frame: frame[frame["seed"].isin(seeds)])


def layout(name, corpus="toy", budget="free"):
    return write(Path("paper.toml"), LAYOUT.format(name=name, corpus=corpus, budget=budget))


@pytest.mark.parametrize(
    ("other", "labels"),
    [
        ({}, ["net"]),
        ({"origin": "scored"}, ["net (stored)", "net (scored)"]),
        ({"origin": "run"}, ["net (stored)", "net (run)"]),
        ({"fingerprint": "edited"}, ["net (run 1)", "net (run 2)"]),
        ({"training": Training(data="toy", hash="1")}, ["net (run 1)", "net (run 2)"]),
    ],
)
def test_seeds_join_only_within_one_system_and_origin(other, labels):
    table = sheet([run_of(0.3, (0, 1), origin="stored"), run_of(0.0, (2, 3), **{"origin": "stored"} | other)])
    assert sorted(table.index) == sorted(labels)
    assert len(labels) == 1 or float(table.loc[labels[1], "ngram1_f1"]) == 100


def test_a_name_that_fits_two_rows_is_refused_with_the_way_to_name_each():
    runs = run_of(0.3, origin="stored"), run_of(0.0, origin="scored")
    for options in ({"baseline": "net"}, {"systems": ["net"]}, {"layout": layout("net")}):
        with pytest.raises(CompsuiteError, match=r"fits 2 rows; write 'net \(stored\)' or 'net \(scored\)'"):
            report(*runs, **options)
    for given in (runs, runs[1:]):
        assert (
            sheet(given, "paper", layout=layout("net (scored)")).loc["Ours", "toy:free:ngram1_f1"] == "100.0"
        )
    assert list(sheet(runs, "differences", baseline="net (stored)").index) == ["net (scored)"]


def with_relations(corpus, language, parser):
    run = make_run({"a": 0.1}, corpus=corpus, language=language, count=3)
    run.scores["relation_f1"] = 50.0
    record = MetricRecord(kind="model", best="high", summary="relations", parsers={language: parser})
    run.manifest.metrics["relation_f1"] = record
    return run


def test_a_metric_that_parses_needs_one_parser_for_each_language_and_no_more():
    english, portuguese = with_relations("one", "en", "en_sm 1"), with_relations("two", "pt", "pt_md 1")
    whole = merge([merge([english, portuguese]), english])
    first, second = compsuite.report(whole, format="markdown", slices=["all"]).split("corpus two")
    assert ("relation_f1 by en_sm 1" in first, "pt_md" in first) == (True, False)
    assert ("relation_f1 by pt_md 1" in second, "en_sm" in second) == (True, False)
    with pytest.raises(CompsuiteError, match="for the language en is en_sm 1 against en_lg 1"):
        merge([whole, with_relations("one", "en", "en_lg 1")])


def test_a_plug_in_metric_never_joins_a_built_in_one_that_later_took_its_name():
    old = make_run({"a": 0.1}, count=3)
    add_metric(old, "exact", "mine")
    with pytest.raises(CompsuiteError, match=r"the metric exact is .* against built-in"):
        merge([old, make_run({"b": 0.2}, count=3)])


def test_a_layouts_row_is_not_made_of_two_origins_at_two_budgets():
    runs = run_of(0.3, origin="stored"), run_of(0.0, origin="scored", settings={"budget": "gold"})
    both = write(
        Path("both.toml"),
        layout("net").read_text() + LAYOUT.partition("[[rows]]")[0].format(corpus="toy", budget="gold"),
    )
    with pytest.raises(CompsuiteError, match="fits 2 rows"):
        report(*runs, layout=both)
    assert list(sheet(runs, budgets=["gold"]).index) == ["net"]


def test_a_system_called_as_a_published_row_is_told_from_it():
    run = run_of(0.0, name="DP", origin="scored", settings={"corpus": "nw", "budget": "gold"})
    with pytest.raises(CompsuiteError, match=r"write 'DP \(scored\)' or 'DP \(published\)'"):
        report(run, systems=["DP"])
    assert list(sheet(run, systems=["DP (scored)", "DP (published)"])["origin"]) == ["scored", "published"]
    assert list(sheet(run_of(0.0, name="DP"), systems=["DP"]).index) == ["DP"]


def test_two_versions_of_a_plug_in_metric_never_share_a_column():
    corpus = write(Path("c.tsv"), "source\treference\na b c\ta c\n")
    metric = 'import compsuite\nSCALE = 1\ncompsuite.register_metric("size")(lambda pair: SCALE * len(pair.output))\n'

    def score(name, code):
        plugin = write(Path("metric.py"), code)
        return compsuite.score(corpus, {name: ["a"]}, plugins=plugin, parser="none", out="both")

    score("A", metric)
    assert score("B", metric).manifest.systems == ["A", "B"]
    with pytest.raises(CompsuiteError, match="the code of the metric size"):
        score("C", metric.replace("SCALE = 1", "SCALE = 100"))
    assert compsuite.Run.load("both").manifest.systems == ["A", "B"]
