"""What is shortened as one text: a line, a paragraph or a subtitle's cue."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from compsuite.core.errors import CompsuiteError

FORMATS = ("text", "srt", "vtt")
MAX_SUBTITLE_LINES = 500_000
# Loose, so that a line of times with a slip in it is refused, and never cut as text.
_TIMES = re.compile(r"\s*\d+:\d[\d:.,]*\s*[-–—]+ ?>\s*\d")
_OPENS_AN_ITEM = re.compile(r"\s*(?:[-*•#>]+|\d\d?[.)]|\([a-z\d]+\))\s")


class Piece(NamedTuple):
    """`number` is that of its first line. A cue has `seconds`, and what lies between cues is `fixed`."""

    number: int
    text: str
    seconds: float | None = None
    fixed: bool = False


def pieces(lines: Iterable[str], format: str | None, paragraphs: bool) -> Iterator[Piece]:
    """The first line that is neither blank nor a cue's number shows the format, so no line waits for the next."""
    numbered = ((n, _bare(line, n)) for n, line in enumerate(lines, 1))
    passed: list[str] = []
    for number, line in numbered:
        if isinstance(line, str) and not line.strip().strip("0123456789") and len(passed) < 10:
            passed.append(line)
            yield Piece(number, line, fixed=format in ("srt", "vtt"))
            continue
        seen = "vtt" if str(line).startswith("WEBVTT") else "srt" if _TIMES.match(str(line)) else "text"
        if seen != "text" and format not in (None, seen):
            raise CompsuiteError(f"this input is plainly {seen}, and not {format}; leave out --format")
        rest = chain([(number, line)], numbered)
        if (format or seen) != "text":
            whole = [*passed, *(text for _, (_, text) in zip(range(MAX_SUBTITLE_LINES + 1), rest))]
            yield from (piece for piece in _subtitles(whole, format or seen) if piece.number >= number)
        else:
            yield from _paragraphs(rest) if paragraphs else (Piece(*each) for each in rest)


def _bare(line: str, number: int) -> str:
    if not isinstance(line, str):  # that line fails alone
        return line
    return line.removeprefix("\ufeff" * (number == 1)).removesuffix("\n").removesuffix("\r")


def _paragraphs(lines: Iterable[tuple[int, str]]) -> Iterator[Piece]:
    """A blank line or a heading ends a paragraph, and an item of a list begins one."""
    first, held = 0, list[str]()
    for number, line in chain(lines, [(0, "")]):
        is_text = isinstance(line, str) and bool(line.strip())
        if held and (not is_text or _OPENS_AN_ITEM.match(line) or held[0].startswith("#")):
            yield Piece(first, re.sub(r"(?<=\w-)\n(?=\w)", "", "\n".join(held)).replace("\n", " "))
            held = []
        if is_text:
            first = first if held else number
            held.append(line.strip())
        elif number:
            yield Piece(number, line)


def _seconds(times: str, format: str, number: int) -> float:
    """How long a cue is shown."""
    try:
        if format == "srt":
            import srt

            [cue] = srt.parse(f"1\n{times.strip()}\ntext")
            return (cue.end - cue.start).total_seconds()
        import webvtt

        [caption] = webvtt.from_string(f"WEBVTT\n\n{times.strip()}\ntext").captions
        ends = zip(caption.start_time.to_tuple(), caption.end_time.to_tuple(), (3600, 60, 1, 0.001))
        return sum((end - start) * unit for start, end, unit in ends)
    except Exception as error:
        example = "00:00:01,000 --> 00:00:03,500".replace(",", "," if format == "srt" else ".")
        raise CompsuiteError(
            f"line {number}: cannot read its times as {format}; write them as in {example}"
        ) from error


def _subtitles(lines: list[str], format: str) -> Iterator[Piece]:
    """The libraries are given one cue at a time. Given a file, they drop or merge cues that are carelessly laid out."""
    if len(lines) > MAX_SUBTITLE_LINES:
        raise CompsuiteError(
            f"subtitles may have {MAX_SUBTITLE_LINES:,} lines, and these have more; split the file"
        )
    timed = {at: _seconds(line, format, at + 1) for at, line in enumerate(lines) if _TIMES.match(line)}
    if not timed and not any(line.startswith("WEBVTT") for line in lines):
        raise CompsuiteError(
            f"cannot read the input as {format}: it has no line of times; leave out --format"
        )
    done = 0
    for at, end in pairwise([*timed, len(lines)]):
        if end < len(lines) and lines[end - 1].strip("\ufeff \t").isdecimal():
            end -= 1
        if format == "vtt" and "" in lines[at:end]:  # a note or the next cue's name may follow
            end = lines.index("", at)
        if own := [place for place in range(at + 1, end) if lines[place].strip()]:
            yield from (Piece(place + 1, lines[place], fixed=True) for place in range(done, own[0]))
            done = own[-1] + 1
            yield Piece(own[0] + 1, "\n".join(lines[own[0] : done]), timed[at])
    yield from (Piece(place + 1, lines[place], fixed=True) for place in range(done, len(lines)))
