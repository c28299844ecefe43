"""The plots as data, from which the page draws them again for each choice of systems."""

import base64
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from compsuite.reports.plots.drawing import Plot
from compsuite.reports.plots.series import Series, pen
from compsuite.reports.tables.table import printable


def plot_data(plots: Sequence[Plot]) -> dict[str, Any]:
    """The plots, enough pens for all their series, and the outline of each pen's marker."""
    last = max(series.pen for plot in plots for series in plot.series)
    pens = [pen(number) for number in range(last + 1)]
    markers = {each["marker"]: _outline(MarkerStyle(each["marker"])) for each in pens}
    return {"plots": list(map(_plot, plots)), "pens": pens, "markers": markers}


def _outline(marker: MarkerStyle) -> Any:
    """A marker's corners, at a size of 100."""
    [corners] = marker.get_path().to_polygons(marker.get_transform() + Affine2D().scale(100))
    return np.asarray(corners).round().tolist()


def _plot(plot: Plot) -> dict[str, Any]:
    """A heat map comes as a finished picture, and any other plot as its axes and series."""
    data = {"name": plot.stem, "caption": printable(plot.caption), "series": list(map(_series, plot.series))}
    if plot.weights:
        picture = "data:image/svg+xml;base64," + base64.b64encode(plot.encode("svg")).decode()
        return data | {"picture": picture, "system": printable(plot.system)}
    return data | {
        "title": printable(plot.title),
        "family": plot.family,
        "x": plot.x._asdict(),
        "y": plot.y._asdict(),
    }


def _series(series: Series) -> dict[str, Any]:
    points = [
        [float(f"{x:.6g}"), float(f"{y:.6g}")] if math.isfinite(x + y) else None
        for x, y in zip(series.x, series.y)
    ]
    return {
        "name": printable(series.name),
        "systems": [printable(row.system) for row in series.rows],
        "points": points,
        "pen": series.pen,
        "style": series.style,
        "look": series.look,
    }
