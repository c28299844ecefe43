import numpy as np
import pytest

from compsuite import Example, Sentence
from compsuite.core.budget import BudgetRule


def lengths_of(budget, sizes):
    examples = [
        Example(str(at), Sentence(("a",) * n), ([True] + [False] * (n - 1),)) for at, n in enumerate(sizes)
    ]
    limits = BudgetRule.parse(budget).limits(examples)
    assert all(each.min_tokens == each.max_tokens for each in limits)
    return [each.max_tokens for each in limits]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("budget", ["mean-rate=0.3", "mean-rate=1", "mean-gold"])
def test_a_mean_rate_gives_lengths_in_proportion(budget, seed):
    sizes = np.random.default_rng(seed).integers(5, 40, 200)
    lengths = np.array(lengths_of(budget, sizes.tolist()))
    wanted = {"mean-rate=0.3": 0.3, "mean-rate=1": 1, "mean-gold": (1 / sizes).mean()}[budget]
    assert (lengths / sizes).mean() == pytest.approx(wanted, abs=0.001)
    assert ((lengths >= 1) & (lengths <= sizes)).all()
    assert ((lengths - 0.5) / sizes)[lengths > 1].max(initial=0) <= ((lengths + 0.5) / sizes).min()


@pytest.mark.parametrize(
    ("budget", "sizes", "lengths"),
    [
        ("mean-tokens=8", [30, 9, 20, 8], [8, 8, 8, 8]),
        ("mean-tokens=8", [20, 6, 30, 12], [9, 6, 9, 8]),
        ("mean-tokens=8", [20, 2, 30, 9], [10, 2, 11, 9]),
        ("mean-tokens=7.5", [20, 9, 30, 12], [8, 7, 8, 7]),
        ("mean-tokens=99", [20, 9], [20, 9]),
        ("exact=8", [20, 2, 30], [8, 2, 8]),
    ],
)
def test_a_mean_number_of_tokens_makes_as_few_outputs_longer_as_it_needs(budget, sizes, lengths):
    assert lengths_of(budget, sizes) == lengths
