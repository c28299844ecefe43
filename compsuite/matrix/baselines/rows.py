"""The rows of the baselines: which there are, and their answers."""

import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.assembly import assemble
from compsuite.matrix.baselines.authors import released_budgets, releases
from compsuite.matrix.baselines.depths import take_stored_parse
from compsuite.matrix.baselines.shelf import checksums, read_shelf
from compsuite.matrix.data import Dataset
from compsuite.matrix.experiment import Experiment
from compsuite.metrics.selection import open_metrics
from compsuite.results.manifest import Row
from compsuite.results.run import Cell, Results
from compsuite.systems import catalogue, registry
from compsuite.systems.plugins import load_plugins, plugin_files
from compsuite.tokens.parsing import NO_PARSER, Parser


class _Seed(NamedTuple):
    """One run of a row."""

    row: Row
    seed: int
    answers: list[Answer]


def listing() -> pd.DataFrame:
    """Each corpus, budget and system that there is, with its source and its number of runs."""
    runs = []
    for corpus in checksums():
        shelf = read_shelf(corpus)
        for budget in dict.fromkeys([*shelf.budgets, *released_budgets(corpus)]):
            runs += [(corpus, budget, e.system, "stored") for e in shelf.entries if e.budget == budget]
            runs += [
                (corpus, budget, name, "authors")
                for each in releases(corpus, budget)
                for name, _ in each.runs
            ]
    frame = pd.DataFrame(runs, columns=["corpus", "budget", "system", "source"])
    return frame.groupby(list(frame), sort=False).size().reset_index(name="runs")


def stored_results(experiment: Experiment) -> Results:
    """The baselines that the experiment names, scored. No budgets, or no systems, means all."""
    budgets = [budget.strip() for budget in experiment.budgets]
    for budget in budgets:
        BudgetRule.parse(budget)
    load_plugins(experiment.plugins)
    _require_stored(experiment.corpora, budgets, experiment.members)
    metrics = open_metrics(experiment.metrics, experiment.device)
    datasets = [Dataset(corpus, Parser(NO_PARSER)) for corpus in experiment.corpora]
    seeds = [seed for dataset in datasets for seed in _gather(dataset, budgets, experiment.members)]
    for dataset in (each for each in datasets if not any(seed.row.corpus == each.label for seed in seeds)):
        raise CompsuiteError(
            next(iter(dataset.notes), f"none of these is stored for {dataset.label}; leave it out")
        )
    cells = {Cell(*row.key, seed): answers for row, seed, answers in seeds}
    rows = {seed.row.key: seed.row for seed in seeds}
    return assemble(cells, rows.values(), datasets, experiment, metrics, plugin_files(experiment.plugins))


def _require_stored(corpora: Sequence[str], budgets: Sequence[str], systems: Sequence[str]) -> None:
    """Refuse a corpus, budget or system that nothing is stored for, with the command that computes it."""

    def absent(what: str, there: pd.Series, names: Sequence[str] = systems) -> CompsuiteError:
        runnable = [name for name in names if name.partition(":")[0] in registry.systems]
        given = {"--corpus": corpora, "--budget": budgets, "--system": runnable}
        flags = shlex.join(
            word for flag, values in given.items() for value in values for word in (flag, value)
        )
        return CompsuiteError(
            f"nothing is stored for {what}, only for {', '.join(there.unique())}; "
            f"compute it with `compsuite run full {flags}`"
        )

    rows = listing()
    for corpus in (corpus for corpus in corpora if corpus not in set(rows["corpus"])):
        Dataset(corpus, Parser(NO_PARSER))  # a name that is no corpus at all is refused as such
        raise absent(f"the corpus {corpus}", rows["corpus"])
    rows = rows[rows["corpus"].isin(corpora)]
    for budget in (budget for budget in budgets if budget not in set(rows["budget"])):
        raise absent(f"the budget {budget} on {' or '.join(corpora)}", rows["budget"])
    known = rows["system"][rows["budget"].isin(budgets or rows["budget"])]
    for name in (name for name in systems if name not in set(known)):
        if name.partition(":")[0] in catalogue.SYSTEMS:
            raise absent(f"the system {name}", known, [name])
        raise unknown("baseline", name, known.unique())


def _gather(dataset: Dataset, budgets: Sequence[str], systems: Sequence[str]) -> Iterator[_Seed]:
    """Authors' outputs that cannot be had leave a note on the dataset."""
    corpus, shelf, examples = dataset.label, read_shelf(dataset.label), dataset.split("test")
    if (found := digest_examples(examples)) != shelf.hash:
        raise CompsuiteError(
            f"the test set of {corpus} has the hash {found[:12]}, and the stored one is {shelf.hash[:12]}; "
            f"install compsuite again, or compute them with `compsuite run full --corpus {corpus}`"
        )
    take_stored_parse(dataset, shelf)
    for budget in budgets or dict.fromkeys([*shelf.budgets, *released_budgets(corpus)]):
        for entry in shelf.entries:
            if entry.budget == budget and (not systems or entry.system in systems):
                yield _Seed(entry.row(corpus), entry.seed, entry.answers(examples))
        for release in releases(corpus, budget):
            runs = {run: files for run, files in release.runs.items() if not systems or run[0] in systems}
            try:
                outputs = release._replace(runs=runs).outputs(OutputReader(examples)) if runs else {}
            except CompsuiteError as error:
                dataset.notes.append(f"The outputs of {release.short} are left out: {error}.")
                continue
            for (system, seed), own in outputs.items():
                yield _Seed(release.row(corpus, budget, system), seed, list(map(Answer, own)))
