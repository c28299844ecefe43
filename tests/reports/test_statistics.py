import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import compsuite
from compsuite import report
from compsuite.reports.comparison import comparisons
from compsuite.reports.statistics import Retraining, SeedScores, bootstrap, holm, interval, paired_test
from compsuite.reports.tables import marks
from tests.reports.runs import change, make_run, sheet


@pytest.mark.parametrize("count", [1, 5, 200])
def test_identical_systems_get_p_of_one(count):
    run = make_run({"a": 0.2, "b": 0.2}, count=count)
    row = sheet(run, "differences", baseline="a", metrics=["ngram2_f1", "token_f1_micro"]).loc["b"]
    assert (row["ngram2_f1:p"], row["token_f1_micro:p"], row["ngram2_f1"]) == ("1", "1", "0.0")


@pytest.mark.parametrize("shift", [0, 0.1, 0.2])
@pytest.mark.parametrize("deterministic", [True, False])
def test_two_single_runs_get_scipys_paired_t_test(shift, deterministic):
    a, b = np.random.default_rng(2).normal(size=(2, 150, 1))
    verdict = paired_test(SeedScores(a + shift, deterministic), SeedScores(b, True))
    theirs = stats.ttest_rel(a[:, 0] + shift, b[:, 0])
    low, high = theirs.confidence_interval()
    assert verdict == (pytest.approx(theirs.pvalue), deterministic, pytest.approx((high - low) / 2))


@pytest.mark.parametrize("count", [1, 12, 60])
def test_a_differences_interval_excludes_zero_only_if_its_test_does(count):
    run = make_run({"a": 0.2, "b": 0.4}, seeds=2, count=count)
    row = sheet(run, "differences", baseline="a", metrics=["ngram2_f1"]).loc["b"]
    low, high = (float(row.get(f"ngram2_f1:{end}", "nan")) for end in ("low", "high"))
    assert (low * high > 0, math.isnan(low)) == (float(row["ngram2_f1:p"]) < 0.05, count == 1)


def test_a_few_sentences_are_never_significant():
    assert paired_test(SeedScores(np.ones((5, 1)), True), SeedScores(np.zeros((5, 1)), True)).p == 1 / 16


def simulated(random, gap, runs):
    """Two systems with the spreads of SLAHAN's released runs, by token_f1_membership on 1,000 sentences."""
    sentences = random.normal(85, 14.8, (1000, 1))
    return [
        SeedScores(sentences + shift + random.normal(0, 0.42, count) + random.normal(0, 6.4, (1000, count)))
        for shift, count in zip((gap, 0), runs)
    ]


@pytest.mark.parametrize(
    ("gap", "runs", "least", "most"), [(0, (3, 3), 0.02, 0.07), (2, (3, 3), 0.9, 1), (0, (1, 3), 0.02, 0.09)]
)
def test_retraining_is_no_difference_and_a_true_gap_is_found(gap, runs, least, most):
    random = np.random.default_rng(0)
    pairs = [simulated(random, gap, runs) for _ in range(1000)]
    assert np.mean([a.scores.mean(axis=0).var(ddof=1) for _, a in pairs]) ** 0.5 == pytest.approx(
        0.46, abs=0.02
    )
    assert least <= np.mean([paired_test(a, b).p < 0.05 for a, b in pairs]) <= most
    if not gap:  # the same test over sentences alone fails this
        alone = [
            paired_test(*(SeedScores(each.by_sentence[:, None], True) for each in pair)).p for pair in pairs
        ]
        assert np.mean(np.array(alone) < 0.05) > 0.12


@pytest.mark.parametrize(
    ("runs", "spreads", "gap", "least", "most"),
    [
        ((3, 3), (1, 1), 0, 0.02, 0.09),
        ((3, 3), (0.1, 2), 0, 0.02, 0.09),
        ((10, 3), (0.1, 2), 0, 0.02, 0.09),
        ((5, 2), (0.1, 2), 0, 0, 0),
        ((3, 1), (0, 2), 0, 0, 0),
        ((3, 3), (0.3, 0.3), 2, 0.85, 1),
    ],
)
def test_a_dagger_is_seldom_false_when_the_rows_spread_differently(runs, spreads, gap, least, most):
    random, found = np.random.default_rng(0), []
    for _ in range(1500):
        sentences = random.normal(70, 15, (500, 1))
        rows = [
            SeedScores(
                sentences
                + shift
                + random.normal(0, 8, (500, 1))
                + random.normal(0, 5, (500, k))
                + random.normal(0, sd, k)
            )
            for shift, k, sd in zip((gap, 0), runs, spreads)
        ]
        found.append(marks.significance_symbol(paired_test(*rows)) == "†")
    assert least <= np.mean(found) <= most


def test_one_released_run_seldom_differs_from_the_other_two_of_its_system(mirror):
    systems = compsuite.baselines().query("corpus == 'google' and source == 'authors' and runs == 3")[
        "system"
    ]
    [comparison] = comparisons(compsuite.baselines("google", "free", systems=list(systems)))
    found = [
        paired_test(SeedScores(scores[:, [one]]), SeedScores(np.delete(scores, one, axis=1))).p < 0.05
        for system in systems
        for metric in ("token_f1_membership", "ngram2_f1", "rouge1_r", "delta_c")
        for scores in [comparison.runs(metric, "all", system)[0].scores]
        for one in range(3)
    ]
    assert (len(found), sum(found) <= 20) == (132, True)


def test_a_pooled_metric_keeps_each_runs_mean_and_varies_as_a_ratio_does():
    random = np.random.default_rng(3)
    scores, weights = random.random((400, 2)), random.integers(1, 30, (400, 2)).astype(float)
    runs = SeedScores.pooled(scores, weights, False)
    assert runs.scores.mean(axis=0) == pytest.approx(np.average(scores, weights=weights, axis=0))
    draws = random.integers(400, size=(4000, 400))
    ratios = np.average(scores[draws, 0], weights=weights[draws, 0], axis=1)
    assert runs.scores[:, 0].std() / 20 == pytest.approx(ratios.std(), rel=0.05)


def test_intervals_agree_with_scipy_and_widen_with_the_spread_between_runs():
    values = np.random.default_rng(5).exponential(size=(200, 1))
    expected = stats.bootstrap(
        (values[:, 0],), np.mean, method="percentile", random_state=0
    ).confidence_interval
    alike, apart = (
        interval(bootstrap([runs], 10_000)[0], Retraining.of(runs))
        for runs in (SeedScores(values + np.zeros(3)), SeedScores(values + np.array([-1, 0, 1])))
    )
    assert alike == pytest.approx(expected, abs=0.01)
    assert np.diff(apart) == pytest.approx(2 * stats.t.ppf(0.975, 2) / 3**0.5, rel=0.1)


def test_holm_steps_down_and_leaves_out_undefined_values():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    with_gap = holm(np.array([0.04, math.nan, 0.01, 0.03, 0.9]))
    assert with_gap == pytest.approx([0.09, math.nan, 0.04, 0.09, 0.9], nan_ok=True)


def test_an_undefined_system_does_not_disturb_the_others():
    systems = {"base": 0.2, "a": 0.17, "b": 0.24}
    alone = sheet(make_run(systems), "differences", baseline="base")
    run = change(make_run({"blank": 0.1} | systems), "blank", [4], ngram1_f1=math.nan)
    beside = sheet(run, "differences", baseline="base")
    assert beside.loc["blank", ["ngram1_f1", "ngram1_f1:p"]].tolist() == ["", ""]
    assert beside.loc[["a", "b"], "ngram1_f1:p"].tolist() == alone["ngram1_f1:p"].tolist()


def test_the_table_holds_scipys_p_times_holms_factor():
    run = make_run({"base": 0.2, "near": 0.21, "far": 0.3}, count=40)
    means = run.scores.groupby(["system", "id"])["ngram1_f1"].mean()
    raw = {name: stats.ttest_rel(means[name], means["base"]).pvalue for name in ("near", "far")}
    shown = sheet(run, "differences", baseline="base")["ngram1_f1:p"].astype(float)
    assert 2 * raw["far"] < raw["near"]
    assert shown.to_dict() == pytest.approx({"far": 2 * raw["far"], "near": raw["near"]}, rel=1e-3)


def test_shuffling_the_rows_changes_nothing():
    run = make_run({"base": 0.2, "a": 0.18, "b": 0.3}, seeds=2)
    frames = {
        name: getattr(run, name).sample(frac=1, random_state=seed)
        for seed, name in enumerate(["scores", "outputs", "sentences"])
    }
    options = {
        "baseline": "base",
        "intervals": True,
        "metrics": ["ngram1_f1", "token_f1_micro"],
        "format": "csv",
    }
    assert report(replace(run, **frames), **options) == report(run, **options)


@pytest.mark.parametrize(
    ("settings", "mark"),
    [
        ({"seeds": 3}, "†"),
        ({"traits": {name: {"deterministic": True} for name in ("base", "same", "better")}}, "†"),
        ({"seeds": 2}, "◊"),
        ({"traits": {"base": {"deterministic": True}}}, "◊"),
    ],
)
def test_the_caption_names_the_test_and_only_real_differences_are_marked(settings, mark):
    run = make_run({"base": 0.3, "same": 0.3, "better": 0.05}, budget="gold", **settings)
    text = report(run, baseline="base", metrics=["ngram1_f1"], slices=["all"])
    assert {(line.split()[0], line[-1]) for line in text.splitlines() if line.endswith(("†", "◊"))} == {
        ("better", mark)
    }
    assert "paired t-test over sentences and seeds, with Holm's" in (words := " ".join(text.split()))
    assert ("holds for these runs only" in words) == (mark == "◊")


def test_an_interval_surrounds_its_mean_and_seeds_give_a_spread():
    run = make_run({"a": 0.2}, seeds=3)
    row = sheet(run, intervals=True).loc["a"]
    assert float(row["ngram1_f1:low"]) < float(row["ngram1_f1"]) < float(row["ngram1_f1:high"])
    assert row["ngram1_f1:sd"] == f"{run.scores.groupby('seed')['ngram1_f1'].mean().std():.1f}"
