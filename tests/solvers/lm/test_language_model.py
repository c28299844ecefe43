import gzip
import itertools
import math

import numpy as np
import pytest

from compsuite import CompsuiteError
from compsuite.solvers import Problem
from compsuite.solvers.lm.arpa import read_arpa
from compsuite.solvers.lm.kneser_ney import estimate

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-99\t<s>\t-0.5
-0.7\t</s>
-0.6\tcats\t-0.3
-0.9\tnap\t-0.2
-2.0\t<unk>

\\2-grams:
-0.1\t<s> cats\t-0.15
-0.4\tcats nap\t-0.25
-0.35\tnap </s>

\\3-grams:
-0.05\t<s> cats nap

\\end\\
"""


def log_probability(model, words, keep=None):
    bigrams, trigrams = model.scores(words)
    return Problem(np.zeros(len(words)), bigrams=bigrams, trigrams=trigrams).score(
        keep or [True] * len(words)
    )


@pytest.fixture(scope="module")
def model():
    return estimate(
        text.split() for text in ["The cats nap", "the dogs nap", "the cats eat the food", "dogs eat", "nap"]
    )


def test_every_context_gives_a_distribution(model):
    words = ["the", "cats", "dogs", "nap", "eat", "food", "unheard-of"]
    for a, b in itertools.product(words, repeat=2):
        bigrams, trigrams = model.scores([a, b, *words])
        assert np.exp(trigrams[1, 2, 3:]).sum() == pytest.approx(1)
        assert np.exp(trigrams[0, 1, 3:]).sum() == pytest.approx(1)
    assert np.exp(bigrams[0, 3:]).sum() == pytest.approx(1)


def test_a_seen_order_beats_a_scrambled_one(model):
    assert log_probability(model, ["The", "cats", "nap"]) > log_probability(model, ["nap", "cats", "the"]) + 2


def test_a_mask_scores_as_the_shorter_sentence_does(model):
    words = ["the", "old", "cats", "eat", "nap"]
    for keep in list(itertools.product([False, True], repeat=5))[1:]:
        assert log_probability(model, words, keep) == pytest.approx(
            log_probability(model, list(itertools.compress(words, keep)))
        )


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("plain.arpa", ARPA.encode()),
        ("windows.arpa", ("A model of cats\n\n" + ARPA).replace("\n", "\r\n").encode("utf-8-sig")),
        ("spaces.arpa", ARPA.replace("\t", " ").replace("<unk>", "<UNK>").replace("s>", "S>").encode()),
        ("zipped.arpa.gz", gzip.compress(ARPA.encode())),
        ("order4.arpa", ARPA.replace("\\end", "\\4-grams:\n-0.1\t<s> cats nap </s>\n\n\\end").encode()),
    ],
)
def test_arpa_files_back_off(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    model = read_arpa(tmp_path / name)
    assert log_probability(model, ["Cats", "nap"]) / math.log(10) == pytest.approx(-0.1 - 0.05 - 0.25 - 0.35)
    assert log_probability(model, ["cats", "purr"]) / math.log(10) == pytest.approx(
        -0.1 - (0.15 + 0.3 + 2.0) - 0.7
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARPA[: ARPA.index("\\3-grams")], "promises 1 3-grams"),
        (ARPA.replace("-0.4\t", "high\t"), "line 15"),
        (ARPA.replace("ngram 3=1", "ngram 3=900000000"), "limit"),
        ("cats nap\n", "1-gram"),
    ],
)
def test_damaged_arpa_files_are_refused(tmp_path, text, message):
    (tmp_path / "lm.arpa").write_text(text)
    with pytest.raises(CompsuiteError, match=message):
        read_arpa(tmp_path / "lm.arpa")
