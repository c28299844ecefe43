"""The bases of built-in systems that score tokens: `match_rate`, and scoring a batch together."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import cast

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor, Priced
from compsuite.core.errors import CompsuiteError
from compsuite.core.mean_length import zero_of
from compsuite.core.sentence import Example, Sentence

DEV_SENTENCES = 1000


@dataclass(kw_only=True, eq=False)
class RateMatching(Compressor):
    """A system that adds `bias(budget)` to each token's score. It calls `__post_init__` after it has set `needs`.

    With `match_rate`, the bias is the negative of the price at which dev outputs are as long as their references.
    """

    match_rate: bool = False
    """Under `free`, shift all scores so that outputs on dev are as long as their references."""

    def __post_init__(self) -> None:
        self._bias: float | None = None if self.match_rate else 0.0
        self.decode_options = {*self.decode_options, "match_rate"}
        if self.match_rate:
            self.needs = {*self.needs, "dev"}

    def bias(self, budget: Budget) -> float:
        """Under a limit there is none."""
        if budget.free and self._bias is None:
            raise CompsuiteError("match_rate needs dev sentences; call calibrate first")
        return self._bias if budget.free and self._bias else 0.0

    def calibrate(self, dev: Sequence[Example]) -> None:
        if not self.match_rate:
            return
        sentences = [example.sentence for example in dev[:DEV_SENTENCES]]
        target = fmean(example.gold_rate for example in dev[:DEV_SENTENCES])
        self._bias = 0.0
        priced = self.priced_batch(sentences, [Budget(0, len(sentence), free=True) for sentence in sentences])

        def delta_c(bias: float) -> float:
            return (
                fmean(fmean(cast(Compression, each).keep) for each in self.at_price(priced, -bias)) - target
            )

        self._bias = zero_of(delta_c)


class BatchScorer(RateMatching):
    """A system whose scores come faster for several sentences at once. Its plain outputs are those at no price."""

    @abstractmethod
    def priced_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> Sequence[Priced]: ...

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        return cast(list[Compression], self.at_price(self.priced_batch(sentences, budgets), 0.0))

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return self.compress_batch([sentence], [budget])[0]
