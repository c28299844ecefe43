import math

import pytest

from compsuite import report
from tests.reports.runs import add_metric, change, every_kind, make_run, sheet

ALL = {"slices": ["all"]}


def best(run, metric):
    table = sheet(run, metrics=[metric], **ALL)
    return set(table.index[table["best"] == metric])


def with_values(metric, **values):
    run = make_run(dict.fromkeys(values, 0.2), count=4, budget="gold")
    for system, value in values.items():
        change(run, system, **{metric: value})
    return run


@pytest.mark.parametrize(
    ("metric", "values", "winners"),
    [
        ("ngram1_f1", {"a": 70.01, "b": 70.02, "c": 69.9}, {"a", "b"}),
        ("delta_c", {"a": -1.0, "b": 1.0, "c": -5.0, "d": 3.0}, {"a", "b"}),
        ("seconds", {"a": 0.00051, "b": 0.00052, "c": 60.0}, {"a"}),
        ("rate", {"a": 10.0, "b": 20.0}, set()),
        ("ngram1_f1", {"a": math.nan, "b": 20.0, "c": 10.0}, {"b"}),
    ],
)
def test_the_best_follows_the_metrics_direction_with_ties(metric, values, winners):
    assert best(with_values(metric, **values), metric) == winners


def test_figures_keep_significant_digits_and_lose_negative_zero():
    times = sheet(with_values("seconds", a=0.0005, b=59.96, c=0.99996), metrics=["seconds"])["seconds"]
    assert times.tolist() == ["0.000500", "60.0", "1.00"]
    assert sheet(with_values("delta_c", a=-0.001))["delta_c"].tolist() == ["0.0"]


def test_oracles_and_rows_outside_the_budget_come_last_and_are_never_best():
    traits = {"oracle": {"oracle": True}, "copy": {"honours_budget": False}}
    run = make_run(
        {"oracle": 0, "copy": 0.01, "stray": 0.02, "fair": 0.3, "poor": 0.4}, traits=traits, budget="gold"
    )
    change(run, "stray", [0], off_budget=1)
    kinds = [
        ("fair", "system"),
        ("poor", "system"),
        ("copy", "off-budget"),
        ("stray", "off-budget"),
        ("oracle", "oracle"),
    ]
    assert list(sheet(run)["kind"].items()) == kinds
    assert best(run, "ngram1_f1") == {"fair"}


def test_flagged_sentences_are_counted_once_over_seeds_and_shown_only_if_any():
    run = make_run({"a": 0.2}, seeds=2)
    assert "failed" not in report(run)
    change(change(run, "a", [0, 1], failed=1), "a", [5], relaxed=1, not_deletion=1)
    assert sheet(run).loc["a", ["failed", "off_budget", "relaxed", "not_deletion"]].tolist() == list("2011")
    assert "failed  relaxed  not deletion" in report(run)


def test_one_undefined_score_leaves_the_mean_blank():
    run = change(make_run({"a": 0.2}), "a", [3], ngram1_f1=math.nan)
    assert sheet(run).loc["a", "ngram1_f1"] == ""
    assert "blank where the metric is undefined" in report(run)


@pytest.mark.parametrize(
    ("corpus", "metrics"),
    [
        ("nw", ["ngram3_f1", "ngram3_f1_set", "delta_c", "delta_c:deep", "ngram1_f1:long"]),
        ("google", ["token_f1_micro", "rougeL_r", "delta_c", "ngram1_f1"]),
    ],
)
def test_a_corpus_gets_its_papers_layout(corpus, metrics):
    assert set(metrics) <= set(sheet(make_run({"a": 0.2}, corpus=corpus)))


def test_an_experiments_metrics_replace_the_layout_and_plugins_are_added():
    run = make_run({"a": 0.2, "b": 0.3})
    run.manifest.columns.append("exact")
    add_metric(run, "cost", "What it costs.")
    run.scores["cost"] = run.scores["system"].map({"a": 0.25, "b": 0.125})
    table = sheet(run, **ALL)
    assert [name for name in table.columns[4:] if ":" not in name][:3] == ["exact", "cost", "failed"]
    assert table["cost"].tolist() == ["0.2500", "0.1250"]
    assert best(run, "cost") == {"b"}


def published(metrics=None, **settings):
    table = sheet(make_run({"a": 0.45, "b": 0.5}, **settings), metrics=metrics, baseline="a", resamples=100)
    return table[table["kind"] == "published"]


def test_published_rows_stand_under_their_own_metric_and_are_never_best():
    rows = published(corpus="nw", budget="gold")
    assert rows.loc["3-LM", ["ngram1_f1_set", "ngram1_f1", "ngram1_f1_set:deep"]].tolist() == [
        "66.66",
        "",
        "",
    ]
    assert set(rows["best"]) == {""}
    assert published(corpus="nw", budget="gold-max")["ngram3_f1_set"].tolist() == ["42.99"]


def test_published_deep_figures_need_the_papers_own_trees():
    assert published(corpus="google").loc["Tagger", "rouge1_r:deep"] == ""
    assert published(corpus="google-full").loc["Tagger", "rouge1_r:deep"] == "80.6"


@pytest.mark.parametrize(
    "difference",
    [
        {"budget": "free"},
        {"split": "test, first 30"},
        {"train_corpus": "google"},
        {"corpus": "broadcast"},
        {"metrics": ["ngram1_f1"]},
    ],
)
def test_published_rows_stay_out_of_other_protocols(difference):
    assert published(**{"corpus": "nw", "budget": "gold"} | difference).empty


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_notes_citations_and_the_signature_are_under_the_table(format):
    text = " ".join(report(make_run({"a": 0.2}, corpus="google"), format=format).split())
    for part in [
        "A note on the corpus.",
        "AAAI 2020",
        "inferred",
        "00000000001e",
        "split test",
        "toy-parser 1.0",
        "unicode tokens",
    ]:
        assert part in text


def test_the_back_ends_table_counts_proofs_agreement_and_hand_overs():
    run = change(
        every_kind(count=10), "ilp:backend=native", [4], backend="highs", objective=1.5, status="feasible"
    )
    table = sheet(run, "backends")[["optimal", "feasible", "failed", "agree", "handed_on", "fastest"]].astype(
        int
    )
    assert table.T.to_dict("list") == {"native": [9, 1, 0, 9, 1, 9], "highs": [9, 0, 1, 9, 0, 1]}


def test_the_first_table_has_each_back_ends_proofs_solving_time_and_gap_for_each_method():
    run = make_run(dict.fromkeys(["a:backend=x", "a:backend=y", "b:backend=x", "b:backend=z"], 0.2), count=4)
    for system in run.manifest.systems:
        change(run, system, status="optimal", objective=1.0, backend=system[-1], solving_seconds=0.25)
    change(run, "a:backend=y", [0], status="feasible", objective=0.0)
    table = sheet(run, "solvers")[["proved:a", "shifted_seconds:a", "gap:a", "proved:b"]]
    assert table.replace("", "-1").astype(float).T.to_dict("list") == {
        "x": [100, 0.25, 0, 100],
        "y": [75, 0.25, 12.5, -1],
        "z": [-1, -1, -1, 100],
    }
    assert report(run, format="csv").splitlines()[1].startswith("solvers,")


def test_examples_show_the_source_the_reference_and_each_output():
    run = every_kind(count=5)
    table = sheet(run, "sentence 001", examples=2)
    outputs = run.outputs[run.outputs["id"] == "001"].set_index("system")["text"]
    assert table.loc["source", "text"] == " ".join(run.sentences["words"][1])
    assert len(table.loc["reference", "text"].split()) == sum(run.sentences["references"][1][0])
    assert table.loc["copy", "text"] == outputs["copy"]
    assert table.loc["ilp:backend=highs", "text"] == "(timeout)"
    assert sheet(run, "sentence 002", examples=2).empty
