"""What a plot is made of: axes, series and pens. matplotlib and the page's script both draw from these."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib import colors

from compsuite.results.manifest import RowRecord

Style = Literal["line", "curve", "steps", "points", "cloud", "guide"]
_LOOKS: dict[Style, dict[str, Any]] = {
    "line": {},
    "curve": {"markevery": 0.15},
    "steps": {"markevery": 0.15, "drawstyle": "steps-post"},
    "points": {"linestyle": "", "markersize": 6},
    "cloud": {"linestyle": "", "markersize": 3, "alpha": 0.7},
    "guide": {"linestyle": (0, (1, 1.65)), "marker": "", "color": "#888888", "zorder": 1},
}
_APART = {"linestyle": (0, (3.7, 1.6)), "markerfacecolor": "white"}
# Okabe and Ito's palette for colour-blind readers.
_FIRST_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]
_COLOURS = 64
_MARKERS = "osD^vPX<>"
_DASHES = [(), (1, 1.65), (6.4, 1.6, 1, 1.6), (3, 1, 1, 1, 1, 1), (7, 1)]


class Axis(NamedTuple):
    """One axis of a plot. Without `limits` and `ticks`, it is fitted to the series."""

    label: str
    scale: Literal["linear", "log", "symlog"] = "linear"
    """A symlog scale is linear under 0.1, and logarithmic over it."""
    limits: tuple[float, float] | None = None
    ticks: Sequence[tuple[float, str]] = ()
    crowded: bool = False
    """Whether its ticks' labels are many, and so are set small and turned."""


class Series(NamedTuple):
    """A line or a set of points, with the number of its pen and the rows whose figures it has."""

    name: str
    x: Any
    y: Any
    pen: int = 0
    rows: Sequence[RowRecord] = ()
    style: Style = "line"
    apart: bool = False
    """Whether a table sets its rows apart. It is then hollow and dashed."""

    @property
    def look(self) -> dict[str, Any]:
        """How it departs from its pen, as matplotlib's keywords."""
        return (_APART if self.apart else {}) | _LOOKS[self.style]


def pen(number: int) -> dict[str, Any]:
    """The colour, marker and dashes of a series, as matplotlib's keywords. The lowest numbers differ most."""
    dashes = _DASHES[number // len(_FIRST_COLOURS) % len(_DASHES)]
    marker = _MARKERS[number % len(_MARKERS)]
    return {"color": _palette()[number % _COLOURS], "marker": marker, "linestyle": (0, dashes)}


@cache
def _palette() -> list[str]:
    """The colours. After the first seven, each is the furthest from those before it, of those that show on white."""
    candidates = np.array(list(product(np.linspace(0, 1, 9), repeat=3)))
    candidates = candidates[candidates @ [0.3, 0.59, 0.11] < 0.58]
    chosen = [colors.to_rgb(colour) for colour in _FIRST_COLOURS]
    while len(chosen) < _COLOURS:
        # The eye tells greens apart best.
        distances = ((candidates[:, None] - np.array(chosen)) ** 2 @ [3, 4, 2]).min(axis=1)
        chosen.append(tuple(candidates[distances.argmax()]))
    return list(map(colors.to_hex, chosen))
