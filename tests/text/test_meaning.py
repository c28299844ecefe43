"""The guards that read a tree, and what happens when they do not fit."""

import json
import re

import pytest

import compsuite
from compsuite import CompsuiteError

# Whenever the word in braces stays, so must the words in angle brackets.
CHANGEABLE = [
    "The company <denied> reports that it was planning to {close} its factory in Leeds next spring.",
    "The coach, who <allegedly> {paid} two referees before the final, will be questioned on Monday.",
    "<If> the frost lasts another week, the growers will {lose} most of this year's apricots.",
    "<Only> members with a current card may {borrow} tools from the workshop on Bridge Street.",
    "Only members <with a current card> may {borrow} tools from the workshop on Bridge Street.",
    "<Few> teachers believe the new timetable will {improve} results in the first year.",
    "Add two drops to each eye, and never use <more than> {eight} drops in one day.",
    "Add two drops to each eye, and never use more than {eight} drops <in one day>.",
    "Police have arrested a man who is <alleged> to have {set} fire to a barn near the village on Sunday.",
    "Don't {start} the pump <unless you see the green light come on twice>.",
    "The scheme could save the town <up to> {40} tonnes of salt every winter.",
    "We will {refund} you <as long as the goods are unused>.",
    "We will {refund} you <after the goods arrive>.",
    "He was {convicted} of murder and later <acquitted>.",
    "The vote {passed}, but the court later <overturned> it.",
    "The drug {doubled} the risk of stroke <in smokers> over 60.",
    "The senator is a {crook}, <in the words of his rival>.",
    "The journey takes between {three} <and five hours> in good weather.",
]


def plain(marked):
    return re.sub("[<>{}]", "", marked)


@pytest.mark.parametrize("marked", CHANGEABLE)
def test_a_claim_keeps_what_limits_it_or_the_line_has_a_warning(marked):
    claim, needed = re.search("{(.*)}", marked)[1], re.search("<(.*)>", marked)[1]
    [free] = compsuite.compress_lines([plain(marked)])
    assert (free.warnings, free.text[0].isupper(), free.text[-1]) == ((), True, ".")
    found = [free]
    for system in ("compact", "random"):
        for budget in ("rate=0.9", "rate=0.7", "rate=0.5", "chars=60"):
            found += compsuite.compress_lines([plain(marked)], budget, system)
    assert [
        line.text for line in found if claim in line.text and needed not in line.text and not line.warnings
    ] == []


FROST = plain(CHANGEABLE[2])


def test_a_guard_that_does_not_fit_is_named_and_strict_fails_the_line(cli):
    code, out, error = cli("compress", FROST, "--budget", "chars=60", "--json")
    record = json.loads(out)
    assert (code, record["text"]) == (0, "the growers will lose most of this year's apricots.")
    assert record["warnings"] == ["the condition guard was dropped to meet the limit, and 'lasts' is lost"]
    assert error == f"compsuite: line 1: warning: {record['warnings'][0]}\n"
    code, out, error = cli("compress", FROST, "--budget", "chars=60", "--strict")
    assert (code, out) == (1, "\n")
    assert "no faithful output fits the budget: the condition guard" in error
    with pytest.warns(UserWarning, match="line 1: the condition guard"):
        compsuite.compress(FROST, "chars=60")


def test_the_basic_guards_let_a_condition_go_in_silence():
    [line] = compsuite.compress_lines([FROST], guards="basic")
    assert ("If" in line.text, line.warnings) == (False, ())
    with pytest.raises(CompsuiteError, match="unknown guards"):
        compsuite.compress(FROST, guards="none")


def test_a_phrase_to_keep_that_is_nowhere_warns_once():
    lines = ["It rained in Leeds.", "It snowed."]
    found = compsuite.compress_lines(lines, keep=["leeds", "York"])
    assert [line.warnings for line in found] == [("'York' is to be kept, but is not in the text",), ()]
    with pytest.warns(UserWarning, match="'York' is to be kept"):
        list(compsuite.compress_lines(iter(lines), keep="York"))


@pytest.mark.parametrize(
    ("text", "budget", "tidied"),
    [
        ("On Monday, the mayor opened an elegant bridge.", "tokens=6", "The mayor opened a bridge."),
        ("Yesterday, the mayor hired a young engineer.", "tokens=6", "The mayor hired an engineer."),
        ("Yesterday, the mayor waited a full hour.", "tokens=6", "The mayor waited an hour."),
        ("Yesterday, iPhone sales rose.", "tokens=4", "iPhone sales rose."),
    ],
)
def test_tidy_gives_a_capital_and_mends_the_article(text, budget, tidied):
    assert compsuite.compress(text, budget, keep=re.findall("iPhone", text), tidy=True) == tidied


def test_without_tidy_an_article_keeps_a_word_that_suits_it():
    assert "an bridge" not in compsuite.compress("On Monday, the mayor opened an elegant bridge.")


def test_paragraphs_are_joined_and_items_are_not():
    text = "The council, which met on\nTuesday, has not approved\nthe bridge.\n\n- It rained.\n- It snowed."
    found = [(line.number, line.text) for line in compsuite.compress_lines(text, paragraphs=True)]
    assert found == [
        (1, "The council has not approved the bridge."),
        (4, ""),
        (5, "- It rained."),
        (6, "- It snowed."),
    ]


def test_a_sentence_that_is_left_out_is_a_warning():
    [line] = compsuite.compress_lines(["Take two tablets. Do not drive afterwards."], "chars=20")
    assert line.warnings == ("a sentence was left out to meet the limit: 'Do not drive afterwards.'",)


@pytest.mark.parametrize(
    ("text", "budget", "flaw"),
    [
        ("The tablets are safe (but not for children).", "rate=0.7", "()"),
        ("We met at 3 p.m. in Room 4.", "free", ".."),
    ],
)
def test_no_mark_is_left_idle(text, budget, flaw):
    assert flaw not in next(compsuite.compress_lines([text], budget)).text
