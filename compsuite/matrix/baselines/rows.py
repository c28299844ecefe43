"""The rows of the baselines: which there are, and their answers."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from compsuite.core.answer import Answer
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.corpora.forms.outputs import OutputReader
from compsuite.corpora.hashes import digest_examples
from compsuite.matrix.assembly import assemble
from compsuite.matrix.baselines import annotators
from compsuite.matrix.baselines.authors import released_budgets, releases
from compsuite.matrix.baselines.baseline_store import EVERY_LENGTH, checksums, read_store
from compsuite.matrix.baselines.stored_parse import take_stored_parse
from compsuite.matrix.data import Dataset, metrics_for
from compsuite.matrix.experiment import Experiment
from compsuite.matrix.repeat import plugin_copies
from compsuite.results.manifest import RowRecord
from compsuite.results.run import Results, RowSeed
from compsuite.systems import catalogue, registry
from compsuite.systems.plugins import load_plugins, plugin_files
from compsuite.tokens.parsing import NO_PARSER, Parser

_CURVE = {"mean-rate": [f"mean-rate=0.{tenths}" for tenths in range(1, 10)]}


class _StoredRun(NamedTuple):
    """One run of a row."""

    row: RowRecord
    seed: int
    answers: list[Answer]


def listing(corpora: Iterable[str] | None = None, budgets: Sequence[str] = ()) -> pd.DataFrame:
    """Each corpus, budget and system that there is, with its source and its number of runs.

    Without `budgets`, they are each corpus's default and then those that outputs were made under.
    """
    runs = []
    for corpus in checksums() if corpora is None else corpora:
        store = read_store(corpus)
        default = registry.corpora.get(corpus).default_budget if corpus in catalogue.CORPORA else "gold"
        usual = [default, *store.budgets, *released_budgets(corpus)]
        for budget in dict.fromkeys(budgets or usual):
            own = [(entry.system, "stored") for entry in store.entries_at(budget)]
            own += [(name, "authors") for each in releases(corpus, budget) for name, _ in each.runs]
            own += [(annotators.NAME, "authors")] * annotators.COUNTS.get(corpus, 0) if own else []
            runs += [(corpus, budget, *run) for run in own]
    frame = pd.DataFrame(runs, columns=["corpus", "budget", "system", "source"])
    return frame.groupby(list(frame), sort=False).size().reset_index(name="runs")


def stored_results(experiment: Experiment) -> Results:
    """The baselines that the experiment names, scored. No systems means all, and no budgets each corpus's first."""
    budgets = [each for given in experiment.budgets for each in _CURVE.get(given.strip(), [given.strip()])]
    systems = experiment.members
    for budget in budgets:
        BudgetRule.parse(budget)
    load_plugins(experiment.plugins)
    copies = plugin_copies(experiment.plugins)
    chosen = _choose_budgets(experiment.corpora, budgets, systems)
    datasets = [Dataset(corpus, Parser(NO_PARSER), repair=experiment.repair) for corpus in experiment.corpora]
    metrics = metrics_for(datasets, experiment)
    seeds = [seed for dataset in datasets for seed in _stored_runs(dataset, chosen[dataset.label], systems)]
    for dataset in datasets:
        if not any(seed.row.corpus == dataset.label for seed in seeds):
            raise CompsuiteError(
                next(iter(dataset.notes), f"none of these is stored for {dataset.label}; leave it out")
            )
    cells = {RowSeed(*row.key, seed): answers for row, seed, answers in seeds}
    rows = [
        _row_of_all_seeds([seed.row for seed in own]) for _, own in groupby(seeds, lambda seed: seed.row.key)
    ]
    unseen = {cell: cell.seed for cell in cells if cell.system == annotators.NAME}
    inputs = plugin_files(experiment.plugins)
    return replace(assemble(cells, rows, datasets, experiment, metrics, inputs, unseen), copies=copies)


def _row_of_all_seeds(seeds: Sequence[RowRecord]) -> RowRecord:
    """One row for all its seeds, with the command of each."""
    first = seeds[0]
    commands = dict.fromkeys(filter(None, (each.provenance.get("command") for each in seeds)))
    return first.but(provenance=first.provenance | {"command": " && ".join(commands)}) if commands else first


def _default_budget(there: pd.DataFrame, systems: Sequence[str]) -> str:
    """The first of a corpus's budgets under which most of the systems are stored."""
    there = there[~there["budget"].str.startswith(EVERY_LENGTH)]
    return str(there["system"].isin(systems).groupby(there["budget"], sort=False).sum().idxmax())


def _how_to_compute(corpora: Sequence[str], budgets: Sequence[str], systems: Sequence[str]) -> str:
    runnable = [name for name in systems if name.partition(":")[0] in registry.systems]
    given = {"--corpus": corpora, "--budget": budgets, "--system": runnable}
    flags = shlex.join(word for flag, values in given.items() for value in values for word in (flag, value))
    return f"compute it with `compsuite run full {flags}`"


def _choose_budgets(
    corpora: Sequence[str], budgets: Sequence[str], systems: Sequence[str]
) -> dict[str, list[str]]:
    """Choose each corpus's budgets, and refuse what is not stored with the command that computes it."""

    def not_stored(what: str, there: Iterable[str], names: Sequence[str] = systems) -> CompsuiteError:
        return CompsuiteError(
            f"nothing is stored for {what}, only for {', '.join(dict.fromkeys(there))}; "
            f"{_how_to_compute(corpora, budgets, names)}"
        )

    if corpus := next((corpus for corpus in corpora if corpus not in checksums()), None):
        Dataset(corpus, Parser(NO_PARSER))  # a name that is no corpus at all is refused as such
        raise CompsuiteError(
            f"nothing is stored for the corpus {corpus}, only for {', '.join(checksums())}; run the systems that need "
            f"no training data with `compsuite run --corpus {shlex.quote(corpus)} --system lead --system compact "
            f"--system hisan:model=bundled --budget {shlex.quote(next(iter(budgets), 'gold'))}`"
        )
    rows = listing(corpora)
    found = listing(corpora, budgets) if budgets else rows
    for budget in budgets:
        if budget not in set(found["budget"]):
            raise not_stored(f"the budget {budget} on {' or '.join(corpora)}", rows["budget"])
    tables = {corpus: found[found["corpus"] == corpus] for corpus in corpora}
    chosen = {
        c: list(own["budget"].unique()) if budgets else [_default_budget(own, systems)]
        for c, own in tables.items()
    }
    known = found["system"][[row.budget in chosen[row.corpus] for row in found.itertuples()]]
    if name := next((name for name in systems if name not in set(known)), None):
        if others := ", ".join(rows["budget"][rows["system"] == name].unique()):
            scored = ", ".join(dict.fromkeys(budget for own in chosen.values() for budget in own))
            raise CompsuiteError(
                f"{name} is stored at {others}, and not at {scored}; leave it out, or give --budget one of those"
            )
        if name.partition(":")[0] in catalogue.SYSTEMS:
            raise not_stored(f"the system {name}", known, [name])
        raise unknown("baseline", name, known.unique())
    return chosen


def _stored_runs(dataset: Dataset, budgets: Sequence[str], systems: Sequence[str]) -> Iterator[_StoredRun]:
    """The runs of these systems on one corpus. Authors' outputs that cannot be had leave a note on the dataset."""
    corpus, store, examples = dataset.label, read_store(dataset.label), dataset.split("test")
    if (found := digest_examples(examples)) != store.hash:
        raise CompsuiteError(
            f"the test set of {corpus} has the hash {found[:12]}, and the stored one is {store.hash[:12]}; "
            f"install compsuite again, or compute them with `compsuite run full --corpus {corpus}`"
        )
    take_stored_parse(dataset, store)
    known: dict[object, Answer] = {}
    for budget in budgets:
        lengths = [limits.max_tokens for limits in dataset.limits(budget)]
        for entry in (each for each in store.entries_at(budget) if not systems or each.system in systems):
            if 0 < entry.longest < max(lengths):
                over = [place for place, length in enumerate(lengths) if length > entry.longest]
                raise CompsuiteError(
                    f"the outputs of {corpus} are stored up to {entry.longest} tokens, and {budget} needs more in "
                    f"{len(over):,} of its sentences, first {lengths[over[0]]} tokens in sentence {over[0] + 1}; "
                    f"{_how_to_compute([corpus], [budget], systems)}"
                )
            yield _StoredRun(entry.row(corpus, budget), entry.seed, entry.answers(examples, lengths, known))
        for release in releases(corpus, budget):
            runs = {run: files for run, files in release.runs.items() if not systems or run[0] in systems}
            try:
                outputs = release._replace(runs=runs).outputs(OutputReader(examples)) if runs else {}
            except CompsuiteError as error:
                dataset.notes.append(f"The outputs of {release.short} are left out: {error}.")
                continue
            for (system, seed), own in outputs.items():
                yield _StoredRun(release.row(corpus, budget, system), seed, list(map(Answer, own)))
        if not systems or annotators.NAME in systems:
            for number in range(annotators.COUNTS.get(corpus, 0)):
                answers = [Answer(example.targets[number]) for example in examples]
                yield _StoredRun(annotators.row(corpus, budget), number, answers)
