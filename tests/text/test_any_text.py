import unicodedata
from itertools import pairwise

import pytest
from hypothesis import example, given, settings, strategies as st

import compsuite
from compsuite.core.budget import BudgetRule
from compsuite.neural.compact.features import hashes
from compsuite.systems.specs import SystemSpec
from compsuite.text.guards.basic import Protected
from compsuite.text.guards.models import small_parser
from compsuite.text.limits import count_words
from compsuite.text.outputs import Leeway
from compsuite.text.passage import TextCompressor
from compsuite.text.pieces import Piece
from compsuite.text.sentences import line_tokens

PIECES = [
    *" \t\u00a0.,;!?()[]\"'“”‘’—-$%",
    "  ",
    ". ",
    "not ",
    "n't ",
    "no ",
    "The ",
    "rose ",
    "3.5",
    "東京",
    *(
        "<i>",
        "</i>",
        "**",
        "`",
        "``",
        "''",
        " - ",
        "Supt. ",
        "if ",
        "a ",
        "up to ",
        "\r",
        "&amp;",
        "ANN: ",
        "\n",
    ),
    "e\u0301",
    "👩‍👩‍👧",
]
characters = st.characters(codec="utf-8", exclude_characters="\0\n\r")
lines = st.one_of(
    st.text(characters), st.lists(st.one_of(st.sampled_from(PIECES), characters), max_size=60).map("".join)
)
budgets = st.one_of(
    st.just("free"),
    st.integers(1, 80).map("chars={}".format),
    st.integers(1, 12).map("tokens={}".format),
    st.integers(1, 12).map("words={}".format),
    st.integers(1, 100).map(lambda percent: f"rate={percent / 100}"),
)
SYSTEMS = {name: SystemSpec(name).build() for name in ("compact", "lead", "random")}


def is_deletion(output, source):
    rest = iter(source)
    return all(character in rest for character in output)


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=250)
@given(lines, budgets, st.booleans(), st.sampled_from(Leeway))
@example("It rose.   Then — it fell.  (Not far.)", "chars=30", True, Leeway.ANY)
def test_the_output_is_a_deletion_within_its_budget(system, line, budget, named, leeway):
    if system != "compact" and budget == "free":
        return
    rule, tokens = BudgetRule.parse(budget, raw_text=True), line_tokens(line, small_parser().knows)
    compressor = TextCompressor(SYSTEMS[system], None, Protected([]), named, leeway)
    try:
        found = compressor.compress(Piece(1, line), rule)
    except compsuite.CompsuiteError as error:
        rule = BudgetRule.parse(str(error).partition("the least that would do is ")[2], raw_text=True)
        assert rule.amount > BudgetRule.parse(budget, raw_text=True).amount > 0
        found = compressor.compress(Piece(1, line), rule)
    kept = [token for token in tokens if any(start <= token.start < end for start, end in found.spans)]
    sizes = {"chars": len(found.text), "words": count_words(found.text), "tokens": len(kept), "free": 0}
    assert is_deletion(found.text, line)
    if rule.kind == "rate":
        assert len(kept) <= max(1, rule.amount * len(tokens))
    else:
        assert sizes[rule.kind] <= rule.amount
    assert all(left[1] <= right[0] for left, right in pairwise(found.spans))
    assert is_deletion("".join(line[start:end] for start, end in found.spans), found.text)
    assert bool(kept) == bool(tokens)


@given(lines)
def test_a_line_that_fits_is_unchanged(line):
    assert compsuite.compress(line, f"chars={len(line) + 1}") == line


def test_the_sources_own_spacing_stays():
    line = "On Monday,  the mayor\u00a0opened\tthe bridge (at last), according to a long statement from her office."
    assert "mayor\u00a0opened\tthe bridge" in compsuite.compress(line, "chars=45", guards="basic")


def test_accents_count_alike_whether_composed_or_not():
    text = (
        "The café owner, José Muñoz, said on Monday that the naïve décor of his new Zürich branch would go."
    )
    outputs = [
        compsuite.compress(unicodedata.normalize(form, text), "rate=0.5", guards="basic")
        for form in ("NFC", "NFD")
    ]
    assert unicodedata.normalize("NFD", outputs[0]) == outputs[1]
    assert hashes(unicodedata.normalize("NFD", "café")) == hashes("café")


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=200)
@given(
    st.lists(
        st.one_of(lines, st.sampled_from(["", "1", "WEBVTT", "00:00:01,000 --> 00:00:02,000"])), max_size=4
    ),
    st.integers(1, 60),
)
def test_compress_raises_only_its_own_error_and_tidying_keeps_the_budget(parts, limit):
    text = "\n".join(parts)
    try:
        found = list(compsuite.compress_lines(text, f"chars={limit}", tidy=True, paragraphs=limit % 2))
    except compsuite.CompsuiteError:
        assert "WEBVTT" in text or "-->" in text
        return
    assert all(line.error is None or "the least that would do" in line.error for line in found)
    assert "WEBVTT" in text or "-->" in text or all(line.error or len(line.text) <= limit for line in found)
