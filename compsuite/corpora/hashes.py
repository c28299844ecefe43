"""Keys for examples and sentences."""

import hashlib
from collections.abc import Iterable

from compsuite.core.cache import digest
from compsuite.core.sentence import ENGLISH, Document, Example, Sentence


def digest_examples(examples: Iterable[Example]) -> str:
    """A key for ids, words and references. It is the same with and without a parse."""
    hasher = hashlib.sha256()
    for example in examples:
        hasher.update(
            repr((example.id, example.sentence.words)).encode() + b"".join(map(bytes, example.references))
        )
        if example.written:
            hasher.update(repr([(each.words, each.text) for each in example.written]).encode())
    return hasher.hexdigest()[:32]


def sentence_keys(examples: Iterable[Example]) -> list[str]:
    """For each sentence, a key for all that a system can see of it."""
    documents: dict[int, str] = {}

    def key(s: Sentence, document: Document | None) -> str:
        if id(document) not in documents:
            documents[id(document)] = digest(document and (document.id, document.sentences))
        seen = (s.words, bytes(s.spaces), s.tags, s.heads, s.deps, s.entities, documents[id(document)])
        language = "" if s.language == ENGLISH else s.language
        cutting = f"{s.contractions or ''}{s.tokeniser or ''}{sorted(s.fields.items()) or ''}"
        return hashlib.sha256(f"{seen}{language}{cutting}".encode()).hexdigest()[:32]

    return [key(example.sentence, example.sentence.document) for example in examples]
