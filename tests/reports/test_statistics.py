import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from compsuite import report
from compsuite.reports.statistics import Sample, bootstrap, holm, interval, randomisation_test
from tests.reports.runs import change, make_run, sheet


def plain(values):
    values = np.reshape(values, (len(values), -1))
    return Sample(values, np.ones(values.shape))


def scipy_p(a, b, statistic=lambda x, y, axis: np.mean(x - y, axis=axis), **options):
    return stats.permutation_test(
        (a, b), statistic, permutation_type="samples", vectorized=True, **options
    ).pvalue


@pytest.mark.parametrize("count", [1, 5, 200])
def test_identical_systems_get_p_of_one(count):
    run = make_run({"a": 0.2, "b": 0.2}, count=count)
    row = sheet(run, "differences", baseline="a", metrics=["ngram2_f1", "token_f1_micro"]).loc["b"]
    assert (row["ngram2_f1:p"], row["token_f1_micro:p"], row["ngram2_f1"]) == ("1", "1", "0.0")


def test_small_samples_get_scipys_exact_p_ties_included():
    a, b = np.random.default_rng(1).integers(4, size=(2, 11)) / 10
    assert randomisation_test(plain(a), plain(b), 10_000)[0] == pytest.approx(
        scipy_p(a, b, n_resamples=np.inf)
    )


@pytest.mark.parametrize("shift", [0, 0.1, 0.2])
def test_sampled_p_agrees_with_scipy(shift):
    a, b = np.random.default_rng(2).normal(size=(2, 150)) + [[shift], [0]]  # noqa: RUF005
    expected = scipy_p(a, b, n_resamples=20_000, random_state=0)
    assert randomisation_test(plain(a), plain(b), 20_000)[0] == pytest.approx(expected, abs=0.02)


def test_a_pooled_metric_swaps_its_weights_too():
    random = np.random.default_rng(3)
    scores, weights = random.random(20), random.integers(1, 30, 20).astype(float)

    def gap(x, y, axis):
        ours, theirs = (
            np.average(scores[i], weights=weights[i], axis=axis) for i in (x.astype(int), y.astype(int))
        )
        return ours - theirs

    a, b = (
        Sample((scores * weights)[part, None], weights[part, None]) for part in (slice(10), slice(10, 20))
    )
    expected = scipy_p(np.arange(10), np.arange(10, 20), gap, n_resamples=np.inf)
    assert randomisation_test(a, b, 10_000)[0] == pytest.approx(expected)


def test_about_five_percent_of_true_nulls_are_rejected():
    a, b = np.random.default_rng(4).beta(5, 2, size=(2, 80, 4000))
    assert 0.04 < np.mean(randomisation_test(plain(a), plain(b), 2000) < 0.05) < 0.06


def test_intervals_agree_with_scipy():
    values = np.random.default_rng(5).exponential(size=200)
    expected = stats.bootstrap((values,), np.mean, method="percentile", random_state=0).confidence_interval
    assert interval(bootstrap(plain(values), 10_000))[0] == pytest.approx(expected, abs=0.01)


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
    run = make_run({"base": 0.2, "near": 0.21, "far": 0.3}, count=10, seeds=2)
    means = run.scores.groupby(["system", "id"])["ngram1_f1"].mean()
    raw = {name: scipy_p(means[name], means["base"], n_resamples=np.inf) for name in ("near", "far")}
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


def test_the_caption_names_the_test_and_only_real_differences_are_marked():
    run = make_run({"base": 0.3, "same": 0.3, "better": 0.05})
    text = report(run, baseline="base", metrics=["ngram1_f1"], slices=["all"])
    marked = {line.split()[0] for line in text.splitlines() if line.endswith("†")}
    assert marked == {"better"}
    assert "paired randomisation test" in " ".join(text.split())
    assert "Holm" in text


def test_an_interval_surrounds_its_mean_and_seeds_give_a_spread():
    run = make_run({"a": 0.2}, seeds=3)
    row = sheet(run, intervals=True).loc["a"]
    assert float(row["ngram1_f1:low"]) < float(row["ngram1_f1"]) < float(row["ngram1_f1:high"])
    assert row["ngram1_f1:sd"] == f"{run.scores.groupby('seed')['ngram1_f1'].mean().std():.1f}"
