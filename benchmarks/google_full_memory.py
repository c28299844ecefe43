"""Peak memory while reading generated `google-full` records, and then while training on them."""

import gzip
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import harness
from benchmarks.memory import peak_gigabytes
from compsuite.corpora.download import RemoteFile
from compsuite.corpora.google_full import GoogleFull, git_blob_id

SHAPES, VOCABULARY, FILES = 500, 200_000, 10


def template(length: int, random: np.random.Generator) -> str:
    """A pretty-printed record of a random tree, with `{0}`, `{1}` and so on in place of its words."""
    words = [{"id": -1, "form": "ROOT", "stem": "ROOT", "tag": "ROOT"}]
    words += [{"id": i, "form": f"<{i}>", "stem": f"<{i}>", "tag": f"T{i % 45}"} for i in range(length)]
    edges = [
        {"parent_id": int(random.integers(i)) if i else -1, "child_id": i, "label": f"r{i % 40}"}
        for i in range(length)
    ]
    nodes = [{"form": word["form"], "word": [word], "gender": 0, "head_word_index": 0} for word in words]
    tree = {"node": nodes, "edge": edges, "entity_mention": []}
    kept = {"edge": edges[: 1 + length * 2 // 5]}
    record = {"graph": tree, "compression": kept, "source_tree": tree, "compression_untransformed": kept}
    braces = {"{": "{{", "}": "}}", "<": "{", ">": "}"}
    return json.dumps(record, indent=2).translate(str.maketrans(braces)) + "\n\n"


def generate(path: Path, count: int, seed: int) -> RemoteFile:
    """A file of sentences of about 28 words, which are drawn by Zipf's law."""
    random = np.random.default_rng(seed)
    lengths = (5 + random.gamma(4, 5.8, SHAPES)).astype(int).tolist()
    shapes = [(length, template(length, random)) for length in lengths]
    with gzip.open(path, "wt", compresslevel=1) as stream:
        for number in range(count):
            length, text = shapes[number % SHAPES]
            ranks = (VOCABULARY ** random.random(length)).astype(int)
            stream.write(text.format(*[f"word{rank}" for rank in ranks.tolist()]))
    return RemoteFile(path.name, git_blob_id(path), git_blob_id)


def main(records: int = 200_000, updates: int = 300) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COMPSUITE_MIRROR"] = os.environ["COMPSUITE_CACHE"] = folder
        corpus = GoogleFull()
        corpus.evaluation_file = generate(Path(folder, "eval.gz"), 2 * corpus.held_out, FILES)
        corpus.training_files = [generate(Path(folder, f"{n}.gz"), records // FILES, n) for n in range(FILES)]
        start = time.process_time()
        train, dev = corpus.train(), corpus.dev()
        seconds = time.process_time() - start
    tokens = sum(len(example.sentence) for example in train)
    print(f"{len(train):,} examples, {tokens:,} tokens, {seconds:.0f} CPU s; peak {peak_gigabytes():.2f} GB")

    from compsuite.neural.lstm.hisan import HiSAN

    training, _ = HiSAN().begin_training(train, dev)
    groups = training.train.groups(training.batch, np.random.default_rng(0))
    costliest = max(groups, key=lambda rows: len(rows) * training.train.lengths[rows].max() ** 2)
    for rows in [*groups[:updates], costliest]:
        training.update(rows, 1e-3)
    print(f"after {updates} batches of hisan and its largest batch: peak {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    harness.run(main)
