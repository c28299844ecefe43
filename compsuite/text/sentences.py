"""From a line to its tokens and sentences."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from compsuite.text.marks import paired_marks
from compsuite.text.markup import decode_references, is_markup, markup_role, markup_tokens
from compsuite.tokens.treebank import CLOSERS, OPENERS, STOPS, Token, locate_tokens

DASHES = "-‐–—"
# The short forms that are also words, or common in news, and so cannot be told by being unknown.
_SHORT_FORMS = frozenset(
    "Adm Amb App Art Atty Aug Brig Ch Chap Cllr Cmdr Comm Const Cpl Det Eq Esq Est Ex Fr Ft Hon Insp Maj "
    "Messrs Mme Msgr No Nos Op Par Para Pres Pt Pvt Ref Reg Reps Rs Rt Sec Sect Sens Sep Ste Supt Univ".split()
)
_SHORT = regex.compile(r"\p{Lu}\p{Ll}{1,4}")
_SPEAKER = regex.compile(
    rf"(?:[{DASHES}•*>#]+ |\d\d? [.)] )?"
    r"(?:\p{Lu}\S* (?:[\p{Lu}\d#]\S* ){0,2}(?:\( [^()]+\) )?: |\[ [^][]+\] |\( [^()]+\) )?"
)
_OPENS_A_SENTENCE = frozenset(
    "A An And As At But Do He Her His How I If In It Its My No On Our She So That The Their Then There "
    "These They This We What When Where Who Why Yes You Your".split()
)


def line_tokens(line: str, knows: Callable[[str], bool]) -> list[Token]:
    """Split a line into tokens. `knows` says whether a word is common.

    A short name that is not common is an abbreviation if a stop and a name follow it, and keeps the stop.
    """
    if "&" in line and (plain := decode_references(line))[0] != line:
        text, places = plain
        return [Token(token.text, places[token.start], places[token.end]) for token in _tokens(text, knows)]
    return _tokens(line, knows)


def _tokens(line: str, knows: Callable[[str], bool]) -> list[Token]:
    marked, rest = markup_tokens(line)
    tokens: list[Token] = []
    found = sorted([*marked, *locate_tokens(rest)], key=lambda token: token.start)
    for token, following in zip(found, [*(each.text for each in found[1:]), ""]):
        word = tokens[-1] if token.text == "." and tokens and tokens[-1].end == token.start else None
        if (
            word
            and following[:1].isalnum()
            and following not in _OPENS_A_SENTENCE
            and _is_abbreviation(word.text, following, knows)
        ):
            tokens[-1] = Token(word.text + ".", word.start, token.end)
        else:
            tokens.append(token)
    return tokens


def _is_abbreviation(word: str, following: str, knows: Callable[[str], bool]) -> bool:
    if word in _SHORT_FORMS:
        return word != "No" or following[0].isdigit()
    return bool(_SHORT.fullmatch(word)) and not knows(word)


def sentences(text: str, tokens: Sequence[Token], breaks: Sequence[int] = ()) -> Iterator[Sequence[Token]]:
    """Split tokens into sentences. None runs across one of the `breaks`, or into another speaker's line."""
    starts = [token.start for token in tokens]
    cuts = {bisect_left(starts, place) for place in breaks}
    for at in range(1, len(tokens)) if "\n" in text and not breaks else ():
        if "\n" in text[tokens[at - 1].end : tokens[at].start] and speaker_tokens(tokens[at : at + 12]):
            cuts.add(at)
    # Tags that span two speakers' lines would be parted from their ends.
    spanned = (
        {at for a, b in paired_marks(tokens) for at in range(a + 1, b + 1)} if cuts and not breaks else ()
    )
    for start, end in pairwise(sorted({0, *cuts.difference(spanned), len(tokens)})):
        yield from _split_at_stops(tokens[start:end])


def speaker_tokens(tokens: Sequence[Token]) -> list[int]:
    """Return the opening tokens that say who speaks: a dash, a bullet or a number, `>>`, "ANN:" or "[Ann]"."""
    said = [at for at, token in enumerate(tokens[:12]) if not is_markup(token.text)]
    found = _SPEAKER.match("".join(f"{tokens[at].text} " for at in said))
    count = found[0].count(" ") if found else 0
    return said[:count] if count < len(said) else []


def _split_at_stops(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Split at each stop that a space and a capital follow, but never inside brackets, quotes or tags."""
    changes = [0] * len(tokens)
    for opening, closing in paired_marks(tokens):
        changes[opening] += 1
        changes[closing] -= 1
    start, stopped = 0, False
    for index, (token, depth) in enumerate(zip(tokens[:-1], accumulate(changes))):
        is_item = index == 1 and tokens[0].text.isdecimal() and len(tokens[0].text) < 3
        stopped = (not token.text.strip(STOPS) and not is_item) or (stopped and is_closing_mark(token.text))
        if (
            stopped
            and not depth
            and token.end < tokens[index + 1].start
            and _may_begin(tokens[index + 1 : index + 3])
        ):
            yield tokens[start : index + 1]
            start, stopped = index + 1, False
    yield tokens[start:]


def is_closing_mark(word: str) -> bool:
    return not word.strip(CLOSERS) or (is_markup(word) and markup_role(word)[2])


def _may_begin(tokens: Sequence[Token]) -> bool:
    """Whether a sentence can begin with these tokens. A speaker's dash may come first."""
    text = " ".join(token.text for token in tokens).lstrip(DASHES + "> ")
    opens = text[:1] in OPENERS + "`" or (is_markup(tokens[0].text) and markup_role(tokens[0].text)[1])
    return bool(text) and (opens or (text[0].isalnum() and not text[0].islower()))
