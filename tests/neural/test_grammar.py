"""The judge of grammar: what it learns from, what cannot sway it, and the weights in the package."""

from collections import Counter
from random import Random

import pytest
import torch

import compsuite
from compsuite import CompsuiteError, Pair, Sentence
from compsuite.neural.judges.grammar import build
from compsuite.neural.judges.grammar.damage import is_broken, is_whole, labelled_texts
from compsuite.neural.judges.grammar.metric import Grammar
from compsuite.neural.judges.grammar.network import BUNDLED, plain_text
from compsuite.neural.pretrained.adapters import Adapted, adapt, merge
from tests.conftest import require

TREE = Sentence(
    "The old man has sold a boat in Leeds .".split(),
    tags="DT JJ NN VBZ VBN DT NN IN NNP .".split(),
    heads=[2, 2, 4, 4, -1, 6, 4, 4, 7, 4],
    deps="det amod nsubj aux ROOT det dobj prep pobj punct".split(),
)


def pairs(*texts):
    return [Pair(TREE, tuple(text.split()), (), None, None) for text in texts]


@pytest.fixture(scope="module")
def bundled():
    try:
        return Grammar("bundled", cache=False)
    except CompsuiteError as error:
        require("cannot open the pretrained model" not in str(error), f"needs {build.ENCODER}")
        raise


def test_only_a_deletion_that_does_harm_counts_as_damage():
    harmless, harmful = (
        ["old", "has", "in Leeds ."],
        ["Leeds", "in", "a", "a boat", "The old man", "man", "sold"],
    )
    masks = {gone: [word not in gone.split() for word in TREE.words] for gone in harmless + harmful}
    assert [gone for gone, keep in masks.items() if is_broken(TREE, keep)] == harmful


def test_a_headline_is_not_taught_as_whole():
    assert is_whole(TREE)
    assert not is_whole(
        Sentence(["Flood", "relief"], tags=["NN"] * 2, heads=[1, -1], deps=["compound", "ROOT"])
    )


def test_every_length_has_as_many_damaged_texts_as_whole_ones(demo):
    cases = labelled_texts([example.sentence for example in demo.train()], Random(0))
    whole, damaged = (
        Counter(len(text.split()) for text, own in cases if own == kind) for kind in (True, False)
    )
    assert whole == damaged
    assert whole.total() > 100


@pytest.mark.parametrize(
    "text",
    [
        "`` We ca n't , and can not , pay Jo 's well-known firm -LRB- $ 1,000 -RRB- -- yet . ''",
        "\"We can't, and cannot, pay Jo's well-known firm ($1,000) — yet.\"",
        "“WE CAN’T, AND CANNOT, PAY JO’S WELL-KNOWN FIRM ($1,000)—YET!”",
        "we can ' t , and cannot , pay jo ' s well - known firm ( $ 1 , 000 ) --- yet",
    ],
)
def test_case_tokenisation_and_a_closing_stop_do_not_reach_the_network(text):
    expected = "we can ' t , and cannot , pay jo ' s well - known firm ( $ 1 , 000 ) — yet"
    assert plain_text(text.split()) == expected


def test_merged_adapters_give_the_same_outputs():
    network, inputs = torch.nn.Sequential(torch.nn.Sequential(torch.nn.Linear(4, 3))), torch.randn(2, 4)
    adapt(network, 2)
    torch.nn.init.normal_(network[0][0].up)
    before = network(inputs)
    merge(network)
    assert not isinstance(network[0][0], Adapted)
    assert torch.allclose(network(inputs), before, atol=1e-5)


def test_a_judge_that_is_built_learns_and_opens_by_its_folder(encoder, tmp_path):
    cases = [("a b c", True), ("x y z", False)] * 800
    build.build(cases, cases[:2], tmp_path / "judge", encoder)
    whole, damaged = Grammar(str(tmp_path / "judge"))(pairs("a b c", "x y z"))
    assert whole > 60 > 40 > damaged
    (tmp_path / "judge" / "network.json").write_text('{"format": 1}')
    with pytest.raises(CompsuiteError, match="cannot load"):
        Grammar(str(tmp_path / "judge"))
    with pytest.raises(CompsuiteError, match="holds no judge of grammar"):
        Grammar(encoder)


def test_the_bundled_judge_tells_whole_sentences_from_broken_ones(bundled, heavy):
    long = (
        "The council said on Monday that the new bridge over the river will open in May after years of delay"
    )
    whole = bundled(pairs("The bridge will open", long))
    broken = bundled(
        pairs("The bridge will open in", long.removesuffix(" delay"), "council that bridge the will")
    )
    assert min(whole) > 60 > 20 > max(broken)
    assert bundled(pairs("THE BRIDGE WILL OPEN.", "", ". ,")) == pytest.approx([whole[0], 0, 0], abs=1e-3)
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) <= 3_000_000


def test_a_run_takes_it_by_name_and_only_for_english(bundled, heavy, tmp_path):
    run = compsuite.run(systems=["copy", "random"], budgets="gold", limit=10, metrics="grammar")
    copy, random = run.table("grammar")["grammar"]
    assert copy > random + 30
    assert run.manifest.metrics["grammar"].identity == bundled.identity
    file = tmp_path / "pt.csv"
    file.write_text("source,compression\nO gato preto dorme,O gato dorme\n", encoding="utf-8")
    with pytest.raises(CompsuiteError, match="the metric grammar knows only English"):
        compsuite.score(file, {"mine": ["O gato"]}, language="pt", parser="none", metrics="grammar")
