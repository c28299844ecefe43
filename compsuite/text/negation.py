"""Which words may stay only with a negation. It reads English word lists, and needs no parse.

The scope is wide on purpose: all the rest of the negation's clause. The negation in turn brings its
auxiliary and the first word that it denies, so that it is never left on its own.
"""

from collections.abc import Iterator, Sequence

from compsuite.text.tokens import is_word


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OF_VERBS = _words("not n't cannot never hardly scarcely barely rarely seldom")
_OF_NOUNS = _words("no none nobody no-one nothing nowhere neither nor without")
_AUXILIARIES = _words(
    "am is are was were be been being do does did have has had having will would shall should can could may "
    "might must need dare ought ca wo sha ai 's 're 've 'll 'd 'm"
)
_ADVERBS = _words(
    "yet even ever always still also just quite very so too much more longer again once now then often "
    "however therefore thus indeed perhaps almost already long far all at in fact"
)
_PRONOUNS = _words("i you he she it we they there")
_PASSED_OVER = _AUXILIARIES | _ADVERBS | _PRONOUNS | _words("a an the any one to going able \" “ ' ‘ ( )")
_NEW_CLAUSE = _words("but because although though whereas while ; : . ! ?")
_BREAKS = _words(", - – — --")
_LONGEST_LIST = 12


def negation_guards(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs (a, b): token a may stay only with token b."""
    words = [word.lower().replace("’", "'").replace("ʼ", "'") for word in words]
    for negation, word in enumerate(words):
        if word in _OF_VERBS or word in _OF_NOUNS:
            denied = _first_denied(words, negation)
            scope = range(negation + 1, _clause_end(words, denied) if denied else negation)
            ahead = _ahead(words, negation)
            yield from ((token, negation) for token in (*ahead, *scope) if is_word(words[token]))
            yield from ((negation, token) for token in ahead if words[token] in _AUXILIARIES)
            if denied:
                between = _links(words, negation, denied)
                yield from ((negation, token) for token in (*between, denied))


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or word.endswith("ly")


def _ahead(words: Sequence[str], negation: int) -> list[int]:
    """The verb before the negation, as in "will probably not", "did he not" and "found no"."""
    token = negation - 1
    while token > 0 and (_is_adverb(words[token]) or words[token] in _PRONOUNS):
        token -= 1
    if token < 0 or words[token] in _NEW_CLAUSE or words[token] in ("and", "or"):
        return []
    takes_it = words[negation] in ("not", "n't", "no", "nothing", "nobody", "none") and is_word(words[token])
    return [token] if words[token] in _AUXILIARIES or takes_it else []


def _first_denied(words: Sequence[str], negation: int) -> int | None:
    """The first word of substance after the negation, across adverbs and an aside between commas."""
    token, last = negation + 1, None
    while token < len(words):
        word = words[token]
        if word in _BREAKS and (words[negation] in _OF_VERBS or last) and word in words[token + 1 :]:
            token = words.index(word, token + 1)
        elif word in _BREAKS or word in _NEW_CLAUSE:
            break
        elif is_word(word):
            if word not in _PASSED_OVER and not word.endswith("ly"):
                return token
            last = token
        token += 1
    return last


def _links(words: Sequence[str], negation: int, denied: int) -> Iterator[int]:
    """The words up to the denied one that change what is denied, as in "not yet been" and "no longer"."""
    aside = False
    for token in range(negation + 1, denied):
        aside ^= words[token] in _BREAKS
        if not aside and is_word(words[token]):
            yield token


def _clause_end(words: Sequence[str], start: int) -> int:
    """A comma ends the clause, unless it is in a list with "or" or opens an aside before the verb."""
    token = start + 1
    while token < len(words) and words[token] not in _NEW_CLAUSE:
        following = words[token + 1 : token + _LONGEST_LIST]
        if words[token] == "and" and _PRONOUNS.intersection(following[:1]):
            break
        if words[token] in _BREAKS and not {"or", "nor"}.intersection(following):
            closing = words.index(words[token], token + 1) if words[token] in words[token + 1 :] else None
            resumes = closing and words[closing + 1 : closing + 2]
            if not (closing and resumes and (resumes[0] in _AUXILIARIES or resumes[0].endswith("ed"))):
                break
            token = closing
        token += 1
    return token
