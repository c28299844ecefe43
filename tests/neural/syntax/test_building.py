"""The bundled parser's training in torch, against its reader in NumPy."""

from dataclasses import replace
from statistics import fmean

import pytest

from compsuite.neural.syntax.build import SETTINGS, build
from compsuite.neural.syntax.parser import SmallParser


@pytest.fixture(scope="module")
def parses(train, tmp_path_factory):
    """Sentences, each beside its parse by a small network that has learned them."""
    sentences, file = [e.sentence for e in train[:6]], tmp_path_factory.mktemp("syntax") / "weights"
    settings = replace(SETTINGS, width=24, min_count=1, dropout=0, word_dropout=0, mixed_precision=False)
    build(sentences, sentences, file, replace(settings, epochs=60, learning_rate=0.03))
    return [(sentence, SmallParser(file).read(sentence.words)[0]) for sentence in sentences]


@pytest.mark.parametrize("field", ["tags", "heads", "deps"])
def test_rebuilt_weights_give_back_what_they_learned(parses, field):
    pairs = [zip(getattr(right, field), getattr(found, field), strict=True) for right, found in parses]
    assert fmean(right == found for own in pairs for right, found in own) > 0.95
