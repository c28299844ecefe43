"""Answers become results: each is checked against its budget and scored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.compressor import FACTS
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Output
from compsuite.core.version import VERSION
from compsuite.matrix import machine
from compsuite.matrix.data import Dataset
from compsuite.matrix.data.record import corpus_record
from compsuite.matrix.experiment import Experiment
from compsuite.metrics.definitions import BUILT_IN, Metric
from compsuite.metrics.scorer import Scorer
from compsuite.results.claims import with_verdicts
from compsuite.results.manifest import Manifest, MetricRecord, RowRecord
from compsuite.results.run import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Results, RowSeed
from compsuite.results.summary import FLAGS, KEYS, REPAIRED
from compsuite.systems import registry
from compsuite.systems.parcels import source_key
from compsuite.tokens.outputs import repaired

AnswersBySeed = Mapping[RowSeed, Sequence[Answer]]
"""The answers of each seed of each row, in the order of its corpus's sentences."""
MAX_OUTPUTS = 5_000_000


def check_size(outputs: int) -> None:
    if outputs > MAX_OUTPUTS:
        raise CompsuiteError(f"this run has {outputs:,} outputs, and the limit is {MAX_OUTPUTS:,}; split it")


def assemble(
    cells: AnswersBySeed,
    rows: Iterable[RowRecord],
    datasets: Iterable[Dataset],
    experiment: Experiment,
    metrics: Mapping[str, Metric],
    inputs: Iterable[Path],
    unseen: Mapping[RowSeed, int] = MappingProxyType({}),
) -> Results:
    """Check and score the answers, and make the run's tables and manifest.

    `unseen` has, for a row whose outputs are one of the references, the number of that reference to leave out.
    """
    rows = list(rows)
    by_label = {dataset.label: dataset for dataset in datasets}
    records = {name: _metric_record(name, metric) for name, metric in metrics.items()}
    if experiment.repair:
        was_repaired = [int(answer.output.keep is None) for answers in cells.values() for answer in answers]
        cells = {
            cell: list(map(_as_deletion, own, by_label[cell.corpus].examples)) for cell, own in cells.items()
        }
    values: dict[RowSeed, np.ndarray] = {}
    corpora = {}
    for label, dataset in by_label.items():
        scorer = Scorer(dataset.corpus.ascii_rouge, metrics)
        for number in dict.fromkeys(unseen.get(cell) for cell in cells if cell.corpus == label):
            own = [cell for cell in cells if cell.corpus == label and unseen.get(cell) == number]
            examples = (
                dataset.examples
                if number is None
                else [_without_reference(e, number) for e in dataset.examples]
            )
            values.update(zip(own, scorer.score_corpus(examples, [cells[cell] for cell in own])))
        corpora[label] = (
            corpus_record(dataset).noting(*scorer.problems.values()).but(lengths=_like_lengths(dataset, rows))
        )
    outputs, flags, attention = _output_tables(
        cells, by_label, {row.key for row in rows if row.origin == "run"}
    )
    if experiment.repair:
        flags[REPAIRED] = was_repaired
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
        rows=rows,
        metrics=records,
        inputs=sorted({str(path.resolve()) for path in chain(inputs, *(d.files for d in by_label.values()))}),
        libraries=machine.library_versions(),
        hardware=machine.hardware(),
    )
    scores = pd.concat([flags, figures], axis=1)
    frames = pd.DataFrame(sentences, columns=SENTENCE_COLUMNS), outputs, scores, attention
    return with_verdicts(Results(manifest, *frames))


def _without_reference(example: Example, number: int) -> Example:
    return replace(example, references=example.references[:number] + example.references[number + 1 :])


def _metric_record(name: str, metric: Metric) -> MetricRecord:
    is_plugin = name not in BUILT_IN and not metric.model
    model = None if metric.parsers else metric.model
    return MetricRecord(
        kind="plug-in" if is_plugin else "model" if metric.model else "built-in",
        best=metric.best,
        summary=metric.summary,
        identity=source_key(registry.metrics, name) if is_plugin else model,
        parsers={language: parser.identity for language, parser in metric.parsers.items()},
        opt_in=metric.opt_in,
        needs_mask=metric.needs_mask,
    )


def _like_lengths(dataset: Dataset, rows: Sequence[RowRecord]) -> dict[str, str]:
    budgets = dict.fromkeys(row.budget for row in rows if row.corpus == dataset.label)
    return {
        budget: " ".join(str(limits.max_tokens) for limits in dataset.limits(budget))
        for budget in budgets
        if BudgetRule.parse(budget).file
    }


def _off_budget(
    answers: Sequence[Answer], texts: Sequence[str], dataset: Dataset, budget: str, was_given: bool
) -> list[bool]:
    """Whether each output breaks its limits. Those made elsewhere need only have a mean budget's mean."""
    rule, lengths = BudgetRule.parse(budget), [len(answer.output.words) for answer in answers]
    counted = [
        n if answer.output.keep else dataset.counted_length(rule, place, n)
        for place, (answer, n) in enumerate(zip(answers, lengths))
    ]
    cases = zip(answers, dataset.limits(budget), counted, texts, strict=True)
    off = [not (answer.failed or limits.fits(length, len(text))) for answer, limits, length, text in cases]
    mean = rule.mean_length([e.size for e in dataset.examples]) if any(off) and not was_given else None
    return [False] * len(off) if mean and mean.is_met(lengths) else off


def _as_deletion(answer: Answer, example: Example) -> Answer:
    return answer._replace(output=repaired(answer.output, example.sentence))


def _output_tables(
    cells: AnswersBySeed, datasets: Mapping[str, Dataset], run_here: Collection[tuple[str, str, str]]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables of outputs, of their flags, and of attention."""

    @cache
    def shown(corpus: str, place: int, output: Output) -> tuple[list[int] | None, str]:
        keep = None if output.keep is None else list(bytes(output.keep))
        return keep, datasets[corpus].examples[place].printed(output)

    columns: dict[str, list[Any]] = defaultdict(list)
    for cell, answers in cells.items():
        ids = [example.id for example in datasets[cell.corpus].examples]
        own: dict[str, Sequence[Any]] = dict(zip(Answer._fields, zip(*answers)))
        own |= {name: [getattr(facts, name) for facts in own["facts"]] for name in FACTS}
        own["incumbents"] = [found or None for found in own["incumbents"]]
        own |= {name: [value] * len(ids) for name, value in cell._asdict().items()} | {"id": ids}
        own["keep"], own["text"] = zip(*map(shown, own["corpus"], range(len(ids)), own["output"]))
        own["failed"] = [answer.failed for answer in answers]
        own["off_budget"] = _off_budget(
            answers, own["text"], datasets[cell.corpus], cell.budget, cell[:3] in run_here
        )
        own["not_deletion"] = [keep is None for keep in own["keep"]]
        for name, values in own.items():
            columns[name] += values
    outputs = pd.DataFrame({name: columns[name] for name in OUTPUT_COLUMNS})
    flags = outputs[KEYS].assign(**{name: np.array(columns[name], int) for name in FLAGS})
    attended = [place for place, matrix in enumerate(columns["attention"]) if matrix is not None]
    attention = [[columns[name][place] for name in ATTENTION_COLUMNS] for place in attended]
    return outputs, flags, pd.DataFrame(attention, columns=ATTENTION_COLUMNS)


def _sentence_rows(dataset: Dataset) -> Iterator[tuple]:
    for example, depth in zip(dataset.examples, dataset.depths):
        sentence, targets = example.sentence, example.targets
        masks = [None if each.keep is None else list(bytes(each.keep)) for each in targets]
        texts = [" ".join(each.words) for each in targets]
        parse = list(sentence.tags) or None, list(sentence.deps) or None
        yield dataset.label, example.id, list(sentence.words), masks, len(sentence), depth, texts, *parse
