"""Stretches of a line that are each one token: tags, emphasis, code, Treebank quotes and a speaker's dash."""

import html

import regex

from compsuite.tokens.treebank import Token

TAG = r"</?[A-Za-z][\w.:-]{0,50}(?:\s[^<>]{0,500})?/?>|<[\d:.]{9,12}>|\{\\[^{}]{1,200}\}"
_EMPHASIS = r"\*{1,3}|_{1,3}|~~"
# A dash before a word is a speaker's at the start of a line or a sentence, and elsewhere before a capital.
_SPEAKER = (
    r"(?<=(?:^|[\n>}]|[.!?…] ) *)(?:[-‐–—](?=[\p{L}\"'“‘¿¡(\[<.…])|>>+)|(?<!\S)[-‐–—](?=\p{Lu}\p{Ll}|I\b)"
)
_WHOLE = regex.compile(rf"{TAG}|{_SPEAKER}|``|''(?!\w)|(?<![\w`])`[^`\s](?:[^`]{{0,500}}[^`\s])?`(?![\w`])")
_TAG, _REFERENCE = regex.compile(TAG), regex.compile(r"&(?:#\d{1,7}|#[xX]\p{AHex}{1,6}|[A-Za-z]\w{1,30});")
_EMPHASISED = regex.compile(
    rf"(?s)(?<![\w*~])({_EMPHASIS})(?=[^\s*_~]).{{1,2000}}?(?<=[^\s*_~])(\1)(?![\w*~])"
)
_MARKUP = regex.compile(f"{TAG}|{_EMPHASIS}")
_NAME = regex.compile(r"</?([A-Za-z]\w*)")


def visible_text(text: str) -> str:
    """The text as a viewer sees it: with no tags, and a character for each reference such as `&amp;`."""
    return html.unescape(_TAG.sub("", text))


def decode_references(line: str) -> tuple[str, list[int]]:
    """The line with a character for each reference such as `&apos;`, and where each place in that lies in the line.

    `&lt;` opens no tag, so it becomes a look-alike.
    """
    text, places, done = "", list[int](), 0
    for found in _REFERENCE.finditer(line):
        if len(character := html.unescape(found[0]).replace("<", "＜")) == 1:
            text += line[done : found.start()] + character
            places += range(done, found.start() + 1)
            done = found.end()
    return text + line[done:], [*places, *range(done, len(line) + 1)]


def markup_tokens(line: str) -> tuple[list[Token], str]:
    """Return a line's tokens of markup, and the line with spaces in their place."""
    tokens: list[Token] = []

    def blank(found: regex.Match) -> str:
        text = found[0]
        for start, end in found.regs[1:] or [found.span()]:
            tokens.append(Token(line[start:end], start, end))
            text = text[: start - found.start()] + " " * (end - start) + text[end - found.start() :]
        return text

    rest = _WHOLE.sub(blank, line)
    for _ in range(2):  # bold may hold italics
        rest = _EMPHASISED.sub(blank, rest)
    return tokens, rest


def is_markup(word: str) -> bool:
    return word[0] in "<{*_~" and bool(_MARKUP.fullmatch(word))


def markup_role(word: str) -> tuple[str, bool, bool]:
    """Return a name that a tag, emphasis or Treebank quote shares with its partner, and if it may open and close."""
    if name := _NAME.match(word):
        return name[1].lower(), word[1] != "/", word[1] == "/"
    return ("``", word == "``", True) if word in ("``", "''") else (word, True, True)
