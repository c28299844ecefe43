"""Time each command and its Python function, on a small and a large input.

Each runs in a new process with empty caches, so a time includes starting Python. Set COMPSUITE_MIRROR, so that no
download is timed. `--against COMMIT` also times that commit's commands, in turns with this checkout's.
"""

import random
import shutil
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import compsuite
from benchmarks import harness
from benchmarks.harness import ROOT


class Task(NamedTuple):
    """A command and the same call in Python. In both, `{size}` stands for the number of sentences."""

    command: str
    python: str = ""
    stdin: str = ""

    @property
    def has_size(self) -> bool:
        return "{size}" in self.command + self.stdin


TASKS = {
    "help": Task("--help"),
    "list": Task("list systems"),
    "demo": Task("run", "run()"),
    "baselines": Task("baselines --corpus google --budget free", "baselines('google', 'free')"),
    "check": Task("check lead", "check('lead')"),
    "run": Task(
        "run --corpus {size}.tsv --system lead --parser none",
        "run(corpora='{size}.tsv', systems='lead', parser='none')",
    ),
    "score": Task(
        "score {size}.txt --corpus {size}.tsv --parser none",
        "score('{size}.tsv', ['{size}.txt'], parser='none')",
    ),
    "report": Task(
        "report {size}-run --baseline lead --intervals",
        "report('{size}-run', baseline='lead', intervals=True)",
    ),
    "export": Task(
        "export corpus --corpus {size}.tsv --out exported", "export_corpus('{size}.tsv', out='exported')"
    ),
    "train": Task("train td-lambda --corpus {size} --out model", "train('td-lambda', '{size}', 'model')"),
    "compress": Task("compress", "compress_lines(open('{size}-raw.txt'))", stdin="{size}-raw.txt"),
}
ALL = list(TASKS)


def write_inputs(folder: Path, size: int, with_run: bool) -> None:
    """Write a corpus, outputs and raw text. They are demo sentences, each with a word changed so that none repeats."""
    examples = random.Random(0).choices(compsuite.load_corpus("demo", "train"), k=size)
    sources = [[*e.sentence.words[:-2], f"w{n}", "."] for n, e in enumerate(examples)]
    references = [
        [word for word, kept in zip(words, example.references[0]) if kept]
        for words, example in zip(sources, examples)
    ]
    pairs = pd.DataFrame({"source": map(" ".join, sources), "reference": map(" ".join, references)})
    (folder / str(size)).mkdir()
    pairs.to_csv(folder / f"{size}.tsv", sep="\t", index=False)
    pairs[10:].to_csv(folder / str(size) / "train.tsv", sep="\t", index=False)
    pairs[:10].to_csv(folder / str(size) / "test.tsv", sep="\t", index=False)
    (folder / f"{size}.txt").write_text("".join(" ".join(s[:6]) + "\n" for s in sources), encoding="utf-8")
    (folder / f"{size}-raw.txt").write_text(
        "".join(f"{text}\n" for text in pairs["source"]), encoding="utf-8"
    )
    if with_run:
        corpus, out = folder / f"{size}.tsv", folder / f"{size}-run"
        compsuite.run(corpora=corpus, systems=["lead", "random"], parser="none", cache=False, out=out)


def seconds(task: Task, size: int, inputs: Path, code: Path, in_python: bool) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(inputs, Path(scratch, "inputs"))
        call = f"compsuite.{task.python.format(size=size)}"
        # An iterator does its work only as it is read.
        program = f"import compsuite; list({call})" if task.stdin else f"import compsuite; {call}"
        arguments = (
            ["-c", program] if in_python else ["-m", "compsuite", *task.command.format(size=size).split()]
        )
        given = (folder / task.stdin.format(size=size)).read_text(encoding="utf-8") if task.stdin else ""
        return harness.python_seconds(arguments, folder, code, given)


def main(
    task: list[str] = ALL, small: int = 100, large: int = 10_000, repeats: int = 1, against: str = ""
) -> None:
    rows = {}
    with ExitStack() as stack:
        inputs = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        earlier = stack.enter_context(harness.checkout(against)) if against else None
        for size in (small, large):
            write_inputs(inputs, size, with_run="report" in task)
        for name in task:
            own = TASKS[name]
            for size in (small, large) if own.has_size else (0,):
                ways = {"command": partial(seconds, own, size, inputs, ROOT, False)}
                if own.python:
                    ways["Python"] = partial(seconds, own, size, inputs, ROOT, True)
                if earlier:
                    ways[against] = partial(seconds, own, size, inputs, earlier, False)
                rows[name, size or ""] = harness.medians(ways, repeats)
    print(pd.DataFrame.from_dict(rows, orient="index").round(2).to_string(na_rep=""))


if __name__ == "__main__":
    harness.run(main)
