"""Tags, trees and entities from spaCy, on the corpus's own tokens, with a cache."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from importlib import metadata, util
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from compsuite.core.cache import cache_folder, cached_json, digest, digest_files
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.progress import track
from compsuite.core.sentence import ENGLISH, ROOT, Example, Sentence
from compsuite.tokens.languages import MULTILINGUAL, parser_names
from compsuite.tokens.universal import tag_and_relation

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PARSER, NO_PARSER = "en_core_web_sm", "none"
_SENTENCES_PER_ENTRY = 250
_ENGLISH_ENTRY_VERSION, _UNIVERSAL_ENTRY_VERSION = 3, 4
S = TypeVar("S", bound=Sentence)


class Parser:
    """A spaCy pipeline, by package name or by path. It is loaded only for sentences not in the cache.

    With no name, it is the default for its language.
    """

    def __init__(self, name: str | None = None, language: str = ENGLISH) -> None:
        self._given = name
        self._defaults = [DEFAULT_PARSER] if language == ENGLISH else parser_names(language)
        at_hand = (default for default in self._defaults if util.find_spec(default))
        self.name = name if name is not None else next(at_hand, next(iter(self._defaults), NO_PARSER))
        self._kin = {language: self}
        self.seconds: dict[tuple[str, ...], float] = {}
        """The time that each sentence took when it was parsed: its tokens' share of its batch's."""

    def for_language(self, language: str) -> Parser:
        """The same pipeline if it was named, and otherwise that language's default."""
        if language not in self._kin:
            self._kin[language] = Parser(self._given, language)
        return self._kin[language]

    @cached_property
    def _folder(self) -> Path | None:
        if self.name == NO_PARSER:
            return None
        spec = util.find_spec(self.name) if self.name.isidentifier() else None
        folder = Path(spec.origin).parent if spec and spec.origin else Path(self.name)
        return folder if (folder / "meta.json").is_file() else None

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
        """Its name, if it is installed and for this language, so that it gets the words that it learned on."""
        return self.name if self.language in (language, MULTILINGUAL) else None

    @property
    def notes(self) -> list[str]:
        """What the constraints cannot find in its parses."""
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

    @cached_property
    def _pipeline(self) -> Language:
        import spacy
        from thinc.api import use_ops

        try:
            with use_ops("numpy", use_blis=False):  # BLIS knows few CPUs, and is half as fast on the others
                pipeline = spacy.load(self.name, exclude=["lemmatizer"])
        except (OSError, ValueError) as error:
            raise CompsuiteError(f"cannot load the parser {self.name!r}: {describe(error)}") from error
        if not pipeline.has_pipe("parser"):
            raise CompsuiteError(f"{self.name!r} has no dependency parser; use one such as {DEFAULT_PARSER}")
        return pipeline

    def parse(self, examples: Sequence[Example]) -> list[Example]:
        """The examples, each with a parse. One that came parsed keeps its own."""
        sentences = [example.sentence for example in examples if not example.sentence.parsed]
        parses, version = [], _ENGLISH_ENTRY_VERSION if self.language == ENGLISH else _UNIVERSAL_ENTRY_VERSION
        for start in track(range(0, len(sentences), _SENTENCES_PER_ENTRY), "parsing"):
            batch = sentences[start : start + _SENTENCES_PER_ENTRY]
            key = digest(version, self.identity, [(s.words, s.spaces) for s in batch])
            found, seconds = cached_json(cache_folder("parses") / f"{key}.json", partial(self._timed, batch))
            parses += found
            self.seconds |= {sentence.words: seconds * len(sentence) for sentence in batch}
        fields = iter(parses)
        return [
            old if old.sentence.parsed else replace(old, sentence=replace(old.sentence, **next(fields)))
            for old in examples
        ]

    def parse_one(self, sentence: S) -> S:
        """The sentence with a parse. Nothing of it is written to the cache."""
        return self.parse_many([sentence])[0]

    def parse_many(self, sentences: Sequence[S]) -> list[S]:
        """As `parse_one`, in batches."""
        return [replace(each, **fields) for each, fields in zip(sentences, self._annotate(sentences))]

    def _timed(self, sentences: Sequence[Sentence]) -> tuple[list[dict[str, Any]], float]:
        """The parses, and the seconds for each token."""
        self._annotate(sentences[:1])  # loads the pipeline, which no sentence pays for
        started = time.perf_counter()
        return self._annotate(sentences), (time.perf_counter() - started) / sum(map(len, sentences))

    def _annotate(self, sentences: Sequence[Sentence]) -> list[dict[str, Any]]:
        from spacy.tokens import Doc

        vocab = self._pipeline.vocab
        docs = (
            Doc(vocab, list(s.words), list(s.spaces), sent_starts=[token == 0 for token in range(len(s))])
            for s in sentences
        )
        return [_fields(doc) for doc in self._pipeline.pipe(docs)]


def _fields(doc: Doc) -> dict[str, Any]:
    heads = [token.head.i for token in doc]
    tags, deps = [token.tag_ for token in doc], [token.dep_ for token in doc]
    if doc.lang_ != ENGLISH:
        labels = [tag_and_relation(t.pos_ or t.tag_, t.dep_, t.morph.to_dict()) for t in doc]
        tags, deps = map(list, zip(*labels))
    root, *strays = [token.i for token in doc if token.head.i == token.i]
    heads[root] = ROOT
    for stray in strays:
        heads[stray], deps[stray] = root, "dep"
    return {
        "tags": tags,
        "heads": heads,
        "deps": deps,
        "entities": [t.ent_type_ for t in doc],
    }
