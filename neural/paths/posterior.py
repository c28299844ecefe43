"""How likely each token and bigram is to be in the reference, given that the reference is within the budget."""

import numpy as np

from compsuite.solvers.problem import Problem, Scores

_IMPOSSIBLE = -1e30


def _log_sum(values: Scores, axis: int) -> Scores:
    top = values.max(axis, keepdims=True)
    return (top + np.log(np.exp(values - top).sum(axis, keepdims=True))).squeeze(axis)


def step_probabilities(steps: Scores, window: Problem) -> Scores:
    """Return, at [i, j], the probability of going from position i straight to j, by the forward-backward algorithm.

    A path's weight is exp Σ steps. Only paths within the length window of `window` count.
    """
    size, lengths, least, most = len(steps), [0, *window.lengths, 0], window.min_length, window.max_length
    if least <= min(window.lengths) and most >= sum(lengths):
        lengths, least, most = [0] * size, 0, 0
    steps = steps.copy()
    steps[0, -1] = _IMPOSSIBLE
    # [j, l]: paths from the start to j that have length l, and paths on from j that come after a length of l.
    forward, backward = np.full((2, size, most + 1), _IMPOSSIBLE)
    forward[0, 0] = backward[-1, least:] = 0
    fitting = [j for j in range(1, size) if lengths[j] <= most]
    for j in fitting:
        forward[j, lengths[j] :] = _log_sum(forward[:j, : most + 1 - lengths[j]] + steps[:j, j, None], 0)
    for j in reversed(fitting[:-1]):
        onward = backward[j + 1 :, lengths[j] :] + steps[j, j + 1 :, None]
        backward[j, : most + 1 - lengths[j]] = _log_sum(onward, 0)
    probabilities = np.zeros((size, size))
    if least <= most and (total := _log_sum(forward[-1, least:], 0)) > _IMPOSSIBLE / 2:
        for j in fitting:
            probabilities[:j, j] = np.exp(forward[:j] + backward[j] + steps[:j, j, None] - total).sum(1)
    return probabilities
