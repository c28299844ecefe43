"""Published figures, as rows for the tables whose protocol they share."""

from __future__ import annotations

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


def published_rows(comparison: Comparison, columns: Sequence[Column]) -> tuple[list[Row], list[str]]:
    """The rows that have a figure under one of `columns`, and a note that cites each of their papers."""
    rows, notes, chosen = [], [], comparison.chosen
    for paper in papers():
        own = _rows(paper, comparison.corpus, columns) if shares_protocol(paper, comparison) else []
        if own := [row for row in own if not chosen or row.name in chosen]:
            rows += own
            notes.append(own[0].note)
    return rows, notes


def shares_protocol(paper: dict[str, Any], comparison: Comparison) -> bool:
    record = comparison.record
    return (
        comparison.corpus in paper["corpora"]
        and (record.train_corpus in paper["corpora"] or paper.get("unsupervised", False))
        and record.extent == "test"
        and comparison.budget == paper["budget"]
    )


def _rows(paper: dict[str, Any], corpus: str, columns: Sequence[Column]) -> list[Row]:
    rows = []
    for label, slices in paper["rows"].items():
        figures = {
            (name, metric): text
            for name, texts in slices.items()
            if corpus in paper.get("slice_corpora", {}).get(name, [corpus])
            for metric, text in zip(paper["metrics"], texts.split(), strict=True)
        }
        cells = {c: Cell(text, float(text)) for c in columns if (text := figures.get((c.slice, c.name)))}
        if cells:
            rows.append(
                Row(
                    label,
                    cells,
                    "published",
                    f"Published: {paper['short']}",
                    origin="published",
                    trained_on=paper["trained_on"],
                    system=f"{label} (published)",
                    note=f"Published, not measured here: {paper['citation']}. {paper['note']}",
                )
            )
    return rows
