"""The basic guards, which need no parse and never give way, as the `keep` and `requires` of a budget."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.text.guards.negation import negation_guards
from compsuite.text.marks import BRACKETS
from compsuite.text.markup import is_markup
from compsuite.text.raw_sentence import RawSentence
from compsuite.tokens.treebank import STOPS

_PART = (
    r"(?:[-+−±]?(?:\p{L}{0,3}\p{Sc})?\.?\p{N}\S*|\p{Sc}|[%‰]|percent|minus|(?:zero|one|two|three|four|five|six|seven"
    r"|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh"
    r"|nine)ty|hundred|thousand|[mb]illion|trillion|bn|dozen|lakh|crore|half|thirds?|quarters?)(?:-\w+)*)"
)
_NUMBER = regex.compile(f"(?i){_PART}")
_INSIDE_A_NUMBER = regex.compile(
    rf"(?i)(?:hundred|thousand) and|per cent|and a (?:half|third|quarter)|{_PART} (?:point|out of|of a) {_PART}"
    rf"|(?:half a|one in) {_PART}|{_PART} [-‐–—−:/x×] {_PART}"
)


def basic_guards(sentence: RawSentence, protected: set[int], *, closed: bool) -> Budget:
    """Return a sentence's basic guards. The characters at `protected` stay, and so does its stop if it is `closed`."""
    tokens = enumerate(sentence.tokens if protected else ())
    keep = tuple(index for index, token in tokens if not protected.isdisjoint(range(token.start, token.end)))
    stop = sentence.stop if closed else None
    needs_stop = [(token, stop) for token in range(stop)] if stop else []
    return Budget(0, len(sentence), free=True, keep=keep, requires=(*_requirements(sentence), *needs_stop))


def _requirements(sentence: RawSentence) -> tuple[tuple[int, int], ...]:
    """Return the pairs (a, b) in which token a may stay only with token b."""
    pairs, spoken = sentence.pairs, sentence.spoken
    paired, words = {token for pair in pairs for token in pair}, [sentence.words[token] for token in spoken]
    flags = _number_flags(words)
    numbers = [(spoken[a], spoken[b]) for a, b in pairwise(range(len(words))) if flags[a] and flags[b]]
    together = [*pairs, *_whole_words(sentence, paired | sentence.unspoken), *numbers]
    brackets = [
        (spoken.index(a), spoken.index(b))
        for a, b in pairs
        if sentence.words[a] in BRACKETS and {a, b}.isdisjoint(sentence.unspoken)
    ]
    found = [*together, *((b, a) for a, b in together)]
    found += [(spoken[a], spoken[b]) for a, b in negation_guards(words, brackets)]
    enclosing = [(a, b) for a, b in pairs if sentence.words[a] in BRACKETS or a in sentence.unspoken]
    found += [(token, opening) for opening, closing in enclosing for token in range(opening + 1, closing)]
    lone = [
        token for token in sentence.unspoken if token not in paired or not is_markup(sentence.words[token])
    ]
    found += [(token, other) for other in lone for token in spoken]
    found += [(token, token - 1) for token in sentence.closers if sentence.words[token] in ";:"]
    return tuple(sorted(set(found)))


def _whole_words(sentence: RawSentence, paired: set[int]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of tokens that make one word: a clitic, an apostrophe or a sign, and the word beside it."""
    for token in sentence.openers - paired:
        yield token, token + 1
    for token in sentence.closers - paired:
        if sentence.words[token].strip(STOPS + ",;:"):
            yield token - 1, token
    # A tag may lie inside a word.
    for left, right in pairwise(sentence.spoken if sentence.unspoken else ()):
        if (
            sentence.is_word(left)
            and sentence.is_word(right)
            and not any(sentence.gaps[left + 1 : right + 1])
        ):
            yield left, right


def _number_flags(words: Sequence[str]) -> list[bool]:
    """Return True at the parts of "$ 3.5 million", "two hundred and six", "3 - 1" or "4 per cent"."""
    found = [bool(_NUMBER.fullmatch(word)) for word in words]
    for start, word in enumerate(words):
        if not (found[start] or word.lower() in ("per", "and")):
            continue
        for end in (start + 2, start + 3, start + 4):
            if _INSIDE_A_NUMBER.fullmatch(" ".join(words[start:end])):
                found[start:end] = [True] * len(words[start:end])
    return found


class Protected:
    """The words and phrases of `--keep`. Each matches whole words, in any letter case."""

    def __init__(self, phrases: Sequence[str]) -> None:
        if not all(isinstance(phrase, str) and phrase.split() for phrase in phrases):
            raise CompsuiteError("give keep a word or a phrase, not an empty text")
        self._patterns = {}
        for phrase in phrases:
            words = (regex.sub("['’]", "['’]", regex.escape(word)) for word in phrase.split())
            self._patterns[phrase] = regex.compile(r"(?fi)(?<!\w)" + r"\s+".join(words) + r"(?!\w)")
        self.unmatched = dict.fromkeys(phrases)

    def places(self, line: str) -> set[int]:
        """The positions in the line of the characters that must stay. A phrase that is found leaves `unmatched`."""
        places: set[int] = set()
        for phrase, pattern in self._patterns.items():
            for found in pattern.finditer(line):
                places.update(range(*found.span()))
                self.unmatched.pop(phrase, None)
        return places
