"""Bootstrap intervals, the paired randomisation test, and Holm's correction.

Sentences are the unit. Every function resamples them alike for all columns, from a fixed seed.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

SEED = 0
ALPHA = 0.05
# scipy.stats resamples one statistic at a time. A matrix product serves every cell of a table at once.
_BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Sample:
    """Scores whose mean is totals.sum(0) / weights.sum(0). Both are (sentences, columns)."""

    totals: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.totals)

    @property
    def mean(self) -> np.ndarray:
        return _ratio(self.totals.sum(axis=0), self.weights.sum(axis=0))

    def tile(self, times: int) -> Sample:
        return Sample(np.tile(self.totals, times), np.tile(self.weights, times))


def bootstrap(sample: Sample, resamples: int) -> np.ndarray:
    """Means of sentences drawn with replacement, as (resamples, columns). All columns share the draws."""
    random, n, means = np.random.default_rng(SEED), len(sample), []
    for size in _batches(resamples, n):
        draws = random.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        counts = np.bincount(draws.ravel(), minlength=size * n).reshape(size, n).astype(float)
        with np.errstate(invalid="ignore"):
            means.append(_ratio(counts @ sample.totals, counts @ sample.weights))
    return np.concatenate(means)


def interval(means: np.ndarray) -> np.ndarray:
    """The percentile interval of each column, as (columns, 2)."""
    with np.errstate(invalid="ignore"):
        return np.quantile(means, [ALPHA / 2, 1 - ALPHA / 2], axis=0).T


def randomisation_test(a: Sample, b: Sample, resamples: int) -> np.ndarray:
    """Two-sided p-values for each column, from swapping the two systems' scores on random sentences.

    Ties count as extreme, so identical systems get 1. The test is exact if `resamples` covers every swap.
    """
    n = len(a)
    exact = n < resamples.bit_length()
    with np.errstate(invalid="ignore"):
        observed = np.abs(a.mean - b.mean)
        threshold = observed - 1e-10 * np.maximum(np.abs(a.totals), np.abs(b.totals)).sum(axis=0) / n
        total_gaps, weight_gaps = a.totals - b.totals, a.weights - b.weights
        sums = [array.sum(axis=0) for array in (a.totals, a.weights, b.totals, b.weights)]
        extreme = np.zeros(len(observed))
        for swaps in _every_swap(n) if exact else _random_swaps(n, resamples):
            totals, weights = swaps @ total_gaps, swaps @ weight_gaps
            gaps = _ratio(sums[0] - totals, sums[1] - weights) - _ratio(sums[2] + totals, sums[3] + weights)
            extreme += (np.abs(gaps) >= threshold).sum(axis=0)
    p = extreme / 2**n if exact else (extreme + 1) / (resamples + 1)
    return np.where(np.isfinite(observed), p, np.nan)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of one family. An undefined p-value is not a member of it."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted


def _every_swap(n: int) -> Iterator[np.ndarray]:
    yield (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(float)


def _random_swaps(n: int, resamples: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(SEED)
    for size in _batches(resamples, n):
        yield random.integers(2, size=(size, n), dtype=bool).astype(float)


def _batches(resamples: int, n: int) -> list[int]:
    size = max(1, _BATCH_CELLS // n)
    return [min(size, resamples - start) for start in range(0, resamples, size)]


def _ratio(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return totals / weights
