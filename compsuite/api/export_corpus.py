"""`compsuite.load_corpus` and `compsuite.export_corpus`: a corpus as examples, and as files."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from compsuite.core.errors import CompsuiteError, refusing_bad_paths, unknown
from compsuite.core.files import replacing
from compsuite.core.sentence import Example
from compsuite.matrix.data import Dataset, require_files_for_choices
from compsuite.matrix.experiment import validate
from compsuite.matrix.workers.messages import StrPath
from compsuite.systems.plugins import load_plugins
from compsuite.tokens.parsing import NO_PARSER, Parser

SPLITS = ("train", "dev", "test")


@refusing_bad_paths()
def load_corpus(
    name_or_path: StrPath | pd.DataFrame,
    split: str = "test",
    *,
    source_column: str | None = None,
    reference_column: Sequence[str] | str | None = None,
    skip_bad: bool = False,
    plugins: Sequence[StrPath] = (),
) -> list[Example]:
    """A split's examples, in the order that `score` expects outputs in. They are parsed only if the corpus is."""
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    load_plugins(plugins)
    reading = {"source_column": source_column, "reference_column": reference_column, "skip_bad": skip_bad}
    choices = validate({"name": "load", "systems": ["copy"]} | reading).choices
    dataset = Dataset(name_or_path, Parser(NO_PARSER), choices=choices)
    require_files_for_choices([dataset])
    if not (examples := dataset.split(split)):
        raise CompsuiteError(f"{dataset.label} has no {split} split; choose another")
    if skipped := dataset.skipped():
        lines = ", ".join(str(row["line"]) for row in skipped[:20]) + ", …" * (len(skipped) > 20)
        print(f"Skipped {len(skipped):,} row(s) of {skipped[0]['file']}, at line(s) {lines}", file=sys.stderr)
    return examples


@refusing_bad_paths()
def export_corpus(
    corpus: StrPath | pd.DataFrame, out: StrPath, split: str = "test", **reading: Any
) -> list[Path]:
    """Write a split for another program to read, and give the files. The other keywords are `load_corpus`'s."""
    folder = Path(out).expanduser()
    files = {
        folder / name: "".join(f"{line}\n" for line in lines).encode()
        for name, lines in _lines(load_corpus(corpus, split, **reading), split).items()
    }
    if isinstance(corpus, str | os.PathLike) and Path(corpus).expanduser().resolve() == folder.resolve():
        raise CompsuiteError(f"{out} is the corpus itself; choose another --out")
    if folder.is_file():
        raise CompsuiteError(f"{out} is a file; give --out a folder")
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise CompsuiteError(f"{path} exists, and is left as it is; remove it, or choose another --out")
    for path, content in files.items():
        with replacing(path) as new:
            new.write_bytes(content)
    return list(files)


def _lines(examples: Sequence[Example], split: str) -> dict[str, list[str]]:
    files = {"sources.txt": [" ".join(example.sentence.words) for example in examples]}
    most = max(len(example.references) for example in examples)
    for place in range(most):
        files[f"references.{place + 1}.txt" if most > 1 else "references.txt"] = [
            " ".join(e.sentence.kept(e.references[place])) if place < len(e.references) else ""
            for e in examples
        ]
    files["lengths.txt"] = [str(example.gold_length) for example in examples]
    files[f"{split}.jsonl"] = [json.dumps(_record(example), ensure_ascii=False) for example in examples]
    return files


def _record(example: Example) -> dict[str, Any]:
    sentence, masks = example.sentence, [list(map(int, mask)) for mask in example.references]
    record = {"id": example.id, "source": sentence.words, "references": masks, "length": example.gold_length}
    return record | ({"document": sentence.document.id} if sentence.document else {})
