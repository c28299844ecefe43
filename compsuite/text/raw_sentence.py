"""A sentence that remembers its line, and so prints with the source's own spacing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, pairwise
from typing import Self

from compsuite.core.sentence import Sentence
from compsuite.text.marks import TokenPair, paired_marks
from compsuite.text.markup import is_markup, markup_role, visible_text
from compsuite.text.sentences import DASHES, is_closing_mark, speaker_tokens
from compsuite.tokens.treebank import STOPS, Token, is_word

_OPENING = frozenset("([{“‘„«‹¿¡\"'$£€¥" + DASHES)


@dataclass(frozen=True)
class RawSentence(Sentence):
    """A sentence of raw text, with the place of each token in its line.

    `gaps[i]` is what parts token i from the one before: white space, a dash between words, or nothing.
    `spellings` are the words as the line has them, with character references.
    """

    tokens: tuple[Token, ...] = ()
    gaps: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()

    @classmethod
    def of(cls, line: str, tokens: Sequence[Token]) -> Self:
        gaps = ("", *(line[left.end : right.start] for left, right in pairwise(tokens)))
        words = tuple(token.text for token in tokens)
        spellings = tuple(line[token.start : token.end] for token in tokens)
        return cls(words, (*map(bool, gaps[1:]), True), tokens=tuple(tokens), gaps=gaps, spellings=spellings)

    @cached_property
    def pairs(self) -> list[TokenPair]:
        return paired_marks(self.tokens)

    @cached_property
    def unspoken(self) -> frozenset[int]:
        """The tokens that are no part of what is said: markup, and who speaks."""
        found = {token for token, word in enumerate(self.words) if is_markup(word)}
        starts = [0, *(token for token, gap in enumerate(self.gaps) if "\n" in gap)]
        return frozenset(
            found | {start + at for start in starts for at in speaker_tokens(self.tokens[start:])}
        )

    @cached_property
    def opens_a_turn(self) -> bool:
        return bool(speaker_tokens(self.tokens)) or self.words[0].startswith(("<v ", "<v."))

    @cached_property
    def spoken(self) -> list[int]:
        return [token for token in range(len(self)) if token not in self.unspoken]

    @cached_property
    def stop(self) -> int | None:
        """The closing stop, which only closing marks follow."""
        last = next(
            (token for token in reversed(range(len(self))) if not is_closing_mark(self.words[token])), 0
        )
        return None if self.words[last].strip(STOPS) else last

    def is_word(self, token: int) -> bool:
        return token not in self.unspoken and is_word(self.words[token])

    @cached_property
    def openers(self) -> frozenset[int]:
        """The marks that are written with no space before the next token, as an opening bracket is."""
        found: set[int] = set()
        for token in range(len(self) - 1):
            leads = token == 0 or self.gaps[token] or token - 1 in found
            word = self.words[token]
            opens = word in _OPENING or word == "``" or (is_markup(word) and markup_role(word)[1])
            if leads and opens and not self.gaps[token + 1]:
                found.add(token)
        return frozenset(found)

    @cached_property
    def closers(self) -> frozenset[int]:
        """The marks and clitics that are written with no space after the token before them."""
        return frozenset(t for t in range(1, len(self)) if not self.gaps[t] and t - 1 not in self.openers)

    @cached_property
    def _gaps_before(self) -> tuple[str, ...]:
        """For each token, the last gap up to it."""
        return tuple(accumulate(self.gaps, lambda last, gap: gap or last))

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """Each token's characters, with the longest gap that can be printed before it."""
        gaps = (
            1 if token in self.closers else max(1, len(gap)) for token, gap in enumerate(self._gaps_before)
        )
        return tuple(len(word) + gap for word, gap in zip(self.spellings, gaps))

    def text(self, keep: Sequence[bool] | None = None) -> str:
        kept = list(range(len(self)) if keep is None else compress(range(len(self)), keep))
        parts, owed = [self.spellings[token] for token in kept[:1]], False
        for left, right in pairwise(kept):
            gap = self._between(left, right)
            # A line end among deleted words moves to the next space.
            owed = owed or "\n" in "".join(self.gaps[left + 1 : right + 1])
            if owed and gap.isspace():
                gap, owed = gap if "\n" in gap else "\n", False
            parts += gap, self.spellings[right]
        return "".join(parts)

    def loses_last_line(self, keep: Sequence[bool]) -> bool:
        last = max((token for token in range(len(self)) if keep[token] and self.is_word(token)), default=0)
        return any("\n" in gap for gap in self.gaps[last + 1 :])

    def quoted(self, tokens: Iterable[int]) -> str:
        """A stretch of the sentence for a message, without the commas at its ends."""
        phrase = " ".join(
            visible_text(self.text(list(map(set(tokens).__contains__, range(len(self)))))).split()
        )
        return repr(phrase.strip(" ," + DASHES) or phrase)

    def _between(self, left: int, right: int) -> str:
        if right == left + 1:
            return self.gaps[right]
        if left in self.openers or right in self.closers or not any(self.gaps[left + 1 : right + 1]):
            return ""
        gap = self._gaps_before[right]
        # A dash set off what is now gone, so a space from the deleted words takes its place.
        return gap if gap.isspace() else next((g[0] for g in self.gaps[left + 1 : right] if g.isspace()), gap)

    def spans(self, keep: Sequence[bool]) -> list[tuple[int, int]]:
        """Where each run of kept tokens starts and ends in the line."""
        spans: list[tuple[int, int]] = []
        for index in compress(range(len(self)), keep):
            start = spans.pop()[0] if index and keep[index - 1] else self.tokens[index].start
            spans.append((start, self.tokens[index].end))
        return spans
