"""One line's limit, shared among its sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from compsuite.core.budget import Budget
from compsuite.core.errors import CompsuiteError
from compsuite.text.raw_sentence import RawSentence

# Below this size, what is left of a sentence is seldom worth reading.
_SHORTEST_IN_TOKENS, _SHORTEST_IN_CHARACTERS = 5, 28


class Shares:
    """Ask for each sentence's `budget` in turn, and then `spend` it. What one leaves goes to those after it."""

    def __init__(
        self,
        sentences: Sequence[RawSentence],
        guards: Sequence[Budget],
        limit: Budget,
        wishes: Sequence[Budget],
    ) -> None:
        """`wishes` are the guards that each sentence has if there is room."""
        self._sentences, self._guards, self._free = sentences, guards, limit.free
        self._in_chars = limit.max_width is not None
        # A sentence pays for the gap before it. The first has none, and a width's limit has one more for that.
        self._gaps = [1, *(b.tokens[0].start - a.tokens[-1].end for a, b in pairwise(sentences))]
        self._sizes = [self._size(index, range(len(sentence))) for index, sentence in enumerate(sentences)]
        self._protected = [self._size(index, budget.needed_with()) for index, budget in enumerate(guards)]
        self._wished = [self._size(index, budget.needed_with()) for index, budget in enumerate(wishes)]
        self._room, self._started = limit.max_width or limit.max_tokens, False
        if sum(self._protected) > self._room:
            raise CompsuiteError("the words to keep do not fit the budget; give a larger one, or keep fewer")

    def _size(self, index: int, tokens: Iterable[int]) -> int:
        widths = [self._sentences[index].widths[token] for token in tokens]
        return sum(widths) + self._gaps[index] - 1 if self._in_chars and widths else len(widths)

    def budget(self, index: int) -> Budget:
        guards = self._guards[index]
        if self._free:
            return guards
        if self._in_chars:
            return replace(guards, free=False, max_chars=self._share(index) - self._gaps[index])
        return replace(guards, free=False, max_tokens=min(self._share(index), guards.max_tokens))

    def _share(self, first: int) -> int:
        """Protected words come first. Then each sentence gets enough to be read, until that is not possible.

        The others are left out. Each then gets enough to be faithful, if it can, and the rest goes by their sizes.
        """
        shortest = _SHORTEST_IN_CHARACTERS if self._in_chars else _SHORTEST_IN_TOKENS
        sizes, shares = self._sizes[first:], self._protected[first:]
        room = self._room - sum(shares)
        for index, size in enumerate(sizes):
            more = max(0, min(size, shortest) - shares[index])
            if more > room:
                break
            shares[index], room = shares[index] + more, room - more
        if not shares[0]:
            return 0 if self._started else room
        for index, wish in enumerate(self._wished[first:]):
            if shares[index] and 0 < (more := wish - shares[index]) <= room:
                shares[index], room = wish, room - more
        wanted = sum(size - share for size, share in zip(sizes, shares) if share)
        return shares[0] + room * (sizes[0] - shares[0]) // max(1, wanted)

    def spend(self, index: int, tokens: int, characters: int) -> None:
        if tokens:
            self._room -= characters + self._gaps[index] if self._in_chars else tokens
            self._started = True
