"""The marks on figures and on rows, and the sentences that explain them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from compsuite.core.budget import LENGTH_TOLERANCE
from compsuite.reports.statistics import ALPHA, Verdict
from compsuite.reports.tables.table import LETTERS, Row
from compsuite.results.manifest import UNTRAINED

SIGNIFICANT, OF_TWO_RUNS, OFF_LENGTH = "†", "◊", "↕"
OFF_LENGTH_MEANING = (
    f"{OFF_LENGTH} has a ΔC over {LENGTH_TOLERANCE} points from 0, so its length decides its figures and it is never "
    "the best; compare at equal length with the budget mean-gold."
)


def mark_of(verdict: Verdict) -> str:
    return "" if not verdict.p < ALPHA else SIGNIFICANT if verdict.covers_retraining else OF_TWO_RUNS


def test_meanings(rows: Iterable[Row], baseline: str | None) -> list[str]:
    """What was tested, if anything was."""
    cells = [cell for row in rows for cell in row.cells.values() if cell.p is not None]
    claim = "leads the runner-up of its column" if baseline is None else f"differs from {baseline}"
    end = (
        "; a best figure with no mark does not"
        if baseline is None
        else ", with Holm's correction in each column"
    )
    sentences = {
        f"{SIGNIFICANT} {claim} at p < {ALPHA} in a paired t-test over sentences and seeds{end}.": bool(
            cells
        ),
        f"{OF_TWO_RUNS} is the same over sentences alone: neither figure is of several runs, so it holds for those "
        "two runs only.": any(cell.mark == OF_TWO_RUNS for cell in cells),
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def differ(descriptions: Iterable[str]) -> bool:
    """Whether the rows that learn anything learned from different data."""
    return len(set(descriptions) - {"", UNTRAINED.data}) > 1


def with_training_marks(rows: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """The rows, each with a letter for its training data if they differ in it, and the key to the letters."""
    if not differ(row.trained_on for row in rows):
        return list(rows), []
    kinds = dict.fromkeys(row.trained_on for row in rows if row.trained_on)
    letters = {data: LETTERS[n % len(LETTERS)] * (1 + n // len(LETTERS)) for n, data in enumerate(kinds)}
    key = "; ".join(f"{letter} {data}" for data, letter in letters.items())
    marked = [replace(row, marks=row.marks + letters.get(row.trained_on, "")) for row in rows]
    return marked, [f"The rows differ in their training data: {key}."]
