"""The marks that set a system apart where no heading can: in a paper's table, and above a column."""

from compsuite.reports.comparison import Comparison
from compsuite.reports.tables.marks import OFF_LENGTH, OFF_LENGTH_MEANING
from compsuite.results.summary import REPAIRED

STORED, ORACLE, OFF_BUDGET, FAILED, MENDED = "§", "¶", "°", "‖", "+"
MEANINGS = {
    STORED: "stored or released outputs, scored but not run here",
    ORACLE: "sees the reference, and is never the best",
    OFF_BUDGET: "not held to the budget, and is never the best",
    FAILED: "has failed sentences, scored as empty",
    MENDED: "has outputs that were repaired to deletions",
    OFF_LENGTH: OFF_LENGTH_MEANING[2:-1],
}


def standing(comparison: Comparison, system: str) -> str:
    """Its marks, in the order of `MEANINGS`."""
    kind, scores = comparison.kinds[system], comparison.scores[comparison.scores["system"] == system]
    facts = {
        STORED: comparison.rows[system].shipped,
        ORACLE: kind == "oracle",
        OFF_BUDGET: kind == "off-budget",
        FAILED: scores["failed"].any(),
        MENDED: REPAIRED in scores and scores[REPAIRED].any(),
        OFF_LENGTH: system in comparison.off_length,
    }
    return "".join(mark for mark, holds in facts.items() if holds)
