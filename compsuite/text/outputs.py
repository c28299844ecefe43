"""One sentence's outputs: the system's choice within the guards, checked, and no shorter than it has to be."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import groupby

from compsuite.core.budget import Budget
from compsuite.core.sentence import Mask
from compsuite.text.guards.named import NAMES, SLIGHT, NamedGuards
from compsuite.text.limits import Limit
from compsuite.text.punctuation import punctuated, stranded_articles
from compsuite.text.raw_sentence import RawSentence
from compsuite.text.tidy import tidied

_STEPS = 4
_WASTE = (
    0.1  # the share of a limit that the system's choice may leave unused, when another output would use it
)


class Leeway(IntEnum):
    """Which named guards may give way."""

    NONE = 0
    SLIGHT = 1
    ANY = 2


@dataclass(frozen=True)
class Outputs:
    """`basic` has the guards that never give way. `ask` gives the system's answer to a budget."""

    sentence: RawSentence
    basic: Budget
    named: NamedGuards | None
    ask: Callable[[Budget], Sequence[bool]]
    limit: Limit | None
    tidy: bool
    _verdicts: dict[Mask, bool] = field(default_factory=dict)

    def text(self, keep: Mask) -> str:
        return tidied(self.sentence, keep) if self.tidy else self.sentence.text(keep)

    def size(self, keep: Mask) -> int:
        return self.limit.length(self.text(keep)) if self.limit and self.limit.length else sum(keep)

    @cached_property
    def whole(self) -> Mask:
        return (True,) * len(self.sentence)

    def free(self) -> Mask:
        guards = self._guards[Leeway.NONE]
        return self._mended(self._choice(guards, None) or self.whole, guards)

    def shortest(self, leeway: Leeway) -> Mask:
        guards = self._guards[leeway]
        if self.named and leeway < Leeway.ANY and guards.keep:
            return self._mended(self._mask(guards.needed_with()), guards)
        return min((self._mask(guards.needed_with([word])) for word in self._seeds(guards)), key=self.size)

    def within(self, room: int, leeway: Leeway) -> Mask | None:
        """The output of at most this size that gives up the least, or None if there is none."""
        if self.size(self.whole) <= room:
            return self.whole
        needed = next(
            (each for each in Leeway if each <= leeway and self.size(self.shortest(each)) <= room), None
        )
        if needed is None:
            return None
        shortest = self.shortest(needed)
        if not self.named:
            return self._choice(self.basic, room) or shortest
        guards = self._fitted(self.named, room, needed)
        checks = needed < Leeway.ANY
        least = self._mask(guards.needed_with())
        fullest = self._filled(least if any(least) else shortest, guards, room)
        chosen = self._filled(self._choice(guards, room) or shortest, guards, room)
        wasteful = self.size(chosen) + _WASTE * room < self.size(fullest)
        for keep in (fullest, chosen) if wasteful else (chosen, fullest):
            if not checks:
                return self._punctuated(keep, guards, room)
            if self._reads_well(keep):
                return keep
        return self._filled(shortest, self._guards[needed], room, self._reads_well)

    def ladder(self, leeway: Leeway) -> list[Mask]:
        """Outputs from the whole sentence down to the shortest, at about even steps."""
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

    def _seeds(self, guards: Budget) -> Sequence[int]:
        """An output has at least one of these."""
        tokens = range(len(self.sentence))
        return guards.keep[:1] or list(filter(self.sentence.is_word, tokens)) or tokens

    @cached_property
    def _guards(self) -> dict[Leeway, Budget]:
        """Those that hold even with each leeway."""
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

    def _fitted(self, named: NamedGuards, room: int, leeway: Leeway) -> Budget:
        """As many guards as leave an output, taken from the gravest down."""
        guards = self._guards[leeway]

        def fits(trial: Budget) -> bool:
            return self.size(self._mask(trial.needed_with())) <= room

        if leeway == Leeway.ANY and not fits(guards := replace(guards, keep=(*guards.keep, *named.keep))):
            return self.basic
        for name in ((), SLIGHT, NAMES)[leeway]:
            if fits(trial := replace(guards, requires=(*guards.requires, *named.pairs[name]))):
                guards = trial
                continue
            for pair in named.pairs[name]:
                if fits(trial := replace(guards, requires=(*guards.requires, pair))):
                    guards = trial
        return guards

    def _choice(self, guards: Budget, room: int | None) -> Mask | None:
        """The system's output, if it has one of this size."""
        for word in self._seeds(guards):
            least = self._mask(guards.needed_with([word]))
            if room is None or self.size(least) <= room:
                break
        else:
            return None
        if all(least):
            return least
        budget = self._budget(guards, least if guards.keep else self._mask(()), room)
        if not self._has_room(budget, word):
            budget = self._budget(replace(guards, keep=(word,)), least, room)
        keep = self.ask(budget)
        if stranded := stranded_articles(self.sentence, keep, budget):
            stricter = replace(budget, requires=(*budget.requires, *stranded))
            keep = self.ask(stricter) if self._has_room(stricter, word) else keep
        if not any(keep[token] for token in self._seeds(guards)):
            keep = self.ask(self._budget(replace(guards, keep=(word,)), least, room))
        if room is not None and self.size(tuple(keep)) > room:
            keep = least
        return self._punctuated(tuple(keep), guards, room)

    def _budget(self, guards: Budget, least: Mask, room: int | None) -> Budget:
        """A system counts tokens or printed characters. It gets what `least` takes of those, and the room left."""
        if room is None or self.limit is None:
            return guards
        left = room - self.size(least)
        if not self.limit.in_characters:
            return replace(guards, free=False, max_tokens=min(len(least), sum(least) + left))
        taken = sum(width for width, kept in zip(self.sentence.widths, least) if kept)
        return replace(guards, free=False, max_chars=max(0, taken - 1) + left)

    def _has_room(self, budget: Budget, word: int) -> bool:
        needed = budget.needed_with([word])
        return budget.fits(len(needed), sum(self.sentence.widths[token] for token in needed) - 1)

    def _punctuated(self, keep: Mask, guards: Budget, room: int | None) -> Mask:
        def allows(changed: Sequence[bool]) -> bool:
            return guards.allows(self.sentence, changed) and (
                room is None or self.size(tuple(changed)) <= room
            )

        return tuple(punctuated(self.sentence, keep, allows))

    def _filled(self, keep: Mask, guards: Budget, room: int, accepts: Callable[[Mask], bool] = any) -> Mask:
        """With each deleted phrase put back that there is room for, the longest first."""
        kept = {token for token, flag in enumerate(keep) if flag}
        gone = (token for token in range(len(keep)) if token not in kept and self.sentence.is_word(token))
        phrases = dict.fromkeys(frozenset(guards.needed_with([token]) - kept) for token in gone)
        for phrase in sorted(phrases, key=len, reverse=True):
            if self.size(trial := self._mask(kept | phrase)) <= room and accepts(trial):
                kept |= phrase
        return self._mask(kept)

    def _reads_well(self, keep: Mask) -> bool:
        if keep not in self._verdicts:
            self._verdicts[keep] = not self.named or self.named.reads_well(keep)
        return self._verdicts[keep]

    def _mended(self, keep: Mask, guards: Budget) -> Mask:
        """The output, or if it does not read well, the sentence with just those of its cuts that do."""
        if self._reads_well(keep):
            return keep
        kept = set(range(len(keep)))
        cuts = [set(run) for stays, run in groupby(range(len(keep)), keep.__getitem__) if not stays]
        for cut in sorted(cuts, key=len, reverse=True):
            if guards.allows(self.sentence, trial := self._mask(kept - cut)) and self._reads_well(trial):
                kept -= cut
        return self._mask(kept)
