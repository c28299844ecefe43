"""Written news, compressed by one annotator (Clarke and Lapata 2008): split as `nw`, or whole as `bnc`."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from compsuite.core.display import NGRAMS, DefaultTable
from compsuite.core.sentence import Document, Example
from compsuite.corpora.corpus import Corpus, SplitCorpus, tokenised_example
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google import Google

FILE = RemoteFile(
    "complementizer/rl-sentence-compression/c319cd03c26bc848426cc440438a7d18927d730b/data/test-data/bnc.jsonl",
    "666a7327feff7a3bc9610af6ceb59264fe431bdd7bdc89ffa074520ae7c482be",
)
# Thadani's filter, which leaves the papers' 1,619 sentences.
_LONGEST_SOURCE = 110
_SHORTEST_REFERENCE = 2
THADANI_TABLE = DefaultTable(
    (*NGRAMS, *(f"{name}_set" for name in NGRAMS), "delta_c"), "ngram1_f1", decimals=2
)


class NW(SplitCorpus):
    """Clarke and Lapata's (2008) written news, compressed by one annotator, in the corpus's own tokens.

    It has 953 training, 63 dev and 603 test sentences. Dropping sources over 110 tokens and references under 2
    leaves the papers' 1,619 sentences. Their split was never published. Ours is by document and has the same sizes,
    so comparisons with published figures are approximate. Language models also read `google`'s training sentences.
    """

    ascii_rouge = True
    default_table = THADANI_TABLE

    def read(self, split: str) -> list[Example]:
        names = json.loads((Path(__file__).with_name("data") / "nw-split.json").read_bytes())[split]
        examples = [example for name in sorted(names) for example in self._documents[name]]
        return [
            e for e in examples if len(e.sentence) <= _LONGEST_SOURCE and e.gold_length >= _SHORTEST_REFERENCE
        ]

    def text(self) -> Sequence[Sequence[str]]:
        return Google().training_sentences()

    def notes(self) -> Sequence[str]:
        return [
            "The papers' NW split was never published, so comparisons with their figures are approximate."
        ]

    @cached_property
    def _documents(self) -> dict[str, list[Example]]:
        return _read_documents()


class BNC(Corpus):
    """All 1,629 sentences of Clarke and Lapata's written news as a test set, as recent papers use them."""

    ascii_rouge = True
    default_table = THADANI_TABLE
    trains_on = "google"
    overlaps = ("nw",)

    def test(self) -> Sequence[Example]:
        """The sentences in the order of the public file, which outputs made elsewhere follow."""
        by_id = {example.id: example for examples in _read_documents().values() for example in examples}
        return [by_id[json.loads(line)["id"]] for line in FILE.lines()]


def _read_documents() -> dict[str, list[Example]]:
    """Each document's examples, in the order of its sentences."""
    numbered: dict[str, dict[int, dict]] = defaultdict(dict)
    for record in map(json.loads, FILE.lines()):
        name, _, number = record["id"].rpartition(".")
        numbered[name][int(number)] = record
    documents = {}
    for name, by_number in numbered.items():
        records = [by_number[number] for number in sorted(by_number)]
        document = Document(name, tuple(tuple(record["text"].split()) for record in records))
        documents[name] = [tokenised_example(r["id"], r["text"], r["summaries"], document) for r in records]
    return documents
