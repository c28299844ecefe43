"""Tagger+ILP: the fitted tagger's probabilities, then tree pruning."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.compressor import DEFAULT_TIMEOUT, Compression
from compsuite.core.sentence import Example, Sentence
from compsuite.neural.lstm.tagger import Tagger
from compsuite.neural.training import saving
from compsuite.solvers.ilp import BackendChoice, solve_in_order
from compsuite.solvers.methods.tree_pruning import TreePruning, required_relations
from compsuite.solvers.methods.tuning import best_on_dev, token_f1
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.solving import DEFAULT_BACKEND

PRUNING_FILE = "pruning.json"
WANG = TreePruning(threshold=0.0, depth_weight=0.5, min_rate=0.2, max_rate=0.7)
# Of settings that score alike on dev, and where there is no dev, the first wins.
_THRESHOLDS = [0.5, 0.4, 0.6, 0.3]
_DEPTH_WEIGHTS = [0.0, 0.01, 0.03, 0.1]


@dataclass(kw_only=True, eq=False)
class TaggerILP(Tagger, BackendChoice):
    """The tagger's probabilities, decoded as the best subtree of the parse."""

    form: Literal["tuned", "wang"] = "tuned"
    """`tuned` uses the next two options. `wang` scores p − 0.5 · depth, and keeps 20% to 70% of the words under
    `free`. Its constants are recalled from Wang et al. (2017), and are not checked against that paper."""
    threshold: float | None = None
    """What is taken off each word's probability p. By default dev chooses among 0.3, 0.4, 0.5 and 0.6."""
    depth_weight: float | None = None
    """What a word loses for each level of depth. By default dev chooses among 0, 0.01, 0.03 and 0.1."""

    decode_options = frozenset({"backend", "form", "threshold", "depth_weight"})

    def __post_init__(self) -> None:
        super().__post_init__()
        BackendChoice.__post_init__(self)
        self.pruning = self._candidates(())[0]
        # Each dev sentence's heads, relations, references and probabilities. They are saved with the model, so
        # that one fit serves any threshold or weight that is given, with the other tuned to suit it.
        self._dev: list[Any] = []

    def _candidates(self, required: tuple[str, ...]) -> list[TreePruning]:
        form, thresholds, weights = TreePruning(), _THRESHOLDS, _DEPTH_WEIGHTS
        if self.form == "wang":
            form, thresholds, weights = WANG, [WANG.threshold], [WANG.depth_weight]
        return [
            replace(form, threshold=threshold, depth_weight=weight, required=required)
            for threshold in (thresholds if self.threshold is None else [self.threshold])
            for weight in (weights if self.depth_weight is None else [self.depth_weight])
        ]

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        super().fit(train, dev)
        probabilities = self.probabilities([example.sentence for example in dev]) if dev else []
        self._dev = [
            (e.sentence.heads, e.sentence.deps, e.references, p.tolist()) for e, p in zip(dev, probabilities)
        ]
        self.pruning = self._best_of(self._candidates(required_relations(train)))

    def _best_of(self, candidates: Sequence[TreePruning]) -> TreePruning:
        """Choose by token F1 on dev, under `free`. Pruning reads no words, so the relations stand in for them."""
        dev = [
            Example("", Sentence(deps, heads=heads, deps=deps), masks) for heads, deps, masks, _ in self._dev
        ]

        def outputs(pruning: TreePruning) -> Iterator[Sequence[bool]]:
            for example, (*_, probabilities) in zip(dev, self._dev):
                budget = BudgetRule("free").resolve(example)
                problems = pruning.problems(np.array(probabilities), example.sentence, budget)
                yield solve_in_order(problems, DEFAULT_BACKEND, DEFAULT_TIMEOUT).keep

        return best_on_dev(candidates, outputs, dev, token_f1, "the pruning")

    def probabilities(self, sentences: Sequence[Sentence]) -> list[Scores]:
        return [expit(log_odds) for log_odds in self.scores(sentences)]

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        return self.pruning.problems(self.probabilities([sentence])[0] + self.bias(budget), sentence, budget)

    def decode(self, scores: Scores, sentence: Sentence, budget: Budget) -> Compression:
        return self.solve_in_order(self.pruning.problems(expit(scores) + self.bias(budget), sentence, budget))

    def save(self, folder: Path) -> None:
        super().save(folder)
        saving.write_json(folder / PRUNING_FILE, asdict(self.pruning) | {"dev": self._dev})

    def load(self, folder: Path) -> None:
        super().load(folder)
        record = saving.read_json(folder / PRUNING_FILE)
        with saving.reading(folder / PRUNING_FILE):
            self._dev = record.pop("dev", [])
            saved = TreePruning(required=tuple(record.pop("required")), **record)
        candidates = self._candidates(saved.required)
        # Without dev data the first wins, so those that keep more of the saved values go first.
        kept = sorted(
            candidates, key=lambda c: (c.threshold != saved.threshold, c.depth_weight != saved.depth_weight)
        )
        self.pruning = self._best_of(candidates) if self._dev and saved not in candidates else kept[0]
