"""BibTeX for the works that tables cite, and for compsuite. A comment says what an entry lacks."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Sequence

from compsuite.reports.citations.works import works
from compsuite.reports.tables.table import Table


def render(tables: Sequence[Table]) -> str:
    return entries(key for table in tables for key in table.cites)


def entries(cited: Iterable[str]) -> str:
    keys = dict.fromkeys([*cited, "compsuite"])
    if lacking := [key for key in keys if works()[key].lacks]:
        logging.getLogger("compsuite").warning(
            "Complete these entries, as their comments say: %s.", ", ".join(lacking)
        )
    return "\n\n".join(map(_entry, keys)) + "\n"


def _entry(key: str) -> str:
    work = works()[key]
    comment = [f"% Incomplete: add {work.lacks}."] * bool(work.lacks)
    fields = [f"  {name} = {{{value}}}," for name, value in work.fields.items()]
    return "\n".join([*comment, f"@{work.type}{{{key},", *fields, "}"])
