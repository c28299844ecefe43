"""The works in works.toml, and which of them a row or a table cites."""

import re
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Literal

import pydantic

from compsuite.reports.comparison import Comparison
from compsuite.results.manifest import RowRecord

Subject = Literal["corpora", "systems", "papers", "metrics"]


class Work(pydantic.BaseModel, frozen=True, extra="forbid"):
    """A BibTeX entry, what it `lacks`, and patterns for the names of all that cites it."""

    type: str = "misc"
    fields: dict[str, str]
    lacks: str = ""
    corpora: list[str] = []
    systems: list[str] = []
    papers: list[str] = []
    metrics: list[str] = []


@cache
def works() -> dict[str, Work]:
    """All the works, by their keys for \\cite."""
    records = tomllib.loads(files(__package__).joinpath("works.toml").read_text("utf-8"))
    return {key: Work(**record) for key, record in records.items()}


def cited_for(subject: Subject, names: Iterable[str]) -> list[str]:
    keys = (
        key
        for name in names
        for key, work in works().items()
        if any(fnmatchcase(name, pattern) for pattern in getattr(work, subject))
    )
    return list(dict.fromkeys(keys))


def cited_by_row(row: RowRecord) -> list[str]:
    """The keys that a row cites. A user's file of outputs cites nothing, whatever it is called."""
    return [] if row.origin == "scored" else cited_for("systems", [re.split("[:@]", row.name)[0]])


def cited_by_table(comparison: Comparison, metrics: Iterable[str], papers: Iterable[str]) -> list[str]:
    """The keys that a table cites for its corpus, rows, training data, published rows and metrics."""
    rows = comparison.rows.values()
    taught = [re.split("[ @]", part)[0] for row in rows for part in row.training.data.split(" + ")]
    keys = [
        *cited_for("corpora", [comparison.corpus, *taught]),
        *(key for row in rows for key in cited_by_row(row)),
        *cited_for("papers", papers),
        *cited_for("metrics", (name.partition(":")[0] for name in metrics)),
    ]
    return list(dict.fromkeys(keys))
