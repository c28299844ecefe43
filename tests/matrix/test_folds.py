"""--folds, with a system that keeps a sentence's first word only if it has met neither it nor its document."""

from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from tests.helpers import write

SPY = """
import compsuite

@compsuite.register("spy")
class Spy(compsuite.Compressor):
    deterministic = True
    def fit(self, train, dev):
        assert train and dev
        self.seen = [example.sentence for example in (*train, *dev)]
    def compress(self, sentence, budget):
        met = any(s.words[0].lower() == sentence.words[0].lower() or s.document == sentence.document for s in self.seen)
        return compsuite.Compression([not met and t < budget.max_tokens for t in range(len(sentence))])
"""


@pytest.fixture
def settings():
    # Each document has two sentences, and the last repeats a source of the first.
    firsts = [*(f"w{n}" for n in range(13)), "W0"]
    rows = [f"d{n // 2}\t{w} b c d .\t{w}{' b' * (n > 5)}{' c' * (n > 9)}\n" for n, w in enumerate(firsts)]
    write(Path("c.tsv"), "document\tsource\tcompression\n" + "".join(rows))
    return {"corpora": "c.tsv", "plugins": write(Path("p.py"), SPY), "systems": "spy", "parser": "none"}


def test_each_sentence_is_scored_once_by_a_model_that_met_neither_it_nor_its_document(settings):
    run = compsuite.run(**settings, folds=3, budgets="mean-gold")
    whole = compsuite.run(**settings | {"systems": "lead"}, budgets="mean-gold")
    assert run.outputs[["id", "text"]].equals(whole.outputs[["id", "text"]])
    assert run.manifest.rows[0].training.data == "c.tsv (3 folds)"
    assert "cross-validated in 3 folds" in " ".join(compsuite.report(run, whole).split())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"folds": 1}, "bad folds"),
        ({"folds": 7}, "has 6 separate"),
        ({"corpora": "demo"}, "has its own splits"),
        ({"train_corpus": "demo"}, "leave out --tune, --train-corpus"),
    ],
)
def test_what_cannot_be_cross_validated_is_refused(settings, changes, message):
    with pytest.raises(CompsuiteError, match=message):
        compsuite.run(**settings | {"folds": 2} | changes)
