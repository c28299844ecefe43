"""A corpus as one run sees it: limited, hashed, and parsed only as far as a system needs."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from itertools import compress, product
from pathlib import Path, PurePath

import pandas as pd

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, describe, unknown
from compsuite.core.files import StrPath
from compsuite.core.sentence import ENGLISH, Example
from compsuite.core.spec import Spec
from compsuite.corpora import frame
from compsuite.corpora.corpus import Corpus
from compsuite.corpora.files import FileCorpus
from compsuite.corpora.forms.columns import Choices
from compsuite.corpora.forms.examples import Reading
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.corpora.hashes import digest_examples, sentence_keys
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.workers.messages import TrainingData, Traits
from compsuite.metrics import relations
from compsuite.metrics.definitions import Metric
from compsuite.metrics.rouge import token_kind
from compsuite.metrics.selection import open_metrics
from compsuite.results.manifest import CorpusRecord, SkippedLine
from compsuite.systems import catalogue, registry
from compsuite.tokens.languages import MULTILINGUAL, language_code, other_language
from compsuite.tokens.parsing import Parser

_SENTENCES_TO_TELL_A_LANGUAGE = 200
_STANFORD, _LEARN_NO_RELATIONS = "google-full", ("clarke-lapata", "transformer-ilp")
_OF_KNOWN_SCHEME = (*catalogue.CORPORA, "google-210k")  # the bundled models learned from the last
_AS_DELETIONS = "each reference as its nearest deletion, matching stems."


def open_corpus(label: str, choices: Choices) -> Corpus:
    """A corpus by name, or else by path."""
    if label in registry.corpora:
        return registry.corpora.get(label)()
    if not Path(label).expanduser().exists():
        raise unknown("corpus", label, [*registry.corpora.summaries(), "or the path of a file or folder"])
    return FileCorpus(Path(label).expanduser(), choices)


@contextmanager
def _reading(label: str) -> Iterator[None]:
    """Turn whatever a plug-in corpus raises into one line."""
    try:
        yield
    except CompsuiteError:
        raise
    except Exception as error:
        raise CompsuiteError(f"cannot read the corpus {label} ({describe(error)}); correct it") from error


class Dataset:
    """`scored` names the split that outputs are scored on, and `teacher` is the dataset that systems learn from."""

    def __init__(
        self,
        source: StrPath | pd.DataFrame,
        parser: Parser,
        limit: int | None = None,
        scored: str = "test",
        choices: Choices | None = None,
    ) -> None:
        self._limit, self.scored, self.choices = limit, scored, choices or Choices()
        if not self.choices.language and parser.language not in (None, ENGLISH, MULTILINGUAL):
            self.choices = self.choices._replace(language=parser.language)
        language = self.choices.language or ENGLISH
        self.choices = self.choices._replace(tokeniser=parser.for_language(language).tokeniser_for(language))
        self.label = frame.LABEL if isinstance(source, pd.DataFrame) else os.fspath(source)
        with _reading(self.label):
            is_frame = isinstance(source, pd.DataFrame)
            self.corpus = (
                frame.FrameCorpus(source, self.choices) if is_frame else open_corpus(self.label, self.choices)
            )
        self._knows_its_language = self.label in catalogue.CORPORA or self.corpus.language != ENGLISH
        self.language = (not self._knows_its_language and self.choices.language) or self.corpus.language
        self.parser = parser.for_language(self.language)
        # The limit is not for the dev sentences that systems learn from.
        self.teacher = Dataset(source, parser, choices=choices) if limit and scored == "dev" else self
        self.orders: list[list[str]] = []
        """The ids of the scored split before the limit, and before bad rows were skipped."""
        self._splits: dict[str, list[Example]] = {}
        self._parsed: dict[str, list[Example]] = {}
        self._keys: dict[str, str] = {}
        self._limits: dict[BudgetRule, list[Budget]] = {}
        self._parsed_by: str | None = None
        self._stored_depths = False
        self.notes: list[str] = []
        """What else a reader of its tables must know."""

    def split(self, name: str, *, parsed: bool = False) -> list[Example]:
        if name not in self._splits:
            examples = self._splits[name] = self._read(name)
            if name == self.scored:
                self._splits[name], self.orders = (
                    examples[: self._limit],
                    [[example.id for example in examples]],
                )
                self.orders += [
                    reading.ids for split, (_, reading) in self._readings.items() if split == name
                ]
        if not parsed:
            return self._splits[name]
        if name not in self._parsed:
            if not self.has_parses(name):
                self._parsed_by = self.parser.identity
                self.require_language(f"the parser {self.parser.name}", self.parser.language, name)
            self._parsed[name] = self.parser.parse(self._splits[name])
        return self._parsed[name]

    def _read(self, name: str) -> list[Example]:
        with _reading(self.label):
            examples = list(getattr(self.corpus, name)())
        if name == self.scored == "dev" and not examples:
            raise CompsuiteError(
                f"{self.label} has no dev split; choose settings on a corpus that has one, such as nw or google, "
                "or give a folder with a dev file"
            )
        if not all(isinstance(example, Example) for example in examples) or (name == "test" and not examples):
            raise CompsuiteError(
                f"the {name} split of {self.label} must hold compsuite.Example objects, and has none"
            )
        for id, count in Counter(example.id for example in examples).most_common(1):
            if count > 1:
                raise CompsuiteError(
                    f"the id {id!r} occurs {count} times in {self.label}; make the ids unique"
                )
        return [
            e
            if e.sentence.language == self.language
            else replace(e, sentence=replace(e.sentence, language=self.language))
            for e in examples
        ]

    @property
    def _readings(self) -> dict[str, tuple[PurePath, Reading]]:
        return self.corpus.readings if isinstance(self.corpus, FileCorpus) else {}

    @property
    def files(self) -> list[Path]:
        """The user's files that it, its teacher and its lengths are read from."""
        corpora = (self.corpus, self.teacher.corpus)
        found = [file for corpus in corpora if isinstance(corpus, FileCorpus) for file in corpus.files()]
        found += [rule.file for rule in self._limits if rule.file]
        return found + [Path(self.parser.name)] * Path(self.parser.name, "meta.json").is_file()

    def limits(self, budget: str) -> list[Budget]:
        """Each scored sentence's limits, which are the same for every system."""
        if (rule := BudgetRule.parse(budget)) not in self._limits:
            examples = self.split(self.scored)
            self._limits[rule] = self._limits_like(rule.file) if rule.file else rule.limits(examples)
        return self._limits[rule]

    def _limits_like(self, file: Path) -> list[Budget]:
        examples = self.split(self.scored)
        outputs = OutputReader(examples, self.scored, self.orders).read(file)
        if all(output.keep is None and "".join(output.words).isdecimal() for output in outputs):
            raise CompsuiteError(
                f"{file} holds numbers; give like= the outputs themselves, as texts or masks"
            )
        lengths = [min(len(output.words), len(e.sentence)) for output, e in zip(outputs, examples)]
        return [Budget(length, length) for length in lengths]

    def has_parses(self, name: str) -> bool:
        return all(example.sentence.parsed for example in self.split(name))

    @cached_property
    def examples(self) -> list[Example]:
        """The sentences to score, parsed if that is possible: the `deep` slice needs their depths."""
        return self.split(self.scored, parsed=self.parser.expected)

    @cached_property
    def depths(self) -> Sequence[float]:
        return [max(e.sentence.depths) if e.sentence.parsed else math.nan for e in self.examples]

    def take_depths(self, depths: Sequence[int], parser: str) -> None:
        """Use the depths that `parser` gave these sentences before, and leave them unparsed."""
        self.examples, self.depths, self._parsed_by = self.split(self.scored), depths, parser
        self._stored_depths = True

    @cached_property
    def sentence_keys(self) -> list[str]:
        return sentence_keys(self.examples)

    @cached_property
    def text(self) -> list[tuple[str, ...]]:
        with _reading(self.label):
            return list(map(tuple, self.corpus.text()))

    def is_abstractive(self, name: str) -> bool:
        return any(example.written for example in self.split(name))

    def admit(self, system: str, traits: Traits, needs: Collection[str]) -> None:
        """Refuse a system that has seen these sentences or does not know their language, and note how it learns."""
        self.require_unseen(*traits.trained_on)
        learns, teacher = "train" in needs, self.teacher
        if learns and not traits.language:
            self.require_language(f"{system}, trained on {teacher.label},", teacher.language, self.scored)
        self.require_language(system, traits.language, self.scored)
        if learns or "dev" in needs:
            self.notes += self._overlap_notes
        if "parse" in needs and Spec.parse(system).name not in _LEARN_NO_RELATIONS:
            self._require_same_relations(system, traits, learns)
        if learns and teacher.is_abstractive("train"):
            self.notes.append(f"Systems that learn from {teacher.label} get {_AS_DELETIONS}")
        if traits.learned_from_text:
            self.notes.append(f"{system} was trained on {_AS_DELETIONS}")
        if "references" in needs and self.is_abstractive(self.scored):
            self.notes.append(f"An oracle gets {_AS_DELETIONS}")

    def require_language(self, reader: str, known: str | None, split: str) -> None:
        """Refuse a system or a parser that knows only another language than this one."""
        if known in (None, "any", MULTILINGUAL):
            return
        name = "English" if known == ENGLISH else f"the language {known}"
        if known != self.language:
            raise CompsuiteError(
                f"{reader} knows only {name}, and the language of {self.label} is {self.language}; "
                "leave it out, or choose one for that language"
            )
        if self._knows_its_language or self.choices.language:
            return
        sample = self.split(split)[:_SENTENCES_TO_TELL_A_LANGUAGE]
        if (
            guess := other_language(word for example in sample for word in example.sentence.words)
        ) is not None:
            raise CompsuiteError(
                f"{reader} knows only English, and {self.label} is plainly in another language; "
                f"give its code with --language, as in --language {guess or 'ru'}"
            )

    def _require_same_relations(self, system: str, traits: Traits, learns: bool) -> None:
        """Refuse a system that learned from Stanford's relations and would meet others, or the reverse."""
        schemes = {name: name == _STANFORD for name in traits.trained_on[-1:] if name in _OF_KNOWN_SCHEME}
        if learns and self.teacher.label != self.label:
            schemes = {self.teacher.label: self.teacher._has_stanford_relations("train")}
        elif learns:
            return
        for teacher, is_stanford in schemes.items():
            if is_stanford != self._has_stanford_relations(self.scored):
                raise CompsuiteError(
                    f"{system} learns its relations from {teacher}, and would not know those of {self.label}, as "
                    f"only {teacher if is_stanford else self.label} has Stanford's; "
                    f"use google in the place of {_STANFORD}, or parse both corpora alike"
                )

    def _has_stanford_relations(self, split: str) -> bool:
        return self.label == _STANFORD or any(
            {"nn", "rcmod"} & set(e.sentence.deps) for e in self.split(split)
        )

    def require_unseen(self, *teachers: str | None) -> None:
        for teacher in (teacher for teacher in teachers if teacher in self.corpus.overlaps):
            raise CompsuiteError(
                f"{teacher}'s training data holds test sentences of {self.label}; "
                f"train on {self.corpus.trains_on or 'another corpus'} for it"
            )

    def require_training(self, system: str, needs: Collection[str]) -> None:
        if "train" in needs and not self.split("train"):
            raise CompsuiteError(
                f"{system} needs training data, and {self.label} has none; "
                "give --train-corpus a corpus that has, such as nw or google"
            )

    def calibration(self, system: str, needs: Collection[str]) -> tuple[Example, ...]:
        """The dev split, for a system that needs it."""
        if "dev" in needs and not self.split("dev"):
            raise CompsuiteError(
                f"{system} needs dev sentences, and {self.label} has none; "
                "give --train-corpus a corpus that has, such as nw or google"
            )
        return tuple(self.split("dev", parsed="parse" in needs)) if "dev" in needs else ()

    def training(self, needs: Collection[str]) -> TrainingData:
        """What a system with these needs learns from."""
        text = self.text if "text" in needs else None
        if "train" not in needs:
            return TrainingData(text)
        train, dev = (_teachable(self.split(name, parsed="parse" in needs)) for name in ("train", "dev"))
        return TrainingData(text, (train, dev))

    def key(self, name: str) -> str:
        """A key for a split, or for the extra `text`, found without parsing."""
        if name not in self._keys:
            examples = () if name == "text" else self.split(name)
            self._keys[name] = digest(
                digest_examples(examples), sentence_keys(examples), name == "text" and self.text
            )
        return self._keys[name]

    def training_key(self, needs: Collection[str]) -> str:
        """A key for `training(needs)` and `calibration`."""
        wanted = {*needs, "dev"} if "train" in needs else needs
        names = [name for name in ("text", "train", "dev") if name in wanted]
        uses_parser = "parse" in needs and not all(self.has_parses(name) for name in names if name != "text")
        return digest(list(map(self.key, names)), uses_parser and self.parser.identity)

    def record(self) -> CorpusRecord:
        """This corpus's entry in the manifest."""
        taught = [
            note
            for _, reading in self.teacher._readings.values()
            if reading.skipped
            for note in reading.notes
        ]
        abstractive = self.is_abstractive(self.scored)
        notes = [*self.corpus.notes(), *taught]
        if abstractive:
            notes.append("The references are any text, so there are no metrics of kept positions.")
        if self._parsed_by:
            notes += self.parser.notes
        words = (word for example in self.examples for word in example.sentence.words)
        return CorpusRecord(
            split=self.scored,
            limited=self._limit is not None and self._limit < len(self.orders[0]),
            sentences=len(self.examples),
            hash=digest_examples(self.examples),
            train_corpus=self.teacher.label,
            parser=self._parsed_by or ("the corpus's own" if self.examples[0].sentence.parsed else None),
            stored_depths=self._stored_depths,
            rouge_tokens=token_kind(self.corpus.ascii_rouge, words),
            language=self.language,
            abstractive=abstractive,
            skipped=self.skipped(),
        ).noting(*notes, *self.notes)

    def skipped(self) -> list[SkippedLine]:
        readings = dict([*self._readings.values(), *self.teacher._readings.values()])
        return [
            SkippedLine(file=str(path), line=row.line, id=row.id, reason=row.reason, detail=row.detail)
            for path, reading in readings.items()
            for row in reading.skipped
        ]

    @cached_property
    def _overlap_notes(self) -> list[str]:
        if self.scored == "dev" and self.teacher.label == self.label:
            return ["Systems stop and tune on these sentences, so these figures may flatter them."]
        seen = {example.sentence.words for name in ("train", "dev") for example in self.teacher.split(name)}
        count = sum(example.sentence.words in seen for example in self.examples)
        return [f"{count} of the {self.scored} sentences also occur in the training or dev data."] * bool(
            count
        )


def _teachable(examples: list[Example]) -> list[Example]:
    """Less the references that share no word with their source, which would teach a system to keep nothing."""

    def usable(example: Example) -> Example | None:
        if not example.written or all(kept := list(map(any, example.references))):
            return example
        masks, written = tuple(compress(example.references, kept)), tuple(compress(example.written, kept))
        return replace(example, references=masks, written=written) if masks else None

    return list(filter(None, map(usable, examples)))


def open_dataset(source: StrPath | pd.DataFrame, experiment: Experiment, scored: str) -> Dataset:
    """One corpus that no system learns from."""
    dataset = Dataset(source, Parser(experiment.parser), experiment.limit, scored, _choices(experiment))
    _require_use_for_choices([dataset], experiment)
    return dataset


def open_datasets(experiment: Experiment, scored: str) -> list[Dataset]:
    """The experiment's corpora. Those that learn from the same one share it."""
    parser, choices = Parser(experiment.parser), _choices(experiment)
    teachers = cache(lambda label: Dataset(label, parser, choices=choices))
    datasets = [Dataset(label, parser, experiment.limit, scored, choices) for label in experiment.corpora]
    for dataset in datasets:
        if teacher := experiment.teacher_of(dataset.label) or dataset.corpus.trains_on:
            dataset.require_unseen(teacher)
            dataset.teacher = teachers(teacher)
    _require_use_for_choices(datasets, experiment)
    return datasets


def metrics_for(datasets: Sequence[Dataset], experiment: Experiment) -> dict[str, Metric]:
    """The experiment's metrics. One that does not know a corpus's language is refused."""
    parsers = {each.language: Parser(experiment.parser, each.language) for each in datasets}
    names = [*experiment.metrics, *([] if experiment.tune is None else [experiment.tune])]
    metrics = open_metrics(names, experiment.device, experiment.cache, parsers)
    for dataset, (name, metric) in product(datasets, metrics.items()):
        known = parsers[dataset.language].language if name == relations.NAME else metric.language
        dataset.require_language(f"the metric {name}", known, dataset.scored)
    return metrics


def _choices(experiment: Experiment) -> Choices:
    language = None if experiment.language is None else language_code(experiment.language)
    columns = experiment.source_column, experiment.reference_column
    return Choices(*columns, experiment.skip_bad, experiment.abstractive, language, experiment.tokenised)


def _require_use_for_choices(datasets: Sequence[Dataset], experiment: Experiment) -> None:
    opened, choices = (
        [each for dataset in datasets for each in (dataset, dataset.teacher)],
        _choices(experiment),
    )
    for_files = choices._replace(language=None) != Choices()
    if for_files and not any(isinstance(each.corpus, FileCorpus) for each in opened):
        raise CompsuiteError(
            "--source-column, --reference-column, --abstractive, --tokenised and --skip-bad are for your own "
            f"files; leave them out for {datasets[0].label}"
        )
    if choices.language and not any(each.language == choices.language for each in opened):
        raise CompsuiteError(
            f"the language of {datasets[0].label} is {datasets[0].language}; leave out --language"
        )
