"""Compressing one line: split it, guard each sentence, share the budget, and print what is kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from compsuite.alignment import align_text
from compsuite.budget import Budget, BudgetRule
from compsuite.compressor import FAILURES, Compression, Compressor
from compsuite.errors import CompsuiteError
from compsuite.parsing import Parser
from compsuite.text import marks
from compsuite.text.guards import Protected, requirements
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.sharing import Shares
from compsuite.text.tidying import stranded_articles, tidy
from compsuite.tokens.treebank import CLOSERS, STOPS, is_word, locate_tokens

MAX_LINE = 100_000
Span = tuple[int, int]


@dataclass(frozen=True)
class LineCompressor:
    system: Compressor
    parser: Parser | None
    rule: BudgetRule
    protected: Protected

    def compress(self, line: str) -> tuple[str, tuple[Span, ...]]:
        """The output, and the stretches of the line that it keeps."""
        if len(line) > MAX_LINE:
            raise CompsuiteError(
                f"it has over {MAX_LINE:,} characters; put each paragraph on a line of its own"
            )
        if any("\ud800" <= character <= "\udfff" or character == "\0" for character in line):
            raise CompsuiteError("it is not text in UTF-8; save the input in that encoding")
        tokens = locate_tokens(line)
        limit = self.rule.for_length(len(tokens))
        if not limit.free and limit.fits(len(tokens), len(line)):
            return line, ((0, len(line)),) if line else ()
        sentences = [RawSentence.of(line, part) for part in marks.sentences(tokens)]
        protected = self.protected.places(line)
        shares = Shares(sentences, [_guards(sentence, protected) for sentence in sentences], limit)
        text, spans, previous_end = "", list[Span](), 0
        for index, sentence in enumerate(sentences):
            budget = shares.budget(index)
            keep = self._mask(sentence, budget)
            if index + 1 < len(sentences):
                keep = self._closed(sentence, budget, keep)
            shares.spend(index, keep)
            if any(keep):
                text += (line[previous_end : sentence.tokens[0].start] if text else "") + sentence.text(keep)
                spans += sentence.spans(keep)
            previous_end = sentence.tokens[-1].end
        if tokens and not text:
            raise CompsuiteError("no word fits the budget, with what must stay beside it; give a larger one")
        return text, tuple(spans)

    def _mask(self, sentence: RawSentence, budget: Budget) -> Sequence[bool]:
        if not budget.free and budget.fits(len(sentence), len(sentence.text())):
            return [True] * len(sentence)
        words = [token for token, word in enumerate(sentence.words) if is_word(word)] or range(len(sentence))
        fitting = next(
            (token for token in [*budget.keep, *words] if _can_stay(sentence, budget, token)), None
        )
        if fitting is None:
            return [False] * len(sentence)
        seen = self.parser.parse_one(sentence) if self.parser else sentence
        keep = self._ask(seen, budget)
        if stranded := stranded_articles(sentence, keep, budget):
            keep = self._ask(seen, replace(budget, requires=(*budget.requires, *stranded)))
        if not any(keep[token] for token in words):
            keep = self._ask(seen, replace(budget, keep=(*budget.keep, fitting)))
        return tidy(sentence, keep, budget)

    def _closed(self, sentence: RawSentence, budget: Budget, keep: Sequence[bool]) -> Sequence[bool]:
        """Give up a word for the closing stop, without which the output would run on into the next sentence."""
        if not any(keep) or sentence.text(keep).rstrip(CLOSERS).endswith(tuple(STOPS)):
            return keep
        stop = max(token for token, word in enumerate(sentence.words) if not word.strip(STOPS))
        needs_stop = ((token, stop) for token in range(stop))
        closed = self._mask(sentence, replace(budget, requires=(*budget.requires, *needs_stop)))
        return tidy(sentence, closed, budget) if any(closed) else keep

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
    tokens = enumerate(sentence.tokens)
    keep = tuple(index for index, token in tokens if not protected.isdisjoint(range(token.start, token.end)))
    return Budget(0, len(sentence), free=True, keep=keep, requires=requirements(sentence))


def _can_stay(sentence: RawSentence, budget: Budget, token: int) -> bool:
    needed = budget.needed_with([token])
    return budget.fits(len(needed), sum(sentence.widths[other] for other in needed) - 1)
