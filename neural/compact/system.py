"""`compact`: a small BiLSTM with bundled weights, run in NumPy so that it starts at once.

`build` trains the same network in torch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression
from compsuite.core.errors import CompsuiteError, describe
from compsuite.core.sentence import Sentence
from compsuite.neural.compact.encoder import NumpyEncoder, Vectors
from compsuite.solvers.ilp import ILPCompressor
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.rates import BatchScorer

WEIGHTS = Path(__file__).with_name("compact.safetensors")
_FREE_BONUS, _BONUS_UNDER_A_LIMIT, _MAIN_VERB_BONUS = 0.1, 1.0, 5.0
_CROWDING = 1.5
_GROUP = 8  # sentences that step together: a small group needs little padding


class NumpyNetwork(NumpyEncoder):
    """`build.CompactNetwork` in NumPy."""

    def scores(self, words: Sequence[str]) -> tuple[Scores, Scores]:
        """Return the steps of `PathHead`, and each word's probability of being the main verb."""
        return self.batch_scores([words])[0]

    def batch_scores(self, sentences: Sequence[Sequence[str]]) -> list[tuple[Scores, Scores]]:
        """Return each sentence's `scores`. Sentences of like length are encoded together."""
        order = sorted(range(len(sentences)), key=lambda k: len(sentences[k]))
        found: dict[int, tuple[Scores, Scores]] = {}
        for first in range(0, len(order), _GROUP):
            group = order[first : first + _GROUP]
            found.update(zip(group, map(self._heads, self.encode([sentences[k] for k in group]))))
        return [found[k] for k in range(len(sentences))]

    def _heads(self, encoded: Vectors) -> tuple[Scores, Scores]:
        ends, encoded = self._weights["head.ends"], encoded[1:]
        states = np.vstack([ends[0], encoded, ends[1]])
        _, token, last_kept, first_dropped, last_dropped, first_kept = self.linear("head.singles", states).T
        queries, keys = np.hsplit(self.linear("head.pairs", states), 2)
        gaps = queries @ keys.T / keys.shape[1] ** 0.5
        gaps[:-1] += (last_kept[:-1] + first_dropped[1:])[:, None]
        gaps[:, 1:] += first_kept[1:] + last_dropped[:-1]
        verbs = self.linear("main_verb", encoded)[:, 0].astype(float)
        verbs = np.exp(verbs - verbs.max())
        return (token + np.triu(gaps, 2)).astype(float), verbs / verbs.sum()


@dataclass(kw_only=True, eq=False)
class Compact(ILPCompressor, BatchScorer):
    """The likeliest output within the budget, with a bonus for each word and one for the main verb."""

    backend: str = "viterbi"
    weights: Path = WEIGHTS
    """A file that `python -m compsuite.neural.compact.build` wrote. The default is in the package."""

    deterministic = True

    def __post_init__(self) -> None:
        super().__post_init__()
        BatchScorer.__post_init__(self)
        self.trained_on = "google" if self.weights == WEIGHTS else "unknown"
        self.knows_language = "en" if self.weights == WEIGHTS else None
        try:
            self.network = NumpyNetwork(self.weights)
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise CompsuiteError(
                f"cannot load {self.weights} ({describe(error)}); give a file that compsuite.neural.compact.build wrote"
            ) from error

    def _problem(self, scores: tuple[Scores, Scores], sentence: Sentence, budget: Budget) -> Problem:
        steps, main_verb = scores
        # Words that guards force in draw their neighbours in too, since a gap costs. This offsets that.
        crowding = _CROWDING * len(budget.needed_with()) / len(sentence)
        bonus = _FREE_BONUS + self.bias(budget) - crowding if budget.free else _BONUS_UNDER_A_LIMIT
        return Problem(bonus + _MAIN_VERB_BONUS * main_verb, bigrams=steps).within(sentence, budget)

    def problems(self, sentence: Sentence, budget: Budget) -> Iterator[Problem]:
        yield self._problem(self.network.scores(sentence.words), sentence, budget)

    def scores(self, sentences: Sequence[Sentence]) -> list[tuple[Scores, Scores]]:
        return self.network.batch_scores([sentence.words for sentence in sentences])

    def decode(self, scores: tuple[Scores, Scores], sentence: Sentence, budget: Budget) -> Compression:
        return self.solve_in_order([self._problem(scores, sentence, budget)])

    def warm_up(self) -> None:
        self.compress(Sentence(("warm", "up")), Budget(0, 1))
