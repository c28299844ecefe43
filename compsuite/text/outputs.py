"""One sentence's outputs: the system's choice within the guards, and no shorter than it has to be."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from compsuite.core.budget import Budget
from compsuite.core.sentence import Mask
from compsuite.text.guards.deletable import Leeway
from compsuite.text.guards.named import NAMES, SLIGHT, NamedGuards
from compsuite.text.limits import Limit
from compsuite.text.punctuation import punctuated
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.tidy import tidied

_STEPS = 4


@dataclass(frozen=True)
class SentenceOutputs:
    """A sentence's possible outputs. `basic` has the guards that never give way, and `ask` asks the system."""

    sentence: RawSentence
    basic: Budget
    named: NamedGuards | None
    ask: Callable[[Budget], Sequence[bool]]
    limit: Limit | None
    tidy: bool

    def text(self, keep: Mask) -> str:
        return tidied(self.sentence, keep) if self.tidy else self.sentence.text(keep)

    def size(self, keep: Mask) -> int:
        return self.limit.length(self.text(keep)) if self.limit and self.limit.length else sum(keep)

    @cached_property
    def whole(self) -> Mask:
        return (True,) * len(self.sentence)

    def free(self) -> Mask:
        return self._punctuated(self._system_output(self._guards[Leeway.NONE], None) or self.whole, None)

    def shortest(self, leeway: Leeway) -> Mask:
        guards = self._guards[leeway]
        masks = (self._mask(guards.needed_with([word])) for word in self._anchor_tokens(guards))
        return min(masks, key=self.size)

    def within(self, room: int, leeway: Leeway) -> Mask | None:
        """Return the output of at most this size that gives up the least, or None if there is none."""
        if self.size(self.whole) <= room:
            return self.whole
        for needed in (each for each in Leeway if each <= leeway):
            if self.size(shortest := self.shortest(needed)) <= room:
                guards = self._guards_that_fit(self.named, room, needed) if self.named else self.basic
                keep = self._system_output(guards, room) or shortest
                if self.named:
                    keep = self._with_phrases_restored(keep, guards, room)
                return self._punctuated(keep, room)
        return None

    def candidates(self, leeway: Leeway) -> list[Mask]:
        """Return outputs from the whole sentence down to the shortest, at about even steps."""
        found, shortest = [self.whole], self.shortest(leeway)
        most, least = self.size(self.whole), self.size(shortest)
        for step in reversed(range(_STEPS)):
            room = min(least + (most - least) * step // (_STEPS - 1), self.size(found[-1]) - 1)
            if room >= least:
                found.append(self.within(room, leeway) or shortest)
        return list(dict.fromkeys([*found, self.shortest(Leeway.NONE)]))

    def warnings(self, keep: Mask) -> list[str]:
        return self.named.warnings(keep) if self.named and self.limit else []

    def _mask(self, tokens: Iterable[int]) -> Mask:
        return tuple(map(set(tokens).__contains__, range(len(self.sentence))))

    def _anchor_tokens(self, guards: Budget) -> Sequence[int]:
        """Return the tokens of which an output has at least one."""
        tokens = range(len(self.sentence))
        return guards.keep[:1] or list(filter(self.sentence.is_word, tokens)) or tokens

    @cached_property
    def _guards(self) -> dict[Leeway, Budget]:
        """The guards that still hold under each leeway."""
        if not self.named:
            return dict.fromkeys(Leeway, self.basic)
        # With no statement in it, there is nothing to choose from.
        keep = (*self.basic.keep, *(self.named.keep or range(len(self.sentence))))
        firm = [pair for name in NAMES if name not in SLIGHT for pair in self.named.pairs[name]]
        slight = [pair for name in SLIGHT for pair in self.named.pairs[name]]
        return {
            Leeway.NONE: replace(self.basic, keep=keep, requires=(*self.basic.requires, *firm, *slight)),
            Leeway.SLIGHT: replace(self.basic, keep=keep, requires=(*self.basic.requires, *firm)),
            Leeway.ANY: self.basic,
        }

    def _guards_that_fit(self, named: NamedGuards, room: int, leeway: Leeway) -> Budget:
        """Return as many guards as leave an output, taken from the gravest down."""
        guards = self._guards[leeway]

        def fits(trial: Budget) -> bool:
            return self.size(self._mask(trial.needed_with())) <= room

        if leeway == Leeway.ANY and not fits(guards := replace(guards, keep=(*guards.keep, *named.keep))):
            return self.basic
        for name in {Leeway.NONE: (), Leeway.SLIGHT: SLIGHT, Leeway.ANY: NAMES}[leeway]:
            if fits(trial := replace(guards, requires=(*guards.requires, *named.pairs[name]))):
                guards = trial
                continue
            for pair in named.pairs[name]:
                if fits(trial := replace(guards, requires=(*guards.requires, pair))):
                    guards = trial
        return guards

    def _system_output(self, guards: Budget, room: int | None) -> Mask | None:
        """Return the system's output, if it has one of this size."""
        for word in self._anchor_tokens(guards):
            least = self._mask(guards.needed_with([word]))
            if room is None or self.size(least) <= room:
                break
        else:
            return None
        if all(least):
            return least
        budget = self._budget(guards, least if guards.keep else self._mask(()), room)
        needed = budget.needed_with([word])
        if not budget.fits(len(needed), sum(self.sentence.widths[token] for token in needed) - 1):
            budget = self._budget(replace(guards, keep=(word,)), least, room)
        keep = self.ask(budget)
        if not any(keep[token] for token in self._anchor_tokens(guards)):
            keep = self.ask(self._budget(replace(guards, keep=(word,)), least, room))
        return tuple(keep) if room is None or self.size(tuple(keep)) <= room else least

    def _budget(self, guards: Budget, least: Mask, room: int | None) -> Budget:
        """Return the system's budget, in tokens or printed characters: what `least` takes, and the room left."""
        if room is None or self.limit is None:
            return guards
        left = room - self.size(least)
        if not self.limit.in_characters:
            return replace(guards, free=False, max_tokens=min(len(least), sum(least) + left))
        taken = sum(width for width, kept in zip(self.sentence.widths, least) if kept)
        return replace(guards, free=False, max_chars=max(0, taken - 1) + left)

    def _punctuated(self, keep: Mask, room: int | None) -> Mask:
        def allows(changed: Sequence[bool]) -> bool:
            fits = room is None or self.size(tuple(changed)) <= room
            return fits and self.basic.allows(self.sentence, changed)

        return tuple(punctuated(self.sentence, keep, allows))

    def _with_phrases_restored(self, keep: Mask, guards: Budget, room: int) -> Mask:
        """Put back each deleted phrase that there is room for, the longest first."""
        kept = {token for token, flag in enumerate(keep) if flag}
        gone = (token for token in range(len(keep)) if token not in kept and self.sentence.is_word(token))
        phrases = dict.fromkeys(frozenset(guards.needed_with([token]) - kept) for token in gone)
        for phrase in sorted(phrases, key=len, reverse=True):
            if self.size(self._mask(kept | phrase)) <= room:
                kept |= phrase
        return self._mask(kept)
