"""A line's tokens with their places, split as the Google corpus splits them, and with no model to load.

A token is a run of characters between spaces or dashes, less the marks at its two ends and a clitic. So
numbers, hyphenated words, addresses and emoji are never cut.
"""

from collections.abc import Iterator
from typing import NamedTuple

import regex

OPENERS = "([{“‘„«‹\"'"
CLOSERS = ")]}”’“»›\"'"
STOPS, PAUSES = ".!?…", ",;:"
_CLITICS = r"n['’ʼ]t|['’ʼ](?:s|re|ve|ll|d|m)"

_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")
_JOINING_DASH = regex.compile(r"(?<=[\p{L}\p{M}])(?:—|--)(?=[\p{L}\p{N}“‘\"])|(?<=\p{N})(?:—|--)(?=\p{L})")
_LEADING = regex.compile(rf"(?:[{regex.escape(OPENERS)}¿¡]|[$£€¥](?=\d))(?![\p{{M}}\u200d]|$)")
_TRAILING = regex.compile(rf"(?r)(?:\.\.+|[{regex.escape(CLOSERS + STOPS + PAUSES)}%])")
_ENDS_IN_CLITIC = regex.compile(rf"(?ri)(?<=[\p{{L}}\p{{N}}.])(?:{_CLITICS})")
_ABBREVIATION = regex.compile(
    r"(?:\p{L}\.){2,}|\p{Lu}\.|Ph\.D\.|(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Gov|Sen|Rep|Gen|Col|Lt|Sgt|Capt|Rev|Jr|Sr|Inc|Corp"
    r"|Co|Ltd|Bros|Dept|Ave|Jan|Feb|Aug|Sept|Oct|Nov|Dec|Calif|Fla|Fig|Vol|vs|v|approx|al|cf|pp?)\."
)
_SET_APART = regex.compile(rf"(?i){_CLITICS}|''")
_NUMBER_SIGN = regex.compile(r"No\.\s*\d")


class Token(NamedTuple):
    text: str
    start: int
    end: int


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def is_token(chunk: str) -> bool:
    """Whether it is a clitic or a quote that a tokeniser has set apart already."""
    return bool(_SET_APART.fullmatch(chunk))


def locate_tokens(line: str) -> list[Token]:
    spans: list[tuple[int, int]] = []
    for chunk in _CHUNK.finditer(line):
        start = chunk.start()
        for dash in _JOINING_DASH.finditer(line, *chunk.span()) if "://" not in chunk[0] else ():
            spans += _split(line, start, dash.start())
            start = dash.end()
        spans += _split(line, start, chunk.end())
    return [Token(line[start:end], start, end) for start, end in spans]


def _split(line: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while mark := _LEADING.match(line, start, end):
        yield mark.span()
        start = mark.end()
    tail = []
    while (mark := _TRAILING.match(line, start + 1, end)) and not _is_abbreviation(line, start, end):
        tail.append(mark.span())
        end = mark.start()
    if (clitic := _ENDS_IN_CLITIC.match(line, start, end)) and clitic.start() > start:
        tail.append(clitic.span())
        end = clitic.start()
    yield start, end
    yield from reversed(tail)


def _is_abbreviation(line: str, start: int, end: int) -> bool:
    numbers = end - start == len("No.") and _NUMBER_SIGN.match(line, start)
    return bool(numbers or _ABBREVIATION.fullmatch(line, start, end))
