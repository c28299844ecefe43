"""The named guards on a sentence, the order in which they give way, and the check of an output."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.basic import numeric
from compsuite.text.guards.standing import Standing, standings
from compsuite.text.guards.structure import structure_guards
from compsuite.text.guards.titles import is_title, title_guards
from compsuite.text.guards.tree import PAUSES, SUBJECTS, Guard, Parse, Tree
from compsuite.text.marks import BRACKETS, Pair
from compsuite.text.raw_sentence import RawSentence
from compsuite.tokens.treebank import STOPS, is_word

SLIGHT = ("article", "modifier")
NAMES = ("grammar", "number", "hedge", "limit", "condition", "attribution", "restriction", *SLIGHT)
"""The last gives way first."""
_LEADS_ON = known.word_set(
    "a an the and or but nor of to with for from by at as than that because if its their"
)
_CORE = (*SUBJECTS, "dobj", "aux", "auxpass", "neg")


class NamedGuards:
    """`pairs` has each guard's (a, b): token a may stay only with token b. The tokens in `keep` must stay."""

    def __init__(self, sentence: RawSentence, parse: Parse, *, articles: bool, may_be_part: bool) -> None:
        """A sentence that `may_be_part` of a longer one, as in a cue, keeps the ends at which it runs on."""
        self._sentence, self._parse = sentence, parse
        self._trees: list[tuple[list[int], Tree]] = []
        self.pairs: dict[str, list[Pair]] = {name: [] for name in NAMES}
        mains, brackets, openers = [], _brackets(sentence), _openers(sentence)
        hidden = {token for first, last in (*brackets, *openers) for token in range(first, last + 1)}
        for places in _statements(sentence, hidden):
            main, guards = self._read(places, may_be_part)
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
            ties = [(token, comma) for token in range(first, comma)]
            self.pairs["grammar"] += [
                *ties,
                *((b, a) for a, b in ties),
                *((comma, main) for main in self.keep),
            ]

    def _read(self, places: list[int], may_be_part: bool) -> tuple[int, list[Guard]]:
        words = [self._sentence.words[token] for token in places]
        if is_title(words) and not may_be_part:
            return 0, list(title_guards(words))
        tree = Tree(words, self._parse)
        self._trees.append((places, tree))
        quotes = [(a, b) for a, b in self._sentence.pairs if a not in self._sentence.frame]
        doubted = {at for at, token in enumerate(places) for a, b in quotes if a < token < b}
        claims, guards = standings(tree), list(_number_guards(tree))
        if may_be_part and self._sentence.words[self._sentence.plain[0]][0].islower():
            claims = [max(claim, Standing.PLAN) for claim in claims]
            guards.append(("restriction", tree.main, 0))
        if may_be_part and is_word(words[-1]):
            guards.append(("restriction", tree.main, len(words) - 1))
        return tree.main, [*structure_guards(tree, claims, doubted), *guards]

    def reads_well(self, keep: Sequence[bool]) -> bool:
        """Whether an output, parsed afresh, is still its source's statement. A wrong first parse shows here."""
        for places, source in self._trees:
            kept = [at for at, token in enumerate(places) if keep[token]]
            if len(kept) < len(places) and not (
                kept
                and _joins_well(source, kept)
                and _agrees(source, kept, Tree([source.spelled[at] for at in kept], self._parse))
            ):
                return False
        return True

    def warnings(self, keep: Sequence[bool]) -> list[str]:
        """One for each lost phrase that a guard would have held, under the name of the gravest."""
        broken = {token: "grammar" for token in self.keep if not keep[token]}
        for name, pairs in self.pairs.items():
            broken = {b: name for a, b in pairs if keep[a] and not keep[b]} | broken
        found = []
        for _, run in groupby(range(len(keep)), keep.__getitem__) if broken else ():
            lost = list(run)
            if names := [broken[token] for token in lost if token in broken]:
                phrase = self._sentence.quoted(lost)
                found.append(
                    f"the {min(names, key=NAMES.index)} guard was dropped to meet the limit, and {phrase} is lost"
                )
        return found


def _joins_well(source: Tree, kept: list[int]) -> bool:
    """No cut leaves a word such as "but" with nothing after it, or a mark beside another."""
    for left, right in pairwise([-1, *kept, len(source.words)]):
        before, after = source.word(left), source.word(right)
        ends = not after.strip(STOPS) or after in PAUSES
        dangles = before in _LEADS_ON or before in PAUSES or not before or (before[-1], after) == (".", ".")
        if right > left + 1 and ends and dangles:
            return False
    return True


def _agrees(source: Tree, kept: list[int], output: Tree) -> bool:
    """The root, and each subject, object and auxiliary, are what they were."""
    if kept[output.root] != source.root or output.is_sentence < source.is_sentence:
        return False
    return all(
        kept[output.heads[at]] == source.heads[token] and output.deps[at] in _CORE
        for at, token in enumerate(kept)
        if source.deps[token] in _CORE and token != source.root
    )


def _openers(sentence: RawSentence) -> list[Pair]:
    """Each "Well," or "By the way," that begins the sentence. They may go, and the parser does better without them."""
    found: list[Pair] = []
    first = sentence.plain[0] if sentence.plain else 0
    for comma in (token for token in sentence.plain if sentence.words[token] == ","):
        phrase = " ".join(sentence.words[first:comma]).lower()
        if not (phrase in known.OPENERS or phrase in known.FILLERS) or not any(
            map(sentence.is_word, range(comma, len(sentence)))
        ):
            break
        found.append((first, comma))
        first = comma + 1
    return found


def _brackets(sentence: RawSentence) -> list[Pair]:
    """The outermost brackets that follow a word. The parser does better without them."""
    first = next((token for token in sentence.plain if sentence.is_word(token)), len(sentence))
    found: list[Pair] = []
    for opening, closing in sorted(sentence.pairs):
        if sentence.words[opening] in BRACKETS and opening > (found[-1][1] if found else first):
            found.append((opening, closing))
    return found


def _bracket_guards(sentence: RawSentence, brackets: list[Pair]) -> Iterator[Guard]:
    """What is in brackets goes whole. It is a mere modifier if it is a name, an abbreviation or a year."""
    for opening, closing in brackets:
        before = max(token for token in sentence.plain if token < opening and sentence.is_word(token))
        inside = [word for word in sentence.words[opening + 1 : closing] if is_word(word)]
        is_name = all(word[0].isupper() or (len(word) == 4 and word.isdecimal()) for word in inside)
        qualifies = not (known.QUALIFIES | known.NOT_AS_NAMED | known.HEDGES).isdisjoint(
            map(str.lower, inside)
        )
        follows_a_name = sentence.words[before][0].isupper()
        yield "grammar", opening, before
        yield "modifier" if is_name and follows_a_name and not qualifies else "restriction", before, opening
        yield from (("grammar", opening, token) for token in range(opening + 1, closing))


def _statements(sentence: RawSentence, hidden: set[int]) -> Iterator[list[int]]:
    """The tokens that a parser should see together."""
    places: list[int] = []
    for token in (token for token in sentence.plain if token not in hidden):
        is_stopped = places and not sentence.words[places[-1]].strip(STOPS)
        if is_stopped and sentence.words[token][0].isupper() and any(map(sentence.is_word, places)):
            yield places
            places = []
        places.append(token)
    if any(map(sentence.is_word, places)):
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
