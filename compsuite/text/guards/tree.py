"""A parsed statement, with what the guards ask of it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from compsuite.core.sentence import ROOT
from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.models import keep_probabilities, small_parser
from compsuite.text.sentences import DASHES
from compsuite.tokens.treebank import is_word

Guard = tuple[str, int, int]
"""A guard's name, and two tokens: the first may stay only with the second."""
SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
TENSED = ("VBD", "VBP", "VBZ", "MD")
_COMPLEMENTS = ("dobj", "attr", "acomp", "oprd", "xcomp", "ccomp", "prep", "agent")
PAUSES = frozenset({",", "--", *DASHES})
_SURE = 0.5


class Tree:
    """A statement's words in lower case, with their tags, heads and relations."""

    def __init__(self, words: Sequence[str]) -> None:
        if "".join(words).isupper():  # the parser would take every word for a name
            words = [word if word == "I" else word.lower() for word in words]
        sentence, self._arcs = small_parser().read([words[0][0].upper() + words[0][1:], *words[1:]])
        self.spelled, self.words = words, [word.lower().replace("’", "'") for word in words]
        self.tags, self.heads, self.deps = sentence.tags, sentence.heads, sentence.deps
        self.children: list[list[int]] = [[] for _ in words]
        for token, head in enumerate(self.heads):
            if head != ROOT:
                self.children[head].append(token)
        self.root = self.heads.index(ROOT)

    @cached_property
    def top_down(self) -> list[int]:
        order = [self.root]
        for token in order:
            order += self.children[token]
        return order

    @cached_property
    def phrases(self) -> list[list[int]]:
        """Each token's phrase in order, without the marks in it."""
        phrases = [[token] if is_word(word) else [] for token, word in enumerate(self.words)]
        for token in reversed(self.top_down[1:]):
            phrases[self.heads[token]] += phrases[token]
        return list(map(sorted, phrases))

    @cached_property
    def cohesion(self) -> NDArray[np.float64]:
        """At [a, b], the probability that `compact` keeps word b if it keeps word a."""
        return keep_probabilities(self.spelled)

    def word(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def tag(self, token: int) -> str:
        return self.tags[token] if 0 <= token < len(self.tags) else ""

    def phrase(self, token: int) -> list[str]:
        return [self.words[at] for at in self.phrases[token]]

    def under(self, token: int, *labels: str) -> list[int]:
        return [child for child in self.children[token] if self.deps[child] in labels]

    def words_under(self, token: int, *labels: str) -> set[str]:
        return {self.words[child] for child in self.under(token, *labels)}

    def is_verb(self, token: int) -> bool:
        return self.tags[token].startswith("VB") and self.deps[token] not in ("amod", "prep")

    def is_particular(self, noun: int) -> bool:
        """Whether a noun stands for someone or something in particular, and not for a kind."""
        if self.tags[noun] in ("NNP", "NNPS", "PRP", "CD") or self.under(noun, "nummod", "poss"):
            return True
        return self.tags[noun] == "NN" and bool(self.under(noun, "det"))

    def verb_over(self, token: int) -> int:
        """The nearest verb above a token, or else the root word."""
        while token != self.root:
            if self.is_verb(token := self.heads[token]):
                break
        return token

    def is_first_after_head(self, token: int) -> bool:
        """Whether a phrase follows its head, with no object or other complement between them."""
        head = self.heads[token]
        return head < token and not any(head < at < token for at in self.under(head, *_COMPLEMENTS))

    def is_set_off(self, token: int) -> bool:
        first, last = self.phrases[token][0], self.phrases[token][-1]
        before, after = self.word(first - 1), self.word(last + 1)
        return (before in PAUSES or first == self.phrases[self.root][0]) and not is_word(after)

    def is_sure(self, token: int) -> bool:
        """Whether a phrase is one stretch of words, and the parser has little doubt where it begins and ends."""
        own, every = self.phrases[token], self.phrases[self.root]
        inside = self._arcs[:, own[0] : own[-1] + 1].sum(1).tolist()
        return sum(own[0] <= at <= own[-1] for at in every) == len(own) and all(
            (inside[at] if own[0] <= at <= own[-1] and at != token else 1 - inside[at]) >= _SURE
            for at in every
        )

    @cached_property
    def main(self) -> int:
        """The verb of the main statement, which may be one that someone is said to have made."""
        verb = self.root
        while self.words[verb] in known.SAYING and (said := self.under(verb, "ccomp")):
            verb = said[0]
        return verb

    @cached_property
    def is_sentence(self) -> bool:
        """Whether the root is a verb that gives an order, or has a subject and a tense."""
        if not self.under(self.root, *SUBJECTS):
            return self.tags[self.root] == "VB"
        verbs = (self.root, *self.under(self.root, "aux", "auxpass"))
        return any(self.tags[verb] in TENSED for verb in verbs)
