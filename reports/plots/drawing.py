"""A plot, and its drawing with matplotlib, whose global state is left as it was."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import matplotlib.style
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.scale import SymmetricalLogScale
from matplotlib.text import Text

from compsuite.reports.plots.series import Axis, Series, pen
from compsuite.reports.tables.table import printable, slug

_FONT, _TEXT_SIZE = "DejaVu Sans", 8
_SETTINGS = {
    "font.family": _FONT,
    "font.size": _TEXT_SIZE,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.xmargin": 0.07,
    "axes.ymargin": 0.07,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.columnspacing": 1.1,
    "legend.fontsize": 7.5,
    "text.parse_math": False,  # a $ in a name is a dollar
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "compsuite",
}
_UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
_LEGEND_CHARACTERS = 72
_LONGEST_LABEL = 60
_POINTS_PER_INCH, _TALLEST_IN_PAPER = 72.27, 200
_MANY_SERIES, _MANY_POINTS = 14, 1000


@dataclass(frozen=True)
class Plot:
    """What a plot shows: series, or else a heat map of `weights`. `name` has the parts of its file's name."""

    name: Sequence[str]
    title: str
    caption: str
    x: Axis
    y: Axis
    series: Sequence[Series] = ()
    family: str = ""
    """In the plots of one family, a pen's number always stands for the same system or back end."""
    weights: Sequence[Sequence[float]] = ()
    system: str = ""
    """Whose weights they are."""

    @property
    def stem(self) -> str:
        return slug(self.name)

    @cached_property
    def figure(self) -> Figure:
        with matplotlib.style.context(["default", _SETTINGS]):
            return _draw(self)

    def encode(self, format: str) -> bytes:
        """Its file, as `pdf`, `png` or `svg`."""
        stream = io.BytesIO()
        with matplotlib.style.context(["default", _SETTINGS]):
            self.figure.savefig(
                stream, format=format, dpi=200, bbox_inches="tight", metadata=_UNDATED[format]
            )
        return stream.getvalue()

    def for_paper(self, width: float) -> bytes:
        """A PDF that is `width` TeX points wide, with no title, and with all its text as large as a table's."""
        figure, axes, stream = self.figure, self.figure.axes[0], io.BytesIO()
        with matplotlib.style.context(["default", _SETTINGS]):
            axes.set_title("")
            height = width if axes.images else min(0.7 * width, _TALLEST_IN_PAPER)
            figure.set_figwidth(width / _POINTS_PER_INCH)
            for text in figure.findobj(Text):
                text.set(fontsize=_TEXT_SIZE)
            if legend := axes.get_legend():
                labels = [textwrap.fill(text.get_text(), int(width / 6)) for text in legend.get_texts()]
                for columns in range(min(len(labels), 6), 0, -1):
                    legend.remove()
                    legend = figure.legend(
                        axes.lines, labels, ncols=columns, loc="outside lower center", fontsize=_TEXT_SIZE
                    )
                    if (box := legend.get_window_extent()).width < figure.bbox.width:
                        break
                height += box.height / figure.dpi * _POINTS_PER_INCH
            figure.set_figheight(height / _POINTS_PER_INCH)
            figure.set_layout_engine("constrained")
            figure.savefig(stream, format="pdf", dpi=300, metadata=_UNDATED["pdf"])
        return stream.getvalue()


def _draw(plot: Plot) -> Figure:
    figure = Figure(figsize=(4.4, 4.4 if len(plot.series) > _MANY_SERIES else 2.7))
    axes = figure.add_subplot(title=_drawable(plot.title))
    if plot.weights:
        side = 1.2 + 0.125 * len(plot.weights)
        figure.set_size_inches(1.2 * side, side)
        image = axes.imshow(plot.weights, cmap="Blues", vmin=0, vmax=1, interpolation="none")
        figure.colorbar(image, ax=axes, shrink=0.6, label="weight")
        axes.grid(False)
    lines = [_draw_series(axes, series) for series in plot.series]
    _draw_axis(axes, "x", plot.x)
    _draw_axis(axes, "y", plot.y)
    if lines:  # Under the axis's labels, the legend hides nothing. It lists even a name that starts with _.
        labels = [str(line.get_label()) for line in lines]
        columns = max(1, min(4, _LEGEND_CHARACTERS // (max(map(len, labels)) + 6)))
        under = (axes.xaxis.get_tightbbox() or axes.bbox).transformed(axes.transAxes.inverted()).y0
        axes.legend(
            lines, labels, loc="upper center", bbox_to_anchor=(0.47, under), handlelength=3, ncols=columns
        )
    return figure


def _draw_series(axes: Axes, series: Series) -> Line2D:
    look = pen(series.pen) | series.look
    if not all(row.shipped for row in series.rows):
        look["zorder"] = Line2D.zorder + 0.5  # the user's rows lie over the stored ones
    if series.style == "guide":
        look["transform"] = axes.get_xaxis_transform()
    return axes.plot(
        series.x, series.y, label=_drawable(series.name), rasterized=len(series.x) > _MANY_POINTS, **look
    )[0]


def _draw_axis(axes: Axes, name: str, axis: Axis) -> None:
    drawn = axes.xaxis if name == "x" else axes.yaxis
    scale = SymmetricalLogScale(drawn, linthresh=0.1, linscale=0.9) if axis.scale == "symlog" else axis.scale
    axes.update({f"{name}label": _drawable(axis.label), f"{name}scale": scale})
    if axis.limits:
        axes.update({f"{name}lim": axis.limits})
    if axis.ticks:
        labels = ["\n".join(map(_drawable, text.split("\n"))) for _, text in axis.ticks]
        drawn.set_ticks([place for place, _ in axis.ticks], labels)
    elif axis.scale == "log":
        low, high = drawn.get_view_interval()
        drawn.set_major_locator(ticker.LogLocator(subs=(1,) if high > 200 * low else (1, 2, 5)))
        drawn.set_major_formatter(lambda value, _: f"{value:,.9f}".rstrip("0").rstrip("."))
        drawn.set_minor_formatter(ticker.NullFormatter())
    elif name == "x":
        axes.locator_params("x", integer=True)
    if axis.crowded:
        drawn.set_tick_params(labelsize=7, labelrotation=90 if name == "x" else 0)


def _drawable(text: str) -> str:
    """Users' text, shortened, with the code point of each character that the font lacks."""
    text = "".join(c if ord(c) in _glyphs() else f"[U+{ord(c):04X}]" for c in printable(text))
    half = _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(_FONT)).get_charmap())
