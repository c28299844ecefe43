"""What each part of a sentence claims. That decides whether its modifiers only add to it, or narrow it.

"A dog barked at night" says that a dog barked. "Dogs are welcome at night" does not say that dogs are welcome.
"""

from enum import IntEnum

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.tree import SUBJECTS, Tree


class Standing(IntEnum):
    REPORT = 0
    """Something has happened."""
    PLAN = 1
    """Something will happen, or is meant to."""
    GENERAL = 2
    """Something is so, or happens as a rule."""
    RESTRICTED = 3
    """It is denied, asked, ordered, allowed, supposed, ranked or said of all."""


def standings(tree: Tree) -> list[Standing]:
    """For each token. A part is never safer than the part that holds it, unless it is a statement of its own."""
    restricted, found = _restricted(tree), [Standing.RESTRICTED] * len(tree.words)
    for token in tree.top_down if tree.is_sentence else ():
        head = tree.heads[token]
        if token in restricted:
            continue
        if token == tree.root or (_is_own_statement(tree, token) and found[head] < Standing.RESTRICTED):
            found[token] = _of_tense(tree, token)
        else:
            found[token] = max(found[head], _of_link(tree, token))
    return found


def _is_own_statement(tree: Tree, token: int) -> bool:
    head = tree.heads[token]
    if tree.deps[token] == "ccomp":
        return tree.words[head] in known.SAYING and tree.verb_over(head) == tree.root
    is_aside = tree.deps[token] == "relcl" and tree.is_set_off(token)
    return is_aside or (tree.deps[token] == "conj" and bool(tree.under(token, *SUBJECTS)))


def _of_tense(tree: Tree, verb: int) -> Standing:
    helpers = tree.words_under(verb, "aux", "auxpass")
    if tree.words[verb] in known.STATES or helpers & {"could", "might"}:
        return Standing.GENERAL
    if helpers & {"will", "'ll", "would"}:
        return Standing.PLAN
    if tree.tags[verb] == "VBD" or helpers & {"has", "have", "had", "'ve", "was", "were", "being"}:
        return Standing.REPORT
    return Standing.PLAN if tree.tags[verb] == "VBG" else Standing.GENERAL


def _of_link(tree: Tree, token: int) -> Standing:
    match tree.deps[token]:
        case "xcomp" | "pcomp":
            return Standing.PLAN
        case "ccomp" | "acomp" | "attr" | "oprd":
            return Standing.GENERAL
        case "relcl" | "acl":  # it picks out which one is meant, unless that is "a" one
            is_any = tree.words_under(tree.heads[token], "det") & {"a", "an"} or tree.is_set_off(token)
            return max(Standing.PLAN, _of_tense(tree, token)) if is_any else Standing.RESTRICTED
        case "advcl":
            return _of_tense(tree, token) if tree.under(token, *SUBJECTS) else Standing.PLAN
        case "csubj" | "dep" | "parataxis":
            return Standing.RESTRICTED
    return Standing.REPORT


def _restricted(tree: Tree) -> set[int]:
    """The tops of the parts in which dropping a modifier would claim more, and not less."""
    tops = {tree.root} if "?" in tree.words or not tree.under(tree.root, *SUBJECTS) else set()
    for token, word in enumerate(tree.words):
        head = tree.root if token == tree.root else tree.heads[token]
        is_modal = word in known.DUTIES and tree.tags[token] != "NNP"  # and not "May"
        compares = word == "than" and tree.tags[token + 1 : token + 2] not in (("CD",), ("$",))
        if is_modal or compares or word in known.NEGATIONS or word in ("only", "few", "too", "enough"):
            tops.add(token if tree.is_verb(token) else tree.verb_over(token))
        elif word in known.DENIALS:
            denied = tree.under(token, "dobj", "ccomp", "xcomp", "nsubjpass")
            is_event = denied and (not tree.under(token, "auxpass") or word in known.STAND_ALONE)
            tops.update(denied if is_event else [head if tree.tags[token] == "JJ" else token])
        elif word in known.CONDITIONS or word in ("until", "till", "once"):
            tops.add(tree.verb_over(token) if tree.deps[token] in ("mark", "advmod") else token)
        elif is_rank(tree, token):
            tops.add(head if head != tree.root or not tree.is_verb(head) else token)
    return tops


def is_rank(tree: Tree, token: int) -> bool:
    """ "All", "first" or "best", which hold only within some bounds."""
    if tree.words[token] in ("last", "next"):
        return tree.word(token + 1) not in known.TIMES
    return tree.words[token] in known.RANKS or (
        tree.tags[token] in ("JJS", "RBS") and tree.word(token - 1) != "at"
    )
