"""`compsuite.load_corpus` and `compsuite.export_corpus`: a corpus as examples, and as files."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.api import out_files
from compsuite.api.keywords import takes_settings
from compsuite.core.budget import BudgetRule
from compsuite.core.errors import CompsuiteError, unknown
from compsuite.core.files import StrPath
from compsuite.core.sentence import Example, Output
from compsuite.matrix.data import Dataset, open_dataset
from compsuite.matrix.data.record import skipped_lines
from compsuite.matrix.experiment_values import validate
from compsuite.systems.plugins import load_plugins

SPLITS = ("train", "dev", "test")


@takes_settings("export-corpus")
def load_corpus(name_or_path: StrPath | pd.DataFrame, split: str = "test", **settings: Any) -> list[Example]:
    """Give a split's examples, in the order in which `score` expects outputs.

    They have a parse only if the corpus comes with one.
    """
    return _open(name_or_path, split, settings).split(split)


def _open(corpus: StrPath | pd.DataFrame, split: str, settings: dict[str, Any]) -> Dataset:
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    experiment = validate(settings)
    load_plugins(experiment.plugins)
    dataset = open_dataset(corpus, experiment, split)
    if not dataset.split(split):
        raise CompsuiteError(f"{dataset.label} has no {split} split; choose another")
    if skipped := skipped_lines(dataset):
        lines = ", ".join(str(row.line) for row in skipped[:20]) + (", …" if len(skipped) > 20 else "")
        print(f"Skipped {len(skipped):,} row(s) of {skipped[0].file}, at line(s) {lines}", file=sys.stderr)
    return dataset


@takes_settings("export-corpus")
def export_corpus(
    corpus: StrPath | pd.DataFrame,
    out: StrPath,
    split: str = "test",
    *,
    budget: str = "gold",
    **settings: Any,
) -> list[Path]:
    """Write a split for another program to read, and give the paths of the files.

    `lengths.txt` has the token count that `budget` gives each sentence, or under a ceiling the most that it allows.
    """
    if (rule := BudgetRule.parse(budget)).kind == "free" or rule.in_characters:
        raise CompsuiteError(f"{budget} sets no token counts; give another budget, such as gold")
    folder, dataset = Path(out).expanduser(), _open(corpus, split, settings)
    lengths = [limits.max_tokens for limits in dataset.limits(budget)]
    files = {
        folder / name: "".join(f"{line}\n" for line in lines).encode()
        for name, lines in _lines(dataset.split(split), lengths, split).items()
    }
    if isinstance(corpus, str | os.PathLike) and Path(corpus).expanduser().resolve() == folder.resolve():
        raise CompsuiteError(f"{out} is the corpus itself, or would take its name; choose another --out")
    out_files.check_out(folder, [], folder=True)
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise CompsuiteError(f"{path} exists, and is left as it is; remove it, or choose another --out")
    out_files.write(files, [])
    return list(files)


def _lines(examples: Sequence[Example], lengths: Sequence[int], split: str) -> dict[str, list[str]]:
    files = {"sources.txt": [" ".join(example.sentence.words) for example in examples]}
    most = max(len(example.references) for example in examples)
    for place in range(most):
        files[f"references.{place + 1}.txt" if most > 1 else "references.txt"] = [
            _text(e.targets[place]) if place < len(e.references) else "" for e in examples
        ]
    files["lengths.txt"] = list(map(str, lengths))
    files[f"{split}.jsonl"] = [
        json.dumps(record, ensure_ascii=False) for record in map(_record, examples, lengths)
    ]
    return files


def _text(reference: Output) -> str:
    return reference.text or " ".join(reference.words)


def _record(example: Example, length: int) -> dict[str, Any]:
    sentence, masks = example.sentence, [list(map(int, mask)) for mask in example.references]
    record = {"id": example.id, "source": sentence.words, "references": masks, "length": length}
    if example.written:
        record |= {"references": list(map(_text, example.written)), "nearest_deletions": masks}
    return record | ({"document": sentence.document.id} if sentence.document else {})
