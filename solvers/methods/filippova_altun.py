"""Filippova and Altun (2013): keep the subtree whose edges weigh most, with weights from an averaged perceptron.

The tree is first transformed as in Filippova and Strube (2008). A kept token has one edge: from its head
if that is kept, and otherwise from a dummy root. So the edges are a `Problem`'s token and pair scores.
"""

from collections.abc import Sequence

import numpy as np

from compsuite.core.sentence import ROOT, Sentence
from compsuite.solvers.constraints import Constraint
from compsuite.solvers.linear.columns import HEAD, LABEL, text_hash, token_table
from compsuite.solvers.linear.features import MULTIPLIER, Templates
from compsuite.solvers.linear.model import LearnedILP
from compsuite.solvers.linear.parts import Parts, Vector, counted
from compsuite.solvers.problem import Problem, Scores
from compsuite.solvers.relations import is_universal, is_verb, plain_relations

FUNCTION_WORDS = frozenset({"det", "aux", "auxpass", "neg", "prt", "case", "cop", "fixed"})
EDGE_FEATURES = Templates(
    (
        # syntactic
        "label, label ^label, label ^label ^^label, tag, tag ^tag label, label side, "
        # structural
        "depth, children, ^children label, letters, place label, index, commas label, <tag label, >tag label, "
        # semantic
        "entity, entity label, negation, bracketed, quoted, "
        # lexical
        "word, stem label, ^stem label, ^stem word, ^stem siblings, label siblings, <word label"
    ).split(", "),
    more_facts=["siblings"],
)


def transformed_heads(sentence: Sentence) -> list[int]:
    """Return the heads, with each conjunct moved to the head of the first, and a conjunction to the next conjunct."""
    heads, labels = list(sentence.heads), plain_relations(sentence)
    conjuncts = [token for token, label in enumerate(labels) if label == "conj" and heads[token] != ROOT]
    for token in sorted(conjuncts, key=sentence.depths.__getitem__):
        heads[token] = heads[heads[token]]
    for token in (token for token, label in enumerate(labels) if label == "cc"):
        if is_universal(sentence) and heads[token] > token:
            continue  # it hangs from that conjunct already
        later = (c for c in conjuncts if c > token and sentence.heads[c] == sentence.heads[token])
        heads[token] = next(later, heads[token])
    return heads


class Edges(Parts):
    """The features of each token's edge from its head, and of its edge from the root."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence, self._heads = sentence, transformed_heads(sentence)
        self._labels = plain_relations(sentence)
        # In Universal Dependencies a copula hangs from its complement, which then heads the clause.
        self._predicates = {
            head
            for head, label in zip(sentence.heads, self._labels)
            if label == "cop" and is_universal(sentence)
        }
        table, tokens = token_table(sentence, self._heads, spare_rows=1), np.arange(1, len(sentence) + 1)
        labels_under = np.zeros(len(sentence) + 2, np.int64)
        np.add.at(labels_under, table[HEAD, tokens], table[LABEL, tokens])
        table[-1] = labels_under[table[HEAD]]
        self._from_head = EDGE_FEATURES.indices(table, tokens, tokens)
        # An edge from the root has weights of its own, for the same facts.
        from_root = (table ^ text_hash("root")).view(np.uint64) * MULTIPLIER
        self._from_root = EDGE_FEATURES.indices(from_root.view(np.int64), tokens, tokens)

    def _may_hang_from_root(self, token: int) -> bool:
        """Whether a token may stay without its head. The closing mark may, and so may any verb."""
        tag, label = self._sentence.tags[token], self._labels[token]
        closes = tag == "." or (tag == "PUNCT" and self._sentence.words[token] in (".", "!", "?"))
        is_clause = (is_verb(tag) and label not in FUNCTION_WORDS) or token in self._predicates
        return self._heads[token] == ROOT or closes or is_clause

    def _constraints(self) -> list[Constraint]:
        constraints, labels = [], self._labels
        for token, head in enumerate(self._heads):
            if self._may_hang_from_root(token):
                continue
            # A function word is folded into its head, and a preposition into its object.
            folded = labels[token] in FUNCTION_WORDS or (labels[token] == "pobj" and head < token)
            constraints.append((Constraint.together if folded else Constraint.requires)(token, head))
            if labels[token] == "mark" and (outer := self._heads[head]) != ROOT:
                # A subordinating conjunction stays exactly when its clause stays subordinate.
                constraints += [
                    Constraint.requires(token, outer),
                    Constraint({head: 1, outer: 1, token: -1}, upper=1),
                ]
        return constraints

    def problem(self, weights: Scores) -> Problem:
        tokens, from_root = weights[self._from_head].sum(0), weights[self._from_root].sum(0)
        pairs = {}
        for token in filter(self._may_hang_from_root, range(len(tokens))):
            if self._heads[token] != ROOT:
                pairs[self._heads[token], token] = tokens[token] - from_root[token]
            tokens[token] = from_root[token]
        return Problem(tokens, pairs, constraints=self._constraints())

    def vector(self, keep: Sequence[bool], problem: Problem) -> Vector:
        attached = [head != ROOT and keep[head] for head in self._heads]
        return counted(np.where(attached, self._from_head, self._from_root)[:, np.flatnonzero(keep)].ravel())


class FilippovaAltun(LearnedILP):
    margin = 0.0

    def features(self, sentence: Sentence) -> Edges:
        return Edges(sentence)
