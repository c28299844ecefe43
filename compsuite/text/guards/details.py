"""The short list of what may go from a sentence. All that is not on it stays, so a parser's error mostly keeps more."""

import re
from collections.abc import Callable
from enum import Enum
from functools import cache

from compsuite.text.guards import vocabulary as known
from compsuite.text.guards.standing import Standing, is_rank
from compsuite.text.guards.tree import SUBJECTS, Tree


class Loss(Enum):
    NONE = "it may go"
    SLIGHT = "the modifier guard holds it"
    GRAVE = "it stays"


_Test = Callable[[Tree, int], bool]
_Losses = tuple[Loss, Loss, Loss, Loss]


def loss(tree: Tree, token: int, standing: Standing) -> Loss:
    """What is lost with a token's phrase, given the standing of its head."""
    for is_of_kind, losses in _kinds_with(tree.deps[token]):
        if losses[standing] != Loss.GRAVE and is_of_kind(tree, token):
            is_safe = known.TAKES_BACK.isdisjoint(tree.phrase(token)) and tree.is_sure(token)
            return losses[standing] if is_safe else Loss.GRAVE
    return Loss.GRAVE


@cache
def _kinds_with(label: str) -> list[tuple[_Test, _Losses]]:
    return [(test, losses) for labels, test, losses in _KINDS if label in labels]


def _filler(tree: Tree, token: int) -> bool:
    """ "Well,", "by the way", "also", and "that" after "said"."""
    phrase, head = " ".join(tree.phrase(token)), tree.heads[token]
    if tree.deps[token] == "mark":
        return phrase == "that" and tree.word(token - 1) in known.SAYING and tree.word(token + 1) != ","
    if tree.is_set_off(token) or phrase == "please":
        return phrase in known.OPENERS or phrase in known.FILLERS
    is_denied = not known.NEGATIONS.isdisjoint((tree.word(token - 1), tree.word(token - 2)))
    return phrase in known.FILLERS and tree.is_verb(head) and token < head and not is_denied


def _address(tree: Tree, token: int) -> bool:
    """What the speaker calls someone: "Sit down, Frank"."""
    phrase, every = tree.phrases[token], tree.phrases[tree.root]
    is_speech = not {"i", "you", "we", "me", "your"}.isdisjoint(tree.words)
    is_name = all(tree.tags[at] == "NNP" and tree.words[at] not in known.TIMES for at in phrase)
    return (
        is_speech
        and (tree.words[token] in known.ADDRESSES or (is_name and tree.deps[token] == "npadvmod"))
        and tree.is_set_off(token)
        and (phrase[0] == every[0] or phrase[-1] == every[-1])
    )


def _aside(tree: Tree, token: int) -> bool:
    """Between commas: ", who is 40,", ", a teacher,", ", founded in 1900,", ", including two children,"."""
    first, last, head = tree.phrases[token][0], tree.phrases[token][-1], tree.heads[token]
    is_set_off = tree.is_sentence and first > head and tree.is_set_off(token)
    if not is_set_off or not known.QUALIFIES.isdisjoint(tree.phrase(token)):
        return False
    match tree.deps[token]:
        case "relcl":
            leads_a_quote = tree.word(last + 2) in ('"', "“", "``")
            return tree.words[first] in ("who", "which", "whose") and not leads_a_quote
        case "advcl":
            return tree.words[first] in ("who", "which", "whose") and tree.word(first - 1) == ","
        case "acl":
            return tree.tags[token] in ("VBN", "VBG") and head < tree.verb_over(head) and _is_one(tree, head)
        case "prep":
            is_origin = (
                tree.words[token] in ("of", "from") and tree.tags[last] == "NNP" and _is_one(tree, head)
            )
            return tree.words[token] == "including" or (is_origin and not tree.is_verb(head))
    is_listed = tree.under(token, "conj") or tree.under(head, "conj") or tree.word(last + 2) in ("and", "or")
    is_age = first == last and bool(re.fullmatch(r"\d\d", tree.words[token]))
    describes = tree.words[first] in ("a", "an", "the", "his", "her", "its", "their", "our", "my", "one")
    names = tree.tags[token] == "NNP" and tree.tags[head] == "NN" and _is_one(tree, head)
    return not is_listed and (is_age or describes or names) and tree.words[head] not in known.VAGUE_NOUNS


def _flourish(tree: Tree, token: int) -> bool:
    """A word of praise or emphasis: "a lovely view", "very cold"."""
    head, word = tree.heads[token], tree.words[token]
    if tree.deps[token] == "advmod":
        return word in known.INTENSIFIERS and head == token + 1 and tree.tags[head] == "JJ"
    return word in known.PRAISE and _is_spare_adjective(tree, token)


def _description(tree: Tree, token: int) -> bool:
    """A plain adjective on a thing that is known without it, or a plain adverb: "a large crowd", "quickly left"."""
    head, word = tree.heads[token], tree.words[token]
    if tree.deps[token] == "advmod":
        is_spare = token < head or _is_complete(tree, head, token)
        return word in known.PLAIN_ADVERBS and tree.is_verb(head) and is_spare and not tree.children[token]
    is_plain = word in known.PLAIN_ADJECTIVES or bool(re.fullmatch(r"\d+-year-old", word))
    # "The old site will close" tells it from the new one, and "a small business loan" need not be small.
    picks_out = tree.tags[tree.verb_over(head)] not in ("VBD", "VBN") and not tree.words_under(
        head, "det"
    ) & {"a", "an"}
    is_ambiguous = tree.deps[token + 1 : token + 2] == ("compound",) and word != "new" and word.isalpha()
    return (
        is_plain
        and _is_one(tree, head)
        and _is_spare_adjective(tree, token)
        and not (picks_out or is_ambiguous)
    )


def _day(tree: Tree, token: int) -> bool:
    """ "On Monday", "last night"."""
    return _is_when(tree, token) and not known.DAYS.isdisjoint(tree.phrase(token))


def _period(tree: Tree, token: int) -> bool:
    """ "In March", "last year". An amount needs its period."""
    verb = tree.verb_over(token)
    has_amount = any(tree.tags[at] == "CD" and at not in tree.phrases[token] for at in tree.phrases[verb])
    return _is_when(tree, token) and not has_amount and not _is_measured(tree, verb)


def _place(tree: Tree, token: int) -> bool:
    """Where one thing happened, or on what occasion. "Prices rose in Leeds" does not say that prices rose."""
    head, noun = tree.heads[token], next(iter(tree.under(token, "pobj")), None)
    if noun is None or token < head or tree.words[token] not in known.OF_PLACE or _goes_on(tree, token):
        return False
    is_named = tree.tags[noun] == "NNP" and tree.words[token] != "on" and tree.words[noun] not in known.TIMES
    if not (is_named or tree.words[noun] in known.PLACES) or not known.QUALIFIES.isdisjoint(
        tree.phrase(token)
    ):
        return False
    verb = tree.verb_over(token)
    if _is_measured(tree, verb) or tree.words[verb] in known.NEED_A_PLACE:
        return False
    if head == verb:
        return _is_complete(tree, verb, token) and _is_one_event(tree, verb)
    is_new = (
        tree.words_under(head, "det") & {"a", "an"}
        or tree.words[head] in known.PLACES
        or tree.words[head] in known.OFFICIALS
    )
    return bool(is_new) and not _needs_more(tree, head)


def _cause(tree: Tree, token: int) -> bool:
    """Why it happened, or after what: "after a storm", "because it rained"."""
    head, first = tree.heads[token], tree.phrases[token][0]
    if tree.words[first] not in known.OF_CAUSE or not tree.is_verb(head) or _goes_on(tree, token):
        return False
    is_measured = tree.word(first - 1) in known.BEFORE_AFTER
    has_happened = tree.tags[head] in ("VBD", "VBN") and "be" not in tree.words_under(head, "aux", "auxpass")
    is_ahead = tree.words[first] in ("after", "following") and not has_happened
    return not (is_measured or is_ahead) and (token < head or _is_complete(tree, head, token))


def _sequel(tree: Tree, token: int) -> bool:
    """What else happened: ", killing two", ", and it sank"."""
    head, first = tree.heads[token], tree.phrases[token][0]
    if not tree.is_verb(head) or not known.QUALIFIES.isdisjoint(tree.phrase(token)):
        return False
    if tree.deps[token] == "advcl":
        is_participle = first == token and tree.tags[token] == "VBG" and first > 0
        return is_participle and tree.is_set_off(token)
    if tree.deps[token] == "npadvmod":
        return token > head and tree.words[first] in ("a", "an", "the", "its") and tree.is_set_off(token)
    # "And was later freed" may undo what went before.
    is_outcome = tree.under(token, "auxpass") or tree.words_under(token, "advmod") or tree.tags[head] == "VBN"
    is_statement = tree.under(token, *SUBJECTS) or (tree.tags[token] == "VBD" and not is_outcome)
    is_joined = tree.word(first - 1) in ("and", "so") and tree.word(first - 2) != tree.words[head]
    is_last = tree.under(head, "conj") == [token] and not tree.under(token, "conj")
    return (
        bool(is_statement)
        and tree.is_verb(token)
        and is_joined
        and is_last
        and _is_complete(tree, head, token)
    )


def _circumstance(tree: Tree, token: int) -> bool:
    """What went on around an event: "during a storm", "while he slept"."""
    head, (first, *rest) = tree.heads[token], tree.phrase(token)
    if token < head or known.QUALIFIES.intersection(rest) or _goes_on(tree, token) or not tree.is_verb(head):
        return False
    if not _is_complete(tree, head, token) or tree.word(tree.phrases[token][0] - 1) in known.BEFORE_AFTER:
        return False
    is_clause = tree.deps[token] == "advcl" and tree.tags[token] in ("VBD", "VBN", "VBG")
    if first == "despite" or (first == "as" and is_clause and tree.under(token, *SUBJECTS)):
        return True
    is_accident = first == "when" and bool(tree.under(head, "auxpass"))
    is_time = first in ("during", "before") or (is_clause and (first == "while" or is_accident))
    return (
        is_time and not tree.is_set_off(token) and _is_one_event(tree, head) and not _is_measured(tree, head)
    )


def _purpose(tree: Tree, token: int) -> bool:
    """Why someone went somewhere: "flew to Rome to see her"."""
    head, first = tree.heads[token], tree.phrases[token][0]
    is_infinitive = tree.words[first] == "to" and tree.tags[token] == "VB" and token > head
    has_gone = tree.words[head] in known.GOING and _is_complete(tree, head, token)
    return is_infinitive and has_gone and known.QUALIFIES.isdisjoint(tree.phrase(token))


def _history(tree: Tree, token: int) -> bool:
    """What else is told of a subject that is new to the reader: "a man who had lost his way"."""
    head = tree.heads[token]
    is_new = tree.deps[head] in SUBJECTS and bool(tree.words_under(head, "det") & {"a", "an"})
    is_told = tree.tags[token] in ("VBD", "VBN") and not _needs_more(tree, head)
    return is_new and is_told and known.QUALIFIES.isdisjoint(tree.phrase(token))


def _is_measured(tree: Tree, verb: int) -> bool:
    """Whether a clause tells of a change or a rank, which holds only where and when it was measured."""
    nouns = tree.under(verb, "dobj", *SUBJECTS)
    near = (at for head in (verb, *nouns) for at in tree.children[head])
    return tree.words[verb] in known.CHANGES or any(is_rank(tree, at) for at in near)


def _is_one_event(tree: Tree, verb: int) -> bool:
    things = tree.under(verb, "dobj") or tree.under(verb, *SUBJECTS)
    return tree.words[verb] in known.SAYING or all(_is_one(tree, thing) for thing in things)


def _is_one(tree: Tree, noun: int) -> bool:
    """Whether a noun stands for someone or something in particular, and not for a kind."""
    if (
        tree.tags[noun] in ("NNP", "PRP", "CD")
        or tree.under(noun, "nummod")
        or tree.words[noun] in known.COUNTS
    ):
        return True
    return tree.tags[noun] == "NN" and bool(tree.under(noun, "det", "poss"))


def _needs_more(tree: Tree, noun: int) -> bool:
    return tree.words[noun] in known.VAGUE_NOUNS or tree.deps[noun] == "attr"


def _is_spare_adjective(tree: Tree, token: int) -> bool:
    head = tree.heads[token]
    is_alone = (
        tree.phrases[token][-1] == token and tree.word(token + 1).isalpha() and tree.word(token - 1) != ","
    )
    is_common = tree.tags[head] in ("NN", "NNS") and (
        tree.spelled[token].islower() or tree.words[token][0].isdigit()
    )
    is_idiom = f"{tree.words[token]} {tree.word(token + 1)}" in known.FIXED_PAIRS
    is_contrast = tree.words.count(tree.words[head]) > 1 or "one" in tree.words[head + 1 :]
    return (
        token < head and is_alone and is_common and not (is_idiom or is_contrast or _needs_more(tree, head))
    )


def _is_complete(tree: Tree, verb: int, before: int) -> bool:
    """Whether a verb makes sense with what comes before this dependent."""
    objects = tree.under(verb, "dobj", "prep", "agent", "prt", "xcomp", "ccomp", "oprd", "acomp", "attr")
    stays = (at for at in objects if verb < at < before and (tree.deps[at] != "prep" or _is_needed(tree, at)))
    if tree.words[verb] in known.NEED_A_PLACE:
        return any(tree.deps[at] != "dobj" for at in stays)
    return any(stays) or tree.words[verb] in known.STAND_ALONE or tree.words[verb] in known.SAYING


def _is_needed(tree: Tree, preposition: int) -> bool:
    return not _is_time(tree, preposition) and tree.words[preposition] not in known.OF_CAUSE


def _is_time(tree: Tree, token: int) -> bool:
    nouns = tree.under(token, "pobj") if tree.deps[token] == "prep" else [token]
    return any(
        tree.words[at] in known.TIMES or re.fullmatch(r"(?:19|20)\d\d", tree.words[at]) for at in nouns
    )


def _is_when(tree: Tree, token: int) -> bool:
    """Whether a phrase only dates an event. One that follows another time, or is set against one, does more."""
    phrase, verb = tree.phrase(token), tree.verb_over(token)
    if not _is_time(tree, token) or tree.words[verb] in known.NEED_A_TIME or _goes_on(tree, token):
        return False
    others = (word for at, word in enumerate(tree.words) if at not in tree.phrases[token])
    is_plain = all(
        word in known.IN_A_DATE or re.fullmatch(r"\d{1,4}(?:st|nd|rd|th)?", word) for word in phrase
    )
    is_length = tree.deps[token] != "prep" and phrase[0].isdigit()
    head = tree.heads[token]
    is_attached = head == verb or (
        head > verb and tree.tags[head][:2] == "NN" and not _needs_more(tree, head)
    )
    return is_plain and is_attached and not is_length and known.DATES.isdisjoint(others)


def _goes_on(tree: Tree, token: int) -> bool:
    """Whether the words after a phrase may belong to it, whatever the tree says."""
    after = tree.phrases[token][-1] + 1
    if tree.word(after) == "," and tree.tags[after + 1 : after + 2] in (("NNP",), ("CD",)):
        return token > tree.heads[token] and not tree.is_set_off(token)
    return tree.word(after) in (
        "of",
        "or",
        "only",
        "alone",
        "where",
        "which",
        "who",
        "'s",
        "than",
        "ago",
        "-",
    )


_GO, _WARN, _STAY = Loss
_KINDS: tuple[tuple[set[str], _Test, _Losses], ...] = (
    # Its relations, its test, and its loss in a report, a plan, a general statement and a restricted one.
    ({"advmod", "intj", "prep", "parataxis", "advcl", "mark"}, _filler, (_GO, _GO, _GO, _GO)),
    ({"npadvmod", "appos"}, _address, (_GO, _GO, _GO, _GO)),
    ({"relcl", "appos", "acl", "advcl", "prep"}, _aside, (_GO, _GO, _GO, _GO)),
    ({"amod", "advmod"}, _flourish, (_GO, _GO, _GO, _STAY)),
    ({"amod", "advmod"}, _description, (_GO, _WARN, _STAY, _STAY)),
    ({"prep", "npadvmod"}, _day, (_GO, _STAY, _STAY, _STAY)),
    ({"prep", "npadvmod"}, _period, (_GO, _STAY, _STAY, _STAY)),
    ({"prep"}, _place, (_GO, _WARN, _STAY, _STAY)),
    ({"prep", "advcl"}, _cause, (_GO, _WARN, _WARN, _STAY)),
    ({"advcl", "conj", "npadvmod"}, _sequel, (_GO, _STAY, _STAY, _STAY)),
    ({"prep", "advcl"}, _circumstance, (_GO, _STAY, _STAY, _STAY)),
    ({"advcl"}, _purpose, (_GO, _WARN, _STAY, _STAY)),
    ({"relcl", "acl"}, _history, (_WARN, _STAY, _STAY, _STAY)),
)
