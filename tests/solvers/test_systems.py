import math
from dataclasses import replace
from functools import cache
from itertools import product
from statistics import fmean
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from compsuite import Budget, Document, Example, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.corpora.demo import Demo
from compsuite.metrics.ngrams import ngram_f1
from compsuite.solvers import solve
from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.methods import td_lambda
from compsuite.solvers.methods.baselines import mean_rate
from compsuite.solvers.methods.clarke_lapata import WEIGHTS, significance_scores
from compsuite.solvers.methods.td_lambda import fit_reward
from compsuite.systems.specs import SystemSpec
from tests.helpers import parsed

DEMO = Demo()
SYSTEMS = [
    "lead",
    "random",
    "clarke-lapata",
    "td-lambda",
    "td-lambda:penalty=1,answer=greedy",
    "td-lambda-exact",
    "mcdonald:epochs=2",
    "mcdonald:epochs=2,constraints=true",
    "thadani:epochs=2",
    "filippova-altun:epochs=2",
    "compact",
]


@cache
def fitted(spec):
    system = SystemSpec.parse(spec).build()
    system.fit(DEMO.train(), DEMO.dev())
    return system


def outputs(spec, budget, examples=None):
    rule = BudgetRule.parse(budget)
    return [fitted(spec).compress(e.sentence, rule.resolve(e)) for e in examples or DEMO.test()]


@st.composite
def examples(draw):
    """Arbitrary trees, with the words, tags and labels that the constraints react to."""
    n = draw(st.integers(1, 14))

    def column(text):
        return draw(st.lists(st.sampled_from(text.split()), min_size=n, max_size=n))

    order = draw(st.permutations(range(n)))
    heads = {
        token: order[draw(st.integers(0, place - 1))] if place else -1 for place, token in enumerate(order)
    }
    sentence = Sentence(
        column("a the council ( ) , not Überraschung 東京 said"),
        tags=column("NN VBD PRP IN WP POS ,"),
        heads=[heads[token] for token in range(n)],
        deps=column("nsubj det neg poss pobj mark cc conj relcl amod case punct"),
    )
    kept = draw(st.integers(1, n))
    return Example("e", sentence, (tuple(token < kept for token in range(n)),))


budgets = st.one_of(
    st.sampled_from(["free", "gold", "gold-max"]),
    st.integers(1, 100).map(lambda percent: f"rate={percent / 100}"),
    st.integers(1, 20).map(lambda count: f"tokens={count}"),
    st.integers(1, 90).map(lambda count: f"chars={count}"),
)


@pytest.mark.parametrize("spec", SYSTEMS)
@settings(max_examples=120)
@given(st.one_of(examples(), st.sampled_from(DEMO.test())), budgets)
def test_every_system_keeps_every_budget(spec, example, budget):
    [result] = outputs(spec, budget, [example])
    limits = BudgetRule.parse(budget).resolve(example)
    assert len(result.keep) == len(example.sentence)
    assert result.status in ("optimal", "heuristic")
    assert limits.allows(example.sentence, result.keep)
    assert any(result.keep) or limits.max_chars < max(map(len, example.sentence.words))


@pytest.mark.parametrize("spec", [spec for spec in SYSTEMS if spec.split(":")[0] != "td-lambda"])
@settings(max_examples=60)
@given(st.sampled_from(DEMO.test()), st.data())
def test_guards_are_honoured(spec, example, data):
    sentence = example.sentence
    tokens = st.integers(0, len(sentence) - 1)
    keep, requires = data.draw(st.tuples(tokens)), data.draw(st.lists(st.tuples(tokens, tokens), max_size=6))
    guards = Budget(0, len(sentence), free=True, keep=keep, requires=tuple(requires))
    limit = min(len(sentence), len(guards.needed_with()) + data.draw(st.integers(0, 4)))
    assert fitted(spec).honours_guards
    for budget in (guards, replace(guards, free=False, max_tokens=limit)):
        assert budget.allows(sentence, fitted(spec).compress(sentence, budget).keep)


def test_lead_keeps_exactly_the_first_tokens():
    for example, result in zip(DEMO.test(), outputs("lead", "gold")):
        assert example.sentence.kept(result.keep) == example.sentence.words[: example.gold_length]


@pytest.mark.parametrize(
    "spec", [s for s in SYSTEMS if s.split(":")[0] not in ("lead", "random", "td-lambda")]
)
@pytest.mark.parametrize("budget", ["gold", "chars=25"])
def test_an_exact_system_gives_the_best_of_all_masks(spec, budget):
    for example in sorted(DEMO.test(), key=lambda example: len(example.sentence))[:2]:
        masks = list(product([False, True], repeat=len(example.sentence)))
        problems = fitted(spec).problems(example.sentence, BudgetRule.parse(budget).resolve(example))
        scores = next(filter(None, ([p.score(mask) for mask in masks if p.allows(mask)] for p in problems)))
        [result] = outputs(spec, budget, [example])
        assert (result.status, result.objective) == ("optimal", pytest.approx(max(scores)))


@pytest.mark.parametrize("spec", SYSTEMS[2:])
def test_every_method_is_far_better_than_chance(spec):
    def bigram_f1(spec):
        pairs = zip(DEMO.test(), outputs(spec, "gold"))
        return fmean(ngram_f1(e.sentence.kept(r.keep), e.sentence.kept(e.references[0]), 2) for e, r in pairs)

    assert bigram_f1(spec) > bigram_f1("random") + 0.1


@pytest.mark.parametrize("spec", ["lead", "random"])
def test_baselines_keep_the_training_rate_when_free(spec):
    rate = fmean(fmean(result.keep) for result in outputs(spec, "free"))
    assert rate == pytest.approx(mean_rate(DEMO.train()), abs=0.01)


@pytest.mark.parametrize("spec", ["random", "td-lambda"])
def test_outputs_depend_on_the_seed_and_not_on_order(spec, monkeypatch):
    first = outputs(spec, "gold")
    assert outputs(spec, "gold", DEMO.test()[::-1]) == first[::-1]
    monkeypatch.setattr(fitted(spec), "seed", 1)
    assert outputs(spec, "gold") != first


@pytest.mark.parametrize(
    "spec", ["lead", "clarke-lapata", "td-lambda", "mcdonald:epochs=2", "filippova-altun:epochs=2"]
)
def test_saved_systems_give_the_same_outputs(spec, tmp_path):
    fitted(spec).save(tmp_path)
    loaded = SystemSpec.parse(spec).build()
    loaded.load(tmp_path)
    assert [loaded.compress(e.sentence, BudgetRule("free").resolve(e)) for e in DEMO.test()] == outputs(
        spec, "free"
    )


def test_significance_follows_the_formula():
    sentence = parsed("Owls/NNS/2/nsubj say/VBP/0/ROOT the/DT/4/det mice/NNS/5/nsubj hide/VBP/2/ccomp")
    sentence = replace(sentence, document=Document("d", (sentence.words, ("Mice", "mice"))))
    scores = significance_scores(sentence, {"say": 99, "mice": 9}, 1000)
    assert scores == pytest.approx(
        [math.log(1000) / 2, math.log(10) / 2, 0, 3 * math.log(100), math.log(1000)]
    )


def test_significance_is_tuned_on_dev():
    """References made with a large weight must tune it higher than ones made with none."""

    def tuned(weight):
        masks = outputs(f"clarke-lapata:significance={weight}", "gold", DEMO.dev())
        system = SystemSpec("clarke-lapata").build()
        system.fit(DEMO.train(), [replace(e, references=(m.keep,)) for e, m in zip(DEMO.dev(), masks)])
        return system.weight

    assert tuned(0) == 0
    assert tuned(WEIGHTS[-1]) >= 1


def test_clarke_lapata_fills_limits_and_has_a_floor_only_when_free():
    test = DEMO.test()
    assert [sum(r.keep) for r in outputs("clarke-lapata", "gold-max")] == [e.gold_length for e in test]
    assert all(sum(r.keep) == 2 for r in outputs("clarke-lapata", "tokens=2"))
    assert all(sum(r.keep) >= int(0.4 * len(r.keep)) for r in outputs("clarke-lapata:significance=0", "free"))
    assert all(len(e.sentence.text(r.keep)) > 22 for e, r in zip(test, outputs("clarke-lapata", "chars=30")))


def test_constraints_can_only_lower_the_objective():
    free, bound = (
        outputs(f"clarke-lapata:significance=1,constraints={flag}", "gold") for flag in ("false", "true")
    )
    gaps = [a.objective - b.objective for a, b in zip(free, bound)]
    assert min(gaps) > -1e-9
    assert fmean(gaps) > 1


@pytest.mark.parametrize("backend", ["cbc", "cpsat", "highs"])
@pytest.mark.parametrize(
    ("spec", "budget"), [("clarke-lapata", "rate=0.55"), ("td-lambda-exact", "chars=40")]
)
def test_back_ends_agree_on_real_sentences(spec, budget, backend, monkeypatch):
    short = [e for e in DEMO.test() if len(e.sentence) <= 15][:4]
    expected = [result.objective for result in outputs(spec, budget, short)]
    monkeypatch.setattr(fitted(spec), "backend", backend)
    results = outputs(spec, budget, short)
    assert [result.objective for result in results] == pytest.approx(expected, abs=1e-5)
    assert {result.backend for result in results} == {backend}


def test_the_reward_is_learned_from_the_references():
    def dropping(tag):
        return [replace(e, references=(tuple(t != tag for t in e.sentence.tags),)) for e in DEMO.train()[:40]]

    without_determiners, without_nouns = (
        fit_reward(dropping("DT")).weights,
        fit_reward(dropping("NN")).weights,
    )
    assert without_determiners["tag DT"] < without_determiners["tag NN"]
    assert without_nouns["tag DT"] > without_nouns["tag NN"]


def test_td_lambda_learns_and_never_passes_the_optimum():
    exact, learned = (
        [r.objective for r in outputs(spec, "gold")] for spec in ("td-lambda-exact", "td-lambda")
    )
    assert all(found <= best + 1e-9 for found, best in zip(learned, exact))
    generator, drawn = np.random.default_rng(0), []
    for e in DEMO.test():
        problem = fitted("td-lambda").reward(e.sentence, Budget(0, e.gold_length))
        drawn.append(
            max(problem.score(generator.permutation(len(problem)) < e.gold_length) for _ in range(100))
        )
    assert fmean(learned) > fmean(drawn)


@pytest.mark.parametrize("budget", ["gold", "gold-max", "chars=50"])
def test_td_lambda_agrees_with_the_plain_numpy_version(budget, monkeypatch):
    with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
        from benchmarks.td_speed import plain_search

    compiled = outputs("td-lambda", budget, DEMO.test()[:6])
    monkeypatch.setattr(td_lambda, "search", plain_search)
    assert outputs("td-lambda", budget, DEMO.test()[:6]) == compiled


def reward_on_demo(monkeypatch, **options):
    for option, value in options.items():
        monkeypatch.setattr(fitted("td-lambda"), option, value)
    return fmean(result.objective for result in outputs("td-lambda", "gold"))


def test_td_lambdas_greedy_policy_is_learned(monkeypatch):
    assert reward_on_demo(monkeypatch, answer="greedy") > reward_on_demo(monkeypatch, episodes=0)


def test_td_lambda_uses_its_traces(monkeypatch):
    assert reward_on_demo(monkeypatch) != reward_on_demo(monkeypatch, trace_decay=0.0)


def test_td_lambda_does_not_stop_early_when_the_gain_is_in_pairs():
    n, system = 24, td_lambda.TDLambda(answer="greedy")
    sentence = Sentence(("w",) * n, tags=("NN",) * n, heads=range(-1, n - 1), deps=("dep",) * n)
    system._reward = td_lambda.Reward({"tag NN": -0.1, "arc dep": 0.7, "bigram": 0.2})
    assert system.compress(sentence, Budget(0, 10)).objective == pytest.approx(9 * 0.9 - 1)


def test_the_penalty_changes_the_search(monkeypatch):
    masked = outputs("td-lambda", "gold-max")
    monkeypatch.setattr(fitted("td-lambda"), "penalty", 0.0)
    assert outputs("td-lambda", "gold-max") != masked


def test_td_lambda_stays_finite_on_the_longest_sentence():
    n = 500
    sentence = Sentence(
        ("word",) * n, tags=("NN", "DT") * (n // 2), heads=range(-1, n - 1), deps=("nsubj",) * n
    )
    result = fitted("td-lambda").compress(sentence, Budget(350, 350))
    assert sum(result.keep) == 350
    problem = fitted("td-lambda").reward(sentence, Budget(350, 350))
    assert result.objective == problem.score(result.keep) <= solve(problem).objective + 1e-9


def test_the_schedules_are_the_papers():
    assert td_lambda.learning_rate(1) == pytest.approx(0.001)
    assert sum(map(td_lambda.learning_rate, range(1, 101))) == pytest.approx(0.062, abs=0.001)
    assert (td_lambda.temperature(1), td_lambda.temperature(100)) == pytest.approx((1, 0.274), abs=0.001)


def test_a_trace_carries_a_later_error_back_to_earlier_features():
    theta, trace = np.zeros(2), np.zeros(2)
    td_lambda.td_update(theta, trace, np.array([1.0, 0.0]), 0.0, 0.1, 0.5)
    td_lambda.td_update(theta, trace, np.array([0.0, 1.0]), 2.0, 0.1, 0.5)
    assert theta == pytest.approx([0.1, 0.2])


def test_actions_are_drawn_by_boltzmann():
    q = np.array([0.0, 2 * math.log(3), -np.inf])
    drawn = [td_lambda.boltzmann(q, 2.0, (k + 0.5) / 100, np.empty(3)) for k in range(100)]
    assert np.bincount(drawn, minlength=3).tolist() == [25, 75, 0]


def test_thadani_learns_the_sources_tree():
    right = []
    for sentence in (example.sentence for example in DEMO.test()):
        heads = best_tree(fitted("thadani:epochs=2").problem(sentence).arcs, np.ones(len(sentence), bool))[1]
        right += list(heads[1:] - 1 == sentence.heads)
    assert fmean(right) > 0.95
