"""The bundled parser, run in NumPy so that it starts at once. `build` trains the same network in torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from compsuite.core.sentence import Sentence
from compsuite.neural.compact.encoder import NumpyEncoder, Vectors

WEIGHTS = Path(__file__).with_name("syntax.safetensors")


class SmallParser(NumpyEncoder):
    """`build.SyntaxNetwork` in NumPy."""

    def __init__(self, file: Path = WEIGHTS) -> None:
        super().__init__(file)
        # The first two classes are the root symbol's and the unknown's.
        self._tags = ["X", "dep", *self.metadata["tags"].split()]
        self._relations = ["X", "dep", *self.metadata["relations"].split()]

    def read(self, words: Sequence[str]) -> tuple[Sentence, Vectors]:
        """Return the parsed sentence, and at [a, b] the probability that word b is the head of word a."""
        [states] = self.encode([words])
        below, above, of_dependent, of_head = np.hsplit(self.linear("roles", states), 4)
        scores = self.linear("arcs", np.maximum(below, 0)) @ np.maximum(above, 0).T
        np.fill_diagonal(scores, -np.inf)
        scores -= scores.max(1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(1, keepdims=True))
        arcs = np.exp(scores[1:, 1:])
        heads = _tree(scores)[1:]
        labels = self.linear("relations", np.maximum(of_dependent[1:] + of_head[heads], 0)).argmax(1)
        sentence = Sentence(
            tuple(words),
            tags=tuple(self._tags[tag] for tag in self.linear("tags", states[1:]).argmax(1).tolist()),
            heads=tuple((heads - 1).tolist()),
            deps=tuple(self._relations[label] for label in labels.tolist()),
        )
        return sentence, arcs


def _tree(scores: Vectors) -> NDArray[np.intp]:
    """Return each position's best head, with one word under the root. A cycle is opened where that costs least."""
    top = 1 + scores[1:, 0].argmax()
    scores[:, 0] = -np.inf
    heads = scores.argmax(1)
    heads[[0, top]] = 0
    while True:
        ends = heads
        for _ in range(len(heads).bit_length()):
            ends = ends[ends]
        if not ends.any():
            return heads
        in_cycles = np.unique(ends)[1:]
        losses = np.where(ends == 0, scores[in_cycles, heads[in_cycles], None] - scores[in_cycles], np.inf)
        token, head = np.unravel_index(losses.argmin(), losses.shape)
        heads[in_cycles[token]] = head
