"""TD(λ) on one sentence (Matsumoto and Saito, section 2), compiled with numba.

A state is the set of kept tokens. An action adds a token or finishes. The value of a state is linear in:
a bit for each token, a bit for each scored pair, the share of the limit that is used, and how far the
state's score is above that of a random set of its size.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from compsuite.solvers.problem import Scores

# The squared length of the bits of a typical final state. Holding it constant lets the paper's
# learning rate serve sentences of any length.
BITS_NORM = 15.0


class Task(NamedTuple):
    tokens: Scores
    pair_ends: NDArray[np.int64]  # (pairs, 2)
    pair_scores: Scores
    widths: NDArray[np.int64]
    min_tokens: int
    max_tokens: int
    max_width: int


class Settings(NamedTuple):
    episodes: int
    discount: float  # γ
    trace_decay: float  # λ
    scale: float
    penalty: float  # NaN masks the actions that would pass the limit
    keep_best: bool


class _Typical(NamedTuple):
    """A random set that fills the limit: its size, and its score's mean and standard deviation."""

    size: float
    mean: float
    sd: float
    bit: float


@njit(cache=True)
def learning_rate(episode: int) -> float:
    return 0.001 * 101 / (100 + episode**1.1)


@njit(cache=True)
def temperature(episode: int) -> float:
    return 0.987 ** (episode - 1)


@njit(cache=True)
def td_update(theta: Scores, trace: Scores, phi: Scores, error: float, rate: float, decay: float) -> None:
    """Equations 4 and 5 for a linear value: e ← γλe + φ(s), and θ ← θ + α δ e."""
    reach = 0.0
    for feature in range(len(phi)):
        trace[feature] = decay * trace[feature] + phi[feature]
        reach += trace[feature] * phi[feature]
    # A step that would carry V(s) past its target is shortened, or long episodes diverge.
    step = rate * error / max(1.0, rate * reach)
    for feature in range(len(phi)):
        theta[feature] += step * trace[feature]


@njit(cache=True)
def boltzmann(q: Scores, tau: float) -> int:
    """Equation 6: draw an action with probability ∝ exp(Q / τ). It overwrites `q`."""
    chosen, total = 0, 0.0
    for action in range(len(q)):
        chosen = action if q[action] > q[chosen] else chosen
    top = q[chosen]
    for action in range(len(q)):
        q[action] = np.exp((q[action] - top) / tau) if q[action] > -np.inf else 0.0
        total += q[action]
    remaining = np.random.random() * total
    for action in range(len(q)):
        remaining -= q[action]
        if remaining < 0:
            return action
    return chosen


@njit(cache=True)
def _expected_score(token_sum: float, pair_sum: float, n: int, size: float) -> float:
    """The mean score of random sets of `size` tokens."""
    return size / n * (token_sum + pair_sum * (size - 1) / max(1, n - 1))


@njit(cache=True)
def _typical(task: Task) -> _Typical:
    n = len(task.tokens)
    size = max(1.0, min(task.max_tokens, n * task.max_width / task.widths.sum()))
    share, gains = size / n, task.tokens.copy()
    variance = 0.0
    for pair, (i, j) in enumerate(task.pair_ends):
        gains[i] += share * task.pair_scores[pair]
        gains[j] += share * task.pair_scores[pair]
        variance += task.pair_scores[pair] ** 2
    spread = max(share * (1 - share), 1 / (4 * n))
    variance = spread * (n * gains.var() + spread * variance)
    mean = _expected_score(task.tokens.sum(), task.pair_scores.sum(), n, size)
    bit = np.sqrt(BITS_NORM / (size + len(task.pair_scores) * share**2))
    return _Typical(size, mean, np.sqrt(variance) if variance > 1e-12 else 1.0, bit)


@njit(cache=True)
def _episode(
    task: Task, settings: Settings, typical: _Typical, theta: Scores, k: int
) -> tuple[NDArray[np.bool_], float]:
    """Play episode k and learn from it; k = 0 is the greedy one. Returns the mask and its score, -inf if too long."""
    n, pairs = len(task.tokens), len(task.pair_scores)
    finish, fullness, advantage = n, n + pairs, n + pairs + 1
    token_sum, pair_sum = task.tokens.sum(), task.pair_scores.sum()
    phi, trace = np.zeros(len(theta)), np.zeros(len(theta))
    keep, q, next_values = np.zeros(n, np.bool_), np.empty(n + 1), np.empty(n)
    gains = task.tokens.copy()  # what adding each token would add to the score
    rate, tau = learning_rate(k), temperature(k)
    masked = k == 0 or np.isnan(settings.penalty)
    size, width, score = 0, 0, 0.0
    while True:
        value = 0.0
        for feature in range(len(phi)):
            value += theta[feature] * phi[feature]

        # Q(s, a) = r + γ V(s′). Only the last action of an episode has a reward.
        drift = _expected_score(token_sum, pair_sum, n, size + 1) - _expected_score(
            token_sum, pair_sum, n, size
        )
        base, slope = value + theta[fullness] / typical.size, theta[advantage] / typical.sd
        for token in range(n):
            next_values[token] = base + typical.bit * theta[token] + slope * (gains[token] - drift)
        for pair in range(pairs):
            i, j = task.pair_ends[pair, 0], task.pair_ends[pair, 1]
            next_values[i] += typical.bit * theta[n + pair] * keep[j]
            next_values[j] += typical.bit * theta[n + pair] * keep[i]
        can_add = False
        for token in range(n):
            q[token] = -np.inf
            if not keep[token] and size < task.max_tokens and width + task.widths[token] <= task.max_width:
                q[token], can_add = settings.discount * next_values[token], True
            elif not keep[token] and not masked:
                q[token] = -settings.scale * settings.penalty
        reward = settings.scale * (score - typical.mean) / typical.sd
        q[finish] = reward if size >= max(1, task.min_tokens) or not can_add else -np.inf

        action = boltzmann(q, tau) if k else np.argmax(q)
        ended = action == finish or size == task.max_tokens or width + task.widths[action] > task.max_width
        if ended and action != finish:
            reward, score = -settings.scale * settings.penalty, -np.inf
        if k:
            error = (reward if ended else settings.discount * next_values[action]) - value
            td_update(theta, trace, phi, error, rate, settings.discount * settings.trace_decay)
        if ended:
            return keep, score

        keep[action], phi[action] = True, typical.bit
        size, width, score = size + 1, width + task.widths[action], score + gains[action]
        phi[fullness] = size / typical.size
        phi[advantage] += (gains[action] - drift) / typical.sd
        for pair in range(pairs):
            i, j = task.pair_ends[pair, 0], task.pair_ends[pair, 1]
            if action in (i, j):
                gains[i + j - action] += task.pair_scores[pair]
                phi[n + pair] = typical.bit * keep[i + j - action]


@njit(cache=True)
def search(task: Task, settings: Settings, seed: int) -> NDArray[np.bool_]:
    """Learn from θ = 0 for this sentence alone, and return the greedy episode's mask."""
    np.random.seed(seed)
    typical = _typical(task)
    theta = np.zeros(len(task.tokens) + len(task.pair_scores) + 2)
    best, best_score = np.zeros(len(task.tokens), np.bool_), -np.inf
    for turn in range(1, settings.episodes + 2):
        k = turn % (settings.episodes + 1)
        keep, score = _episode(task, settings, typical, theta, k)
        if score > best_score if settings.keep_best else k == 0:
            best, best_score = keep, score
    return best
