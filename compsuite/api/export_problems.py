"""`compsuite.export_problems` and `compsuite.solvers.problems`: a method's problems, as files or as values."""

import csv
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.api.keywords import takes_settings
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.files import StrPath, check_folder, check_spared, replacing
from compsuite.core.progress import track
from compsuite.matrix.data.checks import check_can_run
from compsuite.matrix.data.training import TrainingSet
from compsuite.matrix.experiment_values import validate
from compsuite.matrix.plan import job_for, seeds_of
from compsuite.matrix.runner import RunContext, open_run
from compsuite.matrix.workers import answers, tasks
from compsuite.matrix.workers.messages import Item, System, WorkerError
from compsuite.matrix.workers.process import worker_with
from compsuite.results.sheets import write_sheet

FORMATS = ("mps", "lp")
INDEX, COLUMNS = "index.csv", ["file", "id", "objective", "file_optimum", "status"]
MAX_PROBLEMS = 20_000
_SECONDS_TO_WRITE = 300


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
    folder, rows = Path(out).expanduser(), []
    own = _check_destination(folder)
    with open_run(experiment) as context:
        check_spared(folder, context.inputs)
        if (count := len(context.datasets[0].split(experiment.split))) > MAX_PROBLEMS:
            raise CompsuiteError(
                f"these are {count:,} problems, and the limit is {MAX_PROBLEMS:,}; give --limit"
            )
        prepared, items = _prepare(context, budget)
        with replacing(folder, own) as into:
            into.mkdir()
            for number, (id, item) in enumerate(track(list(items.items()), "exporting"), 1):
                file = into / f"{number:05}.{format}"
                status, objective, optimum, error = context.local.submit(
                    _write, prepared, item, file
                ).result()
                if error:
                    file.unlink(missing_ok=True)
                rows.append((None if error else file.name, id, objective, optimum, status, error))
            write_sheet(into / INDEX, pd.DataFrame([row[:-1] for row in rows], columns=COLUMNS))
    return pd.DataFrame(rows, columns=[*COLUMNS, "error"])


@takes_settings("export-problems")
def problems(system: str, corpus: StrPath, budget: str, **settings: Any) -> Iterator[Any]:
    """Yield the `Problem` that an ILP method's output comes from, for each sentence. It is trained as in a run.

    A sentence that cannot meet a joined budget is left out, with a warning.
    """
    with open_run(validate({"systems": system, "corpora": corpus, "budgets": budget} | settings)) as context:
        prepared, items = _prepare(context, budget)
        patience = _SECONDS_TO_WRITE + prepared.conditions.timeout
        for id, item in items.items():
            if conflict := item.budget.conflict(item.sentence):
                warnings.warn(f"sentence {id} is left out: {conflict}", stacklevel=2)
                continue
            try:
                yield from context.local.submit(
                    tasks.ask, prepared, patience, answers.stated_problem, item
                ).result()
            except WorkerError as error:
                raise CompsuiteError(f"{system} failed on sentence {id}: {error.message}") from None


def _prepare(context: RunContext, budget: str) -> tuple[System, dict[str, Item]]:
    """The method, fitted and started in a worker, and its items by their sentences' ids."""
    if len(context.datasets) > 1:
        raise CompsuiteError("these are the problems of one training; give --train-corpus once")
    [dataset], [found], rule = context.datasets, context.systems, BudgetRule.parse(budget)
    if found.error:
        raise CompsuiteError(f"{found.name} could not be loaded: {found.error.message}")
    if not found.traits.states_problems:
        raise CompsuiteError(
            f"{found.name} states no problems; name an ILP method, such as clarke-lapata or thadani"
        )
    check_can_run(dataset, found.name, found.traits, found.needs(rule))
    examples = dataset.split(dataset.scored, parsed="parse" in found.needs(rule))
    job, member = job_for(found, TrainingSet(dataset.training_dataset), rule, seeds_of(found, 1)[0])
    try:
        context.local.submit(worker_with, prepared := context.fitted(job, member)).result()
    except WorkerError as fault:
        raise CompsuiteError(f"{found.name} could not be fitted or loaded: {fault.message}") from None
    items = found.items(dataset.label, budget, examples, dataset.limits(budget))
    return prepared, {example.id: item for example, item in zip(examples, items)}


def _write(system: System, item: Item, file: Path) -> tuple[str, float | None, float | None, str | None]:
    """The problem's status, its objective, the file's optimum, and why there is no file if there is none."""
    patience = _SECONDS_TO_WRITE + system.conditions.timeout
    try:
        [(status, objective, optimum)] = tasks.ask(system, patience, answers.write_problem, item, file)
    except WorkerError as error:
        return "timeout" if error.kind == "timeout" else "error", None, None, error.message
    return status, objective, optimum, None


def _check_destination(folder: Path) -> set[str]:
    """Refuse a folder that holds anything but an earlier export, and give that one's files."""
    own: set[str] = set()
    if (folder / INDEX).is_file():
        with (folder / INDEX).open(encoding="utf-8", errors="replace", newline="") as lines:
            rows = list(filter(None, csv.reader(lines)))
        own = {INDEX, *(row[0] for row in rows[1:])} if rows and rows[0][:3] == COLUMNS[:3] else set()
    check_folder(folder, own, "an export")
    return own
