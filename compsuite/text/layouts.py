"""What is shortened as one text: a line, a paragraph or a subtitle's cue."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from compsuite.errors import CompsuiteError, describe

FORMATS = ("text", "srt", "vtt")
MAX_SUBTITLE_LINES = 500_000
_TIME = r"\d+:\d\d(?::\d\d)?[,.]\d+"
_TIMES = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_OPENS_AN_ITEM = re.compile(r"\s*(?:[-*•#>]+|\d+[.)]|\([a-z\d]+\))\s")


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
    """A blank line ends a paragraph, and an item of a list begins one."""
    first, held = 0, list[str]()
    for number, line in chain(lines, [(0, "")]):
        is_text = isinstance(line, str) and bool(line.strip())
        if held and (not is_text or _OPENS_AN_ITEM.match(line)):
            yield Piece(first, " ".join(held))
            held = []
        if is_text:
            first = first if held else number
            held.append(line.strip())
        elif number:
            yield Piece(number, line)


def _cues(text: str, format: str) -> list[tuple[str, float]]:
    """Each cue's text and seconds."""
    try:
        if format == "srt":
            import srt

            return [(cue.content, (cue.end - cue.start).total_seconds()) for cue in srt.parse(text)]
        import webvtt

        return [
            (cue.raw_text, _seconds(cue.end) - _seconds(cue.start))
            for cue in webvtt.from_string(text.lstrip()).captions
        ]
    except Exception as error:
        raise CompsuiteError(
            f"cannot read the input as {format} ({describe(error)[:200]}); correct it"
        ) from error


def _seconds(time: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))


def _subtitles(lines: list[str], format: str) -> Iterator[Piece]:
    """The libraries only read. Each cue is found again in the input, so that all else comes back as it was."""
    if len(lines) > MAX_SUBTITLE_LINES:
        raise CompsuiteError(
            f"subtitles may have {MAX_SUBTITLE_LINES:,} lines, and these have more; split the file"
        )
    cues = [
        (text.strip().split("\n\n")[0].split("\n"), seconds)
        for text, seconds in _cues("\n".join(lines), format)
    ]
    waiting, at = [cue for cue in reversed(cues) if cue[0] != [""]], 0
    while at < len(lines):
        own, seconds = waiting[-1] if waiting and at and "-->" in lines[at - 1] else ([], 0.0)
        found = lines[at : at + len(own)]
        if own and list(map(str.strip, found)) == list(map(str.strip, own)):
            yield Piece(at + 1, "\n".join(found), seconds)
            at += len(waiting.pop()[0])
        else:
            yield Piece(at + 1, lines[at], fixed=True)
            at += 1
    if waiting:
        raise CompsuiteError(f"the cue {waiting[-1][0][0][:50]!r} is not right under its times; put it there")
