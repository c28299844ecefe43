"""The stored masks against today's code."""

from functools import cache
from pathlib import Path

import pytest

from compsuite.core.budget import BudgetRule
from compsuite.matrix.baselines import baseline_store
from compsuite.matrix.data import Dataset
from compsuite.matrix.data.training import TrainingSet
from compsuite.solvers import ILPCompressor
from compsuite.systems import catalogue, models
from compsuite.systems.specs import SystemSpec
from compsuite.tokens.parsing import Parser
from release import recipe, results_page

pytestmark = pytest.mark.usefixtures("workspace")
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
    return dataset(corpus).parser.parse(dataset(corpus).split("test")[SAMPLE])


def is_another_optimum(system, sentence, budget, mask, found):
    problems = system.problems(sentence, budget) if isinstance(system, ILPCompressor) else ()
    first = next((problem for problem in problems if problem.allows(found.keep)), None)
    return first is not None and first.allows(mask) and first.score(mask) >= found.objective - 1e-4


def stored_cases(entry, corpus):
    """For each budget that an entry is tried at, the sampled sentences' limits and stored answers."""
    examples = dataset(corpus).split("test")
    budgets = [entry.budget]
    if entry.longest:
        file = Path("outputs.txt")
        file.write_text("".join("a " * (1 + 7 * place % 19) + "\n" for place in range(len(examples))))
        budgets = [f"like={file.resolve()}", "mean-rate=0.17"]
    for budget in budgets:
        limits = dataset(corpus).limits(budget)
        answers = entry.answers(examples, [each.max_tokens for each in limits])[SAMPLE]
        yield from zip(sample(corpus), limits[SAMPLE], answers, strict=True)


def outdated(system, name, corpus):
    """The budget and the id of each sampled sentence whose stored output the system would not give."""
    entries = [e for e in baseline_store.read_store(corpus).entries if (e.system, e.seed) == (name, 0)]
    entries = [entry for entry in entries if entry.row(corpus).training.hash is None or corpus == "nw"]
    assert entries or corpus in (*results_page.HEADLINES, "g1")
    for entry in entries:
        for example, budget, answer in stored_cases(entry, corpus):
            sentence = example.sentence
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
    data = TrainingSet(dataset("nw")).data(
        system.needs | ({"train"} if "train-if-free" in system.needs else set())
    )
    if data.text:
        system.pretrain(data.text)
    if data.splits:
        system.fit(*data.splits)
    for corpus in ["nw"] if "train" in system.needs or name == "llmlingua-2" else baseline_store.checksums():
        assert list(outdated(system, name, corpus)) == []


@pytest.mark.usefixtures("mirror", "parser")
def test_thadanis_stored_masks_are_near_its_outputs():
    """Its training cuts each search short, so a processor that rounds otherwise leads it to other weights."""
    system = SystemSpec("thadani").build()
    system.fit(*TrainingSet(dataset("nw")).data(system.needs).splits)
    entries = [e for e in baseline_store.read_store("nw").entries if (e.system, e.seed) == ("thadani", 0)]
    same = [
        ours == theirs
        for entry in entries
        for example, budget, answer in stored_cases(entry, "nw")
        for ours, theirs in zip(
            system.compress(example.sentence, budget).keep, answer.output.keep, strict=True
        )
    ]
    assert sum(same) > 0.92 * len(same) > 0


@pytest.mark.usefixtures("mirror", "parser")
def test_the_check_of_masks_fails_for_a_system_that_has_changed(monkeypatch):
    monkeypatch.setattr("compsuite.neural.compact.system._FREE_BONUS", 2.0)
    assert {budget for budget, _ in outdated(SystemSpec("compact").build(), "compact", "nw")} == {"free"}


@pytest.mark.usefixtures("mirror", "parser")
@pytest.mark.parametrize("name", catalogue.BUNDLED)
def test_a_bundled_model_gives_the_outputs_of_its_stored_row(name):
    system, _, folder = models.construct(SystemSpec(name, {"model": "bundled"}))
    models.restore(system, folder)
    row = name + baseline_store.SUFFIX * (models.read_record(folder)["corpus"] == recipe.RESTORED)
    [entry] = [
        e
        for e in baseline_store.read_store("google").entries
        if (e.budget, e.system, e.seed) == ("free", row, 0)
    ]
    stored = entry.answers(dataset("google").split("test"))[SAMPLE]
    cases = [(example.sentence, BudgetRule("free").resolve(example)) for example in sample("google")]
    found = system.compress_batch(*zip(*cases))
    # Half precision may tip a near tie.
    assert sum(ours.keep != theirs.output.keep for ours, theirs in zip(found, stored, strict=True)) <= 1
