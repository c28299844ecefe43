"""`compact`: a small BiLSTM with bundled weights, run in NumPy so that it starts at once.

`build` trains the same network in torch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from compsuite.budget import Budget
from compsuite.compressor import Compression
from compsuite.errors import CompsuiteError, describe
from compsuite.neural.compact.features import FEATURES, feature_rows
from compsuite.sentence import Sentence
from compsuite.solvers.ilp import ILPCompressor, solve_in_order
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.rates import RateMatching

FORMAT_VERSION = 1
WEIGHTS = Path(__file__).with_name("compact.safetensors")
Vectors = NDArray[np.float32]
_FREE_BONUS, _BONUS_UNDER_A_LIMIT, _MAIN_VERB_BONUS = 0.1, 1.0, 5.0
_GROUP = 8  # sentences that step together: a small group needs little padding


def _lstm(inputs: Vectors, recurrent: Vectors) -> Vectors:
    """From weighted inputs (4, 2, n, B, H) to both directions' states (n, 2, B, H).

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


class NumpyNetwork:
    def __init__(self, file: Path) -> None:
        with safe_open(file, "numpy") as stored:
            if (stored.metadata() or {}).get("format") != str(FORMAT_VERSION):
                raise ValueError(f"its format is not {FORMAT_VERSION}")
            self._known = [stored.get_tensor(f"known.{name}") for name in FEATURES]
            self._weights = {name: stored.get_tensor(name).astype(np.float32) for name in stored.keys()}  # noqa: SIM118
        depth = sum(name.endswith("weight_hh_l0") for name in self._weights) // 2
        self._layers = [self._layer(number) for number in range(depth)]

    def _layer(self, number: int) -> tuple[Vectors, Vectors, Vectors]:
        """Input weights, recurrent weights and biases, each as (part, direction, from, to).

        The parts are the input, forget and output gates, and then the candidate. σ(x) = (1 + tanh(x / 2)) / 2,
        so with the gates' weights halved one tanh serves all four.
        """

        def by_part(name: str) -> Vectors:
            both = [self._weights[f"encoder.{way}.{number}.{name}_l0"] for way in ("forwards", "backwards")]
            i, f, g, o = np.split(np.atleast_3d(np.stack(both)).swapaxes(1, 2), 4, axis=2)
            return np.ascontiguousarray([i / 2, f / 2, o / 2, g])

        return by_part("weight_ih"), by_part("weight_hh"), by_part("bias_ih") + by_part("bias_hh")

    def _linear(self, name: str, x: Vectors) -> Vectors:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _embed(self, words: Sequence[str]) -> Vectors:
        """The first layer's input. It begins with the root symbol, row 0."""
        rows = enumerate(feature_rows(words, self._known))
        return np.hstack(
            [self._weights[f"encoder.embeddings.{k}.weight"][np.append(0, ids)] for k, ids in rows]
        )

    def _encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """For each sentence, the top layer's state at each word: (n, 2H). Both directions meet the padding last."""
        states = [self._embed(words) for words in sentences]
        for inputs, recurrent, bias in self._layers:
            parts = np.zeros((4, 2, max(map(len, states)), len(states), recurrent.shape[-1]), np.float32)
            for k, own in enumerate(states):
                parts[:, :, : len(own), k] = np.stack([own, own[::-1]]) @ inputs + bias
            outputs = _lstm(parts, recurrent)
            unpadded = (outputs[: len(own), :, k] for k, own in enumerate(states))
            states = [np.hstack([own[:, 0], own[::-1, 1]]) for own in unpadded]
        return [own[1:] for own in states]

    def scores(self, words: Sequence[str]) -> tuple[Scores, Scores]:
        """The steps of `PathHead`, and each word's probability of being the main verb."""
        return self.batch_scores([words])[0]

    def batch_scores(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Scores, Scores]]:
        """Each sentence's `scores`. Those of like length take their steps together."""
        order = sorted(range(len(sentences)), key=lambda k: len(sentences[k]))
        found: dict[int, tuple[Scores, Scores]] = {}
        for first in range(0, len(order), _GROUP):
            group = order[first : first + _GROUP]
            found.update(zip(group, map(self._heads, self._encode([sentences[k] for k in group]))))
        return [found[k] for k in range(len(sentences))]

    def _heads(self, encoded: Vectors) -> tuple[Scores, Scores]:
        ends = self._weights["head.ends"]
        states = np.vstack([ends[0], encoded, ends[1]])
        _, token, last_kept, first_dropped, last_dropped, first_kept = self._linear("head.singles", states).T
        queries, keys = np.hsplit(self._linear("head.pairs", states), 2)
        gaps = queries @ keys.T / keys.shape[1] ** 0.5
        gaps[:-1] += (last_kept[:-1] + first_dropped[1:])[:, None]
        gaps[:, 1:] += first_kept[1:] + last_dropped[:-1]
        verbs = self._linear("main_verb", encoded)[:, 0].astype(float)
        verbs = np.exp(verbs - verbs.max())
        return (token + np.triu(gaps, 2)).astype(float), verbs / verbs.sum()


@dataclass(kw_only=True, eq=False)
class Compact(ILPCompressor, RateMatching):
    """The likeliest output within the budget, with a bonus for each word and one for the main verb."""

    backend: str = "viterbi"
    weights: Path = WEIGHTS

    deterministic = True

    def __post_init__(self) -> None:
        super().__post_init__()
        RateMatching.__post_init__(self)
        try:
            self.network = NumpyNetwork(self.weights)
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise CompsuiteError(
                f"cannot load {self.weights} ({describe(error)}); give a file that compact_build wrote"
            ) from error

    def _problem(self, scores: tuple[Scores, Scores], sentence: Sentence, budget: Budget) -> Problem:
        steps, main_verb = scores
        bonus = _FREE_BONUS + self.bias(budget) if budget.free else _BONUS_UNDER_A_LIMIT
        return Problem(bonus + _MAIN_VERB_BONUS * main_verb, bigrams=steps).within(sentence, budget)

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        yield self._problem(self.network.scores(sentence.words), sentence, budget)

    def compress_batch(self, sentences: Sequence[Sentence], budgets: Sequence[Budget]) -> list[Compression]:
        scores = self.network.batch_scores([sentence.words for sentence in sentences])
        return [
            solve_in_order([self._problem(*item)], self.backend, self.timeout)
            for item in zip(scores, sentences, budgets, strict=True)
        ]

    def warm_up(self) -> None:
        self.compress(Sentence(("warm", "up")), Budget(0, 1))
