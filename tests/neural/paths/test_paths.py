from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from compsuite import Budget, Sentence
from compsuite.neural.compact.build import SETTINGS, _data, build
from compsuite.neural.compact.features import FEATURES
from compsuite.neural.compact.system import Compact
from compsuite.neural.paths.head import PathScores, path_losses
from compsuite.neural.paths.posterior import step_probabilities
from compsuite.neural.training.batches import Batch
from compsuite.neural.training.vocabulary import Vocabulary
from compsuite.solvers import Problem


def path(keep):
    return list(pairwise(np.flatnonzero([True, *keep, True])))


@pytest.mark.parametrize("seed", range(60))
def test_the_posterior_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 8))
    lengths = rng.integers(1, 4, n) if seed % 2 else np.ones(n, int)
    low, high = sorted(rng.integers(1, lengths.sum() + 1, 2).tolist()) if seed % 5 else (1, 99)
    window = Problem(np.zeros(n), min_length=low, max_length=high, lengths=lengths.tolist())
    steps, expected, total = 3 * rng.normal(size=(n + 2, n + 2)), np.zeros((n + 2, n + 2)), 0
    for keep in filter(window.allows, product([False, True], repeat=n)):
        weight = np.exp(sum(steps[step] for step in path(keep)))
        total += weight
        for step in path(keep):
            expected[step] += weight
    assert step_probabilities(steps, window) == pytest.approx(expected / (total or 1))


def test_the_path_loss_is_a_log_probability_whatever_the_padding():
    steps = torch.randn(1, 8, 8, generator=torch.Generator().manual_seed(0))
    scores, count = PathScores(torch.zeros(1, 6), steps), torch.tensor([4])
    losses = [
        path_losses(scores, torch.tensor([[*keep, True, False]]), count)[0].item()
        for keep in product([False, True], repeat=4)
    ]
    assert np.exp(-np.array(losses)).sum() == pytest.approx(1, abs=1e-5)


def test_rebuilt_weights_score_in_numpy_as_they_do_in_torch(demo, tmp_path):
    file, train = tmp_path / "compact.safetensors", demo.train()[:32]
    network = build(train, train[:4], file, replace(SETTINGS, width=12, epochs=2, learning_rate=0.03))
    known = [load_file(file)[f"known.{name}"] for name in FEATURES]
    system, example = Compact(weights=file), demo.test()[0]
    data = _data([example], known, Vocabulary.count([example.sentence], 1))
    words, suffixes, shapes, keep, *_, mask = data.batch(np.array([0]), torch.device("cpu"))
    with torch.no_grad():
        states = network.encoder(Batch(words, suffixes, shapes, keep, keep, mask.bool())).states[:, 1:]
        expected = network.head(states, torch.tensor([len(example.sentence)])).steps[0].numpy()
    found, _ = system.network.scores(example.sentence.words)
    assert np.triu(found, 1) == pytest.approx(np.triu(expected, 1), abs=0.02)
    assert sum(system.compress(example.sentence, Budget(5, 5)).keep) == 5


def test_compact_gives_a_sentence_the_same_scores_and_output_in_a_batch(demo):
    system, sentences = Compact(), [Sentence(("Go",)), *(example.sentence for example in demo.test()[:20])]
    assert len({len(sentence) for sentence in sentences}) > 5
    together = system.network.batch_scores([sentence.words for sentence in sentences])
    for sentence, found in zip(sentences, together, strict=True):
        for part, expected in zip(found, system.network.scores(sentence.words), strict=True):
            assert part == pytest.approx(expected, abs=1e-4)
    budgets = [Budget(0, 1 + len(sentence) // 2) for sentence in sentences]
    outputs = system.compress_batch(sentences, budgets)
    assert [output.keep for output in outputs] == [
        system.compress(*item).keep for item in zip(sentences, budgets)
    ]
    assert system.compress_batch([], []) == []
