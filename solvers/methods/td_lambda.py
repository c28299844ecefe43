"""Matsumoto and Saito: TD(λ) searches each sentence afresh for the set of tokens with the best score.

A state is the set of kept tokens. An action adds a token, and earns what that adds to the score, or finishes. The
value of a state is linear in: a bit for each token, the share of the limit that is left, and its frontier, which is
the sum of the pair scores that have one token kept. The search is compiled with numba.
"""

import json
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.options import Within
from compsuite.core.progress import track
from compsuite.core.sentence import ROOT, Example, Sentence
from compsuite.solvers.backends.native.arrays import pair_arrays
from compsuite.solvers.jit import NO_ALLOCATION, compiled, helper
from compsuite.solvers.methods.baselines import mean_rate, sentence_random, token_limit
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.propagation import Integers
from compsuite.solvers.solving import solve

MAX_EPISODES = 10_000
REWARD_EPOCHS = 8
MAX_REWARD_STEPS = 20_000
# The paper's learning rate is fixed, so the size of a feature decides how fast its weight is learned. The first is
# the squared length of the bits of a typical final state, which is then the same for a sentence of any length.
BITS_NORM, ROOM_SIZE, FRONTIER_SIZE = 200.0, 14.0, 0.4
FRONTIER_HOPE = 0.3
"""The share of its frontier that a state is taken to go on to earn, before anything is learned."""


# 2.1 Sentence compression


class Task(NamedTuple):
    """Equations 1 and 2: the scores of tokens and of pairs, in units of a typical token's, and the limits."""

    tokens: Scores
    pairs: Scores  # symmetric
    pair_sums: Scores
    widths: Integers
    min_tokens: int
    max_tokens: int
    max_width: int
    size: float
    """How many tokens fill the limit."""
    narrowest: Integers
    """The tokens in order of width, if room must be left for `min_tokens` of them."""

    @classmethod
    def of(cls, problem: Problem, sentence: Sentence, budget: Budget, limit: int) -> "Task":
        n, total = len(problem), sum(sentence.widths)
        pairs, (ends, scores) = np.zeros((n, n)), pair_arrays(problem)
        pairs[ends[:, 0], ends[:, 1]] = pairs[ends[:, 1], ends[:, 0]] = scores
        sums, width = pairs.sum(1), min(total, budget.max_width or total)
        unit = math.sqrt(np.mean((problem.tokens + sums / 2) ** 2)) or 1.0
        limits = (budget.min_tokens, limit, width, max(1.0, float(min(limit, n * width / total))))
        widths = np.array(sentence.widths, np.int64)
        narrowest = widths.argsort(kind="stable")[: n if budget.min_tokens and width < total else 0]
        return cls(problem.tokens / unit, pairs / unit, sums / unit, widths, *limits, narrowest)


# 2.3 TD(λ) learning


class SearchSettings(NamedTuple):
    episodes: int
    discount: float  # γ
    trace_decay: float  # λ
    scale: float
    penalty: float  # NaN masks the actions that would pass the limit
    keep_best: bool


def learning_rate(episode: int) -> float:
    return 0.001 * 101 / (100 + episode**1.1)


@compiled(**NO_ALLOCATION)
def td_update(theta: Scores, trace: Scores, phi: Scores, error: float, rate: float, decay: float) -> None:
    """Equations 4 and 5 for a linear value: e ← γλe + φ(s), and θ ← θ + α δ e."""
    reach = 0.0
    for feature in range(len(theta)):
        trace[feature] = decay * trace[feature] + phi[feature]
        reach += trace[feature] * phi[feature]
    # A step that would carry V(s) past its target is shortened, or long episodes diverge.
    step = rate * error / max(1.0, rate * reach)
    for feature in range(len(theta)):
        theta[feature] += step * trace[feature]


# 2.4 Actions


def temperature(episode: int) -> float:
    return 0.987 ** (episode - 1)


@compiled(**NO_ALLOCATION, error_model="numpy")
def boltzmann(q: Scores, tau: float, draw: float, weights: Scores) -> int:
    """Equation 6: with `draw` uniform from 0 to 1, an action with probability ∝ exp(Q / τ). At τ = 0, the best."""
    best, total = 0, 0.0
    for action in range(len(q)):
        if q[action] > q[best]:
            best = action
    if tau == 0:
        return best
    for action in range(len(q)):
        total += math.exp((q[action] - q[best]) / tau) if q[action] > -np.inf else 0.0
        weights[action] = total
    for action in range(len(q)):
        if draw * total < weights[action]:
            return action
    return best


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
    """Learn the reward with an averaged perceptron, decoded exactly under the reference's length as an upper limit."""
    usable = [(example.sentence, mask) for example in train for mask in example.references if any(mask)]
    shuffler = random.Random(0)  # the reward is part of the task, so every seed shares it
    steps = [pair for _ in range(REWARD_EPOCHS) for pair in shuffler.sample(usable, len(usable))]
    steps = steps[:MAX_REWARD_STEPS]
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


# The search


@helper(**NO_ALLOCATION, error_model="numpy")
def _episode(
    task: Task,
    settings: SearchSettings,
    theta: Scores,
    rate: float,
    tau: float,
    work: Scores,
    keep: NDArray[np.bool_],
) -> float:
    """Play an episode into `keep`, and learn from it. Returns its score, or -inf if it passed the limit.

    The first row of `work` has a random number for each step, and the others are zeros.
    """
    n = finish = room = len(task.tokens)
    frontier, bit = n + 1, math.sqrt(BITS_NORM / task.size)
    draws, phi, trace, joined, q, weights = work[0], work[1], work[2], work[3], work[4], work[5]
    masked = tau == 0 or math.isnan(settings.penalty)
    phi[room], q[n + 1], width, score = ROOM_SIZE, -np.inf, 0, 0.0
    for size in range(n + 1):
        value = 0.0
        for feature in range(len(theta)):
            value += theta[feature] * phi[feature]

        # Q(s, a) = r + γ V(s′). `joined` is each token's pair score with those that are kept.
        discount = 0.0 if masked and size + 1 >= task.max_tokens else settings.discount
        base = value - theta[room] * ROOM_SIZE / task.size
        slope, can_add = theta[frontier] * FRONTIER_SIZE, False
        free_width, owed = task.max_width - width, task.min_tokens - size - 1
        for token in task.narrowest:
            if owed > 0 and not keep[token]:
                free_width, owed = free_width - task.widths[token], owed - 1
        for token in range(n):
            if keep[token]:
                q[token] = -np.inf
            elif size < task.max_tokens and task.widths[token] <= free_width:
                following = base + theta[token] * bit + slope * (task.pair_sums[token] - 2 * joined[token])
                q[token] = settings.scale * (task.tokens[token] + joined[token]) + discount * following
                can_add = True
            else:
                q[token] = -np.inf if masked else -settings.scale * (abs(score) + settings.penalty)
        q[finish] = 0.0 if size >= max(1, task.min_tokens) or not can_add else -np.inf

        action = boltzmann(q, tau, draws[size], weights)
        td_update(theta, trace, phi, q[action] - value, rate, settings.discount * settings.trace_decay)
        if action == finish:
            break
        if size == task.max_tokens or task.widths[action] > free_width:
            return -np.inf
        keep[action] = True
        width += task.widths[action]
        score = score + task.tokens[action] + joined[action]
        if masked and size + 1 == task.max_tokens:
            break
        phi[action], phi[room] = bit, ROOM_SIZE * (1 - (size + 1) / task.size)
        phi[frontier] += FRONTIER_SIZE * (task.pair_sums[action] - 2 * joined[action])
        for token in range(n):
            joined[token] += task.pairs[action, token]
    return score


@compiled(**NO_ALLOCATION)
def _play(
    task: Task,
    settings: SearchSettings,
    theta: Scores,
    schedule: Scores,
    draws: Scores,
    work: Scores,
    masks: NDArray[np.bool_],
) -> int:
    """Play each episode of the schedule into its row of `masks`, and give the number of the answer."""
    answer, best = 0, -np.inf
    for k in range(len(schedule)):
        for row in range(len(work)):
            for column in range(work.shape[1]):
                work[row, column] = 0.0 if row else draws[k, column]
        score = _episode(task, settings, theta, schedule[k, 0], schedule[k, 1], work, masks[k])
        if score > best or not settings.keep_best:
            answer, best = k, score
    return answer


@cache
def schedule(episodes: int) -> Scores:
    """Each episode's learning rate and temperature. The last is greedy, and learns nothing."""
    return np.array([*((learning_rate(k), temperature(k)) for k in range(1, episodes + 1)), (0.0, 0.0)])


def first_weights(task: Task, settings: SearchSettings) -> Scores:
    return np.append(np.zeros(len(task.tokens) + 1), settings.scale * FRONTIER_HOPE / FRONTIER_SIZE)


def search(task: Task, settings: SearchSettings, seed: int) -> NDArray[np.bool_]:
    """Learn for this sentence alone, and return an episode's mask."""
    n, plan = len(task.tokens), schedule(settings.episodes)
    draws, masks = np.random.default_rng(seed).random((len(plan), n + 2)), np.zeros((len(plan), n), np.bool_)
    answer = _play(task, settings, first_weights(task, settings), plan, draws, np.empty((6, n + 2)), masks)
    return masks[answer]


# The system


class RewardCompressor(Compressor):
    """The base of `td-lambda` and `td-lambda-exact`. It fits the reward, and the rate to keep under `free`."""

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
class TDLambda(RewardCompressor):
    """Search each sentence afresh with TD(λ)."""

    episodes: Annotated[int, Within(ge=0, le=MAX_EPISODES)] = 100
    """The number of learning episodes for each sentence, the paper's N."""
    discount: Annotated[float, Within(ge=0, le=1)] = 0.95
    """The discount γ on later rewards."""
    trace_decay: Annotated[float, Within(ge=0, le=1)] = 1.0
    """The decay λ of the eligibility traces."""
    scale: Annotated[float, Within(ge=0, le=1e6)] = 5.0
    """The size of the reward, which is this times the score in units of a typical token's."""
    penalty: Annotated[float, Within(ge=0, le=1e6)] | None = None
    """Lets the agent pass the length limit while it learns, as in the paper. That ends the episode, takes back what
    it has earned, and costs this many units more. By default the agent cannot pass it."""
    answer: Literal["greedy", "best"] = "best"
    """`best` gives the episode with the best score, and `greedy` a final one that follows the learned values."""
    seed: int = 0

    decode_options = frozenset({"episodes", "discount", "trace_decay", "scale", "penalty", "answer", "seed"})

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        problem = self.reward(sentence, budget)
        task = Task.of(problem, sentence, budget, token_limit(sentence, budget, self._rate))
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
