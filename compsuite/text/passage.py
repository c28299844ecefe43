"""A line, a cue or a whole text under one limit: its sentences are chosen and shortened together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, cast

from compsuite.core.budget import Budget, BudgetRule
from compsuite.core.compressor import FAILURES, Compression, Compressor
from compsuite.core.errors import CompsuiteError
from compsuite.core.sentence import Mask, Sentence
from compsuite.text.guards.basic import Protected, basic_guards
from compsuite.text.guards.deletable import Leeway
from compsuite.text.guards.models import compact_scores, is_bundled_compact, small_parser
from compsuite.text.guards.named import NamedGuards
from compsuite.text.importance import sentence_links, word_values
from compsuite.text.knapsack import Group, best_choice, least_room
from compsuite.text.limits import Limit, text_limit
from compsuite.text.outputs import SentenceOutputs
from compsuite.text.pieces import MAX_WHOLE, Piece
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.sentences import line_tokens, sentences
from compsuite.tokens.alignment import align_text
from compsuite.tokens.parsing import Parser

MAX_LINE, MAX_SENTENCES = 100_000, 3_000
Span = tuple[int, int]


@dataclass(frozen=True)
class Line:
    """One line's result. `spans` are the kept stretches of the source, as (start, end) in code points."""

    number: int
    text: str
    spans: tuple[Span, ...]
    error: str | None = None
    warnings: tuple[str, ...] = ()


def unchanged(piece: Piece, error: str | None = None, warnings: tuple[str, ...] = ()) -> Line:
    return Line(piece.number, piece.text, ((0, len(piece.text)),) if piece.text else (), error, warnings)


@dataclass(frozen=True)
class TextCompressor:
    """Shortens pieces of raw text with one system. Without `named_guards`, only the basic guards hold."""

    system: Compressor
    parser: Parser | None
    protected: Protected
    named_guards: bool = True
    leeway: Leeway = Leeway.SLIGHT
    tidy: bool = False
    reads_entities: bool = True

    def compress(self, piece: Piece, budget: BudgetRule) -> Line:
        text = piece.text
        if len(text) > (MAX_WHOLE if piece.is_whole else MAX_LINE):
            raise CompsuiteError(
                f"it has over {MAX_LINE:,} characters; put each paragraph on a line of its own"
            )
        if "\0" in text or (not text.isascii() and any("\ud800" <= each <= "\udfff" for each in text)):
            raise CompsuiteError("it is not text in UTF-8; save the input in that encoding")
        tokens = line_tokens(text, lambda word: small_parser().knows(word))
        protected, limit = self.protected.places(text), text_limit(budget, len(tokens), piece.seconds)
        if limit and (limit.length(text) if limit.length else len(tokens)) <= limit.most:
            return unchanged(piece)
        parts = [RawSentence.of(text, part) for part in sentences(text, tokens, piece.breaks)]
        if limit and len(parts) > MAX_SENTENCES:
            raise CompsuiteError(
                f"over {MAX_SENTENCES:,} sentences cannot share a limit; shorten it in parts"
            )
        compact_scores.cache_clear()
        outputs = []
        for part in parts:
            named = None
            if self.named_guards:
                named = NamedGuards(part, articles=not self.tidy, may_be_part=piece.is_cue)
            basic = basic_guards(part, protected, closed=part is not parts[-1])
            outputs.append(SentenceOutputs(part, basic, named, _SystemCall(self, part), limit, self.tidy))
        passage = _Passage(piece, outputs)
        if limit and outputs:
            return passage.result(passage.within(limit, self.leeway))
        return passage.result([each.free() for each in outputs])


@dataclass(frozen=True)
class _SystemCall:
    """A function from a budget to the system's checked output for one sentence, which is parsed at most once."""

    compressor: TextCompressor
    sentence: RawSentence

    @cached_property
    def _parsed(self) -> Sentence:
        parser, entities = self.compressor.parser, self.compressor.reads_entities
        return parser.parse_one(self.sentence, entities=entities) if parser else self.sentence

    def __call__(self, budget: Budget) -> Sequence[bool]:
        if is_bundled_compact(system := self.compressor.system):
            result = cast(Any, system).decode(compact_scores(self.sentence.words), self.sentence, budget)
        else:
            result = system.compress(self._parsed, budget)
        if isinstance(result, str):
            if (keep := align_text(self._parsed, result)) is None:
                raise CompsuiteError("the system's output is not a deletion")
            result = Compression(keep)
        if result.status in FAILURES:
            raise CompsuiteError(f"the system gave no output ({result.status})")
        if len(result.keep) != len(self.sentence) or not budget.allows(self.sentence, result.keep):
            raise CompsuiteError("the system's output breaks the budget or its guards")
        return result.keep


class _Passage:
    """The sentences of one piece, with the gaps and links between them."""

    def __init__(self, piece: Piece, outputs: Sequence[SentenceOutputs]) -> None:
        self._piece, self._outputs = piece, outputs
        self._sentences = [each.sentence for each in outputs]
        ends = ((a.tokens[-1].end, b.tokens[0].start) for a, b in pairwise(self._sentences))
        self._gaps = ["", *(piece.text[start:end] for start, end in ends)]
        self._values = word_values(self._sentences, ["\n" in gap or not gap for gap in self._gaps])
        self._links = sentence_links(self._sentences)

    def within(self, limit: Limit, leeway: Leeway) -> list[Mask | None]:
        """Return each sentence's output within the limit, or None where it is left out.

        A sentence is left out before another is broken, so guards give way only if no faithful choice fits.
        """
        # Each sentence pays for the longest gap that can come before it. The first has none, so the room has one more.
        space, gaps = 0, [0] * len(self._gaps)
        if limit.in_characters:
            space = max(1, *(len(_line_ends(gap)) for gap in self._gaps))
            gaps = [max(len(gap), space) for gap in self._gaps]
        for allowed in (each for each in Leeway if each <= leeway):
            shortest = [[each.shortest(allowed)] for each in self._outputs]
            least = least_room(self._groups(shortest, gaps, leeway, allowed)) - space
            if least <= limit.most:
                break
        else:
            raise CompsuiteError(self._failure_message(limit, leeway, least))
        if len(self._outputs) == 1:
            return [self._outputs[0].within(limit.most, allowed)]
        candidates = [each.candidates(allowed) for each in self._outputs]
        groups = self._groups(candidates, gaps, leeway, allowed)
        choice = best_choice(groups, limit.most + space)
        assert choice
        masks = [None if pick is None else own[pick] for own, pick in zip(candidates, choice)]
        # The candidates are only some of a sentence's outputs, so there may be room for a longer one.
        left = limit.most + space - sum(g.sizes[pick] for g, pick in zip(groups, choice) if pick is not None)
        for index, (each, keep) in enumerate(zip(self._outputs, masks)):
            longer = keep and left and each.within(each.size(keep) + left, allowed)
            if keep and longer and (more := each.size(longer) - each.size(keep)) > 0:
                masks[index], left = longer, left - more
        return masks

    def _groups(
        self, candidates: Sequence[Sequence[Mask]], gaps: Sequence[int], leeway: Leeway, allowed: Leeway
    ) -> list[Group]:
        """Return the knapsack's group for each sentence.

        Unless guards are forced, a line keeps its opening and each speaker's first sentence, or under `--strict` all.
        """
        groups, keeps_all = [], leeway == Leeway.NONE and not self._piece.is_whole
        opening = next(
            (at for at, each in enumerate(self._outputs) if each.named and each.named.is_sentence), 0
        )
        for index, (each, own, gap, values) in enumerate(zip(self._outputs, candidates, gaps, self._values)):
            is_bound = allowed < Leeway.ANY and each.named is not None
            opens = not self._piece.is_whole and (index <= opening or each.sentence.opens_a_turn)
            groups.append(
                Group(
                    [each.size(keep) + gap for keep in own],
                    [sum(compress(values, keep)) / (1 + len(each.warnings(keep))) for keep in own],
                    required=keeps_all or bool(each.basic.keep) or (is_bound and opens),
                    needs_previous=is_bound and self._links[index][0],
                    needed_by_previous=is_bound and self._links[index][1],
                )
            )
        return groups

    def _failure_message(self, limit: Limit, leeway: Leeway, least: int) -> str:
        advice = f"the least that would do is {limit.as_budget(least)}"
        protected = [each.size(each.shortest(Leeway.ANY)) for each in self._outputs if each.basic.keep]
        if sum(protected) > limit.most:
            return f"the words to keep do not fit the budget; {advice}"
        if leeway == Leeway.ANY or (leeway and not self._outputs[0].named):
            return f"no word fits the budget, with what must stay beside it; {advice}"
        return f"no faithful output fits the budget; {advice}"

    def result(self, masks: Sequence[Mask | None]) -> Line:
        """Join the outputs into the result. A line end stays, even if the sentence after it goes."""
        parts, spans, warnings, passed = list[str](), list[Span](), list[str](), ""
        for each, gap, keep in zip(self._outputs, self._gaps, masks):
            passed = max(passed, _line_ends(gap))
            if keep is None:
                if self._piece.is_cue and any("\n" in gap for gap in each.sentence.gaps):
                    passed = passed or "\n"
                if not self._piece.is_whole:
                    lost = each.sentence.quoted(range(len(each.sentence)))
                    warnings.append(f"a sentence was left out to meet the limit: {lost}")
                continue
            if parts:
                parts.append(gap if len(_line_ends(gap)) >= len(passed) else passed)
            parts.append(each.text(keep))
            passed = "\n" if self._piece.is_cue and each.sentence.loses_last_line(keep) else ""
            spans += each.sentence.spans(keep)
            warnings += each.warnings(keep)
        return Line(self._piece.number, "".join(parts), tuple(spans), warnings=tuple(warnings))


def _line_ends(gap: str) -> str:
    return "\n" * min(2, gap.count("\n"))
