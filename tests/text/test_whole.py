"""Sentences that share one limit: in a whole text, and in a line."""

import itertools
import random
import re
import textwrap
from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.text.knapsack import Group, best_choice, least_room
from compsuite.text.limits import count_words

ARTICLE = Path(__file__).with_name("article.txt").read_text(encoding="utf-8")


def is_allowed(groups, choice):
    taken = [pick is not None for pick in choice]
    return any(taken) and all(
        (now or not group.required)
        and (before or not (now and group.needs_previous))
        and (now or not (before and group.needed_by_previous))
        for group, before, now in zip(groups, [False, *taken], taken)
    )


def total(groups, choice, field):
    return sum(getattr(group, field)[pick] for group, pick in zip(groups, choice) if pick is not None)


def test_the_knapsack_is_exact():
    draw = random.Random(0)
    for _ in range(300):
        groups = []
        for index in range(draw.randint(1, 5)):
            sizes, values = ([draw.randint(1, 9) for _ in range(2)] for _ in range(2))
            links = (index > 0 and draw.random() < 0.3 for _ in range(2))
            groups.append(Group(sizes, values, draw.random() < 0.15, *links))
        choices = [c for c in itertools.product([None, 0, 1], repeat=len(groups)) if is_allowed(groups, c)]
        assert least_room(groups) == min(total(groups, c, "sizes") for c in choices)
        room = draw.randint(1, 25)
        fitting = [c for c in choices if total(groups, c, "sizes") <= room]
        found = best_choice(groups, room)
        assert (found is None) == (not fitting)
        if found:
            assert tuple(found) in fitting
            assert total(groups, found, "values") == max(total(groups, c, "values") for c in fitting)


@pytest.mark.parametrize(
    ("budget", "measure", "limit"), [("words=95", count_words, 95), ("chars=550", len, 550)]
)
def test_a_text_fills_its_limit_and_keeps_its_opening_and_paragraphs(budget, measure, limit):
    [line] = compsuite.compress_lines(ARTICLE, budget, whole=True, strict=True)
    assert (line.error, line.warnings) == (None, ())
    assert 0.9 * limit <= measure(line.text) <= limit
    assert line.text.startswith("Harlow Bay will close its only public swimming pool")
    assert re.sub(r"\s", "", "".join(ARTICLE[a:b] for a, b in line.spans)) == re.sub(r"\s", "", line.text)
    used = {ARTICLE.count("\n\n", 0, start) for start, _ in line.spans}
    assert len(line.text.split("\n\n")) == len(used) > 1


def test_a_wrapped_text_gives_the_same_words_and_a_title_is_no_part_of_a_sentence():
    wrapped = "\n\n".join(textwrap.fill(each, 70, break_on_hyphens=False) for each in ARTICLE.split("\n\n"))
    clean = compsuite.compress(ARTICLE, "words=95", whole=True)
    assert compsuite.compress(wrapped, "words=95", whole=True).split() == clean.split()
    assert compsuite.compress(wrapped, "words=95", whole=True, paragraphs=True) == clean
    titled = "Pool to close\nThe council, which met on Monday, has voted to close the town's pool."
    assert compsuite.compress(titled, "words=12", whole=True) == titled.replace(", which met on Monday,", "")


def test_a_line_loses_whole_sentences_and_names_them():
    source = " ".join(ARTICLE.split())
    [line] = compsuite.compress_lines([source], "tokens=115")
    assert line.error is None
    parts = re.findall(r'\S.*?\."?(?= |$)', source)
    gone = [part for part in parts if not any(a <= source.index(part) < b for a, b in line.spans)]
    assert 0 < len(gone) < len(parts)
    assert line.warnings == tuple(f"a sentence was left out to meet the limit: {part!r}" for part in gone)
    [strict] = compsuite.compress_lines([source], "tokens=115", strict=True)
    assert (strict.text, "no faithful output" in strict.error) == (source, True)


@pytest.mark.parametrize(
    "source",
    [
        "Take two tablets. Do not take them if you are pregnant.",
        "The drug cured mice. But it had no effect in humans.",
        "Police say he stole it. The man denies the charge.",
        "- Is it safe? - Not if the rope is wet.",
    ],
)
def test_a_line_keeps_what_qualifies_or_answers_it(source):
    [line] = compsuite.compress_lines([source], "chars=25")
    assert line.text == source
    assert line.error.endswith(f"the least that would do is chars={len(source)}")


def test_a_line_is_not_reduced_to_a_later_sentence():
    with pytest.raises(CompsuiteError, match="the least that would do is chars=50"):
        compsuite.compress("The harbour board has not raised its mooring fees. Good.", "chars=25")


def test_a_list_stays_whole_with_its_lead_in_and_a_heading_with_its_text():
    opening, items = (
        "The cream treats dry skin.",
        "Ask a doctor first if:\n1. You are pregnant.\n2. The skin is broken.",
    )
    last = "Nobody may keep a tube of it in a warm or a damp room for longer than a year or two."
    text = f"{opening}\n\n{items}\n\n# Cream and skin\n\n{last}"
    assert compsuite.compress(text, "words=15", whole=True) == opening
    assert compsuite.compress(text, "words=23", whole=True) == f"{opening}\n\n{items}"


def test_a_pronoun_is_not_parted_from_the_sentence_that_it_points_to():
    source = "Ann Lee runs the mill. Her rival is a man from the next valley called Tom Hale. He is rich."
    assert compsuite.compress(source, "words=9", whole=True) == "Ann Lee runs the mill."


@pytest.mark.parametrize("system", ["compact", "lead", "random"])
def test_a_sentence_never_runs_on_into_the_next(system):
    first = "The team, led by Amara Okafor, has not yet tested it in cold weather."
    line = f"{first} Two manufacturers have already asked for samples of it."
    for limit in range(10, 22):
        [found] = compsuite.compress_lines([line], f"tokens={limit}", system, guards="basic")
        assert found.spans[0][0] > len(first) or any(start < len(first) <= end for start, end in found.spans)


def test_what_cannot_be_shortened_whole_is_refused_or_comes_back(cli):
    with pytest.raises(CompsuiteError, match="up to 200,000 characters"):
        compsuite.compress_lines(itertools.repeat("It rained."), "words=9", whole=True)
    with pytest.raises(CompsuiteError, match="leave out --whole"):
        compsuite.compress("1\n00:00:01,000 --> 00:00:02,000\nHello.", "words=9", whole=True)
    text = "Nobody came here.\n\nNothing was sold."
    code, out, error = cli("compress", text, "--whole", "--budget", "words=2")
    assert (code, out) == (1, text + "\n")
    assert "the least that would do is words=3" in error
