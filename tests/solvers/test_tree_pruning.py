from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from compsuite.core.budget import Budget
from compsuite.core.sentence import Example, Sentence
from compsuite.solvers.ilp import solve_in_order
from compsuite.solvers.methods.tree_pruning import TreePruning, required_relations

SENTENCE = Sentence(
    ("The", "old", "dog", "barked", "at", "a", "van", "."),
    tags=("DT", "JJ", "NN", "VBD", "IN", "DT", "NN", "."),
    heads=(2, 2, 3, -1, 3, 6, 4, 3),
    deps=("det", "amod", "nsubj", "ROOT", "prep", "det", "pobj", "punct"),
)
FREE = Budget(0, 8, free=True)
PRUNING = TreePruning(threshold=0.4, depth_weight=0.05, required=("nsubj", "pobj"))


def prune(pruning, probabilities, budget, backend="native"):
    return solve_in_order(pruning.problems(np.array(probabilities), SENTENCE, budget), backend, 30)


def is_pruned_tree(keep):
    arcs = [(token, head) for token, head in enumerate(SENTENCE.heads) if head >= 0]
    rooted = all(keep[head] for token, head in arcs if keep[token])
    return any(keep) and rooted and keep[2] == keep[3] and keep[6] == keep[4]


@pytest.mark.parametrize("backend", ["native", "cbc", "cpsat", "highs"])
@pytest.mark.parametrize("budget", [FREE, Budget(5, 5), Budget(0, 3), Budget(0, 8, 18)])
def test_each_back_end_finds_the_best_subtree(backend, budget):
    masks = [
        keep
        for keep in product([False, True], repeat=8)
        if is_pruned_tree(keep)
        and budget.min_tokens <= sum(keep) <= budget.max_tokens
        and np.dot(keep, SENTENCE.widths) <= (budget.max_width or np.inf)
    ]
    for probabilities in np.random.default_rng(0).random((3, 8)):
        scores = probabilities - 0.4 - 0.05 * np.array([2, 2, 1, 0, 1, 3, 2, 1])
        found = prune(PRUNING, probabilities, budget, backend)
        assert found.keep in masks
        assert found.objective == pytest.approx(max(np.dot(keep, scores) for keep in masks), abs=1e-5)
        assert (found.status, found.relaxed) == ("optimal", False)


@pytest.mark.parametrize(
    ("budget", "text"), [(Budget(0, 1), "barked"), (Budget(0, 8, 6), "barked"), (Budget(0, 8, 3), "van")]
)
def test_required_dependents_go_first_and_the_tree_last(budget, text):
    found = prune(PRUNING, [0.1] * 6 + [0.9, 0.1], budget)
    assert (SENTENCE.text(found.keep), found.relaxed) == (text, True)


def test_the_window_applies_only_under_free_and_loses_its_upper_end_first():
    narrow = replace(PRUNING, min_rate=0.3, max_rate=0.5)
    assert [sum(prune(narrow, [p] * 8, FREE).keep) for p in (0, 1)] == [3, 4]
    assert [sum(prune(narrow, [p] * 8, Budget(0, 8)).keep) for p in (0, 1)] == [2, 8]
    found = prune(replace(PRUNING, max_rate=0.1), [0] * 8, FREE)
    assert (SENTENCE.text(found.keep), found.relaxed) == ("dog barked", True)
    assert TreePruning(min_rate=0.2, max_rate=0.7).window(90) == (18, 63)


def test_a_relation_is_required_if_kept_with_over_nine_tenths_of_its_kept_heads():
    whole, bare = (1,) * 8, (0, 0, 1, 1, 0, 0, 0, 1)
    train = [Example("1", SENTENCE, (whole,) * 9 + (bare,))]
    assert required_relations(train) == ("det", "nsubj", "pobj", "punct")
