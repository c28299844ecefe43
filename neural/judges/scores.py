"""The scores that a model has already given, in one SQLite file. What is damaged counts as absent."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from compsuite.core.cache import digest

Texts = tuple[str, ...]
"""What a model reads to score one output. The output is last."""
_WAIT_SECONDS = 60


def read_scores(file: Path, cases: Iterable[Texts]) -> dict[Texts, float]:
    wanted = {digest(case): case for case in cases}
    rows = _execute(file, "SELECT key, value, seal FROM scores WHERE key = ?", [[key] for key in wanted])
    return {
        wanted[key]: value
        for key, value, seal in rows
        if key in wanted and isinstance(value, float) and seal == digest(key, value)
    }


def write_scores(file: Path, scores: Mapping[Texts, float]) -> None:
    """Store each score with a hash of it, since SQLite itself does not notice a changed number."""
    keyed = {digest(case): value for case, value in scores.items()}
    rows = [[key, value, digest(key, value)] for key, value in keyed.items()]
    _execute(file, "REPLACE INTO scores VALUES (?, ?, ?)", rows)


def _execute(file: Path, statement: str, arguments: Sequence[Sequence[Any]]) -> list[Any]:
    """Run a statement for each list of arguments, and return all rows. A file that cannot be used is removed."""
    try:
        with closing(sqlite3.connect(file, _WAIT_SECONDS)) as store, store:
            store.execute("CREATE TABLE IF NOT EXISTS scores (key TEXT PRIMARY KEY, value REAL, seal TEXT)")
            return [row for each in arguments for row in store.execute(statement, each)]
    except (sqlite3.Error, UnicodeError):
        with suppress(OSError):
            file.unlink()
        return []
