from itertools import product

import pytest

import compsuite
from compsuite import Budget, CompsuiteError, Example, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.neural.llm.prompts import messages
from compsuite.solvers.methods.baselines import Lead, Random

SENTENCE = Sentence("Yesterday a remarkable ox ate it".split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("gold+chars=20", Budget(3, 3, 20)),
        ("chars=20 + rate=0.4", Budget(0, 2, 20)),
        ("exact=4+gold-max", Budget(4, 3)),
        ("rate=1e+0", Budget(0, 6)),
    ],
)
def test_both_limits_hold(text, expected):
    assert BudgetRule.parse(text).resolve(Example("1", SENTENCE, [[0, 0, 0, 1, 1, 1]])) == expected


@pytest.mark.parametrize(
    "text",
    [
        "free+chars=9",
        "mean-gold+chars=9",
        "like=a.txt+chars=9",
        "chars=8+chars=9",
        "gold+",
        "gold+chars=9+tokens=2",
        "A+B",
    ],
)
def test_other_joins_are_refused(text):
    with pytest.raises(CompsuiteError, match="budget"):
        BudgetRule.parse(text)


def test_a_conflict_is_found_just_when_no_mask_fits_and_otherwise_the_floors_fit():
    for count, chars in product(range(1, 7), range(1, 34)):
        budget = Budget(count, count, chars)
        possible = any(budget.allows(SENTENCE, keep) for keep in product([False, True], repeat=6))
        assert (budget.conflict(SENTENCE) is None) == possible
        for system in (Lead(), Random(seed=chars)) if possible else ():
            assert budget.allows(SENTENCE, system.compress(SENTENCE, budget).keep)


def test_a_run_meets_both_limits_or_fails_for_every_system_alike():
    systems = ["lead", "td-lambda", "clarke-lapata", "compact"]
    run = compsuite.run(systems=systems, budgets=["gold+chars=45", "rate=0.5+chars=45"], limit=12)
    failures = run.outputs[run.outputs["error"].notna()]
    assert failures["error"].str.startswith("no output can meet both limits").all()
    assert set(failures["budget"]) == {"gold+chars=45"}
    assert set(failures["id"].value_counts()) == {len(systems)}
    assert run.scores["off_budget"].sum() == 0
    rates = run.table("rate").loc["demo", "rate=0.5+chars=45"]["rate"]
    assert rates["clarke-lapata"] > 0.8 * rates["lead"]
    assert "budget rate=0.5+chars=45" in compsuite.report(run)


def test_a_chat_model_is_told_both_limits():
    [asked], [alone] = (
        messages("{budget}", [], SENTENCE, each) for each in (Budget(3, 3, 20), Budget(0, 6, 20))
    )
    assert "exactly 3 tokens" in asked["content"]
    assert asked["content"].endswith(alone["content"])
    assert alone["content"] == "Use at most 20 characters."


def test_what_cannot_join_limits_says_so():
    with pytest.raises(CompsuiteError, match=r"nothing is stored for the budget gold\+chars=80"):
        compsuite.baselines("nw", "gold+chars=80")
    with pytest.raises(CompsuiteError, match="joins two limits"):
        compsuite.compress("A long day ended.", budget="rate=0.5+chars=80")
