"""`compsuite.score`: outputs made elsewhere become a run."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from compsuite.api.finished_run import Run
from compsuite.api.keywords import takes_settings
from compsuite.api.settings import ScoreSettings, take
from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError
from compsuite.core.files import StrPath
from compsuite.core.text_files import unpacked
from compsuite.corpora.forms.memory import read_memory
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.matrix.assembly import assemble, check_size
from compsuite.matrix.baselines.stored_parse import use_stored_parse_if_current
from compsuite.matrix.data import metrics_for, open_dataset
from compsuite.matrix.experiment_values import validate
from compsuite.matrix.repeat import plugin_copies
from compsuite.results.folder import check_destination
from compsuite.results.manifest import UNKNOWN, RowRecord, Training
from compsuite.results.run import RowSeed
from compsuite.systems import registry
from compsuite.systems.plugins import load_plugins, plugin_files


class _Name(NamedTuple):
    """Whose outputs a file holds. `numbered` says that they were given as one of the system's runs."""

    system: str
    seed: int
    numbered: bool


@takes_settings("score")
def score(
    corpus: StrPath | pd.DataFrame,
    files: Sequence[StrPath] | StrPath | Mapping[str, Any],
    *,
    out: StrPath | None = None,
    **settings: Any,
) -> Run:
    """Score outputs for a corpus's test or dev sentences: files, each named by its stem, or `{"name": outputs}`.

    With `runs`, NAME_0, NAME_1 and so on are runs of one system. `budget` is the one that the outputs were made
    under: they are checked against it, and tables group them with it. `trained_on` says what the systems learned
    from. If `out` holds a run of the same sentences, the systems are added to it, and the whole is returned.
    """
    asked = take(ScoreSettings, settings)
    given, budget = _named(files, asked.runs), asked.budget
    paths = [value for value in given.values() if isinstance(value, Path)]
    if asked.output_column is not None and not paths:
        raise CompsuiteError("output_column is for files; give that column itself")
    rule = BudgetRule.parse(budget)
    experiment = validate({"name": "score", "budgets": budget} | settings)
    load_plugins(experiment.plugins)
    copies = plugin_copies(experiment.plugins)
    dataset = open_dataset(corpus, experiment, experiment.split)
    metrics = metrics_for([dataset], experiment)
    dataset.limits(budget, asked.output_column if rule.file in paths else None)  # reads any like= file
    inputs = [*paths, *dataset.files, *plugin_files(experiment.plugins)]
    if out is not None:
        check_destination(Path(out).expanduser(), inputs)
    examples = dataset.split(dataset.scored)
    check_size(len(given) * len(examples))
    reader = OutputReader(examples, dataset.scored, dataset.orders, asked.output_column)
    trained_on = (asked.trained_on or "").strip()
    training = Training(data=trained_on) if trained_on else UNKNOWN
    cells, rows = {}, {}
    for (name, seed, numbered), value in given.items():
        found = reader.read(value) if isinstance(value, Path) else read_memory(name, value, reader, corpus)
        cells[RowSeed(dataset.label, budget, name, seed)] = list(map(Answer, found))
        # Only files that were given as runs may be joined by more of that name.
        key = "runs" if numbered else digest([" ".join(output.words) for output in found])
        rows[name] = RowRecord(
            corpus=dataset.label,
            budget=budget,
            name=name,
            origin="scored",
            training=training,
            fingerprint=key,
        )
    if not registry.metrics.added:  # a plug-in metric may read the whole parse
        use_stored_parse_if_current(dataset)
    results = assemble(cells, rows.values(), [dataset], experiment, metrics, inputs)
    return Run.of(replace(results, copies=copies)).save(out, add=True)


def _named(given: Any, runs: bool) -> dict[_Name, Any]:
    """Each file or list of outputs by its system and seed."""

    def as_path(value: Any) -> Any:
        return Path(value).expanduser() if isinstance(value, str | os.PathLike) else value

    if isinstance(given, Mapping | pd.DataFrame):
        pairs = [(str(name), as_path(value)) for name, value in given.items()]
    else:
        paths = list(map(as_path, [given] if isinstance(given, str | os.PathLike | pd.Series) else given))
        if not all(isinstance(path, Path) for path in paths):
            raise CompsuiteError('outputs in memory need a name; give them as {"name": outputs}')
        pairs = [(unpacked(path).stem, path) for path in paths]
    if not pairs:
        raise CompsuiteError("there is nothing to score; give at least one file of outputs")
    named: dict[_Name, Any] = {}
    for stem, value in pairs:
        match = re.fullmatch(r"(.+)_(\d{1,9})", stem) if runs else None
        if (name := _Name(match[1], int(match[2]), True) if match else _Name(stem, 0, runs)) in named:
            both = f"{named[name]} and {value}" if isinstance(value, Path) else "two sets of outputs"
            raise CompsuiteError(f"{both} would both be the system {name[0]!r}; rename one")
        named[name] = value
    return named
