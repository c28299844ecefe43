"""Outputs become a `Run`: each is checked against its budget and scored."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from compsuite.budget import BudgetRule
from compsuite.compressor import FAILURES
from compsuite.errors import CompsuiteError
from compsuite.matrix.data import Dataset
from compsuite.matrix.manifest import manifest
from compsuite.matrix.workers.messages import Cell, Output
from compsuite.metrics.scorer import Scorer
from compsuite.progress import track
from compsuite.reports import report
from compsuite.run_folder import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Run
from compsuite.sentence import Example
from compsuite.summary import FLAGS, KEYS

Cells = Mapping[Cell, Sequence[Output]]
"""Each cell's outputs, in the order of its corpus's sentences."""
MAX_OUTPUTS = 5_000_000


def check_size(outputs: int) -> None:
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(f"this run has {outputs:,} outputs, and the limit is {MAX_OUTPUTS:,}; split it")


def assemble(
    cells: Cells, datasets: Iterable[Dataset], experiment: dict[str, Any], systems: dict[str, dict[str, Any]]
) -> Run:
    by_label = {dataset.label: dataset for dataset in datasets}
    values: dict[Cell, np.ndarray] = {}
    corpora = {}
    for label, dataset in by_label.items():
        scorer = Scorer(dataset.corpus.ascii_rouge)
        values |= _score(
            {cell: own for cell, own in cells.items() if cell[0] == label}, dataset.examples, scorer
        )
        corpora[label] = dataset.record(scorer.problems.values())
    outputs, flags, attention = _checked(cells, by_label)
    metrics = pd.DataFrame(np.concatenate([values[cell] for cell in cells]), columns=scorer.columns)
    sentences = [row for dataset in by_label.values() for row in _sentence_rows(dataset)]
    return Run(
        manifest(experiment, corpora, systems),
        pd.DataFrame(sentences, columns=SENTENCE_COLUMNS),
        outputs,
        pd.concat([flags, metrics], axis=1),
        attention,
    )


def _checked(
    cells: Cells, datasets: Mapping[str, Dataset]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables of outputs, of their flags, and of attention."""
    outputs, flags, attention = [], [], []
    for cell, answers in cells.items():
        rule = BudgetRule.parse(cell[1])
        for example, answer in zip(datasets[cell[0]].examples, answers, strict=True):
            key, sentence, keep = (*cell, example.id), example.sentence, answer.keep
            words = answer.words if keep is None else sentence.kept(keep)
            text = " ".join(words) if keep is None else sentence.text(keep)
            failed = answer.status in FAILURES
            off_budget = not failed and not rule.resolve(example).fits(len(words), len(text))
            found = (
                answer.status,
                answer.relaxed,
                answer.objective,
                answer.backend,
                answer.seconds,
                answer.error,
            )
            outputs.append((*key, None if keep is None else list(map(int, keep)), text, *found))
            flags.append((*key, int(failed), int(off_budget), int(answer.relaxed), int(keep is None)))
            if answer.attention is not None:
                attention.append((*key, answer.attention))
    return (
        pd.DataFrame(outputs, columns=OUTPUT_COLUMNS),
        pd.DataFrame(flags, columns=[*KEYS, *FLAGS]),
        pd.DataFrame(attention, columns=ATTENTION_COLUMNS),
    )


def _score(
    cells: Mapping[Cell, Sequence[Output]], test: Sequence[Example], scorer: Scorer
) -> dict[Cell, np.ndarray]:
    """Each cell's scores. It goes sentence by sentence, so that the metrics' caches serve all the systems."""
    values = np.empty((len(cells), len(test), len(scorer.columns)))
    for place, example in enumerate(track(test, "scoring")):
        for row, answers in enumerate(cells.values()):
            answer = answers[place]
            words = answer.words if answer.keep is None else example.sentence.kept(answer.keep)
            values[row, place] = scorer.score(example, words, answer.keep, answer.seconds)
    return dict(zip(cells, values))


def save_with_tables(run: Run, folder: str | PathLike[str]) -> None:
    run.save(folder, {"table.csv": report(run, format="csv"), "table.tex": report(run, format="latex")})


def _sentence_rows(dataset: Dataset) -> Iterable[tuple]:
    for example in dataset.examples:
        sentence = example.sentence
        references = [list(map(int, mask)) for mask in example.references]
        depth = max(sentence.depths) if sentence.parsed else math.nan
        yield dataset.label, example.id, list(sentence.words), references, len(sentence), depth
