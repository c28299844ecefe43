"""Guards that read a tree: a word needs its head, and a head needs each dependent that `details` does not spare."""

from collections.abc import Iterator

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.details import Loss, loss
from compsuite.text.guards.standing import Standing
from compsuite.text.guards.tree import PAUSES, Guard, Tree
from compsuite.tokens.treebank import STOPS

_CLAUSES = ("ccomp", "xcomp", "csubj", "parataxis")
_COMPLEMENTS = ("dobj", "attr", "acomp", "oprd", "ccomp", "xcomp", "prep", "agent", "npadvmod", "auxpass")
_MODIFIERS = known.word_set(
    "amod advmod prep agent npadvmod appos relcl acl advcl conj compound intj parataxis"
)


def structure_guards(tree: Tree, standings: list[Standing], doubted: set[int]) -> Iterator[Guard]:
    """From the top of the tree down. What begins at a token in `doubted` goes only with a warning."""
    tied: set[int] = set()
    slight: list[int] = []
    for token in tree.top_down[1:]:
        head, word = tree.heads[token], tree.words[token]
        if word in PAUSES or tree.deps[token] == "cc":
            continue
        if token == len(tree.words) - 1 and not word.strip(STOPS):
            head = tree.main
        yield "attribution" if tree.deps[token] in _CLAUSES else "grammar", token, head
        if not tree.phrases[token]:
            yield "hedge" if word == "?" else "grammar", head, token
            continue
        lost = loss(tree, token, standings[head])
        if lost == Loss.GRAVE:
            yield (name := _name(tree, token)), head, token
            if name == "grammar":
                continue
        elif lost == Loss.SLIGHT or tree.phrases[token][0] in doubted:
            slight.append(token)
        for mark in _own_marks(tree, token):
            tied.add(mark)
            yield from (("grammar", token, mark), ("grammar", mark, token))
        # "In a town near Leeds": the second phrase may belong to the first, whatever the tree says.
        following = tree.phrases[token][-1] + 1
        is_place = tree.deps[token] == "prep" and tree.word(following) in known.OF_PLACE
        if is_place and known.TIMES.isdisjoint(tree.phrase(token) + tree.phrase(following)):
            yield "restriction", following, token
    # The longest are held first, so that little is lost.
    slight.sort(key=lambda token: -len(tree.phrases[token]))
    yield from (("modifier", tree.heads[token], token) for token in slight)
    yield from _joints(tree, tied)


def _joints(tree: Tree, tied: set[int]) -> Iterator[Guard]:
    """Conjunctions, articles, and the commas that belong to no one phrase."""
    for token, word in enumerate(tree.words):
        head = tree.root if token == tree.root else tree.heads[token]
        if tree.deps[token] == "cc":
            partner = next((other for other in tree.under(head, "conj") if other > token), head)
            yield from (("grammar", token, partner), ("grammar", partner, token))
        elif word in PAUSES and token not in tied:
            yield "grammar", token, head
            yield "grammar", token + 1 if tree.word(token + 1) else tree.root, token
        elif word in ("a", "an") and len({w[0] in "aeiou8" for w in tree.words[token + 1 : head + 1]}) > 1:
            yield "article", token, token + 1


def _own_marks(tree: Tree, token: int) -> list[int]:
    """The commas or dashes that come and go with a phrase. A closing one may also end the clause around it."""
    before, after = tree.phrases[token][0] - 1, tree.phrases[token][-1] + 1
    before -= tree.deps[token] == "conj" and before >= 0 and tree.deps[before] == "cc"
    opens, closes = tree.word(before) in PAUSES, tree.word(after) in PAUSES
    is_first = tree.phrases[token][0] == tree.phrases[tree.root][0]
    verb = tree.verb_over(token)
    goes_on = after < verb or tree.word(after) != "," or _completes(tree, verb, after + 1)
    if opens and after < tree.heads[token] and not closes:  # the comma ends what came before
        return []
    return [before] * opens + [after] * (closes and (is_first or (opens and goes_on)))


def _completes(tree: Tree, verb: int, start: int) -> bool:
    return any(tree.phrases[at][:1] == [start] for at in tree.under(verb, *_COMPLEMENTS))


def _name(tree: Tree, token: int) -> str:
    """The guard that holds a dependent which must stay. It decides only what `--force` gives up first."""
    label, head, word = tree.deps[token], tree.heads[token], tree.words[token]
    if label not in _MODIFIERS or tree.tags[token] == "WRB" or (word == "of" and tree.tags[head][:2] != "NN"):
        return "grammar"
    phrase = tree.phrase(token)
    is_first_after = token > head and not any(other < token for other in tree.under(head, *_COMPLEMENTS))
    if label == "prep" and is_first_after and tree.tags[head][:2] in ("VB", "JJ", "RB", "IN"):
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
