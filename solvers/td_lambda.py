"""Matsumoto and Saito's compressor, and the exact optimum of its reward."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from compsuite.budget import Budget
from compsuite.compressor import Compression, Compressor
from compsuite.errors import CompsuiteError
from compsuite.sentence import Example, Sentence
from compsuite.solvers.baselines import mean_rate, sentence_random, token_limit
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Problem
from compsuite.solvers.reward import Reward, fit_reward
from compsuite.solvers.td_search import Settings, Task, search

MAX_EPISODES = 10_000


class _Rewarded(Compressor):
    """What the two systems share: the fitted reward, and the training rate as the limit under `free`."""

    needs = frozenset({"parse", "train"})
    _reward: Reward | None = None
    _rate: float | None = None

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self._reward, self._rate = fit_reward(train), mean_rate(train)

    def reward(self, sentence: Sentence, budget: Budget) -> Problem:
        """The reward for this sentence, within the budget."""
        if self._reward is None:
            raise CompsuiteError("the reward is not fitted: call fit first")
        problem = replace(
            self._reward.problem(sentence), max_length=token_limit(sentence, budget, self._rate)
        )
        return problem.within(sentence, budget)

    def save(self, folder: Path) -> None:
        state = {"rate": self._rate, "weights": self._reward and self._reward.weights}
        (folder / "reward.json").write_text(json.dumps(state, indent=1), encoding="utf-8")

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "reward.json").read_bytes())
        self._reward, self._rate = Reward(state["weights"]), state["rate"]


@dataclass(kw_only=True, eq=False)
class TDLambda(_Rewarded):
    """Search each sentence afresh with TD(λ).

    The agent's reward is `scale` times the score's distance from that of random masks, in their standard
    deviations. With `penalty`, also in standard deviations, it may pass the limit while it learns, as in
    the paper. `answer=best` returns the best episode seen, not the final greedy one.
    """

    episodes: int = 100
    discount: float = 0.95
    trace_decay: float = 1.0
    scale: float = 5.0
    penalty: float | None = None
    answer: Literal["greedy", "best"] = "greedy"
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {"episodes": MAX_EPISODES, "discount": 1, "trace_decay": 1, "scale": 1e6, "penalty": 1e6}
        for name, limit in limits.items():
            if not 0 <= (getattr(self, name) or 0) <= limit:
                raise CompsuiteError(
                    f"bad option {name}={getattr(self, name)} for td-lambda: give 0 to {limit:,.0f}"
                )

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        problem = self.reward(sentence, budget)
        task = Task(
            problem.tokens,
            np.array(list(problem.pairs), dtype=np.int64).reshape(-1, 2),
            np.array(list(problem.pairs.values()), dtype=float),
            np.array(sentence.widths, dtype=np.int64),
            budget.min_tokens,
            token_limit(sentence, budget, self._rate),
            min(sum(sentence.widths), budget.max_width or sum(sentence.widths)),
        )
        settings = Settings(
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


@dataclass(kw_only=True, eq=False)
class TDLambdaExact(_Rewarded, ILPCompressor):
    """The mask with the greatest reward. Its distance from `td-lambda` is what the search loses."""

    deterministic = True

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        yield self.reward(sentence, budget)
