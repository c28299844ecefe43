"""Going on with smaller batches when a device's memory runs out."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from compsuite.neural.training.batches import Indices

T = TypeVar("T")
_SIGNS = (
    "out of memory",  # CUDA and MPS
    "Invalid buffer size",  # MPS, of a single tensor
    "can't allocate memory",  # a CPU
    "not enough memory",  # a CPU under Windows
)


def split_until_it_fits(work: Callable[[list[Indices]], T], rows: Indices) -> T:
    """Call `work` with the rows as one batch. Whenever memory runs out, start again with batches of half the size."""
    count = 1
    while True:
        try:
            return work(np.array_split(rows, count))
        except RuntimeError as error:
            if count == len(rows) or not any(sign in str(error) for sign in _SIGNS):
                raise
        count = min(2 * count, len(rows))


def map_batches(work: Callable[[Indices], list[T]], groups: list[Indices]) -> list[T]:
    """Call `work`, which gives a result for each row, on each group. Return all results in the order of the rows."""
    found: dict[int, T] = {}
    for rows in groups:
        results = split_until_it_fits(lambda parts: [result for part in parts for result in work(part)], rows)
        found.update(zip(rows.tolist(), results, strict=True))
    return [found[row] for row in range(len(found))]
