"""The stored masks against today's code, and the script that stores them."""

import json
import shutil
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

import compsuite
from compsuite import Budget, CompsuiteError
from compsuite.core.budget import BudgetRule
from compsuite.matrix.baselines import shelf
from compsuite.matrix.data import Dataset
from compsuite.results.manifest import Training
from compsuite.solvers import ILPCompressor
from compsuite.systems import catalogue, models
from compsuite.systems.specs import SystemSpec
from compsuite.tokens.parsing import Parser
from tests.helpers import write

with mock.patch.dict("os.environ"):  # the benchmarks set thread counts as they are imported
    from benchmarks import results_page, store_baselines

NETWORKS = {
    "tagger",
    "tagger-ilp",
    "bilstm",
    "bilstm-dep",
    "attn",
    "base",
    "hisan",
    "slahan",
    "transformer-ilp",
}
SAMPLE = slice(None, None, 40)


@cache
def dataset(corpus):
    return Dataset(corpus, Parser())


@cache
def sample(corpus):
    return Parser().parse(dataset(corpus).split("test")[SAMPLE])


def is_another_optimum(system, sentence, budget, mask, found):
    problems = system.problems(sentence, budget) if isinstance(system, ILPCompressor) else ()
    first = next((problem for problem in problems if problem.allows(found.keep)), None)
    return first is not None and first.allows(mask) and first.score(mask) >= found.objective - 1e-4


def outdated(system, name, corpus):
    """The budget and the id of each sampled sentence whose stored output the system would not give."""
    entries = [e for e in shelf.read_shelf(corpus).entries if (e.system, e.seed) == (name, 0)]
    entries = [entry for entry in entries if entry.row(corpus).training.hash is None or corpus == "nw"]
    assert entries or corpus in results_page.HEADLINES
    for entry in entries:
        stored = entry.answers(dataset(corpus).split("test"))[SAMPLE]
        for example, answer in zip(sample(corpus), stored, strict=True):
            sentence, budget = example.sentence, BudgetRule.parse(entry.budget).resolve(example)
            if BudgetRule.parse(entry.budget).is_mean:  # what is best at a price is best at its own length
                budget = Budget(*[len(answer.output.words)] * 2)
            if "references" in system.needs:
                system.reveal(example.references)
            found = system.compress(sentence, budget)
            same = found.keep == answer.output.keep or is_another_optimum(
                system, sentence, budget, answer.output.keep, found
            )
            if not same or (found.status, found.relaxed) != (answer.status, answer.relaxed):
                yield entry.budget, example.id


@pytest.mark.usefixtures("mirror", "parser")
@pytest.mark.parametrize(
    "name", [name for name in catalogue.SYSTEMS if name not in {*NETWORKS, "llm", "thadani"}]
)
def test_a_stored_mask_is_still_the_systems_output_or_another_optimum(name):
    system = SystemSpec(name).build()
    data = dataset("nw").training(system.needs | ({"train"} if "train-if-free" in system.needs else set()))
    if data.text:
        system.pretrain(data.text)
    if data.splits:
        system.fit(*data.splits)
    for corpus in ["nw"] if "train" in system.needs or name == "llmlingua-2" else shelf.checksums():
        assert list(outdated(system, name, corpus)) == []


@pytest.mark.usefixtures("mirror", "parser")
def test_thadanis_stored_masks_are_near_its_outputs():
    """Its training cuts each search short, so a processor that rounds otherwise leads it to other weights."""
    system = SystemSpec("thadani").build()
    system.fit(*dataset("nw").training(system.needs).splits)
    entries = [e for e in shelf.read_shelf("nw").entries if (e.system, e.seed) == ("thadani", 0)]
    same = [
        ours == theirs
        for entry in entries
        for example, answer in zip(sample("nw"), entry.answers(dataset("nw").split("test"))[SAMPLE])
        for ours, theirs in zip(
            system.compress(example.sentence, BudgetRule.parse(entry.budget).resolve(example)).keep,
            answer.output.keep,
            strict=True,
        )
    ]
    assert sum(same) > 0.92 * len(same) > 0


@pytest.mark.usefixtures("mirror", "parser")
def test_the_check_of_masks_fails_for_a_system_that_has_changed(monkeypatch):
    monkeypatch.setattr("compsuite.neural.compact.system._FREE_BONUS", 2.0)
    assert {budget for budget, _ in outdated(SystemSpec("compact").build(), "compact", "nw")} == {"free"}


@pytest.mark.usefixtures("mirror", "parser")
def test_the_script_adds_and_replaces_rows_and_refuses_a_part_of_a_test_set(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "FOLDER", shutil.copytree(shelf.FOLDER, tmp_path / "store"))
    before = compsuite.baselines().set_index(["corpus", "budget", "system"])["runs"].to_dict()
    run = compsuite.run(corpora="nw", systems="random", budgets=["gold", "chars=30"], seeds=2)
    store_baselines.add(run)
    after = compsuite.baselines().set_index(["corpus", "budget", "system"])["runs"].to_dict()
    assert after == before | {("nw", "gold", "random"): 2, ("nw", "chars=30", "random"): 2}
    found = compsuite.baselines("nw", "chars=30").outputs["keep"]
    assert list(found) == list(run.outputs.query("budget == 'chars=30'")["keep"])
    with pytest.raises(CompsuiteError, match="less than a whole test set"):
        store_baselines.add(compsuite.run(corpora="nw", systems="lead", limit=2))


@pytest.mark.usefixtures("mirror", "parser")
@pytest.mark.parametrize(("name_by", "name"), [([], "random@210k"), (["seed"], "random@210k:seed=3")])
def test_a_row_from_the_restored_corpus_shows_only_the_options_asked_for(name_by, name):
    run = compsuite.run(corpora="nw", systems="random:seed=3", budgets=["free"])
    run.manifest.rows[0] = run.manifest.rows[0].but(
        training=Training(data=f"data/{store_baselines.RESTORED}")
    )
    assert [entry.system for entry in store_baselines.entries(run, "nw", name_by)] == [name]
    with pytest.raises(CompsuiteError, match="gives no sed"):
        list(store_baselines.entries(run, "nw", ["sed"]))


def test_the_command_of_a_row_begins_with_the_trainings_that_it_went_on_from():
    first = {"options": {"rank": "4"}, "corpus": "nw", "seed": 1}
    second = {"options": {"start": "a"}, "corpus": "data/c", "seed": 2, "earlier": [first]}
    record = {"format_version": 1, "system": "transformer-ilp", "files": {}} | second
    write(Path("b", models.RECORD), json.dumps(record))
    assert store_baselines.training_commands("transformer-ilp:start=b") == [
        "compsuite train transformer-ilp:rank=4 --corpus nw --seed 1 --out a",
        "compsuite train transformer-ilp:start=a --corpus c --seed 2 --out b",
    ]
    with pytest.raises(CompsuiteError, match="start from folders that lie in this one"):
        store_baselines.training_commands(f"transformer-ilp:start={Path('b').absolute()}")


@pytest.mark.usefixtures("mirror", "parser")
@pytest.mark.parametrize("name", catalogue.BUNDLED)
def test_a_bundled_model_gives_the_outputs_of_its_stored_row(name):
    system, _, folder = models.construct(SystemSpec(name, {"model": "bundled"}))
    models.restore(system, folder)
    row = name + store_baselines.SUFFIX * (models.read_record(folder)["corpus"] == store_baselines.RESTORED)
    [entry] = [
        e for e in shelf.read_shelf("google").entries if (e.budget, e.system, e.seed) == ("free", row, 0)
    ]
    stored = entry.answers(dataset("google").split("test"))[SAMPLE]
    cases = [(example.sentence, BudgetRule("free").resolve(example)) for example in sample("google")]
    found = system.compress_batch(*zip(*cases))
    # Half precision may tip a near tie.
    assert sum(ours.keep != theirs.output.keep for ours, theirs in zip(found, stored, strict=True)) <= 1
