"""Fillers and asides: the phrases that may go from any sentence, whatever it claims."""

import re

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.tree import SUBJECTS, TENSED, Tree


def is_filler(tree: Tree, token: int) -> bool:
    """Whether a phrase says nothing: "Well,", "by the way", "also", or "that" after "said"."""
    phrase, head = " ".join(tree.phrase(token)), tree.heads[token]
    if tree.deps[token] == "mark":
        return phrase == "that" and tree.word(token - 1) in known.SAYING and tree.word(token + 1) != ","
    if tree.deps[token] not in ("advmod", "intj", "prep", "parataxis", "advcl"):
        return False
    if tree.is_set_off(token) or phrase == "please":
        return phrase in known.OPENERS
    is_denied = not known.NEGATIONS.isdisjoint((tree.word(token - 1), tree.word(token - 2)))
    return phrase in known.FILLERS and tree.is_verb(head) and token < head and not is_denied


def is_aside(tree: Tree, token: int) -> bool:
    """Whether a phrase only tells more of someone known: ", who is 40,", ", founded in 1900,", ", a teacher,"."""
    first, last, head = tree.phrases[token][0], tree.phrases[token][-1], tree.heads[token]
    if not tree.is_sentence:
        return False
    if first < head or not tree.is_set_off(token):
        return _is_role(tree, token)
    match tree.deps[token]:
        case "relcl" | "advcl":
            is_place = tree.words[first] == "where" and tree.deps[token] == "relcl"
            leads_a_quote = tree.word(last + 2) in ('"', "“", "``")
            return (is_place or tree.words[first] in ("who", "which", "whose")) and not leads_a_quote
        case "acl":
            return tree.tags[token] in ("VBN", "VBG") and tree.is_particular(head)
        case "prep":
            is_origin = tree.words[token] in ("of", "from") and tree.tags[last] == "NNP"
            return tree.words[token] == "including" or (is_origin and tree.is_particular(head))
    return tree.deps[token] == "appos" and _is_description(tree, token)


def _is_description(tree: Tree, token: int) -> bool:
    """Whether an apposition gives an age, a description or a name, and is no item of a list."""
    first, last, head = tree.phrases[token][0], tree.phrases[token][-1], tree.heads[token]
    ends_the_subject = tree.deps[head] in SUBJECTS and tree.tag(last + 2) in TENSED
    is_listed = tree.under(token, "conj") or tree.under(head, "conj") or tree.word(last + 2) in ("and", "or")
    if is_listed and not ends_the_subject:
        return False
    if tree.tags[first] in ("DT", "PRP$") or tree.words[first] == "one":
        return True
    is_age = first == last and bool(re.fullmatch(r"\d\d", tree.words[token]))
    return is_age or ({tree.tags[token], tree.tags[head]} == {"NN", "NNP"} and tree.is_particular(head))


def _is_role(tree: Tree, token: int) -> bool:
    """Whether a phrase before a name tells who that is: "Leeds striker" in "Leeds striker Ann Lee"."""
    name = tree.heads[token]
    is_noun = tree.tags[token] == "NN" and tree.spelled[token].islower()
    is_name = token + 1 < name and all(tag == "NNP" for tag in tree.tags[token + 1 : name + 1])
    opens_the_phrase = tree.phrases[token][0] == tree.phrases[name][0]
    return tree.deps[token] in ("compound", "nmod") and is_noun and is_name and opens_the_phrase
