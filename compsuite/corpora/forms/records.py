"""What every reader yields, the names of its columns, and how records become examples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from compsuite.alignment import align_text
from compsuite.errors import CompsuiteError
from compsuite.progress import track
from compsuite.sentence import MAX_TOKENS, Document, Example, Mask, Sentence
from compsuite.tokens.raw import looks_tokenised, tokenise

SOURCE_NAMES = ("source", "original", "sentence", "text")
REFERENCE_NAMES = (
    "compression",
    "compressed",
    "reference",
    "summaries",
    "summary",
    "references",
    "compressions",
)
ID_NAMES = ("id", "sentid", "sentenceid")
DOCUMENT_NAMES = ("document", "doc", "docid", "documentid")
KEEP_LABELS = {"1": True, "k": True, "keep": True, "true": True, "yes": True}
KEEP_LABELS |= {
    "0": False,
    "d": False,
    "drop": False,
    "del": False,
    "delete": False,
    "false": False,
    "no": False,
}
MAX_CHARS = 40 * MAX_TOKENS
_LINES_TO_NAME = 10


class Record(NamedTuple):
    """One sentence as a file has it. The source is text or already a sentence; a reference is text or a mask."""

    line: int
    source: str | Sentence
    references: Sequence[str | Mask]
    id: str | None = None
    document: str | None = None


def plain(name: str) -> str:
    """A column's name without case, spaces or marks."""
    return re.sub(r"[\W_]+", "", name).casefold()


def _unnumbered(name: str) -> str:
    """The name without the number or letter that tells several references apart."""
    return plain(re.sub(r"[\W_][A-Za-z]\s*$", "", name)).rstrip("0123456789")


def is_reference_name(name: str) -> bool:
    return _unnumbered(name) in REFERENCE_NAMES


class Columns(NamedTuple):
    """Where each field is among a header's names or an object's keys."""

    source: int
    references: list[int]
    id: int | None
    document: int | None


def find_columns(names: Sequence[str], where: str) -> Columns | None:
    """None unless there is a source and a reference. Names that compete for one role are refused."""
    keys = list(map(plain, names))
    sources, ids, documents = (
        [place for place, key in enumerate(keys) if key in known]
        for known in (SOURCE_NAMES, ID_NAMES, DOCUMENT_NAMES)
    )
    references = [place for place, name in enumerate(names) if is_reference_name(name)]
    if not sources or not references:
        return None
    kinds = list({_unnumbered(names[place]): place for place in references}.values())
    for role, places in {"source": sources, "id": ids, "reference": kinds}.items():
        if len(places) > 1:
            first, second = (names[place].strip() for place in places[:2])
            advice = ", or number them, as in reference1" if role == "reference" else ""
            raise CompsuiteError(
                f"{where}: both {first!r} and {second!r} could be the {role}; rename one{advice}"
            )
    return Columns(sources[0], references, next(iter(ids), None), next(iter(documents), None))


def no_columns(where: str, found: Iterable[str]) -> CompsuiteError:
    return CompsuiteError(
        f"{where}: no source and reference among {', '.join(map(repr, found))[:120]}; name one column "
        f"{' or '.join(SOURCE_NAMES)}, and one {' or '.join(REFERENCE_NAMES[:4])}"
    )


def as_mask(value: Any) -> Mask | None:
    """A list of 0s and 1s as a mask, be they numbers, booleans or text."""
    is_mask = isinstance(value, list) and all(bit in (0, 1, "0", "1") for bit in value)
    return tuple(bit in (1, "1") for bit in value) if is_mask else None


def sentence_at(where: str, words: Sequence[str], **fields: Any) -> Sentence:
    """A sentence, or an error that says where it is."""
    try:
        sentence = Sentence(tuple(words), **fields)
        if sentence.parsed:
            _ = sentence.depths
    except CompsuiteError as error:
        raise CompsuiteError(f"{where}: {error}") from None
    return sentence


def to_examples(records: Sequence[Record], path: Path) -> tuple[list[Example], list[str]]:
    """The examples, and notes on how the file was read. Without ids, sentences are numbered from 1."""
    if not records:
        raise CompsuiteError(f"{path} holds no sentences; add some")
    for record in records:
        if any(
            isinstance(text, str) and len(text) > MAX_CHARS for text in (record.source, *record.references)
        ):
            raise CompsuiteError(
                f"{path}, line {record.line}: over the limit of {MAX_CHARS:,} characters; give one sentence"
            )
    texts = [record.source for record in records if isinstance(record.source, str)]
    raw = bool(texts) and not looks_tokenised(texts)
    notes = [f"{path.name} is raw text, and was tokenised with spaCy's English rules."] if raw else []
    has_ids = any(record.id for record in records)

    examples: dict[str, Example] = {}
    strays, recased, hint = [], 0, ""
    for number, record in enumerate(track(records, f"reading {path.name}"), 1):
        where, id = f"{path}, line {record.line}", record.id if has_ids else str(number)
        if not id or id in examples:
            raise CompsuiteError(
                f"{where}: the id {f'{id!r} is used twice' if id else 'is empty'}; give each sentence its own"
            )
        sentence = _sentence(record.source, raw, where)
        if not record.references:
            raise CompsuiteError(f"{where}: there is no reference; add one, or remove the line")
        masks = []
        for reference in record.references:
            mask = align_text(sentence, reference) if isinstance(reference, str) else reference
            if mask is None and (mask := align_text(sentence, str(reference), ignore_case=True)):
                recased += 1
            if mask and (len(mask) != len(sentence) or not any(mask)):
                raise CompsuiteError(
                    f"{where}: a mask needs one value for each of the {len(sentence)} words, and a 1 among them"
                )
            masks.append(mask)
        if None in masks:
            strays.append(record.line)
            hint = hint or _foreign_word(sentence, str(record.references[masks.index(None)]))
        examples[id] = Example(id, sentence, tuple(mask or (True,) * len(sentence) for mask in masks))
    if strays:
        more = f" and {len(strays) - _LINES_TO_NAME} more" if len(strays) > _LINES_TO_NAME else ""
        lines = ", ".join(f"line {line}" for line in strays[:_LINES_TO_NAME])
        raise CompsuiteError(
            f"{path}, {lines}{more}: a reference is not a deletion of its source{hint}; it may only leave words out"
        )
    if recased:
        notes.append(f"References in {path.name} are taken in their source's letter case ({recased} differ).")
    if (most := max(len(record.references) for record in records)) > 1:
        notes.append(f"{path.name} has up to {most} references for a sentence.")
    return _with_documents(list(examples.values()), [record.document for record in records]), notes


def _foreign_word(sentence: Sentence, reference: str) -> str:
    """A pointer to the first word of a reference that the source lacks: a curly quote is easy to miss."""
    source = "".join(sentence.words).casefold()
    words = (word for word in reference.split() if word.casefold().strip(".,;:!?") not in source)
    return next((f" (the first has {word[:40]!r})" for word in words), "")


def _sentence(source: str | Sentence, raw: bool, where: str) -> Sentence:
    if isinstance(source, Sentence):
        return source
    if not source.strip():
        raise CompsuiteError(f"{where}: the source is empty; add it, or remove the line")
    words, spaces = tokenise(source) if raw else (tuple(source.split()), ())
    return sentence_at(where, words, spaces=spaces)


def _with_documents(examples: list[Example], names: Sequence[str | None]) -> list[Example]:
    sentences = defaultdict(list)
    for example, name in zip(examples, names):
        sentences[name].append(example.sentence.words)
    documents = {name: Document(name, tuple(words)) for name, words in sentences.items() if name}
    return [
        replace(example, sentence=replace(example.sentence, document=documents[name])) if name else example
        for example, name in zip(examples, names)
    ]
