"""The systems that met one corpus at one budget: what a table or a plot compares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from compsuite.core.errors import unknown
from compsuite.reports.statistics import Sample
from compsuite.reports.tables.table import Cell, Column, Kind, Row
from compsuite.results.claims import REFUTED
from compsuite.results.run import Run
from compsuite.results.summary import slices

SECTIONS: dict[Kind, str] = {"system": "", "off-budget": "Not held to the budget", "oracle": "Oracles"}


@dataclass(eq=False)
class Comparison:
    run: Run
    corpus: str
    budget: str

    @property
    def split(self) -> str:
        return split_of(self.record)

    @property
    def name(self) -> str:
        return self.corpus if self.split == "test" else f"{self.corpus} ({self.split} split)"

    @property
    def title(self) -> str:
        return f"{self.name}, budget {self.budget}"

    @property
    def record(self) -> dict[str, Any]:
        """The corpus's entry in the manifest."""
        return self.run.manifest["corpora"][self.corpus]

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
        strays = self.scores.groupby("system")["off_budget"].any()
        kinds: dict[str, Kind] = {}
        for system, traits in self.run.manifest["systems"].items():
            if system in strays.index:
                held = traits["honours_budget"] and not strays[system]
                kinds[system] = "oracle" if traits["oracle"] else "system" if held else "off-budget"
        if "chosen" in self.run.manifest:
            return kinds
        origins = list(dict.fromkeys(["", *(source["section"] for source in self.stored.values())]))
        order = {s: (list(SECTIONS).index(kind), origins.index(self._origin(s))) for s, kind in kinds.items()}
        return {system: kinds[system] for system in sorted(kinds, key=order.__getitem__)}

    def contenders(self, metric: str) -> list[str]:
        """The systems that may be marked as best. To fail or to lie takes little time, and earns no mark for it."""
        flags = [flag for flag in ("failed", REFUTED) if flag in self.scores and metric == "seconds"]
        faulty = set(self.scores["system"][(self.scores[flags] > 0).any(axis=1)]) if flags else set()
        return [system for system, kind in self.kinds.items() if kind == "system" and system not in faulty]

    @cached_property
    def stored(self) -> dict[str, dict[str, Any]]:
        """For each system that has outputs which were not made in these runs, where they come from."""
        sources = self.run.manifest.get("stored", [])
        return {s["system"]: s for s in sources if (s["corpus"], s["budget"]) == (self.corpus, self.budget)}

    @property
    def notes(self) -> list[str]:
        notes = [source["note"] for source in self.stored.values()]
        teachers = dict.fromkeys(
            filter(None, (source.get("train_corpus") for source in self.stored.values()))
        )
        notes[1:1] = [f"Stored systems that need training were trained on {' or '.join(teachers)}."] * bool(
            teachers
        )
        return [*dict.fromkeys(notes), *self.record["notes"]]

    def section(self, system: str) -> str:
        """The heading that a system's row is under. A row with nothing to say has one only below others that have."""
        above = self.systems[: self.systems.index(system)]
        return self._heading(system) or "From these runs" * any(map(self._heading, above))

    def _heading(self, system: str) -> str:
        apart, origin = SECTIONS[self.kinds[system]], self._origin(system)
        return f"{apart} ({origin.lower()})" if apart and origin else apart or origin

    def _origin(self, system: str) -> str:
        return self.stored[system]["section"] if system in self.stored else ""

    @property
    def systems(self) -> list[str]:
        return list(self.kinds)

    def select(self, frame: pd.DataFrame) -> pd.DataFrame:
        return frame[(frame["corpus"] == self.corpus) & (frame["budget"] == self.budget)]

    def row(self, system: str, cells: Mapping[Column, Cell]) -> Row:
        return Row(system, dict(cells), self.kinds[system], self.section(system))

    def mean(self, system: str, metric: str, slice: str = "all") -> float:
        return float(self.summary.at[(slice, system, metric), "mean"])

    def sample(self, systems: Sequence[str], metrics: Sequence[str], ids: Iterable[str]) -> Sample:
        """Scores averaged over seeds. Rows are the ids, sorted; columns are each system's metrics."""
        order, totals, weights = pd.Index(sorted(ids)), [], []
        for system in systems:
            rows = self._by_system[system]
            rows = rows[rows["id"].isin(order)]
            ones = np.ones(len(rows))
            weight = np.column_stack([rows.get(f"{metric}:weight", ones) for metric in metrics])
            shape = (len(order), -1, len(metrics))  # sentences, seeds, metrics
            totals.append((rows[list(metrics)].to_numpy(float) * weight).reshape(shape).mean(axis=1))
            weights.append(weight.reshape(shape).mean(axis=1))
        return Sample(np.hstack(totals), np.hstack(weights))

    @cached_property
    def _by_system(self) -> dict[str, pd.DataFrame]:
        return {
            str(system): rows for system, rows in self.scores.sort_values(["id", "seed"]).groupby("system")
        }

    def signature(self, metrics: Sequence[str], resampling: str = "") -> str:
        """What a reader needs in order to reproduce the figures."""
        record = self.record
        models = {name: self.run.manifest["metrics"].get(name, {}).get("model") for name in metrics}
        parts = [
            f"compsuite {self.run.manifest['libraries']['compsuite']}",
            f"corpus {self.corpus} #{scored_hash(record)[:12]}",
            f"split {record['split']}",
            record.get("skipped") and f"skipped {len(record['skipped'])}",
            "train" in record["hashes"]
            and f"train {record['train_corpus']} #{record['hashes']['train'][:12]}",
            f"budget {self.budget}",
            f"metrics {', '.join(metrics)}",
            *(f"{name} by {model}" for name, model in models.items() if model),
            any(name.startswith("rouge") for name in metrics)
            and f"ROUGE stemmed, {record['rouge_tokens']} tokens",
            f"parser {record['parser'] or 'none'}",
            resampling,
        ]
        return " | ".join(part for part in parts if part)


def split_of(record: Mapping[str, Any]) -> str:
    """The split that a corpus was scored on: dev or test."""
    return record["split"].partition(",")[0]


def scored_hash(record: Mapping[str, Any]) -> str:
    return record["hashes"]["test" if split_of(record) == "test" else "scored dev"]


def comparisons(run: Run, budgets: Sequence[str] = ()) -> list[Comparison]:
    """One for each corpus and budget, in the run's order. Naming `budgets` leaves the others out."""
    cells = run.scores[["corpus", "budget"]].drop_duplicates()
    known = list(dict.fromkeys(cells["budget"]))
    for budget in budgets:
        if budget not in known:
            raise unknown("budget", budget, known)
    pairs = cells[cells["budget"].isin(budgets or known)].itertuples(index=False)
    order = list(run.manifest["corpora"])
    return [Comparison(run, *pair) for pair in sorted(pairs, key=lambda pair: order.index(pair.corpus))]


def first_seed(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of each system's lowest seed."""
    return frame[frame["seed"] == frame.groupby("system")["seed"].transform("min")]
