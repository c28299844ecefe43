"""Tags, trees and entities from spaCy, on the corpus's own tokens, with a cache."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from importlib import metadata, util
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from compsuite.core.cache import cache_folder, digest, digest_files
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.files import replacing
from compsuite.core.progress import track
from compsuite.core.sentence import ENGLISH, ROOT, Example, Sentence
from compsuite.tokens.languages import MULTILINGUAL, parser_names
from compsuite.tokens.universal import tag_and_relation

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import AttributeRuler
    from spacy.tokens import Doc

DEFAULT_PARSER, NO_PARSER = "en_core_web_sm", "none"
_BATCH_SIZE = 250
_CACHE_VERSION = 5
S = TypeVar("S", bound=Sentence)


class Parse(NamedTuple):
    """One sentence's parse, with its tokens' share of its batch's time. That leaves out the time for entities."""

    tags: list[str]
    heads: list[int]
    deps: list[str]
    entities: list[str] | None
    seconds: float

    def added_to(self, sentence: S, *, entities: bool) -> S:
        # Shared strings make a corpus several times smaller, in memory and on its way to a worker.
        tags, deps = tuple(map(sys.intern, self.tags)), tuple(map(sys.intern, self.deps))
        types = tuple(map(sys.intern, self.entities or ())) if entities else ()
        return replace(sentence, tags=tags, heads=tuple(self.heads), deps=deps, entities=types)


class ParserBatch(NamedTuple):
    """Sentences for the pipeline of this name and identity to parse, in this process or in a worker."""

    parser: str
    identity: str
    sentences: Sequence[Sentence]
    entities: bool

    def parse(self) -> list[Parse]:
        from spacy.tokens import Doc

        pipeline = _load(self.parser, self.identity)
        # An earlier component could be needed by those that follow it.
        optional = ["ner"] if pipeline.pipe_names[-1] == "ner" else []
        started = time.perf_counter()
        docs = [
            Doc(pipeline.vocab, list(s.words), list(s.spaces), sent_starts=[t == 0 for t in range(len(s))])
            for s in self.sentences
        ]
        docs = list(pipeline.pipe(docs, disable=optional))
        per_token = (time.perf_counter() - started) / sum(map(len, docs))
        if self.entities and optional:
            docs = list(pipeline.pipe(docs, disable=pipeline.pipe_names[:-1]))
        return [_parse_of(doc, self.entities, per_token * len(doc)) for doc in docs]


class Parser:
    """A spaCy pipeline, by package name or by path. It is loaded only for sentences not in the cache.

    With no name, it is the default for its language.
    """

    def __init__(self, name: str | None = None, language: str = ENGLISH) -> None:
        self._given = name
        self._defaults = [DEFAULT_PARSER] if language == ENGLISH else parser_names(language)
        at_hand = (default for default in self._defaults if util.find_spec(default))
        self.name = name if name is not None else next(at_hand, next(iter(self._defaults), NO_PARSER))
        self._by_language = {language: self}
        self.seconds: dict[tuple[str, ...], float] = {}
        """The time that each sentence took when it was parsed."""
        self.parse_batches: Callable[[list[ParserBatch]], Iterable[list[Parse]]] = partial(
            map, ParserBatch.parse
        )
        """How `parse` gets what the cache lacks. The runner replaces this, to use its workers."""

    def for_language(self, language: str) -> Parser:
        """The parser for a language: this pipeline if the user named it, and otherwise that language's default."""
        if language not in self._by_language:
            self._by_language[language] = Parser(self._given, language)
        return self._by_language[language]

    @cached_property
    def _folder(self) -> Path | None:
        if self.name == NO_PARSER:
            return None
        spec = util.find_spec(self.name) if self.name.isidentifier() else None
        folder = Path(spec.origin).parent if spec and spec.origin else Path(self.name)
        return folder if (folder / "meta.json").is_file() else None

    @property
    def is_path(self) -> bool:
        return Path(self.name, "meta.json").is_file()

    @property
    def installed(self) -> bool:
        return self._folder is not None

    @property
    def expected(self) -> bool:
        """Whether sentences are parsed although no system needs it. One that the user chose must be there."""
        return self.installed or self.name not in (*self._defaults, NO_PARSER)

    @cached_property
    def _meta(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self._folder / "meta.json").read_bytes())) if self._folder else {}
        return {}

    @property
    def language(self) -> str | None:
        """The language that an installed pipeline is for."""
        return self._meta.get("lang")

    def tokeniser_for(self, language: str) -> str | None:
        """The pipeline whose tokeniser cuts raw text: this one if it knows the language, so it meets its own words."""
        return self.name if self.language in (language, MULTILINGUAL) else None

    @property
    def notes(self) -> list[str]:
        """Notes for the tables, if its parses lack something that linguistic constraints look for."""
        labels = self._meta.get("labels", {})
        # GiNZA's labels have a suffix, which its pipeline takes off.
        if not any(label.startswith("nsubj") for label in labels.get("parser", ["nsubj"])):
            return [
                f"The relations of {self.name} are not Universal Dependencies, so constraints that name "
                "relations do nothing."
            ]
        features = {feature for label in labels.get("morphologizer", ()) for feature in label.split("|")}
        if self.language not in (None, ENGLISH) and not features & {"Polarity=Neg", "PronType=Neg"}:
            return [
                f"{self.name} marks neither Polarity=Neg nor PronType=Neg, so no constraint keeps a negation."
            ]
        return []

    @cached_property
    def identity(self) -> str:
        """The pipeline's name, a hash of its files, and spaCy's version."""
        if self._folder is None and not self._defaults:
            raise CompsuiteError(
                "spaCy has no parser for this language; give --parser the path of a pipeline"
            )
        if self._folder is None:
            package = self.name if self.name.isidentifier() and self.name != NO_PARSER else self._defaults[0]
            raise CompsuiteError(
                f"the parser {self.name!r} is missing; run `python -m spacy download {package}`, "
                "or give --parser the path of a spaCy pipeline"
            )
        return f"{self._folder.name}#{digest_files(self._folder)[:8]} (spaCy {metadata.version('spacy')})"

    def parse(
        self, examples: Sequence[Example], places: Iterable[int] | None = None, *, entities: bool = True
    ) -> list[Example]:
        """The examples, or only those at `places`, each with a parse. One that came parsed keeps its own.

        The cache has a file for each batch of `examples`, with a gap for any sentence that was never asked for.
        """
        places = range(len(examples)) if places is None else list(places)
        wanted = {place for place in places if not examples[place].sentence.parsed}
        parses: dict[int, Parse] = {}
        unfinished = []
        for start in sorted({place - place % _BATCH_SIZE for place in wanted}):
            span = range(start, min(start + _BATCH_SIZE, len(examples)))
            file = self._cache_file([examples[place].sentence for place in span])
            parses |= {place: Parse(*row) for place, row in zip(span, _read_rows(file)) if row}
            done = {p for p in span if p in parses and (parses[p].entities or not entities)}
            if missing := sorted(wanted.intersection(span) - done):
                unfinished.append((file, span, missing))
        batches = [
            ParserBatch(self.name, self.identity, [examples[p].sentence for p in own], entities)
            for *_, own in unfinished
        ]
        # A single batch takes less time than a worker needs to load spaCy.
        results = self.parse_batches(batches) if len(batches) > 1 else map(ParserBatch.parse, batches)
        for (file, span, missing), found in zip(track(unfinished, "parsing"), results):
            parses.update(zip(missing, found, strict=True))
            with replacing(file) as scratch:
                scratch.write_text(json.dumps(list(map(parses.get, span))), encoding="utf-8")
        parsed = list(examples)
        for place in wanted:
            sentence = parses[place].added_to(examples[place].sentence, entities=entities)
            parsed[place] = replace(examples[place], sentence=sentence)
            self.seconds[sentence.words] = parses[place].seconds
        return [parsed[place] for place in places]

    def _cache_file(self, sentences: Sequence[Sentence]) -> Path:
        key = digest(_CACHE_VERSION, self.identity, [(each.words, each.spaces) for each in sentences])
        return cache_folder("parses") / f"{key}.json"

    def parse_many(self, sentences: Sequence[S], *, entities: bool = True) -> list[S]:
        """The sentences, each with a parse. They are parsed in this process, and nothing is written to the cache."""
        starts = range(0, len(sentences), _BATCH_SIZE)
        batches = (
            ParserBatch(self.name, self.identity, sentences[start : start + _BATCH_SIZE], entities)
            for start in starts
        )
        parses = (parse for batch in batches for parse in batch.parse())
        return [parse.added_to(sentence, entities=entities) for sentence, parse in zip(sentences, parses)]

    def parse_one(self, sentence: S, *, entities: bool = True) -> S:
        return self.parse_many([sentence], entities=entities)[0]


@cache
def _load(name: str, identity: str) -> Language:
    import spacy
    from thinc.api import use_ops

    if Parser(name).identity != identity:
        raise CompsuiteError(f"a worker's parser is not {identity}; install the same one on every machine")
    try:
        with use_ops("numpy", use_blis=False):  # BLIS knows few CPUs, and is half as fast on the others
            pipeline = spacy.load(name, exclude=["lemmatizer"])
    except (OSError, ValueError) as error:
        raise CompsuiteError(f"cannot load the parser {name!r}: {describe(error)}") from error
    if not pipeline.has_pipe("parser"):
        raise CompsuiteError(f"{name!r} has no dependency parser; use one such as {DEFAULT_PARSER}")
    if name == DEFAULT_PARSER:
        # All but two of its 179 rules only set what we never read, and they take a fifth of the time.
        ruler = cast("AttributeRuler", pipeline.get_pipe("attribute_ruler"))
        rules = [rule for rule in ruler.patterns if {"TAG", "DEP"} & set(cast(dict, rule["attrs"]))]
        ruler.clear()
        ruler.add_patterns(rules)
    pipeline("Ready")  # so that no batch's time has the set-up of a first call
    return pipeline


def _read_rows(file: Path) -> list[Any]:
    """The rows of a cache file, or none if it is absent or damaged."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return []


def _parse_of(doc: Doc, entities: bool, seconds: float) -> Parse:
    heads = [token.head.i for token in doc]
    tags, deps = [token.tag_ for token in doc], [token.dep_ for token in doc]
    if doc.lang_ != ENGLISH:
        labels = [tag_and_relation(t.pos_ or t.tag_, t.dep_, t.morph.to_dict()) for t in doc]
        tags, deps = map(list, zip(*labels))
    root, *strays = [token for token, head in enumerate(heads) if head == token]
    heads[root] = ROOT
    for stray in strays:
        heads[stray], deps[stray] = root, "dep"
    return Parse(tags, heads, deps, [token.ent_type_ for token in doc] if entities else None, seconds)
