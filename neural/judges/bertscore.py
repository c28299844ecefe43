"""`bertscore` (Zhang et al. 2020): F1 of each piece's best cosine on the other side, with no idf and no rescaling."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import torch
from torch import Tensor

from compsuite.core.errors import CompsuiteError
from compsuite.metrics import Pair
from compsuite.neural.judges.judge import Judge
from compsuite.neural.judges.scores import Texts

# The layers that its authors chose, for those of their models that are encoders like BERT.
_LAYERS = {
    "albert-base-v2": 9,
    "albert-large-v2": 14,
    "bert-base-chinese": 8,
    "bert-base-multilingual-cased": 9,
    "bert-base-turkish-cased": 10,
    "bert-base-uncased": 9,
    "bert-large-uncased": 18,
    "deberta-base": 9,
    "deberta-base-mnli": 9,
    "deberta-large": 16,
    "deberta-large-mnli": 18,
    "deberta-v3-base": 9,
    "deberta-v3-large": 12,
    "deberta-xlarge": 18,
    "deberta-xlarge-mnli": 40,
    "distilbert-base-multilingual-cased": 5,
    "distilbert-base-uncased": 5,
    "distilroberta-base": 5,
    "mdeberta-v3-base": 10,
    "roberta-base": 10,
    "roberta-large": 17,
    "roberta-large-mnli": 19,
    "scibert_scivocab_cased": 9,
    "scibert_scivocab_uncased": 8,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}


class BERTScore(Judge):
    model_class = "AutoModel"

    def __init__(self, model: str, layer: str | None = None, **options: Any) -> None:
        layer = layer or str(_LAYERS.get(PurePath(model).name, ""))
        if not layer:
            raise CompsuiteError(
                f"bertscore knows no published layer for {model!r}; add layer=N, or name one such as roberta-large"
            )
        super().__init__(model, **options)
        depth = self.model.config.num_hidden_layers
        if not (layer.isdecimal() and int(layer) <= depth):
            raise CompsuiteError(f"{model!r} has no layer {layer}; give one from 0 to {depth}")
        if self.tokeniser.cls_token_id is None:
            raise CompsuiteError(f"{model!r} is not an encoder like BERT or RoBERTa; name one")
        self.settings["layer"] = int(layer)
        # RoBERTa's pieces hold the space before a word, and the authors' code gives the first word one too.
        self._opening = " " if self.model.config.model_type == "roberta" else ""
        if self._opening:
            self.settings["prefix"] = "space"

    def texts(self, pair: Pair) -> Texts:
        return self._opening + " ".join(pair.reference), self._opening + " ".join(pair.output)

    def score(self, batch: Sequence[Texts]) -> list[float]:
        texts = list(dict.fromkeys(text for case in batch for text in case))
        inputs = self.encode(texts)
        states = self.model(**inputs, output_hidden_states=True).hidden_states[self.settings["layer"]]
        units = torch.nn.functional.normalize(states, dim=2)
        vectors = {text: own[mask.bool()] for text, own, mask in zip(texts, units, inputs["attention_mask"])}
        return [_f1(vectors[reference] @ vectors[output].T) for reference, output in batch]


def _f1(cosines: Tensor) -> float:
    """Return the F1 of each piece's best match. The opening and closing symbols can be matched, but need no match."""
    recall, precision = cosines[1:-1].amax(1).mean(), cosines[:, 1:-1].amax(0).mean()
    return (200 * precision * recall / (precision + recall)).nan_to_num().item()
