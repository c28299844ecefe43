"""The plots of a contest between back ends: how soon each proves and finds its answers, and its times by length."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import Contest, contests
from compsuite.reports.plots import drawing
from compsuite.reports.plots.drawing import Plot

Looks = Mapping[str, dict[str, Any]]


def plots(comparison: Comparison, pens: dict[str, int]) -> Iterator[Plot]:
    """`pens` numbers the back ends met so far, so that each has one colour and marker in all of a run's plots."""
    for contest in contests(comparison):
        looks = {
            system: {"name": comparison.rows[system].alias or backend, "rows": [comparison.rows[system]]}
            | drawing.pen(pens.setdefault(backend, len(pens)))
            for system, backend in contest.backends.items()
        }
        for name, draw in (("profile", _profile), ("anytime", _anytime), ("size", _size)):
            if name != "anytime" or not contest.gaps_in_time.empty:
                axes = drawing.new_axes(f"{contest.method} on {comparison.title}", "", "")
                caption = draw(axes, comparison, contest, looks)
                yield drawing.finish(
                    axes, [name, comparison.corpus, comparison.budget, contest.method], caption
                )


def _profile(axes: Axes, comparison: Comparison, contest: Contest, looks: Looks) -> str:
    ratios = contest.ratios.to_numpy()
    end = 2 * np.max(ratios, where=np.isfinite(ratios), initial=1)
    for system, look in looks.items():
        points = contest.profile(system)
        steps, shares = [*points.index, end], [*points, points.iloc[-1]]
        drawing.series(axes, steps, shares, drawstyle="steps-post", markevery=0.15, **look)
    axes.set(xlabel="time as a multiple of the fastest back end's", ylabel="proved optimal (% of sentences)")
    axes.set(xlim=(0.9, end), ylim=(-3, 103))
    drawing.log_x(axes)
    return "Performance profile of the back ends. Higher and further left is better."


def _anytime(axes: Axes, comparison: Comparison, contest: Contest, looks: Looks) -> str:
    gaps = contest.gaps_in_time
    for system, look in looks.items():
        drawing.series(axes, gaps.index, gaps[system], markevery=0.15, **look)
    # Small gaps part heuristics, and the first answer takes a gap down from 100.
    axes.set_yscale("symlog", linthresh=0.1)
    axes.set_yticks([0, 0.1, 1, 10, 100], ["0", "0.1", "1", "10", "100"])
    axes.set(xlabel="seconds", ylabel="mean gap (%)", ylim=(-0.02, 140))
    drawing.log_x(axes)
    return "The mean gap of each back end's best answer so far. It is 100% before the first. Lower is better."


def _size(axes: Axes, comparison: Comparison, contest: Contest, looks: Looks) -> str:
    lengths = comparison.sentences.set_index("id")["length"][contest.outputs.index]
    points: dict[str, Any] = {
        "linestyle": "",
        "markersize": 3.5,
        "markeredgewidth": 0,
        "rasterized": len(lengths) > 1000,
    }
    for system, look in looks.items():
        drawing.series(axes, lengths, contest.seconds[system], alpha=0.7, **look | points)
    axes.set(xlabel="sentence length in tokens", ylabel="seconds", yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    return "Each problem's solving time against its sentence's length, whether or not it was proved."
