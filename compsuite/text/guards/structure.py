"""Guards that read a tree: a word needs its head, and a head needs each dependent that `deletable` does not spare."""

from collections.abc import Iterator

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.claims import Claim
from compsuite.text.guards.deletable import Leeway, leeway_to_delete
from compsuite.text.guards.tree import PAUSES, Guard, Tree
from compsuite.tokens.treebank import STOPS

_CLAUSES = ("ccomp", "xcomp", "csubj", "parataxis")
_MODIFIERS = known.word_set(
    "amod advmod prep agent npadvmod appos relcl acl advcl conj compound intj parataxis"
)


def structure_guards(tree: Tree, claims: list[Claim], doubted: set[int]) -> Iterator[Guard]:
    """Yield a tree's guards. What begins at a token in `doubted` goes only with a warning.

    `--force` keeps guards in this order while they fit. Small phrases come first, so each stays or goes whole.
    """
    tied: set[int] = set()
    slight: list[int] = []
    sizes = list(map(len, tree.phrases))
    for token in sorted(tree.top_down[1:], key=lambda at: (sizes[tree.heads[at]], sizes[at] > 0, at)):
        head, word = tree.heads[token], tree.words[token]
        if word in PAUSES or tree.deps[token] == "cc":
            continue
        if token == len(tree.words) - 1 and not word.strip(STOPS):
            head = tree.main
        yield "attribution" if tree.deps[token] in _CLAUSES else "grammar", token, head
        if not tree.phrases[token]:
            yield "hedge" if word == "?" else "grammar", head, token
            continue
        leeway = leeway_to_delete(tree, token, claims[head])
        if leeway == Leeway.ANY:
            yield (name := _guard_name(tree, token)), head, token
            if name == "grammar":
                continue
        elif leeway == Leeway.SLIGHT or tree.phrases[token][0] in doubted:
            slight.append(token)
        for mark in _own_marks(tree, token):
            tied.add(mark)
            yield from (("grammar", token, mark), ("grammar", mark, token))
    # The longest are held first, so that little is lost.
    slight.sort(key=lambda token: -sizes[token])
    yield from (("modifier", tree.heads[token], token) for token in slight)
    yield from _joint_guards(tree, tied)


def _joint_guards(tree: Tree, tied: set[int]) -> Iterator[Guard]:
    """Yield the guards of conjunctions, articles, and the commas that belong to no one phrase."""
    for token, word in enumerate(tree.words):
        head = tree.root if token == tree.root else tree.heads[token]
        if tree.deps[token] == "cc":
            later = (at for at in range(token + 1, len(tree.words)) if tree.deps[at] == "conj")
            joined = (at for at in later if tree.heads[at] == head or token + 1 in tree.phrases[at][:1])
            partner = next(joined, head)
            yield from (("grammar", token, partner), ("grammar", partner, token))
        elif word in PAUSES and token not in tied:
            yield "grammar", token, head
            yield "grammar", token + 1 if tree.word(token + 1) else tree.root, token
        elif word in ("a", "an") and len({w[0] in "aeiou8" for w in tree.words[token + 1 : head + 1]}) > 1:
            yield "article", token, token + 1


def _own_marks(tree: Tree, token: int) -> list[int]:
    """Return the commas or dashes that come and go with a phrase. A closing one may also end the clause around it."""
    before, after = tree.phrases[token][0] - 1, tree.phrases[token][-1] + 1
    if tree.deps[token] == "conj" and tree.tag(before) == "CC":
        before -= 1
    if tree.word(after) in ('"', "'", "''", "”") and tree.heads[after] in tree.phrases[token]:
        after += 1
    opens, closes = tree.word(before) in PAUSES, tree.word(after) in PAUSES
    is_first = tree.phrases[token][0] == tree.phrases[tree.root][0]
    verb = tree.verb_over(token)
    goes_on = after < verb or tree.word(after) != "," or tree.tag(after + 1) in ("IN", "TO")
    if opens and after < tree.heads[token] and not closes:  # the comma ends what came before
        return []
    # In "a friend of Ann, his aunt, left", the last comma closes an aside inside the phrase.
    ends_an_aside = after < verb and not PAUSES.isdisjoint(tree.words[before + 1 : after])
    marks = [before] if opens else []
    return [*marks, after] if closes and (is_first or ends_an_aside or (opens and goes_on)) else marks


def _guard_name(tree: Tree, token: int) -> str:
    """Return the guard that holds a dependent which must stay. It decides only what `--force` gives up first."""
    label, head, word = tree.deps[token], tree.heads[token], tree.words[token]
    phrase = tree.phrase(token)
    if tree.tags[head] == "CD" or (word in ("from", "to") and tree.tag(token + 1) == "CD"):
        return "number"
    is_in_a_name = label == "compound" and tree.tags[token] == tree.tags[head] == "NNP"
    is_an_object = tree.deps[head] == "prep" and not tree.under(head, "pobj", "pcomp")
    is_a_complement = label == "prep" and tree.is_first_after_head(token) and tree.tags[head][:2] != "NN"
    is_bound = is_in_a_name or is_an_object or is_a_complement or phrase[0] == "of"
    if label not in _MODIFIERS or tree.tags[token] == "WRB" or is_bound:
        return "grammar"
    if word in known.NEGATIONS or word in known.HEDGES or tree.word(tree.phrases[token][0] - 1) == "or":
        return "hedge"
    if not known.CONDITIONS.isdisjoint(phrase):
        return "condition"
    if word in known.LIMITS or phrase[0] in known.LIMITS or "only" in phrase:
        return "limit"
    if label == "parataxis" or not known.TAKES_BACK.isdisjoint(phrase):
        return "attribution"
    return "restriction"
