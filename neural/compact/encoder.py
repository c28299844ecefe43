"""The taggers' BiLSTM over hashed features, in NumPy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from compsuite.neural.compact.features import FEATURES, feature_rows

FORMAT_VERSION = "1"
Vectors = NDArray[np.float32]


def _lstm(inputs: Vectors, recurrent: Vectors) -> Vectors:
    """Run an LSTM both ways, from weighted inputs (4, 2, n, B, H) to states (n, 2, B, H).

    A step is mostly NumPy's cost per call, so it works in place on contiguous arrays, and makes no views.
    """
    _, _, n, *shape = inputs.shape
    parts = np.empty((4, 2, *shape), np.float32)
    gates, (take, remember, show, candidate) = parts[:3], parts
    halves = np.full_like(gates, 0.5)
    hidden, cell = np.zeros((2, 2, *shape), np.float32)
    outputs = np.empty((n, 2, *shape), np.float32)
    for given, output in zip(np.ascontiguousarray(np.moveaxis(inputs, 2, 0)), outputs):
        np.matmul(hidden, recurrent, out=parts)
        parts += given
        np.tanh(parts, out=parts)
        gates *= halves
        gates += halves
        cell *= remember
        candidate *= take
        cell += candidate
        hidden = np.tanh(cell, out=output)
        hidden *= show
    return outputs


class NumpyEncoder:
    """A BiLSTM with the weights of a file. `metadata` has the file's own."""

    def __init__(self, file: Path) -> None:
        with safe_open(file, "numpy") as stored:
            self.metadata = stored.metadata() or {}
            if self.metadata.get("format") != FORMAT_VERSION:
                raise ValueError(f"its format is not {FORMAT_VERSION}")
            self._known = [stored.get_tensor(f"known.{name}") for name in FEATURES]
            self._weights = {name: stored.get_tensor(name).astype(np.float32) for name in stored.keys()}  # noqa: SIM118
        depth = sum(name.endswith("weight_hh_l0") for name in self._weights) // 2
        self._layers = [self._layer(number) for number in range(depth)]

    def _layer(self, number: int) -> tuple[Vectors, Vectors, Vectors]:
        """Return a layer's input weights, recurrent weights and biases, each as (part, direction, from, to).

        The parts are the input, forget and output gates, and then the candidate. σ(x) = (1 + tanh(x / 2)) / 2,
        so with the gates' weights halved one tanh serves all four.
        """

        def by_part(name: str) -> Vectors:
            both = [self._weights[f"encoder.{way}.{number}.{name}_l0"] for way in ("forwards", "backwards")]
            i, f, g, o = np.split(np.atleast_3d(np.stack(both)).swapaxes(1, 2), 4, axis=2)
            return np.ascontiguousarray([i / 2, f / 2, o / 2, g])

        return by_part("weight_ih"), by_part("weight_hh"), by_part("bias_ih") + by_part("bias_hh")

    def linear(self, name: str, x: Vectors) -> Vectors:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _embed(self, words: Sequence[str]) -> Vectors:
        """Return the first layer's input. It begins with the root symbol, row 0."""
        rows = enumerate(feature_rows(words, self._known))
        vectors = [self._weights[f"encoder.embeddings.{k}.weight"][np.append(0, ids)] for k, ids in rows]
        return np.hstack(vectors)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """Return each sentence's top states, of the root and the words: (n + 1, 2H). Padding comes last both ways."""
        states = [self._embed(words) for words in sentences]
        for inputs, recurrent, bias in self._layers:
            parts = np.zeros((4, 2, max(map(len, states)), len(states), recurrent.shape[-1]), np.float32)
            for k, own in enumerate(states):
                parts[:, :, : len(own), k] = np.stack([own, own[::-1]]) @ inputs + bias
            outputs = _lstm(parts, recurrent)
            unpadded = (outputs[: len(own), :, k] for k, own in enumerate(states))
            states = [np.hstack([own[:, 0], own[::-1, 1]]) for own in unpadded]
        return states

    def knows(self, word: str) -> bool:
        """Whether the word was in the training text."""
        return bool(feature_rows([word], self._known)[0][0] > 1)
