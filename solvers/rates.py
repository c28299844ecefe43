"""`match_rate`: one bias on every token's score, chosen so that dev outputs are as long as their references."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.progress import track
from compsuite.core.sentence import Example, Sentence

DEV_SENTENCES = 1000
_STEPS, _NEAR_ENOUGH = 30, 0.001


def zero_of(rising: Callable[[float], float]) -> float:
    """Where a rising function is nearest to 0: by steps that double until its sign changes, and then by halving."""
    below = above = None
    point, values = 0.0, {}
    for _ in track(range(_STEPS), "matching the rate"):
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
    """A system that adds `bias(budget)` to each token's score. It calls `__post_init__` after it has set `needs`."""

    match_rate: bool = False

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

    def decoder(
        self, sentences: Sequence[Sentence], budgets: Sequence[Budget]
    ) -> Callable[[], list[Compression]]:
        """A function for the outputs at the present bias. A system with costly scores works them out once here."""
        return lambda: self.compress_batch(sentences, budgets)  # type: ignore[return-value]

    def calibrate(self, dev: Sequence[Example]) -> None:
        if not self.match_rate:
            return
        sentences = [example.sentence for example in dev[:DEV_SENTENCES]]
        target = fmean(fmean(map(fmean, example.references)) for example in dev[:DEV_SENTENCES])
        outputs = self.decoder(sentences, [Budget(0, len(sentence), free=True) for sentence in sentences])

        def delta_c(bias: float) -> float:
            self._bias = bias
            return fmean(fmean(output.keep) for output in outputs()) - target

        self._bias = zero_of(delta_c)
