"""`transformer-ilp` and `llmlingua-2`, on a tiny encoder with random weights and room for 28 pieces."""

import copy
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

import compsuite
from compsuite import Budget, CompsuiteError, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.neural.paths.expected_matches import SentenceScores, tune
from compsuite.neural.pretrained.encoders import open_model
from compsuite.neural.pretrained.llmlingua import LLMLingua2
from compsuite.neural.pretrained.transformer_ilp import TransformerILP
from compsuite.solvers.methods.clarke_lapata import constraint_stages
from compsuite.systems import models
from compsuite.systems.specs import SystemSpec

BUDGETS = ["free", "gold", "gold-max", "rate=0.3", "tokens=1", "chars=25"]
DROPPED = {"the", "a", "of", "in", "to", ","}


def by_rule(examples):
    return [replace(e, references=[[w.lower() not in DROPPED for w in e.sentence.words]]) for e in examples]


@pytest.fixture(scope="module")
def tuned(encoder, train, dev):
    system = TransformerILP(encoder=encoder, epochs=12, batch=8, learning_rate=0.01, threads=1)
    system.device = "cpu"
    system.fit(by_rule(train), by_rule(dev))
    return system


def variant(system, **options):
    system = copy.copy(system)
    vars(system).update(options)
    return system


def masks(system, examples, budget):
    budgets = [BudgetRule.parse(budget).resolve(example) for example in examples]
    return [result.keep for result in system.compress_batch([e.sentence for e in examples], budgets)]


@pytest.mark.parametrize("bigrams", [True, False])
def test_fine_tuning_learns_a_rule(tuned, demo, bigrams):
    test = by_rule(demo.test()[:20])
    found = masks(variant(tuned, bigrams=bigrams), test, "free")
    kept = {True: [], False: []}
    for example, keep in zip(test, found):
        for wanted, got in zip(example.references[0], keep):
            kept[wanted].append(got)
    assert fmean(kept[True]) > 0.8
    assert fmean(kept[False]) < 0.3  # the starting weights differ between versions of torch


@pytest.mark.parametrize("budget", BUDGETS)
def test_budgets_are_kept_and_a_batch_changes_nothing(tuned, encoder, demo, budget):
    test = demo.test()[:6]
    for system in (tuned, variant(tuned, bigrams=False), LLMLingua2(classifier=encoder)):
        found = masks(system, test, budget)
        assert found == [masks(system, [example], budget)[0] for example in test]
        for example, keep in zip(test, found):
            assert any(keep)
            assert BudgetRule.parse(budget).resolve(example).allows(example.sentence, keep)


@pytest.mark.parametrize("bigrams", [True, False])
def test_a_higher_threshold_keeps_fewer_words(tuned, demo, bigrams):
    low, high = (
        sum(map(sum, masks(variant(tuned, bigrams=bigrams, threshold=own), demo.test()[:6], "free")))
        for own in (0.0, 0.99)
    )
    assert low > high


def test_guards_are_honoured(tuned, encoder):
    sentence = Sentence(("the", "council", "of", "a", "town", "met"))
    budget = Budget(0, 3, keep=(0,), requires=((0, 2),))
    for system in (tuned, LLMLingua2(classifier=encoder)):
        assert budget.allows(sentence, system.compress(sentence, budget).keep)


def test_constraints_are_an_option(tuned, demo):
    def broken(system):
        test = demo.test()[:20]
        stages = [next(constraint_stages(example.sentence)) for example in test]
        return sum(
            not c.holds(keep) for stage, keep in zip(stages, masks(system, test, "free")) for c in stage
        )

    assert broken(tuned) > 0 == broken(variant(tuned, constraints=True))


def test_a_sentence_longer_than_the_encoders_window_is_read_to_its_end(tuned):
    words = ("council", "the", "said") * 60
    keep = np.array(tuned.compress(Sentence(words), Budget(0, len(words), free=True)).keep).reshape(-1, 3)
    assert keep[-20:, [0, 2]].mean() > 0.9
    assert keep[-20:, 1].mean() < 0.1


def test_a_saved_model_needs_no_encoder_and_gives_the_same_outputs(tuned, demo, tmp_path):
    tuned.save(tmp_path)
    loaded = TransformerILP(encoder="absent/encoder", threads=1)
    loaded.load(tmp_path)
    assert loaded.objectives == tuned.objectives
    assert masks(loaded, demo.test()[:12], "gold") == masks(tuned, demo.test()[:12], "gold")


def test_adapters_learn_and_are_saved_without_the_encoder(encoder, train, demo, tmp_path):
    system = TransformerILP(encoder=encoder, rank=4, epochs=3, batch=8, learning_rate=0.01, threads=1)
    system.fit(by_rule(train), [])
    system.save(tmp_path)
    weights = load_file(tmp_path / "network.safetensors")
    assert {name.rpartition(".")[2] for name in weights if name.startswith("encoder")} == {"down", "up"}
    assert all(weight.any() for weight in weights.values())
    assert {file.name for file in tmp_path.iterdir()} == {"network.json", "network.safetensors"}
    loaded = TransformerILP(threads=1, seed=5)
    loaded.load(tmp_path)
    [ours], [theirs] = (each.scores([demo.test()[0].sentence]) for each in (system, loaded))
    np.testing.assert_array_equal(ours.steps, theirs.steps)


def test_only_the_last_max_pairs_are_read(encoder, train):
    limited, cut = (TransformerILP(encoder=encoder, epochs=1, threads=1, max_pairs=most) for most in (8, 99))
    limited.fit(train, [])
    cut.fit(train[-8:], [])
    assert limited.network.head.ends.equal(cut.network.head.ends)


@pytest.mark.parametrize(
    ("final", "skip", "most", "read"),
    [(2, 3, 5, [2, 3, 4, 8, 9]), (0, 3, 2, [5, 6]), (2, 99, 5, [8, 9]), (99, 3, 2, [8, 9])],
)
def test_skipped_pairs_are_those_before_the_final_ones(final, skip, most, read):
    assert (
        TransformerILP(final_pairs=final, skip_pairs=skip, max_pairs=most).training_pairs(range(10)) == read
    )


def test_skipping_every_pair_is_refused(encoder, train):
    with pytest.raises(CompsuiteError, match="skip_pairs=999 leaves no training sentences"):
        TransformerILP(encoder=encoder, skip_pairs=999).fit(train, [])


def saved(folder, examples, corpus="demo", **options):
    spec = SystemSpec("transformer-ilp", {"epochs": "1", "threads": "1"} | options)
    system = spec.build()
    system.fit(examples, [])
    models.save_model(system, spec, folder, {"corpus": corpus})
    return system


@pytest.mark.parametrize("shape", [{}, {"rank": "4"}])
def test_a_training_goes_on_from_start_and_its_model_does_not_need_that(encoder, train, tmp_path, shape):
    options = {"encoder": encoder} | shape
    first = saved(tmp_path / "a", train[:32], learning_rate="0.01", **options).network.trained_weights()
    second = saved(
        tmp_path / "b", train[:8], learning_rate="1e-5", start=str(tmp_path / "a"), encoder=encoder
    )
    gaps = [(weight - first[name]).abs().max() for name, weight in second.network.trained_weights().items()]
    assert 0 < max(gaps) < 1e-4

    shutil.rmtree(tmp_path / "a")
    loaded, _, folder = models.construct(SystemSpec("transformer-ilp", {"model": str(tmp_path / "b")}))
    models.restore(loaded, folder)
    [ours], [theirs] = (each.scores([train[0].sentence]) for each in (second, loaded))
    np.testing.assert_array_equal(ours.steps, theirs.steps)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("bundled", "other options; give tuned_layers=7$"),
        ("absent", "absent is not a saved model"),
        (models.locate("hisan", "bundled"), "holds a hisan model; start from a model of transformer-ilp"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(train, start, message):
    with pytest.raises(CompsuiteError, match=message):
        TransformerILP(start=start, tuned_layers=2).fit(train, [])


def test_a_start_that_has_no_adapters_takes_no_rank(encoder, train, tmp_path):
    saved(tmp_path / "a", train[:2], encoder=encoder)
    with pytest.raises(CompsuiteError, match=r"other options; leave out rank$"):
        TransformerILP(encoder=encoder, start=tmp_path / "a", rank=4).fit(train, [])


@pytest.mark.parametrize("system", ["transformer-ilp:start=a", "transformer-ilp:model=b"])
def test_a_model_that_began_on_nw_is_never_tested_on_bnc(
    mirror, encoder, train, system, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    saved(Path("a"), train[:2], "nw", encoder=encoder)
    saved(Path("b"), train[:2], encoder=encoder, start="a")
    with pytest.raises(CompsuiteError, match="nw's training data holds test sentences of bnc"):
        compsuite.run(corpora="bnc", systems=system, parser="none", limit=1)


def test_an_encoder_saved_in_half_precision_runs_in_float32(encoder, tmp_path):
    open_model("AutoModel", encoder).bfloat16().save_pretrained(tmp_path)
    assert open_model("AutoModel", str(tmp_path)).dtype == torch.float32


@pytest.mark.usefixtures("heavy")
def test_the_threshold_is_tuned_on_dev(dev):
    """Where every word has a probability of 0.37 and the references keep all, the threshold must fall below it."""
    dev = [replace(example, references=[[True] * len(example.sentence)]) for example in dev]
    sizes, odds = [len(example.sentence) for example in dev], np.log(0.37 / 0.63)
    objectives = tune([SentenceScores(np.full(n, odds), np.full((n + 2, n + 2), odds)) for n in sizes], dev)
    assert objectives.threshold_alone == 0.35


def test_a_folder_with_no_encoder_is_a_clear_error(tmp_path, train):
    with pytest.raises(CompsuiteError, match="cannot open the pretrained model"):
        TransformerILP(encoder=str(tmp_path)).fit(train, [])
