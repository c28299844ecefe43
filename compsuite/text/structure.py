"""Guards that read a sentence's tree: a word needs its head, and a head needs each dependent that it cannot spare.

A dependent is spared only if it is of a kind that is listed here, so a parser's error mostly keeps too much.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from compsuite.core.sentence import ROOT, Sentence
from compsuite.text import vocabulary as known
from compsuite.text.sentences import DASHES
from compsuite.tokens.treebank import STOPS, is_word

Guard = tuple[str, int, int]
"""A guard's name, and two tokens: the first may stay only with the second."""
_CLAUSES = frozenset({"ccomp", "xcomp", "csubj", "parataxis"})
_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
_COMPLEMENTS = frozenset(
    {"dobj", "attr", "acomp", "oprd", "ccomp", "xcomp", "prep", "agent", "npadvmod", "auxpass"}
)
_MODIFIERS = frozenset(
    {"amod", "advmod", "prep", "agent", "npadvmod", "appos", "relcl", "acl", "advcl", "conj", "compound"}
)
_DENIED = frozenset({"dobj", "ccomp", "xcomp", "nsubjpass"})
_PAUSES = frozenset({",", "--", *DASHES})


class Tree:
    def __init__(self, sentence: Sentence) -> None:
        self.words = [word.lower().replace("’", "'") for word in sentence.words]
        self.tags, self.heads, self.deps = sentence.tags, sentence.heads, sentence.deps
        self.top_down = sorted(range(len(sentence)), key=sentence.depths.__getitem__)
        self.children: list[list[int]] = [[] for _ in self.words]
        for token, head in enumerate(self.heads):
            if head != ROOT:
                self.children[head].append(token)
        # Each token's phrase, without the marks in it.
        self.phrases = [[token] if is_word(word) else [] for token, word in enumerate(self.words)]
        for token in reversed(self.top_down[1:]):
            self.phrases[self.heads[token]] += self.phrases[token]

    def word(self, token: int) -> str:
        return self.words[token] if 0 <= token < len(self.words) else ""

    def under(self, token: int, *labels: str) -> list[int]:
        return [child for child in self.children[token] if self.deps[child] in labels]

    def verb_over(self, token: int) -> int:
        """The nearest verb above a token that is no auxiliary, or else the root word."""
        while self.heads[token] != ROOT:
            token = self.heads[token]
            if self.tags[token].startswith("VB") and self.deps[token] != "amod":
                break
        return token

    def is_set_off(self, token: int) -> bool:
        first, last = min(self.phrases[token]), max(self.phrases[token])
        before, after = self.word(first - 1), self.word(last + 1)
        return (before in _PAUSES or before == "(" or not first) and not after[:1].isalnum()

    @property
    def main(self) -> int:
        """The verb of the main statement, which may be one that someone is said to have made."""
        verb = self.top_down[0]
        while self.words[verb] in known.SAYING and (said := self.under(verb, "ccomp")):
            verb = said[0]
        return verb

    @cached_property
    def restricted(self) -> set[int]:
        """Where dropping a modifier claims more, not less: under a denial, a condition, a duty, a question or "all"."""
        root = self.top_down[0]
        is_order = self.tags[root] == "VB" and not self.under(root, *_SUBJECTS)
        tops = {root} if is_order or "?" in self.words else set()
        for token, word in enumerate(self.words):
            if word in known.NEGATIONS or word in known.MODALS or word in ("only", "few", "too"):
                tops.add(self.verb_over(token))
            elif word in known.DENIALS:
                is_verb = self.tags[token].startswith("VB") and self.under(
                    token, "dobj", "ccomp", "xcomp", "auxpass"
                )
                above = self.heads[token] if self.tags[token] == "JJ" and token != root else token
                tops.update(self.under(token, *_DENIED) if is_verb else [above])
            elif word in known.CONDITIONS or word in ("until", "till", "before", "once"):
                tops.add(self.verb_over(token) if self.deps[token] in ("mark", "advmod") else token)
            elif (word in known.QUANTIFIERS or self.tags[token] in ("JJS", "RBS")) and token != root:
                head = self.heads[token]
                tops.add(self.heads[head] if self.deps[head] == "amod" else head)
        found: set[int] = set()
        for token in self.top_down:
            own_clause = (
                self.deps[token] == "conj" and self.under(token, *_SUBJECTS) and self.heads[token] == root
            )
            if token in tops or (self.heads[token] in found and not own_clause):
                found.add(token)
        return found


def structure_guards(tree: Tree) -> Iterator[Guard]:
    """From the top of the tree down."""
    tied: set[int] = set()
    for token in tree.top_down[1:]:
        head, word = tree.heads[token], tree.words[token]
        if word in _PAUSES or word in ("(", ")", "[", "]") or tree.deps[token] == "cc":
            continue
        if token == len(tree.words) - 1 and not word.strip(STOPS):
            head = tree.main
        yield "attribution" if tree.deps[token] in _CLAUSES else "grammar", token, head
        name = _why_needed(tree, token) if tree.phrases[token] else "hedge" if word == "?" else "grammar"
        if name:
            yield name, head, token
        if name != "grammar" and tree.phrases[token]:
            # "In smokers over 60": the second phrase may belong to the first, whatever the tree says.
            following = max(tree.phrases[token]) + 1
            if tree.deps[token] == "prep" and tree.deps[following : following + 1] == ("prep",):
                yield "modifier", following, token
            for mark in _own_marks(tree, token):
                tied.add(mark)
                yield from (("grammar", token, mark), ("grammar", mark, token))
    for token, word in enumerate(tree.words[:-1]):
        if tree.deps[token] == "cc":
            head = tree.heads[token]
            partner = next((other for other in tree.under(head, "conj") if other > token), head)
            yield from (("grammar", token, partner), ("grammar", partner, token))
        elif word in _PAUSES and token not in tied:
            yield from (("grammar", token + 1, token), ("grammar", token, max(0, tree.heads[token])))
        elif word in ("(", "[") or (word.endswith(".") and tree.phrases[token] and tree.words[-1] == "."):
            yield "modifier", token, token + 1
        elif word in ("a", "an") and any(
            _is_vowel(w) != _is_vowel(tree.words[token + 1])
            for w in tree.words[token + 1 : tree.heads[token] + 1]
        ):
            yield "article", token, token + 1


def _is_vowel(word: str) -> bool:
    return word[0] in "aeiou8"


def _own_marks(tree: Tree, token: int) -> list[int]:
    """The commas or dashes that come and go with a phrase. A closing one may also end the clause around it."""
    before, after = min(tree.phrases[token]) - 1, max(tree.phrases[token]) + 1
    before -= tree.deps[token] == "conj" and before >= 0 and tree.deps[before] == "cc"
    opens, closes = tree.word(before) in _PAUSES, tree.word(after) in _PAUSES
    is_first = not any(tree.word(at)[:1].isalnum() for at in range(before + 1))
    goes_on = after < tree.verb_over(token) or tree.word(after) != ","
    if opens and after < tree.heads[token] and not closes:  # the comma ends what came before
        return []
    return [before] * opens + [after] * (closes and (is_first or (opens and goes_on)))


def _why_needed(tree: Tree, token: int) -> str | None:
    """The guard that holds a dependent to its head, or None if it may go."""
    label, head, word = tree.deps[token], tree.heads[token], tree.words[token]
    phrase = [tree.words[at] for at in sorted(tree.phrases[token])]
    if " ".join(phrase) in known.FILLER_PHRASES and (tree.is_set_off(token) or label in ("prep", "advmod")):
        return None
    if label == "intj" and word not in ("yes", "no") and (tree.is_set_off(token) or word == "please"):
        return None
    if label == "advmod" and phrase == [word] and _is_filler(tree, token):
        return None
    if (
        label == "mark"
        and word == "that"
        and tree.heads[head] != ROOT
        and tree.word(token - 1) in known.SAYING
    ):
        return None
    if label == "parataxis" or (label in ("relcl", "appos", "acl") and _is_source(tree, token)):
        return "attribution"
    if label not in _MODIFIERS or (word == "of" and tree.tags[head] in ("CD", "DT", "JJ", "JJS")):
        return "grammar"
    if word in known.NEGATIONS or (label == "conj" and "or" in map(tree.word, tree.under(head, "cc"))):
        return "hedge"
    if label == "advcl" and tree.tags[head][:2] in ("RB", "JJ") and not tree.is_set_off(token):
        return "grammar"
    if label in ("conj", "relcl", "acl", "appos", "advcl") and not known.TAKES_BACK.isdisjoint(phrase):
        return "attribution"
    is_aside = label in ("appos", "relcl", "acl") and tree.is_set_off(token)
    if not is_aside and (
        not known.CONDITIONS.isdisjoint(phrase) or re.search(r"\b[as][so] (?:long|soon)\b", " ".join(phrase))
    ):
        return "grammar" if tree.tags[token] == "WRB" else "condition"
    if (
        word in known.HEDGES
        or word.startswith(("non-", "ex-"))
        or (label != "conj" and not is_aside and "according" in phrase)
    ):
        return "attribution" if "according" in phrase else "hedge"
    if _is_limit(tree, token, phrase) and not is_aside:
        return "limit"
    if (
        is_aside
        or _is_address(tree, token)
        or _is_afterthought(tree, token, phrase)
        or _is_further_clause(tree, token)
    ):
        return None
    if label == "prep" and _is_complement(tree, token):
        return "grammar"
    return None if head not in tree.restricted and _only_adds(tree, token) else "modifier"


def _is_filler(tree: Tree, token: int) -> bool:
    """ "Not very good" and "just two" need theirs."""
    word, head = tree.words[token], tree.heads[token]
    if word in ("so", "now", "well", "look"):
        return tree.is_set_off(token)
    denied = (
        tree.word(token - 1) in known.NEGATIONS
        or tree.words[head] == "much"
        or (tree.tags[head][:2] != "VB" and head in tree.restricted)
    )
    return (
        word in known.FILLERS
        and (token < head or tree.is_set_off(token))
        and not denied
        and tree.tags[head] != "CD"
    )


def _is_source(tree: Tree, token: int) -> bool:
    """As in "…, the committee found": a clause after a comma, with a subject and no relative word."""
    opening = min(tree.phrases[token])
    return (
        bool(tree.under(token, "nsubj"))
        and tree.word(opening - 1) == ","
        and not any(tree.tags[at][0] == "W" for at in tree.phrases[token])
    )


def _is_limit(tree: Tree, token: int, phrase: list[str]) -> bool:
    if tree.deps[token] == "conj" and tree.under(token, *_SUBJECTS):
        return False
    bounded = any(
        tree.tags[at] == "CD" and tree.word(at - 1) in ("to", "than", "least", "most")
        for at in tree.phrases[token]
    )
    return bounded or tree.words[token] in known.LIMITS or phrase[0] in known.LIMITS or "only" in phrase


def _is_address(tree: Tree, token: int) -> bool:
    """A name or a title that the speaker calls someone by."""
    plain = all(tree.tags[at] != "CD" and tree.words[at] not in known.TIMES for at in tree.phrases[token])
    return tree.deps[token] == "npadvmod" and plain and tree.is_set_off(token)


def _is_afterthought(tree: Tree, token: int, phrase: list[str]) -> bool:
    """A phrase between commas, or after one, that adds to a statement and sets it no terms."""
    kinds = ("including", "despite", "with", "at", "in", "together", "along", "plus")
    adds = tree.deps[token] in ("npadvmod", "advmod") or (tree.deps[token] == "prep" and phrase[0] in kinds)
    is_late = len(phrase) > 1 and tree.word(min(tree.phrases[token]) - 1) == ","
    return adds and is_late and tree.is_set_off(token) and known.SETS_TERMS.isdisjoint(phrase)


def _is_further_clause(tree: Tree, token: int) -> bool:
    """A statement of its own beside the main one."""
    head = tree.heads[token]
    if tree.heads[head] != ROOT and head != tree.main:
        return False
    if tree.deps[token] == "conj":
        return bool(tree.under(token, *_SUBJECTS)) and tree.tags[head][:2] == "VB" and "?" not in tree.words
    marks = set(map(tree.word, tree.under(token, "mark")))
    return (
        tree.deps[token] == "advcl"
        and tree.is_set_off(token)
        and bool(marks)
        and marks <= known.OF_REASON | {"as", "so"}
    )


def _object_of(tree: Tree, preposition: int) -> int:
    return next(iter(tree.under(preposition, "pobj")), preposition)


def _is_time(tree: Tree, token: int) -> bool:
    word = tree.words[token]
    return word in known.TIMES or (len(word) == 4 and word.isdecimal())


def _is_complement(tree: Tree, token: int) -> bool:
    """Whether a prepositional phrase is the first thing after a verb or an adjective, and says more than when."""
    head = tree.heads[token]
    if token < head or tree.tags[head][:2] not in ("VB", "JJ", "RB", "IN"):
        return False
    earlier = [other for other in tree.under(head, *_COMPLEMENTS) if other < token]
    return not earlier and (
        tree.words[head] in known.NEED_A_PLACE or not _is_time(tree, _object_of(tree, token))
    )


def _only_adds(tree: Tree, token: int) -> bool:
    """Whether a modifier is a detail, without which a plain statement is still true and still says the same."""
    label, head, word, tag = tree.deps[token], tree.heads[token], tree.words[token], tree.tags[token]
    verb = head if tree.tags[head].startswith("VB") else tree.verb_over(head)
    # A time is a detail of what has happened, but a condition of what is to be.
    is_past = tree.tags[verb] in ("VBD", "VBN", "VBG") and "will" not in map(
        tree.word, tree.under(verb, "aux")
    )
    determiners = set(map(tree.word, tree.under(head, "det")))
    is_whole = bool([other for other in tree.under(head, *_COMPLEMENTS - {"auxpass"}) if other < token])
    if label == "prep":
        # "In mice" and "by accident" say where the statement holds.
        noun = _object_of(tree, token)
        is_a_kind = word == "in" and tree.tags[noun] == "NNS" and not tree.under(noun, "det", "poss")
        if is_a_kind or not known.SETS_TERMS.isdisjoint(map(tree.word, tree.phrases[token])):
            return False
    if not is_past and (word in ("after", "following") or (label == "advcl" and tree.under(token, "mark"))):
        return False
    match label:
        case "amod":
            is_generic = head < verb and not (determiners or tree.under(head, "poss"))
            plain = tag in ("JJ", "VBN", "VBG") and word not in known.CLASSIFYING
            is_the_point = tree.words[head] in known.VAGUE_NOUNS or tree.deps[head] == "attr"
            return (
                plain
                and tree.tags[head] in ("NN", "NNS")
                and not (is_generic or is_the_point or tree.under(token, "conj"))
            )
        case "advmod":
            has_more = token < head or tree.under(head, *_COMPLEMENTS)
            return bool(has_more) and (word in known.PLAIN_ADVERBS or word.endswith("ly"))
        case "npadvmod":
            return is_past and head == verb and _is_time(tree, token)
        case "prep" if _is_time(tree, _object_of(tree, token)) and word != "for":
            return is_past and word in ("in", "on", "at", "during", "over", "through", "since")
        case "prep" if head == verb:
            needs_it = tree.words[head] in known.NEED_A_PLACE and word in known.OF_PLACE | {"on"}
            is_circumstance = word in known.OF_CIRCUMSTANCE or (word in ("for", "by") and is_whole)
            return is_circumstance and (token < head or not needs_it)
        case "prep":
            # "Prices in the south rose" does not say that prices rose.
            is_plain = tree.words[head] not in known.VAGUE_NOUNS and not known.TAKES_A_PHRASE.fullmatch(
                tree.words[head]
            )
            is_particular = head > verb or (tree.tags[head] != "NNS" and bool(determiners))
            return word in ("including", "during") or (
                word in known.OF_PLACE | {"on"} and is_plain and is_particular
            )
        case "relcl" | "acl":
            is_plain = tree.words[head] not in known.VAGUE_NOUNS and tree.deps[head] != "attr" and tag != "VB"
            return is_plain and head > verb and not determiners.isdisjoint(("a", "an"))
        case "advcl":
            if marks := set(map(tree.word, tree.under(token, "mark"))):
                return marks <= known.OF_REASON or (marks == {"as"} and is_whole)
            takes_it = any(tree.words[noun] in known.TAKE_AN_INFINITIVE for noun in tree.under(head, "dobj"))
            is_purpose = (
                is_whole
                and not takes_it
                and tree.word(token - 1) == "to"
                and tree.words[head] not in known.NEED_A_PLACE
            )
            return is_purpose or (tag == "VBG" and tree.is_set_off(token))
        case "conj" if head == verb:
            return tag[:2] == "VB" and is_whole
        case "conj":
            is_object = tree.deps[head] in ("dobj", "pobj") and head > verb
            return (
                is_object
                and "CD" not in (tree.tags[at] for at in tree.phrases[token])
                and tree.word(tree.heads[head]) not in ("between", "of")
                and not tree.under(head, "preconj")
            )
    return False
