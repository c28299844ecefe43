"""The bundled models that the guards ask: the small parser, and `compact`, which learned from headlines."""

import pkgutil
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from compsuite.systems import catalogue
from compsuite.systems.specs import SystemSpec


@cache
def small_parser() -> Any:
    return pkgutil.resolve_name(catalogue.SMALL_PARSER)()


@cache
def _compact() -> Any:
    return SystemSpec.parse("compact").build()


@cache
def compact_scores(words: tuple[str, ...]) -> Any:
    """Return the network's scores, which the guards and the system share. Each passage clears this cache."""
    return _compact().network.scores(words)


def is_bundled_compact(system: Any) -> bool:
    return type(system) is type(_compact()) and system.weights == _compact().weights


def keep_probabilities(words: Sequence[str]) -> NDArray[np.float64]:
    """Return, at [a, b], the probability that `compact` keeps word b if it keeps word a.

    An output is a path of steps from kept word to kept word, so the model is a Markov chain.
    """
    steps, _ = compact_scores(tuple(words))
    size = len(steps)  # the words, with a start and an end
    to_end, reaches = np.zeros(size), np.eye(size)
    for at in reversed(range(size - 1)):
        onward = steps[at, at + 1 :] + to_end[at + 1 :]
        to_end[at] = np.logaddexp.reduce(onward)
        reaches[at] += np.exp(onward - to_end[at]) @ reaches[at + 1 :]
    kept, later = reaches[0, 1:-1], reaches[1:-1, 1:-1]
    earlier = np.triu(later, 1).T * kept / kept[:, None]  # by Bayes' rule
    return later + earlier
