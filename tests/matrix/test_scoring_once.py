"""A built-in scorer runs its network once for a sentence, under any number of budgets."""

from pathlib import Path

import compsuite
from tests.helpers import write
from tests.processes import WORDS, calls

SCORER = """
import time, compsuite
from compsuite.solvers.rates import BatchScorer

@compsuite.register("scorer")
class Scorer(BatchScorer):
    batch_size = 3
    def scores(self, sentences):
        print(*(sentence.words[0] for sentence in sentences), file=open("calls", "a"), flush=True)
        time.sleep(0.02 * len(sentences))
        return [sentence.words for sentence in sentences]
    def decode(self, scores, sentence, budget):
        assert (scores[0], budget.max_tokens) != ("two", 2)
        return " ".join(scores[: budget.max_tokens])

@compsuite.register("own")
class Own(Scorer):
    def compress(self, sentence, budget):
        return "sank"
"""


def test_each_sentence_is_scored_once_and_a_subclass_keeps_its_own_compress(corpus):
    plugin = write(Path("p.py"), SCORER)
    run = compsuite.run(
        corpora=corpus, systems=["scorer", "own"], plugins=plugin, budgets="exact=1..3", jobs=2
    )
    assert sorted(calls()) == sorted(WORDS)
    scored, own = (run.outputs[run.outputs["system"] == name] for name in ("scorer", "own"))
    expected = [" ".join([word, "old", "boats"][:n]) for n in (1, 2, 3) for word in WORDS]
    assert list(scored["text"]) == ["" if text == "two old" else text for text in expected]
    assert scored["seconds"].min() >= 0.02
    assert set(own["text"]) == {"sank"}
