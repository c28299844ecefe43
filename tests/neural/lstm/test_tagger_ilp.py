from dataclasses import replace

import pytest

from compsuite.core.budget import Budget
from compsuite.neural.lstm.tagger_ilp import WANG


def compress_freely(system, sentences):
    return system.compress_batch(sentences, [Budget(0, len(s), free=True) for s in sentences])


def test_outputs_are_rooted_subtrees_with_the_required_dependents(fitted, sentences):
    system = fitted("tagger-ilp")
    assert "nsubj" in system.pruning.required
    for sentence, output in zip(sentences, system.compress_batch(sentences, [Budget(0, 9)] * 12)):
        assert (output.status, output.backend) == ("optimal", "native")
        for kept, head, relation in zip(output.keep, sentence.heads, sentence.deps):
            head_kept = head < 0 or output.keep[head]
            required = relation in system.pruning.required and not output.relaxed
            assert kept == head_kept if required else kept <= head_kept


def test_the_threshold_is_tuned_on_dev_unless_it_is_given(build, train, dev):
    def tuned(keep, **options):
        system = build("tagger-ilp", epochs=1, depth_weight=0, **options)
        system.fit(train, [replace(e, references=[[keep(h) for h in e.sentence.heads]]) for e in dev])
        return system.pruning.threshold

    assert tuned(lambda head: True) < tuned(lambda head: head < 0)
    assert tuned(lambda head: True, threshold=0.9) == 0.9


def test_wangs_form_has_its_own_score_and_window(build, train, dev, sentences):
    system = build("tagger-ilp", form="wang", backend="highs")
    system.fit(train, dev)
    assert replace(system.pruning, required=()) == WANG
    for sentence, output in zip(sentences, compress_freely(system, sentences)):
        assert output.backend == "highs"
        assert 0.2 <= sum(output.keep) / len(sentence) <= 0.7 or output.relaxed


@pytest.mark.parametrize("given", [{}, {"threshold": 0.52}, {"depth_weight": 0.02}, {"form": "wang"}])
def test_a_saved_fit_serves_other_pruning_options_as_their_own_fit_would(build, train, dev, tmp_path, given):
    shared, own, loaded = build("tagger-ilp"), build("tagger-ilp", **given), build("tagger-ilp", **given)
    shared.fit(train, dev)
    own.fit(train, dev)
    shared.save(tmp_path)
    loaded.load(tmp_path)
    assert loaded.pruning == own.pruning
    assert (loaded.pruning == shared.pruning) == (not given)
