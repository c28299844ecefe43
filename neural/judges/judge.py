"""What the model metrics share: opening a model, batches of like length, and a cache by text and revision."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from nltk.tokenize.treebank import TreebankWordDetokenizer

from compsuite.core.cache import cache_folder, digest, digest_files
from compsuite.metrics import Pair
from compsuite.neural.judges.scores import Texts, read_scores, write_scores
from compsuite.neural.pretrained.encoders import open_model
from compsuite.neural.pretrained.hub import fetch, revision_of
from compsuite.neural.training.devices import repeatable, resolve_device
from compsuite.neural.training.memory import map_batches

MAX_PIECES = 512
_BATCH = 16
_CODE = digest([digest_files(file) for file in sorted(Path(__file__).parent.rglob("*.py"))])


class Judge(ABC):
    """A metric that scores batches of texts with a pretrained model. An empty output scores 0."""

    model_class: ClassVar[str]
    language: ClassVar[str | None] = None
    """The only language that it knows, whatever its model."""

    def __init__(
        self, model: str, *, revision: str | None = None, device: str = "auto", cache: bool = True
    ) -> None:
        self.device, self._cache = resolve_device(device), cache
        self.tokeniser = fetch("AutoTokenizer", model, revision)
        self.model = open_model(self.model_class, model, revision).eval()
        self.name, self.revision = model, revision or revision_of(model)
        self.settings: dict[str, Any] = {}

    @property
    def identity(self) -> str:
        settings = (f"{name} {value}" for name, value in self.settings.items())
        return " ".join([f"{self.name}@{self.revision[:12]}", *settings])

    @abstractmethod
    def texts(self, pair: Pair) -> Texts: ...

    @abstractmethod
    def score(self, batch: Sequence[Texts]) -> list[float]: ...

    def __call__(self, pairs: Sequence[Pair]) -> list[float]:
        cases = [self.texts(pair) if pair.output else () for pair in pairs]
        name = f"{digest(_CODE, type(self).__name__, self.revision, self.settings)}.sqlite"
        file = cache_folder("metrics") / name if self._cache else None
        found = (read_scores(file, cases) if file else {}) | {(): 0.0}
        missing = sorted(set(cases) - found.keys(), key=lambda case: (sum(map(len, case)), case))
        computed = dict(zip(missing, self._computed(missing)))
        if file:
            write_scores(file, computed)
        found |= computed
        return [found[case] for case in cases]

    def _computed(self, cases: Sequence[Texts]) -> list[float]:
        groups = [np.arange(len(cases))[first : first + _BATCH] for first in range(0, len(cases), _BATCH)]
        with repeatable(self.device, torch.get_num_threads()), torch.no_grad():
            self.model.to(self.device)
            return map_batches(lambda rows: self.score([cases[row] for row in rows]), groups)

    def encode(self, *columns: Sequence[str]) -> Any:
        """Tokenise texts, or pairs of them, into one padded batch. A long one is cut."""
        most = min(MAX_PIECES, self.tokeniser.model_max_length)
        options = {"padding": True, "truncation": True, "max_length": most, "return_tensors": "pt"}
        return self.tokeniser(*map(list, columns), **options).to(self.device)


@lru_cache(maxsize=2**12)
def as_prose(words: tuple[str, ...]) -> str:
    """Join tokens into ordinary text, with no space before marks and clitics, and with a capital first."""
    text = TreebankWordDetokenizer().detokenize(
        [word.replace("’", "'") for word in words], convert_parentheses=True
    )
    return text[:1].upper() + text[1:]
