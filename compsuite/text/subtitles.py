"""SRT and WebVTT files, as cues and all that lies between them. A slip is read as it was meant, or refused by line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from compsuite.core.errors import CompsuiteError
from compsuite.text.markup import visible_text

MAX_LINES = 500_000
_STAMP = r"(?:(\d{1,4}):)?(\d{1,4}):(\d{1,2})(?:[.,](\d{1,9})|:(\d{3}))?"
_TIMES = re.compile(rf"[\s\ufeff]*{_STAMP}\s*([-–—=]+ ?>?|→)\s*{_STAMP}(?:\s+[A-Za-z]\w*:\S+)*\s*")
_EXACT_STAMP = re.compile(r"\d:\w\w?[:.]\w\w?[.,:]\d|\d:\d\d[.,]\d{3}")
_ARROW = re.compile(r"[-–—=] ?>|→")
_NUMBER = re.compile(r"[\s\ufeff]*\d+\s*")
_BLOCK = re.compile(r"\ufeff?(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")


@dataclass(frozen=True)
class Cue:
    """One subtitle. `lines` has the places of its text in the file, and `times` that of its line of times."""

    name: str
    times: int
    start: Fraction
    end: Fraction
    lines: range


def looks_like_times(line: str) -> bool:
    """Whether a line is meant as a cue's times, readable or not. "10:30 -> 11:15 is the slot" is not."""
    if found := _TIMES.fullmatch(line):
        return ("->" in found[6] and bool(found[1] or "-->" in found[6])) or bool(_EXACT_STAMP.search(line))
    bare = visible_text(line)
    stamps = len(_EXACT_STAMP.findall(bare))
    has_words = bool(re.search(r"[^\W\d]{2}", bare))
    is_first = bool(re.match(r"[\W\d]*\d:\d", bare))
    return bool(
        stamps and ((_ARROW.search(bare) and (is_first or not has_words)) or (stamps > 1 and not has_words))
    )


def read_cues(lines: Sequence[str], format: str) -> list[Cue]:
    if len(lines) > MAX_LINES:
        raise CompsuiteError(f"subtitles may have {MAX_LINES:,} lines, and these have more; split the file")
    timed = _timed_lines(lines, format)
    if not timed and not (format == "vtt" and any(map(_BLOCK.match, lines))):
        raise CompsuiteError(
            f"cannot read the input as {format}: it has no line of times; leave out --format"
        )
    cues = []
    for count, (at, end) in enumerate(pairwise([*timed, len(lines)]), 1):
        found = _TIMES.fullmatch(lines[at])
        assert found
        above = lines[at - 1].strip("\ufeff \t") if at else ""
        is_name = above.isdecimal() or (format == "vtt" and above and at > 1 and not lines[at - 2].strip())
        start, stop = _seconds(*found.groups()[:5]), _seconds(*found.groups()[6:])
        cues.append(Cue(above if is_name else str(count), at, start, stop, _text(lines, at, end, format)))
    return cues


def _seconds(
    hours: str | None, minutes: str, seconds: str, decimals: str | None, millis: str | None
) -> Fraction:
    return 3600 * int(hours or 0) + 60 * int(minutes) + Fraction(f"{seconds}.{decimals or millis or 0}")


def _timed_lines(lines: Sequence[str], format: str) -> list[int]:
    """Return the places of the lines of times. A line in a cue's text must look more like one to count."""
    timed: list[int] = []
    in_note = False
    for at, line in enumerate(lines):
        above, higher = (lines[at - back] if at >= back else "" for back in (1, 2))
        opens_a_block = format == "vtt" and not above.strip() and bool(_BLOCK.match(line))
        in_note = opens_a_block or (in_note and bool(line.strip()))
        is_text = bool(timed) and timed[-1] == at - 1
        is_numbered = (
            bool(_NUMBER.fullmatch(above)) and not higher.strip() and (not timed or timed[-1] < at - 2)
        )
        may_begin = not is_text and (
            is_numbered or not above.strip() or (format == "vtt" and not higher.strip())
        )
        if _TIMES.fullmatch(line) and (_EXACT_STAMP.search(line) or (may_begin and looks_like_times(line))):
            timed.append(at)
            in_note = False
        elif not in_note and (
            (looks_like_times(line) and not _TIMES.fullmatch(line))
            or (is_numbered and bool(timed) and bool(line.strip()) and not _NUMBER.fullmatch(line))
            or (may_begin and "-->" in line and not re.search(r"[^\W\d]{2}", line))
        ):
            example = "00:00:01,000 --> 00:00:03,500".replace(",", "," if format == "srt" else ".")
            raise CompsuiteError(
                f"line {at + 1}: cannot read its times as {format}; write them as in {example}"
            )
    return timed


def _text(lines: Sequence[str], times: int, end: int, format: str) -> range:
    """Return a cue's text: the first run of lines after its times, without the next cue's number or name."""
    if end < len(lines) and end - 1 > times:
        is_name = format == "vtt" and end - 2 > times and re.fullmatch(r"[\w-]+", lines[end - 1])
        if is_name or _NUMBER.fullmatch(lines[end - 1]):
            end -= 1
    first = times + 1
    while first < end and not lines[first].strip() and (lines[first] or format == "srt"):
        first += 1
    last = first
    while last < end and lines[last].strip():
        last += 1
    return range(first, last)


def refuse_rolling(lines: Sequence[str], cues: Sequence[Cue]) -> None:
    """Refuse rolling captions, in which a cue begins with the line that ended the one before."""
    texts = [[visible_text(lines[at]).strip() for at in cue.lines] for cue in cues]
    repeats = [
        (cue, len(text) > 1)
        for (before, said), (cue, text) in pairwise(zip(cues, texts))
        if said and text and text[0] == said[-1] and cue.start - before.end < Fraction(1, 10)
    ]
    if 2 * len(repeats) >= len(cues) and any(has_more for _, has_more in repeats):
        raise CompsuiteError(
            f"line {repeats[0][0].times + 1}: these are rolling captions, in which each cue repeats a line of the "
            "one before; convert them to plain cues first"
        )


def check_nothing_lost(source: Sequence[str], output: Sequence[str], format: str) -> None:
    """Refuse an output that, read as a file of its own, differs from the source in more than its cues' words."""

    def outline(lines: Sequence[str]) -> list[str | None]:
        found: list[str | None] = []
        done = 0
        for cue in (cue for cue in read_cues(lines, format) if cue.lines):
            found += [*lines[done : cue.lines.start], None]
            done = cue.lines.stop
        return [*found, *lines[done:]]

    if outline(source) != outline(output):
        raise CompsuiteError(
            "a shortened cue would be read as a number, a time or a note; put a blank line after each cue's text"
        )
