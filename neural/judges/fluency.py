"""`fluency`: SLOR (Kann et al. 2018), the mean over an output's pieces of log P(piece | those before) − log P(piece).

A pretrained model comes with no unigram model. P(piece) is here its own mean prediction over a fixed text.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from compsuite.core.errors import CompsuiteError
from compsuite.metrics import Pair
from compsuite.neural.judges.judge import MAX_PIECES, Judge, as_prose
from compsuite.neural.judges.scores import Texts
from compsuite.systems import registry

_SENTENCES_FOR_UNIGRAMS = 64


class Fluency(Judge):
    model_class = "AutoModelForCausalLM"

    def __init__(self, model: str, **options: Any) -> None:
        super().__init__(model, **options)
        if self.tokeniser.bos_token_id is None or self.tokeniser.mask_token_id is not None:
            raise CompsuiteError(
                f"{model!r} is not a left-to-right language model with a start symbol; name one like gpt2"
            )

    def texts(self, pair: Pair) -> Texts:
        return (as_prose(pair.output),)

    def _predictions(self, texts: Sequence[str]) -> list[tuple[Tensor, Tensor]]:
        """Return, for each text, its pieces (n,) and the log-probabilities at each (n, vocabulary)."""
        found = self.tokeniser(list(texts), add_special_tokens=False).input_ids
        start = self.tokeniser.bos_token_id
        rows = [torch.tensor([start, *ids[:MAX_PIECES]], device=self.device) for ids in found]
        # The padding comes last, where no real piece looks.
        padded = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
        logits = self.model(padded[:, :-1], use_cache=False).logits
        return [(row[1:], own[: len(row) - 1].log_softmax(1)) for row, own in zip(rows, logits)]

    @cached_property
    def _unigrams(self) -> Tensor:
        examples = registry.corpora.get("demo")().train()[:_SENTENCES_FOR_UNIGRAMS]
        texts = sorted((as_prose(example.sentence.words) for example in examples), key=len)
        batches = (self._predictions(texts[first : first + 8]) for first in range(0, len(texts), 8))
        totals = torch.stack([own.logsumexp(0) for batch in batches for _, own in batch])
        return totals.logsumexp(0).log_softmax(0)

    def score(self, batch: Sequence[Texts]) -> list[float]:
        return [
            (own.gather(1, pieces[:, None])[:, 0] - self._unigrams[pieces]).mean().item()
            for pieces, own in self._predictions([text for (text,) in batch])
        ]
