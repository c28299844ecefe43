"""Several runs as one, if their figures can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from compsuite.core.errors import CompsuiteError
from compsuite.reports.comparison import split_of
from compsuite.results.claims import REFUTED, with_verdicts
from compsuite.results.limited import on_common_sentences
from compsuite.results.run import Run
from compsuite.results.summary import KEYS, REPAIRED

_PER_SYSTEM = ("outputs", "scores", "attention")
_CELL = KEYS[:-1]


def merge(runs: Sequence[Run]) -> Run:
    """A system that recurs is listed once if its outputs agree, and otherwise under its run's name too."""
    names = [str(run.folder) if run.folder else f"run {place}" for place, run in enumerate(runs, 1)]
    runs = on_common_sentences(runs)
    for later in range(len(runs)):
        for earlier in range(later):
            if differences := _differences(runs[earlier].manifest, runs[later].manifest):
                raise CompsuiteError(
                    f"cannot merge {names[earlier]} and {names[later]}: {'; '.join(differences)}; "
                    "report them separately, or run them alike"
                )
    merged = runs[0]
    for run, name in zip(runs[1:], names[1:]):
        merged = _join(merged, _rename_rivals(run, merged, name))
    return merged if len(runs) == 1 and REFUTED in merged.scores else with_verdicts(merged)


def _differences(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    ours, theirs = _settings(a), _settings(b)
    return [
        f"{name} is {ours[name]} against {theirs[name]}"
        for name in ours
        if name in theirs and ours[name] != theirs[name]
    ]


def _settings(manifest: dict[str, Any]) -> dict[str, str]:
    """What two runs must agree on, wherever both used it."""
    settings = {}
    for corpus, record in manifest["corpora"].items():
        settings[f"the split of {corpus}"] = split_of(record)
        settings[f"the number of {corpus} {split_of(record)} sentences"] = str(record["sentences"])
        settings |= {
            f"the hash of the {corpus} {name} data": key[:12] for name, key in record["hashes"].items()
        }
        settings[f"the ROUGE tokeniser for {corpus}"] = record["rouge_tokens"]
        if _parsed_here(record):
            settings[f"the parser for {corpus}"] = str(record["parser"])
    for metric, record in manifest["metrics"].items():
        if record.get("of_solver"):
            continue
        settings[f"the metric {metric}"] = f"{record['summary']!r} (best: {record['best']})"
    return settings


def _parsed_here(record: dict[str, Any]) -> bool:
    """Stored depths give way to those of any parser."""
    return bool(record["parser"]) and not record.get("stored_depths")


def _rename_rivals(run: Run, earlier: Run, run_name: str) -> Run:
    columns = [*KEYS, "text"]
    shared = run.outputs[columns].merge(earlier.outputs[columns], on=KEYS)
    rivals = set(shared["system"][shared["text_x"] != shared["text_y"]])
    if not rivals:
        return run
    names = {}
    for system in rivals:
        names[system] = f"{system} ({run.folder.name if run.folder else run_name})"
        if names[system] in earlier.manifest["systems"]:
            names[system] = f"{system} ({run_name})"
    systems = {names.get(system, system): traits for system, traits in run.manifest["systems"].items()}
    frames = {name: getattr(run, name).replace({"system": names}) for name in _PER_SYSTEM}
    stored = [s | {"system": names.get(s["system"], s["system"])} for s in run.manifest.get("stored", [])]
    return replace(run, manifest=run.manifest | {"systems": systems, "stored": stored}, **frames)


def _join(a: Run, b: Run) -> Run:
    a, b = _without_superseded(a, b), _without_superseded(b, a)
    frames = {name: _stack([getattr(a, name), getattr(b, name)], KEYS) for name in _PER_SYSTEM}
    manifest = _join_manifests(a.manifest, b.manifest)
    if REPAIRED in frames["scores"]:
        frames["scores"][REPAIRED] = frames["scores"][REPAIRED].fillna(0).astype(int)
    # A corpus's depths are those of the run whose parser the manifest names.
    named = [
        run.sentences[run.sentences["corpus"] == corpus]
        for corpus, record in manifest["corpora"].items()
        for run in (a, b)
        if corpus in run.manifest["corpora"] and run.manifest["corpora"][corpus]["parser"] == record["parser"]
    ]
    return Run(manifest, _stack(named, ["corpus", "id"]), **frames)


def _without_superseded(run: Run, other: Run) -> Run:
    """Where a stored run of a system was made again with the same outputs, the fresh one stands, with its times."""
    fresh = set(_cells(other.scores).unique()) - set(map(_cell_of, other.manifest.get("stored", [])))
    sources = run.manifest.get("stored", [])
    if not (superseded := fresh.intersection(map(_cell_of, sources))):
        return run
    frames = {
        name: (frame := getattr(run, name))[~_cells(frame).isin(superseded)] for name in ("outputs", "scores")
    }
    manifest = run.manifest | {"stored": [source for source in sources if _cell_of(source) not in superseded]}
    return replace(run, manifest=manifest, **frames)


def _cells(frame: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(frame[_CELL])


def _cell_of(source: dict[str, Any]) -> tuple:
    return tuple(source[key] for key in _CELL)


def _stack(frames: list[pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)] or frames
    return pd.concat(filled).drop_duplicates(keys).reset_index(drop=True)


def _join_manifests(a: dict[str, Any], b: dict[str, Any]) -> dict[str, Any]:
    corpora = dict(a["corpora"])
    for corpus, record in b["corpora"].items():
        corpora[corpus] = _join_records(corpora.get(corpus, record), record)
    layouts = [manifest["experiment"].get("metrics") for manifest in (a, b)]
    versions = dict.fromkeys(
        v for manifest in (a, b) for v in manifest["libraries"]["compsuite"].split(" and ")
    )
    names = dict.fromkeys(manifest["experiment"]["name"] for manifest in (a, b))
    return a | {
        "experiment": {
            "timeout": max(manifest["experiment"].get("timeout") or 0 for manifest in (a, b)),
            "name": " + ".join(names),
            "metrics": list(dict.fromkeys(layouts[0] + layouts[1])) if all(layouts) else [],
        },
        "corpora": corpora,
        "systems": a["systems"] | b["systems"],
        "stored": [*a.get("stored", []), *b.get("stored", [])],
        "metrics": a["metrics"] | b["metrics"],
        "libraries": a["libraries"] | {"compsuite": " and ".join(versions)},
        "mixed_hardware": a.get("mixed_hardware") or a["hardware"] != b["hardware"],
    }


def _join_records(a: dict[str, Any], b: dict[str, Any]) -> dict[str, Any]:
    parsed = max(a, b, key=lambda record: (_parsed_here(record), bool(record["parser"])))
    return a | {
        "hashes": a["hashes"] | b["hashes"],
        "train_corpus": (b if "train" in b["hashes"] else a)["train_corpus"],
        "parser": parsed["parser"],
        "stored_depths": parsed.get("stored_depths", False),
        "skipped": a.get("skipped", [])
        + [row for row in b.get("skipped", []) if row not in a.get("skipped", [])],
        "notes": list(dict.fromkeys([*a["notes"], *b["notes"]])),
    }
