"""The run folder: reading one, and writing one without losing the run that was there."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pydantic
from filelock import FileLock
from pydantic_core import from_json, to_json

from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.files import check_folder, check_spared, is_litter, names_in, replacing
from compsuite.core.version import check_version
from compsuite.results import migrations
from compsuite.results.manifest import Manifest
from compsuite.results.run import ATTENTION_COLUMNS, OUTPUT_COLUMNS, SENTENCE_COLUMNS, Results
from compsuite.results.sheets import printed, read_sheet, unshielded, write_sheet
from compsuite.results.summary import FLAGS, KEYS, ROW

FORMAT_VERSION = 3
MANIFEST, REPEAT = "manifest.json", "repeat"
_RECORDS = {"sentences": SENTENCE_COLUMNS, "outputs": OUTPUT_COLUMNS, "attention": ATTENTION_COLUMNS}
_SHEET_TEXTS = {"scores": [*ROW, "id"], "tuning": [*ROW, "metric", "train_corpus"]}
_ALWAYS = {"scores.csv", "summary.csv", *(f"{name}.jsonl" for name in _RECORDS)}
_FILES = {MANIFEST, REPEAT, "table.csv", "table.tex", "tuning.csv", "skipped.csv", *_ALWAYS}
# Settings that decide no result, and then those whose effect is compared in the results themselves.
_MAY_DIFFER = {"name", "jobs", "cache", "plugins", "fit_timeout"}
_MAY_DIFFER |= {"corpora", "systems", "budgets", "metrics", "seeds", "limit", "train_size", "timeout"}


def read(folder: Path) -> Results:
    if not (folder / MANIFEST).is_file():
        raise CompsuiteError(f"{folder} is not a run folder; give one that `compsuite run` or `score` wrote")
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        is_old = check_version(stored["format_version"], FORMAT_VERSION, folder) == 1
        lines = stored["rows" if is_old else "lines"]
        frames = _read_frames(folder, _SHEET_TEXTS.keys() & lines, str if is_old else unshielded)
        if {name: len(frame) for name, frame in frames.items()} != lines:
            raise ValueError("its files do not have the rows that its manifest counts")
        if is_old:
            stored, frames = migrations.from_format_1(stored, frames)
        moved = [str((folder / path).resolve()) for path in stored["inputs_from_folder"]]
        manifest = Manifest.model_validate(stored | {"inputs": sorted({*stored["inputs"], *moved})})
        listed = set(frames["scores"][ROW].drop_duplicates().itertuples(index=False))
        has_columns = {*FLAGS, *manifest.metrics} <= set(frames["scores"])
        if listed != {row.key for row in manifest.rows} or not has_columns:
            raise ValueError("scores.csv does not have the systems and metrics that its manifest lists")
    except CompsuiteError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise CompsuiteError(f"the run in {folder} is damaged ({_cause(error)}); run it again") from error
    kept = (
        path.relative_to(folder / REPEAT) for path in sorted((folder / REPEAT).rglob("*")) if path.is_file()
    )
    copies = {path.as_posix(): (folder / REPEAT / path).read_bytes() for path in kept if not is_litter(path)}
    return Results(manifest, folder=folder, copies=copies, **frames)


def _cause(error: Exception) -> str:
    if isinstance(error, pydantic.ValidationError):
        first = error.errors()[0]
        return f"{MANIFEST}, at {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}"
    return f"it lacks {error}" if isinstance(error, KeyError) else describe(error)


@contextmanager
def locked(folder: Path) -> Iterator[Results | None]:
    """Wait until no other command is writing the folder. Yields the run in it, unless there is none that opens."""
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with _lock(folder):
        try:
            earlier = read(folder)
        except CompsuiteError:
            earlier = None
        yield earlier


def _lock(folder: Path) -> FileLock:
    target = folder.resolve()
    return FileLock(target.with_name(f".{target.name[:100]}.lock"))


def write(run: Results, folder: Path, tables: Mapping[str, str], earlier: Results | None) -> None:
    """Write a run, and `tables` by file name, into a `locked` folder.

    What the folder held is moved aside, unless it is the run `earlier` and the new one has all its results.
    """
    _check(folder, map(Path, run.manifest.inputs))
    aside = None
    if names_in(folder) and not (earlier and _holds_all(run, earlier)):
        places = (folder.resolve().with_name(f"{folder.resolve().name}.{number}") for number in count(1))
        aside = next(place for place in places if not os.path.lexists(place))
    frames = {name: frame for name in (*_RECORDS, *_SHEET_TEXTS) if (frame := getattr(run, name)) is not None}
    skipped = [
        {"corpus": name} | dict(line) for name, c in run.manifest.corpora.items() for line in c.skipped
    ]
    sheets = {name: frames[name] for name in _SHEET_TEXTS.keys() & frames} | {"summary": run.summary}
    sheets |= {"skipped": pd.DataFrame(skipped)} if skipped else {}
    stored = {"format_version": FORMAT_VERSION, **run.manifest.model_dump(mode="json")}
    stored["lines"] = {name: len(frame) for name, frame in frames.items()}
    stored["inputs_from_folder"] = _relative(run.manifest.inputs, folder.resolve())
    with replacing(folder, _FILES, aside) as into:
        into.mkdir()
        for name in _RECORDS:
            _write_records(into / f"{name}.jsonl", frames[name])
        for name, sheet in sheets.items():
            write_sheet(into / f"{name}.csv", sheet)
        for name, text in {**tables, MANIFEST: json.dumps(stored, indent=1)}.items():
            (into / name).write_text(text.rstrip("\n") + "\n", encoding="utf-8")
        for name, content in run.copies.items():
            (into / REPEAT / name).parent.mkdir(parents=True, exist_ok=True)
            (into / REPEAT / name).write_bytes(content)
    if aside:
        shown = aside if folder.is_absolute() or folder.is_symlink() else folder.parent / aside.name
        print(f"{folder} held other results or an edited table, and was moved to {shown}", file=sys.stderr)


def _holds_all(new: Results, old: Results) -> bool:
    """Whether the new run has the old one's settings or more, and every result in it."""
    if not old.copies.keys() <= new.copies.keys():
        return False
    return (
        _has_settings(new.manifest, old.manifest)
        and _results_in(old) <= _results_in(new)
        and _has_scores(new, old)
    )


def _has_settings(new: Manifest, old: Manifest) -> bool:
    ours, theirs = (each.model_dump(mode="json", include={"settings"})["settings"] for each in (new, old))
    same = all(ours.get(name) == theirs[name] for name in theirs.keys() - _MAY_DIFFER)
    return same and (new.timeout or 0) >= (old.timeout or 0)


def _results_in(run: Results) -> set[tuple]:
    """A run's rows, metrics, references, outputs and tuning figures. An output that failed is no result."""
    manifest, outputs = run.manifest, run.outputs[run.outputs["error"].isna()]
    # A back end's time is a result, where any other system's is only a by-product.
    outputs = outputs.assign(seconds=outputs["seconds"].where(outputs["backend"].notna()))
    tables = [outputs[[*KEYS, "text", "status", "objective", "bound", "seconds"]]]
    if run.tuning is not None:
        tables.append(run.tuning[[*ROW, "metric", "mean"]].round(9))
    return {
        *((*row.key, row.origin, row.training, manifest.corpora[row.corpus].split) for row in manifest.rows),
        *(
            (name, m.identity, *m.parsers.items())
            for name, m in manifest.metrics.items()
            if m.kind != "solver"
        ),
        *((each.corpus, each.id, *each.reference_texts) for each in run.sentences.itertuples()),
        *(line for table in tables for line in zip(*(printed(table[name], lambda v: v) for name in table))),
    }


def _has_scores(new: Results, old: Results) -> bool:
    """Whether plug-in and model metrics gave the old figures. The same code can give others, if it reads a file."""
    names = [name for name, metric in old.manifest.metrics.items() if metric.kind in ("plug-in", "model")]
    theirs = old.scores[old.scores["failed"] == 0].set_index(KEYS)[names]
    ours = new.scores.set_index(KEYS).reindex(theirs.index)[names]
    return np.allclose(ours.astype(float), theirs.astype(float), equal_nan=True)


def check_destination(folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before the work is done, a folder that holds an input or anything but a run."""
    with _lock(folder) if holds_run(folder) else nullcontext():
        _check(folder, inputs)


def _check(folder: Path, inputs: Iterable[Path]) -> None:
    check_spared(folder, inputs)
    check_folder(folder, _FILES if holds_run(folder) else (), "a run")


def is_run_file(path: Path) -> bool:
    """Whether this is one of the files that make up a run."""
    return path.name in _FILES and holds_run(path.parent)


def holds_run(folder: Path) -> bool:
    """Whether the folder holds a run, even a damaged one. Without its manifest, it is known by its other files."""
    try:
        return "compsuite" in json.loads((folder / MANIFEST).read_bytes())["libraries"]
    except (OSError, ValueError, KeyError, TypeError):
        return names_in(folder) >= _ALWAYS


def _relative(paths: Iterable[str], folder: Path) -> list[str]:
    return [os.path.relpath(path, folder) for path in paths if Path(path).drive == folder.drive]


def _read_frames(
    folder: Path, sheets: Iterable[str], restore: Callable[[str], str]
) -> dict[str, pd.DataFrame]:
    with ThreadPoolExecutor(1) as beside:  # pandas reads numbers without Python's lock
        reading = {
            s: beside.submit(read_sheet, folder / f"{s}.csv", _SHEET_TEXTS[s], restore) for s in sheets
        }
        frames = {name: _read_records(folder / f"{name}.jsonl", _RECORDS[name]) for name in _RECORDS}
        return frames | {name: future.result() for name, future in reading.items()}


def _read_records(path: Path, columns: list[str]) -> pd.DataFrame:
    with path.open("rb") as lines:
        return pd.DataFrame([tuple(map(from_json(line).get, columns)) for line in lines], columns=columns)


def _write_records(path: Path, frame: pd.DataFrame) -> None:
    line = b"{" + b",".join(to_json(name) + b":%b" for name in frame) + b"}\n"
    with path.open("wb") as stream:
        stream.writelines(map(line.__mod__, zip(*(printed(frame[name], to_json) for name in frame))))
