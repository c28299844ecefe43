"""The named guards on a sentence, and which of them give way when they do not fit its limit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from compsuite.core.budget import Budget
from compsuite.core.sentence import Sentence
from compsuite.text import vocabulary as known
from compsuite.text.guards import can_stay, numeric
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.structure import Guard, Tree, structure_guards
from compsuite.tokens.treebank import STOPS, is_word

NAMES = ("grammar", "number", "hedge", "limit", "condition", "attribution", "modifier", "article")
"""The last gives way first."""


class Faithful:
    """`mains` has the main verb. Quotes or tags may hold several sentences, and then it has each one's."""

    def __init__(
        self, sentence: RawSentence, parse: Callable[[Sequence[str]], Sentence], *, articles: bool
    ) -> None:
        self._sentence, self.mains = sentence, list[int]()
        self._pairs: dict[str, list[tuple[int, int]]] = {name: [] for name in NAMES}
        for places in _statements(sentence):
            tree = Tree(parse([sentence.words[token] for token in places]))
            self.mains.append(places[tree.main])
            for name, a, b in (*structure_guards(tree), *_number_guards(tree)):
                if a != b and (articles or name != "article"):
                    self._pairs[name].append((places[a], places[b]))
        self._pairs["modifier"] += [(self.mains[0], other) for other in self.mains[1:]]

    def whole(self, budget: Budget) -> Budget:
        """The budget with every guard, whether or not they fit."""
        pairs = (pair for own in self._pairs.values() for pair in own)
        return replace(budget, keep=(*budget.keep, *self.mains[:1]), requires=(*budget.requires, *pairs))

    def within(self, budget: Budget) -> Budget:
        """The budget with as many guards as leave an output. Grammar is taken whole or not at all."""
        if can_stay(self._sentence, whole := self.whole(budget)):
            return whole
        if not can_stay(self._sentence, fitted := replace(budget, keep=whole.keep)):
            return budget
        for name, pairs in self._pairs.items():
            for more in [pairs] if name == "grammar" else ([pair] for pair in pairs):
                if can_stay(self._sentence, trial := replace(fitted, requires=(*fitted.requires, *more))):
                    fitted = trial
        return fitted

    def warnings(self, keep: Sequence[bool]) -> list[str]:
        """One for each guard that a mask breaks."""
        if not any(keep):
            return [f"a sentence was left out to meet the limit: {self._sentence.text()[:60]!r}"]
        lost = {name: [b for a, b in pairs if keep[a] and not keep[b]] for name, pairs in self._pairs.items()}
        lost["grammar"][:0] = [main for main in self.mains[:1] if not keep[main]]
        return [
            f"the {name} guard was dropped to meet the limit, and {self._sentence.words[tokens[0]]!r} is lost"
            for name, tokens in lost.items()
            if tokens
        ]


def _statements(sentence: RawSentence) -> Iterator[list[int]]:
    """The tokens that a parser should see together."""
    places: list[int] = []
    for token in sentence.plain:
        if places and not sentence.words[places[-1]].strip(STOPS) and sentence.words[token][0].isupper():
            yield places
            places = []
        places.append(token)
    if any(is_word(sentence.words[token]) for token in places):
        yield places


def _number_guards(tree: Tree) -> Iterator[Guard]:
    """A number needs its bound, its unit and the other end of its range, whatever the tree says."""
    flags = numeric(tree.words)
    for token in (token for token, flag in enumerate(flags) if flag):
        before = token - 1
        while tree.word(before) in known.BOUNDS:
            yield "number", token, before
            before -= 1
        if tree.tags[token + 1 : token + 2] in (("NN",), ("NNS",)):
            yield "number", token, token + 1
        for link in (token + 1, token + 2):
            if tree.word(link) in ("to", "and", "or", "through") and flags[link + 1 : link + 2] == [True]:
                yield from (
                    ("number", a, b) for a, b in ((token, link + 1), (link + 1, token), (token, link))
                )
