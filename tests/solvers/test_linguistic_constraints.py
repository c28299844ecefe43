from dataclasses import replace

import numpy as np
import pytest

from compsuite.solvers import Problem, solve
from compsuite.solvers.ilp import solve_in_order
from compsuite.solvers.methods.clarke_lapata import RULES, constraint_stages
from tests.helpers import parsed

CATS = parsed("The/DT/3/det old/JJ/3/amod cats/NNS/4/nsubj slept/VBD/0/ROOT ././4/punct")
FERRY = parsed("Ferries/NNS/2/nsubj sail/VBP/0/ROOT at/IN/2/prep dawn/NN/3/pobj")
RAIN = parsed("Stay/VB/0/ROOT because/IN/4/mark rain/NN/4/nsubj falls/VBZ/1/advcl")
SING = parsed("Sing/VB/0/ROOT and/CC/1/cc dance/VB/1/conj")
UD_FERRY = parsed("Ferries/NNS/2/nsubj sail/VBP/0/root at/IN/4/case dawn/NN/2/obl")
UD_SING = parsed("Sing/VB/0/root and/CC/3/cc dance/VB/1/conj")

# Each output breaks its rule and no other.
CASES = [
    ("C1", parsed("Feed/VB/0/ROOT old/JJ/3/amod cats/NNS/1/dep"), "Feed old"),
    ("C2", parsed("Feed/VB/0/ROOT the/DT/3/det cats/NNS/1/dep"), "Feed the"),
    ("C3", parsed("Dogs/NNS/3/nsubj never/RB/3/neg bite/VBP/0/ROOT"), "Dogs bite"),
    ("C3", parsed("Dogs/NNS/3/nsubj never/RB/3/advmod bite/VBP/0/root"), "Dogs bite"),
    ("C4", parsed("Her/PRP$/2/poss plan/NN/3/nsubj failed/VBD/0/ROOT"), "plan failed"),
    ("C4", parsed("Ann/NNP/3/poss 's/POS/1/case plan/NN/4/nsubj failed/VBD/0/ROOT"), "Ann plan failed"),
    ("C5", CATS, "slept ."),
    ("C6", parsed("Today/NN/2/dep run/VB/0/ROOT"), "Today"),
    ("C7", FERRY, "Ferries sail dawn"),
    ("C7", UD_FERRY, "Ferries sail dawn"),
    ("C7", RAIN, "Stay rain falls"),
    ("C7", parsed("Go/VB/0/ROOT when/WRB/4/advmod rain/NN/4/nsubj stops/VBZ/1/advcl"), "Go rain stops"),
    ("C8", FERRY, "Ferries sail at"),
    ("C8", RAIN, "Stay because"),
    ("C9", SING, "Sing and"),
    ("C9", UD_SING, "and dance"),
    ("C10", SING, "Sing dance"),
    ("C10", UD_SING, "Sing dance"),
    ("C11", parsed("Go/VB/0/ROOT (/-LRB-/3/punct now/RB/1/advmod )/-RRB-/3/punct"), "Go now"),
    ("C12", parsed("He/PRP/2/nsubj ran/VBD/4/ccomp police/NNS/4/nsubj said/VBD/0/ROOT"), "police said"),
    ("C13", parsed("Goal/NN/0/ROOT !/./1/punct"), "!"),
]


def wanting(sentence, output):
    """A problem whose unconstrained optimum is `output`."""
    return Problem(np.array([1.0 if word in output.split() else -1.0 for word in sentence.words]))


def best(sentence, output):
    constraints = next(constraint_stages(sentence))
    return sentence.text(solve(replace(wanting(sentence, output), constraints=constraints)).keep)


@pytest.mark.parametrize(("rule", "sentence", "output"), CASES)
def test_each_rule_alone_forbids_its_output(rule, sentence, output, monkeypatch):
    assert best(sentence, output) != output
    monkeypatch.delitem(RULES, rule)
    assert best(sentence, output) == output


def test_every_rule_has_a_case():
    assert {rule for rule, *_ in CASES} == set(RULES)


@pytest.mark.parametrize(
    ("sentence", "output"), [(CATS, "cats slept"), (FERRY, "Ferries sail"), (RAIN, "Stay"), (SING, "dance")]
)
def test_good_outputs_are_allowed(sentence, output):
    assert best(sentence, output) == output


def test_brackets_do_not_conflict_with_pronouns_or_arguments():
    sentence = parsed("Ann/NNP/2/nsubj met/VBD/0/ROOT (/-LRB-/4/punct him/PRP/2/dobj )/-RRB-/4/punct")
    assert best(sentence, "Ann met him") == "Ann met"


@pytest.mark.parametrize(
    ("length", "output", "relaxed"),
    [
        (5, "She saw it dogs bark", False),
        (2, "dogs bark", True),  # C12 goes, and C5 still holds
        (6, "She saw it dogs bark )", True),  # then C11
        (1, "bark", True),  # then C5, and C6 still holds
    ],
)
def test_rules_are_relaxed_in_order(length, output, relaxed):
    sentence = parsed(
        "She/PRP/2/nsubj saw/VBD/0/ROOT it/PRP/2/dobj dogs/NNS/5/nsubj bark/VBP/2/ccomp (/-LRB-/2/punct )/-RRB-/2/punct"
    )
    scores = np.array([0, 0, 0, 1, 2, 7, 9.0])
    problems = (
        Problem(scores, constraints=c, min_length=length, max_length=length)
        for c in constraint_stages(sentence)
    )
    result = solve_in_order(problems, "native", 10)
    assert (sentence.text(result.keep), result.relaxed, result.status) == (output, relaxed, "optimal")
