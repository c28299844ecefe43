"""`native` against `highs` on 200 seeded problems that no built-in method states, 40 of each of five kinds.

    python -m benchmarks.varied_problems [--each 40] [--seed 0] [--timeout 5]

It needs no corpus. It exits 1 if optima differ, or if `native` fails to prove a problem that `highs` proves in at most
three times the time of `highs`, plus 0.1 s. Times are CPU times.
"""

import time
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks import harness
from compsuite.core.progress import track
from compsuite.solvers import Constraint, Problem, solve

FACTOR, ALLOWANCE, TOLERANCE = 3, 0.1, 1e-6


def ngrams(random: Generator, n: int, order: int) -> np.ndarray:
    return 0.3 * random.normal(size=(n + 2,) * order)


def tree(random: Generator, n: int, first: int = 0) -> list[Constraint]:
    return [
        Constraint.requires(first + t, first + int(random.integers(max(0, t - 4), t))) for t in range(1, n)
    ]


def side_rows(random: Generator, number: int) -> Problem:
    """A number of tokens, and one to three limits on their weights. The scores are of n-grams, and for half of arcs."""
    n = int(random.integers(15, 41))
    weights = random.integers(2, 11, (1 + number % 3, n))
    rows = [Constraint(dict(enumerate(own.tolist())), upper=int(0.43 * own.sum())) for own in weights]
    return Problem(
        weights.mean(0) / 3 + random.normal(size=n),
        bigrams=ngrams(random, n, 2),
        trigrams=ngrams(random, n, 3) if number % 4 == 0 else None,
        arcs=ngrams(random, n - 1, 2) if number % 2 else None,
        constraints=rows,
        min_length=n // 2,
        max_length=n // 2,
    )


def dense_pairs(random: Generator, number: int) -> Problem:
    n, density = int(random.integers(12, 31)), random.uniform(0.3, 1)
    pairs = {pair: random.normal() for pair in combinations(range(n), 2) if random.random() < density}
    bigrams, least = ngrams(random, n, 2) if number % 2 else None, n // 2 if number % 3 else 1
    return Problem(random.normal(size=n), pairs, bigrams, min_length=least, max_length=n // 2)


def forbidden_arcs(random: Generator, number: int) -> Problem:
    """Most arcs are forbidden, and most of those from the root."""
    n = int(random.integers(12, 41))
    arcs = np.where(
        random.random((n + 1, n + 1)) < random.uniform(0.6, 0.92), -np.inf, ngrams(random, n - 1, 2)
    )
    arcs[0, 1 + random.integers(n)] = 0
    bigrams = ngrams(random, n, 2) if number % 2 else None
    return Problem(random.normal(size=n), bigrams=bigrams, arcs=arcs, min_length=n // 2, max_length=n // 2)


def weighted_lengths(random: Generator, number: int) -> Problem:
    """Lengths of up to 10, 100 and so on to a million."""
    n, most = int(random.integers(20, 61)), 10 ** (1 + number % 6)
    lengths = random.integers(most // 5, most, n)
    return Problem(
        2 * lengths / most + random.normal(size=n),
        bigrams=ngrams(random, n, 2) if number % 5 > 1 else None,
        trigrams=ngrams(random, n, 3) if number % 5 == 4 and n < 35 else None,
        constraints=tree(random, n) if number % 5 in (1, 3) else (),
        lengths=lengths.tolist(),
        max_length=int(0.4 * lengths.sum()),
    )


def whole_article(random: Generator, number: int) -> Problem:
    """A tree for each sentence, and rows that each want one mention of a concept. Half are limited in characters."""
    sizes = random.integers(12, 36, random.integers(8, 41)).tolist()
    n, firsts = sum(sizes), np.cumsum([0, *sizes]).tolist()
    rows = [row for size, first in zip(sizes, firsts) for row in tree(random, size, first)]
    rows += [Constraint.any_of(random.choice(n, random.integers(3, 13), False).tolist()) for _ in sizes]
    lengths = random.integers(2, 11, n) if number % 2 else np.ones(n, int)
    return Problem(
        random.normal(size=n), constraints=rows, lengths=lengths.tolist(), max_length=int(lengths.sum() // 5)
    )


KINDS = [side_rows, dense_pairs, forbidden_arcs, weighted_lengths, whole_article]


def measure(problem: Problem, timeout: float) -> dict[str, object]:
    row: dict[str, object] = {}
    for backend in ("highs", "native"):
        started = time.process_time()
        found = solve(problem, backend, timeout if backend == "highs" else FACTOR * timeout + ALLOWANCE)
        row[f"{backend} s"], row[f"{backend} objective"] = time.process_time() - started, found.objective
        row[f"{backend} proved"] = found.status in ("optimal", "infeasible")
    return row | {"handed over": found.backend != "native"}


def main(each: int = 40, seed: int = 0, timeout: float = 5) -> bool:
    for kind in KINDS:  # so that no problem pays for the compiler
        measure(kind(np.random.default_rng(0), 0), 60 if kind is side_rows else 0.1)
    rows = []
    for kind, number in track([(kind, k) for kind in KINDS for k in range(each)], "solving"):
        problem = kind(np.random.default_rng([seed, number]), number)
        rows.append({"kind": kind.__name__, "number": number} | measure(problem, timeout))
    found = pd.DataFrame(rows)
    found["share of allowed"] = (found["native s"] / (FACTOR * found["highs s"] + ALLOWANCE)).where(
        found["highs proved"]
    )
    differs = (found["native objective"].fillna(0) - found["highs objective"].fillna(0)).abs() > TOLERANCE
    missed = found["highs proved"] & (~found["native proved"] | differs | (found["share of allowed"] > 1))
    sums = dict.fromkeys(["highs proved", "native proved", "handed over", "highs s", "native s"], "sum")
    print(found.groupby("kind", sort=False).agg(sums | {"share of allowed": "max"}).round(2).to_string())
    print(found[missed].to_string() if missed.any() else "native kept up on every problem")
    return not missed.any()


if __name__ == "__main__":
    harness.run(main)
