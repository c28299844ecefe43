import re
from pathlib import Path

import pytest

import compsuite

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
# Each line is a sentence with its negation in <angle brackets> and its main verb, which is denied, in {braces}.
MARKED = Path(__file__).with_name("negated.txt").read_text(encoding="utf-8").splitlines()
CASES = [
    (re.sub("[<>{}]", "", line), re.search("<(.*)>", line).span(1), re.search("{(.*)}", line).span(1))
    for line in MARKED
]


def kept(line, span):
    return any(start <= span[0] and span[1] <= end for start, end in line.spans)


def results(budget, system="compact"):
    """Each output, and whether it has the negation and the verb. Their places are corrected for the marks."""
    for line, (_, (a, b), (c, d)) in zip(
        compsuite.compress_lines([c[0] for c in CASES], budget, system, force=True), CASES
    ):
        yield line, kept(line, (a - 1, b - 1)), kept(line, (c - 3, d - 3))


@pytest.mark.parametrize("budget", ["chars=30", "chars=50", "chars=70", "tokens=4", "tokens=8", "rate=0.5"])
@pytest.mark.parametrize("system", ["compact", "random"])
def test_no_negation_is_lost(system, budget):
    found = list(results(budget, system))
    assert len(found) >= 40
    assert any(verb for _, _, verb in found)
    assert [line.text for line, negation, verb in found if verb and not negation] == []


@pytest.mark.parametrize("budget", ["chars=70", "free"])
def test_the_main_verb_is_nearly_always_kept_with_its_negation(budget):
    found = [negation and verb for _, negation, verb in results(budget)]
    late = [ok for ok, (_, _, (start, _)) in zip(found, CASES) if start > 70]
    assert len(late) >= 20
    assert sum(found) >= 0.9 * len(found)
    assert sum(late) >= 0.9 * len(late)


def outputs(line):
    """What random choices make of a line at every limit, which only the guards can keep in shape."""
    for seed in range(4):
        for limit in range(8, len(line), 2):
            [result] = compsuite.compress_lines([line], f"chars={limit}", f"random:seed={seed}", force=True)
            yield result.text


@pytest.mark.parametrize(
    "whole",
    [
        "half a million",
        "quarter of a million",
        "two point five",
        "one in five",
        "3 out of 4",
        "$3.5 million",
        "1,200",
        "4 per cent",
        "two hundred and six",
        "12%",
        "state-of-the-art",
        "-7",
    ],
)
def test_numbers_and_hyphenated_words_stay_whole(whole):
    found = list(outputs(f"Buyers will recall {whole} from July's talks"))
    pieces = set(re.findall(r"[^\W_]+|[$%]", whole))
    assert {whole in text for text in found} == {True, False}
    assert all(whole in text or pieces.isdisjoint(re.findall(r"[^\W_]+|[$%]", text)) for text in found)


@pytest.mark.parametrize("marks", ["()", "[]", "“”", '""', "‘’", "«»"])
def test_brackets_and_quotes_stay_paired(marks):
    found = outputs(f"The coach called it {marks[0]}a very poor start{marks[1]} on Monday")
    assert {"".join(c for c in text if c in marks) for text in found} == {"", marks}


def test_keep_protects_a_word_or_a_phrase_in_any_case():
    line = "The museum reopened on Friday after two years of repairs, according to its director, Ana Ruiz."
    assert "Ruiz" not in compsuite.compress(line, "chars=50", force=True)
    assert "Ana Ruiz" in compsuite.compress(line, "chars=50", keep=["ana ruiz"], force=True)
    with pytest.raises(compsuite.CompsuiteError, match="words to keep do not fit"):
        compsuite.compress(line, "chars=5", keep=["museum"])


@pytest.mark.parametrize(
    "marked",
    [
        "The guard did <not>, according to Ann Lee, his lawyer, {open} the gate.",
        "The bank did <not>, as the Post, the Echo and the BBC reported, {accept} the bid.",
        "The firm will <not>, however, in the near future, {close} its mill.",
        "The mayor did <not>, on May 3, 2021, {sign} the deed.",
        "The drug has <not>, in trials on mice, rats and dogs, {reduced} deaths.",
        "The club has <not> (though fans, it seems, hoped so) {sold} its ground.",
        "The club has <not> — despite the talk — {sold} its ground.",
        "<Nobody> in Kent, Essex and Surrey {lost} power.",
        "The firm <shouldn't>'ve {sold} the list to brokers.",
        "The firm says it will <*not*> {sell} the list.",
        "The firm <won‘t> {sell} the list this week.",
        "The firm <doesnt> {sell} the list to brokers.",
    ],
)
def test_a_negation_reaches_its_verb_across_asides_and_in_any_spelling(marked):
    negation, verb = re.search("<(.*)>", marked)[1], re.search("{(.*)}", marked)[1]
    found = list(outputs(re.sub("[<>{}]", "", marked)))
    assert any(verb in text for text in found)
    assert [text for text in found if verb in text and negation not in text] == []
    if negation != "Nobody":
        assert [text for text in found if negation in text and verb not in text] == []


@pytest.mark.parametrize(
    ("line", "budget", "flaw"),
    [
        ("The company has not — despite the rumours — closed its Leeds factory.", "free", "— —"),
        ("The U.S. will not send Dr. Smith to Jan. 6 hearings in Washington.", "tokens=3", ".."),
        ("The senator has never released her tax returns.", "chars=40", "The has"),
        (
            "“We are very happy with the result,” the coach told reporters after the match.",
            "chars=55",
            "t the c",
        ),
    ],
)
def test_no_mark_or_article_is_stranded(line, budget, flaw):
    assert flaw not in compsuite.compress(line, budget, force=True)


def test_a_line_that_is_no_string_fails_alone():
    found = [
        (line.text, line.error) for line in compsuite.compress_lines([b"It rose.", "It fell."], "chars=9")
    ]
    assert found == [("", "it is bytes, not str"), ("It fell.", None)]
