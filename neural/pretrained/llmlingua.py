"""LLMLingua-2 (Pan et al. 2024): Microsoft's token classifier for prompts, with its published weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression
from compsuite.core.errors import CompsuiteError
from compsuite.core.options import Count
from compsuite.core.sentence import Sentence
from compsuite.neural.pretrained.encoders import Pieces, Windows, open_model, open_tokeniser
from compsuite.neural.training.batches import Indices
from compsuite.neural.training.devices import repeatable, resolve_device
from compsuite.neural.training.memory import map_batches
from compsuite.solvers.methods.selection import select
from compsuite.solvers.problem import Scores
from compsuite.solvers.rates import BatchScorer


@lru_cache(maxsize=1)
def _open(name: str, device: torch.device) -> tuple[Any, Any]:
    """Open the classifier and its tokeniser. They stay out of the system, which is sent from worker to worker."""
    classifier = open_model("AutoModelForTokenClassification", name)
    if classifier.config.num_labels != 2:
        raise CompsuiteError(f"{name!r} does not label tokens as dropped or kept; name an LLMLingua-2 model")
    return classifier.to(device).eval(), open_tokeniser(name)


@dataclass(kw_only=True, eq=False)
class LLMLingua2(BatchScorer):
    """Fills a limit with the likeliest words. Under `free` it keeps those that are likelier kept than dropped."""

    classifier: str = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
    """The Hugging Face name, or the folder, of a model that labels tokens as dropped or kept."""
    threads: Count = 1
    """The number of CPU threads for torch."""

    deterministic = True
    honours_guards = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.trained_on = "MeetingBank" if self.classifier == LLMLingua2.classifier else "unknown"
        self.pretrained_folders = [self.classifier] if Path(self.classifier).is_dir() else []

    def scores(self, sentences: Sequence[Sentence]) -> list[Scores]:
        """Return each word's probability of being kept, which is the mean over its pieces."""
        device = resolve_device(self.device)
        classifier, tokeniser = _open(self.classifier, device)
        data = Pieces.of(sentences, tokeniser)

        def work(rows: Indices) -> list[Scores]:
            batch, found = data.batch(rows, device), []
            pieces = Windows.of(classifier, tokeniser).run(classifier, batch).softmax(2)[..., 1].cpu().numpy()
            for row, own, starts in zip(rows, pieces, batch.first_pieces.cpu().numpy()):
                starts, end = starts[: len(sentences[row])], data.lengths[row]
                found.append(np.add.reduceat(own[:end], starts) / np.diff(starts, append=end))
            return found

        with repeatable(device, self.threads), torch.no_grad():
            return map_batches(work, data.groups(8))

    def decode(self, scores: Scores, sentence: Sentence, budget: Budget) -> Compression:
        threshold = 0.5 if budget.free else 0.0
        return Compression(select(scores - threshold + self.bias(budget), sentence, budget).tolist())

    def warm_up(self) -> None:
        self.scores([Sentence(("warm",))])
