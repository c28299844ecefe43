"""The systems that met one corpus at one budget: what a table or a plot compares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from compsuite.core.budget import BudgetRule
from compsuite.reports import lengths
from compsuite.reports.statistics import Runs
from compsuite.reports.tables import marks
from compsuite.reports.tables.table import Cell, Column, Kind, Row
from compsuite.results import manifest
from compsuite.results.claims import REFUTED
from compsuite.results.manifest import CorpusRecord
from compsuite.results.run import Results
from compsuite.results.summary import KEYS, slices, summarise

SECTIONS: dict[Kind, str] = {
    "system": "",
    "own-lengths": "Lengths of their own",
    "off-budget": "Not held to the budget",
    "oracle": "Oracles",
}
_OWN_LENGTHS = (
    "Rows with lengths of their own meet only the mean. They are never the best, and are not tested against rows whose "
    "lengths were given. To give every system the lengths of a file's outputs, use the budget like=FILE."
)
RATING = "rating:"
"""How the name of a metric starts if people gave it. Only some sentences, seeds and systems have such a one."""


@dataclass(eq=False)
class Comparison:
    run: Results
    corpus: str
    budget: str
    chosen: Sequence[str] = ()
    """The rows that were asked for, in their order."""
    _off_length: dict[str, set[str]] = field(default_factory=dict, init=False)
    _counts: dict[tuple[str, str], pd.Series] = field(default_factory=dict, init=False)

    @property
    def split(self) -> str:
        return self.record.split

    @property
    def name(self) -> str:
        return self.corpus if self.split == "test" else f"{self.corpus} ({self.split} split)"

    @property
    def title(self) -> str:
        return f"{self.name}, budget {self.budget}"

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
    def summary(self) -> pd.DataFrame:
        """The summary's rows, by slice, system and metric."""
        return self.select(self.run.summary).set_index(["slice", "system", "metric"]).sort_index()

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Each system's kind, in the order of a table's rows."""
        kinds: dict[str, Kind] = {}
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
        """The systems that may be marked as best. To fail or to lie takes little time, and earns no mark for it."""
        flags = ("failed", REFUTED) if metric == "seconds" else ()
        return [
            system
            for system, kind in self.kinds.items()
            if kind == "system"
            and system not in self.off_length(slice)
            and not any(self.count(flag, system, slice) for flag in flags)
        ]

    def off_length(self, slice: str) -> set[str]:
        """The systems that could choose their length, and are far from the references' or far under a ceiling."""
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
        """Under a mean budget, the systems that chose their lengths. One that broke given ones is off budget."""
        if not (rule := BudgetRule.parse(self.budget)).is_mean:
            return set()
        return {
            system
            for system in lengths.without_given_lengths(rule, self.sentences, self.scores)
            if (row := self.rows[system]).honours_budget
            and not (row.origin == "run" and self.count("off_budget", system))
        }

    def can_be_tested(self, system: str, other: str) -> bool:
        return (system in self.own_lengths) == (other in self.own_lengths)

    def trained_on(self, system: str) -> str:
        return self.trainings[self.rows[system].training]

    @cached_property
    def trainings(self) -> dict[manifest.Training, str]:
        """What each training of the whole run is called. Training sets of one name get their hashes if those differ."""
        known, names = dict.fromkeys(row.training for row in self.run.manifest.rows), {}
        for own in known:
            hashes = {other.hash for other in known if other.data == own.data} - {None}
            data = f"{own.data} #{own.hash[:6]}" if own.hash and len(hashes) > 1 else own.data
            names[own] = f"{own.size:,} pairs of {data}" if own.size else data
        return names

    @property
    def notes(self) -> list[str]:
        return self.notes_for({})

    def notes_for(self, labels: Mapping[str, str]) -> list[str]:
        """The notes of a table that gives some systems labels of its own."""
        rows = self.rows.values()
        notes = [*(row.note for row in rows if row.note), *self.record.notes]
        for row in (row for row in rows if row.tuned_by):
            member = f"at {self.budget} is {row.name}, which " if row.alias else ""
            notes.append(f"{labels.get(row.system, row.title)} {member}was chosen on dev, by {row.tuned_by}.")
        if self.own_lengths:
            notes.append(_OWN_LENGTHS)
        return list(dict.fromkeys(notes))

    def section(self, system: str) -> str:
        """The heading that a system's row is under. A row with nothing to say has one only below others that have."""
        above = self.systems[: self.systems.index(system)]
        return self._heading(system) or "From these runs" * any(map(self._heading, above))

    def _heading(self, system: str) -> str:
        apart, origin = SECTIONS[self.kinds[system]], self.rows[system].section
        return f"{apart} ({origin.lower()})" if apart and origin else apart or origin

    @property
    def systems(self) -> list[str]:
        return list(self.kinds)

    def select(self, frame: pd.DataFrame) -> pd.DataFrame:
        if all(row.key[:2] == (self.corpus, self.budget) for row in self.run.manifest.rows):
            return frame
        return frame[(frame["corpus"] == self.corpus) & (frame["budget"] == self.budget)]

    def row(self, system: str, cells: Mapping[Column, Cell], slices: Sequence[str] = ("all",)) -> Row:
        """A table's row. Its label is marked if its length is off in all of these slices."""
        return Row(
            system,
            dict(cells),
            self.kinds[system],
            self.section(system),
            origin=self.rows[system].origin,
            trained_on=self.trained_on(system),
            marks=marks.OFF_LENGTH.symbol if all(system in self.off_length(name) for name in slices) else "",
            tuned_by=self.rows[system].tuned_by or "",
            system=system,
            note=self.rows[system].note,
        )

    def mean(self, system: str, metric: str, slice: str = "all") -> float:
        return self._moments["mean"].get((slice, system, metric), np.nan)

    def sd(self, system: str, metric: str, slice: str) -> float:
        return self._moments["sd"][slice, system, metric]

    @cached_property
    def _moments(self) -> dict[Any, dict[Any, float]]:
        return self.summary[["mean", "sd"]].to_dict()

    def is_rating(self, metric: str) -> bool:
        return self.run.manifest.metrics[metric].kind == "rating"

    def has(self, metric: str) -> bool:
        return bool(self.scores[metric].notna().any())

    def ids(self, metric: str, slice: str, *systems: str) -> pd.Series:
        """The slice's sentences; for a rating, those that have one for each of the systems."""
        ids = self.slices[slice]
        for rows in (
            self.scores.iloc[self._by_system[system]] for system in systems if self.is_rating(metric)
        ):
            ids = ids[ids.isin(rows["id"][rows[metric].notna()])]
        return ids

    def runs(self, system: str, metric: str, slice: str, *others: str) -> Runs:
        """A system's scores in a slice, in the order of the sentences' ids.

        Ratings are of one run, and of the sentences that the other systems have one for too.
        """
        rows, deterministic = self._by_system[system], self.rows[system].deterministic
        if self.is_rating(metric):
            rated = self.scores.iloc[rows]
            rated = rated.loc[rated["id"].isin(self.ids(metric, slice, system, *others)), [metric]]
            return Runs(rated.dropna().to_numpy(float), deterministic)
        rows = rows.reshape(len(self.sentences), -1)[self._in_slice[slice]]
        scores, repeats = self._figures[metric][rows], deterministic and rows.shape[1] == 1
        if f"{metric}:weight" in self._figures:
            return Runs.pooled(scores, self._figures[f"{metric}:weight"][rows], repeats)
        return Runs(scores, repeats)

    def mean_on(self, ids: Iterable[str], system: str, metric: str) -> float:
        """Over these sentences and all seeds."""
        rows = self.scores.iloc[self._by_system[system]]
        return float(summarise(rows, self.sentences[self.sentences["id"].isin(ids)], [metric])["mean"][0])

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

    def signature(self, metrics: Sequence[str], resampling: str = "", published: Iterable[str] = ()) -> str:
        """What a reader needs in order to reproduce the figures. `published` has the other rows' training data."""
        record = self.record
        records = {name: self.run.manifest.metrics[name] for name in metrics}
        learned = {
            f"train {row.training.data} #{row.training.hash[:12]}"
            + f", {row.training.size} pairs" * bool(row.training.size)
            for row in self.rows.values()
            if row.training.hash
        }
        varies = marks.differ([*map(self.trained_on, self.rows), *published])
        parts = [
            f"compsuite {self.run.manifest.version}",
            f"corpus {self.corpus} #{record.hash[:12]}",
            record.language != "en" and f"language {record.language}",
            f"split {record.extent}",
            record.skipped and f"skipped {len(record.skipped)}",
            "train differs by row" if varies else next(iter(learned), ""),
            f"budget {self.budget}",
            metrics and f"metrics {', '.join(metrics)}",
            *{f"ratings #{each.identity:.12}" for each in records.values() if each.kind == "rating"},
            *(
                f"{name} by {each.parsers.get(record.language, each.identity)}"
                for name, each in records.items()
                if each.kind == "model"
            ),
            any(name.startswith("rouge") for name in metrics)
            and f"ROUGE {'stemmed' if record.language == 'en' else 'unstemmed'}, {record.rouge_tokens} tokens",
            f"parser {record.parser or 'none'}",
            resampling,
        ]
        return " | ".join(str(part) for part in parts if part)


def comparisons(run: Results, chosen: Sequence[str] = ()) -> list[Comparison]:
    """One for each corpus and budget, in the run's order."""
    pairs, order = (
        run.scores[["corpus", "budget"]].drop_duplicates().to_numpy().tolist(),
        list(run.manifest.corpora),
    )
    return [
        Comparison(run, corpus, budget, chosen)
        for corpus, budget in sorted(pairs, key=lambda p: order.index(p[0]))
    ]


def first_seed(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of each system's lowest seed."""
    return frame[frame["seed"] == frame.groupby("system")["seed"].transform("min")]
