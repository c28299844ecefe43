"""G1-Pares: first sentences of Brazilian news, with headlines that are deletions of them."""

import csv
import random
import re
from collections.abc import Sequence
from functools import cached_property

from compsuite.core.sentence import Example, Sentence
from compsuite.corpora.corpus import SplitCorpus, words_and_spaces
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google import sentence_key
from compsuite.tokens.alignment import align_text
from compsuite.tokens.raw import detach_marks

FILE = RemoteFile(
    "fernandoasevedo/Sentence-Compression-for-Portuguese-Language/1c263e15305d80333a9a3efe8eab45f1e0f41b3b"
    "/data/G1-Pares/g1_pares_alignment_sentences.csv",
    "6dd7ea03351411622e3348a13c42856d27dfa742e86738670c4aa4a3ff9f3470",
)
_SEED = 0
_DEAL = ("test", "dev", *["train"] * 8)
# The file leaves hyphens and closing quotes joined, and a headline may keep "sexta" of "sexta-feira".
_JOINED = re.compile(r"((?<=\w)-(?=\w)|(?<=.)'(?!\w))")


class G1(SplitCorpus):
    """Portuguese news with its headlines, from
    github.com/fernandoasevedo/Sentence-Compression-for-Portuguese-Language.

    It has 5,595 training, 698 dev and 708 test pairs. No split was published, so ours deals the sources at random
    with a fixed seed. Hyphens are tokens, because a headline may keep half of a word. 23 of the 7,024 rows cannot
    be aligned and are left out.
    """

    language = "pt"

    def __init__(self) -> None:
        self._left_out: dict[str, str] = {}

    def notes(self) -> Sequence[str]:
        return [
            "g1 has no published split, and this one is compsuite's own.",
            f"Left out because they could not be aligned: {', '.join(self._left_out.values())}.",
        ]

    @cached_property
    def _rows(self) -> dict[str, list[tuple[str, str, str]]]:
        """The id, source and headline of each split's rows."""
        rows = list(csv.DictReader(FILE.lines()))
        keys = [sentence_key(row["original_sent"]) for row in rows]
        shuffler = random.Random(_SEED)
        order = sorted(dict.fromkeys(keys), key=lambda _: shuffler.random())
        dealt = {key: _DEAL[place % len(_DEAL)] for place, key in enumerate(order)}
        splits: dict[str, list[tuple[str, str, str]]] = {split: [] for split in _DEAL}
        for number, (key, row) in enumerate(zip(keys, rows), 1):
            splits[dealt[key]].append((str(number), row["original_sent"], row["reduced_sent"]))
        return splits

    def read(self, split: str) -> list[Example]:
        examples, rows = [], self._rows[split]
        for id, source, headline in rows:
            cut = words_and_spaces(list(filter(None, _JOINED.split(run))) for run in source.split())
            sentence = Sentence(*detach_marks(*cut), language=self.language)
            if mask := align_text(sentence, headline, ignore_case=True):
                examples.append(Example(id, sentence, (mask,)))
        self._left_out[split] = f"{len(rows) - len(examples)} of {len(rows):,} {split} pairs"
        return examples
