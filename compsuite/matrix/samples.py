"""Nested samples of a training split, for learning curves."""

import random

from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example
from compsuite.matrix.data import Dataset


class Sample(Dataset):
    """A dataset with `size` of its training pairs, in their order. With one seed, a larger sample holds a smaller."""

    def __init__(self, whole: Dataset, size: int, seed: int) -> None:
        if size > (count := len(whole.split("train"))):
            raise CompsuiteError(
                f"{whole.label} has {count:,} training pairs; give --train-size at most that"
            )
        vars(self).update(vars(whole), _keys={})
        self._whole, self._places = whole, sorted(random.Random(seed).sample(range(count), count)[:size])

    def split(self, name: str, *, parsed: bool = False) -> list[Example]:
        examples = self._whole.split(name, parsed=parsed)
        return [examples[place] for place in self._places] if name == "train" else examples
