"""Users' text for a bare pdflatex, and an upper estimate of its width.

Converters such as pylatexenc write commands that need fontenc, amssymb or babel. These need no package.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from compsuite.reports.table import printable

FALLBACK = r"\compsuitechar"
FALLBACK_DEFINITION = rf"\providecommand{{{FALLBACK}}}[2]{{[U+#2]}}"
"""It gets a character and its code point. An author whose fonts have the script can define it as #1."""

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau "
    "upsilon varphi chi psi omega"
)
_MATH = {
    **{
        letter: rf"\{name}"
        for letter, name in zip("αβγδεζηθικλμνξοπρςστυφχψω", _GREEK.split())
        if name != "-"
    },
    **{
        letter: rf"\{name}"
        for letter, name in zip(
            "ΓΔΘΛΞΠΣΦΨΩ", ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"]
        )
    },
    **{
        "±": r"\pm",
        "×": r"\times",
        "→": r"\to",
        "≤": r"\leq",
        "≥": r"\geq",
        "−": "-",
        "†": r"\dagger",
        "°": r"^\circ",
    },
}
_COMMANDS = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"${{{command}}}$" for c, command in _MATH.items()},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"},
    # After \\ or a rule, a bare bracket or star would be read as an argument.
    **{"[": "{[}", "]": "{]}", "*": "{*}", "`": "{`}"},
    **{
        "‘": "{`}",
        "’": "{'}",
        "“": "{``}",
        "”": "{''}",
        "–": "{--}",
        "—": "{---}",
        "…": r"\ldots{}",
        "\xa0": "~",
    },
    **{
        c: rf"\{name}{{}}"
        for c, name in zip("ßæÆœŒøØłŁı£", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i", "pounds"])
    },
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc")
)
# In ems of Computer Modern at 8 points, rounded up.
_WIDTHS = [
    (" ", 0.36),
    (".,:;!'`il|[]", 0.3),
    ("fj-", 0.36),
    ("()rstI", 0.43),
    ("cez_", 0.48),
    ("0123456789ago{}/*$", 0.535),
    ("bdhknpquvxy", 0.6),
    ("w", 0.77),
    ("MW—…→", 1.1),
]
_WIDTH = {c: width for characters, width in _WIDTHS for c in characters}
_OTHER_WIDTH, _FALLBACK_WIDTH = 0.89, 6.0
_LONGEST_RUN = 12


def escape(text: str, *, breakable: bool = False) -> str:
    """With `breakable`, a line may also end inside a long word, as in a system's options or a path."""
    words = []
    for word in _clean(text).split(" "):
        pieces = _pieces(word) if breakable else [word]
        words.append(r"\allowbreak{}".join("".join(map(_character, piece)) for piece in pieces))
    return re.sub(r"(?<!\{)(?<!\{-)-(?=-)", "-{}", " ".join(words))


def ems(text: str) -> float:
    return sum(
        _FALLBACK_WIDTH if FALLBACK in _character(c) else _WIDTH.get(c, _OTHER_WIDTH) for c in _clean(text)
    )


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _pieces(word: str) -> list[str]:
    if ems(word) < _LONGEST_RUN * 0.7:
        return [word]
    parts = re.findall(rf"[!-~]{{1,{_LONGEST_RUN}}}?(?:[:,=/_+]|$)|[!-~]{{1,{_LONGEST_RUN // 2}}}|.", word)
    return parts


@cache
def _character(c: str) -> str:
    if c in _COMMANDS or c.isascii():
        return _COMMANDS.get(c, c)
    base, *marks = unicodedata.normalize("NFD", c)
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{FALLBACK}{{{c}}}{{{ord(c):04X}}}"
