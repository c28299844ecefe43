"""A corpus as one run sees it: limited, hashed, and parsed only as far as a system needs."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from compsuite import registry
from compsuite.cache import digest
from compsuite.catalogue import DEFAULT_PARSER
from compsuite.corpora.corpus import Corpus
from compsuite.corpora.files import FileCorpus
from compsuite.errors import CompsuiteError, describe, unknown
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.workers.messages import TrainingData
from compsuite.parsing import NO_PARSER, Parser
from compsuite.sentence import Document, Example, Sentence


def open_corpus(label: str) -> Corpus:
    """A corpus by name, or else by path."""
    if label in registry.corpora:
        return registry.corpora.get(label)()
    if not Path(label).expanduser().exists():
        raise unknown("corpus", label, [*registry.corpora.summaries(), "or the path of a file or folder"])
    return FileCorpus(Path(label).expanduser())


@contextmanager
def _reading(label: str) -> Iterator[None]:
    """Turn whatever a plug-in corpus raises into one line."""
    try:
        yield
    except CompsuiteError:
        raise
    except Exception as error:
        raise CompsuiteError(f"cannot read the corpus {label} ({describe(error)}); correct it") from error


def digest_examples(examples: Iterable[Example]) -> str:
    """A key for ids, words and references. It is the same with and without a parse."""
    hasher = hashlib.sha256()
    for example in examples:
        hasher.update(
            repr((example.id, example.sentence.words)).encode() + b"".join(map(bytes, example.references))
        )
    return hasher.hexdigest()[:32]


def sentence_keys(examples: Iterable[Example]) -> list[str]:
    """For each sentence, a key for all that a system can see of it."""
    documents: dict[int, str] = {}

    def key(s: Sentence, document: Document | None) -> str:
        if id(document) not in documents:
            documents[id(document)] = digest(document and (document.id, document.sentences))
        seen = (s.words, bytes(s.spaces), s.tags, s.heads, s.deps, s.entities, documents[id(document)])
        return hashlib.sha256(repr(seen).encode()).hexdigest()[:32]

    return [key(example.sentence, example.sentence.document) for example in examples]


class Dataset:
    """`scored` names the split that outputs are scored on, and `teacher` is the dataset that systems learn from."""

    def __init__(self, label: str, parser: Parser, limit: int | None = None, scored: str = "test") -> None:
        self.label, self.parser, self._limit, self.scored = label, parser, limit, scored
        with _reading(label):
            self.corpus = open_corpus(label)
        # The limit is not for the dev sentences that systems learn from.
        self.teacher = Dataset(label, parser) if limit and scored == "dev" else self
        self._splits: dict[str, list[Example]] = {}
        self._parsed: dict[str, list[Example]] = {}
        self._keys: dict[str, str] = {}
        self._parsed_by: str | None = None

    def split(self, name: str, *, parsed: bool = False) -> list[Example]:
        if name not in self._splits:
            self._splits[name] = self._read(name)[: self._limit if name == self.scored else None]
        if not parsed:
            return self._splits[name]
        if name not in self._parsed:
            self._parsed[name] = self.parser.parse(self._splits[name])
            if not self.has_parses(name):
                self._parsed_by = self.parser.identity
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
        return examples

    def has_parses(self, name: str) -> bool:
        return all(example.sentence.parsed for example in self.split(name))

    @cached_property
    def examples(self) -> list[Example]:
        """The sentences to score, parsed if that is possible: the `deep` slice needs their depths."""
        return self.split(
            self.scored, parsed=self.parser.installed or self.parser.name not in (DEFAULT_PARSER, NO_PARSER)
        )

    @cached_property
    def depths(self) -> Sequence[float]:
        return [max(e.sentence.depths) if e.sentence.parsed else math.nan for e in self.examples]

    def take_depths(self, depths: Sequence[int], parser: str) -> None:
        """Use the depths that `parser` gave these sentences before, and leave them unparsed."""
        self.examples, self.depths, self._parsed_by = self.split(self.scored), depths, parser

    @cached_property
    def sentence_keys(self) -> list[str]:
        return sentence_keys(self.examples)

    @cached_property
    def text(self) -> list[tuple[str, ...]]:
        with _reading(self.label):
            return list(map(tuple, self.corpus.text()))

    def require_unseen(self, teacher: str | None) -> None:
        if teacher in self.corpus.overlaps:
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

    def training(self, needs: Collection[str]) -> TrainingData:
        """What a system with these needs learns from."""
        text = self.text if "text" in needs else None
        if "train" not in needs:
            return TrainingData(text)
        return TrainingData(
            text, (self.split("train", parsed="parse" in needs), self.split("dev", parsed="parse" in needs))
        )

    def training_key(self, needs: Collection[str]) -> str:
        """A key for `training(needs)`, found without parsing."""
        names = [
            name for name in ("text", "train", "dev") if ("text" if name == "text" else "train") in needs
        ]
        for name in names:
            if name not in self._keys:
                examples = () if name == "text" else self.split(name)
                self._keys[name] = digest(
                    digest_examples(examples), sentence_keys(examples), name == "text" and self.text
                )
        uses_parser = (
            "parse" in needs
            and "train" in needs
            and not (self.has_parses("train") and self.has_parses("dev"))
        )
        return digest([self._keys[name] for name in names], uses_parser and self.parser.identity)

    def record(self, more_notes: Iterable[str] = ()) -> dict[str, Any]:
        """This corpus's entry in the manifest."""
        parsed, size = self.examples[0].sentence.parsed, len(self.examples)
        scored = {"test" if self.scored == "test" else "scored dev": digest_examples(self.examples)}
        return {
            "hashes": scored | self.teacher._keys,
            "split": self.scored if self._limit is None else f"{self.scored}, first {size}",
            "sentences": size,
            "train_corpus": self.teacher.label,
            "parser": self._parsed_by or ("the corpus's own" if parsed else None),
            "rouge_tokens": "ascii" if self.corpus.ascii_rouge else "unicode",
            "notes": [*self.corpus.notes(), *self._overlap_notes(), *more_notes],
        }

    def _overlap_notes(self) -> Sequence[str]:
        if "train" not in self.teacher._keys:
            return []
        if self.scored == "dev" and self.teacher.label == self.label:
            return ["Systems stop and tune on these sentences, so these figures may flatter them."]
        seen = {example.sentence.words for name in ("train", "dev") for example in self.teacher.split(name)}
        count = sum(example.sentence.words in seen for example in self.examples)
        return [f"{count} of the {self.scored} sentences also occur in the training or dev data."] * bool(
            count
        )


def open_datasets(experiment: Experiment, scored: str) -> list[Dataset]:
    """The experiment's corpora. Those that learn from the same one share it."""
    parser = Parser(experiment.parser)
    teachers = cache(lambda label: Dataset(label, parser))
    datasets = [Dataset(label, parser, experiment.limit, scored) for label in experiment.corpora]
    for dataset in datasets:
        if teacher := experiment.teacher_of(dataset.label) or dataset.corpus.trains_on:
            dataset.require_unseen(teacher)
            dataset.teacher = teachers(teacher)
    return datasets
