"""The guards that read a tree, and what happens when they do not fit."""

import json
import re

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.text.guards.named import NamedGuards
from compsuite.text.passage import small_parser
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.sentences import line_tokens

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
    ("gone", "reads_well"),
    [
        ("on Monday", True),
        ("reduced", False),
        ("had no effect in humans on Monday", False),
    ],
)
def test_an_output_is_parsed_again_and_must_be_its_sources_sentence(gone, reads_well):
    source = "The drug reduced mortality in mice but had no effect in humans on Monday."
    sentence = RawSentence.of(source, line_tokens(source, small_parser().knows))
    guards = NamedGuards(sentence, small_parser().read, articles=True, may_be_part=False)
    start = source.index(gone)
    assert (
        guards.reads_well([not start <= t.start < start + len(gone) for t in sentence.tokens]) == reads_well
    )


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
