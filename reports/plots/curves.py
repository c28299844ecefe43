"""Quality against the amount of training data."""

from collections import defaultdict
from collections.abc import Iterator

from compsuite.reports.comparison import Comparison
from compsuite.reports.plots import drawing
from compsuite.reports.plots.drawing import Plot


def learning(comparison: Comparison, metric: str, label: str) -> Iterator[Plot]:
    lines: dict[tuple[str, str, str], list[tuple[int, float, str]]] = defaultdict(list)
    for system, row in comparison.rows.items():
        if row.training.size:
            point = (row.training.size, comparison.mean(system, metric), system)
            lines[row.called, row.qualifier, row.training.data].append(point)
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
