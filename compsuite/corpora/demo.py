"""The demo corpus: fictional news, model-written and model-labelled, shipped with its parses.

`data/demo.txt` is the source, with deleted spans in square brackets. After editing it, run
`python -m compsuite.corpora.demo` to write the parsed `data/demo.jsonl` again.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from compsuite.core.sentence import Document, Example, Sentence
from compsuite.corpora.corpus import Corpus
from compsuite.tokens.parsing import Parser

_DATA = Path(__file__).with_name("data")
_PARSE_FIELDS = ("tags", "heads", "deps", "entities")
# Stories are dealt to the splits in turn: 40 / 5 / 15 of the 60.
_DEAL = ("train", "train", "test") * 3 + ("train", "train", "dev")


class Demo(Corpus):
    """Fictional news, model-written and model-labelled. It comes parsed, and only shows the workings.

    It has 240 training, 30 dev and 90 test sentences, split by story.
    """

    def train(self) -> Sequence[Example]:
        return self._splits["train"]

    def dev(self) -> Sequence[Example]:
        return self._splits["dev"]

    def test(self) -> Sequence[Example]:
        return self._splits["test"]

    def notes(self) -> Sequence[str]:
        return ["The demo corpus is model-written and model-labelled. This table only shows the workings."]

    @cached_property
    def _splits(self) -> dict[str, list[Example]]:
        lines = (_DATA / "demo.jsonl").read_text(encoding="utf-8").splitlines()
        parses = {record.pop("id"): record for record in map(json.loads, lines)}
        splits: dict[str, list[Example]] = {split: [] for split in _DEAL}
        for number, story in enumerate(_stories()):
            parsed = [replace(e, sentence=replace(e.sentence, **parses[e.id])) for e in story]
            splits[_DEAL[number % len(_DEAL)]] += parsed
        return splits


def _stories() -> list[list[Example]]:
    stories = []
    for block in (_DATA / "demo.txt").read_text(encoding="utf-8").strip().split("\n\n"):
        heading, *lines = block.split("\n")
        marked = [_read_marks(line) for line in lines]
        document = Document(heading.removeprefix("# "), tuple(words for words, _ in marked))
        stories.append(
            [
                Example(f"{document.id}.{number}", Sentence(words, document=document), (keep,))
                for number, (words, keep) in enumerate(marked, 1)
            ]
        )
    return stories


def _read_marks(line: str) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    words, keep, kept = [], [], True
    for token in line.split():
        if token in ("[", "]"):
            kept = token == "]"
        else:
            words.append(token)
            keep.append(kept)
    return tuple(words), tuple(keep)


def _write_parses() -> None:
    examples = Parser().parse([example for story in _stories() for example in story])
    records = [{"id": e.id} | {name: getattr(e.sentence, name) for name in _PARSE_FIELDS} for e in examples]
    lines = [json.dumps(record, separators=(",", ":")) + "\n" for record in records]
    (_DATA / "demo.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    _write_parses()
