"""The lengths of a comparison's outputs, beside those that its budget asks for."""

from statistics import fmean

import pandas as pd

from compsuite.core.budget import LENGTH_TOLERANCE, BudgetRule
from compsuite.core.sentence import SentenceSize


def _sizes(sentences: pd.DataFrame) -> list[SentenceSize]:
    return [
        SentenceSize(n, [sum(mask) if mask else len(text.split()) for mask, text in zip(masks, texts)])
        for n, masks, texts in zip(sentences["length"], sentences["references"], sentences["reference_texts"])
    ]


def reference_rate(sentences: pd.DataFrame) -> float:
    """The share of its tokens that a sentence's references keep, as a mean over the sentences."""
    return fmean(size.gold_rate for size in _sizes(sentences))


def _given_rates(rule: BudgetRule, sentences: pd.DataFrame, ids: pd.Series) -> pd.Series:
    """For each of the ids, the token rate that the budget gives its sentence."""
    counts = rule.token_counts(_sizes(sentences))
    return ids.map(dict(zip(sentences["id"], 100 * (counts / sentences["length"]))))


def without_given_lengths(rule: BudgetRule, sentences: pd.DataFrame, scores: pd.DataFrame) -> set[str]:
    """Under a mean budget, the systems that have an output of another length than the budget gives its sentence."""
    differs = (scores["rate"] - _given_rates(rule, sentences, scores["id"])).abs() > 0.01
    return set(scores["system"][differs & (scores["failed"] == 0)])


def under_the_ceiling(
    rule: BudgetRule, sentences: pd.DataFrame, scores: pd.DataFrame, outputs: pd.DataFrame
) -> set[str]:
    """The systems whose token rate on these sentences is far under the one that a ceiling allows."""
    scores = scores[scores["id"].isin(sentences["id"])]

    def allowed(rule: BudgetRule) -> pd.Series:
        if rule.in_characters:
            # The limit would hold so many more tokens of the output's own mean width.
            printed = scores.merge(outputs, on=["system", "seed", "id"])["text"].str.len().to_numpy()
            return (scores["rate"] * int(rule.amount) / printed).clip(upper=100).fillna(100)
        return _given_rates(rule, sentences, scores["id"])

    tightest = pd.concat(map(allowed, rule.joined or [rule]), axis=1).min(axis=1)
    unused = (tightest - scores["rate"]).groupby(scores["system"]).mean()
    return set(unused.index[unused > LENGTH_TOLERANCE])
