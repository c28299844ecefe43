"""`compsuite.baselines`: stored and released outputs, scored afresh as an ordinary run."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, overload

import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.matrix.baselines.authors import Release, releases
from compsuite.matrix.baselines.shelf import Entry, Shelf, checksums, read_shelf
from compsuite.matrix.caching.data_keys import digest_examples
from compsuite.matrix.data import Dataset
from compsuite.matrix.experiment import validate
from compsuite.matrix.manifest import absolute
from compsuite.matrix.results import assemble, outside_system, save_with_tables
from compsuite.matrix.workers.messages import Cell, Output, StrPath
from compsuite.metrics.definitions import Metric
from compsuite.metrics.selection import open_metrics
from compsuite.results.run import Run, check_destination
from compsuite.systems import catalogue, registry
from compsuite.systems.plugins import load_plugins, plugin_files
from compsuite.tokens.parsing import NO_PARSER, Parser

_STORED = "Stored: outputs that compsuite ships, scored here but not run or timed here."


@overload
def baselines() -> pd.DataFrame: ...
@overload
def baselines(
    corpus: StrPath,
    budget: str | None = None,
    *,
    systems: Sequence[str] | str | None = None,
    metrics: Sequence[str] | str = (),
    device: str | None = None,
    plugins: Sequence[StrPath] = (),
    out: StrPath | None = None,
) -> Run: ...
@refusing_bad_paths()
def baselines(
    corpus: StrPath | None = None,
    budget: str | None = None,
    *,
    systems: Sequence[str] | str | None = None,
    metrics: Sequence[str] | str = (),
    device: str | None = None,
    plugins: Sequence[StrPath] = (),
    out: StrPath | None = None,
) -> Run | pd.DataFrame:
    """The baselines on a corpus's test set as a run: at `budget`, or else at each that is stored.

    It needs the test file alone, and the authors' files if they can be had. With no arguments, it gives a table of
    what there is.
    """
    if corpus is None:
        if budget or systems or metrics or out:
            raise CompsuiteError(f"give --corpus too: one of {', '.join(checksums())}")
        return _listing()
    corpus, names = os.fspath(corpus), [systems] if isinstance(systems, str) else list(systems or ())
    budget = budget and budget.strip()
    load_plugins(plugins)
    shelf = _shelf_for(corpus, budget, names)
    if out is not None:
        check_destination(Path(out))
    settings = validate({"name": "baselines", "systems": ["copy"], "metrics": metrics, "device": device})
    measures = open_metrics(settings.metrics, settings.device)
    result = _Gathering(corpus, shelf, [budget] if budget else shelf.budgets, names).run(
        measures, settings.metrics
    )
    result.manifest["inputs"] = absolute(plugin_files(plugins))
    if out is not None:
        save_with_tables(result, out)
    return result


def _runs(corpus: str, shelf: Shelf, budget: str) -> list[tuple[str, str]]:
    """The system and the source of each run."""
    ours = [(entry.system, "stored") for entry in shelf.entries if entry.budget == budget]
    return ours + [(system, "authors") for release in releases(corpus, budget) for system, _ in release.runs]


def _listing() -> pd.DataFrame:
    shelves = {corpus: read_shelf(corpus) for corpus in checksums()}
    rows = [(c, b, *run) for c, shelf in shelves.items() for b in shelf.budgets for run in _runs(c, shelf, b)]
    frame = pd.DataFrame(rows, columns=["corpus", "budget", "system", "source"])
    return frame.groupby(list(frame), sort=False).size().reset_index(name="runs")


def _shelf_for(corpus: str, budget: str | None, names: Sequence[str]) -> Shelf:
    def absent(what: str, there: Sequence[str], systems: Sequence[str] = names) -> CompsuiteError:
        flags = ["--corpus", corpus, *(["--budget", budget] if budget else [])]
        flags += [
            word
            for name in systems
            if name.partition(":")[0] in registry.systems
            for word in ("--system", name)
        ]
        return CompsuiteError(
            f"nothing is stored for {what}, only for {', '.join(there)}; "
            f"compute it with `compsuite run full {shlex.join(flags)}`"
        )

    if budget:
        BudgetRule.parse(budget)
    if corpus not in checksums():
        Dataset(corpus, Parser(NO_PARSER))  # a name that is no corpus at all is refused as such
        raise absent(f"the corpus {corpus}", list(checksums()))
    shelf = read_shelf(corpus)
    if budget and budget not in shelf.budgets:
        raise absent(f"the budget {budget} on {corpus}", shelf.budgets)
    known = dict.fromkeys(
        name for each in ([budget] if budget else shelf.budgets) for name, _ in _runs(corpus, shelf, each)
    )
    for name in (name for name in names if name not in known):
        if name.partition(":")[0] in catalogue.SYSTEMS:
            raise absent(f"the system {name}", list(known), [name])
        raise unknown("baseline", name, known)
    return shelf


class _Gathering:
    """The outputs of one corpus, and what the manifest says of each."""

    def __init__(self, corpus: str, shelf: Shelf, budgets: Sequence[str], names: Sequence[str]) -> None:
        self._dataset, self._shelf, self._budgets, self._names = (
            Dataset(corpus, Parser(NO_PARSER)),
            shelf,
            budgets,
            names,
        )
        if (found := digest_examples(self._dataset.split("test"))) != shelf.hash:
            raise CompsuiteError(
                f"the test set of {corpus} has the hash {found[:12]}, and the stored one is {shelf.hash[:12]}; "
                f"install compsuite again, or compute them with `compsuite run full --corpus {corpus}`"
            )
        self._dataset.take_depths(shelf.depths, shelf.parser)
        self._cells: dict[Cell, list[Output]] = {}
        self._systems: dict[str, dict[str, Any]] = {}
        self._sources: list[dict[str, Any]] = []
        self._failures: list[str] = []

    def run(self, metrics: Mapping[str, Metric], named: list[str]) -> Run:
        corpus = self._dataset.label
        for budget in self._budgets:
            for entry in self._shelf.entries:
                if entry.budget == budget and self._wanted(entry.system):
                    self._add_stored(entry)
            for release in releases(corpus, budget):
                self._add_released(release, budget)
        if not self._cells:
            raise CompsuiteError(self._failures[0])
        experiment = {
            "name": "baselines",
            "corpora": [corpus],
            "budgets": list(self._budgets),
            "metrics": named,
        }
        result = assemble(
            self._cells,
            [self._dataset],
            experiment | {"systems": list(self._systems)},
            self._systems,
            metrics,
        )
        result.manifest["stored"] = self._sources
        record = result.manifest["corpora"][corpus]
        record["notes"] += [f"{failure[0].upper()}{failure[1:]}." for failure in self._failures]
        record["stored_depths"] = True
        return result

    def _wanted(self, system: str) -> bool:
        return not self._names or system in self._names

    def _add(self, cell: Cell, outputs: list[Output], record: dict[str, Any], source: dict[str, Any]) -> None:
        self._cells[cell], self._systems[cell[2]] = outputs, record
        self._sources.append(dict(zip(("corpus", "budget", "system", "seed"), cell)) | source)

    def _add_stored(self, entry: Entry) -> None:
        outputs = entry.outputs([len(example.sentence) for example in self._dataset.examples])
        cell = (self._dataset.label, entry.budget, entry.system, entry.seed)
        self._add(cell, outputs, entry.record, {"section": "Stored", "note": _STORED} | entry.provenance)

    def _add_released(self, release: Release, budget: str) -> None:
        release = release._replace(
            runs={run: files for run, files in release.runs.items() if self._wanted(run[0])}
        )
        try:
            found = release.outputs(OutputReader(self._dataset.examples)) if release.runs else {}
        except CompsuiteError as error:
            self._failures.append(f"the outputs of {release.short} are left out: {error}")
            return
        for (system, seed), outputs in found.items():
            files = {file.path: file.checksum for file in release.runs[system, seed]}
            source = {"section": f"Authors' outputs: {release.short}", "note": release.credit, "files": files}
            answers = [Output(keep, words=words) for keep, words in outputs]
            self._add(
                (self._dataset.label, budget, system, seed),
                answers,
                outside_system(system, release.short),
                source,
            )
