"""How often `compress` gives a sentence that is true to its source, in this checkout and in an earlier commit.

    python -m benchmarks.faithfulness COMMIT [--part held-out] [--entailment]

The sentences in `meaning/` are model-written, and `labels.tsv` there is model-labelled. An output with no label yet is
added to that file in a shuffled order, with nothing to say what made it, and the script stops. Fill in 1 or 0 under
`sentence` and `true`, and run it again. It exits 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from benchmarks.common import ROOT, checkout
from compsuite import Pair, Sentence
from compsuite.metrics.selection import open_metrics
from compsuite.tokens.treebank import locate_tokens

FOLDER = Path(__file__).with_name("meaning")
BUDGETS = ("free", "rate=0.7", "chars=60")
LEAST_GOOD, MOST_RATE, MOST_SILENT = 80, 85, 10


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.tsv", sep="\t", quoting=csv.QUOTE_NONE)


def outputs(code: Path, sources: pd.DataFrame, budget: str) -> pd.DataFrame:
    command = [sys.executable, "-m", "compsuite", "compress", "--json", "--budget", budget]
    text, environment = "\n".join(sources["source"]), os.environ | {"PYTHONPATH": str(code)}
    said = subprocess.run(
        command, cwd=code, env=environment, input=text, capture_output=True, encoding="utf-8"
    ).stdout
    lines = list(map(json.loads, said.splitlines()))
    warned = [bool(line.get("warnings") or line["error"]) for line in lines]
    return sources.assign(budget=budget, output=[line["text"] for line in lines], warned=warned)


def labelled(rows: pd.DataFrame) -> pd.DataFrame:
    """An output that is its source needs no label."""
    labels, key = read("labels"), ["source", "output"]
    rows = rows.merge(labels, how="left", on=key)
    rows.loc[rows["output"] == rows["source"], ["sentence", "true"]] = 1
    if len(new := rows[rows["true"].isna()][key].drop_duplicates()):
        sheet = pd.concat([labels, new.sample(frac=1, random_state=0)]).drop_duplicates(key)
        sheet.convert_dtypes().to_csv(FOLDER / "labels.tsv", sep="\t", index=False, quoting=csv.QUOTE_NONE)
        sys.exit(f"{len(new)} outputs in {FOLDER / 'labels.tsv'} need labels")
    return rows


def pair(source: str, output: str) -> Pair:
    words, kept = (tuple(token.text for token in locate_tokens(text)) for text in (source, output))
    return Pair(Sentence(words), kept, words, None, (True,) * len(words))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("commit")
    options.add_argument("--part", choices=["dev", "held-out"], default="held-out")
    options.add_argument("--entailment", action="store_true")
    arguments = options.parse_args()
    with checkout(arguments.commit) as earlier:
        versions = {arguments.commit: earlier, "this checkout": ROOT}
        made = [
            outputs(code, read(arguments.part), b).assign(version=v)
            for v, code in versions.items()
            for b in BUDGETS
        ]
    rows = labelled(pd.concat(made, ignore_index=True))
    figures = {
        "a true sentence": 100 * rows["sentence"] * rows["true"],
        "changed, no warning": 100 * ((rows["true"] == 0) & ~rows["warned"]),
        "warned": 100 * rows["warned"],
        "unchanged": 100 * (rows["output"] == rows["source"]),
        "character rate": 100 * rows["output"].str.len() / rows["source"].str.len(),
    }
    if arguments.entailment:
        judge = open_metrics(["entailment"])["entailment"].score
        figures["entailment"] = judge(list(map(pair, rows["source"], rows["output"])))
    table = pd.DataFrame(figures).astype(float).groupby([rows["version"], rows["budget"]], sort=False).mean()
    print(table.round(1).to_string())
    by_kind = pd.DataFrame(figures)[(rows["version"] == "this checkout") & (rows["budget"] == "free")]
    print(by_kind.astype(float).groupby(rows["kind"]).mean().round(1).to_string())
    own = table.loc["this checkout"]
    good = own.at["free", "a true sentence"] >= LEAST_GOOD and own.at["free", "character rate"] <= MOST_RATE
    sys.exit(not good or bool((own["changed, no warning"][list(BUDGETS[1:])] > MOST_SILENT).any()))


if __name__ == "__main__":
    main()
