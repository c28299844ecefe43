"""The stored masks on disk. They hold no corpus text.

`CORPUS.jsonl` has a line about the test set, and then a line for each budget, system and seed. One line may hold
every exact length, from which any budget that fixes lengths is read. `index.json` has the
format version and each file's hash.
"""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate, chain, filterfalse, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.files import replacing
from compsuite.core.sentence import Example
from compsuite.core.version import check_version
from compsuite.matrix.baselines import every_length
from compsuite.results.manifest import STORED_NOTE, RowRecord

FORMAT_VERSION = 1
FOLDER = Path(__file__).with_name("data")
SUFFIX = "@210k"
EVERY_LENGTH = "exact=1.."
_RESTORED = (
    "@210k: stored outputs of systems trained on Google's larger training set, whose text was restored from a "
    "lossy copy."
)
_OWN_NOTES = {
    "transformer-ilp@210k": "transformer-ilp@210k: stored outputs of the bundled model, which read a part of Google's "
    "larger training set, with text restored from a lossy copy. It had a second training after its first test figure "
    "had been seen."
}
_STATUSES = ("optimal", "feasible", "heuristic")


@dataclass(frozen=True)
class Entry:
    """One run of a system on a test set. `record` has the other fields of its `RowRecord`.

    `masks` has a bit for each token. `statuses` has a byte for each sentence: twice its status's place, and 1 more if
    it was relaxed. Both are compressed. Under the budget `exact=1..N`, `masks` has both, as `every_length` packs them.
    """

    budget: str
    system: str
    seed: int
    record: dict[str, Any]
    statuses: str
    masks: str

    @property
    def longest(self) -> int:
        """The greatest stored length of an entry that has every exact length, and 0 for any other entry."""
        return int(self.budget.removeprefix(EVERY_LENGTH)) if self.budget.startswith(EVERY_LENGTH) else 0

    def row(self, corpus: str, budget: str | None = None) -> RowRecord:
        named = {"corpus": corpus, "budget": budget or self.budget, "name": self.system, "origin": "stored"}
        section, note = (
            ("Stored, trained on restored text", _RESTORED)
            if SUFFIX in self.system
            else ("Stored", STORED_NOTE)
        )
        labels = {"section": section, "note": _OWN_NOTES.get(self.system, note)}
        return RowRecord.model_validate(self.record | named | labels)

    def answers(
        self, examples: Sequence[Example], lengths: Sequence[int] = (), known: dict[Any, Answer] | None = None
    ) -> list[Answer]:
        """Decode the answers. An entry of every length needs `lengths`.

        Entries may share `known`, so that an answer that several systems gave is made once.
        """
        sizes, known = [len(example.sentence.words) for example in examples], {} if known is None else known
        if self.longest:
            bits, codes = every_length.unpack(base64.b64decode(self.masks), sizes, self.longest, lengths)
        else:
            bits, codes = np.unpackbits(_unpack(self.masks)), _unpack(self.statuses)
        joined = bits.tobytes()
        masks = [joined[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]
        keys = list(zip(range(len(masks)), masks, codes.tolist(), strict=True))
        for key in filterfalse(known.__contains__, keys):
            place, mask, code = key
            output = examples[place].sentence.output(tuple(map(bool, mask)))
            known[key] = Answer(output, _STATUSES[code // 2], bool(code % 2))
        return [known[key] for key in keys]


def _codes(answers: Sequence[Answer]) -> list[int]:
    return [2 * _STATUSES.index(answer.status) + answer.relaxed for answer in answers]


def encode(answers: Sequence[Answer]) -> tuple[str, str]:
    """Encode answers as an entry's statuses and masks."""
    bits = np.packbits(list(chain.from_iterable(answer.output.keep or () for answer in answers)))
    return _pack(np.array(_codes(answers), np.uint8)), _pack(bits)


def encode_every_length(answers: Sequence[Sequence[Answer]]) -> tuple[str, str]:
    """Encode all answers at the length 1, all at 2, and so on, as an entry's statuses and masks."""
    by_sentence = [own[: len(own[0].output.keep or ())] for own in zip(*answers)]
    masks = [[answer.output.keep or () for answer in own] for own in by_sentence]
    return "", base64.b64encode(every_length.pack(masks, list(map(_codes, by_sentence)))).decode()


def encode_labels(tags: Iterable[Sequence[str]], relations: Iterable[Sequence[str]]) -> str:
    """Encode each sentence's tags and relations as a store's `labels`."""
    labels = [[list(each) for each in column] for column in (tags, relations)]
    return _pack(np.frombuffer(json.dumps(labels, separators=(",", ":")).encode(), np.uint8))


def _pack(values: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(values.tobytes(), 9)).decode()


def _unpack(text: str) -> np.ndarray:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)


class CorpusStore(NamedTuple):
    """All that is stored for one corpus: its test set's hash, what its parser found, and the entries.

    `depths` has the depth of each sentence's tree. `labels` has each token's tag and relation, compressed.
    """

    hash: str
    parser: str
    depths: list[int]
    labels: str
    entries: list[Entry]

    def labelled(self, examples: Sequence[Example]) -> list[Example]:
        """The test set with its tags and relations. It has no heads, and so it does not count as parsed."""
        return [
            replace(example, sentence=replace(example.sentence, tags=tags, deps=relations))
            for example, tags, relations in zip(
                examples, *json.loads(_unpack(self.labels).tobytes()), strict=True
            )
        ]

    @property
    def budgets(self) -> list[str]:
        return list(dict.fromkeys(entry.budget for entry in self.entries))

    def entries_at(self, budget: str) -> list[Entry]:
        """The entries that answer a budget: those made under it and, if it fixes lengths, those of every length."""
        is_fixed = not budget.startswith(EVERY_LENGTH) and BudgetRule.parse(budget).fixes_lengths
        own = {(entry.system, entry.seed) for entry in self.entries if entry.budget == budget}
        return [
            entry
            for entry in self.entries
            if entry.budget == budget
            or (is_fixed and entry.longest and (entry.system, entry.seed) not in own)
        ]


def checksums() -> dict[str, str]:
    """The corpora that have a store, each with its file's hash."""
    try:
        index = json.loads((FOLDER / "index.json").read_bytes())
        check_version(index["format_version"], FORMAT_VERSION, FOLDER)
        return dict(index["corpora"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged("index.json", describe(error)) from error


def read_store(corpus: str) -> CorpusStore:
    name = f"{corpus}.jsonl"
    try:
        content = (FOLDER / name).read_bytes()
    except OSError as error:
        raise _damaged(name, describe(error)) from error
    if hashlib.sha256(content).hexdigest() != checksums()[corpus]:
        raise _damaged(name, "its hash is not the one in index.json")
    about, *entries = map(json.loads, content.splitlines())
    return CorpusStore(**about, entries=[Entry(**entry) for entry in entries])


def write_store(corpus: str, store: CorpusStore) -> None:
    about = {name: value for name, value in store._asdict().items() if name != "entries"}
    lines = (json.dumps(line, separators=(",", ":")) + "\n" for line in (about, *map(asdict, store.entries)))
    content = "".join(lines).encode()
    index = {
        "format_version": FORMAT_VERSION,
        "corpora": checksums() | {corpus: hashlib.sha256(content).hexdigest()},
    }
    with replacing(FOLDER / "index.json") as new_index, replacing(FOLDER / f"{corpus}.jsonl") as new_store:
        new_store.write_bytes(content)
        new_index.write_text(json.dumps(index, indent=1) + "\n", encoding="utf-8")


def _damaged(name: str, cause: str) -> CompsuiteError:
    return CompsuiteError(
        f"the stored baselines are damaged: {FOLDER / name} ({cause}); install compsuite again"
    )
