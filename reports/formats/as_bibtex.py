"""BibTeX for the works that tables cite, and for compsuite. A comment says what an entry lacks."""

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
    fields = "".join(f"  {name} = {{{value}}},\n" for name, value in work.fields.items())
    entry = f"@{work.type}{{{key},\n{fields}}}"
    return f"% Incomplete: add {work.lacks}.\n{entry}" if work.lacks else entry
