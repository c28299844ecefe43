"""How a metric and a corpus ask to be shown in tables."""

from typing import NamedTuple


class Heading(NamedTuple):
    """A metric's column label, and the line under the table that explains it. A family of metrics shares one line."""

    label: str
    legend: str


class DefaultTable(NamedTuple):
    """The metrics that a corpus's table shows, the one that its plots and examples use, and their decimals."""

    metrics: tuple[str, ...]
    headline: str
    decimals: int


NGRAMS = ("ngram1_f1", "ngram2_f1", "ngram3_f1")
ROUGE_F = ("rouge1_f", "rouge2_f", "rougeL_f")
FOR_DELETIONS = DefaultTable((*NGRAMS, "delta_c"), "ngram1_f1", decimals=1)
FOR_ANY_TEXT = DefaultTable((*ROUGE_F, "delta_c"), "rouge1_f", decimals=2)
