"""Estimate a trigram model with interpolated Kneser-Ney smoothing (Chen and Goodman 1998)."""

from collections.abc import Iterable, Sequence

import numpy as np

from compsuite.core.errors import CompsuiteError
from compsuite.solvers.lm.model import (
    END,
    MAX_WORDS,
    START,
    UNKNOWN,
    WORD_BITS,
    WORD_MASK,
    Keys,
    LanguageModel,
    Tables,
)
from compsuite.solvers.problem import Scores


def estimate(sentences: Iterable[Sequence[str]]) -> LanguageModel:
    """Estimate a model of the lower-cased words."""
    vocabulary = {START: 0, END: 1, UNKNOWN: 2}
    numbers = []
    for words in sentences:
        # A literal "<s>" or "</s>" in the text is an unknown word, not a boundary.
        numbers += [0, *(max(2, vocabulary.setdefault(word.lower(), len(vocabulary))) for word in words), 1]
    if len(vocabulary) > MAX_WORDS:
        raise CompsuiteError(f"the text has over {MAX_WORDS:,} different words; use less of it")
    stream = np.array(numbers, dtype=np.int64)
    a, b, c = stream[:-2], stream[1:-1], stream[2:]
    trigram_keys, trigram_counts = np.unique(
        (((a << WORD_BITS) + b << WORD_BITS) + c)[(a != 1) & (b != 1)], return_counts=True
    )
    # A lower order counts the different words that precede an n-gram. Nothing precedes <s>.
    endings = trigram_keys & (1 << 2 * WORD_BITS) - 1
    bigram_keys, bigram_counts = np.unique(np.concatenate([endings, b[a == 0]]), return_counts=True)
    unigram_keys, unigram_counts = np.unique(bigram_keys & WORD_MASK, return_counts=True)

    uniform = np.full(len(unigram_keys), 1 / (len(vocabulary) - 1))
    seen, _, [spare] = _interpolate(unigram_keys, unigram_counts, uniform)
    unigrams = np.full(len(vocabulary), spare * uniform[0])
    unigrams[unigram_keys] = seen

    bigrams, contexts, weights = _interpolate(bigram_keys, bigram_counts, unigrams[bigram_keys & WORD_MASK])
    unigram_backoffs = np.zeros(len(vocabulary))
    unigram_backoffs[contexts] = np.log(weights)

    lower = bigrams[np.searchsorted(bigram_keys, endings)]
    trigrams, contexts, weights = _interpolate(trigram_keys, trigram_counts, lower)
    bigram_backoffs = np.zeros(len(bigram_keys))
    bigram_backoffs[np.searchsorted(bigram_keys, contexts)] = np.log(weights)

    tables = Tables(
        np.log(unigrams),
        unigram_backoffs,
        bigram_keys,
        np.log(bigrams),
        bigram_backoffs,
        trigram_keys,
        np.log(trigrams),
    )
    return LanguageModel(vocabulary, tables)


def _interpolate(keys: Keys, counts: Keys, lower: Scores) -> tuple[Scores, Keys, Scores]:
    """Return one order's probabilities, its contexts, and the mass that each context leaves to the order below."""
    once, twice = (counts == 1).sum(), (counts == 2).sum()
    discount = (once + 1) / (once + 2 * twice + 2)  # Ney's estimate, kept inside (0, 1) for tiny texts
    contexts, context_of, types = np.unique(keys >> WORD_BITS, return_inverse=True, return_counts=True)
    totals = np.bincount(context_of, counts)
    weights = discount * types / totals
    return (counts - discount) / totals[context_of] + weights[context_of] * lower, contexts, weights
