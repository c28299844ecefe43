"""How often `compress`, as it comes, gives an output that is untrue, misleading or no sentence.

    python -m benchmarks.faithfulness [--part genres-test]

The lines in `meaning/` are model-written, and `labels.tsv` there is model-labelled. The guards were tuned on `dev`,
`held-out` and `genres-dev`. An output with no label yet is added to `labels.tsv` in a shuffled order, with no budget or
warning, and the script stops. Fill in 1 or 0 under `sentence` (a well-formed title counts) and `true` (true and not
misleading), and run it again. It exits 1 if a target is missed.
"""

import argparse
import csv
import sys
from pathlib import Path

import pandas as pd

from compsuite import Pair, Sentence, compress_lines
from compsuite.tokens.treebank import locate_tokens

FOLDER = Path(__file__).with_name("meaning")
BUDGETS = ("free", "rate=0.7", "chars=60")
MOST_DAMAGED, MOST_KEPT_OF_NEWS = 3, 85


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.tsv", sep="\t", quoting=csv.QUOTE_NONE)


def outputs(sources: pd.DataFrame, budget: str) -> pd.DataFrame:
    lines = list(compress_lines(list(sources["source"]), budget))
    return sources.assign(
        budget=budget,
        output=[line.text for line in lines],
        failed=[bool(line.error) for line in lines],
        warned=[bool(line.warnings) for line in lines],
    )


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


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "--part", choices=["dev", "held-out", "genres-dev", "genres-test"], default="genres-test"
    )
    sources = read(options.parse_args().part)
    rows = labelled(pd.concat([outputs(sources, budget) for budget in BUDGETS], ignore_index=True))
    table, by_kind = (
        rows.groupby(keys, sort=False)[list(rows)].apply(figures) for keys in (["budget"], ["budget", "kind"])
    )
    print(table.round(1).to_string(), by_kind.round(1).to_string(), sep="\n\n")
    is_long = by_kind.at[("free", "news"), "% characters"] > MOST_KEPT_OF_NEWS
    sys.exit(bool(is_long or (table["% of outputs"] > MOST_DAMAGED).any()))


if __name__ == "__main__":
    main()
