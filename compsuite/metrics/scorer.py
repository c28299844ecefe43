"""Every metric for one output, averaged over the sentence's references."""

import math
from collections.abc import Sequence

import numpy as np

from compsuite.errors import describe
from compsuite.metrics.definitions import BUILT_IN, Pair, all_metrics
from compsuite.sentence import Example, Mask

Answer = tuple[tuple[str, ...], Mask | None, float | None]
"""An output's words if it has no mask, its mask, and its time."""


class Scorer:
    """`columns` names the values of `score`: the metrics, and then the weights of the pooled ones."""

    def __init__(self, ascii_rouge: bool = False) -> None:
        self.metrics = all_metrics()
        self._ascii_rouge = ascii_rouge
        self._pooled = {place: m.weight for place, m in enumerate(self.metrics.values()) if m.weight}
        self.columns = [*self.metrics, *(f"{name}:weight" for name, m in self.metrics.items() if m.weight)]
        self.problems: dict[str, str] = {}
        """For each plug-in metric that raised, its first error."""

    def score_all(self, example: Example, outputs: Sequence[Answer]) -> np.ndarray:
        """A row of values for each output. Outputs that are identical are scored once."""
        # Of the built-in metrics, only `seconds` reads the time. A plug-in may.
        timed = self.metrics.keys() != BUILT_IN.keys()
        distinct: dict[Answer, int] = {}
        rows = [
            distinct.setdefault((words, keep, seconds if timed else None), len(distinct))
            for words, keep, seconds in outputs
        ]
        kept = example.sentence.kept
        scores = [
            self.score(example, words if keep is None else kept(keep), keep, seconds)
            for words, keep, seconds in distinct
        ]
        values = np.array(scores)[rows]
        values[:, self.columns.index("seconds")] = [
            math.nan if seconds is None else seconds for *_, seconds in outputs
        ]
        return values

    def score(
        self, example: Example, words: Sequence[str], keep: Mask | None, seconds: float | None = None
    ) -> list[float]:
        """The values for an output's words and mask. An undefined one is NaN."""
        source = example.sentence
        pairs = [
            Pair(source, tuple(words), source.kept(mask), keep, mask, seconds, self._ascii_rouge)
            for mask in example.references
        ]
        rows = [self._score_pair(pair, example.id) for pair in pairs]
        means = rows[0] if len(rows) == 1 else [sum(column) / len(rows) for column in zip(*rows)]
        for place, weigh in self._pooled.items():
            weights = [weigh(pair) for pair in pairs]
            if len(rows) > 1 and any(weights):
                means[place] = sum(row[place] * weight for row, weight in zip(rows, weights)) / sum(weights)
            means.append(sum(weights))
        return means

    def _score_pair(self, pair: Pair, id: str) -> list[float]:
        values = []
        for name, metric in self.metrics.items():
            try:
                value = metric.score(pair)
                values.append(math.nan if value is None else float(value))
            except Exception as error:  # a plug-in metric must not cost the run its other figures
                self.problems.setdefault(
                    name, f"The metric {name} failed on sentence {id}: {describe(error)}"
                )
                values.append(math.nan)
        return values
