"""`compsuite.score`: outputs made elsewhere become a run."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from compsuite import registry
from compsuite.alignment import align_text
from compsuite.budget import BudgetRule
from compsuite.cache import digest_files
from compsuite.catalogue import DEFAULT_PARSER
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.errors import CompsuiteError, unknown
from compsuite.matrix.baselines.depths import spare_the_parser
from compsuite.matrix.data import Dataset
from compsuite.matrix.results import assemble, check_size, outside_system, save_with_tables
from compsuite.matrix.workers.messages import Cell, Output, StrPath
from compsuite.parsing import Parser
from compsuite.plugins import load_plugins
from compsuite.run_folder import Run, check_destination


def score(
    corpus: StrPath,
    files: Sequence[StrPath] | StrPath,
    *,
    runs: bool = False,
    budget: str = "free",
    split: str = "test",
    parser: StrPath = DEFAULT_PARSER,
    plugins: Sequence[StrPath] = (),
    out: StrPath | None = None,
) -> Run:
    """Score files of outputs for a corpus's test or dev sentences. Each file's stem names its system.

    With `runs`, the files NAME_0, NAME_1 and so on are runs of one system. `budget` is the one that the
    outputs were made under: they are checked against it, and tables group them with it.
    """
    paths = [Path(file).expanduser() for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    if not paths:
        raise CompsuiteError("there is nothing to score; give at least one file of outputs")
    BudgetRule.parse(budget)
    if split not in ("dev", "test"):
        raise unknown("split", split, ("dev", "test"))
    load_plugins(plugins)
    if out is not None:
        check_destination(Path(out))
    dataset = Dataset(os.fspath(corpus), Parser(os.fspath(parser)), scored=split)
    check_size(len(paths) * len(dataset.split(split)))
    named = _name_runs(paths, runs)
    reader = OutputReader(dataset.split(split), split)
    cells = {
        (dataset.label, budget, *name): [Output(keep, words=words) for keep, words in reader.read(path)]
        for name, path in named.items()
    }
    systems = {
        system: outside_system(
            system, " ".join(digest_files(path) for (other, _), path in named.items() if other == system)
        )
        for system, _ in named
    }
    if not registry.metrics.added:  # a plug-in metric may read the whole parse
        spare_the_parser(dataset)
    experiment = {
        "name": "score",
        "corpora": [dataset.label],
        "systems": list(systems),
        "budgets": [budget],
        "split": split,
        "metrics": [],
        "files": list(map(os.fspath, paths)),
    }
    result = assemble(cells, [dataset], experiment, systems)
    result.manifest["corpora"][dataset.label]["notes"] += _case_notes(cells, dataset)
    if out is not None:
        save_with_tables(result, out)
    return result


def _case_notes(cells: dict[Cell, list[Output]], dataset: Dataset) -> list[str]:
    recased = dict.fromkeys(
        system
        for (_, _, system, _), outputs in cells.items()
        for output, example in zip(outputs, dataset.examples)
        if output.keep is None and align_text(example.sentence, " ".join(output.words), ignore_case=True)
    )
    return [f"Outputs of {name} change letter case, which F1 counts as other words." for name in recased]


def _name_runs(paths: Sequence[Path], runs: bool) -> dict[tuple[str, int], Path]:
    """Each file by its system and seed."""
    named: dict[tuple[str, int], Path] = {}
    for path in paths:
        match = re.fullmatch(r"(.+)_(\d{1,9})", path.stem) if runs else None
        name = (match[1], int(match[2])) if match else (path.stem, 0)
        if name in named:
            raise CompsuiteError(f"{named[name]} and {path} would both be the system {name[0]!r}; rename one")
        named[name] = path
    return named
