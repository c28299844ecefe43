"""What outputs share with their references, counted for many pairs at once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

Words = tuple[str, ...]
# A mark before each text keeps n-grams from running on into the next, since the two sides' marks never match.
_BEFORE_OUTPUT, _BEFORE_REFERENCE = 0, 1


class _Side(NamedTuple):
    """Texts end to end, each after its mark. `owners` has the number of each token's text."""

    tokens: np.ndarray
    owners: np.ndarray
    lengths: np.ndarray


class _Shared(NamedTuple):
    """Each n-gram that a pair shares: the pair's number, and how often each side has it."""

    pairs: np.ndarray
    ours: np.ndarray
    theirs: np.ndarray


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide each part by its whole. A part of 0 gives 0, whatever the whole."""
    return np.divide(part, whole, out=np.zeros(len(part)), where=part > 0)


class Overlap:
    """The n-grams that outputs share with their references. `split` gives a word's tokens.

    Every method gives a value for each pair, and scores are from 0 to 1.
    """

    def __init__(
        self,
        outputs: Sequence[Words],
        references: Sequence[Words],
        split: Callable[[str], Sequence[str]] = lambda word: [word],
    ) -> None:
        numbers: dict[Words, int] = {}
        self._reference_of = np.array(
            [numbers.setdefault(each, len(numbers)) for each in references], np.intp
        )
        ids: dict[str, int] = {}
        self._ours = _side(outputs, _BEFORE_OUTPUT, split, ids)
        self._theirs = _side(list(numbers), _BEFORE_REFERENCE, split, ids)
        self._kinds = len(ids) + 2
        self.output_lengths, self.reference_lengths = (
            self._ours.lengths,
            self._theirs.lengths[self._reference_of],
        )
        # By n: the number of the references' n-gram that starts at each token of each side, or -1.
        self._grams = [(self._reference_of[self._ours.owners], self._theirs.owners)]
        self._found: dict[int, _Shared] = {}

    def _shared(self, n: int) -> _Shared:
        for size in range(len(self._grams), n + 1):
            ours, theirs = (
                shorter * self._kinds + np.roll(side.tokens, 1 - size)
                for shorter, side in zip(self._grams[-1], (self._ours, self._theirs))
            )
            known, theirs, counts = np.unique(theirs, return_inverse=True, return_counts=True)
            places = known.searchsorted(ours).clip(max=len(known) - 1)
            self._grams.append((ours := np.where(known[places] == ours, places, -1), theirs))
            cells, own = np.unique((self._ours.owners * len(known) + ours)[ours >= 0], return_counts=True)
            self._found[size] = _Shared(cells // len(known), own, counts[cells % len(known)])
        return self._found[n]

    def _sum(self, shared: _Shared, counts: np.ndarray | None) -> np.ndarray:
        return np.bincount(shared.pairs, counts, len(self._reference_of))

    def matches(self, n: int | None, once: bool = False) -> np.ndarray:
        """The shared n-grams, with clipped counts or each only `once`. With no n, the longest common subsequence."""
        if n is None:
            return self._subsequences
        shared = self._shared(n)
        return self._sum(shared, None if once else np.minimum(shared.ours, shared.theirs))

    def recall(self, n: int | None) -> np.ndarray:
        return share(self.matches(n), self.reference_lengths - ((n or 1) - 1))

    def f1(self, n: int | None, once: bool = False) -> np.ndarray:
        return share(
            2 * self.matches(n, once), self.output_lengths + self.reference_lengths - 2 * ((n or 1) - 1)
        )

    def membership_f1(self) -> np.ndarray:
        """SLAHAN's unclipped F1: a token is right if its word occurs anywhere on the other side."""
        shared = self._shared(1)
        precision = share(self._sum(shared, shared.ours), self.output_lengths)
        recall = share(self._sum(shared, shared.theirs), self.reference_lengths)
        return share(2 * precision * recall, precision + recall)

    @cached_property
    def _subsequences(self) -> np.ndarray:
        """The length of each pair's longest common subsequence, by the usual table with all pairs' rows end to end.

        Pairs with longer references come first, so that the unfinished ones are a prefix of the row. Each counts on
        from a higher floor than the one before, so that one running maximum serves them all.
        """
        order = np.argsort(-self.reference_lengths[self._ours.owners], kind="stable")
        tokens, owners = self._ours.tokens[order], self._ours.owners[order]
        remaining, floors = -self.reference_lengths[owners], np.arange(len(tokens))
        marks = np.flatnonzero(self._theirs.tokens == _BEFORE_REFERENCE)[self._reference_of[owners]]
        floors = np.maximum.accumulate(floors * (tokens == _BEFORE_OUTPUT))
        row = floors.copy()
        for place in range(1, self.reference_lengths.max(initial=0) + 1):
            end = remaining.searchsorted(-place, "right")
            same = tokens[1:end] == self._theirs.tokens[marks[1:end] + place]
            row[1:end] = np.maximum.accumulate(np.where(same, row[: end - 1] + 1, row[1:end]))
        longest = np.zeros(len(self._reference_of), np.intp)
        np.maximum.at(longest, owners, row - floors)
        return longest


def _side(
    texts: Sequence[Words], mark: int, split: Callable[[str], Sequence[str]], ids: dict[str, int]
) -> _Side:
    """Number the texts' tokens, adding new ones to `ids`. Each distinct word is split once."""
    words = list(chain.from_iterable((None, *text) for text in texts))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    pieces = [
        [mark] if word is None else [ids.setdefault(token, len(ids) + 2) for token in split(word)]
        for word in numbers
    ]
    sizes = np.fromiter(map(len, pieces), np.intp)
    chosen = np.fromiter(map(numbers.__getitem__, words), np.intp, len(words))
    shifts = np.repeat(sizes.cumsum()[chosen] - sizes[chosen].cumsum(), sizes[chosen])
    tokens = np.fromiter(chain.from_iterable(pieces), np.intp)[np.arange(len(shifts)) + shifts]
    owners = (tokens == mark).cumsum() - 1
    return _Side(tokens, owners, np.bincount(owners) - 1)
