"""The store against its recipe, and the script that runs that."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import compsuite
from compsuite import CompsuiteError
from compsuite.matrix.baselines import baseline_store, every_length
from compsuite.reports.paper.layout import layout_file, read_layout
from compsuite.reports.tables.published import published_names
from compsuite.systems import catalogue, models
from compsuite.systems.specs import SystemSpec
from release import recipe, store_baselines

BUDGETS = ("exact=1", "exact=2", "free")
ENTRIES = {
    (c, e.budget, e.system, e.seed): e
    for c in baseline_store.checksums()
    for e in baseline_store.read_store(c).entries
}


def hidden_options(entry):
    """The options that it ran with, and that neither its name nor the defaults give."""
    spec = SystemSpec.parse(entry.system)
    name, given = spec.name.removesuffix(baseline_store.SUFFIX), spec.options
    if name == spec.name:
        expected = SystemSpec(name, given).plain_values()
    elif name == "transformer-ilp":
        expected = models.construct(SystemSpec(name, {"model": "bundled"}))[1].plain_values()
    else:
        expected = SystemSpec(name, {"final_pairs": "27968"} | given).plain_values()
    ran = entry.record.get("options", {})
    if ran.get("learning_rate") and expected["learning_rate"] is None and expected["batch"] is None:
        expected["learning_rate"] = 0.003  # what an LSTM's default comes to at the default batch
    return {key: value for key, value in ran.items() if value != expected.get(key, value)}


def test_a_rows_name_shows_every_option_that_is_not_the_recipes():
    rows = {(entry.system, json.dumps(entry.record.get("options"))): entry for entry in ENTRIES.values()}
    assert {entry.system: found for entry in rows.values() if (found := hidden_options(entry))} == {}
    disguised = baseline_store.Entry(
        "free", "tagger@210k", 0, {"options": {"match_rate": True, "epochs": 1}}, "", ""
    )
    assert hidden_options(disguised) == {"match_rate": True, "epochs": 1}


def test_the_store_is_what_the_recipe_makes_and_the_recipe_has_every_system():
    cells = [cell for step in recipe.steps() for cell in step.cells]
    assert recipe.missing() == []
    assert sorted(cells) == sorted(ENTRIES)
    for corpus in baseline_store.checksums().keys() - {"g1"}:
        assert {cell[2] for cell in cells if cell[0] == corpus} >= catalogue.SYSTEMS.keys() - {"llm"}


@pytest.mark.parametrize(
    ("corpora", "budgets"),
    [
        (["nw", "google"], ["gold", "gold-max", "free", "mean-rate=0.37"]),
        (["broadcast", "bnc", "newsroom"], ["gold", "free", "mean-gold"]),
        (["duc2004", "gigaword"], ["exact=20"]),
    ],
)
def test_every_system_is_stored_and_those_with_seeds_have_three(corpora, budgets):
    for corpus, budget in product(corpora, budgets):
        runs = Counter(entry.system for entry in baseline_store.read_store(corpus).entries_at(budget))
        assert runs.keys() >= catalogue.SYSTEMS.keys() - {"llm"}
        seeded = ("random", "td-lambda", "mcdonald", "thadani", "tagger", "slahan", "transformer-ilp")
        assert {runs[name] for name in seeded} == {3}


def test_every_published_row_of_kamigaitos_layout_has_ours_from_the_recipe():
    names = read_layout(layout_file("kamigaito")).names
    ours = [
        name for name in names if name.endswith(baseline_store.SUFFIX) or f"{baseline_store.SUFFIX}:" in name
    ]
    assert len(ours) == sum(f"{name} (published)" in published_names() for name in names) == 9
    assert {step.name for step in recipe.steps()} >= set(ours)


def test_the_recipes_exact_lengths_reach_the_longest_sentence(mirror):
    for corpus in ("nw", "google"):
        longest = max(len(example.sentence) for example in compsuite.load_corpus(corpus))
        assert {entry.longest for entry in baseline_store.read_store(corpus).entries} == {0, longest}


@pytest.mark.parametrize("seed", range(5))
def test_every_length_comes_back_as_it_was_packed(seed):
    random, longest = np.random.default_rng(seed), 12
    sizes = [1, 300, *random.integers(1, 30, 20)]
    masks = [random.integers(2, size=(min(n, longest), n)).tolist() for n in sizes]
    codes = [random.integers(6, size=len(own)).tolist() for own in masks]
    lengths = [int(random.integers(len(own) + 1)) for own in masks]
    bits, found = every_length.unpack(every_length.pack(masks, codes), sizes, longest, lengths)
    assert bits.tolist() == [bit for own, k, n in zip(masks, lengths, sizes) for bit in [[0] * n, *own][k]]
    assert found.tolist() == [[0, *own][k] for own, k in zip(codes, lengths)]


def test_the_greatest_length_that_fits_in_a_byte_comes_back_and_a_greater_one_is_refused():
    masks = np.tri(256, dtype=int).tolist()
    packed = every_length.pack([masks[:255]], [[0] * 255])
    assert every_length.unpack(packed, [256], 255, [255])[0].tolist() == masks[254]
    with pytest.raises(ValueError, match="255 lengths"):
        every_length.pack([masks], [[0] * 256])


def test_the_store_is_small_and_each_entry_says_how_it_was_made():
    assert sum(file.stat().st_size for file in baseline_store.FOLDER.glob("*.*")) < 14_000_000
    rows = {cell: entry.row(cell[0]) for cell, entry in ENTRIES.items()}
    keys = ("parser", "hardware", "libraries", "created", "command")
    assert all(row.provenance[key] for row in rows.values() for key in keys)
    found = rows["google", "gold", "base@210k", 0]
    assert (found.provenance["command"], found.training.data) == (
        "compsuite run benchmarks/baselines.toml --part 210k --system base:final_pairs=27968,seed=0",
        "google-210k",
    )
    assert [rows["bnc", "gold", name, 0].training.data for name in ("compact", "lead")] == ["google", "none"]
    assert not any("/" in str(row.options.get(key)) for row in rows.values() for key in ("weights", "start"))


@pytest.mark.usefixtures("mirror", "parser")
def test_a_step_replaces_all_that_was_stored_for_its_own_seed(tmp_path, monkeypatch):
    monkeypatch.setattr(baseline_store, "FOLDER", shutil.copytree(baseline_store.FOLDER, tmp_path / "store"))
    before, step = baseline_store.read_store("nw"), recipe.Step("from-nw", "random", 1)
    kept = [entry for entry in before.entries if (entry.system, entry.seed) != ("random", 1)]
    earlier = baseline_store.Entry("mean-gold", "random", 1, {"provenance": {"command": "earlier"}}, "", "")
    baseline_store.write_store("nw", before._replace(entries=[earlier, *kept]))
    assert recipe.missing() == [step]

    monkeypatch.setitem(recipe.parts(), step.part, replace(recipe.parts()[step.part], budgets=BUDGETS))
    run = compsuite.run(recipe.RECIPE, part=step.part, systems=step.spec, budgets=BUDGETS)
    store_baselines.add(step, run)
    assert step not in recipe.missing()
    after = baseline_store.read_store("nw").entries
    assert [entry.budget for entry in after if entry not in kept] == ["exact=1..2", "free"]
    assert [entry for entry in after if entry in kept] == kept
    stored = compsuite.baselines("nw", "exact=2", systems="random").outputs.query("seed == 1")
    assert list(stored["keep"]) == list(run.outputs.query("budget == 'exact=2'")["keep"])

    baseline_store.write_store("nw", before._replace(parser="another"))
    with pytest.raises(CompsuiteError, match="another parser"):
        store_baselines.add(step, run)
