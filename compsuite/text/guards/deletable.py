"""Which phrases may go, by their place in the tree. All others stay, so a parser's error mostly keeps more."""

import re
from enum import IntEnum

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.asides import is_aside, is_filler
from compsuite.text.guards.claims import Claim, is_rank
from compsuite.text.guards.tree import SUBJECTS, TENSED, Tree
from compsuite.tokens.treebank import is_word

_LEADS_ON = ("IN", "CC", "DT", "WDT", "TO")
_CONTINUES = known.word_set("of or only alone where which who 's than ago -")
_YEAR_OR_HOUR = re.compile(r"(?:19|20)\d\d|\d\d?:\d\d|[\d:.]*[ap]\.?m\.?|o'clock")


class Leeway(IntEnum):
    """Which named guards may give way: none (`--strict`), the slight ones, or any (`--force`)."""

    NONE = 0
    SLIGHT = 1
    ANY = 2


def leeway_to_delete(tree: Tree, token: int, claim: Claim) -> Leeway:
    """Return the least leeway with which a token's phrase may go, given the claim that its head is part of."""
    is_plain = known.QUALIFIES.isdisjoint(tree.phrase(token))
    if is_filler(tree, token) or (is_plain and is_aside(tree, token)):
        leeway = Leeway.NONE
    elif is_plain and _only_adds(tree, token, claim) and not _may_continue(tree, token):
        is_after_a_noun = token > tree.heads[token] and not tree.is_verb(tree.heads[token])
        leeway = Leeway.SLIGHT if is_after_a_noun or claim > Claim.REPORT else Leeway.NONE
    else:
        return Leeway.ANY
    return leeway if tree.is_sure(token) else Leeway.ANY


def _only_adds(tree: Tree, token: int, claim: Claim) -> bool:
    """Whether the claim is complete, and still true, without a phrase."""
    head, label = tree.heads[token], tree.deps[token]
    if tree.is_verb(head) and _is_background(tree, token, claim):
        return claim < Claim.RESTRICTED or tree.is_set_off(token)
    if claim >= Claim.GENERAL or (label == "prep" and _narrows(tree, token, claim)):
        return False
    if label == "amod":
        return _is_plain_adjective(tree, token)
    if label == "conj":
        adds = _is_second_conjunct(tree, token)
    elif tree.is_verb(head):
        adds = _is_adjunct(tree, token, claim)
    else:
        adds = _describes_a_noun(tree, token)
    return adds and (tree.words[token] == "during" or not _completes_its_head(tree, token))


def _is_background(tree: Tree, token: int, claim: Claim) -> bool:
    """Whether a verb's phrase tells of another event: ", killing two", "after it rained", "despite a protest"."""
    verb, has_subject = tree.heads[token], bool(tree.under(token, *SUBJECTS))
    is_event, is_set_off = claim < Claim.GENERAL, tree.is_set_off(token)
    if tree.deps[token] not in ("advcl", "prep"):
        return tree.deps[token] == "conj" and is_event and has_subject and _is_second_conjunct(tree, token)
    link = token if tree.deps[token] == "prep" else (tree.under(token, "mark") or tree.phrases[token])[0]
    match tree.words[link]:
        case "despite" | "amid" | "because" | "due":
            return True
        case "while":
            return is_event
        case "with":
            return is_event and is_set_off and (has_subject or bool(tree.under(token, "pcomp")))
        case "by":
            return claim == Claim.REPORT and bool(tree.under(token, "pcomp") and tree.under(verb, "dobj"))
        case "as" if tree.word(link - 1) not in ("long", "soon", "far"):
            return (is_event or is_set_off) and (has_subject or tree.word(link + 1) == "part")
        case "after" | "following" | "before" | "when":  # "we will pay after it arrives" sets a condition
            is_past = any(tree.tags[at] == "VBD" for at in (token, *tree.under(token, "aux", "auxpass")))
            is_outcome = tree.words[link] in ("after", "following") and _is_news(tree, verb)
            return claim == Claim.REPORT or is_past or (is_outcome and not _is_time(tree, token))
    is_participle = tree.tags[token] == "VBG" and tree.tags[link] in ("VBG", "RB") and not has_subject
    return is_event and is_participle and is_set_off and token > verb


def _is_news(tree: Tree, verb: int) -> bool:
    """Whether a verb tells what is going on now, or how things stand with someone named or "a" person."""
    subjects = tree.under(verb, *SUBJECTS)
    is_of_one = any(tree.tags[at] == "NNP" or tree.words_under(at, "det") & {"a", "an"} for at in subjects)
    return (is_of_one or tree.tags[verb] == "VBG") and not tree.words_under(verb, "aux") & {"will", "would"}


def _is_adjunct(tree: Tree, token: int, claim: Claim) -> bool:
    """Whether a verb's phrase only tells when, where, how or what for."""
    verb, label, phrase = tree.heads[token], tree.deps[token], tree.phrase(token)
    rest = set(tree.phrases[verb]).difference(tree.phrases[token])
    just_before = range(tree.phrases[token][0] - 3, token)
    if any(is_rank(tree, at) and (tree.verb_over(at) == verb or at in just_before) for at in rest):
        return False  # it may be the bound of "the first"
    if label == "advcl":
        return phrase[0] == "to" or (tree.tags[token] == "VBG" and phrase[0] == tree.words[token])
    # A change holds only where and when it was measured, and an amount only for its period.
    is_measured = tree.words[verb] in known.CHANGES
    if label in ("prep", "npadvmod") and _is_time(tree, token):
        is_day = not known.DAYS.isdisjoint(phrase) and phrase[0] not in ("to", "from", "by", "since", "for")
        if any(tree.words[at] in known.DAYS and tree.verb_over(at) == verb for at in rest):
            return False  # one day is set against another
        if claim == Claim.REPORT:
            return is_day or not (is_measured or any(tree.tags[at] == "CD" for at in rest))
        # "The pool will be closed on Monday" needs its day, and "Ann will visit Rome on Monday" does not.
        is_named = any(tree.tags[at] == "NNP" for at in tree.under(verb, "nsubj"))
        return is_day and is_named and bool(tree.under(verb, "dobj"))
    return label == "prep" and not is_measured


def _is_second_conjunct(tree: Tree, token: int) -> bool:
    """Whether a conjunct is the last of two statements or two objects: ", and it sank"."""
    head, first = tree.heads[token], tree.phrases[token][0]
    is_joined = tree.word(first - 1) in ("and", "so") and tree.word(first - 2) != tree.words[head]
    if not is_joined or tree.under(head, "conj", "preconj") != [token] or tree.under(token, "conj"):
        return False
    if not tree.is_verb(head):
        return tree.deps[head] == "dobj" and tree.tags[token].startswith("NN") and tree.tags[head] != "CD"
    # "And was later freed" may undo what went before.
    is_outcome = tree.under(token, "auxpass", "advmod") and not tree.under(token, *SUBJECTS)
    return tree.is_verb(token) and not is_outcome


def _is_plain_adjective(tree: Tree, token: int) -> bool:
    """Whether an adjective only describes a thing that is known without it: "a large crowd"."""
    noun, word = tree.heads[token], tree.words[token]
    is_plain = word in known.PLAIN_ADJECTIVES or bool(re.fullmatch(r"\d+-year-old", word))
    is_alone = tree.phrases[token] == [token] and noun == token + 1 and tree.word(token - 1) != ","
    is_contrast = tree.words.count(tree.words[noun]) > 1 or "one" in tree.words[noun + 1 :]
    return is_plain and is_alone and tree.tags[noun] == "NN" and tree.is_particular(noun) and not is_contrast


def _describes_a_noun(tree: Tree, token: int) -> bool:
    """Whether a phrase only tells more of its noun. One on a subject picks it out, unless that is "a" thing."""
    noun, verb, first = tree.heads[token], tree.verb_over(token), tree.phrases[token][0]
    is_phrase = tree.deps[token] in ("prep", "relcl", "acl") and tree.tags[first] not in ("TO", "PRP")
    is_new = bool(tree.words_under(noun, "det") & {"a", "an"})
    is_measured = tree.words[noun] in known.CHANGES or tree.words[verb] in known.CHANGES
    return is_phrase and tree.tags[noun].startswith("NN") and (is_new or noun > verb) and not is_measured


def _narrows(tree: Tree, token: int, claim: Claim) -> bool:
    """Whether a preposition's phrase tells of which cases a claim holds, or completes it: "in mice", "as a tool"."""
    word, nouns, is_time = tree.words[token], tree.under(token, "pobj"), _is_time(tree, token)
    if word in ("in", "among") and not is_time:
        return any(tree.tags[at] in ("NNS", "CD") or tree.words[at] in ("%", "half", "some") for at in nouns)
    if word in ("from", "to"):  # an end of a range, or "stopped him from leaving"
        return not nouns or is_time or "CD" in map(tree.tag, tree.phrases[token])
    # The parser may give a plan's time to the noun before it.
    is_a_bound = word in known.SPANS or (is_time and not tree.is_verb(tree.heads[token]))
    return word in ("of", "as") or word in known.LIMITS or (claim == Claim.PLAN and is_a_bound)


def _completes_its_head(tree: Tree, token: int) -> bool:
    """Whether `compact` so often keeps a word of a phrase with its head that the head may need it.

    The tree does not tell "charged with murder" from "charged in court". The bounds were chosen on training sentences.
    """
    head = tree.heads[token]
    if not tree.is_verb(head):
        bound = 0.6 if tree.deps[token] == "relcl" else 0.3
    else:  # the first phrase after a verb is the likeliest to complete it
        bound = 0.2 if tree.is_first_after_head(token) and tree.deps[token] != "conj" else 0.55
    return bool(tree.cohesion[head, tree.phrases[token]].max() >= bound)


def _is_time(tree: Tree, token: int) -> bool:
    nouns = tree.words_under(token, "pobj") if tree.deps[token] == "prep" else {tree.words[token]}
    return any(noun in known.TIMES or _YEAR_OR_HOUR.fullmatch(noun) for noun in nouns)


def _is_led_into(tree: Tree, token: int) -> bool:
    """Whether the words before a phrase need it: "late on Monday", "thanks to", "in tandem with", "between 2 and 4"."""
    before = tree.phrases[token][0] - 1
    if tree.tag(before) in ("RB", "RBR") or tree.word(before) in ("late", "early"):
        return tree.word(before) not in ("here", "there", "again")
    if tree.word(before) == "and":
        return "between" in tree.words[:before]
    is_bare_noun = tree.heads[token] == before and (tree.tag(before - 1), tree.tag(before)) == ("IN", "NN")
    return is_bare_noun or "thanks" in map(tree.word, range(before - 2, before + 1))


def _may_continue(tree: Tree, token: int) -> bool:
    """Whether the words beside a phrase may belong to it, whatever the tree says."""
    first, last = tree.phrases[token][0], tree.phrases[token][-1]
    for edge in (first - 1, last):  # "a day after he left" is one phrase
        if tree.word(edge) in known.UNITS_OF_TIME and tree.word(edge + 1) in ("after", "before"):
            return True
    if _is_led_into(tree, token) or tree.tags[last] in _LEADS_ON or tree.word(last + 1) in _CONTINUES:
        return True
    if tree.deps[token] != "conj" and tree.tag(first - 1) in _LEADS_ON and not is_word(tree.word(last + 1)):
        return True
    after = last + 2 if tree.word(last + 1) == "," else last + 1
    if token < tree.verb_over(token) or tree.word(after) in known.SAYING | known.TIMES:
        return False
    if after > last + 1 and tree.tag(after) in ("NNP", "CD", "DT", "VBN", "WDT", "WP"):  # "in Reno, Nevada"
        subjects = (tree.phrases[at] for at, label in enumerate(tree.deps) if label in SUBJECTS)
        return not any(after in subject[:1] for subject in subjects)
    # The phrase may hold the subject of a verb, or the role before a name.
    return tree.tag(after) in TENSED or (tree.tags[last], tree.tag(after)) == ("NN", "NNP")
