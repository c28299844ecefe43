"""Every mark on a figure or a row: its symbol, its LaTeX, its name in CSV, its meaning and its rule."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from compsuite.core.budget import LENGTH_TOLERANCE
from compsuite.reports.statistics import ALPHA, ENOUGH_RUNS, Verdict
from compsuite.reports.tables.table import LETTERS, Row
from compsuite.results.manifest import UNTRAINED
from compsuite.results.summary import REPAIRED

if TYPE_CHECKING:
    from compsuite.reports.comparison import Comparison


@dataclass(frozen=True)
class Mark:
    """A mark. `symbol` is one character that no format reads as markup, and `latex` is one math symbol.

    In CSV, a marked figure has a 1 under `METRIC:csv_name`. `meaning` follows the symbol in the legend.
    """

    symbol: str
    latex: str
    csv_name: str
    meaning: str
    applies: Callable[[Comparison, str, str], bool] | None = None
    """Whether a comparison's system has the mark in a slice. The marks of tests and published rows have no rule."""
    has_heading: bool = False
    """Whether a report's own tables leave the symbol out, as a heading or a column of theirs already says this."""
    advice: str = ""
    """A sentence for the author of a table. A paper's caption leaves it out."""

    @property
    def legend(self) -> str:
        return f"{self.symbol} {self.meaning}."


SIGNIFICANT = Mark(
    "†", r"\dagger", "significant", f"at p < {ALPHA} in a paired t-test over sentences and seeds"
)
FEW_RUNS = Mark(
    "◊",
    r"\diamond",
    "two_runs",
    f"is the same, but a row that can vary has fewer than {ENOUGH_RUNS} runs, so it holds for these runs only",
)
PUBLISHED = Mark("‡", r"\ddagger", "published", "published, not measured here")
OFF_LENGTH = Mark(
    "↕",
    r"\updownarrow",
    "off_length",
    f"has a token rate over {LENGTH_TOLERANCE} points from the references', or that far under a ceiling's, so its "
    "length decides its figures and it is never the best",
    lambda comparison, system, slice: system in comparison.off_length(slice),
    advice="To compare at equal length, use the budget gold or like=FILE.",
)
OWN_LENGTHS = Mark(
    "≈",
    r"\approx",
    "own_lengths",
    "has lengths of its own, so it is never the best, nor tested against rows whose lengths were given",
    lambda comparison, system, _: system in comparison.own_lengths,
    has_heading=True,
    advice="To give every system the lengths of a file's outputs, use the budget like=FILE.",
)
MARKS = [
    SIGNIFICANT,
    FEW_RUNS,
    PUBLISHED,
    Mark(
        "§",
        r"\S",
        "stored",
        "stored or released outputs, scored but not run here",
        lambda comparison, system, _: comparison.rows[system].shipped,
        has_heading=True,
    ),
    Mark(
        "¶",
        r"\P",
        "oracle",
        "sees the reference, and is never the best",
        lambda comparison, system, _: comparison.kinds[system] == "oracle",
        has_heading=True,
    ),
    Mark(
        "°",
        r"^\circ",
        "off_budget",
        "not held to the budget, and is never the best",
        lambda comparison, system, _: comparison.kinds[system] == "off-budget",
        has_heading=True,
    ),
    OWN_LENGTHS,
    Mark(
        "‖",
        r"\|",
        "failed",
        "has failed sentences, scored as empty",
        lambda comparison, system, slice: comparison.count("failed", system, slice) > 0,
        has_heading=True,
    ),
    Mark(
        "+",
        "+",
        "repaired",
        "has outputs that were repaired to deletions",
        lambda comparison, system, slice: comparison.count(REPAIRED, system, slice) > 0,
        has_heading=True,
    ),
    OFF_LENGTH,
]
BY_SYMBOL = {mark.symbol: mark for mark in MARKS}


def significance_symbol(verdict: Verdict) -> str:
    if not verdict.p < ALPHA:
        return ""
    return (SIGNIFICANT if verdict.covers_retraining else FEW_RUNS).symbol


def on_label(system: str, shown: Sequence[tuple[Comparison, str]], *, under_headings: bool = False) -> str:
    """The symbols after a system's label, in a table of these comparisons and slices.

    A mark that has a heading needs to hold in only one of them. Any other must hold in all, or goes `on_figures`.
    """
    symbols = ""
    for mark in MARKS:
        if mark.applies and not (mark.has_heading and under_headings):
            holds = [mark.applies(comparison, system, slice) for comparison, slice in shown]
            if any(holds) and (mark.has_heading or all(holds)):
                symbols += mark.symbol
    return symbols


def on_figures(system: str, comparison: Comparison, slice: str, on_label: str) -> str:
    """The symbols after a system's figures in one slice: those that hold there, and are not on its label."""
    others = [mark for mark in MARKS if not mark.has_heading and mark.symbol not in on_label]
    return "".join(mark.symbol for mark in others if mark.applies and mark.applies(comparison, system, slice))


def legends(symbols: str) -> list[str]:
    """The meaning of each of these symbols that has a rule, and any advice on it."""
    found = [mark for mark in MARKS if mark.applies and mark.symbol in symbols]
    return [note for mark in found for note in (mark.legend, mark.advice) if note]


def significance_legends(rows: Iterable[Row], baseline: str | None) -> list[str]:
    """Sentences on what was tested in these rows, if anything was."""
    cells = [cell for row in rows for cell in row.cells.values() if cell.p is not None]
    if not cells:
        return []
    if baseline is None:
        claim = (
            f"leads the runner-up of its column {SIGNIFICANT.meaning}; a best figure with no mark does not"
        )
    else:
        claim = f"differs from {baseline} {SIGNIFICANT.meaning}, with Holm's correction in each column"
    sentences = [f"{SIGNIFICANT.symbol} {claim}."]
    if any(FEW_RUNS.symbol in cell.mark for cell in cells):
        sentences.append(FEW_RUNS.legend)
    return sentences


def training_differs(descriptions: Iterable[str]) -> bool:
    """Whether the rows that learn anything learned from different data."""
    return len(set(descriptions) - {"", UNTRAINED.data}) > 1


def with_training_letters(rows: Sequence[Row], order: Iterable[str] = ()) -> tuple[list[Row], list[str]]:
    """The rows, each with a letter for its training data if they differ in it, and the key to the letters.

    Tables that give the same `order` of training data have the same letters.
    """
    if not training_differs(own := [row.trained_on for row in rows if row.trained_on]):
        return list(rows), []
    kinds = enumerate(dict.fromkeys([*order, *own]))
    letters = {data: LETTERS[n % len(LETTERS)] * (1 + n // len(LETTERS)) for n, data in kinds if data in own}
    key = "; ".join(f"{letter} {data}" for data, letter in letters.items())
    marked = [replace(row, marks=row.marks + letters.get(row.trained_on, "")) for row in rows]
    return marked, [f"The rows differ in their training data: {key}."]
