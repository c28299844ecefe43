"""Grammatical relations, phrases and clauses, read off a dependency parse.

The label sets cover spaCy's English models, Stanford basic dependencies and Universal Dependencies. Tags are Penn's or
the universal ones.
"""

from collections.abc import Sequence
from functools import cached_property

from compsuite.core.sentence import ENGLISH, ROOT, Sentence

MODIFIERS = frozenset(
    {"amod", "advmod", "compound", "nummod", "nmod", "quantmod", "npadvmod", "appos", "prep", "agent", "prt"}
    | {"aux", "auxpass", "nn", "num", "number", "tmod", "flat", "obl", "fixed"}
)
DETERMINERS = frozenset({"det", "predet"})
POSSESSIVES = frozenset({"poss", "possessive"})
ARGUMENTS = frozenset(
    {"nsubj", "nsubjpass", "csubj", "csubjpass", "dobj", "obj", "iobj", "dative", "expl"}
    | {"attr", "acomp", "oprd", "cop"}
)
PREPOSITIONAL_OBJECTS = frozenset({"pobj", "pcomp"})
MARKERS = frozenset({"mark", "complm", "case"})
WH_CLAUSES = frozenset({"relcl", "rcmod", "acl", "advcl", "ccomp"})
CLAUSES = frozenset({"ccomp", "xcomp", "advcl", "relcl", "rcmod", "acl", "csubj", "csubjpass", "parataxis"})
CLAUSES_IF_VERB = frozenset({"pcomp", "conj"})
NEGATIONS = frozenset({"not", "n't", "n’t", "never"})
NEGATING = "advmod:neg"
BRACKETS = {"(": ")", "[": "]", "{": "}", "-LRB-": "-RRB-", "-LSB-": "-RSB-", "-LCB-": "-RCB-"}


def is_verb(tag: str) -> bool:
    return tag.startswith(("VB", "VERB", "AUX"))


def is_noun(tag: str) -> bool:
    return tag.startswith(("NN", "NOUN", "PROPN"))


def is_universal(sentence: Sentence) -> bool:
    """Whether its relations may be Universal Dependencies, in which function words hang from content words."""
    return sentence.language != ENGLISH or "root" in sentence.deps


def plain_relations(sentence: Sentence) -> Sequence[str]:
    """Return the relations without subtypes. Negations and particles get their English labels."""
    if not is_universal(sentence):
        return sentence.deps
    return [
        "neg" if _is_negation(word, dep) else "prt" if dep == "compound:prt" else dep.partition(":")[0]
        for word, dep in zip(sentence.words, sentence.deps)
    ]


def _is_negation(word: str, dep: str) -> bool:
    return dep == NEGATING or (dep == "advmod" and word.lower() in NEGATIONS)


class Parse:
    """A parse as Clarke and Lapata's constraints read it. It has no arcs across a bracket, which would defy C11."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.labels = list(map(_label, sentence.words, sentence.tags, sentence.deps))
        self.bracketed = bracketed(sentence.words)
        self.unbracketed = [token for token in range(len(sentence)) if token not in self.bracketed]
        self._arcs = [
            (label, arc)
            for label, arc in zip(self.labels, enumerate(sentence.heads))
            if arc[1] != ROOT and self.same_side(*arc)
        ]

    def same_side(self, a: int, b: int) -> bool:
        return not self.bracketed or (a in self.bracketed) == (b in self.bracketed)

    def arcs(self, labels: frozenset[str] | set[str]) -> list[tuple[int, int]]:
        """Return the dependent and the head of each arc with one of the labels."""
        return [arc for label, arc in self._arcs if label in labels]

    @cached_property
    def _subtrees(self) -> list[list[int]]:
        subtrees = [[token] for token in range(len(self.sentence))]
        for token in reversed(_top_down(self.sentence)):
            if (head := self.sentence.heads[token]) != ROOT:
                subtrees[head] += subtrees[token]
        return subtrees

    @cached_property
    def phrases(self) -> list[tuple[int, list[int]]]:
        """The introducing word and the other words of each prepositional phrase and subordinate clause."""
        tops = {head: head for _, head in self.arcs(PREPOSITIONAL_OBJECTS)} | dict(self.arcs(MARKERS))
        for clause, _ in self.arcs(WH_CLAUSES):
            opening = min(self._subtrees[clause])
            if opening != clause and self.sentence.tags[opening].startswith("W"):
                tops[opening] = clause
        phrases = [
            (word, [t for t in self._subtrees[top] if t != word and self.same_side(t, word)])
            for word, top in tops.items()
        ]
        return [(word, others) for word, others in phrases if others]

    @cached_property
    def coordinations(self) -> list[tuple[int, int, int]]:
        """Each conjunction, with the conjunct before it and the one after."""
        found, conjuncts = [], self.arcs({"conj"})
        for conjunction, head in self.arcs({"cc"}):
            # In Universal Dependencies a conjunction hangs from the conjunct after it.
            first = next((h for d, h in conjuncts if d == head > conjunction), head)
            members = [first, *(d for d, h in conjuncts if h == first)]
            before, after = [m for m in members if m < conjunction], [m for m in members if m > conjunction]
            if before and after:
                found.append((conjunction, max(before), min(after)))
        return found


def _label(word: str, tag: str, dep: str) -> str:
    """A relation's name without a subtype, or the name that the label sets above give it."""
    if dep in ("nmod:poss", "det:poss") or (dep == "case" and tag == "POS"):
        return "poss"
    if _is_negation(word, dep):
        return "neg"
    return dep.partition(":")[0]


def bracketed(words: tuple[str, ...]) -> set[int]:
    """Return the tokens of matched brackets and of all that they enclose."""
    inside: set[int] = set()
    if BRACKETS.keys().isdisjoint(words):
        return inside
    opened = []
    for token, word in enumerate(words):
        if word in BRACKETS:
            opened.append(token)
        elif opened and word == BRACKETS[words[opened[-1]]]:
            inside.update(range(opened.pop(), token + 1))
    return inside


def _top_down(sentence: Sentence) -> list[int]:
    """The tokens, each after its head."""
    return sorted(range(len(sentence)), key=sentence.depths.__getitem__)


def clause_depths(sentence: Sentence) -> list[int]:
    """Return each token's clause depth: one, plus the number of clauses that it is embedded in."""
    depths = {ROOT: 1}
    for token in _top_down(sentence):
        label = sentence.deps[token].partition(":")[0]
        opens = label in CLAUSES or (label in CLAUSES_IF_VERB and is_verb(sentence.tags[token]))
        depths[token] = depths[sentence.heads[token]] + opens
    return [depths[token] for token in range(len(sentence))]
