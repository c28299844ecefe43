"""Turning a file's raw examples into examples. Tokens are decided for the whole file, and each reference is aligned."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from compsuite.core.errors import CompsuiteError
from compsuite.core.progress import track
from compsuite.core.sentence import ENGLISH, MAX_CHARS, Document, Example, Mask, Sentence
from compsuite.corpora.forms.columns import Choices
from compsuite.corpora.forms.records import RawExample, text_mask
from compsuite.tokens.alignment import align_text, find_deletion
from compsuite.tokens.languages import WITH_A_SEGMENTER
from compsuite.tokens.raw import (
    detach_marks,
    is_unspaced,
    load_tokeniser,
    looks_tokenised,
    split_words,
    tokenise,
)
from compsuite.tokens.references import abstractive_example
from compsuite.tokens.spelling import fold

_LINES_TO_NAME = 10
_NOT_A_DELETION = "a reference is not a deletion of its source"
_MARKS = {
    ".": "a full stop",
    ",": "a comma",
    ";": "a semicolon",
    ":": "a colon",
    "!": "an exclamation mark",
    "?": "a question mark",
}
Tokeniser = Callable[[str], Sentence]


class Fault(NamedTuple):
    """Why a row cannot be an example."""

    line: int
    id: str
    reason: str
    detail: str = ""


class Reading(NamedTuple):
    """All that was found in one file. `ids` has those of the skipped rows too."""

    examples: list[Example]
    notes: list[str]
    skipped: list[Fault]
    ids: list[str]


def to_examples(records: Sequence[RawExample], path: PurePath, choices: Choices) -> Reading:
    """Tokenise the sources and align their references. Without ids, sentences are numbered from 1."""
    if not records:
        raise CompsuiteError(f"{path} holds no sentences; add some")
    records = _with_masks(_with_ids(records, path))
    cut, notes = _choose_tokeniser(records, path, choices)
    found = [_example(record, choices, cut) for record in track(records, f"reading {path.name}")]
    # All rows are cut alike, or a sentence's tokens would tell a system something of its reference.
    faulty = [record for record, own in zip(records, found) if isinstance(own, Fault)]
    if any(isinstance(_example(record, choices, cut, detach=True), Example) for record in faulty):
        found = [_example(r, choices, cut, detach=True) for r in track(records, f"reading {path.name}")]
        notes.append(
            f"In {path.name}, a closing stop or comma that is joined to a word is a token of its own."
        )
    faults = [own for own in found if isinstance(own, Fault)]
    if faults and not (choices.skip_bad and len(faults) < len(records)):
        raise _refusal(faults, path, skippable=len(faults) < len(records))
    good = [(record, own) for record, own in zip(records, found) if isinstance(own, Example)]
    if faults:
        notes.append(
            f"{len(faults):,} of the {len(records):,} rows of {path.name} were skipped; see skipped.csv."
        )
    written = [
        (own.sentence, text) for record, own in good for text in record.references if isinstance(text, str)
    ]
    if recased := not choices.abstractive and sum(not _has_case_of(text, source) for source, text in written):
        notes.append(
            f"References in {path.name} are taken in their source's letter case and width ({recased} differ)."
        )
    if (most := max(len(record.references) for record, _ in good)) > 1:
        notes.append(f"{path.name} has up to {most} references for a sentence.")
    examples = _with_documents([own for _, own in good], [record.document for record, _ in good])
    return Reading(examples, notes, faults, [str(record.id) for record in records])


def _choose_tokeniser(
    records: Sequence[RawExample], path: PurePath, choices: Choices
) -> tuple[Tokeniser, list[str]]:
    """Choose how to tokenise the sources that are text. Give that function, and the notes that name it."""
    language = choices.language or ENGLISH
    texts = [record.source[:MAX_CHARS] for record in records if isinstance(record.source, str)]
    if choices.tokenised is False and not texts:
        raise CompsuiteError(f"{path} lists its tokens; leave out --no-tokenised")
    if choices.tokenised is not False and (not texts or _masks_fit_spaces(records)):
        return lambda text: Sentence(tuple(text.split()), language=language), []
    if looks_tokenised(texts) if choices.tokenised is None else choices.tokenised:
        return lambda text: Sentence(*split_words(text), language=language), []
    if language not in WITH_A_SEGMENTER and is_unspaced("".join(texts)):
        raise CompsuiteError(
            f"{path} is raw text in a script without spaces; give --language ja, zh or th, "
            "or put spaces between its words and give --tokenised"
        )
    load_tokeniser(name := choices.tokeniser or f"blank:{language}")  # if it is missing, no row is at fault
    how = f"tokenised with spaCy's {'English rules' if language == ENGLISH else f'rules for {language}'}"
    if choices.tokeniser:
        how = f"tokenised by {PurePath(name).name}"
    elif language == "zh":
        how = "cut into characters, which is spaCy's default for zh; a Chinese --parser cuts words"
    note = f"{path.name} is raw text, and was {how}."
    return lambda text: Sentence(*tokenise(text, name), language=language, tokeniser=name), [note]


def _has_case_of(text: str, sentence: Sentence) -> bool:
    return set(text.split()) <= set(sentence.words) or bool(align_text(sentence, text))


def _with_ids(records: Sequence[RawExample], path: PurePath) -> list[RawExample]:
    if not any(record.id for record in records):
        return [record._replace(id=str(number)) for number, record in enumerate(records, 1)]
    seen = set()
    for record in records:
        if not record.id or record.id in seen:
            problem = f"{record.id!r} is used twice" if record.id else "is empty"
            raise CompsuiteError(f"{path}, line {record.line}: the id {problem}; give each sentence its own")
        seen.add(record.id)
    return list(records)


def _with_masks(records: list[RawExample]) -> list[RawExample]:
    """Read the references as masks, if most are 0s and 1s written as text beside sources that are not."""
    texts = [(record, text) for record in records for text in record.references if isinstance(text, str)]
    like_masks = [record for record, text in texts if text_mask(text)]
    if 2 * sum(not (isinstance(r.source, str) and text_mask(r.source)) for r in like_masks) <= len(texts):
        return records
    return [
        record._replace(
            references=[(isinstance(own, str) and text_mask(own)) or own for own in record.references]
        )
        for record in records
    ]


def _masks_fit_spaces(records: Sequence[RawExample]) -> bool:
    """Whether the file has masks, each with a value for each of the stretches between its source's spaces."""
    masks = [
        (r.source, own)
        for r in records
        for own in r.references
        if isinstance(r.source, str) and not isinstance(own, str)
    ]
    return bool(masks) and all(len(mask) == len(source.split()) for source, mask in masks)


def _example(record: RawExample, choices: Choices, cut: Tokeniser, detach: bool = False) -> Example | Fault:
    def fault(reason: str, detail: str = "") -> Fault:
        return Fault(record.line, str(record.id), reason, detail)

    if any(isinstance(text, str) and len(text) > MAX_CHARS for text in (record.source, *record.references)):
        return fault(f"over the limit of {MAX_CHARS:,} characters; give one sentence")
    try:
        sentence = _sentence(record.source, choices.language or ENGLISH, cut, detach)
    except CompsuiteError as error:
        return fault(str(error))
    if record.fields:
        sentence = replace(sentence, fields=record.fields)
    if not record.references:
        return fault("there is no reference; add one, or remove the line")
    if any(
        not isinstance(own, str) and (len(own) != len(sentence) or not any(own)) for own in record.references
    ):
        return fault(f"a mask needs one value for each of the {len(sentence)} words, and a 1 among them")
    if choices.abstractive:
        texts = [own if isinstance(own, str) else sentence.text(own) for own in record.references]
        return abstractive_example(str(record.id), sentence, texts)
    masks: list[Mask] = []
    for own in record.references:
        if (mask := find_deletion(sentence, own) if isinstance(own, str) else own) is None:
            return fault(_NOT_A_DELETION, _why_not_a_deletion(sentence, str(own)))
        masks.append(mask)
    return Example(str(record.id), sentence, tuple(masks))


def _sentence(source: str | Sentence, language: str, cut: Tokeniser, detach: bool) -> Sentence:
    if isinstance(source, Sentence):
        return source if source.language == language else replace(source, language=language)
    if not source.strip():
        raise CompsuiteError("the source is empty; add it, or remove the line")
    sentence = cut(source)
    if not detach:
        return sentence
    words, spaces = detach_marks(sentence.words, sentence.spaces)
    return replace(sentence, words=words, spaces=spaces)


def _why_not_a_deletion(sentence: Sentence, reference: str) -> str:
    """Say why a reference is not a deletion, by the first word that the source lacks."""
    letters = fold("".join(sentence.words), sentence.language)
    for word in reference.split():
        if not align_text(sentence, word, ignore_case=True):
            bare, mark = word.rstrip("".join(_MARKS)), word[-1]
            if mark in _MARKS and (
                align_text(sentence, bare, ignore_case=True) if bare else mark not in letters
            ):
                return f"adds {_MARKS[mark]} that its source lacks{' there' if mark in letters else ''}"
            if fold(word, sentence.language).strip("".join(_MARKS)) in letters:
                return f"has {word[:40]!r}, which its source's spacing does not make a word"
            return f"has {word[:40]!r}"
    return "moves or repeats words"


def _refusal(faults: Sequence[Fault], path: PurePath, skippable: bool) -> CompsuiteError:
    first = faults[0]
    alike = [fault.line for fault in faults if fault.reason == first.reason]
    more = f" and {len(alike) - _LINES_TO_NAME} more" if len(alike) > _LINES_TO_NAME else ""
    lines = ", ".join(f"line {line}" for line in alike[:_LINES_TO_NAME])
    detail = f" (the first {first.detail}); it may only leave words out" if first.detail else ""
    advice = ". --skip-bad leaves such rows out" if skippable else ""
    if first.reason == _NOT_A_DELETION:
        advice = f"{advice or '. --skip-bad would leave no row'}, and --abstractive reads references that are any text"
    return CompsuiteError(f"{path}, {lines}{more}: {first.reason}{detail}{advice}")


def _with_documents(examples: list[Example], names: Sequence[str | None]) -> list[Example]:
    sentences = defaultdict(list)
    for example, name in zip(examples, names):
        sentences[name].append(example.sentence.words)
    documents = {name: Document(name, tuple(words)) for name, words in sentences.items() if name}
    return [
        replace(example, sentence=replace(example.sentence, document=documents[name])) if name else example
        for example, name in zip(examples, names)
    ]
