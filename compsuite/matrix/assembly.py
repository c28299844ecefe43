"""Answers become results: each is checked against its budget and scored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError
from compsuite.core.mean_length import MeanLength
from compsuite.core.sentence import Example, Output
from compsuite.core.version import VERSION
from compsuite.matrix import machine
from compsuite.matrix.data import Dataset
from compsuite.matrix.experiment import Experiment
from compsuite.metrics.definitions import BUILT_IN, Metric
from compsuite.metrics.scorer import Scorer
from compsuite.results.claims import with_verdicts
from compsuite.results.manifest import Manifest, MetricRecord, Row
from compsuite.results.run import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Cell, Results
from compsuite.results.summary import FLAGS, KEYS, REPAIRED
from compsuite.systems.identity import object_key
from compsuite.tokens.outputs import nearest_deletion

Cells = Mapping[Cell, Sequence[Answer]]
"""Each cell's answers, in the order of its corpus's sentences."""
MAX_OUTPUTS = 5_000_000


def check_size(outputs: int) -> None:
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(f"this run has {outputs:,} outputs, and the limit is {MAX_OUTPUTS:,}; split it")


def assemble(
    cells: Cells,
    rows: Iterable[Row],
    datasets: Iterable[Dataset],
    experiment: Experiment,
    metrics: Mapping[str, Metric],
    inputs: Iterable[Path],
) -> Results:
    by_label = {dataset.label: dataset for dataset in datasets}
    records = {name: _record(name, metric) for name, metric in metrics.items()}
    repaired = [int(answer.output.keep is None) for answers in cells.values() for answer in answers]
    if experiment.repair:
        cells = {
            cell: list(map(_as_deletion, own, by_label[cell.corpus].examples)) for cell, own in cells.items()
        }
    values: dict[Cell, np.ndarray] = {}
    corpora = {}
    for label, dataset in by_label.items():
        scorer = Scorer(dataset.corpus.ascii_rouge, metrics)
        own = {cell: answers for cell, answers in cells.items() if cell.corpus == label}
        values.update(zip(own, scorer.score_corpus(dataset.examples, list(own.values()))))
        corpora[label] = dataset.record().noting(*scorer.problems.values())
    outputs, flags, attention = _checked(cells, by_label)
    if experiment.repair:
        flags[REPAIRED] = repaired
    figures = pd.DataFrame(np.concatenate([values[cell] for cell in cells]), columns=scorer.columns)
    sentences = [row for dataset in by_label.values() for row in _sentence_rows(dataset)]
    manifest = Manifest(
        name=experiment.name,
        version=VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=asdict(experiment),
        columns=list(experiment.metrics),
        timeout=experiment.timeout if any(outputs["seconds"].notna()) else None,
        corpora=corpora,
        rows=list(rows),
        metrics=records,
        inputs=sorted({str(path.resolve()) for path in inputs}),
        libraries=machine.library_versions(),
        hardware=machine.hardware(),
    )
    scores = pd.concat([flags, figures], axis=1)
    return with_verdicts(
        Results(manifest, pd.DataFrame(sentences, columns=SENTENCE_COLUMNS), outputs, scores, attention)
    )


def _record(name: str, metric: Metric) -> MetricRecord:
    is_plugin = name not in BUILT_IN and not metric.model
    return MetricRecord(
        kind="plug-in" if is_plugin else "model" if metric.model else "built-in",
        best=metric.best,
        summary=metric.summary,
        identity=object_key(metric.score) if is_plugin else metric.model,
        opt_in=metric.opt_in,
        needs_mask=metric.needs_mask,
    )


def _as_deletion(answer: Answer, example: Example) -> Answer:
    words, keep, _ = answer.output
    return answer._replace(output=example.sentence.output(keep or nearest_deletion(words, example.sentence)))


def _checked(
    cells: Cells, datasets: Mapping[str, Dataset]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables of outputs, of their flags, and of attention."""

    @lru_cache(maxsize=2**16)
    def printed(corpus: str, budget: str, place: int, output: Output) -> tuple[str, bool]:
        """An output's text, and whether it is within its budget."""
        example = datasets[corpus].examples[place]
        text = example.printed(output)
        return text, rules[budget].resolve(example).fits(len(output.words), len(text))

    rules = {cell.budget: BudgetRule.parse(cell.budget) for cell in cells}
    outputs, flags, attention = [], [], []
    for cell, answers in cells.items():
        rule, examples = rules[cell.budget], datasets[cell.corpus].examples
        lengths = [None if answer.failed else len(answer.output.words) for answer in answers]
        on_mean = not rule.is_mean or MeanLength.of(rule, examples).is_met(lengths)
        for place, (example, answer) in enumerate(zip(examples, answers, strict=True)):
            key, keep, failed = (*cell, example.id), answer.output.keep, answer.failed
            text, fits = printed(cell.corpus, cell.budget, place, answer.output)
            outputs.append((*key, None if keep is None else list(bytes(keep)), text, *answer[1:-1]))
            flags.append(
                (
                    *key,
                    int(failed),
                    int(not (failed or (fits and on_mean))),
                    int(answer.relaxed),
                    int(keep is None),
                )
            )
            if answer.attention is not None:
                attention.append((*key, answer.attention))
    return (
        pd.DataFrame(outputs, columns=OUTPUT_COLUMNS),
        pd.DataFrame(flags, columns=[*KEYS, *FLAGS]),
        pd.DataFrame(attention, columns=ATTENTION_COLUMNS),
    )


def _sentence_rows(dataset: Dataset) -> Iterator[tuple]:
    for example, depth in zip(dataset.examples, dataset.depths):
        sentence, targets = example.sentence, example.targets
        masks = [None if each.keep is None else list(bytes(each.keep)) for each in targets]
        texts = [" ".join(each.words) for each in targets]
        parse = list(sentence.tags) or None, list(sentence.deps) or None
        yield dataset.label, example.id, list(sentence.words), masks, len(sentence), depth, texts, *parse
