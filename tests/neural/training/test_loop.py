from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

from compsuite.core.errors import CompsuiteError
from compsuite.neural.training.batches import ParsedSequences
from compsuite.neural.training.loop import Trainer
from compsuite.neural.training.muon import orthogonalised
from compsuite.systems.specs import SystemSpec


@pytest.fixture
def epochs_run(monkeypatch):
    """The epochs that have been trained, by index. Its `stop_at` interrupts the run before that epoch."""

    class Log(list):
        stop_at = None

    log, run_epoch = Log(), Trainer.run_epoch

    def logged(self, label):
        if len(self.dev_losses) == log.stop_at:
            raise KeyboardInterrupt
        log.append(len(self.dev_losses))
        run_epoch(self, label)

    monkeypatch.setattr(Trainer, "run_epoch", logged)
    return log


@pytest.fixture
def fit(build, train, dev):
    def fit(name, cache=None, train=train, dev=dev, **options):
        system = build(name, **options)
        system.fit_checkpoint = cache and cache / "checkpoint.safetensors"
        system.fit(train, dev)
        return system

    return fit


def same_weights(first, second):
    pairs = zip(first.model.network.parameters(), second.model.network.parameters(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


@pytest.mark.parametrize(("name", "mixed"), [("tagger", False), ("hisan", True)])
def test_a_resumed_run_ends_with_the_same_weights(fit, train, epochs_run, tmp_path, name, mixed):
    options = {"epochs": 4, "mixed_precision": mixed, "dev": train}
    epochs_run.stop_at = 2
    with pytest.raises(KeyboardInterrupt):
        fit(name, tmp_path, **options)
    epochs_run.stop_at = None
    torch.rand(3)
    resumed = fit(name, tmp_path, **options)
    assert epochs_run == [0, 1, 2, 3]
    assert np.argmin(resumed.model.dev_losses) == 3
    assert same_weights(resumed, fit(name, **options))


def test_the_seed_decides_the_weights_and_torchs_own_state_is_left_alone(fit):
    state = torch.get_rng_state()
    assert same_weights(fit("base", seed=1), fit("base", seed=1))
    assert not same_weights(fit("base", seed=1), fit("base", seed=2))
    assert torch.equal(state, torch.get_rng_state())


def test_a_truncated_checkpoint_is_recomputed(fit, epochs_run, tmp_path):
    first = fit("tagger", tmp_path)
    (checkpoint,) = tmp_path.glob("*.safetensors")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-100])
    assert same_weights(first, fit("tagger", tmp_path))
    assert epochs_run == [0, 1, 0, 1]


def test_two_fits_at_once_train_only_once(fit, epochs_run, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: fit("tagger", tmp_path), range(2))
    assert epochs_run == [0, 1]
    assert same_weights(first, second)


def test_training_stops_early_and_keeps_the_best_epoch(fit, train):
    opposite = [replace(e, references=[[not kept for kept in e.references[0]]]) for e in train]
    system = fit("tagger", dev=opposite, epochs=30, patience=2, learning_rate=0.01)
    losses = system.model.dev_losses
    assert len(losses) == np.argmin(losses) + 3 < 30
    data = ParsedSequences.of_examples(opposite, system.model.vocabulary)
    total = system.model.network.losses(data.batch(np.arange(len(data)), torch.device("cpu")))[0]
    assert total.item() / data.lengths.sum() == pytest.approx(min(losses), abs=1e-5)


def test_the_final_pairs_come_last_and_the_rate_falls_throughout(fit, monkeypatch):
    seen = []
    monkeypatch.setattr(Trainer, "update", lambda self, rows, rate: seen.append((set(rows), rate)) or 0)
    fit("tagger", epochs=2, batch=4, final_pairs=8)
    batches, rates = zip(*seen)
    assert set().union(*batches[:8]) == set(range(32))
    assert set().union(*batches[8:14]) == set(range(24))
    assert set().union(*batches[14:]) == set(range(24, 32))
    assert rates == pytest.approx([0.003 * (1 - (step + 0.5) / 16) / 0.97 for step in range(16)])


@pytest.mark.parametrize(
    ("spec", "sentences", "epochs", "rate"),
    [
        ("hisan", 27_970, 2, 0.003),
        ("hisan", 953, 8, 0.003),
        ("hisan:batch=4", 953, 8, 0.003),
        ("hisan:batch=512", 27_970, 4, 0.003 * 8**0.5),
        ("tagger:batch=240", 953, 16, 0.003 * 8**0.5),
        ("tagger:batch=9999", 128, 44, 0.003 * 8**0.5),
        ("hisan:batch=512,epochs=3,learning_rate=0.001", 27_970, 3, 0.001),
    ],
)
def test_the_default_schedule_follows_a_larger_batch(spec, sentences, epochs, rate):
    system = SystemSpec.parse(spec).build()
    assert (system.epochs_for(sentences), system.learning_rate_for(sentences)) == (epochs, rate)


def test_training_takes_the_schedule_of_its_batch(train, monkeypatch):
    rates = []
    monkeypatch.setattr(Trainer, "update", lambda self, rows, rate: rates.append(rate) or 0)
    SystemSpec.parse("tagger:batch=32,width=4").build().fit(train, [])
    assert (len(rates), max(rates)) == (38, pytest.approx(0.003 * 2**0.5, rel=0.02))


@pytest.mark.parametrize("shape", [(3, 10, 30), (3, 30, 10)])
def test_muons_step_has_the_gradients_directions_at_like_sizes(shape):
    matrices = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, 1, shape[2])
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    inner = left.mT @ orthogonalised(matrices) @ right.mT
    sizes = inner.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(inner, sizes.diag_embed(), atol=1e-4, rtol=0)
    assert 0.6 < sizes.min() <= sizes.max() < 1.25


@pytest.mark.parametrize("optimiser", ["muon", "adam"])
def test_every_weight_has_one_optimiser(build, train, name, optimiser):
    trainer, _ = build(name, optimiser=optimiser).begin_training(train, [])
    owned = [id(w) for each in trainer.optimisers for group in each.param_groups for w in group["params"]]
    assert sorted(owned) == sorted(map(id, trainer.network.parameters()))
    assert len(trainer.optimisers) == 1 + (optimiser == "muon")


def test_batches_hold_each_sentence_once_and_fewer_of_the_longest():
    lengths = np.array([500] * 3 + [*range(1, 41)] * 2)
    groups = ParsedSequences(np.zeros((5, lengths.sum()), np.int32), lengths).groups(
        8, np.random.default_rng(0)
    )
    assert sorted(np.concatenate(groups)) == list(range(len(lengths)))
    assert sorted(map(len, groups)) == [1] * 3 + [8] * 10
    assert max(np.ptp(lengths[rows]) for rows in groups) == 3


def test_divergence_and_missing_data_are_clear_errors(fit, train):
    with pytest.raises(CompsuiteError, match="lower learning_rate"):
        fit("tagger", learning_rate=1e37)
    with pytest.raises(CompsuiteError, match="needs training sentences"):
        fit("tagger", train=[])
    with pytest.raises(CompsuiteError, match="parse the sentences"):
        fit("tagger", train=[replace(train[0], sentence=replace(train[0].sentence, tags=()))])


@pytest.mark.parametrize(
    "spec",
    [
        "tagger:width=0",
        "tagger:epochs=-1",
        "tagger:dropout=1",
        "tagger:mixed_precision=half",
        "tagger:seed=-1",
        "base:beam=0",
        "hisan:orders=0+1",
        "hisan:orders=one",
        "slahan:head_weight=-1",
        "tagger-ilp:backend=none",
    ],
)
def test_a_bad_option_is_named(spec):
    with pytest.raises(CompsuiteError, match=spec.partition("=")[2].replace("+", r"\+")):
        SystemSpec.parse(spec).build()
