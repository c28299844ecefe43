"""Run folders of earlier formats, as today's. What is written here about built-in names was true of those releases."""

import re
from collections.abc import Iterator
from itertools import compress
from typing import Any

import pandas as pd

from compsuite.results.manifest import UNKNOWN, UNTRAINED, Training
from compsuite.results.summary import ROW

Stored = dict[str, Any]
_METRICS = re.compile(
    r"ngram\d_f1(_set)?|token_f1(_micro|_membership)?|rouge[12L]_(f|r|r_trunc)|delta_c(_abs|_char)?|rate|exact|seconds"
)
_TAKEN_SINCE = (
    "objective gap nodes bound bound_gap refuted repaired rouge1_r_75 rouge2_r_75 rougeL_r_75".split()
)
_LEARNERS = """clarke-lapata td-lambda td-lambda-exact mcdonald thadani filippova-altun tagger tagger-ilp bilstm
    bilstm-dep attn base hisan slahan transformer-ilp""".split()
_CAME_TRAINED = {"compact": "google", "llmlingua-2": "MeetingBank", "copy": "none", "oracle-tree": "none"}


def from_format_1(old: Stored, frames: dict[str, pd.DataFrame]) -> tuple[Stored, dict]:
    """Convert a manifest and its tables. Format 1 had an entry for each system, and no origin or training data."""
    experiment, sentences = old["experiment"], frames["sentences"]
    metrics = {name: _metric(name, record) for name, record in old["metrics"].items()}
    renamed = {
        name: f"{name} (plug-in)" for name in _TAKEN_SINCE if metrics.get(name, {}).get("kind") == "plug-in"
    }
    texts = [
        [" ".join(compress(words, mask)) for mask in masks]
        for words, masks in zip(sentences["words"], sentences["references"])
    ]
    manifest = {
        "name": experiment["name"],
        "version": old["libraries"]["compsuite"],
        "created": old["created"],
        "settings": experiment,
        "columns": [renamed.get(name, name) for name in experiment.get("metrics") or ()],
        "timeout": experiment.get("timeout"),
        "corpora": {name: _corpus(record) for name, record in old["corpora"].items()},
        "rows": list(_rows(old, frames["scores"])),
        "metrics": {renamed.get(name, name): record for name, record in metrics.items()},
        "inputs": old.get("inputs", []),
        "inputs_from_folder": old.get("inputs_from_folder", []),
        "libraries": old["libraries"],
        "hardware": None if old.get("mixed_hardware") else old["hardware"],
        "outputs_from_cache": old.get("outputs_from_cache", 0),
    }
    # Some folders of format 1 say only whether a problem was called infeasible, and not how many.
    infeasible = frames["outputs"]["infeasible"].fillna(frames["outputs"]["relaxed"].astype(int)).astype(int)
    return manifest, frames | {
        "sentences": sentences.assign(reference_texts=texts),
        "outputs": frames["outputs"].assign(infeasible=infeasible),
        "scores": frames["scores"].rename(columns=renamed),
    }


def _corpus(old: Stored) -> Stored:
    split, _, limit = old["split"].partition(",")
    scored = old["hashes"]["test" if split == "test" else "scored dev"]
    return old | {"split": split, "limited": bool(limit), "hash": scored}


def _metric(name: str, old: Stored) -> Stored:
    kind = "built-in" if _METRICS.fullmatch(name) else "model" if "model" in old else "plug-in"
    needs_mask = name in ("token_f1", "token_f1_micro")
    return old | {
        "kind": "solver" if old.get("of_solver") else kind,
        "identity": old.get("model"),
        "needs_mask": needs_mask,
    }


def _rows(old: Stored, scores: pd.DataFrame) -> Iterator[Stored]:
    sources = {(s["corpus"], s["budget"], s["system"]): s for s in old.get("stored", [])}
    order = list(old["systems"])
    keys = scores[ROW].drop_duplicates().itertuples(index=False)
    for corpus, budget, name in sorted(keys, key=lambda key: order.index(key.system)):
        row = old["systems"][name] | {"corpus": corpus, "budget": budget, "name": name}
        if source := sources.get((corpus, budget, name)):
            origin = "authors" if "files" in source else "stored"
            learned = source.get("train_corpus"), source.get("hashes", {}).get("train")
            training = (
                Training(data="google-full") if "files" in source else _training(name, budget, *learned)
            )
            yield row | source | {"origin": origin, "training": training, "provenance": source}
        elif row["threads"] is None:
            yield row | {"origin": "scored"}
        else:
            record = old["corpora"][corpus]
            training = _training(name, budget, record["train_corpus"], record["hashes"].get("train"))
            # A saved model or a given seed ran once, and was called deterministic for that.
            fixed = row["deterministic"] and not re.search("[:,](model|seed)=", name)
            yield row | {"origin": "run", "training": training, "deterministic": fixed}


def _training(system: str, budget: str, corpus: str | None, hash: str | None) -> Training:
    name = re.split("[:@]", system)[0]
    if re.search("[:,](model|start|weights|classifier)=", system):
        return UNKNOWN
    if name in ("lead", "random") and budget != "free":
        return UNTRAINED
    if corpus and name in ("lead", "random", *_LEARNERS):
        return Training(data=corpus, hash=hash)
    return Training(data=_CAME_TRAINED[name]) if name in _CAME_TRAINED else UNKNOWN
