"""A corpus as one run sees it: read, limited, and parsed only as far as a system needs."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath

import pandas as pd

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError, describe, unknown
from compsuite.core.files import StrPath
from compsuite.core.sentence import ENGLISH, Example, Fields
from compsuite.corpora import frame
from compsuite.corpora.corpus import Corpus
from compsuite.corpora.files import FileCorpus
from compsuite.corpora.forms.columns import Choices
from compsuite.corpora.forms.examples import Reading
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.corpora.hashes import digest_examples, sentence_keys
from compsuite.systems import catalogue, registry
from compsuite.tokens.languages import MULTILINGUAL, other_language
from compsuite.tokens.outputs import repaired
from compsuite.tokens.parsing import Parser

_SENTENCES_TO_TELL_A_LANGUAGE = 200


def _open(source: StrPath | pd.DataFrame | Dataset, choices: Choices) -> tuple[str, Corpus]:
    """A corpus with its label. Text is a corpus's name if it can be, and otherwise a path."""
    if isinstance(source, Dataset):
        return source.label, source.corpus
    if isinstance(source, pd.DataFrame):
        return frame.LABEL, frame.FrameCorpus(source, choices)
    with _reading(label := os.fspath(source)):
        if label in registry.corpora:
            return label, registry.corpora.get(label)()
        if not Path(label).expanduser().exists():
            raise unknown("corpus", label, [*registry.corpora.summaries(), "or the path of a file or folder"])
        return label, FileCorpus(Path(label).expanduser(), choices)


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
    """A corpus in a run. It is opened by name or path, made from a table, or shared with another dataset.

    `scored` names the split that outputs are scored on, and `training_dataset` is the one that systems learn from.
    """

    def __init__(
        self,
        source: StrPath | pd.DataFrame | Dataset,
        parser: Parser,
        limit: int | None = None,
        scored: str = "test",
        choices: Choices | None = None,
        with_entities: Collection[str] = ("train", "dev", "test"),
        repair: bool = False,
    ) -> None:
        self.limit, self.scored, self.choices, self.repair = limit, scored, choices or Choices(), repair
        if not self.choices.language and parser.language not in (None, ENGLISH, MULTILINGUAL):
            self.choices = self.choices._replace(language=parser.language)
        language = self.choices.language or ENGLISH
        self.choices = self.choices._replace(tokeniser=parser.for_language(language).tokeniser_for(language))
        self.label, self.corpus = _open(source, self.choices)
        self._knows_its_language = self.label in catalogue.CORPORA or self.corpus.language != ENGLISH
        self.language = self.corpus.language if self._knows_its_language else language
        self.parser = parser.for_language(self.language)
        self.training_dataset = self
        if limit and scored == "dev":  # the limit is not for the dev sentences that systems learn from
            self.training_dataset = Dataset(self, parser, choices=choices, with_entities=with_entities)
        self.orders: list[list[str]] = []
        """The ids of the scored split before the limit, and before bad rows were skipped."""
        self._splits: dict[str, list[Example]] = {}
        self._parsed: dict[tuple, list[Example]] = {}
        self.with_entities = set(with_entities)
        """The splits whose parses must have entities."""
        self._keys: dict[str, str] = {}
        self._limits: dict[BudgetRule, list[Budget]] = {}
        self._file_lengths: dict[BudgetRule, list[int]] = {}
        self.parsed_by: str | None = None
        self.stored_depths = False
        self.notes: list[str] = []
        """The notes that go under its tables."""

    def split(
        self, name: str, *, parsed: bool = False, places: tuple[int, ...] | None = None
    ) -> list[Example]:
        """A split's examples, or only those at `places`."""
        if name not in self._splits:
            examples = self._splits[name] = self._read(name)
            if name == self.scored:
                self._splits[name] = examples[: self.limit]
                self.orders = [[example.id for example in examples]]
                self.orders += [reading.ids for split, (_, reading) in self.readings.items() if split == name]
        examples = self._splits[name]
        if not parsed:
            return examples if places is None else [examples[place] for place in places]
        if (name, places) not in self._parsed:
            if not self.has_parses(name):
                self.parsed_by = self.parser.identity
                self.require_language(f"the parser {self.parser.name}", self.parser.language, name)
            self._parsed[name, places] = self.parser.parse(
                examples, places, entities=name in self.with_entities
            )
        return self._parsed[name, places]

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
        if len(ids := Counter(example.id for example in examples)) < len(examples):
            [(id, count)] = ids.most_common(1)
            raise CompsuiteError(f"the id {id!r} occurs {count} times in {self.label}; make the ids unique")
        return [self._as_given(example, is_scored=name == self.scored) for example in examples]

    def _as_given(self, example: Example, *, is_scored: bool) -> Example:
        """The example in this language, and with only the fields that were asked for."""
        sentence, asked = example.sentence, self.choices.fields
        if is_scored and (missing := [name for name in asked if name not in sentence.fields]):
            raise CompsuiteError(
                f"sentence {example.id} of {self.label} has no field {missing[0]!r}; "
                "give --field a column of your own table or JSON lines"
            )
        if sentence.language == self.language and not sentence.fields:
            return example
        fields = Fields({name: sentence.fields[name] for name in asked if name in sentence.fields})
        return replace(example, sentence=replace(sentence, language=self.language, fields=fields))

    @property
    def readings(self) -> dict[str, tuple[PurePath, Reading]]:
        return self.corpus.readings if isinstance(self.corpus, FileCorpus) else {}

    @property
    def files(self) -> list[Path]:
        """The user's files that hold its corpus, its training corpus, its lengths and its parser."""
        corpora = (self.corpus, self.training_dataset.corpus)
        found = [file for corpus in corpora if isinstance(corpus, FileCorpus) for file in corpus.files()]
        found += [rule.file for rule in self._file_lengths if rule.file]
        return [*found, Path(self.parser.name)] if self.parser.is_path else found

    def limits(self, budget: str, column: str | None = None) -> list[Budget]:
        """Each scored sentence's limits, which are the same for every system. `column` is that of a `like=` table."""
        if (rule := BudgetRule.parse(budget)) not in self._limits:
            examples = self.split(self.scored)
            if rule.file:
                self._file_lengths[rule] = self._lengths_in(rule.file, column)
                lengths = map(min, self._file_lengths[rule], (len(each.sentence) for each in examples))
                self._limits[rule] = [Budget(n, n) for n in lengths]
            else:
                self._limits[rule] = rule.limits(examples)
        return self._limits[rule]

    def counted_length(self, rule: BudgetRule, place: int, length: int) -> int:
        """An output's length, as it is checked against its limits.

        Those end at the source's length. An output that adds words may go beyond that, as far as the rule does.
        """
        size = self.examples[place].size
        ceiling = self._file_lengths[rule][place] if rule.file else rule.ceiling(size)
        return min(length, size.tokens) if length <= ceiling else length

    def _lengths_in(self, file: Path, column: str | None) -> list[int]:
        examples = self.split(self.scored)
        outputs = OutputReader(examples, self.scored, self.orders, column).read(file)
        if sum("".join(output.words).isdecimal() for output in outputs) > 0.9 * len(outputs):
            raise CompsuiteError(
                f"{file} holds numbers; give like= the outputs themselves, as texts or masks"
            )
        if self.repair:
            outputs = [repaired(output, example.sentence) for output, example in zip(outputs, examples)]
        return [len(output.words) for output in outputs]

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
        self.examples, self.depths, self.parsed_by = self.split(self.scored), depths, parser
        self.stored_depths = True

    @cached_property
    def sentence_keys(self) -> list[str]:
        """A key for each scored sentence with its parse. It is the same whether or not entities were asked for."""
        is_parsed_here = self.parser.expected and not self.has_parses(self.scored)
        parser = digest(is_parsed_here and self.parser.identity)
        return [key + parser for key in sentence_keys(self.split(self.scored))]

    @cached_property
    def text(self) -> list[tuple[str, ...]]:
        with _reading(self.label):
            return list(map(tuple, self.corpus.text()))

    @cached_property
    def training_sentences(self) -> set[tuple[str, ...]]:
        return {example.sentence.words for name in ("train", "dev") for example in self.split(name)}

    def is_abstractive(self, name: str) -> bool:
        return any(example.written for example in self.split(name))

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
        guess = other_language(word for example in sample for word in example.sentence.words)
        if guess is not None:
            raise CompsuiteError(
                f"{reader} knows only English, and {self.label} is plainly in another language; "
                f"give its code with --language, as in --language {guess or 'ru'}"
            )

    def key(self, name: str) -> str:
        """A key for a split, or for the extra `text`, found without parsing."""
        if name not in self._keys:
            examples = () if name == "text" else self.split(name)
            self._keys[name] = digest(
                digest_examples(examples), sentence_keys(examples), name == "text" and self.text
            )
        return self._keys[name]
