"""A plot's figures and look, from which the page draws it again for each choice of systems."""

from __future__ import annotations

import base64
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParamsDefault
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.ticker import FixedLocator

from compsuite.reports.plots.drawing import Chart, Plot, Series, pen
from compsuite.reports.tables.table import printable

_DASHES = {
    "-": [],
    "--": rcParamsDefault["lines.dashed_pattern"],
    ":": rcParamsDefault["lines.dotted_pattern"],
}
_DASHES["-."] = rcParamsDefault["lines.dashdot_pattern"]


def recolouring(systems: Sequence[str], first: Sequence[str]) -> dict[str, str]:
    """The palette dealt again, so that its most distinct colours go to the systems that are shown first."""
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys([*first, *systems]))}
    return {pen(number)["color"]: pen(ranks[name])["color"] for number, name in enumerate(systems)}


def plot_data(plot: Plot, colours: Mapping[str, str]) -> dict[str, Any]:
    """A plot that holds anything but series is a picture."""
    axes, *others = plot.figure.axes
    assert isinstance(axes, Chart)
    if others or axes.images or axes.collections or axes.patches or len(axes.lines) > len(axes.series):
        picture = "data:image/svg+xml;base64," + base64.b64encode(plot.encode("svg")).decode()
        system = printable(plot.name[3]) if plot.name[0] == "attention" else None
        return {"name": plot.stem, "picture": picture, "system": system}
    return {
        "name": plot.stem,
        "title": axes.get_title("left"),
        "x": _axis(axes.xaxis, None if axes.get_autoscalex_on() else axes.get_xlim()),
        "y": _axis(axes.yaxis, None if axes.get_autoscaley_on() else axes.get_ylim()),
        "series": [_series(axes, each, colours) for each in axes.series],
    }


def _axis(axis: Axis, limits: tuple[float, float] | None) -> dict[str, Any]:
    """Without `limits` and `ticks`, the page fits them to the series that it shows.

    `linear` is how far from zero a symlog scale stays linear.
    """
    ticks = None
    if isinstance(axis.get_major_locator(), FixedLocator):
        places = [float(place) for place in axis.get_majorticklocs()]
        ticks = list(zip(places, axis.get_major_formatter().format_ticks(places)))
    return {
        "label": axis.get_label_text(),
        "scale": axis.get_scale(),
        "linear": getattr(axis.get_transform(), "linthresh", None),
        "limits": limits,
        "ticks": ticks,
    }


def _series(axes: Chart, series: Series, colours: Mapping[str, str]) -> dict[str, Any]:
    """`spans` names the axis that a guide line crosses from end to end."""
    line, style = series.line, series.linestyle
    colour, fill = to_hex(line.get_color()), to_hex(line.get_markerfacecolor())
    guides = {"x": axes.get_yaxis_transform(), "y": axes.get_xaxis_transform()}
    return {
        "name": printable(series.name),
        "systems": [printable(row.system) for row in series.rows],
        "points": [
            [float(f"{x:.6g}"), float(f"{y:.6g}")] if math.isfinite(x + y) else None
            for x, y in np.asarray(line.get_xydata())
        ],
        "spans": next((name for name, guide in guides.items() if line.get_transform() is guide), None),
        "colour": colours.get(colour, colour),
        "fill": colours.get(fill, fill),
        "opacity": line.get_alpha() or 1,
        "marker": line.get_marker(),
        "size": line.get_markersize(),
        "dashes": style[1] if isinstance(style, tuple) else _DASHES.get(str(line.get_linestyle())),
        "sparse": line.get_markevery() is not None,
        "steps": line.get_drawstyle() == "steps-post",
    }
