"""Cutting the input into pieces, each of which is shortened as one text: a line, a paragraph, a cue or all of it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice, pairwise

from compsuite.core.errors import CompsuiteError
from compsuite.text import subtitles
from compsuite.tokens.treebank import CLOSERS, STOPS

FORMATS = ("text", "srt", "vtt")
MAX_WHOLE = 200_000
_LOOK_AHEAD = 100
_OPENS_AN_ITEM = re.compile(r"\s*(?:[-*•#>]+|\d\d?[.)]|\([a-z\d]+\))\s")


@dataclass(frozen=True)
class Piece:
    """A text that has one limit. `number` is that of its first line, and no sentence runs across one of its `breaks`.

    A subtitle has its name in `cue`, and `seconds`. What lies between cues is `fixed`, and `is_stray` if it has words.
    """

    number: int
    text: str
    fixed: bool = False
    is_stray: bool = False
    cue: str | None = None
    seconds: Fraction | None = None
    is_whole: bool = False
    breaks: tuple[int, ...] = ()

    @property
    def is_cue(self) -> bool:
        return self.cue is not None


@dataclass(frozen=True)
class SubtitleFile:
    """All the lines of an input that holds subtitles. Those before `first` have already been shortened as text."""

    lines: Sequence[str]
    format: str
    first: int = 0

    def pieces(self) -> Iterator[Piece]:
        cues, done = subtitles.read_cues(self.lines, self.format), self.first
        subtitles.refuse_rolling(self.lines, cues)
        for cue in (cue for cue in cues if cue.lines):
            yield from self._between(done, cue.lines.start, cues)
            text, done = "\n".join(self.lines[at] for at in cue.lines), cue.lines.stop
            yield Piece(cue.lines.start + 1, text, cue=cue.name, seconds=cue.end - cue.start)
        yield from self._between(done, len(self.lines), cues)

    def _between(self, start: int, end: int, cues: Sequence[subtitles.Cue]) -> Iterator[Piece]:
        for at, line in enumerate(self.lines[start:end], start):
            is_late = self.format == "srt" and bool(cues) and at > cues[0].times
            is_stray = is_late and any(map(str.isalpha, line)) and not subtitles.looks_like_times(line)
            yield Piece(at + 1, line, fixed=True, is_stray=is_stray)


def pieces(
    lines: Iterable[str], format: str | None, paragraphs: bool, may_wait: bool
) -> Iterator[Piece | SubtitleFile]:
    """Yield the input's lines or paragraphs, or all of it as a subtitle file.

    Subtitles may begin below a title. With `may_wait` it reads ahead for them, and otherwise no line waits.
    """
    numbered = ((number, _bare(line, number)) for number, line in enumerate(lines, 1))
    ahead = list(islice(numbered, _LOOK_AHEAD if may_wait or format in ("srt", "vtt") else 0))
    seen = next(filter(None, (_format_of(line) for _, line in ahead)), None)
    if seen and format not in (None, seen):
        raise CompsuiteError(f"this input is plainly {seen}, and not {format}; leave out --format")
    passed: list[str] = []
    rest = chain(ahead, numbered)

    def prose() -> Iterator[tuple[int, str]]:
        nonlocal seen, rest
        for number, line in rest:
            if seen := _format_of(line):
                if format == "text" or number > _LOOK_AHEAD:
                    raise CompsuiteError(
                        f"line {number}: this is plainly {seen}, and not text; "
                        + ("leave out --format" if format else f"give --format {seen}, or remove the line")
                    )
                rest = chain([(number, line)], rest)
                return
            if number <= _LOOK_AHEAD:
                passed.append(str(line))
            yield number, line

    if not seen and format in (None, "text"):
        yield from _paragraphs(prose()) if paragraphs else (Piece(*each) for each in prose())
    if kind := seen or (format != "text" and format):
        more = (line for _, line in islice(rest, subtitles.MAX_LINES + 1))
        yield SubtitleFile([*passed, *map(str, more)], kind, len(passed))


def _format_of(line: str) -> str | None:
    if not isinstance(line, str):
        return None
    if re.match(r"\s*WEBVTT(?:\s|$)", line):
        return "vtt"
    return "srt" if ":" in line and len(line) < 500 and subtitles.looks_like_times(line) else None


def _bare(line: str, number: int) -> str:
    """The line without its line end or a byte order mark."""
    if not isinstance(line, str):  # that line fails alone
        return line
    line = line.removesuffix("\n").removesuffix("\r")
    return line.removeprefix("\ufeff") if number == 1 else line


def _paragraphs(lines: Iterable[tuple[int, str]]) -> Iterator[Piece]:
    """Join lines into paragraphs. A blank line or a heading ends one, and an item of a list begins one."""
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


def whole_text(parts: Iterable[Piece | SubtitleFile]) -> Piece:
    """Join all of the input into one piece, for `--whole`."""
    lines, size = [], 0
    for part in parts:
        if isinstance(part, SubtitleFile):
            raise CompsuiteError("subtitles are shortened cue by cue; leave out --whole")
        if not isinstance(part.text, str):
            raise CompsuiteError(f"line {part.number} is {type(part.text).__name__}, not str")
        lines.append(part.text)
        if (size := size + len(part.text) + 1) > MAX_WHOLE + 1:
            raise CompsuiteError(f"--whole takes up to {MAX_WHOLE:,} characters; shorten the text in parts")
    text = "\n".join(lines).rstrip()
    return Piece(1, text, is_whole=True, breaks=tuple(_breaks(text)))


def _breaks(text: str) -> Iterator[int]:
    """The line ends that end a sentence: all but those at which a paragraph was wrapped."""
    for block in re.finditer(r"(?m)(?:^.*\S.*\n?)+", text):
        lines = list(re.compile(".+").finditer(text, *block.span()))
        is_prose = block[0].rstrip().rstrip(CLOSERS).endswith(tuple(STOPS + ":"))
        width = max(len(line[0]) for line in lines)
        for line, below in pairwise(lines):
            is_full = is_prose and len(line[0]) >= 0.6 * width
            runs_on = below[0].lstrip()[:1].islower() or is_full
            if not runs_on or _OPENS_AN_ITEM.match(below[0]) or line[0].startswith("#"):
                yield line.end()
        yield block.end()
