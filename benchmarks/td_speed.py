"""Time td-lambda beside the same algorithm in plain NumPy, on nw at gold-max, on one thread.

    python -m benchmarks.td_speed [--sentences 603]

The two take turns on each sentence, with 100 episodes and the same random numbers. Each time is that of
`compress`, so it includes stating the reward. It needs the nw corpus and the parser, and exits 1 if
td-lambda is under 20 times as fast.
"""

import time
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from benchmarks import harness
from benchmarks.fitted_systems import fitted, parsed_test
from compsuite.core.budget import BudgetRule
from compsuite.core.progress import track
from compsuite.solvers.methods import td_lambda
from compsuite.solvers.methods.td_lambda import FRONTIER_SIZE, ROOM_SIZE, SearchSettings, Task, TDLambda

TARGET_RATIO = 20


def plain_search(task: Task, settings: SearchSettings, seed: int) -> NDArray[np.bool_]:
    """`td_lambda.search` with masked actions. Each step is vectorised over the actions."""
    n, generator = len(task.tokens), np.random.default_rng(seed)
    theta, bit = td_lambda.first_weights(task, settings), np.sqrt(td_lambda.BITS_NORM / task.size)
    episodes = []
    for rate, tau in td_lambda.schedule(settings.episodes):
        keep, joined, q, draws = np.zeros(n, bool), np.zeros(n), np.empty(n + 1), generator.random(n + 2)
        phi, trace = np.zeros((2, n + 2))
        phi[n], width, score = ROOM_SIZE, 0, 0.0
        for size in range(task.max_tokens):
            value, openings = theta @ phi, FRONTIER_SIZE * (task.pair_sums - 2 * joined)
            following = value - theta[n] * ROOM_SIZE / task.size + bit * theta[:n] + theta[-1] * openings
            gains, allowed = task.tokens + joined, ~keep & (task.widths <= task.max_width - width)
            discount = settings.discount * (size + 1 < task.max_tokens)
            q[:n] = np.where(allowed, settings.scale * gains + discount * following, -np.inf)
            q[n] = 0 if size >= max(1, task.min_tokens) or not allowed.any() else -np.inf
            action = int(q.argmax())
            if tau:
                shares = np.exp((q - q[action]) / tau).cumsum()
                action = int(shares.searchsorted(draws[size] * shares[-1], "right"))
                trace = settings.discount * settings.trace_decay * trace + phi
                theta += rate * (q[action] - value) / max(1.0, rate * (trace @ phi)) * trace
            if action == n:
                break
            keep[action], width, score = (
                True,
                width + task.widths[action],
                score + task.tokens[action] + joined[action],
            )
            phi[action], phi[n] = bit, ROOM_SIZE * (1 - (size + 1) / task.size)
            phi[-1] += openings[action]
            joined += task.pairs[action]
        episodes.append((score, keep))
    return max(episodes if settings.keep_best else episodes[-1:], key=lambda episode: episode[0])[1]


def main(sentences: int | None = None) -> bool:
    examples = parsed_test("nw")[:sentences]
    system = fitted(TDLambda(), "nw")
    searches = {"td-lambda": td_lambda.search, "plain NumPy": plain_search}
    seconds, same = dict.fromkeys(searches, 0.0), 0
    for example in track(examples, "searching"):
        budget, masks = BudgetRule("gold-max").resolve(example), set()
        for name, search in searches.items():
            with mock.patch.object(td_lambda, "search", search):
                started = time.perf_counter()
                masks.add(system.compress(example.sentence, budget).keep)
                seconds[name] += time.perf_counter() - started
        same += len(masks) == 1
    for name, total in seconds.items():
        print(f"{name:<12}{1000 * total / len(examples):8.2f} ms a sentence")
    ratio = seconds["plain NumPy"] / seconds["td-lambda"]
    print(f"td-lambda is {ratio:.0f} times as fast; {same} of {len(examples)} outputs are the same")
    return ratio >= TARGET_RATIO


if __name__ == "__main__":
    harness.run(main)
