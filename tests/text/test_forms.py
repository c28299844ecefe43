"""Markup, dialogue and the marks that once led the splitting astray."""

import re

import pytest

import compsuite
from compsuite.text.guards.models import small_parser
from compsuite.text.sentences import line_tokens, sentences

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def outputs(line):
    for guards in ("full", "basic"):
        yield compsuite.compress(line, guards=guards)
        for limit in range(22, len(line), 5):
            for system in ("compact", "random"):
                yield next(
                    compsuite.compress_lines([line], f"chars={limit}", system, guards=guards, force=True)
                ).text


@pytest.mark.parametrize(
    ("line", "pieces"),
    [
        ("<i>I told you last night that the boat would leave before dawn.</i>", ["<i>", "</i>"]),
        ('<font color="red">The old keeper finally rang the bell.</font>', ['<font color="red">', "</font>"]),
        ("The note says that **all visitors must sign the book** before noon.", [" **", "**"]),
        ("To clear the folder, run `rm -i old.log --dry-run` in the shell.", ["`rm -i old.log --dry-run`"]),
        ("At the gate , the walkers saw a sign that read : `` Tea inside . ''", ["``", "''"]),
        ("At the gate, the walkers saw a sign that read: ``Tea inside.''", ["``", "''"]),
    ],
)
def test_markup_and_treebank_quotes_stay_whole_or_go_whole(line, pieces):
    def marks(text):
        return re.findall(r"[<>*`']|font|old\.log", text)

    found = list(outputs(line))
    assert any(marks(text) for text in found)
    for text in filter(marks, found):
        assert marks(text) == marks(line)
        assert all(piece.strip() in text for piece in pieces)


@pytest.mark.parametrize("number", ["3 - 1", "3 – 1", "3-1", "10 : 30", "1 200", "5 %"])
def test_a_spaced_number_stays_whole_or_goes_whole(number):
    for text in outputs(f"The home side won {number} in the rain on Saturday afternoon."):
        assert number in text or not re.search(r"[\d%]", text)


def split(line):
    return [
        line[own[0].start : own[-1].end] for own in sentences(line, line_tokens(line, small_parser().knows))
    ]


@pytest.mark.parametrize(
    "parts",
    [
        ["- Did you sell the old boat to him?", "- No, I kept it in the shed."],
        ["-Did you sell it?", "-No."],
        ["<i>It rained.</i>", "<i>It snowed.</i>"],
        ["It is not true that Supt. Marsh took the money from the harbour fund last winter."],
        ["It is not true that Qmr. Marsh took the money."],
        ["The rule does not apply under Sec. 4 to boats that are moored in the inner harbour."],
        ["It rained in Leeds.", "Police shut the road."],
        ["I met Zuzka.", "She waved."],
    ],
)
def test_where_sentences_end(parts):
    assert split(" ".join(parts)) == parts


def test_each_speaker_keeps_a_dash_and_a_closing_mark():
    assert re.fullmatch(
        r"- Did .*\? - No, .*\.",
        compsuite.compress("- Did you sell the old boat to him? - No, I kept it in the shed."),
    )


def test_an_abbreviation_does_not_part_a_claim_from_its_denial():
    line = "It is not true that Supt. Marsh took the money from the harbour fund last winter."
    assert not any("true. Marsh" in text for text in outputs(line))


@pytest.mark.parametrize(
    "line",
    [
        'The mayor spoke at length on Monday . " We will build the new bridge , " she said .',
        'The mayor spoke at length on Monday. " We will build the new bridge," she said.',
        'He said: "We will build the new bridge next year. " The council agreed.',
        'Go. " We',
        'The mayor spoke at length on Monday . " We will build the new bridge .',
    ],
)
@pytest.mark.parametrize("guards", ["full", "basic"])
def test_a_lone_quote_is_compressed_and_sentences_keep_the_stop_between_them(line, guards):
    assert re.search(r"\..*\w", compsuite.compress(line, guards=guards))


def test_a_stray_carriage_return_makes_no_line_of_its_own():
    text = "The ferry left\rthe harbour .\nThe mill closed .\n"
    assert compsuite.compress(text, "chars=30").count("\n") == 2


def test_a_dash_with_no_space_stays_with_its_speaker():
    assert "? -No" in compsuite.compress("-Did you sell the old boat? -No, I kept it in the shed.")
