"""The reward of Matsumoto and Saito's equation 7, and how its weights are fitted.

Score(S) = Σ f_tok(kept token) + Σ f_bgr(source bigram kept whole) + Σ f_dep(source arc kept whole).
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from compsuite.progress import track
from compsuite.sentence import ROOT, Example, Sentence
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import solve

# A part is on when its two tokens are kept. START, END and ROOT always are, so their parts name one token twice.
Part = tuple[int, int, str]
EPOCHS = 8
MAX_STEPS = 20_000


def parts(sentence: Sentence) -> list[Part]:
    """Each term of the reward: its two tokens, and the name of its weight."""
    last = len(sentence) - 1
    f_tok = [(i, i, f"tag {tag}") for i, tag in enumerate(sentence.tags)]
    f_tok += [(i, i, f"entity {entity}") for i, entity in enumerate(sentence.entities) if entity]
    f_bgr = [(0, 0, "bigram START"), *((i, i + 1, "bigram") for i in range(last)), (last, last, "bigram END")]
    f_dep = [
        (i, i, "arc ROOT") if head == ROOT else (min(i, head), max(i, head), f"arc {label}")
        for i, (head, label) in enumerate(zip(sentence.heads, sentence.deps))
    ]
    return f_tok + f_bgr + f_dep


@dataclass(frozen=True)
class Reward:
    weights: dict[str, float]

    def problem(self, sentence: Sentence) -> Problem:
        """The reward as token and pair scores, with no length window."""
        tokens = np.zeros(len(sentence))
        pairs: dict[tuple[int, int], float] = defaultdict(float)
        for i, j, name in parts(sentence):
            if i == j:
                tokens[i] += self.weights.get(name, 0.0)
            else:
                pairs[i, j] += self.weights.get(name, 0.0)
        return Problem(tokens, dict(pairs))


def fit_reward(train: Sequence[Example]) -> Reward:
    """An averaged perceptron, decoded exactly under the reference's length as an upper limit."""
    usable = [(example.sentence, mask) for example in train for mask in example.references if any(mask)]
    shuffler = random.Random(0)  # the reward is part of the task, so every seed shares it
    steps = [pair for _ in range(EPOCHS) for pair in shuffler.sample(usable, len(usable))][:MAX_STEPS]
    current = Reward(defaultdict(float))
    average: dict[str, float] = defaultdict(float)
    for step, (sentence, gold) in enumerate(track(steps, "fitting the reward")):
        guess = solve(replace(current.problem(sentence), max_length=sum(gold))).keep or gold
        for i, j, name in parts(sentence):
            if change := (gold[i] and gold[j]) - (guess[i] and guess[j]):
                current.weights[name] += change
                average[name] += change * (1 - step / len(steps))
    scale = max(map(abs, average.values()), default=1.0) or 1.0
    return Reward({name: weight / scale for name, weight in sorted(average.items())})
