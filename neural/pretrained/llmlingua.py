"""LLMLingua-2 (Pan et al. 2024): Microsoft's token classifier for prompts, with its published weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from compsuite.budget import Budget
from compsuite.compressor import Compression, Compressor
from compsuite.errors import CompsuiteError
from compsuite.neural.pretrained.encoders import Pieces, Windows, fetch, open_tokeniser
from compsuite.neural.training.devices import cpu_threads, resolve_device
from compsuite.options import Count
from compsuite.sentence import Sentence
from compsuite.solvers.problem import Scores
from compsuite.solvers.selection import select


@lru_cache(maxsize=1)
def _open(name: str, device: torch.device) -> tuple[Any, Any]:
    """Kept out of the system itself, so that its 700 MB are not sent from worker to worker."""
    classifier = fetch("AutoModelForTokenClassification", name)
    if classifier.config.num_labels != 2:
        raise CompsuiteError(f"{name!r} does not label tokens as dropped or kept; name an LLMLingua-2 model")
    return classifier.to(device).eval(), open_tokeniser(name)


@dataclass(kw_only=True, eq=False)
class LLMLingua2(Compressor):
    """Fills a limit with the likeliest words. Under `free` it keeps those that are likelier kept than dropped."""

    classifier: str = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
    threads: Count = 1

    deterministic = True
    honours_guards = True

    def __post_init__(self) -> None:
        self.depends_on = [self.classifier] if Path(self.classifier).is_dir() else []

    def probabilities(self, sentences: Sequence[Sentence]) -> list[Scores]:
        """A word's probability of being kept is the mean over its pieces."""
        device = resolve_device(self.device)
        classifier, tokeniser = _open(self.classifier, device)
        data, found = Pieces.of(sentences, tokeniser), {}
        with cpu_threads(self.threads), torch.no_grad():
            for rows in data.groups(8):
                batch = data.batch(rows, device)
                pieces = (
                    Windows.of(classifier, tokeniser).run(classifier, batch).softmax(2)[..., 1].cpu().numpy()
                )
                for row, own, starts in zip(rows, pieces, batch.first_pieces.cpu().numpy()):
                    starts, end = starts[: len(sentences[row])], data.lengths[row]
                    found[row] = np.add.reduceat(own[:end], starts) / np.diff(starts, append=end)
        return [found[row] for row in range(len(sentences))]

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        return [
            Compression(select(probabilities - 0.5 * budget.free, sentence, budget).tolist())
            for probabilities, sentence, budget in zip(
                self.probabilities(sentences), sentences, budgets, strict=True
            )
        ]

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return self.compress_batch([sentence], [budget])[0]

    def warm_up(self) -> None:
        self.probabilities([Sentence(("warm",))])
