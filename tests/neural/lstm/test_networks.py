import copy

import numpy as np
import pytest
import torch

from compsuite.core.budget import Budget
from compsuite.neural.lstm.hisan import ancestor_attention, ancestor_states
from compsuite.neural.lstm.slahan import descendant_states
from compsuite.neural.training.attention import AdditiveScore
from compsuite.neural.training.batches import KEEP, START, ParsedSequences
from compsuite.neural.training.layers import dropout

CPU = torch.device("cpu")


def batch_of(system, examples):
    return ParsedSequences.of_examples(examples, system.model.vocabulary).batch(np.arange(len(examples)), CPU)


@pytest.mark.parametrize("name", ["hisan", "slahan"])
def test_attention_rows_sum_to_one_at_every_order(fitted, dev, name):
    batch = batch_of(fitted(name), dev)
    heads = fitted(name).model.network(batch).log_heads.exp()
    ancestors = ancestor_attention(heads, (1, 2, 3, 4))
    torch.testing.assert_close(ancestors.sum(-1), torch.ones(ancestors.shape[:-1]))
    assert not batch.mask.all()
    assert (ancestors * ~batch.mask[:, None, None]).sum() == 0
    assert (heads[:, 0, 0] == 1).all()
    assert (heads.diagonal(dim1=1, dim2=2)[:, 1:] == 0).all()


def test_one_hot_heads_give_the_true_ancestors(fitted, dev):
    batch, orders = batch_of(fitted("hisan"), dev), (1, 2, 4, 7)
    length = batch.heads.shape[1]
    ancestors = ancestor_attention(torch.eye(length)[batch.heads], orders)
    states = torch.arange(1.0, length + 1)[None, :, None].expand(len(dev), -1, 2)
    gamma = ancestor_states(ancestors, states)
    for row, example in enumerate(dev):
        for token in range(len(example.sentence)):
            chain = [token]
            while len(chain) <= max(orders):
                chain.append(example.sentence.heads[chain[-1]] if chain[-1] >= 0 else -1)
            for column, order in enumerate(orders):
                position = chain[order] + 1
                assert ancestors[row, token + 1, column, position] == 1
                assert gamma[row, token + 1, column, 0] == (position + 1 if position else 0)


def test_descendant_states_and_their_gradients_match_the_definition():
    generator = torch.Generator().manual_seed(0)
    ancestors = torch.rand(2, 5, 3, 5, generator=generator, requires_grad=True)
    states = torch.randn(2, 5, 4, generator=generator, requires_grad=True)
    found = descendant_states(ancestors, states)
    expected = torch.einsum("bjdt,bjf->btdfj", ancestors, states).amax(-1)
    torch.testing.assert_close(found, expected)
    gradients = [torch.autograd.grad(x.square().sum(), [ancestors, states]) for x in (found, expected)]
    torch.testing.assert_close(*gradients)


def test_additive_attention_is_the_papers_tanh_form():
    torch.manual_seed(0)
    score, states, queries = AdditiveScore(4, 3, 5), torch.randn(2, 6, 4), torch.randn(2, 7, 3)
    expected = score.v((score.key(states)[:, None] + score.query(queries)[:, :, None]).tanh())[..., 0]
    torch.testing.assert_close(score(score.keys(states), queries).softmax(-1), expected.softmax(-1))


def test_the_decoder_step_is_an_lstm(fitted):
    network = fitted("bilstm").model.network
    torch.manual_seed(0)
    state = [torch.randn(3, 12) for _ in range(5)]
    _, below, _, hidden, cell = network.step(state, torch.randn(3, 48), [], [])
    reference = torch.nn.LSTMCell(12, 12)
    order = torch.arange(48).view(4, 12)[[0, 1, 3, 2]].flatten()
    reference.weight_ih.data, reference.weight_hh.data = network.gates[1].weight.data[order].chunk(2, 1)
    reference.bias_ih.data, reference.bias_hh.data = network.gates[1].bias.data[order], torch.zeros(48)
    torch.testing.assert_close((hidden, cell), reference(below, (state[3], state[4])))


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(40_000, 4), 0.3, True)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.3] * 4, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_padding_changes_no_output(fitted, dev, name):
    system = fitted(name)
    together = batch_of(system, dev)
    logits, losses = system.model.network(together).logits, system.model.network.losses(together)[1]
    for row, example in enumerate(dev):
        alone = batch_of(system, [example])
        torch.testing.assert_close(
            system.model.network(alone).logits[0], logits[row, : len(example.sentence)]
        )
        losses = losses - system.model.network.losses(alone)[1]
    assert losses.item() == pytest.approx(0, abs=1e-2)


def test_a_label_is_hidden_from_its_own_word_and_those_before(fitted, dev, name):
    network, batch = fitted(name).model.network, batch_of(fitted(name), dev)
    labels = batch.labels.clone()
    labels[:, 5:] = KEEP - labels[:, 5:]
    before, after = network(batch).logits, network(batch._replace(labels=labels)).logits
    assert torch.equal(before[:, :5], after[:, :5])
    assert torch.equal(before[:, 5], after[:, 5]) == (name == "tagger")


def test_the_parent_bits_tell_deleted_kept_and_still_to_come(fitted):
    labels, heads = torch.tensor([[START, 1, 0, 1, 1, 1]]), torch.tensor([[0, 3, 1, 0, 2, 4]])
    cues = fitted("bilstm-dep").model.network.cues(labels, heads, slice(1, 6))[0]
    assert cues[:, :3].argmax(-1).tolist() == [START, 1, 0, 1, 1]
    assert cues[:, 3:].tolist() == torch.eye(3)[[2, 1, 1, 0, 1]].tolist()


def test_every_weight_gets_a_gradient(fitted, dev, name):
    network = copy.deepcopy(fitted(name).model.network)
    network.losses(batch_of(fitted(name), dev))[0].backward()
    assert [key for key, weight in network.named_parameters() if not weight.grad.any()] == []


def test_without_the_head_loss_the_tree_is_not_used(build, fitted, train, dev):
    latent = build("hisan", head_weight=0, epochs=1)
    latent.fit(train, dev)
    batch = batch_of(latent, dev)
    flat = batch._replace(heads=torch.zeros_like(batch.heads))
    for system, same in [(latent, True), (fitted("hisan"), False)]:
        assert (
            torch.equal(system.model.network.losses(batch)[1], system.model.network.losses(flat)[1]) == same
        )


def test_each_network_can_overfit_a_few_sentences(build, demo, name):
    few = sorted(demo.train(), key=lambda example: len(example.sentence))[:4]
    system = build(name, width=24, min_count=1, dropout=0, word_dropout=0, epochs=70, learning_rate=0.03)
    system.fit(few, [])
    for example in few:
        free = Budget(0, len(example.sentence), free=True)
        assert system.compress(example.sentence, free).keep == example.references[0]
    assert not all(all(example.references[0]) for example in few)
