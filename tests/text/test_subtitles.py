"""SRT and WebVTT files, as people write them."""

import io
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.text.subtitles import check_nothing_lost

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CUES = [
    "Well, I really think that we should leave\nthe old harbour before the storm arrives.",
    "<i>The ferry has been waiting out there since noon.</i>",
    "- Did you sell the old boat to him?\n- No, I kept it in the shed.",
    "42",
]


def srt(count):
    times = (
        f"00:{k // 20:02}:{3 * (k % 20):02},000 --> 00:{k // 20:02}:{3 * (k % 20) + 2:02},050"
        for k in range(count)
    )
    return "".join(f"{k + 7}\n{time}\n{CUES[k % 4]}\n\n" for k, time in enumerate(times))


def blocks(text):
    return [(*block.split("\n", 2),) for block in text.strip().split("\n\n")]


@pytest.mark.parametrize(
    ("count", "budget", "limit"), [(40, "cps=17", 34), (4, "chars=42", 42), (4, "rate=0.7", 70)]
)
def test_subtitles_come_back_with_their_numbers_and_times(count, budget, limit):
    found = blocks(compsuite.compress(srt(count), budget, force=True))
    assert [block[:2] for block in found] == [block[:2] for block in blocks(srt(count))]
    for *_, text in found:
        assert 0 < len(re.sub("</?i>", "", text) if "cps" in budget else text) <= limit
        assert text.count("<i>") == text.count("</i>")
    assert found[1][2].startswith("<i>")


def test_all_of_a_webvtt_file_but_its_cues_text_stays():
    text = "WEBVTT - a title\n\nNOTE this is really just a note\n\nfirst\n00:01.000 --> 00:03.000 align:start\n{}\n"
    cue = "<v Ann>Well, I really love the harbour."
    assert compsuite.compress(text.format(cue), "cps=11") == text.format("<v Ann>I love the harbour.")


def test_subtitles_as_they_are_saved_and_the_wrong_format(cli, monkeypatch):
    def piped(text, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("compress", *flags)

    clean = piped(srt(4))
    assert piped("\ufeff" + srt(4).replace("\n", "\r\n"), "--format", "SRT") == clean
    assert piped("\n" + srt(4))[1] == "\n" + clean[1]
    assert "plainly srt" in piped(srt(4), "--format", "text")[2]
    assert "cannot read the input as vtt" in piped("It rained.", "--format", "vtt")[2]
    assert "is for subtitles" in piped("It rained.", "--budget", "cps=17")[2]
    code, out, _ = piped(srt(1), "--budget", "cps=5", "--strict")
    assert (code, out) == (1, srt(1))


def test_an_impossible_speed_is_refused():
    with pytest.raises(CompsuiteError, match="as in cps=17"):
        compsuite.compress(srt(1), "cps=0")


T, U, LONG = (
    "00:00:01,000 --> 00:00:03,000",
    "00:00:04,000 --> 00:00:06,000",
    "Well, the ferry left the harbour at noon on Friday.",
)


@pytest.mark.parametrize(
    "text",
    [
        f"1\n{T}\n2\n{U}\n{LONG}\n",
        f"1\n{T}\n{LONG}\n\ufeff1\n{U}\n{LONG}",
        f"{T}\n{LONG}\n\n{U}\n\n{LONG}\n",
        f"WEBVTT\n\n{T}\n \n{LONG}\n\nNOTE well, a note\n\nname\n{U}\n{LONG}\n".replace(",0", ".0"),
    ],
)
def test_carelessly_laid_out_cues_are_all_shortened_and_nothing_else_changes(text):
    assert compsuite.compress(text, "cps=17", force=True) == text.replace(
        LONG, compsuite.compress(LONG, "chars=34", force=True)
    )


def test_bad_times_are_refused_by_line_and_a_cue_that_fails_comes_back():
    with pytest.raises(CompsuiteError, match="line 6: cannot read its times"):
        compsuite.compress(f"1\n{T}\n{LONG}\n\n2\n{U[:12]} -> 7\n{LONG}")
    command = [sys.executable, "-m", "compsuite", "compress", "--budget", "cps=17"]
    given = f"1\n{T}\nThe café shut.\n\n2\n{U[:12]} --> {U[:12]}\n{LONG}\n".encode("cp1252")
    done = subprocess.run(command, input=given, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, given, 2)


def case(name):
    return (Path(__file__).with_name("subtitles") / name).read_text(encoding="utf-8")


def printed(text, budget="cps=17", **options):
    return "\n".join(line.text for line in compsuite.compress_lines(text, budget, **options))


@pytest.mark.parametrize(
    ("name", "budget", "gone"),
    [
        ("title.srt", "chars=25", [", which was built in 1850,", " on Monday"]),
        ("arrow.srt", "chars=25", [" on Monday"]),
        ("note.vtt", "chars=25", [" on Monday"]),
        ("no-hours.srt", "cps=17", []),
        ("text-like-times.srt", "cps=17", [", as it happens,", " early this morning"]),
        ("entity-length.vtt", "cps=17", []),
        ("capitals-dash-lost.srt", "cps=17", [" BEFORE DINNER"]),
        ("speaker-label-lost.srt", "cps=19", [" at noon", "Well, "]),
        ("line-break-lost.srt", "cps=17", ["old "]),
    ],
)
def test_a_file_loses_just_these_words(name, budget, gone):
    expected = re.sub("|".join(gone) or "^$", "", case(name))
    assert compsuite.compress(case(name), budget, strict=True) == expected
    assert printed(iter(case(name).split("\n")), budget) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("negative.srt", "line 2: cannot read its times"),
        ("rolling-captions.vtt", "line 7: these are rolling"),
    ],
)
@pytest.mark.parametrize("budget", ["chars=25", "cps=17"])
def test_a_file_that_cannot_be_read_is_refused_by_line(name, message, budget):
    with pytest.raises(CompsuiteError, match=message):
        next(compsuite.compress_lines(case(name), budget))


def test_a_stream_is_refused_if_its_title_was_cut_as_text():
    lines = [LONG, "", "1", T, "Hello."]
    assert printed(lines, "chars=40") == "\n".join(lines)
    with pytest.raises(CompsuiteError, match=r"line 4: subtitles begin here.* --format srt"):
        printed(iter(lines), "chars=40")


def test_fractions_are_decimal_and_a_message_names_its_cue():
    errors = [
        line.error for line in compsuite.compress_lines(case("short-fractions.srt"), "cps=17") if line.error
    ]
    assert errors == ["cue 2: no faithful output fits the budget; the least that would do is cps=20"]
    with pytest.warns(UserWarning, match="line 7: cue 2: the .* guard"):
        compsuite.compress(case("short-fractions.srt"), "cps=17", force=True)


@pytest.mark.parametrize("options", [{}, {"force": True}, {"guards": "basic"}])
def test_a_negation_with_a_character_reference_stays(options):
    found = printed(case("entity-negation.vtt"), **options)
    assert "didn&apos;t sell" in found
    assert "don&#39;t want" in found


def test_a_fragment_fails_or_keeps_words_that_fit():
    source = case("fragment-one-word.srt")
    assert printed(source, "cps=15") == source
    assert "out with a paper map" in printed(source, "cps=15", force=True)


@pytest.mark.parametrize(
    "speaker", ["-", "- ", "–", "DOCTOR: ", "Dr. Lee: ", "MAN 2: ", "[Ann] ", ">> ", "&gt;&gt; "]
)
@pytest.mark.parametrize("first", ["Did it sink?", "It is gone"])
def test_whatever_marks_a_speaker_stays(speaker, first):
    cue = f"1\n{T}\n{speaker}{first}\n{speaker}{{}}THE FERRY SANK."
    limit = len(f"{speaker}{first}\n{speaker}THE FERRY SANK.".replace("&gt;", ">"))
    assert compsuite.compress(cue.format("WELL, "), f"chars={limit}") == cue.format("")


def test_a_line_end_stays_wherever_the_deletion_falls():
    source = "Well, the mayor, who is 61, opened a new bridge on Monday. It rained. The old mill closed."
    for at in (found.start() for found in re.finditer(" ", source)):
        cue = f"{source[:at]}\n{source[at + 1 :]}"
        for limit in (45, 65):
            [line] = list(compsuite.compress_lines([T, *cue.split("\n")], f"chars={limit}"))[1:]
            sides = {place < at for a, b in line.spans for place in range(a, b) if cue[place].isalnum()}
            assert line.text.count("\n") == len(sides) - 1


@pytest.mark.parametrize("word", ["NOTE", "STYLE", "REGION"])
@pytest.mark.parametrize("header", ["1", "WEBVTT\n"])
@pytest.mark.parametrize("above", ["", "Sit down.\n"])
def test_a_line_of_a_cue_that_begins_as_a_block_does_is_under_the_cues_limit(word, header, above):
    top = f"{header}\n{T if header == '1' else T.replace(',', '.')}\n"
    output = compsuite.compress(
        f"{top}{above}{word} THAT THE FERRY LEFT THE HARBOUR AT NOON.", "chars=25", force=True
    )
    assert 0 < len(output.removeprefix(top)) <= 25


def test_only_webvtt_has_blocks():
    note = "NOTE the ferry left on Monday"
    assert printed(f"WEBVTT\n\n{note}", "chars=9") == f"WEBVTT\n\n{note}"
    with pytest.raises(CompsuiteError, match="no line of times"):
        printed(note, format="srt")


def test_text_below_a_blank_line_is_left_and_named():
    lines = list(compsuite.compress_lines(f"1\n{T}\nHello.\n\n{LONG}", "cps=17"))
    assert (lines[-1].text, lines[-1].warnings) == (LONG, ("it is in no cue, so it is left as it is",))


def test_the_check_before_printing_sees_a_lost_time_cue_or_note():
    source = case("note.vtt").split("\n")
    check_nothing_lost(source, [line.replace(" old", "") for line in source], "vtt")
    for lost in (2, 3, 5):
        with pytest.raises(CompsuiteError):
            check_nothing_lost(source, source[:lost] + source[lost + 1 :], "vtt")


SLIPS = [
    *(("-->", arrow) for arrow in ("--", "->", "—>", "=>", "-- >", "", "to", ">")),
    *(
        (" --> ", "-->"),
        ("00:", ""),
        ("00:", "0:"),
        ("00:", "-1:"),
        ("00:", "OO:"),
        ("00:", "00;"),
        (":", "."),
    ),
    *(
        (",", "."),
        (".", ","),
        (",", ":"),
        ("250", "25"),
        ("250", "2500"),
        (",250", ""),
        ("750", "750 X1:4 Y1:9"),
    ),
]


def slipped_file(draw):
    """The lines, those that must come back as they are, and a name that each cue must keep."""
    is_vtt = draw.random() < 0.5
    fixed = ["WEBVTT"] if is_vtt else draw.choice([[], [], [LONG]])
    lines, names = [*fixed, *[""] * len(fixed)], []
    for number in range(1, draw.randint(2, 5)):
        times = f"00:00:{4 * number:02},250 --> 00:00:{4 * number + 1:02},750".replace(",", ".,"[not is_vtt])
        if draw.random() < 0.3:
            times = times.replace(*draw.choice(SLIPS), draw.choice([1, 2]))
        above = [str(number)] if draw.random() < 0.8 else []
        names.append(f"Zed{number}")
        text = draw.choice(
            ["Well, {} resigned on Monday.", "{}, who is 61,\nresigned.", "10:30 -> 11:15 suits {}."]
        )
        gaps = [[""], [""], [""], [], [" "], ["", ""]]
        lines += [*above, times, *text.format(names[-1]).split("\n"), *draw.choice(gaps)]
        fixed += [*above, times]
        if is_vtt and draw.random() < 0.3:
            fixed.append(f"NOTE well, the old scene {number} was cut on Monday")
            lines += ["", fixed[-1], *draw.choice(gaps)]
    return lines, fixed, names


def test_no_slip_loses_a_time_a_cue_or_a_note():
    draw, shortened = random.Random(0), 0
    for _ in range(250):
        lines, fixed, names = slipped_file(draw)
        budget, force = draw.choice(["cps=17", "chars=25", "free"]), draw.random() < 0.5
        try:
            output = printed(lines, budget, force=force)
        except CompsuiteError as error:
            assert re.match(r"line \d+: cannot read its times", str(error)), lines  # noqa: PT017
            continue
        rest = iter(output.split("\n"))
        assert all(line in rest for line in fixed), lines
        assert all(name in output for name in names) or force, lines
        assert len(list(filter(str.strip, output.split("\n")))) >= len(fixed) + len(names), lines
        shortened += output != "\n".join(lines)
    assert shortened > 120
