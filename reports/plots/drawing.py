"""The look that all plots share, and their files. matplotlib's global state is left as it was."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import colors, font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from compsuite.reports.tables.table import printable, slug
from compsuite.results.manifest import RowRecord

_FONT, _TEXT_SIZE = "DejaVu Sans", 8
_STYLE = {
    "font.family": _FONT,
    "font.size": _TEXT_SIZE,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "text.parse_math": False,  # a $ in a name is a dollar
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "compsuite",
}
_UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
# Okabe and Ito's palette for colour-blind readers.
_FIRST_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]
_COLOURS = 64
_LINES: list[Any] = ["-", ":", "-.", (0, (3, 1, 1, 1, 1, 1)), (0, (7, 1))]
_MARKERS = "osD^vPX<>"
_LEGEND_CHARACTERS = 72
_LONGEST_LABEL = 60
_POINTS_PER_INCH, _TALLEST_IN_PAPER = 72.27, 200
_ON_TOP = Line2D.zorder + 0.5


@dataclass(frozen=True)
class Series:
    """A line or a set of points. `rows` are the systems that it shows, and `linestyle` is as it was given."""

    line: Line2D
    name: str
    rows: Sequence[RowRecord]
    linestyle: Any


class Chart(Axes):
    """Axes that remember their series, for the legend and for the page."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.series: list[Series] = []


@dataclass(frozen=True)
class Plot:
    """`name` is the parts of its file's name."""

    name: Sequence[str]
    caption: str
    figure: Figure

    @property
    def stem(self) -> str:
        return slug(self.name)

    def encode(self, format: str) -> bytes:
        stream = io.BytesIO()
        with style():
            self.figure.savefig(
                stream, format=format, dpi=200, bbox_inches="tight", metadata=_UNDATED[format]
            )
        return stream.getvalue()

    def for_paper(self, width: float) -> bytes:
        """A PDF that is `width` TeX points wide, with no title, and with all its text as large as a table's."""
        figure, axes, stream = self.figure, self.figure.axes[0], io.BytesIO()
        with style():
            axes.set_title("")
            height = width if axes.images else min(0.7 * width, _TALLEST_IN_PAPER)
            figure.set_figwidth(width / _POINTS_PER_INCH)
            for text in figure.findobj(Text):
                text.set(fontsize=_TEXT_SIZE)
            if legend := axes.get_legend():
                labels = [textwrap.fill(text.get_text(), int(width / 6)) for text in legend.get_texts()]
                place: dict[str, Any] = {
                    "loc": "outside lower center",
                    "fontsize": _TEXT_SIZE,
                    "columnspacing": 1,
                }
                for columns in range(min(len(labels), 6), 0, -1):
                    legend.remove()
                    legend = figure.legend(axes.lines, labels, ncols=columns, **place)
                    if (box := legend.get_window_extent()).width < figure.bbox.width:
                        break
                height += box.height / figure.dpi * _POINTS_PER_INCH
            figure.set_figheight(height / _POINTS_PER_INCH)
            figure.set_layout_engine("constrained")
            figure.savefig(stream, format="pdf", dpi=300, metadata=_UNDATED["pdf"])
        return stream.getvalue()


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]):
        yield


def new_axes(title: str, x: str, y: str, size: tuple[float, float] = (4.4, 2.7)) -> Axes:
    axes = Figure(figsize=size).add_subplot(axes_class=Chart)
    axes.set(title=label(title), xlabel=label(x), ylabel=label(y))
    return axes


def pen(number: int, *, apart: bool = False) -> dict[str, Any]:
    """Rows that a table sets apart are hollow and dashed."""
    own: dict[str, Any] = {"color": _palette()[number % _COLOURS], "marker": _MARKERS[number % len(_MARKERS)]}
    own["linestyle"] = _LINES[number // len(_FIRST_COLOURS) % len(_LINES)]
    return own | ({"markerfacecolor": "white", "linestyle": "--"} if apart else {})


@cache
def _palette() -> list[str]:
    """After the first seven, each colour is the furthest from those before it, of those that show on white."""
    candidates = np.array(list(product(np.linspace(0, 1, 9), repeat=3)))
    candidates = candidates[candidates @ [0.3, 0.59, 0.11] < 0.58]
    chosen = [colors.to_rgb(colour) for colour in _FIRST_COLOURS]
    while len(chosen) < _COLOURS:
        # The eye tells greens apart best.
        distances = ((candidates[:, None] - np.array(chosen)) ** 2 @ [3, 4, 2]).min(axis=1)
        chosen.append(tuple(candidates[distances.argmax()]))
    return list(map(colors.to_hex, chosen))


def finish(axes: Axes, name: Sequence[str], caption: str) -> Plot:
    """Put the legend under the axes, where it hides nothing however many systems there are."""
    assert isinstance(axes.figure, Figure)
    assert isinstance(axes, Chart)
    lines = [each.line for each in axes.series]
    if lines:
        labels = [str(line.get_label()) for line in lines]
        columns = max(1, min(4, _LEGEND_CHARACTERS // (max(map(len, labels)) + 6)))
        if len(lines) > 2 * len(_FIRST_COLOURS):  # so many lines need more height to part
            axes.figure.set_figheight(4.4)
        axes.legend(
            lines,
            labels,
            loc="upper center",
            bbox_to_anchor=(0.47, -0.65 / axes.figure.get_figheight()),
            handlelength=3,
            ncols=columns,
            columnspacing=1.2,
        )
    return Plot(name, caption, axes.figure)


def series(axes: Axes, x: Any, y: Any, name: str, *, rows: Sequence[RowRecord] = (), **look: Any) -> None:
    """Draw a line that the legend lists, even if its name starts with an underscore.

    The page shows it while one of its `rows` is chosen, or always if it has none. The user's own lie on top.
    """
    assert isinstance(axes, Chart)
    if not all(row.shipped for row in rows):
        look = {"zorder": _ON_TOP} | look
    [line] = axes.plot(x, y, label=label(name), **look)
    axes.series.append(Series(line, name, rows, look.get("linestyle", line.get_linestyle())))


def log_x(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
    axes.xaxis.set_major_formatter(ticker.FuncFormatter(lambda x, _: f"{x:,.9f}".rstrip("0").rstrip(".")))
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())


def label(text: str) -> str:
    """Users' text, shortened, with the code point of each character that the font lacks."""
    text = "".join(c if ord(c) in _glyphs() else f"[U+{ord(c):04X}]" for c in printable(text))
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(_FONT)).get_charmap())
