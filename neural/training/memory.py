"""Going on with smaller batches when a device's memory runs out."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from compsuite.neural.training.batches import Rows

T = TypeVar("T")
_SIGNS = (
    "out of memory",  # CUDA and MPS
    "Invalid buffer size",  # MPS, of a single tensor
    "can't allocate memory",  # a CPU
    "not enough memory",  # a CPU under Windows
)


def in_pieces(work: Callable[[list[Rows]], T], rows: Rows) -> T:
    """`work` on the rows as one batch. Whenever memory runs out, it starts again with batches of half the size."""
    count = 1
    while True:
        try:
            return work(np.array_split(rows, count))
        except RuntimeError as error:
            if count == len(rows) or not any(sign in str(error) for sign in _SIGNS):
                raise
        count = min(2 * count, len(rows))


def each_piece(work: Callable[[Rows], list[T]], groups: list[Rows]) -> list[T]:
    """For work that gives a result for each row of a batch: all rows' results, in the order of the rows' numbers."""
    found: dict[int, T] = {}
    for rows in groups:
        results = in_pieces(lambda pieces: [result for piece in pieces for result in work(piece)], rows)
        found.update(zip(rows.tolist(), results, strict=True))
    return [found[row] for row in range(len(found))]
