"""From users' text to tokens, whether or not it came tokenised."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import regex

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import UNSPACED

_STOPS = r"[,.،।۔]"
_DETACHED = regex.compile(rf"\s{_STOPS}(?:\s|$)")
_ATTACHED = regex.compile(rf"[\p{{L}}\p{{M}}](?:[,،]\s|(?:{_STOPS}|[!?])[\"”’)]?$)|[\p{{N}}%)\]\"”’][.!?]$")
_INNER_SPACE = regex.compile(rf"(?<={UNSPACED.pattern})\s+(?={UNSPACED.pattern})")
_LONGEST_MEAN_WORD = 6  # Japanese and Chinese words have about two characters, and Thai ones four
_CHARS_AT_ONCE = 10_000  # SudachiPy refuses over 49,149 bytes
_ENDS_A_WORD = regex.compile(r"\S+?(?=[。．！？](?!\S))|\S+")
_PAUSED = regex.compile(r"(.*[^,;:])([,;:])")
_CLOSED = regex.compile(r"(.*[^.!?])([.!?])([\"'”’)\]]*)")
Words = tuple[tuple[str, ...], tuple[bool, ...]]
"""Words, and whether a space follows each."""


def is_unspaced(text: str) -> bool:
    """Whether it is mainly in a script that is written without spaces."""
    return 2 * len(UNSPACED.findall(text)) > sum(map(str.isalpha, text))


def is_segmented(text: str) -> bool:
    """Whether spaces have been put between the words of a script that has none."""
    return _LONGEST_MEAN_WORD * len(_INNER_SPACE.findall(text)) >= len(UNSPACED.findall(text))


def looks_tokenised(texts: Sequence[str]) -> bool:
    """Whether texts are tokenised: spaces part their words and, in a script with spaces, their commas and stops."""
    if is_unspaced(whole := "|".join(texts)):
        return is_segmented(whole)
    detached = sum(bool(_DETACHED.search(text)) for text in texts)
    attached = sum(bool(_ATTACHED.search(text)) for text in texts)
    return detached > attached or (detached == attached and any(len(text.split()) > 1 for text in texts))


@cache
def load_tokeniser(name: str) -> Callable[[str], Any]:
    """The tokeniser of a spaCy pipeline, or with a name such as `blank:ja`, spaCy's default for a language."""
    import spacy

    try:
        return spacy.load(name, exclude=["vocab"], config={"nlp": {"pipeline": [], "disabled": []}}).tokenizer
    except (ImportError, OSError, ValueError) as error:
        raise CompsuiteError(
            f"cannot load a tokeniser for raw text ({' '.join(str(error).split())}); "
            "install what it needs, or give text with spaces between its words and --tokenised"
        ) from error


def tokenise(text: str, tokeniser: str) -> Words:
    """The words of raw text. Any run of white space is one space."""
    text, cut = " ".join(text.split()), load_tokeniser(tokeniser)
    parts = (cut(text[start : start + _CHARS_AT_ONCE]) for start in range(0, len(text), _CHARS_AT_ONCE))
    tokens = [token for part in parts for token in part if not token.is_space]
    return tuple(token.text for token in tokens), tuple(bool(token.whitespace_) for token in tokens)


def split_words(text: str) -> Words:
    """The words of text that is already cut into them. A `。` that is attached to one is a token of its own."""
    found = list(_ENDS_A_WORD.finditer(text))
    return tuple(word[0] for word in found), tuple(not text[w.end() : w.end() + 1].strip() for w in found)


def detach_marks(words: Sequence[str], spaces: Sequence[bool]) -> Words:
    """The tokens with a comma cut from the end of any word, and the closing stop from the last."""
    last = max((place for place, word in enumerate(words) if any(map(str.isalnum, word))), default=0)
    closed = any(word in (".", "!", "?") for word in words[last + 1 :])
    cut: list[tuple[str, bool]] = []
    for place, (word, space) in enumerate(zip(words, spaces)):
        match = _PAUSED.fullmatch(word) or (place == last and not closed and _CLOSED.fullmatch(word))
        *first, final = filter(None, match.groups() if match else [word])
        cut += [*((piece, False) for piece in first), (final, space)]
    return tuple(word for word, _ in cut), tuple(space for _, space in cut)
