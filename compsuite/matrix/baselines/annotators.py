"""The ceiling that people reach: where a corpus has several annotators' deletions, each against the others."""

from compsuite.results.manifest import UNTRAINED, RowRecord

NAME = "annotator"
COUNTS = {"broadcast": 3}
_NOTE = (
    f"{NAME}: each of the corpus's references, scored against the others and held to no budget. "
    "Its ± is over the annotators."
)


def row(corpus: str, budget: str) -> RowRecord:
    return RowRecord(
        corpus=corpus,
        budget=budget,
        name=NAME,
        origin="authors",
        training=UNTRAINED,
        fingerprint=NAME,
        honours_budget=False,
        section="People",
        note=_NOTE,
    )
