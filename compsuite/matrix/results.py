"""Outputs become a `Run`: each is checked against its budget and scored."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from compsuite.api.report import report
from compsuite.core.budget import BudgetRule
from compsuite.core.compressor import FAILURES
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Mask
from compsuite.matrix.data import Dataset
from compsuite.matrix.manifest import manifest
from compsuite.matrix.workers.messages import Cell, Output
from compsuite.metrics.definitions import Metric
from compsuite.metrics.scorer import Scorer
from compsuite.results.claims import with_verdicts
from compsuite.results.run import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Run
from compsuite.results.summary import FLAGS, KEYS, REPAIRED
from compsuite.tokens.outputs import nearest_deletion

Cells = Mapping[Cell, Sequence[Output]]
"""Each cell's outputs, in the order of its corpus's sentences."""
MAX_OUTPUTS = 5_000_000


def check_size(outputs: int) -> None:
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(f"this run has {outputs:,} outputs, and the limit is {MAX_OUTPUTS:,}; split it")


def assemble(
    cells: Cells,
    datasets: Iterable[Dataset],
    experiment: dict[str, Any],
    systems: dict[str, dict[str, Any]],
    metrics: Mapping[str, Metric],
    repair: bool = False,
) -> Run:
    by_label = {dataset.label: dataset for dataset in datasets}
    if repair:
        repaired = [int(answer.keep is None) for answers in cells.values() for answer in answers]
        cells = {
            cell: list(map(_as_deletion, own, by_label[cell[0]].examples)) for cell, own in cells.items()
        }
    values: dict[Cell, np.ndarray] = {}
    corpora = {}
    for label, dataset in by_label.items():
        scorer = Scorer(dataset.corpus.ascii_rouge, metrics)
        own = {
            cell: [(o.words, o.keep, o.seconds) for o in cells[cell]] for cell in cells if cell[0] == label
        }
        values.update(zip(own, scorer.score_corpus(dataset.examples, list(own.values()))))
        corpora[label] = dataset.record(scorer.problems.values())
    outputs, flags, attention = _checked(cells, by_label)
    if repair:
        flags[REPAIRED] = repaired
    figures = pd.DataFrame(np.concatenate([values[cell] for cell in cells]), columns=scorer.columns)
    sentences = [row for dataset in by_label.values() for row in _sentence_rows(dataset)]
    run = Run(
        manifest(experiment, corpora, systems, metrics),
        pd.DataFrame(sentences, columns=SENTENCE_COLUMNS),
        outputs,
        pd.concat([flags, figures], axis=1),
        attention,
    )
    return with_verdicts(run)


def _as_deletion(answer: Output, example: Example) -> Output:
    return answer._replace(keep=answer.keep or nearest_deletion(answer.words, example.sentence), words=())


def _checked(
    cells: Cells, datasets: Mapping[str, Dataset]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables of outputs, of their flags, and of attention."""

    @lru_cache(maxsize=2**16)
    def printed(
        corpus: str, budget: str, place: int, keep: Mask | None, words: tuple[str, ...]
    ) -> tuple[str, bool]:
        """An output's text, and whether it is within its budget."""
        example = datasets[corpus].examples[place]
        text, tokens = (
            (" ".join(words), len(words)) if keep is None else (example.sentence.text(keep), sum(keep))
        )
        return text, rules[budget].resolve(example).fits(tokens, len(text))

    rules = {cell[1]: BudgetRule.parse(cell[1]) for cell in cells}
    outputs, flags, attention = [], [], []
    for cell, answers in cells.items():
        for place, (example, answer) in enumerate(zip(datasets[cell[0]].examples, answers, strict=True)):
            key, keep, failed = (*cell, example.id), answer.keep, answer.status in FAILURES
            text, fits = printed(*cell[:2], place, keep, answer.words)
            found = (
                answer.status,
                answer.relaxed,
                answer.objective,
                answer.backend,
                answer.seconds,
                answer.error,
                answer.bound,
                answer.nodes,
                answer.infeasible,
            )
            outputs.append((*key, None if keep is None else list(bytes(keep)), text, *found))
            flags.append(
                (*key, int(failed), int(not (failed or fits)), int(answer.relaxed), int(keep is None))
            )
            if answer.attention is not None:
                attention.append((*key, answer.attention))
    return (
        pd.DataFrame(outputs, columns=OUTPUT_COLUMNS),
        pd.DataFrame(flags, columns=[*KEYS, *FLAGS]),
        pd.DataFrame(attention, columns=ATTENTION_COLUMNS),
    )


def outside_system(name: str, fingerprint: str) -> dict[str, Any]:
    """The manifest's entry for outputs that were made elsewhere."""
    traits = {"honours_budget": True, "oracle": False, "deterministic": False, "threads": None}
    return {"name": name, "fingerprint": fingerprint} | traits


def save_with_tables(run: Run, folder: str | PathLike[str]) -> None:
    try:
        earlier = json.loads(Path(folder, "manifest.json").read_bytes())["systems"]
    except (OSError, ValueError, KeyError, TypeError):
        earlier = {}
    run.save(folder, {"table.csv": report(run, format="csv"), "table.tex": report(run, format="latex")})
    if gone := [name for name in earlier if name not in run.manifest["systems"]]:
        print(f"This replaced the run in {folder}, which had: {', '.join(gone)}", file=sys.stderr)


def _sentence_rows(dataset: Dataset) -> Iterable[tuple]:
    for example, depth in zip(dataset.examples, dataset.depths):
        references = [list(map(int, mask)) for mask in example.references]
        yield (
            dataset.label,
            example.id,
            list(example.sentence.words),
            references,
            len(example.sentence),
            depth,
        )
