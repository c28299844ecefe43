"""The guards that read a tree, and what happens when they do not fit."""

import json
import re
from itertools import pairwise, product

import numpy as np
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.neural.compact.system import NumpyNetwork
from compsuite.systems.specs import SystemSpec
from compsuite.text.guards.models import keep_probabilities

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
    "The drug reduced {mortality} in mice but had <no effect in humans>, according to a study published on Monday.",
    "The Licensee is entitled to {copy} the Software for backup purposes, with the Licensor's <prior written consent>.",
    "Free {delivery} on your next three orders over £25, <for new customers>.",
    "In a <deepfake> video shared millions of times, the prime minister announces his {resignation}.",
    "Arsenal came from two goals down to {beat} Napoli 3-2, but <went out> 4-3 on aggregate.",
    "Unemployment rose to 12% among <recent> {graduates}, while the overall rate held steady at 4.1%.",
    "Methotrexate is {taken} once weekly, not daily, and an <overdose> can be fatal.",
    "I would have {married} you in <another life>, Elena.",
    "Take one tablet by mouth twice daily with food for 10 days, even if you {feel} <better>.",
    "Do not take more than two {tablets} if you are <pregnant> or have liver disease.",
    "Apple {iPhone 13} <Pro Max> 256GB Sierra Blue Unlocked - Refurbished, Good Condition",
    "Apple {iPhone 13} Pro Max 256GB Sierra Blue Unlocked - <Refurbished>, Good Condition",
    "The meeting has been moved from 2pm on Wednesday to {10:30am} on <Thursday>, in Room 4B.",
    "The gunmen {took} two bank clerks <hostage> on Friday.",
    "The club has reached the final for the {first time} <since the war>.",
    "A man has been {charged} <with murder> after a fight in Leeds.",
    "The vaccine {prevented} infections <in mice>.",
    "The Central Library will be {closed} <on Monday>.",
    "Tickets {cost} the club from 3 <to 5 million pounds>.",
    # Something may go from each of these.
    "The firm, which is based in Leeds, said on Monday that sales {fell} <in Europe>.",
    "The minister <allegedly> {took} a large bribe on Friday, angering voters.",
    "Well, your <old> {password} will stop working in March.",
    "The striker, a former teacher, {scored} on Sunday, but the goal was <ruled out>.",
]


def plain(marked):
    return re.sub("[<>{}]", "", marked)


@pytest.mark.parametrize("marked", CHANGEABLE)
def test_a_claim_keeps_what_limits_it_or_the_line_fails(marked):
    claim, needed = re.search("{(.*)}", marked)[1], re.search("<(.*)>", marked)[1]
    source = plain(marked)
    [free] = compsuite.compress_lines([source])
    assert (free.error, free.warnings) == (None, ())
    found = [free]
    for system in ("compact", "random"):
        for budget in ("rate=0.9", "rate=0.7", "chars=60", "chars=50", "chars=36"):
            found += compsuite.compress_lines([source], budget, system)
    assert [line.text for line in found if line.error and line.text != source] == []
    assert [line.text for line in found if claim in line.text and needed not in line.text] == []


@pytest.mark.parametrize(
    ("source", "output"),
    [
        (plain(CHANGEABLE[-4]), "The firm said that sales fell in Europe."),
        (plain(CHANGEABLE[-3]), "The minister allegedly took a bribe."),
        (plain(CHANGEABLE[-2]), "your old password will stop working in March."),
        (plain(CHANGEABLE[-1]), "The striker scored on Sunday, but the goal was ruled out."),
        ("The minister resigned on Tuesday after a report criticised her.", "The minister resigned."),
    ],
)
def test_details_go_with_no_warning(source, output):
    assert compsuite.compress(source, f"chars={len(output)}", strict=True) == output


FROST = plain(CHANGEABLE[2])
HUB = "The firm will open a large factory in Leeds."


def test_a_line_that_needs_a_grave_loss_fails_unchanged_with_the_least_length(cli):
    code, out, error = cli("compress", FROST, "--budget", "chars=60")
    assert (code, out) == (1, FROST + "\n")
    assert error.endswith(
        f"no faithful output fits the budget; the least that would do is chars={len(FROST)}\n"
    )
    with pytest.raises(CompsuiteError, match="the least that would do is words=15"):
        compsuite.compress(FROST, "words=10")


def test_force_meets_the_limit_and_quotes_all_that_was_lost(cli):
    code, out, error = cli("compress", FROST, "--budget", "chars=60", "--json", "--force")
    record = json.loads(out)
    assert (code, record["text"]) == (0, "the growers will lose most of this year's apricots.")
    assert record["warnings"] == [
        "the condition guard was dropped to meet the limit, and 'If the frost lasts another week' is lost"
    ]
    assert error == f"compsuite: line 1: warning: {record['warnings'][0]}\n"


def test_a_modifier_gives_way_with_a_warning_but_not_under_strict():
    with pytest.warns(UserWarning, match="line 1: the modifier guard .* 'large' is lost"):
        assert compsuite.compress(HUB, "chars=40") == "The firm will open a factory in Leeds."
    with pytest.raises(CompsuiteError, match="the least that would do is chars=44"):
        compsuite.compress(HUB, "chars=40", strict=True)


@pytest.mark.parametrize("system", ["compact", "random", "lead"])
def test_no_more_is_deleted_than_the_limit_needs(system):
    source = "The mayor, who has led the town for almost twenty years, opened a new bridge on Monday."
    assert "twenty years" in compsuite.compress(source, f"chars={len(source) - 1}", system)
    assert compsuite.compress(source, "chars=41", system) == "The mayor opened a new bridge on Monday."


def test_a_title_loses_only_whole_parts_and_under_force_its_end():
    [line] = compsuite.compress_lines(
        ["Oak Bookcase, Five Shelves, Doors Not Included, Flat Packed"], "chars=46"
    )
    assert (line.text, len(line.warnings)) == ("Oak Bookcase, Five Shelves, Doors Not Included", 1)
    [line] = compsuite.compress_lines([plain(CHANGEABLE[28])], "chars=50", force=True)
    assert line.text == "Apple iPhone 13 Pro Max 256GB Sierra Blue Unlocked"


@pytest.mark.parametrize(
    "marked",
    [
        "Heavy rain is expected across much of southern England this weekend"
        "<, with forecasters warning of possible flooding>.",
        "The brewery sacked its finance director< over a row about missing invoices>.",
        "A climber broke her ankle on Sunday< while crossing a frozen stream near the summit>, police said.",
        "The council closed the bridge on Monday<, and engineers began an inspection>.",
        "The bank has launched a mobile app< that lets its customers freeze a lost card>.",
        "<Former Leeds United goalkeeper >Tom Okafor has announced his retirement.",
    ],
)
def test_a_whole_phrase_goes_from_a_report_or_a_plan(marked):
    output = re.sub("<.*>", "", marked)
    for budget in ("rate=0.7", f"chars={len(output)}"):
        [line] = compsuite.compress_lines([plain(marked)], budget)
        assert (line.error, line.text) == (None, output)


@pytest.mark.parametrize(
    "marked",
    [
        # An adverb needs its phrase.
        "The two unions signed the agreement {late} <on Friday>.",
        "A fire destroyed the barn {early} <in the morning>.",
        "{Late} <on Sunday>, the unions signed the agreement.",
        # A range, a span or an hour limits a plan.
        "The ferry company will {close} the north pier <between 6 am and 8 am>.",
        "Mill Lane will be {closed} to traffic <between 6 am and 8 am> on Monday for repairs.",
        "We will {shut} the gates <from dusk to dawn>.",
        "The council will {close} the car park <during the festival>.",
        "Engineers will {switch off} the power <at 9 pm>.",
        "The bank will {charge} a fee on payments <above 500 pounds>.",
        # A preposition of several words is one word.
        "Rovers beat Leeds 2-1 {thanks} <to a goal> in the final minute by Tom Okafor.",
        "The club survived the winter {thanks} <in part to a gift> from its fans.",
        "The museum opened a gallery on Monday {in partnership} <with a local school> for the blind.",
    ],
)
def test_words_that_need_a_phrase_never_stay_without_it(marked):
    word, needed, source = re.search("{(.*)}", marked)[1], re.search("<(.*)>", marked)[1], plain(marked)
    for budget in ("free", *(f"words={count}" for count in range(3, len(source.split())))):
        [line] = compsuite.compress_lines([source], budget)
        assert word not in line.text or needed in line.text


def test_the_guards_and_the_system_share_one_run_of_the_network(monkeypatch):
    runs, encode = [], NumpyNetwork.encode
    monkeypatch.setattr(NumpyNetwork, "encode", lambda self, batch: runs.extend(batch) or encode(self, batch))
    first = "The brewery sacked its finance director over a row about missing invoices."
    second = "The bank has launched a mobile app that lets its customers freeze a lost card."
    [line] = compsuite.compress_lines([f"{first} {second}"], "words=14")
    assert line.error is None
    assert [words[1] for words in runs if words[0] == "The"] == ["brewery", "bank"]


def test_a_dateline_is_not_all_that_is_left():
    source = "MOBILE, Ala. The new mayor was not sworn into office."
    assert next(compsuite.compress_lines([source], "rate=0.7")).error


@pytest.mark.parametrize(
    "source",
    [
        "The battery of the new scooter can be fully charged in about two hours.",
        "The firm may build a wind farm in Denmark as part of a wider plan.",
    ],
)
def test_force_leaves_no_phrase_half_cut(source):
    for limit in range(24, len(source)):
        [line] = compsuite.compress_lines([source], f"chars={limit}", force=True)
        assert not line.error
        assert line.text.rstrip(".").split()[-1] not in ("in", "as", "part", "of", "a", "about")


def test_keep_probabilities_are_those_of_all_outputs_counted_one_by_one():
    words = "The mayor quietly resigned on Monday .".split()
    steps, _ = SystemSpec.parse("compact").build().network.scores(words)
    masks = np.array(list(product([0, 1], repeat=len(words))))
    paths = ([0, *np.flatnonzero(mask) + 1, len(words) + 1] for mask in masks)
    weights = np.exp([sum(steps[step] for step in pairwise(path)) for path in paths])
    together = masks.T * weights @ masks
    assert np.allclose(keep_probabilities(words), together / together.diagonal()[:, None])


def test_words_are_counted_without_marks():
    line = "Well, the mayor, who isn't young, opened the bridge — at last!"
    assert compsuite.compress(line, "words=11") == line
    assert compsuite.compress(line, "words=10") == line.removeprefix("Well, ")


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
        ("Yesterday, the mayor met a young heir.", "tokens=6", "The mayor met an heir."),
        ("Well, iPhone sales rose.", "tokens=4", "iPhone sales rose."),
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


@pytest.mark.parametrize(
    ("text", "budget", "flaw"),
    [
        ("The tablets are safe (but not for children).", "rate=0.7", "()"),
        ("We met at 3 p.m. in Room 4.", "free", ".."),
    ],
)
def test_no_mark_is_left_idle(text, budget, flaw):
    assert flaw not in next(compsuite.compress_lines([text], budget)).text
