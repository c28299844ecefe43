"""`compsuite.export_ratings`: blind sheets for people to rate outputs on, and their key."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.api.given_runs import Source, listed, only_rows, open_runs
from compsuite.api.keywords import takes_settings
from compsuite.api.rating_files import HIGHEST, KEY, KEY_COLUMNS, LOWEST, MAX_ROWS, SCALES
from compsuite.api.settings import RatingSettings
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import StrPath, check_folder, replacing
from compsuite.reports.comparison import comparisons
from compsuite.reports.options import check_count
from compsuite.reports.ratings import items
from compsuite.reports.selection import only_systems, resolve
from compsuite.results.merge import merge
from compsuite.results.sheets import shielded

MAX_RATERS = 1_000
_INSTRUCTIONS = [
    f"Each output is a shortened form of its source. Give it two numbers from {LOWEST} (worst) to {HIGHEST} (best).",
    f"grammar: read the output alone. {HIGHEST} is a flawless sentence, and {LOWEST} a heap of words.",
    f"meaning: {HIGHEST} keeps the source's main point and says nothing false, and {LOWEST} loses or changes it.",
    "Ignore spacing and capitals. Leave a cell empty to skip it, and change no cells but these two and the comment.",
    "Save the sheet as CSV, in UTF-8.",
]


@takes_settings("export-ratings")
def export_ratings(*runs: Source | Sequence[Source], out: StrPath, **settings: Any) -> list[Path]:
    """Write a sheet for each rater and a key into a new folder, and give the paths of the files, the key's last.

    A sheet has the outputs of each system's first seed, and the reference, for `sample` sentences of each corpus.
    `seed` draws the sentences and the orders. `report(..., ratings=out)` reads the filled sheets.
    """
    asked = RatingSettings(**settings)
    check_count("--sample", asked.sample, 1, MAX_ROWS)
    check_count("--raters", asked.raters, 1, MAX_RATERS)
    check_count("--seed", asked.seed, 0, 2**32)
    check_folder(folder := Path(out).expanduser(), (), "a new set of sheets")
    run = merge(only_rows(open_runs(runs), corpus=asked.corpora, budget=asked.budgets))
    chosen = [resolve(name, run) for name in listed(asked.systems)]
    for name in chosen:
        if name not in run.manifest.systems:
            raise CompsuiteError(f"{name} has figures, but no outputs to rate; leave it out")
    compared = comparisons(only_systems(run, chosen, None) if chosen else run, chosen)
    rows = asked.raters * sum(
        (len(each.rows) + 1) * min(asked.sample, len(each.sentences)) for each in compared
    )
    if rows > MAX_ROWS:
        raise CompsuiteError(
            f"the sheets would have up to {rows:,} rows, and the limit is {MAX_ROWS:,}; "
            "give a smaller --sample, or fewer systems or raters"
        )
    sampled = items.sample(compared, asked.sample, asked.seed)
    files = {
        f"rater{n}.csv": _sheet(items.shuffled(sampled, asked.seed, n), f"rater{n}")
        for n in range(1, asked.raters + 1)
    }
    files[KEY] = sampled[KEY_COLUMNS]
    with replacing(folder, own=()) as new:
        new.mkdir()
        for name, frame in files.items():
            # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
            frame.astype(str).map(shielded).to_csv(
                new / name, index=False, encoding="utf-8-sig", lineterminator="\n"
            )
    return [folder / name for name in files]


def _sheet(shown: pd.DataFrame, rater: str) -> pd.DataFrame:
    """One rater's sheet. The instructions are a column, so that it is still a plain table."""
    sheet = shown.assign(**dict.fromkeys([*SCALES, "comment"], "")).reset_index(drop=True)
    sheet.insert(1, "rater", rater)
    lines = _INSTRUCTIONS if len(sheet) >= len(_INSTRUCTIONS) else [" ".join(_INSTRUCTIONS)]
    return sheet.assign(instructions=pd.Series(lines)).fillna("")
