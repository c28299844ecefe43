"""The runs, folders and names that a caller gives to `report` or `export_ratings`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from compsuite.core.errors import CompsuiteError, unknown
from compsuite.results import folder as run_folder
from compsuite.results.like import with_like_budgets_matched
from compsuite.results.run import Results

Source = Results | str | PathLike[str]


def open_runs(sources: Iterable[Source | Sequence[Source]], budgets: Sequence[str] = ()) -> list[Results]:
    """The runs. Where `like=` budgets are one, a name among `budgets` stands for them."""
    runs = []
    for source in (
        each for given in sources for each in (given if isinstance(given, list | tuple) else [given])
    ):
        if not isinstance(source, Results | str | PathLike):
            raise CompsuiteError(
                f"cannot report on {type(source).__name__} objects; give runs or their folders"
            )
        runs.append(source if isinstance(source, Results) else run_folder.read(Path(source)))
    if not runs:
        raise CompsuiteError(
            "there is nothing to report; give a folder that `compsuite run` or `score` wrote"
        )
    return with_like_budgets_matched(runs, budgets)


def only_at(runs: Sequence[Results], field: str, wanted: Sequence[str]) -> list[Results]:
    """Rows of another `budget` or `corpus` are left out before the merge, so that their names clash with none."""
    known = list(dict.fromkeys(getattr(row, field) for run in runs for row in run.manifest.rows))
    for name in (name for name in wanted if name not in known):
        raise unknown(field, name, known)
    kept = [
        run.only([row for row in run.manifest.rows if getattr(row, field) in (wanted or known)])
        for run in runs
    ]
    return [run for run in kept if run.manifest.rows]


def listed(given: Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given or ()))
