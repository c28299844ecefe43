"""The runs, folders and names that a caller gives to `report` or `export_ratings`."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from compsuite.api.display import attach_display
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.results import folder as run_folder
from compsuite.results.like import with_like_budgets_matched
from compsuite.results.run import Results

Source = Results | str | PathLike[str]


def open_runs(sources: Iterable[Source | Sequence[Source]], budgets: Sequence[str] = ()) -> list[Results]:
    """Open runs and folders. `like=` budgets that give the same lengths get one name, from `budgets` if it is there."""
    runs = []
    for source in (
        each for given in sources for each in (given if isinstance(given, list | tuple) else [given])
    ):
        if not isinstance(source, Results | str | PathLike):
            raise CompsuiteError(
                f"cannot report on {type(source).__name__} objects; give runs or their folders"
            )
        runs.append(source if isinstance(source, Results) else run_folder.read(Path(source).expanduser()))
    if not runs:
        raise CompsuiteError(
            "there is nothing to report; give a folder that `compsuite run` or `score` wrote"
        )
    return with_like_budgets_matched(list(map(attach_display, runs)), budgets)


def only_rows(runs: Sequence[Results], **wanted: Sequence[str]) -> list[Results]:
    """The runs with only the rows of each `corpus` and `budget` that is wanted. No names means all.

    This comes before a merge, so that no name clashes with that of a row which is left out.
    """
    for field, names in wanted.items():
        known = list(dict.fromkeys(getattr(row, field) for run in runs for row in run.manifest.rows))
        for name in (chosen := listed(names) or known):
            if name not in known:
                raise unknown(field, name, known)
        runs = [run.only([row for row in run.manifest.rows if getattr(row, field) in chosen]) for run in runs]
    return [run for run in runs if run.manifest.rows]


def listed(names: Sequence[str] | str) -> list[str]:
    """One name or several, as a list with no repeats."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
