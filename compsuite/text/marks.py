"""Brackets and quotes that pair up, and the sentences that a line's marks divide it into."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from compsuite.tokens.treebank import CLOSERS, OPENERS, STOPS, Token

BRACKETS = {"(": ")", "[": "]", "{": "}", "（": "）", "「": "」"}
_CLOSED_BY = BRACKETS | {"“": '”"', '"': '"”', "„": "“”", "«": "»", "‹": "›", "‘": "’'", "'": "'’"}
_MARKS = frozenset("".join([*_CLOSED_BY, *_CLOSED_BY.values()]))
Pair = tuple[int, int]


def paired_marks(tokens: Sequence[Token]) -> list[Pair]:
    """The tokens that hold the two ends of each pair. A single quote counts only at the edge of a word."""
    waiting: dict[str, list[int]] = {mark: [] for mark in _CLOSED_BY}
    pairs = []
    for index, token in enumerate(tokens):
        glued_left = index > 0 and tokens[index - 1].end == token.start
        glued_right = index + 1 < len(tokens) and tokens[index + 1].start == token.end
        for mark in filter(_MARKS.__contains__, token.text):
            single = mark in "'‘’"
            if single and len(token.text) > 1:
                continue
            closed = [stack for opener, stack in waiting.items() if stack and mark in _CLOSED_BY[opener]]
            if closed and (glued_left or not single):
                pairs.append((max(closed, key=lambda stack: stack[-1]).pop(), index))
            elif mark in waiting and (glued_right or not single):
                waiting[mark].append(index)
    return [(opening, closing) for opening, closing in pairs if opening != closing]


def sentences(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """A sentence ends at a stop that a space and a capital follow, but never inside brackets or quotes."""
    changes = [0] * len(tokens)
    for opening, closing in paired_marks(tokens):
        changes[opening] += 1
        changes[closing] -= 1
    start, stopped = 0, False
    for index, (token, depth) in enumerate(zip(tokens[:-1], accumulate(changes))):
        stopped = not token.text.strip(STOPS) or (stopped and token.text in CLOSERS)
        following = tokens[index + 1]
        begins = following.text[0] in OPENERS or (
            following.text[0].isalnum() and not following.text[0].islower()
        )
        if stopped and begins and not depth and token.end < following.start:
            yield tokens[start : index + 1]
            start = index + 1
    if tokens:
        yield tokens[start:]
