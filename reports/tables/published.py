"""Published figures, as rows for the tables whose protocol they share."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from compsuite.reports.comparison import Comparison
from compsuite.reports.tables.table import Cell, Column, Row


@cache
def papers() -> list[dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("published.toml").read_text("utf-8"))["papers"]


def published_names() -> dict[str, dict[str, Any]]:
    """Each published row's paper, by `NAME (published)`."""
    return {f"{label} (published)": paper for paper in papers() for label in paper["rows"]}


def published_rows(comparison: Comparison, columns: Sequence[Column]) -> list[Row]:
    """The published rows that a comparison shows, which are those with a figure under one of the columns."""
    rows = [
        _row(label, paper, comparison.corpus, columns)
        for paper in papers()
        if shares_protocol(paper, comparison)
        for label in paper["rows"]
    ]
    return [row for row in rows if row.cells and (not comparison.chosen or row.system in comparison.chosen)]


def shares_protocol(paper: dict[str, Any], comparison: Comparison) -> bool:
    record = comparison.record
    return (
        comparison.corpus in paper["corpora"]
        and (record.train_corpus in paper["corpora"] or paper.get("unsupervised", False))
        and record.extent == "test"
        and comparison.budget == paper["budget"]
    )


def _row(label: str, paper: dict[str, Any], corpus: str, columns: Sequence[Column]) -> Row:
    figures = {
        (slice, metric): text
        for slice, texts in paper["rows"][label].items()
        if corpus in paper.get("slice_corpora", {}).get(slice, [corpus])
        for metric, text in zip(paper["metrics"], texts.split(), strict=True)
    }
    return Row(
        label,
        {c: Cell(text, float(text)) for c in columns if (text := figures.get((c.slice, c.name)))},
        "published",
        f"Published: {paper['short']}",
        origin="published",
        trained_on=paper["trained_on"],
        system=f"{label} (published)",
        note=f"Published, not measured here: {paper['citation']}. {paper['note']}",
    )
