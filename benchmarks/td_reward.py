"""Separate the quality of TD(λ)'s search from the quality of its reward, by default on nw at gold-max.

    python -m benchmarks.td_reward [--seeds 5] [--corpus nw] [--split test] [--sentences N]

It prints the mean reward and n-gram F1 of td-lambda, of the best of 100 random masks of the limit's
length, and of the exact optimum. It needs the corpus and the parser.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from benchmarks import harness
from benchmarks.fitted_systems import fitted
from compsuite import Budget, Sentence
from compsuite.core.budget import BudgetRule
from compsuite.core.progress import track
from compsuite.matrix.data import Dataset
from compsuite.metrics.ngrams import ngram_f1
from compsuite.solvers import solve
from compsuite.solvers.methods.td_lambda import TDLambda
from compsuite.tokens.parsing import Parser

RANDOM_MASKS = 100


def masked(
    system: TDLambda, sentence: Sentence, budget: Budget, answer: Literal["greedy", "best"], episodes: int
) -> Sequence[bool]:
    system.answer, system.episodes = answer, episodes
    return system.compress(sentence, budget).keep


def main(seeds: int = 5, corpus: str = "nw", split: str = "test", sentences: int | None = None) -> None:
    rows = []
    system = fitted(TDLambda(), corpus)
    test = Dataset(corpus, Parser()).split(split, parsed=True)[:sentences]
    for seed in track(range(seeds), "seeds"):
        system.seed, generator = seed, np.random.default_rng(seed)
        for example in test:
            sentence, budget = example.sentence, BudgetRule("gold-max").resolve(example)
            problem = system.reward(sentence, budget)
            draws = [
                (generator.permutation(len(sentence)) < budget.max_tokens).tolist()
                for _ in range(RANDOM_MASKS)
            ]
            masks: dict[str, Sequence[bool]] = {
                "one random mask": draws[0],
                f"best of {RANDOM_MASKS} random masks": max(draws, key=problem.score),
                "greedy, before learning": masked(system, sentence, budget, "greedy", 0),
                "greedy, after learning": masked(system, sentence, budget, "greedy", TDLambda.episodes),
                "td-lambda": masked(system, sentence, budget, "best", TDLambda.episodes),
                "exact optimum": solve(problem).keep or (),
            }
            reference = sentence.kept(example.references[0])
            for name, keep in masks.items():
                f1 = [100 * ngram_f1(sentence.kept(keep), reference, n) for n in (1, 2, 3)]
                rows.append((name, problem.score(keep), *f1))
    table = pd.DataFrame(rows, columns=["search", "reward", "1-gram", "2-gram", "3-gram"])
    print(table.groupby("search", sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    harness.run(main)
