"""Matsumoto and Saito: TD(λ) searches each sentence afresh for the set of tokens with the best score.

A state is the set of kept tokens. An action adds a token or finishes. The value of a state is linear in:
a bit for each token, a bit for each scored pair, the share of the limit that is used, and how far the
state's score is above that of a random set of its size. The search is compiled with numba.
"""

import json
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.budget import Budget
from compsuite.compressor import Compression, Compressor
from compsuite.errors import CompsuiteError
from compsuite.options import Within
from compsuite.progress import track
from compsuite.sentence import ROOT, Example, Sentence
from compsuite.solvers.backends.native.arrays import Integers, pair_arrays
from compsuite.solvers.baselines import mean_rate, sentence_random, token_limit
from compsuite.solvers.compiling import compiled
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.solving import solve

MAX_EPISODES = 10_000
REWARD_EPOCHS = 8
MAX_REWARD_STEPS = 20_000
# The squared length of the bits of a typical final state. Holding it constant lets the paper's
# learning rate serve sentences of any length.
BITS_NORM = 15.0


# 2.1 Sentence compression


class Task(NamedTuple):
    """Equations 1 and 2: the scores of tokens and of pairs, and the limits."""

    tokens: Scores
    pair_ends: Integers  # (pairs, 2)
    pair_scores: Scores
    widths: Integers
    min_tokens: int
    max_tokens: int
    max_width: int


# 2.3 TD(λ) learning


class SearchSettings(NamedTuple):
    episodes: int
    discount: float  # γ
    trace_decay: float  # λ
    scale: float
    penalty: float  # NaN masks the actions that would pass the limit
    keep_best: bool


@compiled()
def learning_rate(episode: int) -> float:
    return 0.001 * 101 / (100 + episode**1.1)


@compiled(inline="always")
def td_update(
    theta: Scores,
    trace: Scores,
    phi: Scores,
    active: NDArray[np.uint64],
    error: float,
    rate: float,
    decay: float,
) -> None:
    """Equations 4 and 5 for a linear value: e ← γλe + φ(s), and θ ← θ + α δ e.

    Only the `active` features have been other than 0 in this episode.
    """
    reach = 0.0
    for feature in active:
        trace[feature] = decay * trace[feature] + phi[feature]
        reach += trace[feature] * phi[feature]
    # A step that would carry V(s) past its target is shortened, or long episodes diverge.
    step = rate * error / max(1.0, rate * reach)
    for feature in active:
        theta[feature] += step * trace[feature]


# 2.4 Actions


@compiled()
def temperature(episode: int) -> float:
    return 0.987 ** (episode - 1)


@compiled(inline="always")
def boltzmann(q: Scores, tau: float) -> int:
    """Equation 6: draw an action with probability ∝ exp(Q / τ). It overwrites `q`."""
    chosen, top, total = 0, -np.inf, 0.0
    for action in range(len(q)):
        if q[action] > top:
            chosen, top = action, q[action]
    for action in range(len(q)):
        q[action] = np.exp((q[action] - top) / tau)
        total += q[action]
    remaining = np.random.random() * total
    for action in range(len(q)):
        remaining -= q[action]
        if remaining < 0:
            return action
    return chosen


# 2.5 The reward


# A part is on when its two tokens are kept. START, END and ROOT always are, so their parts name one token twice.
Part = tuple[int, int, str]


def parts(sentence: Sentence) -> list[Part]:
    """The terms of equation 7, each with its two tokens and the name of its weight.

    Score(S) = Σ f_tok(kept token) + Σ f_bgr(source bigram kept whole) + Σ f_dep(source arc kept whole).
    """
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

    def problem(self, sentence: Sentence, limit: int) -> Problem:
        """The reward as token and pair scores, for at most `limit` tokens."""
        tokens = [0.0] * len(sentence)
        pairs: dict[tuple[int, int], float] = defaultdict(float)
        for i, j, name in parts(sentence):
            if i == j:
                tokens[i] += self.weights.get(name, 0.0)
            else:
                pairs[i, j] += self.weights.get(name, 0.0)
        return Problem(np.array(tokens), dict(pairs), max_length=limit)


def fit_reward(train: Sequence[Example]) -> Reward:
    """An averaged perceptron, decoded exactly under the reference's length as an upper limit."""
    usable = [(example.sentence, mask) for example in train for mask in example.references if any(mask)]
    shuffler = random.Random(0)  # the reward is part of the task, so every seed shares it
    steps = [pair for _ in range(REWARD_EPOCHS) for pair in shuffler.sample(usable, len(usable))][
        :MAX_REWARD_STEPS
    ]
    current = Reward(defaultdict(float))
    average: dict[str, float] = defaultdict(float)
    for step, (sentence, gold) in enumerate(track(steps, "fitting the reward")):
        guess = solve(current.problem(sentence, sum(gold))).keep or gold
        for i, j, name in parts(sentence):
            if change := (gold[i] and gold[j]) - (guess[i] and guess[j]):
                current.weights[name] += change
                average[name] += change * (1 - step / len(steps))
    scale = max(map(abs, average.values()), default=1.0) or 1.0
    return Reward({name: weight / scale for name, weight in sorted(average.items())})


class Typical(NamedTuple):
    """A random set that fills the limit: its size, and its score's mean and standard deviation.

    The agent is rewarded on this scale. `bit` is the value of a feature that is on.
    """

    size: float
    mean: float
    sd: float
    bit: float


@compiled()
def expected_score(token_sum: float, pair_sum: float, n: int, size: float) -> float:
    """The mean score of random sets of `size` tokens."""
    return size / n * (token_sum + pair_sum * (size - 1) / max(1, n - 1))


@compiled()
def typical_set(task: Task) -> Typical:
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
    mean = expected_score(task.tokens.sum(), task.pair_scores.sum(), n, size)
    bit = np.sqrt(BITS_NORM / (size + len(task.pair_scores) * share**2))
    return Typical(size, mean, np.sqrt(variance) if variance > 1e-12 else 1.0, bit)


# The search


@compiled()
def _pairs_by_token(task: Task) -> tuple[Integers, Integers]:
    """Token t is in counts[t] pairs, and links[t] has the number and the other token of each."""
    counts = np.zeros(len(task.tokens), np.int64)
    for token in task.pair_ends.flat:
        counts[token] += 1
    links = np.empty((len(counts), counts.max(), 2), np.int64)
    counts[:] = 0
    for pair, (i, j) in enumerate(task.pair_ends):
        for token, other in ((i, j), (j, i)):
            links[token, counts[token], 0], links[token, counts[token], 1] = pair, other
            counts[token] += 1
    return counts, links


@compiled(error_model="numpy")
def _episode(
    task: Task,
    settings: SearchSettings,
    typical: Typical,
    counts: Integers,
    links: Integers,
    theta: Scores,
    k: int,
) -> tuple[NDArray[np.bool_], float]:
    """Play episode k and learn from it; k = 0 is the greedy one. Returns the mask and its score, -inf if too long."""
    n, pairs = len(task.tokens), len(task.pair_scores)
    finish, fullness, advantage = n, n + pairs, n + pairs + 1
    token_sum, pair_sum = task.tokens.sum(), task.pair_scores.sum()
    phi, trace, active = np.zeros(len(theta)), np.zeros(len(theta)), np.empty(len(theta), np.uint64)
    active[0], active[1], actives = fullness, advantage, 2
    keep, q, actions = np.zeros(n, np.bool_), np.empty(n + 1), np.empty(n + 1, np.int64)
    # What each token would add to the score, and through its bits to θ·φ. A bit that is off keeps its weight.
    gains, lifts = task.tokens.copy(), typical.bit * theta[:n]
    rate, tau = learning_rate(k), temperature(k)
    masked = k == 0 or np.isnan(settings.penalty)
    size, width, score = 0, 0, 0.0
    while True:
        value = 0.0
        for feature in active[:actives]:
            value += theta[feature] * phi[feature]

        # Q(s, a) = r + γ V(s′). Only the last action of an episode has a reward.
        drift = expected_score(token_sum, pair_sum, n, size + 1) - expected_score(
            token_sum, pair_sum, n, size
        )
        base, slope = value + theta[fullness] / typical.size, theta[advantage] / typical.sd
        choices, can_add = 0, False
        for token in range(n):
            fits = (size < task.max_tokens) & (width + task.widths[token] <= task.max_width)
            next_value = base + lifts[token] + slope * (gains[token] - drift)
            q[choices] = settings.discount * next_value if fits else -settings.scale * settings.penalty
            actions[choices] = token
            choices += (not keep[token]) & (fits | (not masked))
            can_add |= (not keep[token]) & fits
        reward = settings.scale * (score - typical.mean) / typical.sd
        if size >= max(1, task.min_tokens) or not can_add:
            q[choices], actions[choices] = reward, finish
            choices += 1

        action = actions[boltzmann(q[:choices], tau) if k else np.argmax(q[:choices])]
        ended = action == finish or size == task.max_tokens or width + task.widths[action] > task.max_width
        if ended and action != finish:
            reward, score = -settings.scale * settings.penalty, -np.inf
        if k:
            target = (
                reward
                if ended
                else settings.discount * (base + lifts[action] + slope * (gains[action] - drift))
            )
            decay = settings.discount * settings.trace_decay
            td_update(theta, trace, phi, active[:actives], target - value, rate, decay)
        if ended:
            return keep, score

        keep[action], phi[action], active[actives] = True, typical.bit, action
        actives += 1
        size, width, score = size + 1, width + task.widths[action], score + gains[action]
        phi[fullness] = size / typical.size
        phi[advantage] += (gains[action] - drift) / typical.sd
        for link in range(counts[action]):
            pair, other = links[action, link, 0], links[action, link, 1]
            if keep[other]:
                phi[n + pair], active[actives] = typical.bit, n + pair
                actives += 1
            else:
                gains[other] += task.pair_scores[pair]
                lifts[other] += typical.bit * theta[n + pair]


@compiled()
def search(task: Task, settings: SearchSettings, seed: int) -> NDArray[np.bool_]:
    """Learn from θ = 0 for this sentence alone, and return the greedy episode's mask."""
    np.random.seed(seed)
    typical, (counts, links) = typical_set(task), _pairs_by_token(task)
    theta = np.zeros(len(task.tokens) + len(task.pair_scores) + 2)
    best, best_score = np.zeros(len(task.tokens), np.bool_), -np.inf
    for turn in range(1, settings.episodes + 2):
        k = turn % (settings.episodes + 1)
        keep, score = _episode(task, settings, typical, counts, links, theta, k)
        if score > best_score if settings.keep_best else k == 0:
            best, best_score = keep, score
    return best


# The system


class Rewarded(Compressor):
    """What `td-lambda-exact` shares: the fitted reward, and the training rate as the limit under `free`."""

    needs = frozenset({"parse", "train"})
    _reward: Reward | None = None
    _rate: float | None = None

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self._reward, self._rate = fit_reward(train), mean_rate(train)

    def reward(self, sentence: Sentence, budget: Budget) -> Problem:
        """The reward for this sentence, within the budget."""
        if self._reward is None:
            raise CompsuiteError("the reward is not fitted: call fit first")
        limit = token_limit(sentence, budget, self._rate)
        return self._reward.problem(sentence, limit).within(sentence, budget)

    def save(self, folder: Path) -> None:
        state = {"rate": self._rate, "weights": self._reward and self._reward.weights}
        (folder / "reward.json").write_text(json.dumps(state, indent=1), encoding="utf-8")

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "reward.json").read_bytes())
        self._reward, self._rate = Reward(state["weights"]), state["rate"]


@dataclass(kw_only=True, eq=False)
class TDLambda(Rewarded):
    """Search each sentence afresh with TD(λ).

    The agent's reward is `scale` times the score's distance from that of random masks, in their standard
    deviations. With `penalty`, also in standard deviations, it may pass the limit while it learns, as in
    the paper. `answer=best` returns the best episode seen, not the final greedy one.
    """

    episodes: Annotated[int, Within(ge=0, le=MAX_EPISODES)] = 100
    discount: Annotated[float, Within(ge=0, le=1)] = 0.95
    trace_decay: Annotated[float, Within(ge=0, le=1)] = 1.0
    scale: Annotated[float, Within(ge=0, le=1e6)] = 5.0
    penalty: Annotated[float, Within(ge=0, le=1e6)] | None = None
    answer: Literal["greedy", "best"] = "greedy"
    seed: int = 0

    decode_options = frozenset({"episodes", "discount", "trace_decay", "scale", "penalty", "answer", "seed"})

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        problem = self.reward(sentence, budget)
        task = Task(
            problem.tokens,
            *pair_arrays(problem),
            np.array(sentence.widths, dtype=np.int64),
            budget.min_tokens,
            token_limit(sentence, budget, self._rate),
            min(sum(sentence.widths), budget.max_width or sum(sentence.widths)),
        )
        settings = SearchSettings(
            self.episodes,
            float(self.discount),
            float(self.trace_decay),
            float(self.scale),
            math.nan if self.penalty is None else float(self.penalty),
            self.answer == "best",
        )
        keep = search(task, settings, sentence_random(self.seed, sentence).getrandbits(32)).tolist()
        return Compression(keep, objective=problem.score(keep))

    def warm_up(self) -> None:
        self.compress(Sentence(("warm",), tags=("JJ",), heads=(-1,), deps=("ROOT",)), Budget(0, 1))
