"""What systems learn from, and keys for it."""

import random
from collections.abc import Collection
from dataclasses import replace
from itertools import compress

from compsuite.core.cache import digest
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example
from compsuite.matrix.data.dataset import Dataset
from compsuite.matrix.workers.messages import TrainingData


class TrainingSet:
    """A dataset's training pairs, dev split and extra text.

    With `size`, it has only a sample of the pairs, in their order. With one seed, a larger sample holds a smaller.
    """

    def __init__(self, dataset: Dataset, size: int | None = None, seed: int = 0) -> None:
        self.dataset, self._places = dataset, None
        if size is not None:
            if size > (count := len(dataset.split("train"))):
                raise CompsuiteError(
                    f"{dataset.label} has {count:,} training pairs; give --train-size at most that"
                )
            self._places = tuple(sorted(random.Random(seed).sample(range(count), count)[:size]))

    def data(self, needs: Collection[str]) -> TrainingData:
        """The arguments of `pretrain` and `fit`, for a system with these needs."""
        text = self.dataset.text if "text" in needs else None
        if "train" not in needs:
            return TrainingData(text)
        train = self.dataset.split("train", parsed="parse" in needs, places=self._places)
        dev = self.dataset.split("dev", parsed="parse" in needs)
        return TrainingData(text, (_without_empty_references(train), _without_empty_references(dev)))

    def calibration(self, needs: Collection[str]) -> tuple[Example, ...]:
        """The argument of `calibrate`, for a system that needs it."""
        return tuple(self.dataset.split("dev", parsed="parse" in needs)) if "dev" in needs else ()

    def key(self, needs: Collection[str]) -> str:
        """A key for `data` and `calibration`, found without parsing."""
        dataset, wanted = self.dataset, {*needs, "dev"} if "train" in needs else needs
        names = [name for name in ("text", "train", "dev") if name in wanted]
        is_parsed = "parse" in needs and not all(dataset.has_parses(n) for n in names if n != "text")
        key = digest(list(map(dataset.key, names)), is_parsed and dataset.parser.identity)
        return digest(key, self._places) if self._places and "train" in needs else key


def _without_empty_references(examples: list[Example]) -> list[Example]:
    """Drop references that share no word with their source, which would teach a system to keep nothing."""
    usable = []
    for example in examples:
        if not example.written or all(kept := list(map(any, example.references))):
            usable.append(example)
        elif any(kept):
            masks, written = tuple(compress(example.references, kept)), tuple(compress(example.written, kept))
            usable.append(replace(example, references=masks, written=written))
    return usable
