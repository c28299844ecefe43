"""Mean budgets: the exact length that each sentence gets, so that all together have the mean."""

from collections.abc import Sequence
from statistics import fmean

from compsuite.core.sentence import SentenceSize

MEAN_TOLERANCE = 0.02
"""The share by which outputs with lengths of their own may miss the mean."""


class MeanLength:
    """A target for the sentences' mean length. It is a token rate, or with `in_tokens` a number of tokens."""

    def __init__(self, target: float, sizes: Sequence[SentenceSize], in_tokens: bool = False) -> None:
        self.target, self.sizes, self.in_tokens = target, [size.tokens for size in sizes], in_tokens

    def is_met(self, lengths: Sequence[int]) -> bool:
        return abs(self._excess(lengths)) <= MEAN_TOLERANCE * self.target + 1e-12

    def lengths(self) -> list[int]:
        """A length for each sentence, of at least 1.

        Each further token goes to the sentence with the lowest rate. For a number of tokens, it goes to the shortest
        output, and among those to the longest sentence.
        """
        order = sorted(
            (k - n / (n + 1) if self.in_tokens else (k + 0.5) / n, place)
            for place, n in enumerate(self.sizes)
            for k in range(1, n)
        )
        lengths = [1] * len(self.sizes)
        missing = -self._excess(lengths) * len(lengths)
        for _, place in order:
            step = 1 if self.in_tokens else 1 / self.sizes[place]
            if missing < step / 2:
                break
            lengths[place] += 1
            missing -= step
        return lengths

    def _excess(self, lengths: Sequence[int]) -> float:
        if self.in_tokens:
            return fmean(lengths) - min(self.target, fmean(self.sizes))
        return fmean(length / n for length, n in zip(lengths, self.sizes, strict=True)) - self.target
