"""`relation_f1` (Clarke and Lapata 2008): the F1 of grammatical relations, with each side parsed afresh."""

from collections import Counter
from collections.abc import Mapping, Sequence

import regex

from compsuite.core.sentence import MAX_TOKENS, ROOT, Sentence
from compsuite.metrics.pairs import Pair
from compsuite.tokens.parsing import Parser

NAME, SUMMARY = "relation_f1", "F1 of grammatical relations, in percent"
Relations = Counter[tuple[str, str, str]]
# In a broken sentence, a parser can give a mark any relation.
_WORD = regex.compile(r"[\p{L}\p{N}\p{Sc}%&]")


def relations(sentence: Sentence) -> Relations:
    """Count (relation, head word, dependent word) in lower case, without punctuation. The root's head is ""."""
    words = [word.casefold() for word in sentence.words]
    return Counter(
        (relation, "" if head == ROOT else words[head], word)
        for relation, head, word in zip(sentence.deps, sentence.heads, words)
        if relation != "punct" and _WORD.search(word)
    )


def f1(output: Relations, reference: Relations) -> float:
    matches = (output & reference).total()
    return 200 * matches / (output.total() + reference.total()) if matches else 0.0


def relation_f1(parsers: Mapping[str, Parser], pairs: Sequence[Pair]) -> list[float]:
    """Score pairs that are all in one language. `parsers` has the parser for each language."""
    texts = list(dict.fromkeys(words for pair in pairs for words in (pair.output, pair.reference) if words))
    sentences = [Sentence(words[:MAX_TOKENS]) for words in texts]
    parsed = parsers[pairs[0].source.language].parse_many(sentences, entities=False)
    found = dict(zip(texts, map(relations, parsed))) | {(): Relations()}
    return [f1(found[pair.output], found[pair.reference]) for pair in pairs]
