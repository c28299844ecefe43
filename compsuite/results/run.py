"""A finished run, and its folder. Everything that `report` needs is in it."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

import compsuite
from compsuite.core.errors import CompsuiteError, describe, refusing_bad_paths, unknown
from compsuite.core.files import check_folder, check_spared, names_in, replacing
from compsuite.core.version import check_version
from compsuite.results.summary import FLAGS, KEYS, slices, summarise

FORMAT_VERSION = 1
OUTPUT_COLUMNS = [*KEYS, "keep", "text", "status", "relaxed", "objective", "backend", "seconds", "error"]
OUTPUT_COLUMNS += ["bound", "nodes", "infeasible"]
SENTENCE_COLUMNS = ["corpus", "id", "words", "references", "length", "depth"]
ATTENTION_COLUMNS = [*KEYS, "attention"]
TUNING_COLUMNS = "corpus budget grid system metric mean sd runs sentences failed off_budget chosen".split()
_RECORD_FILES = {"sentences": SENTENCE_COLUMNS, "outputs": OUTPUT_COLUMNS, "attention": ATTENTION_COLUMNS}
_FILES = {
    "manifest.json",
    "summary.csv",
    "scores.csv",
    "table.csv",
    "table.tex",
    "tuning.csv",
    "skipped.csv",
} | {f"{name}.jsonl" for name in _RECORD_FILES}


@dataclass(eq=False, repr=False)
class Run:
    """The results of `run` or `score`, as pandas tables. Masks are lists of 0 and 1.

    - `sentences`: a row for each test sentence. `depth` is missing without a parse.
    - `outputs`: a row for each corpus, budget, system, seed and sentence.
    - `scores`: the same rows, with the flags in `summary.FLAGS` and a column for each metric. A pooled
      metric also has a column `NAME:weight`.
    - `attention`: the matrices that systems gave for the first few sentences.
    - `tuning`: after `tune`, each grid member's figure on dev; otherwise None.
    """

    manifest: dict[str, Any]
    sentences: pd.DataFrame
    outputs: pd.DataFrame
    scores: pd.DataFrame
    attention: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ATTENTION_COLUMNS))
    folder: Path | None = None
    tuning: pd.DataFrame | None = None

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The rows of summary.csv."""
        return summarise(self.scores, self.sentences, list(self.manifest["metrics"]))

    @property
    def failed(self) -> int:
        """How many outputs failed."""
        return int(self.scores["failed"].sum())

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that the run read: where they were, and where they are if they moved with it."""
        recorded = self.manifest.get("inputs", [])
        moved = [self.folder / path for path in self.manifest.get("inputs_from_folder", []) if self.folder]
        return [*map(Path, recorded), *moved]

    def table(self, metrics: Sequence[str] | str = (), slice: str = "all") -> pd.DataFrame:
        """The means of one slice: a row for each corpus, budget and system, and a column for each metric."""
        known = {"metric": list(self.manifest["metrics"]), "slice": list(slices(self.sentences))}
        metrics = [metrics] if isinstance(metrics, str) else list(metrics) or known["metric"]
        for kind, name in [("slice", slice), *(("metric", metric) for metric in metrics)]:
            if name not in known[kind]:
                raise unknown(kind, name, known[kind])
        rows, index = self.summary[self.summary["slice"] == slice], ["corpus", "budget", "system"]
        if rows.empty:
            raise CompsuiteError(f"no sentence is in the slice {slice}; `deep` needs a run with a parser")
        wide = rows.pivot(index=index, columns="metric", values="mean").rename_axis(columns=None)
        return wide.loc[pd.MultiIndex.from_frame(rows[index].drop_duplicates()), metrics]

    def _repr_html_(self) -> str:
        return compsuite.report(self, format="html-table", slices=["all"])

    def __repr__(self) -> str:
        where = f"in {self.folder}" if self.folder else "not saved"
        return f"<Run of {len(self.outputs)} outputs, {self.failed} failed, {where}>"

    @classmethod
    @refusing_bad_paths()
    def load(cls, folder: str | PathLike[str]) -> Run:
        """Open a run's folder."""
        folder = Path(folder)
        if not (folder / "manifest.json").is_file():
            raise CompsuiteError(
                f"{folder} is not a run folder; give one that `compsuite run` or `score` wrote"
            )
        try:
            manifest = json.loads((folder / "manifest.json").read_bytes())
            check_version(manifest["format_version"], FORMAT_VERSION, folder)
            frames = {
                name: _read_records(folder / f"{name}.jsonl", columns)
                for name, columns in _RECORD_FILES.items()
            }
            if not (text := (folder / "scores.csv").read_bytes()).endswith(b"\n"):
                raise ValueError("scores.csv is cut short")
            scores = pd.read_csv(
                io.BytesIO(text),
                dtype={key: str for key in KEYS if key != "seed"},
                keep_default_na=False,
                na_values={
                    name: [""] for metric in manifest["metrics"] for name in (metric, f"{metric}:weight")
                },
            )
            scores[[*FLAGS, *manifest["metrics"]]].astype(
                float
            )  # a column that is missing or holds text raises
            if "tuning" in manifest["rows"]:
                numbers = {"mean": [""], "sd": [""]}
                texts = dict.fromkeys(["corpus", "budget", "system", "metric"], str)
                frames["tuning"] = pd.read_csv(
                    folder / "tuning.csv", dtype=texts, keep_default_na=False, na_values=numbers
                )
            rows = {"scores": len(scores)} | {name: len(frame) for name, frame in frames.items()}
            if rows != manifest["rows"]:
                raise ValueError("its files do not have the rows that its manifest counts")
        except CompsuiteError:
            raise
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CompsuiteError(
                f"the run in {folder} is damaged ({describe(error)}); run it again, which replaces the folder"
            ) from error
        return cls(manifest, scores=scores, folder=folder, **frames)

    @refusing_bad_paths()
    def save(self, folder: str | PathLike[str], tables: Mapping[str, str] = {}) -> None:
        """Write the folder, with `tables` by file name. An earlier run there stays whole if this fails."""
        frames = {name: getattr(self, name) for name in ("scores", *_RECORD_FILES)}
        frames |= {} if self.tuning is None else {"tuning": self.tuning}
        manifest = self.manifest | {
            "format_version": FORMAT_VERSION,
            "rows": {k: len(v) for k, v in frames.items()},
            "inputs_from_folder": _relative(self.manifest.get("inputs", []), Path(folder)),
        }

        def write(into: Path) -> None:
            for name in _RECORD_FILES:
                _write_records(into / f"{name}.jsonl", frames[name])
            _write_csv(into / "scores.csv", self.scores)
            _write_csv(into / "summary.csv", self.summary)
            corpora = self.manifest["corpora"].items()
            if skipped := [
                {"corpus": name} | row for name, record in corpora for row in record.get("skipped", [])
            ]:
                _write_csv(into / "skipped.csv", pd.DataFrame(skipped))
            if self.tuning is not None:
                _write_csv(into / "tuning.csv", self.tuning)
            for name, text in {**tables, "manifest.json": json.dumps(manifest, indent=1)}.items():
                (into / name).write_text(text.rstrip("\n") + "\n", encoding="utf-8")

        check_destination(Path(folder), map(Path, self.manifest.get("inputs", [])))
        with replacing(Path(folder), _FILES) as into:
            into.mkdir()
            write(into)
        self.folder = Path(folder)


def check_destination(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder that holds an input or anything but a run, or that cannot be written."""
    check_spared(folder, inputs)
    check_folder(folder, _FILES if holds_run(folder) else (), "a run")


def is_run_file(path: Path) -> bool:
    """Whether this is one of the files that make up a run."""
    return path.name in _FILES and holds_run(path.parent)


def holds_run(folder: Path) -> bool:
    """A run whose manifest is damaged is known by its other files."""
    try:
        manifest = json.loads((folder / "manifest.json").read_bytes())
        return manifest["format_version"] <= FORMAT_VERSION and "compsuite" in manifest["libraries"]
    except ValueError:
        return names_in(folder) >= {"scores.csv", "summary.csv", *(f"{name}.jsonl" for name in _RECORD_FILES)}
    except (OSError, KeyError, TypeError):
        return False


def _relative(paths: Iterable[str], folder: Path) -> list[str]:
    return [
        os.path.relpath(path, folder.resolve())
        for path in paths
        if Path(path).drive == folder.resolve().drive
    ]


def _read_records(path: Path, columns: list[str]) -> pd.DataFrame:
    with path.open(encoding="utf-8") as lines:
        return pd.DataFrame([json.loads(line) for line in lines], columns=columns)


def _write_csv(path: Path, frame: pd.DataFrame) -> None:
    """Printing floats is most of the work, and they recur, so each is printed once."""
    printed = {}
    for name, column in frame.select_dtypes(float).items():
        codes, values = column.factorize()
        printed[name] = np.array([*map(repr, values.tolist()), ""], object)[codes]
    frame.assign(**printed).to_csv(path, index=False, lineterminator="\n")


def _write_records(path: Path, frame: pd.DataFrame) -> None:
    columns: Iterable[list] = (
        frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame
    )
    names = list(frame)
    with path.open("wb") as stream:
        stream.writelines(to_json(dict(zip(names, row))) + b"\n" for row in zip(*columns))
