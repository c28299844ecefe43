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
    """`latex` is for math mode. In CSV, a marked figure has a 1 under `METRIC:csv_name`.

    `applies` is the rule of a mark on rows. It takes a comparison, a system and a slice.
    """

    symbol: str
    latex: str
    csv_name: str
    meaning: str
    applies: Callable[[Comparison, str, str], bool] | None = None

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
    "length decides its figures and it is never the best; compare at equal length with the budget gold or like=FILE",
    lambda comparison, system, slice: system in comparison.off_length(slice),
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
    ),
    Mark(
        "¶",
        r"\P",
        "oracle",
        "sees the reference, and is never the best",
        lambda comparison, system, _: comparison.kinds[system] == "oracle",
    ),
    Mark(
        "°",
        r"^\circ",
        "off_budget",
        "not held to the budget, and is never the best",
        lambda comparison, system, _: comparison.kinds[system] == "off-budget",
    ),
    Mark(
        "≈",
        r"\approx",
        "own_lengths",
        "has lengths of its own",
        lambda comparison, system, _: system in comparison.own_lengths,
    ),
    Mark(
        "‖",
        r"\|",
        "failed",
        "has failed sentences, scored as empty",
        lambda comparison, system, slice: comparison.count("failed", system, slice) > 0,
    ),
    Mark(
        "+",
        "+",
        "repaired",
        "has outputs that were repaired to deletions",
        lambda comparison, system, slice: comparison.count(REPAIRED, system, slice) > 0,
    ),
    OFF_LENGTH,
]
BY_SYMBOL = {mark.symbol: mark for mark in MARKS}


def test_mark(verdict: Verdict) -> str:
    if not verdict.p < ALPHA:
        return ""
    return (SIGNIFICANT if verdict.covers_retraining else FEW_RUNS).symbol


def row_marks(system: str, shown: Sequence[tuple[Comparison, str]]) -> str:
    """The symbols that apply in any of these comparisons and slices, for a table with no headings to say the same."""
    return "".join(
        mark.symbol
        for mark in MARKS
        if mark.applies and any(mark.applies(comparison, system, slice) for comparison, slice in shown)
    )


def legends(symbols: str) -> list[str]:
    """A sentence for each mark on rows that is among these symbols."""
    return [mark.legend for mark in MARKS if mark.applies and mark.symbol in symbols]


def test_meanings(rows: Iterable[Row], baseline: str | None) -> list[str]:
    """What was tested, if anything was."""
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


def differ(descriptions: Iterable[str]) -> bool:
    """Whether the rows that learn anything learned from different data."""
    return len(set(descriptions) - {"", UNTRAINED.data}) > 1


def with_training_marks(rows: Sequence[Row], order: Iterable[str] = ()) -> tuple[list[Row], list[str]]:
    """The rows, each with a letter for its training data if they differ in it, and the key to the letters.

    Tables that give the same `order` of training data have the same letters.
    """
    if not differ(own := [row.trained_on for row in rows if row.trained_on]):
        return list(rows), []
    kinds = enumerate(dict.fromkeys([*order, *own]))
    letters = {data: LETTERS[n % len(LETTERS)] * (1 + n // len(LETTERS)) for n, data in kinds if data in own}
    key = "; ".join(f"{letter} {data}" for data, letter in letters.items())
    marked = [replace(row, marks=row.marks + letters.get(row.trained_on, "")) for row in rows]
    return marked, [f"The rows differ in their training data: {key}."]
