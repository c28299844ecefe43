"""`compsuite.score`: outputs made elsewhere become a run."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, refusing_bad_paths
from compsuite.corpora.forms.memory import read_memory
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.matrix.baselines.depths import spare_the_parser
from compsuite.matrix.data import Dataset, require_files_for_choices
from compsuite.matrix.experiment import validate
from compsuite.matrix.manifest import absolute
from compsuite.matrix.results import assemble, check_size, outside_system, save_with_tables
from compsuite.matrix.workers.messages import Cell, Output, StrPath
from compsuite.metrics.selection import open_metrics
from compsuite.results.additions import added_to
from compsuite.results.run import Run, check_destination
from compsuite.systems import registry
from compsuite.systems.catalogue import DEFAULT_PARSER
from compsuite.systems.plugins import load_plugins, plugin_files
from compsuite.tokens.alignment import align_text
from compsuite.tokens.parsing import Parser


@refusing_bad_paths()
def score(
    corpus: StrPath | pd.DataFrame,
    files: Sequence[StrPath] | StrPath | Mapping[str, Any],
    *,
    runs: bool = False,
    budget: str = "free",
    metrics: Sequence[str] | str = (),
    device: str | None = None,
    split: str = "test",
    limit: int | None = None,
    repair: bool = False,
    source_column: str | None = None,
    reference_column: Sequence[str] | str | None = None,
    output_column: str | None = None,
    skip_bad: bool = False,
    parser: StrPath = DEFAULT_PARSER,
    plugins: Sequence[StrPath] = (),
    out: StrPath | None = None,
) -> Run:
    """Score outputs for a corpus's test or dev sentences: files, each named by its stem, or `{"name": outputs}`.

    With `runs`, NAME_0, NAME_1 and so on are runs of one system. `budget` is the one that the outputs were made
    under: they are checked against it, and tables group them with it. If `out` holds a run of the same corpus,
    the systems are added to it, and the whole is returned.
    """
    given = _named(files, runs)
    paths = [value for value in given.values() if isinstance(value, Path)]
    if output_column is not None and not paths:
        raise CompsuiteError("output_column is for files; give that column itself")
    BudgetRule.parse(budget)
    reading = {"source_column": source_column, "reference_column": reference_column, "skip_bad": skip_bad}
    choices = {"split": split, "limit": limit, "metrics": metrics, "device": device}
    settings = validate({"name": "score", "systems": ["copy"]} | choices | reading)
    load_plugins(plugins)
    measures = open_metrics(settings.metrics, settings.device)
    dataset = Dataset(corpus, Parser(os.fspath(parser)), settings.limit, split, settings.choices)
    require_files_for_choices([dataset])
    inputs = [*paths, *dataset.files, *plugin_files(plugins)]
    if out is not None:
        check_destination(Path(out), inputs)
    check_size(len(given) * len(dataset.split(split)))
    reader = OutputReader(dataset.split(split), split, dataset.orders, output_column)
    cells = {}
    for (name, seed), value in given.items():
        found = reader.read(value) if isinstance(value, Path) else read_memory(name, value, reader, corpus)
        cells[dataset.label, budget, name, seed] = [Output(keep, words=words) for keep, words in found]
    systems = {name: outside_system(name, _fingerprint(name, cells)) for name, _ in given}
    if not registry.metrics.added:  # a plug-in metric may read the whole parse
        spare_the_parser(dataset)
    experiment: dict[str, Any] = {
        "name": "score",
        "corpora": [dataset.label],
        "systems": list(systems),
        "budgets": [budget],
    }
    experiment |= {
        "split": split,
        "limit": limit,
        "repair": repair,
        "output_column": output_column,
        **reading,
    }
    experiment |= {"metrics": settings.metrics, "files": list(map(os.fspath, paths))}
    result = assemble(cells, [dataset], experiment, systems, measures, repair)
    result.manifest["corpora"][dataset.label]["notes"] += [] if repair else _case_notes(cells, dataset)
    result.manifest["inputs"] = absolute(inputs)
    if out is not None:
        save_with_tables(result := added_to(Path(out), result), out)
    return result


def _fingerprint(name: str, cells: Mapping[Cell, list[Output]]) -> str:
    own = [output for cell, outputs in cells.items() if cell[2] == name for output in outputs]
    return digest(
        b"".join(bytes(output.keep or ()) for output in own).hex(), [output.words for output in own]
    )


def _case_notes(cells: dict[Cell, list[Output]], dataset: Dataset) -> list[str]:
    recased = dict.fromkeys(
        system
        for (_, _, system, _), outputs in cells.items()
        for output, example in zip(outputs, dataset.examples)
        if output.keep is None and align_text(example.sentence, " ".join(output.words), ignore_case=True)
    )
    return [f"Outputs of {name} change letter case, which F1 counts as other words." for name in recased]


def _named(given: Any, runs: bool) -> dict[tuple[str, int], Any]:
    """Each file or list of outputs by its system and seed."""

    def as_path(value: Any) -> Any:
        return Path(value).expanduser() if isinstance(value, str | os.PathLike) else value

    if isinstance(given, Mapping | pd.DataFrame):
        pairs = [(str(name), as_path(value)) for name, value in given.items()]
    else:
        paths = list(map(as_path, [given] if isinstance(given, str | os.PathLike | pd.Series) else given))
        if not all(isinstance(path, Path) for path in paths):
            raise CompsuiteError('outputs in memory need a name; give them as {"name": outputs}')
        pairs = [(path.stem, path) for path in paths]
    if not pairs:
        raise CompsuiteError("there is nothing to score; give at least one file of outputs")
    named: dict[tuple[str, int], Any] = {}
    for stem, value in pairs:
        match = re.fullmatch(r"(.+)_(\d{1,9})", stem) if runs else None
        if (name := (match[1], int(match[2])) if match else (stem, 0)) in named:
            both = f"{named[name]} and {value}" if isinstance(value, Path) else "two sets of outputs"
            raise CompsuiteError(f"{both} would both be the system {name[0]!r}; rename one")
        named[name] = value
    return named
