"""From an experiment's settings to its datasets."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product

import pandas as pd

from compsuite.core.errors import CompsuiteError
from compsuite.core.files import StrPath
from compsuite.core.spec import Spec
from compsuite.corpora.files import FileCorpus
from compsuite.corpora.forms.columns import Choices
from compsuite.matrix.data.checks import require_unseen
from compsuite.matrix.data.dataset import Dataset
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.workers.messages import System
from compsuite.metrics.definitions import Metric
from compsuite.metrics.selection import open_metrics
from compsuite.systems import catalogue, registry
from compsuite.tokens.languages import language_code
from compsuite.tokens.parsing import Parser


def open_dataset(source: StrPath | pd.DataFrame, experiment: Experiment, scored: str) -> Dataset:
    """Open one corpus that no system learns from."""
    parser, choices = Parser(experiment.parser), _choices(experiment)
    dataset = Dataset(
        source, parser, experiment.limit, scored, choices, with_entities=(), repair=experiment.repair
    )
    _refuse_unused_choices([dataset], choices)
    return dataset


def open_datasets(experiment: Experiment, scored: str) -> list[Dataset]:
    """Open the experiment's corpora. Those that learn from the same one share it."""
    choices = _choices(experiment)
    opened = partial(Dataset, parser=Parser(experiment.parser), choices=choices, with_entities=())
    datasets = [
        opened(label, limit=experiment.limit, scored=scored, repair=experiment.repair)
        for label in experiment.corpora
    ]
    opened_once = cache(opened)
    for dataset in datasets:
        if train_corpus := experiment.train_corpus_of(dataset.label) or dataset.corpus.trains_on:
            require_unseen(dataset, train_corpus)
            dataset.training_dataset = opened_once(train_corpus)
    _refuse_unused_choices([*datasets, *(dataset.training_dataset for dataset in datasets)], choices)
    return datasets


def dev_dataset(dataset: Dataset) -> Dataset:
    """The dataset that a corpus is tuned on: its dev split, or else its training corpus's, under its own label."""
    source = dataset if dataset.split("dev") else dataset.training_dataset
    with_entities = ["dev"] if dataset.scored in dataset.with_entities else []
    dev = Dataset(source, source.parser, dataset.limit, "dev", dataset.choices, with_entities)
    dev.split("dev")  # refuses a corpus that has none, while it has its own name
    dev.label, dev.training_dataset = dataset.label, dataset.training_dataset
    if source is not dataset:
        dataset.notes.append(f"Settings were chosen on the dev split of {source.label}.")
    return dev


def metrics_for(datasets: Sequence[Dataset], experiment: Experiment) -> dict[str, Metric]:
    """The experiment's metrics. One that does not know a corpus's language is refused."""
    parsers = {each.language: Parser(experiment.parser, each.language) for each in datasets}
    names = [*experiment.metrics, *([] if experiment.tune is None else [experiment.tune])]
    metrics = open_metrics(names, experiment.device, experiment.cache, parsers)
    for dataset, (name, metric) in product(datasets, metrics.items()):
        known = metric.parsers[dataset.language].language if metric.parsers else metric.language
        dataset.require_language(f"the metric {name}", known, dataset.scored)
        if name in registry.metrics.added:  # it gets the source, and may read any part of its parse
            dataset.with_entities.add(dataset.scored)
    return metrics


def ask_for_entities(dataset: Dataset, system: System) -> None:
    """Have entities found in the splits whose entities the system may read."""
    name, needs = Spec.parse(system.name).name, system.traits.needs
    reads_them = "parse" in needs and name not in catalogue.IGNORE_ENTITIES
    if reads_them or name in registry.systems.added:
        dataset.with_entities.add(dataset.scored)
    if reads_them and needs & {"train", "train-if-free", "dev"}:
        dataset.training_dataset.with_entities |= {"train", "dev"}


def _choices(experiment: Experiment) -> Choices:
    language = None if experiment.language is None else language_code(experiment.language)
    return Choices(
        experiment.source_column,
        experiment.reference_column,
        experiment.skip_bad,
        experiment.abstractive,
        language,
        experiment.tokenised,
        fields=experiment.fields,
    )


def _refuse_unused_choices(datasets: Sequence[Dataset], choices: Choices) -> None:
    for_files = choices._replace(language=None, fields=()) != Choices()
    if for_files and not any(isinstance(each.corpus, FileCorpus) for each in datasets):
        raise CompsuiteError(
            "--source-column, --reference-column, --abstractive, --tokenised and --skip-bad are for your own "
            f"files; leave them out for {datasets[0].label}"
        )
    if choices.language and not any(each.language == choices.language for each in datasets):
        raise CompsuiteError(
            f"the language of {datasets[0].label} is {datasets[0].language}; leave out --language"
        )
