"""Whole references and damaged copies of them, as many of the one as of the other at every length."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from compsuite.core.sentence import ROOT, Sentence
from compsuite.neural.judges.grammar.network import plain_text

# Relations whose dependent the head cannot do without, and those whose dependent can stand without its head.
_NEEDED = frozenset(
    "nsubj nsubjpass expl dobj pobj pcomp attr acomp xcomp ccomp aux auxpass mark case".split()
)
_FREE = frozenset("punct compound nummod appos conj ccomp".split())
_TRIES = 8


def is_whole(sentence: Sentence) -> bool:
    """Whether a reference has a main verb with a subject, and ends well. Some are headlines, or badly aligned."""
    root = sentence.heads.index(ROOT)
    last = max((i for i, word in enumerate(sentence.words) if word[-1].isalnum()), default=0)
    under_root = (dep for dep, head in zip(sentence.deps, sentence.heads) if head == root)
    has_subject = any(dep.startswith(("nsubj", "expl")) for dep in under_root)
    loose_end = sentence.tags[last] in ("DT", "IN", "TO", "CC", "MD", "POS", "PRP$")
    loose_end |= sentence.words[last] in ("is", "are", "was", "were", "be", "been", "has", "have", "had")
    return sentence.tags[root].startswith("VB") and has_subject and not loose_end


def is_broken(sentence: Sentence, keep: Sequence[bool]) -> bool:
    """Whether a kept word has lost its head, or a dependent that it needs. Many other deletions do no harm."""
    survives = list(keep)
    for token in sorted(range(len(sentence)), key=sentence.depths.__getitem__, reverse=True):
        head, dep = sentence.heads[token], sentence.deps[token]
        if head == ROOT:
            continue
        survives[head] |= survives[token]
        # "has died" can lose its "has", and "the men" its "the", but "the man" cannot.
        needed = dep in _NEEDED and sentence.words[token] not in ("has", "have", "had", "that")
        needed |= dep == "det" and sentence.tags[head] == "NN"
        is_orphan = keep[token] and not keep[head] and dep not in _FREE
        if is_orphan or (keep[head] and needed and not survives[token]):
            return True
    return False


def _mask(n: int, random: Random) -> list[bool]:
    """Draw a mask that drops a sentence's end, its opening, one to three neighbouring words, or words at random."""
    kind = random.choices(["end", "opening", "run", "scattered"], [25, 7, 48, 20])[0]
    if kind == "scattered":
        share = random.uniform(0.1, 0.4)
        return [random.random() > share for _ in range(n)]
    start, size = random.randrange(n), random.choice([1, 1, 2, 3])
    gone = {
        "end": range(max(start, n // 3), n),
        "opening": range(start // 2 + 1),
        "run": range(start, start + size),
    }
    return [token not in gone[kind] for token in range(n)]


def labelled_texts(references: Sequence[Sentence], random: Random) -> list[tuple[str, bool]]:
    """Return texts, each with whether it is whole. Each length has as many whole texts as damaged ones."""
    whole, broken = defaultdict(list), defaultdict(list)
    for sentence in filter(is_whole, references):
        text = plain_text(sentence.words)
        whole[len(text.split())].append(text)
        for keep in (_mask(len(sentence), random) for _ in range(_TRIES)):
            if is_broken(sentence, keep) and (copy := plain_text(sentence.kept(keep))) != text:
                broken[len(copy.split())].append(copy)
    found = []
    for length, texts in whole.items():
        copies = random.sample(broken[length], min(len(texts), len(broken[length])))
        found += [case for text, copy in zip(texts, copies) for case in ((text, True), (copy, False))]
    return found
