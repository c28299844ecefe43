"""What each part of a sentence claims. That decides whether its modifiers only add to it, or narrow it.

"A dog barked at night" says that a dog barked. "Dogs are welcome at night" does not say that dogs are welcome.
"""

from enum import IntEnum

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.tree import SUBJECTS, Tree


class Claim(IntEnum):
    """The kinds of claim. The later a kind, the less can go from it."""

    REPORT = 0
    """Something has happened."""
    PLAN = 1
    """Something will happen, or is meant to."""
    GENERAL = 2
    """Something is so, or happens as a rule."""
    RESTRICTED = 3
    """It is denied, asked, ordered, allowed, supposed, ranked or said of all."""


def claims_of(tree: Tree) -> list[Claim]:
    """Return each token's kind of claim. Only a statement of its own is safer than the part that holds it."""
    restricted, found = _restricted_heads(tree), [Claim.RESTRICTED] * len(tree.words)
    for token in tree.top_down if tree.is_sentence else ():
        head = tree.heads[token]
        if token in restricted:
            continue
        if token == tree.root or (_is_own_statement(tree, token) and found[head] < Claim.RESTRICTED):
            found[token] = _claim_of_verb(tree, token)
        else:
            found[token] = max(found[head], _claim_of_relation(tree, token))
    return found


def _is_own_statement(tree: Tree, token: int) -> bool:
    head = tree.heads[token]
    if tree.deps[token] == "ccomp":
        return tree.words[head] in known.SAYING and tree.verb_over(head) == tree.root
    is_aside = tree.deps[token] == "relcl" and tree.is_set_off(token)
    return is_aside or (tree.deps[token] == "conj" and bool(tree.under(token, *SUBJECTS)))


def _claim_of_verb(tree: Tree, verb: int) -> Claim:
    """Return the kind of claim that a verb's tense makes."""
    helpers, subjects = tree.words_under(verb, "aux", "auxpass"), tree.under(verb, *SUBJECTS)
    if helpers & {"could", "might"} or tree.words[verb] in known.STATES:
        return Claim.GENERAL
    if helpers & {"will", "'ll", "would"}:
        return Claim.PLAN
    is_past = tree.tags[verb] == "VBD" or (tree.tags[verb] == "VBN" and not helpers)
    if is_past or helpers & {"has", "have", "had", "'ve", "was", "were", "being"}:
        return Claim.REPORT
    # News tells in the present tense what someone with a full name does.
    names = (at for at in subjects if tree.tags[at] == "NNP" and not tree.under(at, "det"))
    is_news = any(tree.under(name, "compound") for name in names)
    is_planned = tree.words[verb] in known.PLANNING or tree.tags[verb] == "VBG"
    return Claim.PLAN if is_planned or is_news else Claim.GENERAL


def _claim_of_relation(tree: Tree, token: int) -> Claim:
    """Return the safest kind of claim that a dependent can make, given its relation to its head."""
    match tree.deps[token]:
        case "xcomp" | "pcomp":
            return Claim.PLAN
        case "ccomp" | "acomp" | "attr" | "oprd":
            return Claim.GENERAL
        case "relcl" | "acl":  # it picks out which one is meant, unless that is "a" one
            is_any = tree.words_under(tree.heads[token], "det") & {"a", "an"} or tree.is_set_off(token)
            return max(Claim.PLAN, _claim_of_verb(tree, token)) if is_any else Claim.RESTRICTED
        case "advcl":
            return _claim_of_verb(tree, token) if tree.under(token, *SUBJECTS) else Claim.PLAN
        case "csubj" | "dep" | "parataxis":
            return Claim.RESTRICTED
    return Claim.REPORT


def _restricted_heads(tree: Tree) -> set[int]:
    """Return the heads of the parts in which dropping a modifier would claim more, and not less."""
    tops = {tree.root} if "?" in tree.words or not tree.under(tree.root, *SUBJECTS) else set()
    for token, word in enumerate(tree.words):
        head = tree.root if token == tree.root else tree.heads[token]
        is_modal = word in known.DUTIES and tree.tags[token] != "NNP"  # and not "May"
        compares = word == "than" and tree.tag(token + 1) not in ("CD", "$")
        is_limit = word in ("only", "too", "enough") or (word == "few" and tree.word(token - 1) != "a")
        if is_modal or compares or word in known.NEGATIONS or is_limit:
            tops.add(token if tree.is_verb(token) else tree.verb_over(token))
        elif word in known.DENIALS:
            denied = tree.under(token, "dobj", "ccomp", "xcomp", "nsubjpass")
            is_event = denied and not tree.under(token, "auxpass")
            tops.update(denied if is_event else [head if tree.tags[token] == "JJ" else token])
        elif word in known.CONDITIONS or word in ("until", "till", "once", "between"):
            tops.add(tree.verb_over(token) if tree.deps[token] in ("mark", "advmod") else token)
        elif is_rank(tree, token):
            tops.add(head if head != tree.root or not tree.is_verb(head) else token)
    return tops


def is_rank(tree: Tree, token: int) -> bool:
    """Whether a word holds only within some bounds, as "all", "first" and "best" do."""
    if tree.words[token] in ("last", "next"):
        return tree.word(token + 1) not in known.TIMES
    return tree.words[token] in known.RANKS or (
        tree.tags[token] in ("JJS", "RBS") and tree.word(token - 1) != "at"
    )
