from dataclasses import replace
from itertools import combinations, pairwise, permutations, product
from statistics import fmean

import numpy as np
import pytest

from compsuite import Budget, CompsuiteError, Example, Sentence
from compsuite.metrics.ngrams import positional_f1
from compsuite.solvers import Features, LearnedILP
from compsuite.solvers.arborescence import best_tree
from compsuite.solvers.linear.features import BITS
from compsuite.solvers.methods.filippova_altun import FilippovaAltun, transformed_heads
from compsuite.solvers.methods.mcdonald import McDonald
from compsuite.solvers.methods.oracle_tree import OracleTree
from compsuite.solvers.methods.thadani import Thadani
from tests.helpers import parsed

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("kind", [McDonald, FilippovaAltun])
def test_an_outputs_features_add_up_to_its_objective(kind, demo):
    rng = np.random.default_rng(0)
    weights = rng.normal(size=2**BITS)
    for example in demo.test()[:30]:
        parts = kind().features(example.sentence)
        problem = parts.problem(weights)
        system = kind()
        system._weights = rng.normal(size=1) * weights
        keep = system.compress(example.sentence, Budget(0, len(problem), free=True)).keep
        assert weights[parts.vector(keep, problem)[0]].sum() == pytest.approx(problem.score(keep))


@pytest.mark.parametrize("kind", [McDonald, FilippovaAltun])
def test_a_rule_is_learned_from_the_references(kind, demo):
    def by_rule(example):
        return replace(example, references=[[dep != "amod" for dep in example.sentence.deps]])

    system = kind(epochs=3)
    system.fit([by_rule(example) for example in demo.train()[:80]], [])
    kept = {True: [], False: []}
    for sentence in (example.sentence for example in demo.test()):
        for dep, keep in zip(
            sentence.deps, system.compress(sentence, Budget(0, len(sentence), free=True)).keep
        ):
            kept[dep == "amod"].append(keep)
    assert fmean(kept[True]) < 0.1
    assert fmean(kept[False]) > 0.95


def test_conjuncts_hang_from_the_head_of_the_first():
    sentence = parsed("We/PRP/2/nsubj sell/VBP/0/ROOT tea/NN/2/dobj and/CC/3/cc cake/NN/3/conj")
    assert transformed_heads(sentence) == [1, -1, 1, 4, 1]


@pytest.mark.parametrize("seed", range(60))
def test_the_oracle_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 9))
    heads = [-1, *(int(rng.integers(token)) for token in range(1, n))]
    sentence = Sentence(("w",) * n, tags=("NN",) * n, heads=heads, deps=("dep",) * n)
    reference = [token == n - 1 or rng.random() < 0.5 for token in range(n)]
    count = int(rng.integers(1, n + 1))
    budget = [Budget(0, n, free=True), Budget(0, count), Budget(count, count)][seed % 3]
    subtrees = [
        keep
        for keep in product([False, True], repeat=n)
        if keep[0] and budget.allows(sentence, keep) and all(keep[heads[t]] for t in range(1, n) if keep[t])
    ]
    oracle = OracleTree()
    oracle.reveal([reference])
    found = oracle.compress(sentence, budget).keep
    assert found in subtrees
    assert positional_f1(found, reference) == pytest.approx(
        max(positional_f1(k, reference) for k in subtrees)
    )


@pytest.mark.parametrize(("kind", "total"), [(McDonald, 34_050_401_210), (FilippovaAltun, 18_615_438_625)])
def test_features_have_the_indices_that_saved_models_know_them_by(kind, total, demo):
    vectors = (kind().features(e.sentence).vector(e.references[0], None) for e in demo.test())
    assert sum(int(indices.sum()) for indices, _ in vectors) == total


def test_a_joint_outputs_features_add_up_to_its_objective(demo):
    weights = np.random.default_rng(0).normal(size=2**BITS)
    for example in demo.test()[:30]:
        parts, [keep] = Thadani().features(example.sentence), example.references[:1]
        problem = parts.problem(weights)
        heads = best_tree(problem.arcs, np.array(keep))[1]
        indices, _ = parts.vector_with_tree(keep, heads, problem)
        assert weights[indices].sum() == pytest.approx(problem.score(keep))


def test_plain_features_add_up_to_the_objective():
    rng, n = np.random.default_rng(0), 5
    weights = rng.normal(size=2**BITS)
    features = Features(
        ["one name", ["a", "b"], {"a": 2.5}, [], ["a", "a"]],
        bigrams={(a, b): {f"gap {b - a}": a + 0.5} for a, b in combinations(range(n + 2), 2) if b - a < 4},
        arcs={(h, m): [f"{h} {m}"] for h, m in permutations(range(n + 1), 2)},
        concepts=[(["a"], [[0], [2, 3]]), ({"c": -3}, [[1, 4]])],
    )
    problem = features.problem(weights)
    assert problem.tokens[2] == pytest.approx(1.25 * problem.tokens[4])
    assert problem.concepts[0][0] != pytest.approx(problem.tokens[4] / 2)
    for keep in list(product([False, True], repeat=n))[1:]:
        indices, values = features.vector(keep, problem)
        assert weights[indices] @ values == pytest.approx(problem.score(keep))


def test_a_concepts_weight_is_learned_and_saved(tmp_path):
    """The references keep a and b only side by side, which no token's score could give."""

    class Together(LearnedILP):
        def features(self, sentence):
            pairs = [t for t, pair in enumerate(pairwise(sentence.words)) if pair == ("a", "b")]
            return Features(sentence.words, concepts=[("ab", [[t, t + 1] for t in pairs])])

    cases = {"abc": [1, 1, 1], "ac": [0, 1], "cb": [1, 0]}
    system, loaded = Together(), Together()
    system.fit([Example(text, Sentence(list(text)), [keep]) for text, keep in cases.items()], [])
    system.save(tmp_path)
    loaded.load(tmp_path)
    assert list(loaded.compress(Sentence(list("bcaba")), Budget(0, 5, free=True)).keep) == [0, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        (Features(["a"]), "each word"),
        (["a", "b"], "return a Features"),
        (Features("ab", {(0, 4): "c"}), "0 to 3"),
    ],
)
def test_features_that_do_not_fit_the_sentence_are_refused(given, advice):
    class Wrong(LearnedILP):
        def features(self, sentence):
            return given

    with pytest.raises(CompsuiteError, match=advice):
        Wrong().fit([Example("1", Sentence(["a", "b"]), [[1, 0]])], [])
