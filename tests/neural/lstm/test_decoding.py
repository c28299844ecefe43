import copy
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.sentence import Sentence
from compsuite.metrics.ngrams import positional_f1
from compsuite.neural.training.batches import ParsedSequences
from compsuite.solvers.methods.selection import select

SHORT = Sentence(
    ("The", "enormous", "cat", "slept", "peacefully", "."),
    tags=("DT", "JJ", "NN", "VBD", "RB", "."),
    heads=(2, 2, 3, -1, 3, 3),
    deps=("det", "amod", "nsubj", "ROOT", "advmod", "punct"),
)
RULES = ["free", "gold", "gold-max", "rate=0.3", "tokens=1", "chars=40", "chars=4", "chars=1", "chars=9999"]


def with_beam(system, beam, consensus=True):
    system = copy.copy(system)
    system.beam, system.consensus = beam, consensus
    return system


def masks_within(sentence, budget):
    """Every mask but the empty one that the budget allows, by the bound on characters that decoders use."""
    return [
        mask
        for mask in product([False, True], repeat=len(sentence))
        if max(1, budget.min_tokens) <= sum(mask) <= budget.max_tokens
        and np.dot(mask, sentence.widths) <= (budget.max_width or np.inf)
    ]


def log_probabilities(system, sentence, masks):
    data = ParsedSequences.of_sentences([sentence] * len(masks), system.model.vocabulary, masks)
    batch = data.batch(np.arange(len(masks)), torch.device("cpu"))
    logits = system.model.network(batch).logits
    return torch.nn.functional.logsigmoid(logits * (2 * batch.labels[:, 1:] - 1)).sum(1)


@pytest.mark.parametrize(
    ("name", "beam"),
    [("tagger", 1), ("tagger-ilp", 1), *product(["bilstm-dep", "attn", "hisan", "slahan"], [1, None])],
)
def test_every_budget_is_honoured_alone_and_in_a_mixed_batch(fitted, demo, name, beam):
    system = with_beam(fitted(name), beam)
    cases = [(e.sentence, BudgetRule.parse(rule).resolve(e)) for e in demo.test()[:5] for rule in RULES]
    outputs = system.compress_batch(*zip(*cases))
    for (sentence, budget), output in zip(cases, outputs, strict=True):
        assert len(output.keep) == len(sentence)
        assert budget.allows(sentence, output.keep)
        assert any(output.keep)
    for case, output in list(zip(cases, outputs))[::4]:
        assert system.compress(*case).keep == output.keep


@pytest.mark.parametrize("name", ["tagger", "tagger-ilp", "hisan"])
def test_the_output_is_empty_only_if_no_word_fits(fitted, name):
    word = Sentence(("Hello",), tags=("UH",), heads=(-1,), deps=("ROOT",))
    outputs = fitted(name).compress_batch(
        [word] * 3, [Budget(0, 1, 4), Budget(0, 1, 5), Budget(0, 1, free=True)]
    )
    assert [output.keep for output in outputs] == [(False,), (True,), (True,)]
    assert fitted(name).compress_batch([], []) == []


@pytest.mark.parametrize("name", ["bilstm", "bilstm-dep", "attn", "base", "hisan", "slahan"])
@pytest.mark.parametrize(
    "budget", [Budget(0, 6, free=True), Budget(2, 2), Budget(0, 6, 14), Budget(3, 4, 11)]
)
def test_a_wide_beam_finds_the_likeliest_mask_within_the_budget(fitted, name, budget):
    masks = masks_within(SHORT, budget)
    best = masks[log_probabilities(fitted(name), SHORT, masks).argmax()]
    assert with_beam(fitted(name), 64, consensus=False).compress(SHORT, budget).keep == best


@pytest.mark.parametrize("name", ["bilstm", "bilstm-dep", "attn", "base", "hisan", "slahan"])
def test_the_consensus_of_a_wide_beam_has_the_highest_expected_f1(fitted, name):
    budget = Budget(0, 6, free=True)
    masks = masks_within(SHORT, budget)
    weights = (log_probabilities(fitted(name), SHORT, masks) / 1.5).softmax(0).tolist()
    expected = [np.dot(weights, [positional_f1(mask, other) for other in masks]) for mask in masks]
    assert with_beam(fitted(name), 64).compress(SHORT, budget).keep == masks[np.argmax(expected)]


def test_greedy_decoding_looks_ahead_to_meet_a_floor_and_a_character_limit(fitted):
    assert SHORT.text(with_beam(fitted("hisan"), 1).compress(SHORT, Budget(3, 6, 9)).keep) == "The cat ."


def test_greedy_decoding_takes_the_likelier_label_at_each_word(fitted, sentences, name):
    system = with_beam(fitted(name), 1)
    keeps = [
        c.keep for c in system.compress_batch(sentences, [Budget(0, len(s), free=True) for s in sentences])
    ]
    data = ParsedSequences.of_sentences(sentences, system.model.vocabulary, keeps)
    logits = system.model.network(data.batch(np.arange(len(data)), torch.device("cpu"))).logits
    # The last word is left out: it is forced if nothing was kept before it.
    chosen = [(row[: len(keep) - 1] > 0).tolist() for row, keep in zip(logits, keeps) if sum(keep) > 1]
    assert chosen == [list(keep[:-1]) for keep in keeps if sum(keep) > 1]
    assert {kept for row in chosen for kept in row} == {False, True}


def test_without_consensus_the_default_is_greedy_when_free_and_a_beam_under_a_limit(fitted, sentences):
    budgets = [budget for s in sentences for budget in (Budget(0, len(s), free=True), Budget(6, 6))]
    twice = [sentence for sentence in sentences for _ in range(2)]
    default, greedy, wide = (
        [
            output.keep
            for output in with_beam(fitted("base"), beam, consensus=False).compress_batch(twice, budgets)
        ]
        for beam in (None, 1, 16)
    )
    assert default[::2] == greedy[::2]
    assert default[1::2] == wide[1::2] != greedy[1::2]


def test_hisan_reports_its_head_attention(fitted, sentences):
    for sentence, output in zip(sentences, fitted("hisan").compress_batch(sentences, [Budget(0, 3)] * 12)):
        assert output.attention.shape == (len(sentence), len(sentence) + 1)
        assert output.attention.sum(1) == pytest.approx(1, abs=1e-5)


@given(
    st.lists(st.tuples(st.integers(1, 8), st.integers(-5, 5)), min_size=1, max_size=7),
    st.integers(0, 3),
    st.integers(1, 7),
    st.none() | st.integers(1, 30),
)
def test_selection_matches_brute_force(words, least, most, chars):
    sentence = Sentence(["x" * length for length, _ in words])
    scores = np.array([score for _, score in words], float)
    budget = Budget(min(least, most, len(words)), min(most, len(words)), chars)
    keep, masks = tuple(select(scores, sentence, budget)), masks_within(sentence, budget)
    if masks:
        assert keep in masks
        assert np.dot(keep, scores) == max(np.dot(mask, scores) for mask in masks)
    else:
        assert not any(keep)


@pytest.mark.parametrize("name", ["bilstm", "bilstm-dep", "attn", "base", "hisan", "slahan"])
def test_the_lengths_of_a_sentence_share_one_encoding_and_get_what_each_gets_alone(fitted, sentences, name):
    system, encoded = copy.deepcopy(fitted(name)), []
    cases = [(sentence, Budget(k, k)) for k in range(1, 7) for sentence in (SHORT, sentences[0])]
    alone = [system.compress(*case).keep for case in cases]
    system.model.network.encoder.register_forward_pre_hook(lambda _, given: encoded.extend(given[0].words))
    assert [output.keep for output in system.compress_batch(*zip(*cases))] == alone
    assert len(encoded) == 2
