"""The named guards on a sentence, and the order in which they give way."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.claims import Claim, claims_of
from compsuite.text.guards.structure import structure_guards
from compsuite.text.guards.titles import is_title, title_guards
from compsuite.text.guards.tree import PAUSES, Guard, Tree
from compsuite.text.marks import BRACKETS, TokenPair
from compsuite.text.raw_sentence import RawSentence
from compsuite.tokens.treebank import STOPS, is_word

SLIGHT = ("article", "modifier")
NAMES = ("grammar", "number", "hedge", "limit", "condition", "attribution", "restriction", *SLIGHT)
"""The named guards, from the gravest down. The last gives way first."""
_MENDED = PAUSES | {"."}  # `punctuation` drops these where they are idle, and nothing is lost


class NamedGuards:
    """A sentence's guards. `pairs` has each one's (a, b): a may stay only with b. Those in `keep` must stay."""

    def __init__(self, sentence: RawSentence, *, articles: bool, may_be_part: bool) -> None:
        """Find the guards. A sentence that `may_be_part` of a longer one, as in a cue, keeps its open ends."""
        self._sentence = sentence
        self.is_sentence = False  # a dateline or a greeting is none
        self.pairs: dict[str, list[TokenPair]] = {name: [] for name in NAMES}
        mains, brackets, openers = [], _brackets(sentence), _openers(sentence)
        hidden = {token for first, last in (*brackets, *openers) for token in range(first, last + 1)}
        for places in _statements(sentence, hidden):
            main, guards = self._statement_guards(places, may_be_part)
            mains.append(places[main])
            for name, a, b in guards:
                if a != b and (articles or name != "article"):
                    self.pairs[name].append((places[a], places[b]))
        self.keep = tuple(mains[:1])
        # Quotes or tags may hold several statements.
        self.pairs["restriction"] += [(mains[0], other) for other in mains[1:]]
        for name, a, b in _bracket_guards(sentence, brackets):
            self.pairs[name].append((a, b))
        for first, comma in openers:
            for a, b in pairwise(range(first, comma + 1)):
                self.pairs["grammar"] += [(a, b), (b, a), *((a, main) for main in self.keep)]

    def _statement_guards(self, places: list[int], may_be_part: bool) -> tuple[int, list[Guard]]:
        """Return a statement's main word and its guards, as positions within `places`."""
        words = [self._sentence.words[token] for token in places]
        if is_title(words) and not may_be_part:
            return 0, list(title_guards(words))
        tree = Tree(words)
        self.is_sentence |= tree.is_sentence
        quotes = [(a, b) for a, b in self._sentence.pairs if a not in self._sentence.unspoken]
        doubted = {at for at, token in enumerate(places) for a, b in quotes if a < token < b}
        claims, guards = claims_of(tree), list[Guard]()
        if may_be_part and self._sentence.words[self._sentence.spoken[0]][0].islower():
            claims = [max(claim, Claim.PLAN) for claim in claims]
            guards.append(("restriction", tree.main, 0))
        if may_be_part and is_word(words[-1]):
            guards.append(("restriction", tree.main, len(words) - 1))
        return tree.main, [*structure_guards(tree, claims, doubted), *guards]

    def warnings(self, keep: Sequence[bool]) -> list[str]:
        """Return a warning for each lost phrase that a guard would have held, under the name of the gravest."""
        broken = {token: "grammar" for token in self.keep if not keep[token]}
        for name, pairs in self.pairs.items():
            broken = {b: name for a, b in pairs if keep[a] and not keep[b]} | broken
        found = []
        for _, run in groupby(range(len(keep)), keep.__getitem__) if broken else ():
            lost = list(run)
            names = [broken[token] for token in lost if token in broken]
            if names and not _MENDED.issuperset(self._sentence.words[token] for token in lost):
                name, phrase = min(names, key=NAMES.index), self._sentence.quoted(lost)
                found.append(f"the {name} guard was dropped to meet the limit, and {phrase} is lost")
        return found


def _openers(sentence: RawSentence) -> list[TokenPair]:
    """Return each "Well," or "By the way," that begins the sentence. The parser does better without them."""
    found: list[TokenPair] = []
    first = sentence.spoken[0] if sentence.spoken else 0
    for comma in (token for token in sentence.spoken if sentence.words[token] == ","):
        phrase = " ".join(sentence.words[first:comma]).lower()
        if phrase not in known.OPENERS or not any(map(sentence.is_word, range(comma, len(sentence)))):
            break
        found.append((first, comma))
        first = comma + 1
    return found


def _brackets(sentence: RawSentence) -> list[TokenPair]:
    """Return the outermost brackets that follow a word. The parser does better without them."""
    first = next((token for token in sentence.spoken if sentence.is_word(token)), len(sentence))
    found: list[TokenPair] = []
    for opening, closing in sorted(sentence.pairs):
        if sentence.words[opening] in BRACKETS and opening > (found[-1][1] if found else first):
            found.append((opening, closing))
    return found


def _bracket_guards(sentence: RawSentence, brackets: list[TokenPair]) -> Iterator[Guard]:
    """Yield the guards by which brackets go whole. A name, an abbreviation or a year in them is a mere modifier."""
    for opening, closing in brackets:
        before = max(token for token in sentence.spoken if token < opening and sentence.is_word(token))
        inside = [word for word in sentence.words[opening + 1 : closing] if is_word(word)]
        is_name = all(word[0].isupper() or (len(word) == 4 and word.isdecimal()) for word in inside)
        qualifies = not known.QUALIFIES_A_NAME.isdisjoint(map(str.lower, inside))
        follows_a_name = sentence.words[before][0].isupper()
        yield "grammar", opening, before
        yield "modifier" if is_name and follows_a_name and not qualifies else "restriction", before, opening
        yield from (("grammar", opening, token) for token in range(opening + 1, closing))


def _statements(sentence: RawSentence, hidden: set[int]) -> Iterator[list[int]]:
    """Yield the tokens that a parser should see together."""
    places: list[int] = []
    for token in (token for token in sentence.spoken if token not in hidden):
        is_stopped = places and not sentence.words[places[-1]].strip(STOPS)
        if is_stopped and sentence.words[token][0].isupper() and any(map(sentence.is_word, places)):
            yield places
            places = []
        places.append(token)
    if any(map(sentence.is_word, places)):
        yield places
