"""Tagger+ILP: the fitted tagger's probabilities, then tree pruning."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Literal

from scipy.special import expit

from compsuite import registry
from compsuite.budget import Budget
from compsuite.compressor import DEFAULT_TIMEOUT, Compression
from compsuite.metrics.ngrams import positional_f1
from compsuite.neural import storage
from compsuite.neural.systems import Tagger
from compsuite.progress import track
from compsuite.sentence import Example, Sentence
from compsuite.solvers.ilp import solve_in_order
from compsuite.solvers.problem import Scores
from compsuite.solvers.solving import DEFAULT_BACKEND
from compsuite.solvers.tree_pruning import TreePruning, required_relations

PRUNING_FILE = "pruning.json"
WANG = TreePruning(threshold=0.0, depth_weight=0.5, min_rate=0.2, max_rate=0.7)
# Of settings that score alike on dev, and where there is no dev, the first wins.
_THRESHOLDS = (0.5, 0.4, 0.6, 0.3)
_DEPTH_WEIGHTS = (0.0, 0.01, 0.03, 0.1)


@dataclass(kw_only=True, eq=False)
class TaggerILP(Tagger):
    """`threshold` and `depth_weight` are tuned on dev unless they are given, or `form` is `wang`."""

    backend: str = DEFAULT_BACKEND
    form: Literal["tuned", "wang"] = "tuned"
    threshold: float | None = None
    depth_weight: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        registry.backends.require(self.backend)
        self.pruning = self._candidates()[0]

    def _candidates(self) -> list[TreePruning]:
        wang = self.form == "wang"
        thresholds = (WANG.threshold,) if wang else _THRESHOLDS
        weights = (WANG.depth_weight,) if wang else _DEPTH_WEIGHTS
        return [
            replace(WANG if wang else TreePruning(), threshold=threshold, depth_weight=weight)
            for threshold, weight in product(
                thresholds if self.threshold is None else [self.threshold],
                weights if self.depth_weight is None else [self.depth_weight],
            )
        ]

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        super().fit(train, dev)
        required = required_relations(train)
        candidates = [replace(candidate, required=required) for candidate in self._candidates()]
        self.pruning = candidates[0]
        if dev and len(candidates) > 1:
            probabilities = self.probabilities([example.sentence for example in dev])
            tried = track(candidates, "tuning tagger-ilp")
            self.pruning = max(tried, key=lambda pruning: _mean_f1(pruning, probabilities, dev))

    def probabilities(self, sentences: Sequence[Sentence]) -> list[Scores]:
        return [expit(log_odds) for log_odds in self.log_odds(sentences)]

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        return [
            solve_in_order(self.pruning.problems(*item), self.backend, self.timeout)
            for item in zip(self.probabilities(sentences), sentences, budgets, strict=True)
        ]

    def save(self, folder: Path) -> None:
        super().save(folder)
        storage.write_json(folder / PRUNING_FILE, asdict(self.pruning))

    def load(self, folder: Path) -> None:
        super().load(folder)
        record = storage.read_json(folder / PRUNING_FILE)
        given = {"threshold": self.threshold, "depth_weight": self.depth_weight}
        record |= {key: value for key, value in given.items() if value is not None}
        try:
            self.pruning = TreePruning(required=tuple(record.pop("required")), **record)
        except (KeyError, TypeError) as error:
            raise storage.unreadable(folder / PRUNING_FILE, error) from error


def _mean_f1(pruning: TreePruning, probabilities: Sequence[Scores], dev: Sequence[Example]) -> float:
    """Token F1 under `free`. Tuning always uses the default back end, so that all solve the same problems."""
    scores = []
    for keep_probabilities, example in zip(probabilities, dev):
        problems = pruning.problems(
            keep_probabilities, example.sentence, Budget(0, len(example.sentence), free=True)
        )
        keep = solve_in_order(problems, DEFAULT_BACKEND, DEFAULT_TIMEOUT).keep
        scores.append(fmean(positional_f1(keep, reference) for reference in example.references))
    return fmean(scores)
