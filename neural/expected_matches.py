"""From a network's path scores to a `Problem`: choose the output with the most expected matches.

With p the probability that a token or a bigram is in the reference, given that the reference is within
the budget, the objective is Σ (p_i − τ) over kept tokens + μ Σ (p_ij − τ) over the output's bigrams.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean
from typing import NamedTuple

from scipy.special import expit

from compsuite.budget import Budget, BudgetRule
from compsuite.metrics.ngrams import ngram_f1
from compsuite.neural.posterior import step_probabilities
from compsuite.progress import track
from compsuite.sentence import Example, Sentence
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.solving import solve

# Of settings that score alike on dev, the first wins.
_TEMPERATURES = (1.0, 1.5, 2.0, 3.0)
_THRESHOLDS = (0.45, 0.5, 0.4, 0.35, 0.3)
_BIGRAM_WEIGHTS = (1.0, 0.0, 0.3, 3.0)


class SentenceScores(NamedTuple):
    """One sentence's part of `PathScores`."""

    log_odds: Scores
    steps: Scores


@dataclass(frozen=True)
class Objective:
    temperature: float = 1.0
    threshold: float = 0.45
    bigram_weight: float = 1.0

    def probabilities(self, scores: SentenceScores, sentence: Sentence, budget: Budget) -> Scores:
        window = Problem(scores.log_odds).within(sentence, budget)
        return step_probabilities(scores.steps / self.temperature, window)

    def problem(self, probabilities: Scores) -> Problem:
        bigrams = self.bigram_weight * (probabilities - self.threshold)
        bigrams[0] = bigrams[:, -1] = 0  # no metric counts the start or the end as a word
        return Problem(probabilities.sum(0)[1:-1] - self.threshold, bigrams=bigrams)


@dataclass(frozen=True)
class Objectives:
    """One objective for `free` and one for limits, and the threshold for tokens that are judged on their own."""

    free: Objective = Objective()
    limited: Objective = Objective()
    threshold_alone: float = 0.45

    def problem(self, scores: SentenceScores, sentence: Sentence, budget: Budget) -> Problem:
        objective = self.free if budget.free else self.limited
        return objective.problem(objective.probabilities(scores, sentence, budget))

    def tokens_alone(self, scores: SentenceScores) -> Problem:
        return Problem(expit(scores.log_odds) - self.threshold_alone)


def tune(scores: Sequence[SentenceScores], dev: Sequence[Example]) -> Objectives:
    """Under `free` the measure is unigram F1. At `gold`, where τ has no effect, it is the mean of 1- to 3-gram F1."""
    if not dev:
        return Objectives()
    free = _best_objective(scores, dev, "free", _THRESHOLDS, (1,))
    limited = _best_objective(scores, dev, "gold", (free.threshold,), (1, 2, 3))
    alone = max(_THRESHOLDS, key=lambda t: _f1([(expit(s.log_odds) > t).tolist() for s in scores], dev, (1,)))
    return Objectives(free, limited, alone)


def _best_objective(
    scores: Sequence[SentenceScores],
    dev: Sequence[Example],
    rule: str,
    thresholds: Sequence[float],
    orders: Sequence[int],
) -> Objective:
    cases = [(example.sentence, BudgetRule(rule).resolve(example)) for example in dev]
    found = {}
    for temperature in track(_TEMPERATURES, f"tuning transformer-ilp at {rule}"):
        base = Objective(temperature)
        probabilities = [base.probabilities(own, *case) for own, case in zip(scores, cases)]
        for threshold, weight in product(thresholds, _BIGRAM_WEIGHTS):
            objective = replace(base, threshold=threshold, bigram_weight=weight)
            problems = (objective.problem(p).within(*case) for p, case in zip(probabilities, cases))
            found[objective] = _f1([solve(problem).keep or () for problem in problems], dev, orders)
    return max(found, key=found.__getitem__)


def _f1(masks: Sequence[Sequence[bool]], dev: Sequence[Example], orders: Sequence[int]) -> float:
    return fmean(
        ngram_f1(example.sentence.kept(keep), example.sentence.kept(reference), n)
        for keep, example in zip(masks, dev)
        for reference in example.references
        for n in orders
    )
