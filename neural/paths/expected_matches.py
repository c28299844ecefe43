"""From a network's path scores to a `Problem`: choose the output with the most expected matches.

With p the probability that a token or a bigram is in the reference, given that the reference is within
the budget, the objective is Σ (p_i − τ) over kept tokens + μ Σ (p_ij − τ) over the output's bigrams.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple

from scipy.special import expit

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.sentence import Example, Sentence
from compsuite.neural.paths.posterior import step_probabilities
from compsuite.solvers.methods.tuning import best_on_dev, ngrams_up_to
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
    """The temperature of the probabilities, the price τ and the bigrams' weight μ."""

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

    def with_threshold(self, threshold: float | None) -> "Objectives":
        if threshold is None:
            return self
        free, limited = (replace(each, threshold=threshold) for each in (self.free, self.limited))
        return Objectives(free, limited, threshold)

    def problem(self, scores: SentenceScores, sentence: Sentence, budget: Budget) -> Problem:
        objective = self.free if budget.free else self.limited
        return objective.problem(objective.probabilities(scores, sentence, budget))

    def tokens_alone(self, scores: SentenceScores) -> Problem:
        return Problem(expit(scores.log_odds) - self.threshold_alone)


def tune(scores: Sequence[SentenceScores], dev: Sequence[Example]) -> Objectives:
    """Choose the objectives on dev: by unigram F1 under `free`, and by mean 1- to 3-gram F1 at `gold`."""

    def alone(threshold: float) -> list[list[bool]]:
        return [(expit(own.log_odds) > threshold).tolist() for own in scores]

    free = _best_objective(scores, dev, "free", _THRESHOLDS, 1)
    limited = _best_objective(scores, dev, "gold", (free.threshold,), 3)  # τ has no effect there
    return Objectives(free, limited, best_on_dev(_THRESHOLDS, alone, dev, ngrams_up_to(1), "the threshold"))


def _best_objective(
    scores: Sequence[SentenceScores],
    dev: Sequence[Example],
    rule: str,
    thresholds: Sequence[float],
    order: int,
) -> Objective:
    cases = [(example.sentence, BudgetRule(rule).resolve(example)) for example in dev]

    @lru_cache(maxsize=1)
    def probabilities(temperature: float) -> list[Scores]:
        return [Objective(temperature).probabilities(own, *case) for own, case in zip(scores, cases)]

    def outputs(objective: Objective) -> Iterator[Sequence[bool]]:
        for own, case in zip(probabilities(objective.temperature), cases):
            yield solve(objective.problem(own).within(*case)).keep or ()

    candidates = list(starmap(Objective, product(_TEMPERATURES, thresholds, _BIGRAM_WEIGHTS)))
    return best_on_dev(candidates, outputs, dev, ngrams_up_to(order), f"the objective at {rule}")
