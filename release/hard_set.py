"""Make the hard set, and grade it.

    python -m release.hard_set build
    python -m release.hard_set solve --backend native --timeout 40 [--every 1] [--first 0]
    python -m release.hard_set grades

`build` writes the problems from NW, with `thadani`'s scores after training there. Another parser gives other problems,
which then need solving afresh. `solve` adds a row for each run to docs/tables/hard.csv, and stores any better mask or
bound as the best known. `grades` counts those rows by CPU time, which other work on the machine does not distort.
"""

import argparse
import json
import os
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.fitted_systems import trained
from compsuite import Budget, Sentence
from compsuite.corpora.hard import BEST_KNOWN
from compsuite.matrix.data import Dataset
from compsuite.solvers import Problem, solve
from compsuite.solvers.hard import FILE, FORBIDDEN, LEVELS, Hard, hard_problems
from compsuite.solvers.problem import Scores
from compsuite.tokens.parsing import Parser
from release import ROOT

RUNS = ROOT / "docs" / "tables" / "hard.csv"
UNITS, HEADS, LONGEST_STEP, SINGLE_SENTENCES = 16, 8, 15, 10
# Each family's size or weight rises gently up to this level, and then jumps.
GENTLE = 17
STEEP = LEVELS - GENTLE


def joined(sentences: Sequence[Sentence]) -> Sentence:
    starts = np.cumsum([0, *map(len, sentences)]).tolist()
    heads = [head if head < 0 else head + start for s, start in zip(sentences, starts) for head in s.heads]
    own: dict[str, Any] = {
        name: [value for s in sentences for value in getattr(s, name)]
        for name in ("words", "tags", "deps", "entities")
    }
    return Sentence(heads=tuple(heads), **own)


def passage(sentences: Sequence[Sentence], size: float) -> Sentence:
    """Of all runs of two or more sentences that start among the first 15, the one that is nearest to this size."""
    runs = (sentences[first:last] for first in range(15) for last in range(first + 2, first + 30))
    return joined(min(runs, key=lambda run: abs(sum(map(len, run)) - size)))


def scored(system: Any, sentence: Sentence) -> tuple[Scores, Scores, Scores]:
    """Whole scores for tokens, bigrams and arcs. A bigram may not jump far, unless from the start or to the end."""
    problem, (i, j) = system.problem(sentence), np.ogrid[: len(sentence) + 2, : len(sentence) + 2]
    tokens, bigrams, arcs = (
        np.round(UNITS * own).clip(-127, 127) for own in (problem.tokens, problem.bigrams, problem.arcs)
    )
    allowed = (i < j) & ((j - i <= LONGEST_STEP) | (i == 0) | (j == len(sentence) + 1))
    return tokens, np.where(allowed, bigrams, -np.inf), arcs


def best_heads(arcs: Scores, may_be_root: Sequence[int]) -> Scores:
    """Each token may hang only from its best few heads."""
    inner = np.where(np.eye(len(arcs), dtype=bool), -np.inf, arcs)
    inner[0] = inner[:, 0] = -np.inf
    inner[np.argsort(-inner, axis=0, kind="stable").argsort(axis=0) >= HEADS] = -np.inf
    inner[0, np.add(may_be_root, 1)] = arcs[0, np.add(may_be_root, 1)]
    return inner


def limits(system: Any, sentence: Sentence, any_root: bool) -> Problem:
    """Half of the tokens, in 40% of the characters. Without `any_root`, only the sources' roots may be roots."""
    (tokens, bigrams, arcs), n = scored(system, sentence), len(sentence)
    budget = Budget(n // 2, n // 2, int(0.4 * sum(sentence.widths)))
    roots = [token for token, head in enumerate(sentence.heads) if any_root or head < 0]
    return Problem(tokens, bigrams=bigrams, arcs=best_heads(arcs, roots)).within(sentence, budget)


def fusion(system: Any, sentence: Sentence) -> Problem:
    """Half of the tokens of several sentences, in one tree under the first one's root."""
    (tokens, bigrams, arcs), half = scored(system, sentence), len(sentence) // 2
    arcs = best_heads(arcs, [sentence.heads.index(-1)])
    return Problem(tokens, bigrams=bigrams, arcs=arcs, min_length=half, max_length=half)


def article(system: Any, sentence: Sentence, weight: int) -> Problem:
    """30% of the characters. A concept is a content word's stem or a bigram with one, and pays by its mentions."""
    tokens, bigrams, _ = scored(system, sentence)
    stems, mentions = [word.lower()[:5] for word in sentence.words], defaultdict(list)
    is_content = [tag[:2] in ("NN", "VB", "JJ", "CD") for tag in sentence.tags]
    for t, stem in enumerate(stems):
        if is_content[t]:
            mentions[stem].append([t])
        if t and (is_content[t] or is_content[t - 1]):
            mentions[f"{stems[t - 1]} {stem}"].append([t - 1, t])
    concepts = [(weight * min(len(groups), 4), groups) for groups in mentions.values()]
    budget = Budget(0, len(sentence), int(0.3 * sum(sentence.widths)))
    return Problem(tokens, bigrams=bigrams, concepts=concepts).within(sentence, budget)


def made_problems() -> Iterator[tuple[str, Problem]]:
    system, nw = trained("thadani", "nw"), Dataset("nw", Parser())
    test = [example.sentence for example in nw.split("test", parsed=True)]
    texts = sorted(test, key=len)[-SINGLE_SENTENCES:]
    sizes = [*np.linspace(130, 228, GENTLE - SINGLE_SENTENCES), *np.linspace(240, 340, STEEP)]
    texts += [passage(test[28 * place :], size) for place, size in enumerate(sizes)]
    for level, text in enumerate(texts, 1):
        yield f"limits-{level:02}", limits(system, text, any_root=level <= GENTLE)
    for level, size in enumerate([*(20 * 1.0667 ** np.arange(GENTLE)), *np.linspace(100, 150, STEEP)], 1):
        yield f"fusion-{level:02}", fusion(system, passage(test[18 * level :], size))
    every = [e.sentence for split in ("train", "dev", "test") for e in nw.split(split, parsed=True)]
    documents = [list(own) for _, own in groupby(every, lambda sentence: sentence.document)]
    shortest = sorted(documents, key=lambda own: sum(map(len, own)))[:LEVELS]
    for level, sentences in enumerate(shortest, 1):
        yield (
            f"articles-{level:02}",
            article(system, joined(sentences), level * (3 if level <= GENTLE else 10)),
        )


def build() -> None:
    stored: dict[str, Any] = {}
    for id, problem in made_problems():
        arrays = [name for name in ("tokens", "bigrams", "arcs") if getattr(problem, name) is not None]
        for name in arrays:
            stored[f"{id}.{name}"] = getattr(problem, name).clip(FORBIDDEN).astype(np.int8)
        fields = {
            name: getattr(problem, name) for name in ("min_length", "max_length", "lengths", "concepts")
        }
        fields |= {"arrays": arrays, "count": next((each.upper for each in problem.constraints), None)}
        stored[id] = np.frombuffer(json.dumps(fields, separators=(",", ":")).encode(), np.uint8)
    with zipfile.ZipFile(FILE, "w", zipfile.ZIP_LZMA) as archive:  # smaller than numpy's own compression
        for name, array in stored.items():
            with archive.open(f"{name}.npy", "w") as stream:
                np.save(stream, array)
    BEST_KNOWN.write_text("{}\n", encoding="utf-8")
    RUNS.write_text("id,backend,timeout,cpu_seconds,status,objective,bound\n", encoding="utf-8")


def improve(id: str, problem: Problem, keep: Sequence[bool] | None, bound: float | None) -> None:
    known = json.loads(BEST_KNOWN.read_bytes())
    own = known.setdefault(id, {"objective": None, "bound": None})
    if keep and (own["objective"] is None or problem.score(keep) > own["objective"]):
        own |= {"objective": int(problem.score(keep)), "keep": "".join("01"[kept] for kept in keep)}
    if bound is not None and (own["bound"] is None or bound < own["bound"]):
        own["bound"] = int(np.floor(bound + 1e-3))  # every objective is whole
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in known.items())
    BEST_KNOWN.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def solve_all(backend: str, timeout: float, first: int, every: int) -> None:
    Hard(backend=backend).warm_up()
    for problem in list(hard_problems())[first::every]:
        id, started = problem.name.split("/")[1], sum(os.times()[:4])
        found = solve(problem, backend, timeout)
        row = [id, backend, f"{timeout:g}", round(sum(os.times()[:4]) - started, 2), found.status]
        row += ["" if value is None else round(value, 2) for value in (found.objective, found.bound)]
        with RUNS.open("a", encoding="utf-8") as stream:
            print(*row, sep=",", file=stream)
        improve(id, problem, found.keep, found.bound)


def grades() -> pd.DataFrame:
    """A run that ended with no proof before 10 s of CPU time is in no grade."""
    runs = pd.read_csv(RUNS).drop_duplicates(["id", "backend"], keep="last")
    proved, seconds = runs["status"] == "optimal", runs["cpu_seconds"]
    counts = {
        "run": seconds >= 0,
        "proved in 1 s": proved & (seconds <= 1),
        "in 1 to 10 s": proved & (seconds > 1) & (seconds <= 10),
        "unproved after 10 s": seconds > 10,
    }
    return pd.DataFrame(counts).groupby([runs["backend"], runs["id"].str[:-3]]).sum()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("step", choices=["build", "solve", "grades"])
    options.add_argument("--backend", default="native")
    options.add_argument("--timeout", type=float, default=40)
    options.add_argument("--first", type=int, default=0)
    options.add_argument("--every", type=int, default=1)
    arguments = options.parse_args()
    if arguments.step == "build":
        build()
        return
    if arguments.step == "solve":
        solve_all(arguments.backend, arguments.timeout, arguments.first, arguments.every)
    print(grades().to_string())


if __name__ == "__main__":
    main()
