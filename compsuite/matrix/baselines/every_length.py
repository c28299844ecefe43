"""One run's outputs at every exact length, packed as the tokens that flip from each length to the next."""

import lzma
from collections.abc import Sequence

import numpy as np


def pack(masks: Sequence[Sequence[Sequence[int]]], codes: Sequence[Sequence[int]]) -> bytes:
    """Pack each sentence's masks and status codes at the lengths 1, 2 and so on. A sentence has under 256 tokens.

    The bytes are the codes, the number of flips at each length, and then each flip's distance from the one before.
    """
    changes = [np.diff(own, axis=0, prepend=0) for own in masks]
    flips = np.concatenate([np.argwhere(own)[:, 1] for own in changes])
    counts = np.concatenate([np.count_nonzero(own, axis=1) for own in changes])
    if max(len(own[0]) for own in masks) > 255:
        raise ValueError("a sentence of over 255 tokens cannot be stored at every length")
    parts = np.concatenate([*codes, counts, np.diff(flips, prepend=0)]).astype(np.uint8)
    return lzma.compress(parts.tobytes(), preset=9 | lzma.PRESET_EXTREME)


def unpack(
    packed: bytes, sizes: Sequence[int], longest: int, lengths: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The masks at these lengths, end to end, and their codes. None is over `longest`. A length of 0 has the code 0."""
    stored = np.minimum(sizes, longest)
    codes, counts, steps = np.split(
        np.frombuffer(lzma.decompress(packed), np.uint8), stored.sum() * np.array([1, 2])
    )
    sentence = np.repeat(np.arange(len(sizes)), stored)
    first = np.cumsum(stored) - stored
    is_reached = np.arange(len(sentence)) < (first + lengths)[sentence]
    starts = (np.cumsum(sizes) - sizes)[sentence]
    tokens = np.repeat(starts, counts) + np.cumsum(steps, dtype=np.uint8)
    masks = np.bincount(tokens[np.repeat(is_reached, counts)], minlength=sum(sizes)) % 2
    return masks.astype(np.uint8), np.where(lengths, codes[first + lengths - 1], 0)
