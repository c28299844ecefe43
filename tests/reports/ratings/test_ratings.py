"""Ratings as metrics: means, tests, agreement and correlations."""

import io
import math
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from compsuite import CompsuiteError, report
from compsuite.reports.ratings.agreement import krippendorff_alpha
from tests.helpers import write
from tests.reports.runs import make_run, sheet

REAL = (
    "feralvam/metaeval-simplification/7703c461858cb2557ff1d8ce0a20c63d8a3d280f/"
    "data/ratings_per_annotator/simplicity_DA_ratings.csv"
)
ONLY = {"metrics": ["rating:q"], "slices": ["all"], "resamples": 200}


@pytest.fixture(scope="module")
def run():
    return make_run({"a": 0.1, "b": 0.2, "unrated": 0.3}, seeds=2, traits={"a": {"origin": "stored"}})


@pytest.fixture(scope="module")
def given():
    """Two raters. a has sentences 0 to 19, and b and the reference have 10 to 29."""
    random = np.random.default_rng(0)
    spans = {"a": (0, 60), "b": (10, 40), "reference": (10, 80)}
    rows = [
        (f"{n:03}", system, rater, level + n + random.integers(-20, 20))
        for system, (first, level) in spans.items()
        for n in range(first, first + 20)
        for rater in ("ann", "bo")
    ]
    return pd.DataFrame(rows, columns=["id", "system", "rater", "q"])


@pytest.fixture
def file(given, tmp_path):
    given.to_csv(tmp_path / "ratings.csv", index=False)
    return tmp_path / "ratings.csv"


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_that_of_its_definition_over_pairs(seed):
    random = np.random.default_rng(seed)
    units, values = pd.Series(random.integers(12, size=25)), pd.Series(random.integers(5, size=25) * 1.0)
    groups = [list(own) for _, own in values.groupby(units) if len(own) > 1]
    pooled = [value for own in groups for value in own]
    observed = sum((a - b) ** 2 / (len(own) - 1) for own in groups for a, b in permutations(own, 2))
    expected = sum((a - b) ** 2 / (len(pooled) - 1) for a, b in permutations(pooled, 2))
    assert krippendorff_alpha(values, units) == pytest.approx(1 - observed / expected)
    assert math.isnan(krippendorff_alpha(values * 0, units))


def test_real_ratings_give_the_known_alpha_and_means(mirror):
    """The file is read as it is. Its sentences and outputs are not needed, so those of the run are made up."""
    means = {"ACCESS": "60.25", "DMASS-DCSS": "45.57", "Dress-Ls": "62.85", "Hybrid": "35.70"}
    means |= {"PBMT-R": "51.36", "SBMT-SARI": "50.09"}
    run, file = make_run(dict.fromkeys(means, 0), count=1), Path(mirror, REAL)
    ids = pd.DataFrame({"id": list(map(str, range(1, 360)))})
    for name in ("sentences", "outputs", "scores"):
        setattr(run, name, getattr(run, name).drop(columns="id").merge(ids, how="cross"))
    options = {"ratings": file, "metrics": ["rating:simplicity"], "slices": ["all"]}
    assert sheet(run, **options)["rating:simplicity"].to_dict() == means
    caption = " ".join(report(run, **options).split())
    assert "over 100 rated sentences" in caption
    assert "over 67 raters and 600 outputs, is 0.293 for simplicity" in caption
    real = pd.read_csv(file)
    alpha = krippendorff_alpha(real["simplicity"], real["sys_name"] + real["sent_id"].astype(str))
    assert alpha == pytest.approx(0.2933, abs=5e-5)


def test_means_are_over_a_rows_own_sentences_and_tests_over_those_that_both_have(run, given, file):
    by_sentence = given.pivot_table(index="id", columns="system", values="q")
    table = sheet(run, ratings=file, **ONLY)
    assert table["rating:q"].to_dict() == by_sentence.mean().map("{:.2f}".format).to_dict() | {"unrated": ""}
    assert table["best"][["a", "reference"]].tolist() == ["rating:q", ""]
    both = by_sentence.dropna()
    row = sheet(run, "differences", ratings=file, baseline="b", systems=["a", "b"], **ONLY).loc["a"]
    assert row["rating:q"] == f"{(both['a'] - both['b']).mean():.2f}"
    assert float(row["rating:q:p"]) == pytest.approx(stats.ttest_rel(both["a"], both["b"]).pvalue, rel=1e-3)
    assert float(row["rating:q:low"]) < float(row["rating:q"]) < float(row["rating:q:high"])
    assert "Not all rows have the same" in " ".join(report(run, ratings=file, **ONLY).split())


def test_one_rated_run_claims_nothing_of_retraining_and_keeps_its_origin(run, file):
    table = sheet(run, ratings=file, baseline="b", **ONLY)
    assert table.loc["a", ["rating:q:two_runs", "origin"]].tolist() == ["1", "stored"]
    assert not {"rating:q:significant", "rating:q:sd"} & set(table)


def test_a_lead_is_not_marked_if_the_shared_sentences_reverse_it(run, tmp_path):
    rows = [(n, "a", 2 + 9 * (n >= 15)) for n in range(30)] + [(n, "b", 3 + n % 2) for n in range(15)]
    file = write(tmp_path / "r.csv", "id,system,q\n" + "".join(f"{n:03},{s},{q}\n" for n, s, q in rows))
    table = sheet(run, ratings=file, **ONLY)
    assert (table.loc["a", "best"], "rating:q:two_runs" in table) == ("rating:q", False)


def test_other_figures_are_as_without_ratings(run, file):
    plain, rated = (
        sheet(run, baseline="b", slices=["all"], resamples=200, **more) for more in ({}, {"ratings": file})
    )
    columns = [name for name in plain if name not in ("best", "signature")]
    assert rated.drop(index="reference")[columns].equals(plain[columns])
    assert "reference" not in sheet(run, ratings=file, metrics=["exact"]).index
    assert "undefined for one of its" not in report(run, ratings=file)


def test_correlations_are_over_the_rated_outputs_but_not_the_references(run, given, file):
    rated = given.groupby(["id", "system"], as_index=False)["q"].mean().merge(run.scores.query("seed == 0"))
    table = pd.read_csv(io.StringIO(report(run, ratings=file, format="csv", intervals=True, resamples=200)))
    table = table[table["table"] == "correlations"].set_index("metric")
    assert {"rouge1_f", "rate"} <= set(table.index) - {"seconds"} == set(table.index)
    for name, correlate in {"pearson": stats.pearsonr, "spearman": stats.spearmanr}.items():
        low, found, high = table.loc["ngram2_f1", [f"rating:q:{name}{end}" for end in (":low", "", ":high")]]
        assert found == pytest.approx(correlate(rated["ngram2_f1"], rated["q"])[0], abs=0.005)
        assert found - 0.5 < low < found < high < found + 0.5


def test_a_layout_shows_ratings_and_the_reference_with_their_caption(run, file, tmp_path):
    layout = '[[columns]]\ncorpus = "toy"\nbudget = "free"\nmetrics = ["rating:q"]\n'
    layout += '[[rows]]\nsystems = ["b", "reference"]'
    table = sheet(run, "paper", ratings=file, layout=write(tmp_path / "paper.toml", layout))
    assert list(table["toy:free:rating:q"]) == list(sheet(run, ratings=file)["rating:q"][["b", "reference"]])
    assert "over 20 rated sentences" in table["caption"].iloc[0]
    assert "Krippendorff's α (interval), over 2 raters and 60 outputs" in table["caption"].iloc[0]


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "html-table"])
def test_a_baseline_or_a_corpus_with_no_ratings_has_none(run, file, format):
    runs = [run, make_run({"c": 0.1}, corpus="other", count=2)]
    text = report(runs, ratings=file, baseline="unrated", format=format, **ONLY)
    assert "unrated has no figure to test against for rating:q" in text


@pytest.mark.usefixtures("heavy")
def test_the_page_has_the_ratings(run, file):
    page = report(run, ratings=file, format="html", examples=1, **ONLY)
    assert "metrics against ratings" in page


def test_a_table_that_names_its_outputs_is_checked_and_finds_their_seed(run, tmp_path):
    own = run.outputs.query("system == 'a' and seed == 1")
    rows = own[["id", "system"]].assign(output=own["text"].str.upper(), q=run.scores["token_f1"])
    rows.to_csv(file := tmp_path / "r.csv", index=False)
    text = report(run, ratings=file, format="csv", metrics=["token_f1"], slices=["all"])
    assert pd.read_csv(io.StringIO(text))["rating:q:pearson"].max() == 1
    rows.assign(system="b").to_csv(file, index=False)
    with pytest.raises(CompsuiteError, match="not the one that b has"):
        report(run, ratings=file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,system,q\n7,a,1", "line 2: the runs have no toy sentence with the id '7'"),
        ("id,system,q\n007,unratd,1", "Did you mean 'unrated'"),
        ("id,system,seed,q\n007,a,5,1", "no seed 5 of a"),
        ("id,system,seed,q\n007,a,0,1\n007,a,1,1", "several seeds"),
        ("id,system,rater,q\n007,a,x,1\n007,A,X,2", "gives one output both 1 and 2"),
        ("id,system,rater,q\n007,a,x,1\n008,a,,2", "line 3: the q rating '2' has no rater"),
        ("id,system,q\n007,a,1\n008,a,bad", "line 3: the q rating 'bad' is not a number"),
        ("id,system,q,Q\n007,a,1,2", "both 'q' and 'Q'"),
    ],
)
def test_a_table_that_does_not_fit_the_runs_is_refused(run, tmp_path, text, message):
    with pytest.raises(CompsuiteError, match=message):
        report(run, ratings=write(tmp_path / "r.csv", text))


def test_a_table_must_say_which_budget_it_is_for_if_two_have_its_systems(run, given, file):
    runs = [run, make_run({"a": 0.3, "b": 0.4}, budget="gold", traits={"a": {"origin": "stored"}})]
    with pytest.raises(CompsuiteError, match="add the columns corpus and budget"):
        report(runs, ratings=file)
    given.assign(budget="gold").to_csv(file, index=False)
    table = sheet(runs, ratings=file)
    assert set(table["budget"][table["rating:q"] != ""]) == {"gold"}
