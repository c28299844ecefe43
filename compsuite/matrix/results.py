"""Outputs become a `Run`: each is checked against its budget and scored, and the manifest is filled in."""

from __future__ import annotations

import math
import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from compsuite.budget import BudgetRule
from compsuite.compressor import FAILURES
from compsuite.errors import CompsuiteError
from compsuite.matrix.data import Dataset
from compsuite.matrix.fingerprint import library_versions
from compsuite.matrix.messages import Cell, Output
from compsuite.metrics.scorer import Scorer
from compsuite.progress import track
from compsuite.reports import report
from compsuite.run_folder import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Run
from compsuite.sentence import Example
from compsuite.summary import FLAGS, KEYS

MAX_OUTPUTS = 5_000_000


def check_size(outputs: int) -> None:
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(f"this run has {outputs:,} outputs, and the limit is {MAX_OUTPUTS:,}; split it")


def assemble(
    cells: Mapping[Cell, Sequence[Output]],
    datasets: Iterable[Dataset],
    experiment: dict[str, Any],
    systems: dict[str, dict[str, Any]],
) -> Run:
    """A run from each cell's outputs, which are in the order of its corpus's test sentences."""
    by_label = {dataset.label: dataset for dataset in datasets}
    scorers = {label: Scorer(dataset.corpus.ascii_rouge) for label, dataset in by_label.items()}
    values: dict[Cell, np.ndarray] = {}
    for label, dataset in by_label.items():
        own = {cell: answers for cell, answers in cells.items() if cell[0] == label}
        values |= _score(own, dataset.test, scorers[label])
    outputs, flags, attention = [], [], []
    for cell, answers in cells.items():
        dataset, rule = by_label[cell[0]], BudgetRule.parse(cell[1])
        for example, answer in zip(dataset.test, answers, strict=True):
            key, sentence, keep = (*cell, example.id), example.sentence, answer.keep
            words = answer.words if keep is None else sentence.kept(keep)
            text = " ".join(words) if keep is None else sentence.text(keep)
            failed = answer.status in FAILURES
            off_budget = not failed and not rule.resolve(example).fits(len(words), len(text))
            mask = None if keep is None else list(map(int, keep))
            outputs.append(
                (
                    *key,
                    mask,
                    text,
                    answer.status,
                    answer.relaxed,
                    answer.objective,
                    answer.backend,
                    answer.seconds,
                    answer.error,
                )
            )
            flags.append((*key, int(failed), int(off_budget), int(answer.relaxed), int(keep is None)))
            if answer.attention is not None:
                attention.append((*key, answer.attention))

    scorer = next(iter(scorers.values()))
    manifest = {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "experiment": experiment,
        "corpora": {
            label: dataset.record(scorers[label].problems.values()) for label, dataset in by_label.items()
        },
        "systems": systems,
        "metrics": {
            name: {"best": metric.best, "summary": metric.summary} for name, metric in scorer.metrics.items()
        },
        "libraries": library_versions(),
        "hardware": _hardware(),
    }
    scores = [
        pd.DataFrame(flags, columns=[*KEYS, *FLAGS]),
        pd.DataFrame(np.concatenate([values[cell] for cell in cells]), columns=scorer.columns),
    ]
    return Run(
        manifest,
        pd.DataFrame(
            [row for dataset in by_label.values() for row in _sentence_rows(dataset)],
            columns=SENTENCE_COLUMNS,
        ),
        pd.DataFrame(outputs, columns=OUTPUT_COLUMNS),
        pd.concat(scores, axis=1),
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
    for example in dataset.test:
        sentence = example.sentence
        references = [list(map(int, mask)) for mask in example.references]
        depth = max(sentence.depths) if sentence.parsed else math.nan
        yield dataset.label, example.id, list(sentence.words), references, len(sentence), depth


def _hardware() -> dict[str, Any]:
    return {
        "platform": platform.platform(),
        "processor": _processor(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }


def _processor() -> str:
    """On Linux, `platform.processor` gives only the architecture."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.is_file() else None
    return model[1] if model else platform.processor() or platform.machine()
