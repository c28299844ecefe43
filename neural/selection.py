"""The best set of words within a budget, when each word has a score of its own."""

import numpy as np
from numpy.typing import NDArray

from compsuite.budget import Budget
from compsuite.compressor import DEFAULT_TIMEOUT
from compsuite.sentence import Sentence
from compsuite.solvers.ilp import solve_in_order
from compsuite.solvers.problem import Problem


def select(scores: NDArray[np.float64], sentence: Sentence, budget: Budget) -> NDArray[np.bool_]:
    """The mask of greatest total score that keeps at least one word, unless none fits."""
    if budget.keep or budget.requires:
        problem = Problem(scores).within(sentence, budget)
        return np.array(solve_in_order([problem], "viterbi", DEFAULT_TIMEOUT).keep)
    least = max(budget.min_tokens, 1)
    count = min(max(int((scores > 0).sum()), least), budget.max_tokens)
    keep = np.zeros(len(scores), bool)
    keep[np.argsort(-scores, kind="stable")[:count]] = True
    if budget.max_width is None or np.dot(keep, sentence.widths) <= budget.max_width:
        return keep
    # No optimum within the limit has more words than top-k: it would hold one of no worth to drop.
    return _knapsack(scores, sentence.widths, budget.max_width, least, count)


def _knapsack(
    scores: NDArray[np.float64], widths: tuple[int, ...], max_width: int, least: int, most: int
) -> NDArray[np.bool_]:
    """The best mask of `least` to `most` words within `max_width`, or the empty one if there is none."""
    best = np.full((most + 1, max_width + 1), -np.inf)  # [k, w]: k words whose widths sum to at most w
    best[0] = 0
    taken = np.zeros((len(scores), *best.shape), bool)
    for word, (score, width) in enumerate(zip(scores, widths)):
        with_word = best[:-1, :-width] + score
        taken[word, 1:, width:] = with_word > best[1:, width:]
        np.maximum(best[1:, width:], with_word, out=best[1:, width:])
    count, room = least + int(best[least:, -1].argmax()), max_width
    keep = np.zeros(len(scores), bool)
    for word in reversed(range(len(scores))):
        if taken[word, count, room]:
            keep[word], count, room = True, count - 1, room - widths[word]
    return keep
