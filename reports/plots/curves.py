"""Quality against the amount of training data, and back ends' gaps against time."""

from collections import defaultdict
from collections.abc import Iterator

from compsuite.reports.comparison import Comparison
from compsuite.reports.contests import Contest
from compsuite.reports.plots import drawing
from compsuite.reports.plots.drawing import Plot


def learning(comparison: Comparison, metric: str, label: str) -> Iterator[Plot]:
    lines: dict[tuple[str, str, str], list[tuple[int, float, str]]] = defaultdict(list)
    for system, row in comparison.rows.items():
        if row.training.size:
            point = (row.training.size, comparison.mean(system, metric), system)
            lines[row.name, row.qualifier, row.training.data].append(point)
    if not lines:
        return
    axes = drawing.new_axes(comparison.title, "training pairs", label)
    for (name, qualifier, data), points in lines.items():
        sizes, means, systems = zip(*sorted(points))
        pen = drawing.pen(comparison.run.manifest.systems.index(systems[-1]))
        title = f"{name}{f' ({qualifier})' * bool(qualifier)} [{data}]"
        drawing.series(axes, sizes, means, title, rows=[comparison.rows[each] for each in systems], **pen)
    drawing.log_x(axes)
    caption = (
        f"{label} against the size of the training sample. The corpus that it is drawn from is in brackets."
    )
    yield drawing.finish(axes, ["learning", comparison.corpus, comparison.budget], caption)


def anytime(comparison: Comparison, contest: Contest) -> Iterator[Plot]:
    if (gaps := contest.gaps_in_time).empty:
        return
    axes = drawing.new_axes(f"{contest.method} on {comparison.title}", "seconds", "mean gap (%)")
    for system, backend in contest.backends.items():
        pen = drawing.pen(comparison.run.manifest.systems.index(system))
        drawing.series(
            axes, gaps.index, gaps[system], backend, rows=[comparison.rows[system]], markevery=0.15, **pen
        )
    # Small gaps part heuristics, and the first answer takes a gap down from 100.
    axes.set_yscale("symlog", linthresh=0.1)
    axes.set_yticks([0, 0.1, 1, 10, 100], ["0", "0.1", "1", "10", "100"])
    axes.set_ylim(-0.02, 140)
    drawing.log_x(axes)
    caption = (
        "The mean gap of each back end's best answer so far. It is 100% before the first. Lower is better."
    )
    yield drawing.finish(axes, ["anytime", comparison.corpus, comparison.budget, contest.method], caption)
