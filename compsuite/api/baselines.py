"""`compsuite.baselines`: stored and released outputs, scored afresh as an ordinary run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

import pandas as pd

from compsuite.api.finished_run import Run
from compsuite.api.keywords import takes_settings
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import StrPath
from compsuite.matrix.baselines.rows import listing, stored_results
from compsuite.matrix.experiment_values import validate
from compsuite.results.folder import check_destination
from compsuite.systems.plugins import plugin_files

Some = Sequence[str] | str | None


@overload
def baselines() -> pd.DataFrame: ...
@overload
def baselines(
    corpus: StrPath | Sequence[StrPath],
    budget: Some = None,
    *,
    systems: Some = None,
    out: StrPath | None = None,
    **settings: Any,
) -> Run: ...
@takes_settings("baselines")
def baselines(
    corpus: StrPath | Sequence[StrPath] | None = None,
    budget: Some = None,
    *,
    systems: Some = None,
    out: StrPath | None = None,
    **settings: Any,
) -> Run | pd.DataFrame:
    """Score the stored baselines on each corpus's test set, and give them as a `Run`.

    The default budget is `gold`, or for headlines the mean length that papers use, unless another has more of the
    systems. What is listed under `exact=1..N` can be had under any budget that fixes lengths, such as `like=FILE`.
    This needs only the test files, and the authors' own outputs if they can be downloaded. With no arguments, it
    gives a DataFrame of what is stored.
    """
    if not corpus:
        if budget or systems or out or any(settings.values()):
            raise CompsuiteError(f"give --corpus too: one of {', '.join(listing()['corpus'].unique())}")
        return listing()
    experiment = validate(
        {"name": "baselines", "corpora": corpus, "budgets": budget or (), "systems": systems} | settings
    )
    if out is not None:
        check_destination(Path(out).expanduser(), plugin_files(experiment.plugins))
    return Run.of(stored_results(experiment)).save(out)
