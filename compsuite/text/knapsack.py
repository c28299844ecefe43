"""The best choice of one output, or none, for each sentence: a multiple-choice knapsack, solved exactly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Group:
    """A sentence's outputs, as sizes and values above zero."""

    sizes: Sequence[int]
    values: Sequence[float]
    required: bool = False
    needs_previous: bool = False
    needed_by_previous: bool = False


def best_choice(groups: Sequence[Group], room: int) -> list[int | None] | None:
    """Each group's output, or None where it is left out. None in all if no choice with an output fits."""
    room = min(room, sum(max(group.sizes) for group in groups))
    # The best value within each size, with the last group left out, and with it taken.
    left, taken = np.zeros(room + 1), np.full(room + 1, -np.inf)
    steps = []
    for group in groups:
        after_taken = taken > left
        either = np.maximum(left, taken)
        before = taken if group.needs_previous else either
        left = np.full_like(left, -np.inf) if group.required else left if group.needed_by_previous else either
        taken, picks = np.full_like(left, -np.inf), np.zeros(room + 1, np.uint8)
        for output, (size, value) in enumerate(zip(group.sizes, group.values)):
            if size <= room:
                trial = before[: room + 1 - size] + value
                np.copyto(picks[size:], output, where=trial > taken[size:])
                np.maximum(taken[size:], trial, out=taken[size:])
        steps.append(2 * picks + after_taken)
    if max(left[room], taken[room]) <= 0:
        return None
    choice: list[int | None] = []
    is_taken = bool(taken[room] > left[room])
    for group, step in zip(reversed(groups), reversed(steps)):
        choice.append(pick := int(step[room]) // 2 if is_taken else None)
        if pick is None:
            is_taken = bool(step[room] % 2) and not group.needed_by_previous
        else:
            room -= group.sizes[pick]
            is_taken = bool(step[room] % 2) or group.needs_previous
    return choice[::-1]


def least_room(groups: Sequence[Group]) -> int:
    """The smallest room in which `best_choice` finds a choice."""
    nothing, left, taken = 0.0, math.inf, math.inf  # `left` has an earlier group taken
    for group in groups:
        before = taken if group.needs_previous else min(nothing, left, taken)
        left = math.inf if group.required else left if group.needed_by_previous else min(left, taken)
        nothing, taken = math.inf if group.required else nothing, before + min(group.sizes)
    return int(min(left, taken))
