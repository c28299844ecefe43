"""Score the stored baselines for grammar, into the two tables in docs/tables/ that the results page reads.

    python -m release.stored_grammar [CORPUS ...]

grammar.csv has each system's first seed: on whole test sets under `gold`, and on a sample of the headline sets.
grammar_claims.csv has the paired tests, over all seeds. It needs the transformers extra and the parsers. A row is kept
if its outputs and its models are unchanged, so an interrupted run goes on where it stopped.
"""

import argparse
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import compsuite
from compsuite.core.answer import Answer
from compsuite.metrics.definitions import Metric
from compsuite.metrics.scorer import Scorer
from compsuite.metrics.selection import open_metrics
from compsuite.tokens.outputs import resolve
from compsuite.tokens.parsing import Parser
from release import results_page
from release.results_page import (
    GRAMMAR,
    GRAMMAR_CLAIMS,
    HEADLINES,
    ON_HEADLINES,
    REFERENCE,
    all_outputs_key,
    first_texts,
    outputs_key,
)

BOTH, HEADLINE_SENTENCES = ["grammar", "relation_f1"], 200
# The judge learned from references of `bnc`, and knows no Portuguese.
METRICS = {"nw": BOTH, "google": BOTH, "broadcast": BOTH, "bnc": BOTH[1:], "g1": BOTH[1:]}
METRICS |= dict.fromkeys(HEADLINES, BOTH[:1])
# By corpus, the systems that are meant to be more grammatical, each with the one that lacks only that.
CLAIMS = {
    "nw": {
        "clarke-lapata": "clarke-lapata:constraints=false",
        "mcdonald:constraints=true": "mcdonald",
        "tagger-ilp": "tagger",
    },
    "google": {"tagger-ilp": "tagger", "tagger-ilp@210k": "tagger@210k"},
}
CsvRow = dict[Any, Any]


def still_true(table: Path, labels: CsvRow) -> list[CsvRow]:
    """The table's rows that have these labels."""
    rows = results_page.read_table(table).to_dict("records") if table.exists() else []
    return [row for row in rows if labels.items() <= row.items()]


def _signature(metrics: Mapping[str, Metric]) -> str:
    return "; ".join(str(metric.model) for metric in metrics.values())


def _is_shown(corpus: str, system: str) -> bool:
    """`annotator` is the references, which have their own row."""
    return system in ON_HEADLINES or "/" in system if corpus in HEADLINES else system != "annotator"


def scores(corpus: str, metrics: Mapping[str, Metric]) -> Iterator[CsvRow]:
    examples = compsuite.load_corpus(corpus)
    count = HEADLINE_SENTENCES if corpus in HEADLINES else len(examples)
    places = np.linspace(0, len(examples) - 1, count).round().astype(int).tolist()
    texts = {
        (budget, name): own
        for budget in HEADLINES.get(corpus, ["gold"])
        for name, own in first_texts(corpus, budget).items()
        if _is_shown(corpus, name)
    }
    hashes = {key: outputs_key(own) for key, own in texts.items()} | {("", REFERENCE): outputs_key([])}
    labels = {
        (budget, name): {"corpus": corpus, "budget": budget, "system": name, "sentences": count}
        | {"outputs": outputs, "models": _signature(metrics)}
        for (budget, name), outputs in hashes.items()
    }
    rows = {key: row for key, own in labels.items() for row in still_true(GRAMMAR, own)}
    if missing := [key for key in labels if key not in rows]:
        answers = [
            [
                Answer(
                    resolve(texts[key][at], examples[at].sentence)
                    if key in texts
                    else examples[at].targets[0]
                )
                for at in places
            ]
            for key in missing
        ]
        scorer = Scorer(metrics=metrics)
        values = scorer.score_corpus([examples[at] for at in places], answers)
        assert not scorer.problems, scorer.problems
        for key, own in zip(missing, values):
            errors = {f"{name}:error": sd / count**0.5 for name, sd in zip(metrics, own.std(0, ddof=1))}
            rows[key] = labels[key] | dict(zip(metrics, own.mean(0))) | errors
    return (rows[key] for key in labels)


def claims(corpus: str, metrics: Mapping[str, Metric]) -> Iterator[CsvRow]:
    for winner, loser in CLAIMS.get(corpus, {}).items():
        labels = {"corpus": corpus, "winner": winner, "loser": loser, "models": _signature(metrics)}
        labels["outputs"] = all_outputs_key(corpus, "gold", [winner, loser])
        yield from still_true(GRAMMAR_CLAIMS, labels) or [labels | _tested(corpus, winner, loser)]


def _tested(corpus: str, winner: str, loser: str) -> CsvRow:
    run = compsuite.baselines(corpus, "gold", systems=[loser, winner], metrics=BOTH)
    sheet = compsuite.report(run, format="csv", baseline=loser, metrics=BOTH, slices=["all"])
    [found] = pd.read_csv(io.StringIO(sheet)).query("table == 'differences'").to_dict("records")
    return {column: found[column] for name in BOTH for column in (name, f"{name}:p")}


def _replace(table: Path, corpus: str, rows: Sequence[CsvRow]) -> None:
    others = [row for row in still_true(table, {}) if row["corpus"] != corpus]
    ordered = sorted([*others, *rows], key=lambda row: list(METRICS).index(row["corpus"]))
    pd.DataFrame(ordered).to_csv(table, index=False, float_format="%.6g", lineterminator="\n")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("corpora", nargs="*", default=list(METRICS), metavar="CORPUS")
    for corpus in options.parse_args().corpora:
        language = compsuite.load_corpus(corpus)[0].sentence.language
        opened = open_metrics(METRICS[corpus], parsers={language: Parser(language=language)})
        metrics = {name: opened[name] for name in METRICS[corpus]}
        _replace(GRAMMAR, corpus, list(scores(corpus, metrics)))
        if corpus in CLAIMS:
            _replace(GRAMMAR_CLAIMS, corpus, list(claims(corpus, metrics)))
    results_page.main()


if __name__ == "__main__":
    main()
