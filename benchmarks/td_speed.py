"""Time td-lambda beside the same algorithm in plain NumPy, on nw at gold-max, on one thread.

    python -m benchmarks.td_speed [--sentences 603]

The two take turns on each sentence, with 100 episodes and the same random numbers. Each time is that of
`compress`, so it includes stating the reward. It needs the nw corpus and the parser, and exits 1 if
td-lambda is under 20 times as fast.
"""

import argparse
import sys
import time
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import fitted, parsed_test
from compsuite.budget import BudgetRule
from compsuite.progress import track
from compsuite.solvers import td_lambda
from compsuite.solvers.td_lambda import SearchSettings, Task, TDLambda

TARGET_RATIO = 20


def plain_search(task: Task, settings: SearchSettings, seed: int) -> NDArray[np.bool_]:
    """`td_lambda.search` with masked actions and the greedy answer. Each step is vectorised over the actions."""
    n, (left, right) = len(task.tokens), task.pair_ends.T
    typical, generator = td_lambda.typical_set(task), np.random.RandomState(seed)
    sums = task.tokens.sum(), task.pair_scores.sum()
    drifts = np.diff([td_lambda.expected_score(*sums, n, size) for size in range(n + 2)])
    pair_scores = np.zeros((n, n))
    pair_scores[left, right] = pair_scores[right, left] = task.pair_scores
    theta = np.zeros(n + len(left) + 2)
    for k in [*range(1, settings.episodes + 1), 0]:
        rate, tau = td_lambda.learning_rate(k), td_lambda.temperature(k)
        keep, gains, q = np.zeros(n, bool), task.tokens.copy(), np.empty(n + 1)
        phi, trace = np.zeros_like(theta), np.zeros_like(theta)
        width, score = 0, 0.0
        for size in range(n + 1):
            value, on_pairs = theta @ phi, theta[n:-2]
            bits = theta[:n] + np.bincount(left, on_pairs * keep[right], n)
            bits += np.bincount(right, on_pairs * keep[left], n)
            advantages = (gains - drifts[size]) / typical.sd
            next_values = value + theta[-2] / typical.size + typical.bit * bits + theta[-1] * advantages
            allowed = ~keep & (task.widths <= task.max_width - width) & (size < task.max_tokens)
            q[:n] = np.where(allowed, settings.discount * next_values, -np.inf)
            can_finish = size >= max(1, task.min_tokens) or not allowed.any()
            q[n] = settings.scale * (score - typical.mean) / typical.sd if can_finish else -np.inf
            action = int(q.argmax())
            if k:
                shares = np.exp((q - q[action]) / tau).cumsum()
                action = int(shares.searchsorted(generator.random() * shares[-1], "right"))
                trace = settings.discount * settings.trace_decay * trace + phi
                theta += rate * (q[action] - value) / max(1.0, rate * (trace @ phi)) * trace
            if action == n:
                break
            keep[action], width, score = True, width + task.widths[action], score + gains[action]
            gains += pair_scores[action]
            phi[action], phi[n:-2] = typical.bit, typical.bit * (keep[left] & keep[right])
            phi[-2], phi[-1] = (size + 1) / typical.size, phi[-1] + advantages[action]
    return keep


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--sentences", type=int)
    examples = parsed_test("nw")[: options.parse_args().sentences]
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
    sys.exit(ratio < TARGET_RATIO)


if __name__ == "__main__":
    main()
