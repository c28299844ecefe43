"""The plots of a contest between back ends: how soon each proves and finds its answers, and its times by length."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import Contest
from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.series import Axis, Series


def contest_plots(comparison: Comparison, contest: Contest, pens: dict[str, int]) -> Iterator[Plot]:
    """One contest's plots. `pens` numbers the back ends met so far, so that each looks the same in all plots."""
    series = {
        system: partial(Series, row.alias or backend, pen=pens.setdefault(backend, len(pens)), rows=[row])
        for system, backend in contest.backends.items()
        for row in [comparison.rows[system]]
    }
    where = [comparison.corpus, comparison.budget, contest.method]
    plot = partial(Plot, title=f"{contest.method} on {comparison.title}", family="back ends")

    ratios = contest.ratios.to_numpy()
    end = 2 * np.max(ratios, where=np.isfinite(ratios), initial=1)
    profiles = {system: contest.profile(system) for system in series}
    yield plot(
        ["profile", *where],
        caption="Performance profile of the back ends. Higher and further left is better.",
        x=Axis("time as a multiple of the fastest back end's", "log", (0.9, end)),
        y=Axis("proved optimal (% of sentences)", limits=(-3, 103)),
        series=[
            series[s]([*own.index, end], [*own, own.iloc[-1]], style="steps") for s, own in profiles.items()
        ],
    )
    if not (gaps := contest.gaps_in_time).empty:
        yield plot(
            ["anytime", *where],
            caption="The mean gap of each back end's best answer so far. It is 100% before the first. Lower is better.",
            x=Axis("seconds", "log"),
            # Small gaps part heuristics, and the first answer takes a gap down from 100.
            y=Axis("mean gap (%)", "symlog", (-0.02, 140), [(gap, str(gap)) for gap in (0, 0.1, 1, 10, 100)]),
            series=[series[system](gaps.index, gaps[system], style="curve") for system in series],
        )
    lengths = comparison.sentences.set_index("id")["length"][contest.outputs.index]
    yield plot(
        ["size", *where],
        caption="Each problem's solving time against its sentence's length, whether or not it was proved.",
        x=Axis("sentence length in tokens"),
        y=Axis("seconds", "log"),
        series=[series[system](lengths, contest.seconds[system], style="cloud") for system in series],
    )
