"""From users' text to tokens, whether or not it came tokenised."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import regex

from compsuite.core.sentence import ENGLISH
from compsuite.tokens.languages import MULTILINGUAL

# Scripts that are written without spaces. Raw text in them is taken a character at a time.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_PIECES = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|[、。，！？]|[\S--{UNSPACED}--[、。，！？]]+")
_NEED_A_SEGMENTER = ("ja", "ko", "th", "vi", "zh")  # in spaCy, so they take its general rules
_STOPS = r"[,.，。、،।۔]"
_DETACHED = regex.compile(rf"\s{_STOPS}(?:\s|$)")
_ATTACHED = regex.compile(
    rf"[\p{{L}}\p{{M}}](?:[,،]\s|[，。、]|(?:{_STOPS}|[!?])[\"”’)]?$)|[\p{{N}}%)\]\"”’][.!?]$"
)
_PAUSED = regex.compile(r"(.*[^,;:])([,;:])")
_CLOSED = regex.compile(r"(.*[^.!?])([.!?])([\"'”’)\]]*)")


def looks_tokenised(texts: Sequence[str]) -> bool:
    """Whether commas and full stops mostly stand apart. With neither to go by, whether there are spaces."""
    detached = sum(bool(_DETACHED.search(text)) for text in texts)
    attached = sum(bool(_ATTACHED.search(text)) for text in texts)
    return detached > attached or (detached == attached and any(len(text.split()) > 1 for text in texts))


@cache
def _tokeniser(language: str) -> Callable[[str], Any]:
    import spacy

    return spacy.blank(MULTILINGUAL if language in _NEED_A_SEGMENTER else language).tokenizer


def tokenise(text: str, language: str = ENGLISH) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    """The words of raw text, and whether a space follows each. Any run of white space is one space."""
    words: list[str] = []
    spaces: list[bool] = []
    for token in _tokeniser(language)(" ".join(text.split())):
        pieces = [token.text] if token.is_ascii else _PIECES.findall(token.text)
        words += pieces
        spaces += [False] * (len(pieces) - 1) + [bool(token.whitespace_)]
    return tuple(words), tuple(spaces)


def detach_marks(words: Sequence[str], spaces: Sequence[bool]) -> tuple[tuple[str, ...], tuple[bool, ...]]:
    """The tokens with a comma cut from the end of any word, and the closing stop from the last."""
    last = max((place for place, word in enumerate(words) if any(map(str.isalnum, word))), default=0)
    closed = any(word in (".", "!", "?") for word in words[last + 1 :])
    cut: list[tuple[str, bool]] = []
    for place, (word, space) in enumerate(zip(words, spaces)):
        match = _PAUSED.fullmatch(word) or (place == last and not closed and _CLOSED.fullmatch(word))
        *first, final = filter(None, match.groups() if match else [word])
        cut += [*((piece, False) for piece in first), (final, space)]
    return tuple(word for word, _ in cut), tuple(space for _, space in cut)
