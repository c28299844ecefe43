"""The systems that met one corpus at one budget: what a table or a plot compares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.reports import lengths
from compsuite.reports.statistics import SeedScores
from compsuite.reports.tables import marks
from compsuite.reports.tables.table import Cell, Column, Row, RowKind
from compsuite.results import manifest
from compsuite.results.claims import REFUTED
from compsuite.results.manifest import CorpusRecord
from compsuite.results.run import Results
from compsuite.results.summary import KEYS, slices

SECTIONS: dict[RowKind, str] = {
    "system": "",
    "own-lengths": "Lengths of their own",
    "off-budget": "Not held to the budget",
    "oracle": "Oracles",
}
RATING = "rating:"
"""The prefix of a metric that people gave. Only some sentences, seeds and systems have a rating."""


@dataclass(eq=False)
class Comparison:
    """The part of a run that has one corpus and one budget."""

    run: Results
    corpus: str
    budget: str
    chosen: Sequence[str] = ()
    """The rows that were asked for, in their order."""
    _off_length: dict[str, set[str]] = field(default_factory=dict, init=False)
    _counts: dict[tuple[str, str], pd.Series] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return self.corpus if self.record.split == "test" else f"{self.corpus} ({self.record.split} split)"

    @property
    def title(self) -> str:
        return f"{self.name}, budget {self.budget}"

    def scope(self, slice: str) -> str:
        """A slice in words, as in "417 long test sentences"."""
        which = self.record.split if slice == "all" else f"{slice} {self.record.split}"
        return f"{len(self.slices[slice]):,} {which} sentences"

    @property
    def record(self) -> CorpusRecord:
        return self.run.manifest.corpora[self.corpus]

    @cached_property
    def rows(self) -> dict[str, manifest.RowRecord]:
        """Each system's entry in the manifest."""
        own = {row.system: row for row in self.run.manifest.rows if row.key[:2] == (self.corpus, self.budget)}
        return {system: own[system] for system in self.run.manifest.systems if system in own}

    @cached_property
    def sentences(self) -> pd.DataFrame:
        return self.run.sentences[self.run.sentences["corpus"] == self.corpus]

    @cached_property
    def slices(self) -> dict[str, pd.Series]:
        """The ids in each slice that has any."""
        return {name: members["id"] for name, members in slices(self.sentences).items() if len(members)}

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.select(self.run.scores)

    @cached_property
    def outputs(self) -> pd.DataFrame:
        return self.select(self.run.outputs)

    @cached_property
    def _summary(self) -> dict[Any, dict[Any, float]]:
        """The summary's `mean`, `sd` and `runs`, each by slice, system and metric."""
        summary = self.select(self.run.summary).set_index(["slice", "system", "metric"])
        return summary[["mean", "sd", "runs"]].to_dict()

    @property
    def seed_counts(self) -> set[int]:
        """The numbers of runs that its rows have, of those with more than one."""
        return {int(count) for count in self._summary["runs"].values() if count > 1}

    @cached_property
    def kinds(self) -> dict[str, RowKind]:
        """Each system's kind, in the order of a table's rows."""
        kinds: dict[str, RowKind] = {}
        for system, row in self.rows.items():
            if row.oracle:
                kinds[system] = "oracle"
            elif not row.honours_budget or self.count("off_budget", system):
                kinds[system] = "off-budget"
            else:
                kinds[system] = "own-lengths" if system in self.own_lengths else "system"
        if self.chosen:
            return kinds
        origins = list(dict.fromkeys(["", *(row.section for row in self.rows.values())]))
        order = {
            s: (list(SECTIONS).index(kind), origins.index(self.rows[s].section)) for s, kind in kinds.items()
        }
        return {system: kinds[system] for system in sorted(kinds, key=order.__getitem__)}

    def count(self, flag: str, system: str, slice: str = "all") -> int:
        """The number of a slice's sentences on which any seed of the system has this flag."""
        if flag not in self.scores:
            return 0
        if (flag, slice) not in self._counts:
            flagged = self.scores.loc[self.scores[flag] > 0, ["system", "id"]].drop_duplicates()
            self._counts[flag, slice] = flagged["system"][
                flagged["id"].isin(self.slices[slice])
            ].value_counts()
        return int(self._counts[flag, slice].get(system, 0))

    def contenders(self, metric: str, slice: str = "all") -> list[str]:
        """The systems that may be marked as best. One with a failure or a refuted claim is never the fastest."""
        flags = ("failed", REFUTED) if metric == "seconds" else ()
        return [
            system
            for system, kind in self.kinds.items()
            if kind == "system"
            and system not in self.off_length(slice)
            and not any(self.count(flag, system, slice) for flag in flags)
        ]

    def off_length(self, slice: str) -> set[str]:
        """The systems that chose their lengths, and are far from the references' or far under a ceiling."""
        if slice not in self._off_length:
            rule = BudgetRule.parse(self.budget)
            if rule.is_ceiling:
                sentences = self.sentences[self.sentences["id"].isin(self.slices[slice])]
                found = lengths.under_the_ceiling(rule, sentences, self.scores, self.outputs)
            else:
                found = {each for each in self.rows if rule.is_off_length(self.mean(each, "delta_c", slice))}
            self._off_length[slice] = found
        return self._off_length[slice]

    @cached_property
    def own_lengths(self) -> set[str]:
        """The systems that chose their lengths under a mean budget. One that broke given lengths is off budget."""
        if not (rule := BudgetRule.parse(self.budget)).is_mean:
            return set()
        return {
            system
            for system in lengths.without_given_lengths(rule, self.sentences, self.scores)
            if (row := self.rows[system]).honours_budget
            and not (row.origin == "run" and self.count("off_budget", system))
        }

    def trained_on(self, system: str) -> str:
        return self.trainings[self.rows[system].training]

    @cached_property
    def trainings(self) -> dict[manifest.Training, str]:
        """The name of each training in the whole run. Different training sets of one name get their hashes."""
        known, names = dict.fromkeys(row.training for row in self.run.manifest.rows), {}
        for own in known:
            hashes = {other.hash for other in known if other.data == own.data} - {None}
            data = f"{own.data} #{own.hash[:6]}" if own.hash and len(hashes) > 1 else own.data
            names[own] = f"{own.size:,} pairs of {data}" if own.size else data
        return names

    def section(self, system: str) -> str:
        """The heading that a system's row is under. An ordinary row has one only below rows that have their own."""
        above = self.systems[: self.systems.index(system)]
        return self._heading(system) or ("From these runs" if any(map(self._heading, above)) else "")

    def _heading(self, system: str) -> str:
        apart, origin = SECTIONS[self.kinds[system]], self.rows[system].section
        return f"{apart} ({origin.lower()})" if apart and origin else apart or origin

    @property
    def systems(self) -> list[str]:
        return list(self.kinds)

    def select(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows of one of the run's frames that have this corpus and budget."""
        if all(row.key[:2] == (self.corpus, self.budget) for row in self.run.manifest.rows):
            return frame
        return frame[(frame["corpus"] == self.corpus) & (frame["budget"] == self.budget)]

    def row(self, system: str, cells: Mapping[Column, Cell], slices: Sequence[str] = ("all",)) -> Row:
        """A system's row in a table of these slices, with the marks on its label."""
        record = self.rows[system]
        return Row(
            system,
            dict(cells),
            self.kinds[system],
            self.section(system),
            origin=record.origin,
            trained_on=self.trained_on(system),
            marks=marks.on_label(system, [(self, name) for name in slices], under_headings=True),
            tuned_by=record.tuned_by or "",
            system=system,
            note=record.note,
        )

    def mean(self, system: str, metric: str, slice: str = "all") -> float:
        return self._summary["mean"].get((slice, system, metric), np.nan)

    def sd(self, system: str, metric: str, slice: str) -> float:
        return self._summary["sd"][slice, system, metric]

    def is_rating(self, metric: str) -> bool:
        return self.run.manifest.metrics[metric].kind == "rating"

    def has_ratings(self, metric: str) -> bool:
        return self.is_rating(metric) and bool(self.scores[metric].notna().any())

    def ratings(self, metric: str, slice: str, system: str) -> pd.Series:
        """A system's mean rating for each of a slice's sentences that has one, by id."""
        own = self.scores.iloc[self._by_system[system]].set_index("id")[metric].dropna()
        return own[own.index.isin(self.slices[slice])]

    def runs(self, metric: str, slice: str, *systems: str) -> list[SeedScores]:
        """Each system's scores in a slice, ordered by id. Ratings are of the sentences that all have one for."""
        if not self.is_rating(metric):
            return [self._runs(metric, slice, system) for system in systems]
        shared = pd.concat([self.ratings(metric, slice, system) for system in systems], axis=1, join="inner")
        scores = shared.to_numpy(float)
        return [
            SeedScores(scores[:, [n]], self.rows[system].deterministic) for n, system in enumerate(systems)
        ]

    def _runs(self, metric: str, slice: str, system: str) -> SeedScores:
        rows = self._by_system[system].reshape(len(self.sentences), -1)[self._in_slice[slice]]
        scores, repeats = self._figures[metric][rows], self.rows[system].deterministic and rows.shape[1] == 1
        if f"{metric}:weight" in self._figures:
            return SeedScores.pooled(scores, self._figures[f"{metric}:weight"][rows], repeats)
        return SeedScores(scores, repeats)

    @cached_property
    def _figures(self) -> dict[str, np.ndarray]:
        return {name: self.scores[name].to_numpy(float) for name in self.scores if name not in KEYS}

    @cached_property
    def _by_system(self) -> dict[str, np.ndarray]:
        """The places of each system's scores, by id and then by seed."""
        order = np.lexsort([self.scores["seed"], pd.factorize(self.scores["id"], sort=True)[0]])
        codes, systems = pd.factorize(self.scores["system"])
        codes = codes[order]
        return {system: order[codes == code] for code, system in enumerate(systems)}

    @cached_property
    def _in_slice(self) -> dict[str, np.ndarray]:
        ids = self.sentences["id"].sort_values()
        return {name: ids.isin(members).to_numpy() for name, members in self.slices.items()}


def comparisons(run: Results, chosen: Sequence[str] = ()) -> list[Comparison]:
    """A run's comparison for each corpus and budget, in its order."""
    pairs = run.scores[["corpus", "budget"]].drop_duplicates().to_numpy().tolist()
    pairs.sort(key=lambda pair: list(run.manifest.corpora).index(pair[0]))
    return [Comparison(run, corpus, budget, chosen) for corpus, budget in pairs]


def first_seed(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of each system's lowest seed."""
    return frame[frame["seed"] == frame.groupby("system")["seed"].transform("min")]
