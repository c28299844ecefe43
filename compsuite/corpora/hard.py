"""The hard set as a corpus, so that a run can go through it. Its problems are in `solvers/hard`."""

import json
from collections.abc import Sequence
from pathlib import Path

from compsuite.core.sentence import Example, Sentence
from compsuite.corpora.corpus import Corpus, parse_bits

BEST_KNOWN = Path(__file__).with_name("data") / "hard.json"


class HardSet(Corpus):
    """The 90 problems of [the hard set](../guides/solver.md#try-the-hard-set), for the system `hard` alone.

    It has no text. A sentence's words only number its problem's tokens, and its reference is the best known mask.
    Its fields `objective` and `bound` are the best known of each.
    """

    def test(self) -> Sequence[Example]:
        examples = []
        for id, known in json.loads(BEST_KNOWN.read_bytes()).items():
            keep = parse_bits(known.pop("keep"))
            n, words = len(keep), tuple(f"{id}/{token}" for token in range(len(keep)))
            # With a tree of its own, it is never sent to a parser.
            sentence = Sentence(words, tags=("X",) * n, heads=(-1,) * n, deps=("dep",) * n, fields=known)
            examples.append(Example(id, sentence, (keep,)))
        return examples

    def best_known(self) -> dict[str, tuple[float, float]]:
        return {e.id: (e.sentence.fields["objective"], e.sentence.fields["bound"]) for e in self.test()}

    def notes(self) -> Sequence[str]:
        return ["Gaps are from the best known objectives. Each reference is only the best known mask."]
