"""How often `compress`, as it comes, gives an output that is untrue, misleading or no sentence.

    python -m benchmarks.faithfulness [--part genres-test|google-dev]

The lines in `meaning/` are model-written. The guards were tuned on `dev`, `held-out` and `genres-dev`, and on training
sentences of `google`, and mended for faults that `genres-test` showed. `google-dev` is 200 dev sentences of `google`,
drawn with a fixed seed.

`meaning/labels.tsv` is model-labelled. It names each source and output by a hash, and so holds no corpus text. If some
outputs have no label, the script prints them in a shuffled order, with no budget or warning, and stops. Add a row for
each, with 1 or 0 under `sentence` (a well-formed title counts) and `true` (true and not misleading), and run it again.
It exits 1 if a target is missed.
"""

import argparse
import csv
import hashlib
import random
import sys
from pathlib import Path

import pandas as pd

from compsuite import Pair, Sentence, compress_lines
from compsuite.corpora.google import DEV_ROWS, evaluation_pairs
from compsuite.tokens.treebank import locate_tokens

FOLDER = Path(__file__).with_name("meaning")
BUDGETS = ("free", "rate=0.7", "chars=60")
MOST_DAMAGED, MOST_KEPT_OF_NEWS = 3, 85
GOOGLE_SAMPLE, GOOGLE_SEED, GOOGLE_BUDGET = 200, 0, "rate=0.7"
GOOGLE_MOST_DAMAGED, GOOGLE_LEAST_ANSWERED = 5, 40


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.tsv", sep="\t", quoting=csv.QUOTE_NONE)


def google_dev() -> pd.DataFrame:
    """Return the second sample. Faults that the first one showed were mended, so it is left out."""
    sources, draws = [source for _, source, _ in evaluation_pairs()[DEV_ROWS]], random.Random(GOOGLE_SEED)
    first = set(draws.sample(sources, GOOGLE_SAMPLE))
    others = [source for source in dict.fromkeys(sources) if source not in first]
    return pd.DataFrame({"kind": "news", "source": draws.sample(others, GOOGLE_SAMPLE)})


def outputs(sources: pd.DataFrame, budget: str) -> pd.DataFrame:
    lines = list(compress_lines(list(sources["source"]), budget))
    return sources.assign(
        budget=budget,
        output=[line.text for line in lines],
        failed=[bool(line.error) for line in lines],
        warned=[bool(line.warnings) for line in lines],
    )


def label_key(source: str, output: str) -> str:
    return hashlib.sha256(f"{source}\t{output}".encode()).hexdigest()[:16]


def labelled(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the labels to rows of sources and outputs. An output that is its source needs none."""
    rows = rows.assign(key=list(map(label_key, rows["source"], rows["output"])))
    rows = rows.merge(read("labels"), how="left", on="key")
    rows.loc[rows["output"] == rows["source"], ["sentence", "true"]] = 1
    if len(new := rows[rows["true"].isna()][["key", "source", "output"]].drop_duplicates()):
        new.sample(frac=1, random_state=0).to_csv(sys.stdout, sep="\t", index=False, quoting=csv.QUOTE_NONE)
        sys.exit(f"these {len(new)} outputs need labels in {FOLDER / 'labels.tsv'}")
    return rows


def pair(source: str, output: str) -> Pair:
    words, kept = (tuple(token.text for token in locate_tokens(text)) for text in (source, output))
    return Pair(Sentence(words), kept, words, None, (True,) * len(words))


def figures(rows: pd.DataFrame) -> pd.Series:
    """Counts of lines, and then percentages. A line that fails has no output."""
    shortened = rows["output"] != rows["source"]
    damaged = (rows["sentence"] * rows["true"] == 0).sum()
    return pd.Series(
        {
            "failed": rows["failed"].sum(),
            "left whole": (~shortened & ~rows["failed"]).sum(),
            "shortened": shortened.sum(),
            "warned": rows["warned"].sum(),
            "damaged": damaged,
            "% of outputs": 100 * damaged / max(1, (~rows["failed"]).sum()),
            "% characters": 100 * rows["output"].str.len().sum() / rows["source"].str.len().sum(),
        }
    )


def google_meets_targets() -> bool:
    found = figures(labelled(outputs(google_dev(), GOOGLE_BUDGET)))
    print(found.round(1).to_string())
    answered = 100 * (1 - found["failed"] / GOOGLE_SAMPLE)
    return bool(answered >= GOOGLE_LEAST_ANSWERED and found["% of outputs"] <= GOOGLE_MOST_DAMAGED)


def lines_meet_targets(sources: pd.DataFrame) -> bool:
    rows = labelled(pd.concat([outputs(sources, budget) for budget in BUDGETS], ignore_index=True))
    table, by_kind = (
        rows.groupby(keys, sort=False)[list(rows)].apply(figures) for keys in (["budget"], ["budget", "kind"])
    )
    print(table.round(1).to_string(), by_kind.round(1).to_string(), sep="\n\n")
    is_short = by_kind.at[("free", "news"), "% characters"] <= MOST_KEPT_OF_NEWS
    return bool(is_short and (table["% of outputs"] <= MOST_DAMAGED).all())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "--part",
        choices=["dev", "held-out", "genres-dev", "genres-test", "google-dev"],
        default="genres-test",
    )
    part = options.parse_args().part
    sys.exit(not (google_meets_targets() if part == "google-dev" else lines_meet_targets(read(part))))


if __name__ == "__main__":
    main()
