import itertools

import pytest
from hypothesis import given, strategies as st

from compsuite import Budget, Compression, CompsuiteError, Example, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.tokens.alignment import align, align_text
from tests.helpers import parsed


def example(n, *kept):
    return Example("e", Sentence(("w",) * n), tuple(tuple(i < k for i in range(n)) for k in kept))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("free", Budget(0, 100, free=True)),
        ("gold", Budget(20, 20)),
        ("gold-max", Budget(0, 20)),
        ("rate=0.29", Budget(0, 29)),
        ("rate=0.001", Budget(0, 1)),
        ("tokens=12", Budget(0, 12)),
        ("tokens=400", Budget(0, 100)),
        ("chars=80", Budget(0, 100, 80)),
    ],
)
def test_budgets_resolve(rule, expected):
    assert BudgetRule.parse(rule).resolve(example(100, 40, 10, 20, 30)) == expected


@pytest.mark.parametrize(
    "rule", ["rate=0", "rate=40", "rate=nan", "rate", "tokens=0", "tokens=2.5", "chars=-1", "chars=inf"]
)
def test_impossible_budgets_are_refused(rule):
    with pytest.raises(CompsuiteError, match="impossible budget"):
        BudgetRule.parse(rule)


@pytest.mark.parametrize("rule", ["gold=3", "like=", "like", "words=5", "cps=17", "A+B"])
def test_a_run_knows_no_other_budgets(rule):
    with pytest.raises(CompsuiteError, match="unknown budget"):
        BudgetRule.parse(rule)


def test_characters_are_code_points_of_the_printed_output():
    sentence = Sentence(("Ça", "va", "!"), spaces=(True, False, False))
    assert Budget(0, 3, 6).allows(sentence, [True] * 3)
    assert not Budget(0, 3, 5).allows(sentence, [True] * 3)


@pytest.mark.parametrize(
    ("keep", "text"),
    [
        ("11111111", "Ann, (our cook) left."),
        ("10000011", "Ann left."),
        ("10101111", "Ann (cook) left."),
        ("10000001", "Ann."),
        ("00000000", ""),
    ],
)
def test_printing_keeps_the_source_spacing(keep, text):
    sentence = Sentence("Ann , ( our cook ) left .".split(), [bit == "1" for bit in "01010100"])
    assert sentence.text([bit == "1" for bit in keep]) == text


def test_depths_count_the_root_word_as_one():
    assert parsed("Old/JJ/2/amod dogs/NNS/3/nsubj nap/VBP/0/ROOT").depths == (3, 2, 1)
    with pytest.raises(CompsuiteError, match="not a tree"):
        _ = parsed("a/DT/2/det b/NN/1/dep c/VB/0/ROOT").depths


@pytest.mark.parametrize(
    "fields",
    [{"words": ()}, {"words": ("w",) * 501}, {"words": "a b"}, {"words": ("a",), "tags": ("X", "Y")}],
)
def test_malformed_sentences_are_refused(fields):
    with pytest.raises(CompsuiteError):
        Sentence(**fields)


def test_positions_are_not_mistaken_for_a_mask():
    with pytest.raises(CompsuiteError, match="not positions"):
        Compression([0, 1, 2])


def runs(mask):
    return sum(kept for kept, _ in itertools.groupby(mask))


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=7), st.lists(st.sampled_from("abc"), max_size=4))
def test_alignment_has_the_fewest_runs_of_any(source, kept):
    masks = itertools.product([False, True], repeat=len(source))
    valid = [mask for mask in masks if list(itertools.compress(source, mask)) == kept]
    found = align(source, kept)
    assert (found in valid and runs(found) == min(map(runs, valid))) if valid else found is None


def test_text_aligns_however_it_is_spaced_but_words_do_not_fuse():
    sentence = Sentence(("We", "did", "n't", "go", "in", "to", "town", "."))
    assert sentence.kept(align_text(sentence, "We didn't go.")) == ("We", "did", "n't", "go", ".")
    assert align_text(sentence, "go into town") is None
    assert align_text(sentence, "go to wn") is None
