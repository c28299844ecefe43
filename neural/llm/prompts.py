"""What a chat model is asked, and where the compression is in its answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from compsuite.core.budget import Budget
from compsuite.core.sentence import Example, Sentence
from compsuite.neural.llm.replies import after_thinking
from compsuite.tokens.alignment import align_text

TEMPLATE = (
    "Shorten the sentence below by deleting words, so that it stays grammatical and keeps its main point. "
    "Do not add, change or reorder any word. {budget} Answer with the shortened sentence alone.\n\n{sentence}"
)
_WRAPPED = re.compile(r'"(.+)"|“(.+)”|«(.+)»|`+([^`]+)`+|\*+([^*]+)\*+|<\w+>(.+?)</\w+>|^\'(.+)\'\.?$')
_LIST_MARK = re.compile(r"^(?:[-*•>]|\d+[.)])\s+")
_AFTER_A_LABEL = re.compile(r":\**\s+(?=(.+))")
_REMARK = re.compile(r"\s+\([^()]*\d[^()]*\)\W*$")
_FINAL = re.compile(r"(?i)[^:]*\b(?:final|answer|compress\w*|short\w*|output|result)\b[^:]*:")
_ASIDE = re.compile(
    r"(?i)\W*(?:\w+ )?(?:removed|deleted|dropped|omitted|original|source|explanation|note)\b[^:]{0,20}:"
)


def describe_budget(budget: Budget, joined: bool = False) -> str:
    """Put the budget into words. `joined` says that a limit on tokens holds beside one on characters."""
    if budget.free:
        return "Choose the length yourself."
    how = "exactly" if budget.min_tokens == budget.max_tokens else "at most"
    tokens = f"Keep {how} {budget.max_tokens} tokens, where each word and each punctuation mark is one token."
    if budget.max_chars is None:
        return tokens
    chars = f"Use at most {budget.max_chars} characters."
    return f"{tokens} {chars}" if joined else chars


def messages(
    template: str, shots: Sequence[Example], sentence: Sentence, budget: Budget
) -> list[dict[str, str]]:
    """Build the chat. Each shot is an earlier exchange, under the same kind of budget at its reference's length."""
    joined = budget.min_tokens > 0 or budget.max_tokens < len(sentence)

    def ask(sentence: Sentence, budget: Budget) -> dict[str, str]:
        values = {"{sentence}": sentence.text(), "{budget}": describe_budget(budget, joined)}
        content = re.sub(r"\{sentence\}|\{budget\}", lambda match: values[match[0]], template)
        return {"role": "user", "content": content}

    turns = []
    for shot in shots:
        answer, tokens = shot.sentence.text(shot.references[0]), sum(shot.references[0])
        least = tokens if budget.min_tokens == budget.max_tokens else 0
        own = replace(budget, min_tokens=least, max_tokens=tokens, max_chars=budget.max_chars and len(answer))
        turns += [ask(shot.sentence, own), {"role": "assistant", "content": answer}]
    return [*turns, ask(sentence, budget)]


def compression_in(answer: str, sentence: Sentence) -> str:
    """Return the answer if it is a deletion, or else its part that has the most of the source and the least else."""
    # A source may itself hold what looks like a tag.
    answer = answer.strip() if align_text(sentence, answer) else after_thinking(answer)
    if align_text(sentence, answer):
        return answer
    source = _pieces(sentence.text())

    def worth(text: str) -> int:
        pieces = _pieces(text)
        return 2 * (pieces & source).total() - pieces.total()

    lines = [line.strip() for line in answer.splitlines() if line.strip()]
    # A model often repeats the source, or lists what it removed. Of lines that are called its answer, the last counts.
    others = [line for line in lines if not (source <= _pieces(line) or _ASIDE.match(line))]
    for own in (*([line] for line in reversed(others) if _FINAL.match(line)), others, lines):
        best = max(
            (p for line in own[::-1] for p in _parts(line)), key=lambda p: (worth(p), -len(p)), default=""
        )
        if worth(best) > 0:
            return best
    return answer


def _pieces(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+|[^\w\s]", text.casefold()))


def _parts(line: str) -> Iterator[str]:
    for text in (*_AFTER_A_LABEL.findall(line), _LIST_MARK.sub("", line), line):
        yield from (match[match.lastindex or 0].strip() for match in _WRAPPED.finditer(text))
        yield from (_REMARK.sub("", text), text)
