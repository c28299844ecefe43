"""The best set of words within a budget, when each word has a score of its own."""

import numpy as np
from numpy.typing import NDArray

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.solvers.problem import Problem
from compsuite.solvers.solving import solve


def select(scores: NDArray[np.float64], sentence: Sentence, budget: Budget) -> NDArray[np.bool_]:
    """Return the mask of greatest total score that keeps at least one word, unless none fits."""
    count = min(max(int((scores > 0).sum()), budget.min_tokens, 1), budget.max_tokens)
    keep = np.zeros(len(scores), bool)
    keep[np.argsort(-scores, kind="stable")[:count]] = True
    within_width = budget.max_width is None or np.dot(keep, sentence.widths) <= budget.max_width
    if within_width and not (budget.keep or budget.requires):
        return keep
    found = solve(Problem(scores).within(sentence, budget), "viterbi").keep
    return np.array(found or [False] * len(scores))
