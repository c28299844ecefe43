"""`--tidy`: the two changes that make an output more than a deletion."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import regex

from compsuite.text.raw_sentence import RawSentence

_TAKES_AN = regex.compile(
    r"(?i:hour|hono|hones|heir)|8|1[18](?:,\d{3})*(?![\d,])|[AEFHILMNORSX](?:\p{Lu}{0,2}|[^\PLaeiouAEIOU]+)\b(?!\p{Ll})"
    r"|(?!U\p{Lu}|U\b|(?i:eu|ewe|one\b|once|uni(?![mn]|de)|u[bkrst][aeiou]))(?i:[aeiou])"
)


def tidied(sentence: RawSentence, keep: Sequence[bool]) -> str:
    """The text, with a capital on a new first word, and "a" or "an" to suit a new neighbour."""
    words = list(sentence.spellings)
    own = [token for token in sentence.spoken if sentence.is_word(token)]
    kept = [token for token in own if keep[token]]
    for token, following in pairwise(kept):
        is_article = words[token] in ("a", "an") or (token == own[0] and words[token] in ("A", "An"))
        if is_article and not all(keep[token:following]):
            words[token] = words[token][0] + ("n" if _TAKES_AN.match(words[following]) else "")
    lost_capital = kept and kept[0] != own[0] and not words[own[0]].islower()
    if lost_capital and regex.fullmatch(r"[\p{Ll}'’-]+", words[kept[0]]):
        words[kept[0]] = words[kept[0]][0].upper() + words[kept[0]][1:]
    return replace(sentence, spellings=tuple(words)).text(keep)
