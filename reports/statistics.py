"""A paired test and intervals that cover both the choice of sentences and retraining, and Holm's correction.

The difference of two rows varies with the sentences, and with the seeds. The second part is estimated from the
spread between each row's runs, less what the sentences explain of that spread.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SEED = 0
ALPHA = 0.05
ENOUGH_RUNS = 3
"""The fewest runs whose spread says enough about other seeds."""
# scipy.stats resamples one statistic at a time. A matrix product serves every cell of a table at once.
_BATCH_CELLS = 2_000_000
_ROUNDING = 1e-10


@dataclass(frozen=True)
class SeedScores:
    """One row's scores on one metric, as (sentences, runs). A `deterministic` row would repeat with any seed."""

    scores: np.ndarray
    deterministic: bool = False

    @classmethod
    def pooled(cls, scores: np.ndarray, weights: np.ndarray, deterministic: bool) -> SeedScores:
        """Linearise a weighted mean, so that each run's plain mean is its weighted one, and varies as that does."""
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = np.where(weights.any(axis=0), weights / weights.mean(axis=0), 1)
        scores = np.where(shares > 0, scores, 0)
        means = (shares * scores).mean(axis=0)
        return cls(means + shares * (scores - means), deterministic)

    @property
    def by_sentence(self) -> np.ndarray:
        return self.scores.mean(axis=1)

    def __neg__(self) -> SeedScores:
        return SeedScores(-self.scores, self.deterministic)


class Retraining(NamedTuple):
    """What other seeds would add to the variance of a mean or a difference."""

    variance: float
    doubt: float
    """How uncertain that is: the sum of (b / k)² / (k − 1) over the rows, whose k runs' means have the variance b."""
    freedom: int
    covered: bool
    """False if a row could vary, and has too few runs to show by how much."""

    @classmethod
    def of(cls, *rows: SeedScores) -> Retraining:
        """Estimate it from each row's own spread between runs. A row with one run borrows the other's."""
        varying = [row.scores for row in rows if not row.deterministic]
        repeated = [scores for scores in varying if min(scores.shape) > 1]
        variance, doubt = 0.0, 0.0
        for scores in repeated:
            (n, k), deviations = scores.shape, scores - scores.mean(axis=1, keepdims=True)
            between = (deviations.mean(axis=0) ** 2).sum() / (k - 1)
            explained = ((deviations - deviations.mean(axis=0)) ** 2).sum() / ((k - 1) * (n - 1) * n)
            share = 1 / k + len(varying) - len(repeated)
            variance += share * max(0.0, between - explained)
            doubt += (share * between) ** 2 / (k - 1)
        freedom = sum(scores.shape[1] - 1 for scores in repeated)
        return cls(variance, doubt, freedom, all(scores.shape[1] >= ENOUGH_RUNS for scores in varying))


class Verdict(NamedTuple):
    """The result of a paired test."""

    p: float
    covers_retraining: bool
    margin: float = math.nan
    """Half the width of the difference's 95% interval."""


def paired_test(a: SeedScores, b: SeedScores) -> Verdict:
    """A two-sided t-test, with Satterthwaite's degrees of freedom. Identical rows get 1, and an undefined one NaN."""
    from scipy.special import stdtr, stdtrit

    with np.errstate(invalid="ignore"):
        gaps, retraining = a.by_sentence - b.by_sentence, Retraining.of(a, b)
    if not np.isfinite(gaps).all():
        return Verdict(math.nan, retraining.covered)
    # No test can find less than the chance that all the sentences that differ do so in one direction.
    differing = np.count_nonzero(np.abs(gaps) > _ROUNDING * np.abs(a.scores).max())
    n, least = len(gaps), min(1.0, 2 * 0.5**differing)
    if n < 2 or not (variance := gaps.var(ddof=1) / n + retraining.variance):
        return Verdict(least, retraining.covered, math.nan if n < 2 else 0.0)
    freedom = max(1.0, 1 / (retraining.doubt / variance**2 + 1 / (n - 1)))
    p = max(least, float(2 * stdtr(freedom, -abs(gaps.mean()) / variance**0.5)))
    return Verdict(p, retraining.covered, float(stdtrit(freedom, 1 - ALPHA / 2) * variance**0.5))


def bootstrap(rows: Sequence[SeedScores], resamples: int) -> np.ndarray:
    """Means of sentences drawn with replacement, as (rows, resamples). All rows share the draws."""
    scores = np.column_stack([row.by_sentence for row in rows])
    random, n, means = np.random.default_rng(SEED), len(scores), []
    step = max(1, _BATCH_CELLS // n)
    for size in (min(step, resamples - start) for start in range(0, resamples, step)):
        draws = random.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        counts = np.bincount(draws.ravel(), minlength=size * n).reshape(size, n).astype(float)
        with np.errstate(invalid="ignore"):
            means.append(counts @ scores / n)
    return np.concatenate(means).T


def interval(means: np.ndarray, retraining: Retraining) -> np.ndarray:
    """The percentile interval of resampled means, each moved by a draw of what other seeds would do."""
    if retraining.variance > 0:
        noise = np.random.default_rng(SEED).standard_t(retraining.freedom, len(means))
        means = means + retraining.variance**0.5 * noise
    with np.errstate(invalid="ignore"):
        return np.quantile(means, [ALPHA / 2, 1 - ALPHA / 2])


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment of one family. An undefined p-value is not a member of it."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
