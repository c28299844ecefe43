"""The demo corpus: fictional news, model-written and model-labelled, shipped with its parses."""

import json
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from compsuite.core.sentence import Document, Example, Sentence
from compsuite.corpora.corpus import SplitCorpus, parse_bits

_FILE = Path(__file__).with_name("data") / "demo.jsonl"


class Demo(SplitCorpus):
    """Fictional news, model-written and model-labelled. It comes parsed, and only shows the workings.

    It has 240 training, 30 dev and 90 test sentences, split by story.
    """

    def read(self, split: str) -> list[Example]:
        return self._splits[split]

    def notes(self) -> Sequence[str]:
        return ["The demo corpus is model-written and model-labelled. This table only shows the workings."]

    @cached_property
    def _splits(self) -> dict[str, list[Example]]:
        splits: dict[str, list[Example]] = {"train": [], "dev": [], "test": []}
        records = map(json.loads, _FILE.read_bytes().splitlines())
        for name, group in groupby(records, lambda record: record["id"].rpartition(".")[0]):
            story = list(group)
            document = Document(name, tuple(tuple(record["text"].split()) for record in story))
            for record, words in zip(story, document.sentences):
                parse = {field: record[field] for field in ("tags", "heads", "deps", "entities")}
                sentence, keep = Sentence(words, document=document, **parse), parse_bits(record["keep"])
                splits[record["split"]].append(Example(record["id"], sentence, (keep,)))
        return splits
