"""Holding outputs to a mean length: by one price for each kept token, or by exact lengths in proportion."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from compsuite.core.budget import MEAN_TOLERANCE, BudgetRule
from compsuite.core.sentence import Example

_STEPS, _NEAR_ENOUGH = 30, 0.001


def zero_of(rising: Callable[[float], float]) -> float:
    """Where a rising function is nearest to 0: by steps that double until its sign changes, and then by halving."""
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


@dataclass(frozen=True)
class MeanLength:
    """The mean over sentences of their kept tokens, each divided by its `unit`, is to be `target`.

    For a rate, a sentence's unit is its length. For a number of tokens, it is the mean length of all.
    """

    target: float
    sizes: Sequence[int]
    units: Sequence[float]

    @classmethod
    def of(cls, rule: BudgetRule, examples: Sequence[Example]) -> MeanLength:
        sizes = [len(example.sentence) for example in examples]
        if rule.kind == "mean-tokens":
            return cls(min(1.0, float(rule.amount) / fmean(sizes)), sizes, [fmean(sizes)] * len(sizes))
        rates = (example.gold_rate for example in examples)
        return cls(fmean(rates) if rule.kind == "mean-gold" else float(rule.amount), sizes, sizes)

    def excess(self, lengths: Sequence[int | None]) -> float:
        """By how much these outputs are too long. A sentence that failed has None, and does not count."""
        rates = [
            length / unit for length, unit in zip(lengths, self.units, strict=True) if length is not None
        ]
        return fmean(rates) - self.target if rates else 0.0

    def is_met(self, lengths: Sequence[int | None]) -> bool:
        return abs(self.excess(lengths)) <= MEAN_TOLERANCE * self.target + 1e-12

    def in_proportion(self) -> list[int]:
        """A length for each sentence, of at least 1. Each further token goes where the rate is then lowest."""
        order = sorted(((k + 0.5) / n, place) for place, n in enumerate(self.sizes) for k in range(1, n))
        lengths = [1] * len(self.sizes)
        missing = -self.excess(lengths) * len(lengths)
        for _, place in order:
            if missing < 0.5 / self.units[place]:
                break
            lengths[place] += 1
            missing -= 1 / self.units[place]
        return lengths

    def prices(self, lengths_at: Callable[[float, list[int]], Sequence[int | None]]) -> list[float]:
        """For each sentence, a price at which `lengths_at(price, places)` has given its length.

        They stand for one price. A sentence that is as long at a lower and at a higher price is not tried between
        them, and of those that change at the very price, as many change as the target needs.
        """
        tried: dict[float, list[tuple[float, int | None]]] = {}

        def excess(bonus: float) -> float:
            below = tried.get(max((each for each in tried if each < bonus), default=math.nan))
            above = tried.get(min((each for each in tried if each > bonus), default=math.nan))
            known = tried[bonus] = list(below or above or [(0.0, 0)] * len(self.sizes))
            settled = [low[1] == high[1] for low, high in zip(below, above)] if below and above else []
            places = [
                at for at, (_, n) in enumerate(known) if n is not None and not (settled and settled[at])
            ]
            for at, length in zip(places, lengths_at(-bonus, places), strict=True):
                known[at] = -bonus, length
            return self.excess([length for _, length in known])

        chosen = tried[best := zero_of(excess)]
        gap = self.excess([length for _, length in chosen]) * sum(length is not None for _, length in chosen)
        beyond = sorted(
            (each for each in tried if (each - best) * gap < 0), key=lambda each: abs(each - best)
        )
        for at, (price, length) in (pair for bonus in beyond for pair in enumerate(tried[bonus])):
            if abs(gap) <= _NEAR_ENOUGH * len(chosen):
                break
            step = 0 if length is None or (old := chosen[at][1]) is None else (length - old) / self.units[at]
            if abs(gap + step) < abs(gap):
                chosen[at], gap = (price, length), gap + step
        return [price for price, _ in chosen]
