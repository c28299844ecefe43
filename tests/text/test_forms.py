"""Subtitles, markup, dialogue and the marks that once led the splitting astray."""

import io
import re
import subprocess
import sys

import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.text.line import small_parser
from compsuite.text.sentences import line_tokens, sentences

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
    ("count", "budget", "limit"), [(1000, "cps=17", 34), (4, "chars=42", 42), (4, "rate=0.7", 70)]
)
def test_subtitles_come_back_with_their_numbers_and_times(count, budget, limit):
    found = blocks(compsuite.compress(srt(count), budget))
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


def outputs(line):
    for guards in ("full", "basic"):
        yield compsuite.compress(line, guards=guards)
        for limit in range(22, len(line), 5):
            for system in ("compact", "random"):
                yield next(compsuite.compress_lines([line], f"chars={limit}", system, guards=guards)).text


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
    return [line[own[0].start : own[-1].end] for own in sentences(line_tokens(line, small_parser().knows))]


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


def test_a_stray_carriage_return_makes_no_line_of_its_own(tmp_path):
    text = "The ferry left\rthe harbour .\nThe mill closed .\n"
    assert compsuite.compress(text, "chars=30").count("\n") == 2
    (tmp_path / "in.txt").write_bytes(text.encode())
    rows = "The ferry left the harbour at noon .\tThe ferry left .\nThe mill closed last spring .\tThe mill closed .\n"
    (tmp_path / "pairs.tsv").write_text("source\treference\n" + rows)
    run = compsuite.score(tmp_path / "pairs.tsv", tmp_path / "in.txt", parser="none")
    assert list(run.outputs["text"]) == ["The ferry left the harbour .", "The mill closed ."]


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
    assert compsuite.compress(text, "cps=17") == text.replace(LONG, compsuite.compress(LONG, "chars=34"))


def test_bad_times_are_refused_by_line_and_a_cue_that_fails_comes_back():
    with pytest.raises(CompsuiteError, match="line 6: cannot read its times"):
        compsuite.compress(f"1\n{T}\n{LONG}\n\n2\n{U[:12]} -> 7\n{LONG}")
    command = [sys.executable, "-m", "compsuite", "compress", "--budget", "cps=17"]
    given = f"1\n{T}\nThe café shut.\n\n2\n{U[:12]} --> {U[:12]}\n{LONG}\n".encode("cp1252")
    done = subprocess.run(command, input=given, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, given, 2)


def test_a_dash_with_no_space_stays_with_its_speaker():
    assert "? -No" in compsuite.compress("-Did you sell the old boat? -No, I kept it in the shed.")
