"""Escaping users' text for pdflatex with no packages, and an upper estimate of its width.

Converters such as pylatexenc write commands that need fontenc, amssymb or babel. These need no package.
"""

import re
import unicodedata
from functools import cache, lru_cache

from compsuite.reports.tables.marks import MARKS
from compsuite.reports.tables.table import LETTERS, TextWithLatex, printable

FALLBACK, CITE = r"\compsuitechar", r"\compsuitecite"
MACROS = {
    # It gets a character and its code point. An author whose fonts have the script can define it as #1.
    FALLBACK: rf"\providecommand{{{FALLBACK}}}[2]{{[U+#2]}}",
    # It is \cite, except in natbib's author-year style, where that would print a name as a part of the label.
    CITE: rf"\providecommand{{{CITE}}}[2][\citep]{{\expandafter\ifx\csname ifNAT@numbers\expandafter\endcsname"
    r"\csname iffalse\endcsname#1{#2}\else\cite{#2}\fi}",
}
"""The definition of each macro that the tables may use."""


def _commands(characters: str, names: str, form: str) -> dict[str, str]:
    return {c: form % name for c, name in zip(characters, names.split(), strict=True)}


_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma
    tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
_COMMANDS = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **_commands("\\^~<>|", "backslash asciicircum asciitilde less greater bar", r"\text%s{}"),
    **_commands("ßæÆœŒøØłŁı£…", "ss ae AE oe OE o O l L i pounds ldots", r"\%s{}"),
    **_commands("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK, r"$\%s$"),
    **_commands("±×→≤≥−↑↓←", r"\pm \times \to \leq \geq - \uparrow \downarrow \leftarrow", "${%s}$"),
    **{mark.symbol: f"${{{mark.latex}}}$" for mark in MARKS if not mark.symbol.isascii()},
    **{c: rf"\textsuperscript{{{unicodedata.normalize('NFKC', c)}}}" for c in LETTERS},
    **_commands("₀₁₂₃₄₅₆₇₈₉¹²³", "_0 _1 _2 _3 _4 _5 _6 _7 _8 _9 ^1 ^2 ^3", "${}%s$"),
    # Braces prevent ligatures. After \\ or a rule, a bare bracket or star would be read as an argument.
    **_commands("[]*`‘’“”–—", "[ ] * ` ` ' `` '' -- ---", "{%s}"),
    '"': r"\texttt{\char34}",
    "\xa0": "~",
}
_ACCENTS = _commands(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
    "` ' ^ ~ = u . \" r H v d c",
    r"\%s",
)
# In ems of Computer Modern at 8 points, rounded up.
_WIDTHS = [
    (" ", 0.36),
    (".,:;!'`il|[]", 0.3),
    ("fj-", 0.36),
    ("()rstI", 0.43),
    ("cez_" + LETTERS, 0.48),
    ("0123456789ago{}/*$", 0.535),
    ("bdhknpquvxy", 0.6),
    ("w", 0.77),
    ("MW—…→", 1.1),
]
_WIDTH = {c: width for characters, width in _WIDTHS for c in characters}
_OTHER_WIDTH, _FALLBACK_WIDTH = 0.89, 6.0
_LONGEST_WORD = 9
# Up to the next joining mark if that is near, else a few characters. Other scripts may break anywhere.
_PIECE = re.compile(r"[!-~]{1,11}?(?:[:,=/_+]|$)|[!-~]{1,6}|.")


def escape(text: str, *, breakable: bool = False) -> str:
    """Escape text for LaTeX. With `breakable`, a line may also end inside a long word, such as a path."""
    if isinstance(text, TextWithLatex):
        return text.latex
    words = [
        _PIECE.findall(word) if breakable and ems(word) > _LONGEST_WORD else [word]
        for word in _clean(text).split(" ")
    ]
    return " ".join(r"\allowbreak{}".join(map(_piece, pieces)) for pieces in words)


def with_latex(text: str, latex: str | None) -> str:
    return text if latex is None else TextWithLatex(text, latex)


def citation(keys: str, label: str) -> str:
    """The citation after a row's label. If the label names the author of a key like smith2020, it is the year."""
    author = re.fullmatch(r"([a-z]+)\d{4}", keys)
    is_named = author and author[1] in re.findall("[a-z]+", label.lower())
    return rf"{CITE}[\citeyearpar]{{{keys}}}" if is_named else f"{CITE}{{{keys}}}"


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    """An upper estimate of a text's width."""
    return sum(
        _FALLBACK_WIDTH if FALLBACK in _character(c) else _WIDTH.get(c, _OTHER_WIDTH) for c in _clean(text)
    )


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _piece(text: str) -> str:
    """Escape a part of a word, and keep two hyphens from becoming a dash."""
    return "".join("-{}" if c == after == "-" else _character(c) for c, after in zip(text, text[1:] + " "))


@cache
def _character(c: str) -> str:
    if c in _COMMANDS or c.isascii():
        return _COMMANDS.get(c, c)
    base, *marks = list(unicodedata.normalize("NFD", c))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{FALLBACK}{{{c}}}{{{ord(c):04X}}}"
