"""Guards on meaning and on form, as the `keep` and `requires` of a budget."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from compsuite.errors import CompsuiteError
from compsuite.text.marks import BRACKETS, paired_marks
from compsuite.text.negation import negation_guards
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
    rf"|(?:half a|one in) {_PART}"
)


def requirements(sentence: RawSentence) -> tuple[tuple[int, int], ...]:
    """Pairs (a, b): token a may stay only with token b."""
    pairs = paired_marks(sentence.tokens)
    together = [
        *pairs,
        *_whole_words(sentence, {token for pair in pairs for token in pair}),
        *_numbers(sentence),
    ]
    brackets = [pair for pair in pairs if sentence.words[pair[0]] in BRACKETS]
    found = [*together, *((b, a) for a, b in together), *negation_guards(sentence.words, brackets)]
    found += [(token, opening) for opening, closing in brackets for token in range(opening + 1, closing)]
    found += [(token, token - 1) for token in sentence.closers if sentence.words[token] in ",;:"]
    return tuple(sorted(set(found)))


def _whole_words(sentence: RawSentence, paired: set[int]) -> Iterator[tuple[int, int]]:
    """A clitic, an apostrophe or a sign goes with the word that it leans on."""
    for token in sentence.openers - paired:
        yield token, token + 1
    for token in sentence.closers - paired:
        if sentence.words[token].strip(STOPS + ",;:"):
            yield token - 1, token


def _numbers(sentence: RawSentence) -> Iterator[tuple[int, int]]:
    """The parts of "$ 3.5 million", "two hundred and six" or "4 per cent"."""
    words = sentence.words
    numeric = [bool(_NUMBER.fullmatch(word)) for word in words]
    for start in range(len(words)):
        for end in (start + 2, start + 3, start + 4):
            if _INSIDE_A_NUMBER.fullmatch(" ".join(words[start:end])):
                numeric[start:end] = [True] * len(words[start:end])
    return ((a, b) for a, b in pairwise(range(len(words))) if numeric[a] and numeric[b])


class Protected:
    """The words and phrases of `--keep`. Each matches whole words, in any letter case."""

    def __init__(self, phrases: Sequence[str]) -> None:
        if not all(isinstance(phrase, str) and phrase.split() for phrase in phrases):
            raise CompsuiteError("give keep a word or a phrase, not an empty text")
        spelled = (regex.split(r"['’]", phrase.strip()) for phrase in phrases)
        patterns = (
            "['’]".join(r"\s+".join(map(regex.escape, regex.split(r"\s+", p))) for p in s) for s in spelled
        )
        self._patterns = [regex.compile(rf"(?fi)(?<!\w){pattern}(?!\w)") for pattern in patterns]

    def places(self, line: str) -> set[int]:
        """The positions in the line of the characters that must stay."""
        return {
            at
            for pattern in self._patterns
            for found in pattern.finditer(line)
            for at in range(*found.span())
        }
