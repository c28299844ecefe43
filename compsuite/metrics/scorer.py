"""Every metric for many outputs, each averaged over its sentence's references."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from compsuite.core.answer import Answer
from compsuite.core.errors import describe
from compsuite.core.progress import track
from compsuite.core.sentence import ENGLISH, Example
from compsuite.metrics.definitions import BUILT_IN, Metric
from compsuite.metrics.pairs import Pairs
from compsuite.metrics.selection import open_metrics
from compsuite.systems import catalogue

OUTPUTS_AT_ONCE, PAIRS_IN_A_BATCH = 30_000, 256


class Scorer:
    """Scores outputs. `columns` names its values: the metrics, and then the weights of the pooled ones."""

    def __init__(self, ascii_rouge: bool = False, metrics: Mapping[str, Metric] | None = None) -> None:
        self.metrics = open_metrics() if metrics is None else metrics
        self._ascii_rouge = ascii_rouge
        self.columns = [*self.metrics, *(f"{name}:weight" for name, m in self.metrics.items() if m.weight)]
        self.problems: dict[str, str] = {}
        """For each metric whose figures cannot be trusted, why: its first error, or its language."""

    def score_corpus(self, examples: Sequence[Example], runs: Sequence[Sequence[Answer]]) -> np.ndarray:
        """The values by run, sentence and column. An undefined one is NaN. Equal outputs are scored once."""
        for name in self.metrics:
            runs_default = name.partition(":")[0] in catalogue.MODEL_METRICS and "model=" not in name
            if runs_default and examples[0].sentence.language != ENGLISH:
                self.problems[name] = (
                    f"{name} ran an English model; give {name}:model= one for this language."
                )
        values = np.empty((len(self.columns), len(runs), len(examples)))
        step = max(1, OUTPUTS_AT_ONCE // len(runs))
        for block in track(
            [slice(first, first + step) for first in range(0, len(examples), step)], "scoring"
        ):
            found = self._columns(examples[block], [run[block] for run in runs])
            values[..., block] = [found[name] for name in self.columns]
        return values.transpose(1, 2, 0)

    def _columns(
        self, examples: Sequence[Example], runs: Sequence[Sequence[Answer]]
    ) -> dict[str, np.ndarray]:
        # A plug-in that takes one pair may read its time.
        timed = {name: name not in BUILT_IN and not metric.batched for name, metric in self.metrics.items()}
        kinds = {kind: Pairs(examples, runs, self._ascii_rouge, kind) for kind in set(timed.values())}
        found = {}
        for name, metric in self.metrics.items():
            pairs = kinds[timed[name]]
            values = np.asarray(
                metric.score(pairs) if name in BUILT_IN else self._score_in_batches(name, pairs), float
            )
            found[name] = pairs.sums(values) / [len(example.targets) for example in examples]
            if metric.weight:
                total = found[f"{name}:weight"] = pairs.sums(weights := metric.weight(pairs))
                np.divide(pairs.sums(values * weights), total, out=found[name], where=total > 0)
        return found | {"seconds": np.array([[answer.seconds for answer in run] for run in runs], float)}

    def _score_in_batches(self, name: str, pairs: Pairs) -> np.ndarray:
        """Score with a plug-in or a model. A batch that fails is NaN and noted, and costs no other figure."""
        metric, listed, values = self.metrics[name], pairs.listed(), np.full(len(pairs), math.nan)
        size = PAIRS_IN_A_BATCH if metric.batched else 1
        for first in track(range(0, len(listed), size), name):
            batch = listed[first : first + size]
            try:
                found = list(metric.score(batch)) if metric.batched else [metric.score(*batch)]
                if len(found) != len(batch):
                    raise ValueError(f"it gave {len(found)} values for {len(batch)} pairs")
                values[first : first + size] = [
                    math.nan if value is None else float(value) for value in found
                ]
            except Exception as error:
                where = "a batch" if metric.batched else f"sentence {pairs.ids[first]}"
                self.problems.setdefault(name, f"The metric {name} failed on {where}: {describe(error)}")
        return values
