"""`compsuite.export_problems`: a system's problems as files for other solvers."""

import csv
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.api.keywords import takes_settings
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.files import StrPath, check_folder, check_spared, replacing
from compsuite.core.progress import track
from compsuite.matrix.experiment_values import validate
from compsuite.matrix.plan import job_for
from compsuite.matrix.runner import staged
from compsuite.matrix.workers import tasks
from compsuite.matrix.workers.process import WorkerError
from compsuite.results.sheets import write_sheet

FORMATS = ("mps", "lp")
INDEX, COLUMNS = "index.csv", ["file", "id", "objective", "file_optimum", "status"]
MAX_PROBLEMS = 20_000


@takes_settings("export-problems")
def export_problems(
    system: str, corpus: StrPath, budget: str, out: StrPath, *, format: str = "mps", **settings: Any
) -> pd.DataFrame:
    """Write a file for each sentence's problem into the folder `out`, with `index.csv`, and give that index.

    A sentence that fails has the status `error` or `timeout`, and its cause in a further column, `error`.
    """
    if (format := format.lower()) not in FORMATS:
        raise unknown("format", format, FORMATS)
    experiment = validate({"systems": system, "corpora": corpus, "budgets": budget} | settings)
    folder, split = Path(out).expanduser(), experiment.split
    if len(experiment.variants) > 1:
        raise CompsuiteError("an export has the problems of one training; give --train-corpus once")
    own = _check_destination(folder)
    with staged(experiment) as stage:
        [dataset], [found], rule = stage.datasets, stage.systems, BudgetRule.parse(budget)
        check_spared(folder, stage.inputs)
        if found.error:
            raise CompsuiteError(f"{system} {found.error}")
        if not found.traits.states_problems:
            raise CompsuiteError(
                f"{system} states no problems; name an ILP method, such as clarke-lapata or thadani"
            )
        if (count := len(dataset.split(split))) > MAX_PROBLEMS:
            raise CompsuiteError(
                f"these are {count:,} problems, and the limit is {MAX_PROBLEMS:,}; give --limit"
            )
        dataset.admit(system, found.traits, found.needs(rule))
        examples = dataset.split(split, parsed="parse" in found.needs(rule))
        job, member = job_for(found, dataset.teacher, rule, found.seeds(1)[0])
        try:
            prepared = tasks.Prepared(member.setup, stage.source(job))
            stage.local.submit(tasks.prepare, prepared.setup, prepared.source).result()
        except WorkerError as fault:
            raise CompsuiteError(f"{system} could not be fitted or loaded: {fault.message}") from None
        rows = []
        with replacing(folder, own) as into:
            into.mkdir()
            items = list(zip(examples, found.items(dataset.label, budget, examples, dataset.limits(budget))))
            for number, (example, item) in enumerate(track(items, "exporting"), 1):
                file = into / f"{number:05}.{format}"
                status, objective, optimum, error = stage.local.submit(
                    tasks.write_problem, prepared, item, file
                ).result()
                if error:
                    file.unlink(missing_ok=True)
                rows.append((None if error else file.name, example.id, objective, optimum, status, error))
            write_sheet(into / INDEX, pd.DataFrame([row[:-1] for row in rows], columns=COLUMNS))
    return pd.DataFrame(rows, columns=[*COLUMNS, "error"])


def _check_destination(folder: Path) -> set[str]:
    """Refuse a folder that holds anything but an earlier export, and give that one's files."""
    own: set[str] = set()
    if (folder / INDEX).is_file():
        with (folder / INDEX).open(encoding="utf-8", errors="replace", newline="") as lines:
            rows = list(filter(None, csv.reader(lines)))
        own = {INDEX, *(row[0] for row in rows[1:])} if rows and rows[0][:3] == COLUMNS[:3] else set()
    check_folder(folder, own, "an export")
    return own
