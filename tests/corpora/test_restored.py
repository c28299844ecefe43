"""The corpus that `benchmarks/restored_corpus.py` makes."""

import re
from unittest import mock

import pytest

from compsuite.corpora.files import FileCorpus
from compsuite.corpora.google import Google

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks import restored_corpus


@pytest.fixture(scope="module")
def splits(mirror):
    return restored_corpus.build()


def test_training_shares_no_sentence_with_dev_or_test_ignoring_case_and_digits(splits):
    known = restored_corpus.dictionary("word")

    def keys(examples):
        return {re.sub("[^a-z]", "", "".join(example.sentence.words).lower()) for example in examples}

    def openings(examples):
        return {restored_corpus.opening(example.sentence.words, known) for example in examples}

    held_out = splits["dev"] + splits["test"]
    assert not keys(splits["train"]) & keys(held_out)
    assert not openings(e for e in splits["train"] if e.id.startswith("restored")) & openings(held_out)


def test_it_has_googles_dev_and_test_and_ends_with_the_exact_pairs(splits, tmp_path):
    assert len(splits["train"]) > 200_000
    exact = [not example.id.startswith("restored") for example in splits["train"]]
    assert exact == sorted(exact)
    assert sum(exact) > 27_900
    restored_corpus.write(splits | {"train": splits["train"][:100]}, tmp_path / "corpus")
    written, google = FileCorpus(tmp_path / "corpus"), Google()
    assert (written.dev(), written.test()) == (google.dev(), google.test())
    assert written.train() == splits["train"][:100]


@pytest.mark.parametrize(("ending", "mask"), [(".", "101"), ("?", "100"), (". ''", "1010"), ("today", "100")])
def test_of_a_sentences_end_only_a_full_stop_is_kept(ending, mask):
    words = ["ana", "smiled", *ending.split()]
    found = restored_corpus.labels(restored_corpus.Pair(words, [], ["ana", words[-1]]))
    assert found == tuple(bit == "1" for bit in mask)
