"""Mending the punctuation and articles of an output, within its budget and guards."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, pairwise

from compsuite.text.guards.negation import AUXILIARIES
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.sentences import is_closing_mark
from compsuite.tokens.treebank import PAUSES, STOPS, is_word

_DASHES = "-–—"
_ARTICLES = ("a", "an", "the")


def punctuated(
    sentence: RawSentence, keep: Sequence[bool], allows: Callable[[list[bool]], bool]
) -> list[bool]:
    """Drop marks that are left with nothing to mark, and restore those that the kept words need."""
    keep = list(keep)
    for changes in (_idle_marks, _missing_marks):
        for tokens in changes(sentence, keep):
            changed = [kept != (token in tokens) for token, kept in enumerate(keep)]
            if any(changed) and allows(changed):
                keep[:] = changed
    return keep


def _idle_marks(sentence: RawSentence, keep: Sequence[bool]) -> Iterator[tuple[int, ...]]:
    """Yield what a deletion has left idle: empty brackets, a mark at an edge or a stop, and an article with no noun."""
    words = sentence.words
    for opening, closing in sentence.pairs:
        bare = (
            keep[opening]
            and not (sentence.is_word(opening) or sentence.is_word(closing))
            and closing > opening + 1
        )
        if bare and not any(keep[opening + 1 : closing]):
            yield opening, closing
    kept = list(compress(range(len(keep)), keep))
    if kept and kept[0] > 0 and not words[kept[0]].strip(STOPS + PAUSES):
        yield (kept[0],)
    for token, following in pairwise([*kept, len(keep)]):
        ends = following == len(keep) or not words[following].strip(STOPS + PAUSES + ")]")
        if not keep[token] or following == token + 1 or token == sentence.stop:
            continue
        is_stranded = words[token].lower() in _ARTICLES and (ends or words[following].lower() in AUXILIARIES)
        if is_stranded or (ends and not words[token].strip(STOPS + PAUSES + _DASHES)):
            yield (token,)
        elif ends and words[token].endswith(".") and words[following : following + 1] == (".",):
            yield (following,)
        elif not ends and not (words[token] + words[following]).strip(_DASHES):
            yield token, following


def _missing_marks(sentence: RawSentence, keep: Sequence[bool]) -> Iterator[tuple[int, ...]]:
    """Yield what to restore: the closing stop, a mark between kept neighbours, and the quotes of kept words."""
    words, kept = sentence.words, sentence.kept(keep)
    last = next((word for word in reversed(kept) if not is_closing_mark(word)), ".")
    if sentence.stop is not None and last[-1] not in STOPS:
        yield (sentence.stop,)
    for opening, closing in sentence.pairs:
        inside = [keep[token] for token in range(opening + 1, closing) if is_word(words[token])]
        if inside and all(inside) and not (keep[opening] or is_word(words[opening] + words[closing])):
            yield opening, closing
    for token in range(1, len(words) - 1):
        if not keep[token] and keep[token - 1] and keep[token + 1] and not words[token].strip(STOPS + PAUSES):
            yield (token,)
