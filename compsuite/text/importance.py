"""What each word of a text is worth, and which sentences make sense only beside another."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.negation import AUXILIARIES
from compsuite.text.raw_sentence import RawSentence

_POINTS_BACK = known.word_set("he she it they his her its their him them this these those such")
_CARRIES_ON = known.CONTRASTS - {"although", "though", "unless"} | known.word_set(
    "that and so then also instead therefore thus still both neither another others there's either"
)
_EMPTY = (
    AUXILIARIES
    | _POINTS_BACK
    | _CARRIES_ON
    | known.word_set(
        "a an the of to in on at by for with from as or not n't i you we our your who which what when where there "
        "said says than more about after before into over up out if no all some one"
    )
)
_OPENING, _FIRST_IN_PARAGRAPH = 3.0, 1.2


def word_values(sentences: Sequence[RawSentence], opens_a_paragraph: Sequence[bool]) -> list[list[float]]:
    """Return each word's value. It is higher if the word is repeated, is in the opening, or is in an early sentence."""
    stems = [[_stem(word) for word in sentence.words] for sentence in sentences]
    counts = Counter(stem for own in stems for stem in set(own) if stem)
    # A title may come before the opening sentence.
    opening = next((index for index, sentence in enumerate(sentences[:3]) if sentence.stop is not None), 0)
    topic = {stem for own in stems[: opening + 1] for stem in own}
    values = []
    for index, own in enumerate(stems):
        place = _OPENING if index <= opening else 1 + 1 / (1 + index - opening)
        place *= _FIRST_IN_PARAGRAPH if opens_a_paragraph[index] else 1
        values.append([place * (1 + math.log(counts[s]) + (s in topic) if s else 0.5) for s in own])
    return values


def _stem(word: str) -> str:
    """A word's stem, or an empty text for a mark or a word that any text has."""
    word = word.lower()
    return "" if word in _EMPTY or not word[0].isalnum() else word.removesuffix("s")[:6]


def _words(sentence: RawSentence) -> list[str]:
    return [
        sentence.words[token].lower().replace("’", "'")
        for token in sentence.spoken
        if sentence.is_word(token)
    ] or [""]


def sentence_links(sentences: Sequence[RawSentence]) -> list[tuple[bool, bool]]:
    """For each sentence, whether it needs the one before, and whether that needs it.

    A heading needs its first sentence, and a list stays whole with the words that lead into it.
    """
    found, in_list = [(False, False)], False
    for before, sentence in pairwise(sentences):
        is_item = sentence.opens_a_turn and not sentence.words[0].startswith("#")
        in_list = before.words[-1] == ":" or (in_list and is_item)
        is_headed = before.stop is None and sentence.stop is not None and not before.opens_a_turn
        is_headed = is_headed or before.words[0].startswith("#")
        found.append((in_list or _leans_back(sentence), in_list or is_headed or _qualifies(sentence)))
    return found


def _leans_back(sentence: RawSentence) -> bool:
    """Whether it carries on ("But…"), points back ("She…"), disputes, or is a quotation that names no speaker."""
    words = _words(sentence)
    names = (at for at, word in enumerate(sentence.words[1:], 1) if word[0].isupper())
    is_quoted = (0, len(sentence) - 1) in sentence.pairs and 0 not in sentence.unspoken
    says = len(words) > 1 and words[-2] in _POINTS_BACK and words[-1] in known.SAYING
    early = words[: min(next(names, 4), 4)]
    answers = not known.ANSWERS.isdisjoint(words)
    return is_quoted or says or answers or words[0] in _CARRIES_ON or not _POINTS_BACK.isdisjoint(early)


def _qualifies(sentence: RawSentence) -> bool:
    """Whether the sentence before it would mislead without it."""
    words = _words(sentence)
    forbids = words[0] in ("never", "only", "not") or (
        words[0] == "do" and not known.NEGATIONS.isdisjoint(words[1:2])
    )
    contradicts = "however" in words or not known.CONTRADICTS.isdisjoint(words)
    return words[0] in known.CONTRASTS & _CARRIES_ON or forbids or contradicts
