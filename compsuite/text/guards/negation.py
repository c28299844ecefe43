"""Which words may stay only with a negation. It reads English word lists, and needs no parse.

The scope is wide on purpose: all the rest of the negation's clause. The negation in turn brings its
auxiliary and the first word that it denies, so that it is never left on its own.
"""

from collections.abc import Iterator, Sequence

from compsuite.text.guards.vocabulary import word_set
from compsuite.text.marks import TokenPair
from compsuite.tokens.treebank import is_word

_APOSTROPHES, _EMPHASIS = str.maketrans("’ʼ‘`´", "'''''"), "*_~"
_OF_VERBS = word_set(
    "not cannot never hardly scarcely barely rarely seldom "
    "aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt"
)
_OF_NOUNS = word_set("no none nobody no-one nothing nowhere neither nor without")
AUXILIARIES = word_set(
    "am is are was were be been being do does did have has had having will would shall should can could may "
    "might must need dare ought ca wo sha ai 's 're 've 'll 'd 'm"
)
_ADVERBS = word_set(
    "yet even ever always still also just quite very so too much more longer again once now then often "
    "however therefore thus indeed perhaps almost already long far all at in fact"
)
_PRONOUNS = word_set("i you he she it we they there")
_PASSED_OVER = AUXILIARIES | _ADVERBS | _PRONOUNS | word_set("a an the any one to going able \" “ ' ‘ ( )")
_NEW_CLAUSE = word_set("but because although though whereas while ; : . ! ?")
_BREAKS = word_set(", - – — --")
_BEGINS_NO_VERB = (_PRONOUNS | _NEW_CLAUSE) | word_set(
    "a an the my your his her its our their who whom whose which where when and or nor as if unless about "
    "according after against among at before between by despite during for from in including like of on "
    "over since through under unlike until with"
)
_LONGEST_LIST = 12


def negation_guards(words: Sequence[str], brackets: Sequence[TokenPair]) -> Iterator[tuple[int, int]]:
    """Yield pairs (a, b): token a may stay only with token b. A clause is read across the brackets inside it."""
    words = [word.lower().translate(_APOSTROPHES).strip(_EMPHASIS) or word for word in words]
    for negation, word in enumerate(words):
        if _denies_a_verb(word) or word in _OF_NOUNS:
            others = (range(a, b + 1) for a, b in brackets if not a <= negation <= b)
            read = sorted(set(range(len(words))).difference(*others))
            for a, b in _guards_of([words[token] for token in read], read.index(negation)):
                yield read[a], read[b]
                if read[b] == negation < read[a]:
                    bracketed = range(read[a - 1] + 1, read[a])
                    yield from ((token, negation) for token in bracketed if is_word(words[token]))


def _guards_of(words: Sequence[str], negation: int) -> Iterator[tuple[int, int]]:
    denied, ahead = _first_denied(words, negation), _verb_before(words, negation)
    yield from ((token, negation) for token in ahead)
    yield from ((negation, token) for token in ahead if words[token] in AUXILIARIES)
    if denied:
        # Past an aside, or in a subject such as "no one in France, Spain or Italy", commas mislead.
        subject = words[negation] in _OF_NOUNS - {"without"} and not ahead
        wide = subject or not _BREAKS.isdisjoint(words[negation:denied])
        scope = range(negation + 1, _clause_end(words, denied, past_commas=wide))
        yield from ((token, negation) for token in scope if is_word(words[token]))
        yield from ((negation, token) for token in (*_links(words, negation, denied), denied))


def _denies_a_verb(word: str) -> bool:
    return word in _OF_VERBS or "n't" in word


def _verb_before(words: Sequence[str], negation: int) -> list[int]:
    """The verb before the negation, as in "will probably not", "did he not" and "found no"."""
    token = negation - 1
    while token > 0 and (words[token] in _ADVERBS | _PRONOUNS or words[token].endswith("ly")):
        token -= 1
    if token < 0 or words[token] in _NEW_CLAUSE or words[token] in ("and", "or"):
        return []
    takes_it = words[negation] in ("not", "n't", "no", "nothing", "nobody", "none") and is_word(words[token])
    return [token] if words[token] in AUXILIARIES or takes_it else []


def _first_denied(words: Sequence[str], negation: int) -> int | None:
    """The first word of substance after the negation, across adverbs and an aside between commas."""
    token, last = negation + 1, None
    while token < len(words):
        word = words[token]
        if word in _BREAKS and (_denies_a_verb(words[negation]) or last) and word in words[token + 1 :]:
            token = _aside_end(words, token)
        elif word in _BREAKS or word in _NEW_CLAUSE:
            break
        elif is_word(word):
            if word not in _PASSED_OVER and not word.endswith("ly"):
                return token
            last = token
        token += 1
    return last


def _aside_end(words: Sequence[str], opening: int) -> int:
    """The first later mark that a verb could follow, as the third in "not, in France, Spain and Italy, met"."""
    marks = [token for token in range(opening + 1, len(words)) if words[token] == words[opening]]
    for mark in marks:
        first, second = (*words[mark + 1 : mark + 3], "", "")[:2]
        in_list = mark != marks[-1] and second in ("and", "or", words[opening])
        if first[:1].isalpha() and first not in _BEGINS_NO_VERB and not in_list:
            return mark
    return marks[0]


def _links(words: Sequence[str], negation: int, denied: int) -> Iterator[int]:
    """The words up to the denied one that change what is denied, as in "not yet been" and "no longer"."""
    between = range(negation + 1, denied)
    marks = [token for token in between if words[token] in _BREAKS]
    aside = range(marks[0], marks[-1]) if marks else ()
    return (token for token in between if token not in aside and is_word(words[token]))


def _clause_end(words: Sequence[str], start: int, past_commas: bool) -> int:
    """Return where a clause ends. A comma ends it, unless that is in a list with "or" or opens an aside."""
    token = start + 1
    while token < len(words) and words[token] not in _NEW_CLAUSE:
        following = words[token + 1 : token + _LONGEST_LIST]
        if words[token] == "and" and _PRONOUNS.intersection(following[:1]):
            break
        if words[token] in _BREAKS and not past_commas and not {"or", "nor"}.intersection(following):
            closing = words.index(words[token], token + 1) if words[token] in words[token + 1 :] else None
            resumes = closing and words[closing + 1 : closing + 2]
            if not (closing and resumes and (resumes[0] in AUXILIARIES or resumes[0].endswith("ed"))):
                break
            token = closing
        token += 1
    return token
