"""Systems that know nothing about language, as floors for the others."""

import json
import random
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from pathlib import Path
from statistics import fmean

from compsuite.core.budget import Budget
from compsuite.core.compressor import Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Example, Sentence


def mean_rate(examples: Sequence[Example]) -> float:
    """The share of its tokens that a reference keeps, as a mean over sentences."""
    return fmean(example.gold_length / len(example.sentence) for example in examples)


def token_limit(sentence: Sentence, budget: Budget, rate: float | None) -> int:
    """Return the most tokens to keep: the budget's limit, or under `free` the training set's rate of them."""
    if not budget.free:
        return budget.max_tokens
    if rate is None:
        raise CompsuiteError("under the budget `free`, this system must be fitted first: call fit")
    return max(1, round(rate * len(sentence)))


def sentence_random(seed: int, sentence: Sentence) -> random.Random:
    """A generator that depends on the seed and the sentence alone, not on what was compressed before."""
    return random.Random(json.dumps([seed, sentence.words]))


class Copy(Compressor):
    """Keep every token."""

    deterministic = True
    honours_budget = False

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        return Compression([True] * len(sentence))


class _InOrder(Compressor):
    """Keep tokens in some order until the budget is spent."""

    needs = frozenset({"train-if-free"})
    honours_guards = True
    decode_options = frozenset({"seed"})
    knows_language = "any"
    skips_long_words: bool
    _rate: float | None = None

    @abstractmethod
    def order(self, sentence: Sentence) -> Iterable[int]: ...

    def fit(self, train: Sequence[Example], dev: Sequence[Example]) -> None:
        self._rate = mean_rate(train)

    def compress(self, sentence: Sentence, budget: Budget) -> Compression:
        tokens = token_limit(sentence, budget, self._rate)
        width = sum(sentence.widths) if budget.max_width is None else budget.max_width
        kept = budget.needed_with()
        used = sum(sentence.widths[token] for token in kept)
        order = list(self.order(sentence))
        for place, token in enumerate(order, 1):
            new = budget.needed_with([token]) - kept if budget.requires else {token} - kept
            more = sum(sentence.widths[token] for token in new)
            # Under a joined budget, room must be left for the tokens that are still owed.
            owed = 0 if budget.max_width is None else max(0, budget.min_tokens - len(kept | new))
            reserve = sum(nsmallest(owed, (sentence.widths[later] for later in order[place:]))) if owed else 0
            if len(kept) + len(new) <= tokens and used + more + reserve <= width:
                kept |= new
                used += more
            elif not (self.skips_long_words or len(kept) < budget.min_tokens):
                break
        return Compression([token in kept for token in range(len(sentence))])

    def save(self, folder: Path) -> None:
        (folder / "rate.json").write_text(json.dumps(self._rate), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._rate = json.loads((folder / "rate.json").read_bytes())


class Lead(_InOrder):
    """Keep the first tokens."""

    deterministic = True
    skips_long_words = False

    def order(self, sentence: Sentence) -> Iterable[int]:
        return range(len(sentence))


class Random(_InOrder):
    """Keep tokens drawn at random."""

    skips_long_words = True

    def order(self, sentence: Sentence) -> Iterable[int]:
        return sentence_random(self.seed, sentence).sample(range(len(sentence)), len(sentence))
