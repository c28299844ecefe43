"""Keep-masks from Google's raw pairs, in the conventions of its test labels.

A raw compression is printed from a pruned tree, so it differs from a plain deletion: it changes case,
loses hyphens, keeps some commas, and puts an antecedent in the place of a pronoun.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from compsuite.core.sentence import Mask
from compsuite.tokens.alignment import align

_NEVER_KEPT = frozenset({",", ":", ";"})
_SUBJECT_PRONOUNS = frozenset({"he", "she", "it", "they"})
_PRONOUNS = _SUBJECT_PRONOUNS | {"him", "her", "them"}
_CLOSING_MARKS = frozenset(".!?")


@cache
def _tokeniser() -> Callable[[str], list[str]]:
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer().tokenize


def nltk_words(text: str) -> list[str]:
    """Penn Treebank tokens, which are the closest to the test set's."""
    return _tokeniser()(text)


def label(words: Sequence[str], compression: Sequence[str]) -> Mask | None:
    """The mask over `words` for a tokenised raw compression, or None if there is none."""
    source = [word.casefold() for word in words]
    kept = [word.casefold() for word in compression if word not in _NEVER_KEPT]
    if mask := align(source, kept) or _align_pieces(source, kept):
        return _prefer_pronoun(source, mask)
    masks = (align(source, guess) or _align_pieces(source, guess) for guess in _with_pronouns(source, kept))
    return next(filter(None, masks), None)


def _align_pieces(source: Sequence[str], kept: Sequence[str]) -> Mask | None:
    """Align runs of letters and digits only. That recovers lost hyphens and other tokenisations."""
    pieces = [(token, piece) for token, word in enumerate(source) for piece in re.findall(r"\w+", word)]
    found = align([piece for _, piece in pieces], re.findall(r"\w+", " ".join(kept)))
    if not found:
        return None
    tokens = {token for (token, _), matched in zip(pieces, found) if matched}
    for token, word in enumerate(source):
        beside_kept = token - 1 in tokens or token + 1 in tokens
        closes = token == len(source) - 1 and word in _CLOSING_MARKS
        if (
            word in kept
            and not re.search(r"\w", word)
            and (closes or (beside_kept and word not in _CLOSING_MARKS))
        ):
            tokens.add(token)
    return tuple(token in tokens for token in range(len(source)))


def _with_pronouns(source: Sequence[str], kept: Sequence[str]) -> Iterator[list[str]]:
    """Each way to put a pronoun of the source back, in place of words that the source has earlier."""
    for place, pronoun in enumerate(source[:-1]):
        if pronoun not in _PRONOUNS:
            continue
        earlier = set(source[:place])
        for end in range(1, len(kept)):
            start = end
            while kept[end] == source[place + 1] and start > 0 and kept[start - 1] in earlier:
                start -= 1
                yield [*kept[:start], pronoun, *kept[end:]]


def _prefer_pronoun(source: Sequence[str], mask: Mask) -> Mask:
    """Keep "he will run" where the words align as "Smith [says he] will run".

    The sign is a dropped subject pronoun right before the second run of kept tokens.
    """
    starts = [token for token, kept in enumerate(mask) if kept and not (token and mask[token - 1])]
    if len(starts) < 2 or source[starts[1] - 1] not in _SUBJECT_PRONOUNS or not source[starts[1]].isalpha():
        return mask
    pronoun = starts[1] - 1
    return (False,) * pronoun + (True,) + mask[pronoun + 1 :]
