"""The bases of built-in systems that score tokens: `match_rate`, and scoring a batch together."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any, cast

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Sentence

Decoder = Callable[[Sequence[Budget]], list[Compression]]
DEV_SENTENCES = 1000
_STEPS, _NEAR_ENOUGH = 30, 0.001


def find_zero(rising: Callable[[float], float]) -> float:
    """Find where a rising function is nearest to 0. Steps double until its sign changes, and then halve."""
    below = above = None
    point, values = 0.0, {}
    for _ in range(_STEPS):
        value = values[point] = rising(point)
        below, above = (point, above) if value < 0 else (below, point)
        if abs(value) <= _NEAR_ENOUGH:
            break
        if below is None or above is None:
            point = 2 * point or (-0.5 if value > 0 else 0.5)
        elif above - below > _NEAR_ENOUGH:
            point = (below + above) / 2
        else:
            break
    return min(values, key=lambda point: abs(values[point]))


@dataclass(kw_only=True, eq=False)
class RateMatching(Compressor):
    """A system that adds `bias(budget)` to each token's score. Call its `__post_init__` after setting `needs`.

    With `match_rate`, the bias is the one at which dev outputs are as long as their references.
    """

    match_rate: bool = False
    """Under `free`, shift all scores so that outputs on dev are as long as their references."""

    def __post_init__(self) -> None:
        self._bias: float | None = None if self.match_rate else 0.0
        self.decode_options = {*self.decode_options, "match_rate"}
        if self.match_rate:
            self.needs = {*self.needs, "dev"}

    def bias(self, budget: Budget) -> float:
        """Return what to add to each token's score. Under a limit it is 0."""
        if budget.free and self._bias is None:
            raise CompsuiteError("match_rate needs dev sentences; call calibrate first")
        return self._bias if budget.free and self._bias else 0.0

    def calibrate(self, dev: Sequence[Example]) -> None:
        if not self.match_rate:
            return
        sentences = [example.sentence for example in dev[:DEV_SENTENCES]]
        target = fmean(example.gold_rate for example in dev[:DEV_SENTENCES])
        outputs = self.decoder(sentences)

        def delta_c(bias: float) -> float:
            self._bias = bias
            found = outputs([Budget(0, len(sentence), free=True) for sentence in sentences])
            return fmean(fmean(each.keep) for each in found) - target

        self._bias = find_zero(delta_c)

    def decoder(self, sentences: Sequence[Sentence]) -> Decoder:
        """Return a function from these sentences' budgets to their outputs."""
        return cast(Decoder, partial(self.compress_batch, sentences))


class BatchScorer(RateMatching):
    """A system that scores several sentences at once, whatever their budgets, and then decodes each on its own."""

    scores_once = True
    """The runner may call `scores` and `decode` itself, unless a subclass has its own way to compress."""

    @abstractmethod
    def scores(self, sentences: Sequence[Sentence]) -> Sequence[Any]: ...

    @abstractmethod
    def decode(self, scores: Any, sentence: Sentence, budget: Budget) -> Compression: ...

    def decoder(self, sentences: Sequence[Sentence]) -> Decoder:
        scores = self.scores(sentences)
        return lambda budgets: [self.decode(*case) for case in zip(scores, sentences, budgets, strict=True)]

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        return self.decoder(sentences)(budgets)

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return self.compress_batch([sentence], [budget])[0]
