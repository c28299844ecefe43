"""Brackets, quotes and markup that pair up."""

from collections import defaultdict
from collections.abc import Sequence

from compsuite.text.markup import is_markup, markup_role
from compsuite.tokens.treebank import Token

BRACKETS = {"(": ")", "[": "]", "{": "}", "（": "）", "「": "」"}
_CLOSED_BY = BRACKETS | {"“": '”"', '"': '"”', "„": "“”", "«": "»", "‹": "›", "‘": "’'", "'": "'’"}
_MARKS = frozenset("".join([*_CLOSED_BY, *_CLOSED_BY.values()]))
TokenPair = tuple[int, int]


def paired_marks(tokens: Sequence[Token]) -> list[TokenPair]:
    """The tokens that hold the two ends of each pair. A single quote counts only at the edge of a word."""
    waiting: dict[str, list[int]] = {mark: [] for mark in _CLOSED_BY}
    pairs, marked = [], defaultdict[str, list[int]](list)
    for index, token in enumerate(tokens):
        if token.text in ("``", "''") or is_markup(token.text):
            name, may_open, may_close = markup_role(token.text)
            if may_close and marked[name]:
                pairs.append((marked[name].pop(), index))
            elif may_open:
                marked[name].append(index)
            continue
        if token.text[0] == "`" or _MARKS.isdisjoint(token.text):
            continue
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
