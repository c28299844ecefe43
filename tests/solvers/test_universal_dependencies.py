"""The methods that read relations, on a language other than English."""

from dataclasses import replace

import numpy as np
import pytest

from compsuite import Budget
from compsuite.solvers.linear.columns import TOKEN_FACTS, token_table
from compsuite.solvers.linear.features import BITS
from compsuite.solvers.methods.clarke_lapata import RULES, significance_scores
from compsuite.solvers.methods.filippova_altun import Edges
from compsuite.solvers.methods.tree_pruning import TreePruning
from compsuite.solvers.problem import Problem
from compsuite.solvers.relations import Parse
from tests.helpers import parsed

SENTENCE = replace(
    parsed(
        "Ele/PRP/3/nsubj não/ADV/3/advmod:neg disse/VERB/0/ROOT que/SCONJ/8/mark sua/DET/6/det:poss "
        "casa/NOUN/8/nsubj:pass foi/AUX/8/aux:pass "
        "vendida/VERB/3/ccomp em/ADP/10/case Natal/PROPN/8/obl ./PUNCT/3/punct"
    ),
    language="pt",
)


def allows(problem, output):
    return problem.allows([word in output.split() for word in SENTENCE.words])


@pytest.mark.parametrize(
    ("rule", "bad", "good"),
    [
        ("C1", "foi", "foi vendida"),
        ("C3", "Ele disse", "Ele não disse"),
        ("C4", "casa", "sua casa"),
        ("C5", "vendida", "casa vendida"),
        ("C6", "casa", "foi"),
        ("C7", "que Natal", "que em Natal"),
        ("C8", "em", "em Natal"),
        ("C12", "disse", "Ele disse"),
    ],
)
def test_clarke_and_lapatas_rules(rule, bad, good):
    problem = Problem(np.zeros(len(SENTENCE)), constraints=RULES[rule](Parse(SENTENCE)))
    assert (allows(problem, bad), allows(problem, good)) == (False, True)


def test_nouns_and_verbs_are_significant():
    assert SENTENCE.kept(significance_scores(SENTENCE, {}, 100) > 0) == (
        "disse",
        "casa",
        "foi",
        "vendida",
        "Natal",
    )


def test_tree_pruning_keeps_a_nouns_preposition():
    problem = next(TreePruning().problems(np.ones(len(SENTENCE)), SENTENCE, Budget(0, len(SENTENCE))))
    assert [allows(problem, f"disse vendida {rest}") for rest in ("", "em Natal", "Natal")] == [
        True,
        True,
        False,
    ]


def test_filippova_and_altun_fold_function_words_and_let_a_clause_stand_alone():
    problem = Edges(SENTENCE).problem(np.zeros(2**BITS))
    assert allows(problem, "sua casa foi vendida em Natal .")
    assert not any(
        allows(problem, output) for output in ("sua casa vendida", "Ele disse", "foi vendida Natal")
    )


def test_the_features_see_a_negation():
    assert SENTENCE.kept(token_table(SENTENCE, SENTENCE.heads)[TOKEN_FACTS.index("negation"), 1:-1]) == (
        "não",
    )
