"""`entailment`: the probability that the source entails the output, from a model of natural language inference."""

from collections.abc import Sequence
from typing import Any

from compsuite.core.errors import CompsuiteError
from compsuite.metrics import Pair
from compsuite.neural.judges.judge import Judge, as_prose
from compsuite.neural.judges.scores import Texts


class Entailment(Judge):
    model_class = "AutoModelForSequenceClassification"

    def __init__(self, model: str, **options: Any) -> None:
        super().__init__(model, **options)
        labels = {name.lower(): place for place, name in self.model.config.id2label.items()}
        if "entailment" not in labels:
            raise CompsuiteError(
                f"{model!r} has no label 'entailment'; name a model of natural language inference"
            )
        self._label = labels["entailment"]

    def texts(self, pair: Pair) -> Texts:
        return as_prose(pair.source.words), as_prose(pair.output)

    def score(self, batch: Sequence[Texts]) -> list[float]:
        return (100 * self.model(**self.encode(*zip(*batch))).logits.softmax(1)[:, self._label]).tolist()
