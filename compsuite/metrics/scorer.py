"""Every metric for one output, averaged over the sentence's references."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from compsuite.core.answer import Answer
from compsuite.core.errors import describe
from compsuite.core.progress import track
from compsuite.core.sentence import ENGLISH, Example, Output
from compsuite.metrics.definitions import BUILT_IN, Metric, Pair
from compsuite.metrics.selection import open_metrics

PAIRS_AT_ONCE = 256


class Scorer:
    """`columns` names the values of `score`: the metrics, and then the weights of the pooled ones."""

    def __init__(self, ascii_rouge: bool = False, metrics: Mapping[str, Metric] | None = None) -> None:
        self.metrics = open_metrics() if metrics is None else metrics
        self._ascii_rouge = ascii_rouge
        self._pooled = {place: m.weight for place, m in enumerate(self.metrics.values()) if m.weight}
        self.columns = [*self.metrics, *(f"{name}:weight" for name, m in self.metrics.items() if m.weight)]
        self.problems: dict[str, str] = {}
        """For each metric whose figures cannot be trusted, why: its first error, or its language."""

    def score_corpus(self, examples: Sequence[Example], runs: Sequence[Sequence[Answer]]) -> np.ndarray:
        """The values by run, sentence and column. It goes sentence by sentence, so that runs share the work on each."""
        values = np.empty((len(runs), len(examples), len(self.columns)))
        for place, example in enumerate(track(examples, "scoring")):
            values[:, place] = self.score_all(example, [run[place] for run in runs])
        for column, (name, metric) in enumerate(self.metrics.items()):
            if metric.model and "model=" not in name and examples[0].sentence.language != ENGLISH:
                self.problems[name] = (
                    f"{name} ran an English model; give {name}:model= one for this language."
                )
            if metric.batched:
                values[..., column] = self._in_batches(name, examples, runs)
        return values

    def _in_batches(
        self, name: str, examples: Sequence[Example], runs: Sequence[Sequence[Answer]]
    ) -> np.ndarray:
        distinct: dict[tuple[int, Output], int] = {}
        numbers = [
            [distinct.setdefault((at, run[at].output), len(distinct)) for run in runs]
            for at in range(len(examples))
        ]
        pairs, owners = list[Pair](), list[int]()
        for (place, output), number in distinct.items():
            pairs += (own := self._pairs(examples[place], output))
            owners += [number] * len(own)
        values = np.full(len(pairs), math.nan)
        for first in track(range(0, len(pairs), PAIRS_AT_ONCE), name):
            batch = pairs[first : first + PAIRS_AT_ONCE]
            try:
                if len(found := list(self.metrics[name].score(batch))) != len(batch):
                    raise ValueError(f"it gave {len(found)} values for {len(batch)} pairs")
                values[first : first + len(batch)] = [
                    math.nan if value is None else float(value) for value in found
                ]
            except Exception as error:
                self.problems.setdefault(name, f"The metric {name} failed on a batch: {describe(error)}")
        return (np.bincount(owners, values) / np.bincount(owners))[numbers].T

    def _pairs(self, example: Example, output: Output, seconds: float | None = None) -> list[Pair]:
        rest = seconds, self._ascii_rouge, example.printed(output)
        return [
            Pair(example.sentence, output.words, own.words, output.keep, own.keep, *rest, text)
            for own, text in zip(example.targets, example.printed_targets)
        ]

    def score_all(self, example: Example, answers: Sequence[Answer]) -> np.ndarray:
        """A row of values for each answer. Outputs that are identical are scored once."""
        # Of the built-in metrics, only `seconds` reads the time. A plug-in may.
        timed = any(name not in BUILT_IN and not metric.batched for name, metric in self.metrics.items())
        distinct: dict[tuple[Output, float | None], int] = {}
        rows = [distinct.setdefault((a.output, a.seconds if timed else None), len(distinct)) for a in answers]
        values = np.array([self.score(example, *each) for each in distinct])[rows]
        values[:, self.columns.index("seconds")] = [
            math.nan if a.seconds is None else a.seconds for a in answers
        ]
        return values

    def score(self, example: Example, output: Output, seconds: float | None = None) -> list[float]:
        """The values for one output. An undefined one is NaN, and so is a batched one."""
        pairs = self._pairs(example, output, seconds)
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
                value = None if metric.batched else metric.score(pair)
                values.append(math.nan if value is None else float(value))
            except Exception as error:  # a plug-in metric must not cost the run its other figures
                self.problems.setdefault(
                    name, f"The metric {name} failed on sentence {id}: {describe(error)}"
                )
                values.append(math.nan)
        return values
