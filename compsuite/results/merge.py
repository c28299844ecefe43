"""Merging runs whose figures can be compared. Systems that only share a name stay apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations

import pandas as pd

from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError
from compsuite.core.merit import OF_SOLVERS
from compsuite.results.claims import with_verdicts
from compsuite.results.like import with_like_budgets_matched
from compsuite.results.limited import on_common_sentences
from compsuite.results.manifest import UNKNOWN, UNTRAINED, CorpusRecord, Manifest, RowRecord
from compsuite.results.run import PER_OUTPUT, Results
from compsuite.results.summary import KEYS, REPAIRED


def merge(runs: Sequence[Results]) -> Results:
    """Join runs into one, in which a system that recurs is listed once.

    Two systems that share a name get their training data, origin or folder after it.
    """
    runs = on_common_sentences(with_like_budgets_matched(runs))
    places = [str(run.folder) if run.folder else f"run {number}" for number, run in enumerate(runs, 1)]
    for (a, first), (b, second) in combinations(zip(runs, places), 2):
        ours, theirs = _settings(a.manifest), _settings(b.manifest)
        if other := [
            f"{k} is {ours[k]} against {theirs[k]}" for k in ours if ours[k] != theirs.get(k, ours[k])
        ]:
            raise CompsuiteError(
                f"cannot merge {first} and {second}: {'; '.join(other)}; report them separately, or run them alike"
            )
    merged = reduce(join, _with_unique_labels(_with_variants(runs), places))
    is_judged = len(runs) == 1 and OF_SOLVERS.keys() <= merged.manifest.metrics.keys()
    return merged if is_judged else with_verdicts(merged)


def _settings(manifest: Manifest) -> dict[str, str]:
    """What two runs must agree on, wherever both used it."""
    settings = {}
    for corpus, record in manifest.corpora.items():
        settings[f"the split of {corpus}"] = record.split
        settings[f"the number of {corpus} {record.split} sentences"] = str(record.sentences)
        settings[f"the hash of the {corpus} {record.split} data"] = record.hash[:12]
        settings[f"the ROUGE tokeniser for {corpus}"] = record.rouge_tokens
        settings[f"the language of {corpus}"] = record.language
        if record.parser and not record.stored_depths:
            settings[f"the parser for {corpus}"] = record.parser
    for name, metric in manifest.metrics.items():
        is_ours = metric.kind not in ("plug-in", "model")
        settings[f"the metric {name}"] = (
            metric.kind if is_ours else f"{metric.summary!r} (best: {metric.best})"
        )
        for language, parser in metric.parsers.items():
            settings[f"the parser of {name} for the language {language}"] = parser
        if metric.kind == "plug-in":
            settings[f"the code of the metric {name}"] = (
                f"#{metric.identity[:8]}" if metric.identity else "unknown"
            )
    return settings


@dataclass(eq=False)
class _SystemInRun:
    """All that one run has of one system. `place` is what the run is called."""

    run: Results
    place: str
    rows: dict[tuple[str, str], RowRecord]
    version: str
    """What tells its plug-ins' code from another version of it among the runs, if there is one."""

    @property
    def row(self) -> RowRecord:
        return next(iter(self.rows.values()))

    @cached_property
    def seeds(self) -> dict[tuple[str, str], dict[int, tuple[str, ...]]]:
        """The texts of each seed, by corpus and budget."""
        own = self.run.outputs[self.run.outputs["system"] == self.row.system]
        seeds: dict[tuple, dict] = defaultdict(dict)
        for (corpus, budget, seed), texts in own.groupby(["corpus", "budget", "seed"])["text"]:
            seeds[corpus, budget][seed] = tuple(texts)
        return seeds

    def is_within(self, other: "_SystemInRun", table: tuple[str, str]) -> bool:
        return self.seeds[table].items() <= other.seeds[table].items()

    def agrees_with(self, other: "_SystemInRun") -> bool:
        """Whether they are one system: in each shared table, one repeats the other or they are its seeds."""

        def agree(table: tuple[str, str]) -> bool:
            ours, theirs, a, b = self.seeds[table], other.seeds[table], self.rows[table], other.rows[table]
            seeds_join = a.fingerprint == b.fingerprint and all(
                theirs.get(s, ours[s]) == ours[s] for s in ours
            )
            repeats = self.is_within(other, table) or other.is_within(self, table)
            return a.training == b.training and (repeats or seeds_join)

        alike = (self.row.origin, self.version) == (other.row.origin, other.version)
        return alike and all(map(agree, self.rows.keys() & other.rows.keys()))


def _with_variants(runs: Sequence[Results]) -> list[Results]:
    """Call a system `NAME@CORPUS` in all tables, if one table has it from several training corpora."""
    trained = [row for run in runs for row in run.manifest.rows if row.training not in (UNKNOWN, UNTRAINED)]
    corpora = defaultdict(set)
    for row in trained:
        corpora[row.called, row.origin, row.corpus, row.budget].add(row.training.data)
    varied = {key[:2] for key, found in corpora.items() if len(found) > 1}

    def named(row: RowRecord) -> RowRecord:
        if (row.called, row.origin) not in varied or row.training in (UNKNOWN, UNTRAINED):
            return row
        return row.but(variant="@".join(str(part) for part in (row.training.data, row.training.size) if part))

    return [run.relabelled(list(map(named, run.manifest.rows))) if varied else run for run in runs]


def _with_unique_labels(runs: Sequence[Results], places: Sequence[str]) -> Iterator[Results]:
    """The runs, with one label for each system and one system for each label."""
    namesakes: dict[str, list[_SystemInRun]] = defaultdict(list)
    versions = Counter(
        name for name, _ in {p for run in runs for row in run.manifest.rows for p in row.code.items()}
    )
    for run, place in zip(runs, places):
        for system in run.manifest.systems:
            rows = {row.key[:2]: row for row in run.manifest.rows if row.system == system}
            keys = [key for name, key in next(iter(rows.values())).code.items() if versions[name] > 1]
            part = _SystemInRun(run, place, rows, f"code {digest(keys)[:6]}" if keys else "")
            namesakes[part.row.title].append(part)
    qualifiers = {
        (id(part.run), part.row.system): qualifier
        for parts in namesakes.values()
        for part, qualifier in _qualifiers(_grouped_by_system(parts))
    }
    for run in runs:
        kept = run.only([row for row in run.manifest.rows if (id(run), row.system) in qualifiers])
        yield kept.relabelled(
            [row.but(qualifier=qualifiers[id(run), row.system]) for row in kept.manifest.rows]
        )


def _grouped_by_system(parts: Sequence[_SystemInRun]) -> list[list[_SystemInRun]]:
    """Group namesakes by system. Stored outputs that were all made again give way to the fresh ones."""
    fresh = [part for part in parts if part.row.origin == "run"]
    systems: list[list[_SystemInRun]] = []
    for part in parts:
        if part.row.origin == "stored" and all(any(part.is_within(f, t) for f in fresh) for t in part.rows):
            continue
        if same := next((system for system in systems if all(map(part.agrees_with, system))), None):
            same.append(part)
        else:
            systems.append([part])
    return systems


def _qualifiers(systems: Sequence[Sequence[_SystemInRun]]) -> Iterator[tuple[_SystemInRun, str]]:
    """Give each part the words that tell its system from its namesakes.

    They are any plug-in's version, and the first of these that is unique: nothing, origin, folder name, path.
    """
    choices = []
    for first, *_ in systems:
        folder = first.run.folder.name if first.run.folder else first.place
        own = ["", first.row.origin, folder, first.place]
        choices.append([", ".join(filter(None, [first.version, choice])) for choice in own])
    counts = Counter(choice for own in choices for choice in set(own))
    for number, (system, own) in enumerate(zip(systems, choices), 1):
        qualifier = next((choice for choice in own if counts[choice] == 1), f"{own[-1]} {number}")
        yield from ((part, qualifier) for part in system)


def join(a: Results, b: Results) -> Results:
    """Concatenate two runs in which equal labels already mean the same system."""
    frames = {name: _stack([getattr(a, name), getattr(b, name)]) for name in PER_OUTPUT}
    if {row.key for row in a.manifest.rows} & {row.key for row in b.manifest.rows}:
        frames = {name: frame.drop_duplicates(KEYS, ignore_index=True) for name, frame in frames.items()}
    if REPAIRED in frames["scores"]:
        frames["scores"][REPAIRED] = frames["scores"][REPAIRED].fillna(0).astype(int)
    corpora, sentences = {}, []
    for corpus in a.manifest.corpora | b.manifest.corpora:
        holders = [run for run in (a, b) if corpus in run.manifest.corpora]
        records = [run.manifest.corpora[corpus] for run in holders]
        # Stored depths give way to those of any parser.
        best = max(records, key=lambda record: (bool(record.parser), not record.stored_depths))
        parsed = holders[records.index(best)].sentences
        sentences.append(parsed[parsed["corpus"] == corpus])
        corpora[corpus] = _join_records(best, records)
    manifest = _join_manifests(a.manifest, b.manifest).but(corpora=corpora)
    return replace(
        a, manifest=manifest, sentences=_stack(sentences), folder=None, copies=b.copies | a.copies, **frames
    )


def _stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([frame for frame in frames if len(frame)] or frames, ignore_index=True)


def _join_records(best: CorpusRecord, records: Sequence[CorpusRecord]) -> CorpusRecord:
    return best.but(
        lengths={budget: own for record in records for budget, own in record.lengths.items()},
        skipped=list(dict.fromkeys(line for record in records for line in record.skipped)),
        notes=list(dict.fromkeys(note for record in records for note in record.notes)),
    )


def _join_manifests(a: Manifest, b: Manifest) -> Manifest:
    versions = dict.fromkeys(v for each in (a, b) for v in each.version.split(" and "))
    known = {row.key for row in a.rows}
    return a.but(
        name=" + ".join(dict.fromkeys([*a.name.split(" + "), b.name])),
        columns=list(dict.fromkeys(a.columns + b.columns)) if a.columns and b.columns else [],
        timeout=max(a.timeout or 0, b.timeout or 0) or None,
        rows=[*a.rows, *(row for row in b.rows if row.key not in known)],
        metrics={
            name: metric.but(parsers=a.metrics.get(name, metric).parsers | metric.parsers)
            for name, metric in (a.metrics | b.metrics).items()
        },
        inputs=sorted({*a.inputs, *b.inputs}),
        version=" and ".join(versions),
        hardware=a.hardware if a.hardware == b.hardware else None,
    )
