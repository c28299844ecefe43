"""Compressing one line: split it, guard each sentence, share the budget, and print what is kept."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.compressor import FAILURES, Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.systems import catalogue
from compsuite.text.faithful import Faithful
from compsuite.text.guards import Protected, can_stay, requirements
from compsuite.text.punctuation import punctuated, stranded_articles
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.sentences import closes, line_tokens, sentences
from compsuite.text.shares import Shares
from compsuite.text.tidy import tidied
from compsuite.tokens.alignment import align_text
from compsuite.tokens.parsing import Parser
from compsuite.tokens.treebank import STOPS

MAX_LINE = 100_000
Span = tuple[int, int]


class Shortened(NamedTuple):
    """The output, the stretches of the line that it keeps, and what it gave up."""

    text: str
    spans: tuple[Span, ...]
    warnings: tuple[str, ...] = ()


@cache
def small_parser() -> Any:
    return pkgutil.resolve_name(catalogue.SMALL_PARSER)()


def _knows(word: str) -> bool:
    return small_parser().knows(word)


@dataclass(frozen=True)
class LineCompressor:
    """Without `faithful`, it has only the basic guards."""

    system: Compressor
    parser: Parser | None
    protected: Protected
    faithful: bool = True
    tidy: bool = False

    def compress(self, line: str, rule: BudgetRule) -> Shortened:
        if len(line) > MAX_LINE:
            raise CompsuiteError(
                f"it has over {MAX_LINE:,} characters; put each paragraph on a line of its own"
            )
        if "\0" in line or (
            not line.isascii() and any("\ud800" <= character <= "\udfff" for character in line)
        ):
            raise CompsuiteError("it is not text in UTF-8; save the input in that encoding")
        tokens, protected = line_tokens(line, _knows), self.protected.places(line)
        limit = rule.for_length(len(tokens))
        if not limit.free and limit.fits(len(tokens), len(line)):
            return Shortened(line, ((0, len(line)),) if line else ())
        parts = [RawSentence.of(line, part) for part in sentences(tokens)]
        basic = [_guards(sentence, protected) for sentence in parts]
        named = [
            Faithful(part, small_parser().parse, articles=not self.tidy) if self.faithful else None
            for part in parts
        ]
        shares = Shares(parts, basic, limit, [own.whole(b) if own else b for own, b in zip(named, basic)])
        text, spans, warnings, previous_end = "", list[Span](), list[str](), 0
        for index, (sentence, own) in enumerate(zip(parts, named)):
            budget = shares.budget(index)
            keep = self._mask(sentence, budget, own)
            if index + 1 < len(parts):
                keep = self._closed(sentence, budget, own, keep)
            printed = tidied(sentence, keep) if self.tidy else sentence.text(keep)
            printed = printed if budget.fits(sum(keep), len(printed)) else sentence.text(keep)
            shares.spend(index, sum(keep), len(printed))
            if any(keep):
                text += (line[previous_end : sentence.tokens[0].start] if text else "") + printed
                spans += sentence.spans(keep)
            warnings += own.warnings(keep) if own else []
            previous_end = sentence.tokens[-1].end
        if tokens and not text:
            raise CompsuiteError("no word fits the budget, with what must stay beside it; give a larger one")
        return Shortened(text, tuple(spans), tuple(warnings))

    def _mask(self, sentence: RawSentence, budget: Budget, named: Faithful | None) -> Sequence[bool]:
        if not budget.free and budget.fits(len(sentence), len(sentence.text())):
            return [True] * len(sentence)
        budget = named.within(budget) if named else budget
        words = list(filter(sentence.is_word, range(len(sentence)))) or range(len(sentence))
        fitting = next((token for token in [*budget.keep, *words] if can_stay(sentence, budget, token)), None)
        if fitting is None:
            return [False] * len(sentence)
        if len(budget.needed_with()) == len(sentence):
            return [True] * len(sentence)
        seen = self.parser.parse_one(sentence) if self.parser else sentence
        keep = self._ask(seen, budget)
        if stranded := stranded_articles(sentence, keep, budget):
            stricter = replace(budget, requires=(*budget.requires, *stranded))
            keep = self._ask(seen, stricter) if can_stay(sentence, stricter, fitting) else keep
        if not any(keep[token] for token in words):
            keep = self._ask(seen, replace(budget, keep=(*budget.keep, fitting)))
        return punctuated(sentence, keep, budget)

    def _closed(
        self, sentence: RawSentence, budget: Budget, named: Faithful | None, keep: Sequence[bool]
    ) -> Sequence[bool]:
        """Give up a word for the closing stop, without which the output would run on into the next sentence."""
        last = next((word for word in reversed(sentence.kept(keep)) if not closes(word)), ".")
        if sentence.stop is None or last.endswith(tuple(STOPS)):
            return keep
        needs_stop = ((token, sentence.stop) for token in range(sentence.stop))
        closed = self._mask(sentence, replace(budget, requires=(*budget.requires, *needs_stop)), named)
        return punctuated(sentence, closed, budget) if any(closed) else keep

    def _ask(self, sentence: RawSentence, budget: Budget) -> Sequence[bool]:
        result = self.system.compress(sentence, budget)
        if isinstance(result, str):
            if (keep := align_text(sentence, result)) is None:
                raise CompsuiteError("the system's output is not a deletion")
            result = Compression(keep)
        if result.status in FAILURES:
            raise CompsuiteError(f"the system gave no output ({result.status})")
        if len(result.keep) != len(sentence) or not budget.allows(sentence, result.keep):
            raise CompsuiteError("the system's output breaks the budget or its guards")
        return result.keep


def _guards(sentence: RawSentence, protected: set[int]) -> Budget:
    tokens = enumerate(sentence.tokens if protected else ())
    keep = tuple(index for index, token in tokens if not protected.isdisjoint(range(token.start, token.end)))
    return Budget(0, len(sentence), free=True, keep=keep, requires=requirements(sentence))
