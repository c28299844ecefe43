"""One run's outputs at every exact length, packed as the lengths at which each token comes or goes."""

import lzma
from collections.abc import Sequence

import numpy as np


def pack(masks: Sequence[Sequence[Sequence[int]]], codes: Sequence[Sequence[int]]) -> bytes:
    """Pack each sentence's masks and status codes at the lengths 1, 2 and so on, up to 255.

    The bytes are the codes and then, for each token, the distances between the lengths at which it flips, and a 0.
    """
    if max(map(len, masks)) > 255:
        raise ValueError("no more than 255 lengths of a sentence can be stored")
    flips = (np.flatnonzero(token) + 1 for own in masks for token in np.diff(own, axis=0, prepend=0).T)
    steps = [np.append(np.diff(lengths, prepend=0), 0) for lengths in flips]
    parts = np.concatenate([*codes, *steps]).astype(np.uint8)
    return lzma.compress(parts.tobytes(), preset=9 | lzma.PRESET_EXTREME)


def unpack(
    packed: bytes, sizes: Sequence[int], longest: int, lengths: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The masks at these lengths, end to end, and their codes. None is over `longest`. A length of 0 has the code 0."""
    stored = np.minimum(sizes, longest)
    codes, steps = np.split(np.frombuffer(lzma.decompress(packed), np.uint8), [stored.sum()])
    # The running sum of all steps rises, so a search finds the end of each token's flips up to its length.
    sums, ends = np.cumsum(steps, dtype=np.int64), np.flatnonzero(steps == 0)
    starts, limits = np.append(0, ends[:-1] + 1), np.append(0, sums[ends[:-1]]) + np.repeat(lengths, sizes)
    flips = np.minimum(np.searchsorted(sums, limits, side="right"), ends) - starts
    first = np.cumsum(stored) - stored
    return (flips % 2).astype(np.uint8), np.where(lengths, codes[first + lengths - 1], 0)
