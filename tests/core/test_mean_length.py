from itertools import product
from statistics import fmean

import numpy as np
import pytest

from compsuite import Example, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.core.mean_length import MeanLength


def mean_of(budget, sizes):
    examples = [
        Example(str(at), Sentence(("a",) * n), ([True] + [False] * (n - 1),)) for at, n in enumerate(sizes)
    ]
    return MeanLength.of(BudgetRule.parse(budget), examples)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "budget", ["mean-rate=0.3", "mean-rate=1", "mean-tokens=7.5", "mean-tokens=99", "mean-gold"]
)
def test_exact_lengths_meet_the_mean_in_proportion(budget, seed):
    sizes = np.random.default_rng(seed).integers(5, 40, 200)
    lengths = np.array(mean_of(budget, sizes.tolist()).in_proportion())
    found, wanted = {
        "mean-rate=0.3": ((lengths / sizes).mean(), 0.3),
        "mean-rate=1": ((lengths / sizes).mean(), 1),
        "mean-tokens=7.5": (lengths.mean(), 7.5),
        "mean-tokens=99": (lengths.mean(), sizes.mean()),
        "mean-gold": ((lengths / sizes).mean(), (1 / sizes).mean()),
    }[budget]
    assert found == pytest.approx(wanted, abs=0.001)
    assert ((lengths >= 1) & (lengths <= sizes)).all()
    assert ((lengths - 0.5) / sizes)[lengths > 1].max(initial=0) <= ((lengths + 0.5) / sizes).min()


@pytest.mark.parametrize("seed", range(10))
def test_one_price_gives_the_best_scores_of_any_lengths_with_that_total(seed):
    scores = np.sort(np.random.default_rng(seed).normal(0, 10.0 ** (seed % 4 - 1), (3, 5)))[:, ::-1]

    def lengths_at(price, places):
        return [max(1, int((scores[at] > price).sum())) for at in places]

    prices = mean_of("mean-tokens=3", [5] * 3).prices(lengths_at)
    found = [lengths_at(price, [at])[0] for at, price in enumerate(prices)]
    ways = [way for way in product(range(1, 6), repeat=3) if sum(way) == 9]
    assert tuple(found) == max(ways, key=lambda way: sum(own[:k].sum() for own, k in zip(scores, way)))


def test_ties_are_split_and_a_failed_sentence_is_not_tried_again():
    tried = []

    def lengths_at(price, places):
        tried.extend(places)
        return [None if at == 0 else 10 if price < 0.3 else 1 for at in places]

    prices = mean_of("mean-rate=0.4", [10] * 301).prices(lengths_at)
    assert tried.count(0) == 1
    assert fmean(1 if price < 0.3 else 0.1 for price in prices[1:]) == pytest.approx(0.4, abs=0.003)
