"""Clarke and Lapata's (2008) constraints C1 to C13, read off a dependency parse.

The label sets cover spaCy's English models, Stanford basic dependencies and Universal Dependencies.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import networkx as nx

from compsuite.sentence import ROOT, Sentence
from compsuite.solvers.problem import Constraint

MODIFIERS = frozenset(
    {"amod", "advmod", "compound", "nummod", "nmod", "quantmod", "npadvmod", "appos", "prep", "agent", "prt"}
    | {"aux", "auxpass", "nn", "num", "number", "tmod", "flat", "obl"}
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
NEGATIONS = frozenset({"not", "n't", "n’t", "never"})
BRACKETS = {"(": ")", "[": "]", "{": "}", "-LRB-": "-RRB-", "-LSB-": "-RSB-", "-LCB-": "-RCB-"}


class Parse:
    """What the constraints read. Arcs and phrases that cross a bracket are left out, or C11 would conflict."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.labels = [_label(*token) for token in zip(sentence.words, sentence.tags, sentence.deps)]
        self.bracketed = bracketed(sentence.words)
        self.unbracketed = [token for token in range(len(sentence)) if token not in self.bracketed]

    def same_side(self, a: int, b: int) -> bool:
        return (a in self.bracketed) == (b in self.bracketed)

    @cached_property
    def _arcs(self) -> list[tuple[int, int]]:
        return [(d, h) for d, h in enumerate(self.sentence.heads) if h != ROOT and self.same_side(d, h)]

    def arcs(self, labels: frozenset[str] | set[str]) -> list[tuple[int, int]]:
        """Dependent and head of each arc with one of the labels."""
        return [arc for arc in self._arcs if self.labels[arc[0]] in labels]

    @cached_property
    def _subtrees(self) -> dict[int, list[int]]:
        tree = self.sentence.tree
        subtrees: dict[int, list[int]] = {}
        for token in nx.dfs_postorder_nodes(tree, ROOT):
            subtrees[token] = [
                token,
                *(below for child in tree.successors(token) for below in subtrees[child]),
            ]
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
            (word, [token for token in self._subtrees[top] if token != word and self.same_side(token, word)])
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
    if dep == "nmod:poss" or (dep == "case" and tag == "POS"):
        return "poss"
    if dep == "advmod" and word.lower() in NEGATIONS:
        return "neg"
    return dep.partition(":")[0]


def bracketed(words: tuple[str, ...]) -> set[int]:
    """Matched brackets and all that they enclose."""
    inside: set[int] = set()
    opened = []
    for token, word in enumerate(words):
        if word in BRACKETS:
            opened.append(token)
        elif opened and word == BRACKETS[words[opened[-1]]]:
            inside.update(range(opened.pop(), token + 1))
    return inside


def c1_modifier_needs_head(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.requires(*arc) for arc in parse.arcs(MODIFIERS))


def c2_determiner_needs_head(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.requires(*arc) for arc in parse.arcs(DETERMINERS))


def c3_negation_goes_with_head(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.together(*arc) for arc in parse.arcs({"neg"}))


def c4_possessive_goes_with_head(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.together(*arc) for arc in parse.arcs(POSSESSIVES))


def c5_argument_goes_with_verb(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.together(*arc) for arc in parse.arcs(ARGUMENTS))


def c6_keep_a_verb(parse: Parse) -> Iterator[Constraint]:
    if verbs := [token for token in parse.unbracketed if parse.sentence.tags[token].startswith("VB")]:
        yield Constraint.any_of(verbs)


def c7_phrase_needs_introducer(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.requires(token, word) for word, others in parse.phrases for token in others)


def c8_introducer_needs_phrase(parse: Parse) -> Iterator[Constraint]:
    return (Constraint(dict.fromkeys(others, 1) | {word: -1}, lower=0) for word, others in parse.phrases)


def c9_conjunction_needs_conjuncts(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.requires(word, conjunct) for word, *both in parse.coordinations for conjunct in both)


def c10_conjuncts_need_conjunction(parse: Parse) -> Iterator[Constraint]:
    return (Constraint({a: 1, b: 1, word: -1}, upper=1) for word, a, b in parse.coordinations)


def c11_drop_brackets(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.fix(token, False) for token in sorted(parse.bracketed))


def c12_keep_pronouns(parse: Parse) -> Iterator[Constraint]:
    return (Constraint.fix(token, True) for token in parse.unbracketed if parse.sentence.tags[token] == "PRP")


def c13_not_only_punctuation(parse: Parse) -> Iterator[Constraint]:
    if words := [token for token in parse.unbracketed if any(map(str.isalnum, parse.sentence.words[token]))]:
        yield Constraint.any_of(words)


RULES: dict[str, Callable[[Parse], Iterator[Constraint]]] = {
    "C1": c1_modifier_needs_head,
    "C2": c2_determiner_needs_head,
    "C3": c3_negation_goes_with_head,
    "C4": c4_possessive_goes_with_head,
    "C5": c5_argument_goes_with_verb,
    "C6": c6_keep_a_verb,
    "C7": c7_phrase_needs_introducer,
    "C8": c8_introducer_needs_phrase,
    "C9": c9_conjunction_needs_conjuncts,
    "C10": c10_conjuncts_need_conjunction,
    "C11": c11_drop_brackets,
    "C12": c12_keep_pronouns,
    "C13": c13_not_only_punctuation,
}
RELAXATION_ORDER = ("C12", "C11", "C5")


def constraint_stages(sentence: Sentence) -> Iterator[list[Constraint]]:
    """All the constraints; then those left as C12, C11 and C5 go in turn; and last none."""
    parse = Parse(sentence)
    active = {name: list(rule(parse)) for name, rule in RULES.items()}
    yield [constraint for group in active.values() for constraint in group]
    for name in RELAXATION_ORDER:
        if active.pop(name):
            yield [constraint for group in active.values() for constraint in group]
    yield []
