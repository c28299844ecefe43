"""What a language's code chooses, and whether a text is plainly not English."""

import runpy
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib import util
from pathlib import Path

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import ENGLISH

MULTILINGUAL = "xx"
WITH_A_SEGMENTER = ("ja", "ko", "th", "zh")
_WITH_A_PARSER = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk zh".split()
_STEMMERS = {
    "en": "porter",
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}
_IN_LATIN_LETTERS = "de fr es pt it nl sv da nb fi pl cs ro hu tr id ca hr sl lt".split()
_COMMONEST_ENGLISH = frozenset(
    "the and of to that with for is was by from it are has have had be at this not he she they his said".split()
)
_TELLING_SHARE, _TELLING_WORDS = 0.15, 3


def language_code(typed: str) -> str:
    """spaCy's code for a language, from one such as `pt` or `PT-br`."""
    code = typed.strip().lower().replace("_", "-").partition("-")[0]
    if not (code.isalpha() and _folder(code).is_dir()):
        raise CompsuiteError(
            f"unknown language {typed!r}; give --language a code such as en, de or pt, "
            f"or {MULTILINGUAL} for a language that spaCy lacks"
        )
    return code


def parser_names(language: str) -> list[str]:
    """spaCy's own pipelines for a language other than English, the one to prefer first."""
    genre = "web" if language == "zh" else "news"
    return [f"{language}_core_{genre}_{size}" for size in ("md", "sm", "lg") if language in _WITH_A_PARSER]


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """A function from a word to its lower-case stem. In a language with no stemmer, the stem is the whole word."""
    if language not in _STEMMERS:
        return str.casefold
    from nltk.stem.snowball import SnowballStemmer

    stem = SnowballStemmer(_STEMMERS[language]).stem
    return lru_cache(maxsize=2**17)(lambda word: stem(word.casefold()))


def other_language(tokens: Iterable[str]) -> str | None:
    """The likeliest code of a text that is plainly not English, or "" if none is likely. Otherwise None.

    Headlines and lists have few common English words too, so it takes another language's words or letters.
    """
    words = [token.casefold() for token in tokens if any(map(str.isalpha, token))]

    def telling(found: list[str]) -> bool:
        return len(set(found)) >= _TELLING_WORDS and len(found) >= _TELLING_SHARE * len(words)

    if sum(word in _COMMONEST_ENGLISH for word in words) >= _TELLING_SHARE / 2 * len(words):
        return None
    english = _stop_words(ENGLISH)
    foreign = [word for word in words if word not in english and len(word) > 1]
    common = {code: [word for word in foreign if word in _stop_words(code)] for code in _IN_LATIN_LETTERS}
    likeliest = max(common, key=lambda code: len(common[code]))
    if telling(common[likeliest]):
        return likeliest
    return "" if telling([w for w in words if any(c.isalpha() and not c.isascii() for c in w)]) else None


@cache
def _stop_words(language: str) -> set[str]:
    return runpy.run_path(str(_folder(language) / "stop_words.py"))["STOP_WORDS"]


def _folder(language: str) -> Path:
    """Where spaCy keeps a language's data. Importing spaCy would take seconds."""
    spacy = util.find_spec("spacy")
    return Path(str(spacy and spacy.origin)).with_name("lang") / language
