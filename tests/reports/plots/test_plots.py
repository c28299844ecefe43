import math
import warnings
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from compsuite import report
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import Options
from compsuite.reports.plots.charts import draw
from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.series import Axis, Series, pen
from compsuite.results.claims import with_verdicts
from compsuite.results.merge import merge
from tests.reports.runs import HOSTILE, change, every_kind, make_run


def axes_by_kind(run):
    return {plot.name[0]: plot.figure.axes[0] for plot in draw(comparisons(run), Options())}


def lines(axes):
    return {line.get_label(): line.get_xydata() for line in axes.get_lines()}


@pytest.mark.usefixtures("heavy")
def test_every_plot_is_written_as_pdf_and_png(tmp_path):
    settings = dict(matplotlib.rcParams)
    paths = [Path(line) for line in report(every_kind(count=8), format="plots", out=tmp_path).splitlines()]
    assert set(paths) == set(tmp_path.iterdir())
    for suffix, magic in [(".pdf", b"%PDF"), (".png", b"\x89PNG")]:
        kinds = {
            p.name.split("_")[0] for p in paths if p.suffix == suffix and p.read_bytes().startswith(magic)
        }
        assert kinds == {"rate", "depth", "length", "time", "profile", "gap", "anytime", "size", "attention"}
    assert "highs" in (tmp_path / "profile.csv").read_text()
    assert dict(matplotlib.rcParams) == settings


def test_a_system_is_one_line_through_its_budgets():
    runs = [make_run({"a": share}, budget=budget) for share, budget in [(0.1, "gold"), (0.4, "free")]]
    points = sorted(run.scores[["rate", "ngram1_f1"]].mean().tolist() for run in runs)
    assert lines(axes_by_kind(merge(runs))["rate"])["a"].tolist() == [
        pytest.approx(point) for point in points
    ]


def test_a_curve_joins_only_mean_budgets_and_another_system_is_a_point_beside_it():
    budgets = ["mean-rate=0.3", "gold", "mean-rate=0.6", "free"]
    runs = [make_run({"a": place / 10}, budget=budget) for place, budget in enumerate(budgets)]
    axes = axes_by_kind(merge([*runs, make_run({"mine": 0.5})]))["rate"]
    assert [len(lines(axes)[name]) for name in ("a (lengths of their own)", "a at gold, free", "mine")] == [
        2,
        2,
        1,
    ]
    assert axes.get_title("left") == "toy, budget mean-rate, gold, free"
    assert axes_by_kind(runs[0])["rate"].get_title("left") == "toy, budget mean-rate=0.3"


def test_bins_hold_the_means_of_their_sentences():
    run = make_run({"a": 0.2}, count=5)
    axes = axes_by_kind(run)["depth"]
    assert [label.get_text() for label in axes.get_xticklabels()] == [
        f"{depth}\n(1)" for depth in range(4, 9)
    ]
    assert lines(axes)["a"][:, 1] == pytest.approx(run.scores["ngram1_f1"])


def test_the_profile_counts_only_proofs_and_the_gap_is_to_the_optimum():
    axes = axes_by_kind(every_kind(count=10))
    profile = lines(axes["profile"])
    assert (profile["native"][0, 1], profile["highs"][0, 1], profile["highs"][-1, 1]) == (100, 0, 90)
    assert list(lines(axes["gap"])) == ["td-lambda: optimal for 70%, mean gap 0.3"]


def test_a_back_end_looks_the_same_for_every_method_and_is_plotted_by_its_solving_time():
    run = make_run(dict.fromkeys(["a:backend=x", "a:backend=y", "b:backend=y", "b:backend=x"], 0.2), count=3)
    for system in run.manifest.systems:
        change(run, system, status="optimal", objective=1.0, backend=system[-1], solving_seconds=0.25)
    drawn = [
        plot
        for plot in draw(comparisons(with_verdicts(run)), Options())
        if plot.name[0] in ("profile", "anytime", "size")
    ]
    own = [line for plot in drawn for line in plot.figure.axes[0].get_lines()]
    assert (len(own), len({(line.get_label(), line.get_color(), line.get_marker()) for line in own})) == (
        12,
        2,
    )
    assert lines(axes_by_kind(run)["size"])["x"].tolist() == [[n, 0.25] for n in run.sentences["length"]]


def test_plots_without_data_are_left_out():
    run = change(make_run({"a": 0.2}, count=1), "a", seconds=math.nan)
    run.sentences["depth"] = None
    assert set(axes_by_kind(run)) == {"rate", "length"}


def test_names_stay_text_and_cannot_leave_the_folder():
    names = [*HOSTILE, "_hidden", r"$\notacommand$", "文"]
    run = make_run(dict.fromkeys(names, 0.2), corpus="../up", count=2)
    plot = draw(comparisons(run), Options())[0]
    legend = [text.get_text() for text in plot.figure.axes[0].get_legend().get_texts()]
    assert legend[: len(names)] == [*names[:-1], "[U+6587]"]
    with warnings.catch_warnings(action="error", category=UserWarning):
        plot.encode("pdf")
    assert plot.stem == "rate_up"


def test_forty_systems_each_have_a_colour_of_their_own():
    pens = [pen(number) for number in range(40)]
    colours = [np.array(to_rgb(each["color"])) for each in pens]
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 0.15
    assert len({(each["marker"], each["linestyle"]) for each in pens}) >= 30


def test_the_legend_stands_clear_of_long_labels():
    x = Axis("relation", ticks=[(0, "preconjunction (1,000)")], crowded=True)
    [axes] = Plot(["errors"], "", "", x, Axis("share"), [Series("a", [0], [1])]).figure.axes
    assert axes.get_legend().get_window_extent().y1 <= axes.xaxis.get_tightbbox().y0
