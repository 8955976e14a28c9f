"""For the checker of cuts: *goals*, which are ups with or without a star, and tables that compare with them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import whole_number

Ups = tuple[int, int]  # how many ups, and 1 for a star

ZERO, STAR = (0, 0), (0, 1)

GOALS = [(ups, star) for ups in sorted(range(-8, 9), key=abs) for star in (0, 1)]  # each after its options
BYTES_A_POSITION = len(GOALS) // 4 + 1
_MOVES_A_CALL = 1 << 22  # each tried on a word


def read_goal(record: Any) -> Ups:
    return whole_number("ups", record["ups"], least=-99, most=99), whole_number("star", record["star"], least=0, most=1)


def left_options(game: Ups) -> list[Ups]:
    """Of the canonical form: * = {0|0}, ^* = {0,*|0}, and any other n.^ + s with n > 0 is {0 | (n-1).^ + s + *}."""
    ups, star = game
    if ups < 0:
        return [(ups + 1, 1 - star)]
    if game == ZERO:
        return []
    return [ZERO, STAR] if game == (1, 1) else [ZERO]


def right_options(game: Ups) -> list[Ups]:
    return [(-ups, star) for ups, star in left_options((-game[0], game[1]))]


def reaches(floor: Iterable[Ups], goal: Ups) -> bool:
    """Whether one of these games is at least the goal. It takes two ups to exceed a star."""
    return any(ups - goal[0] >= 2 * (star ^ goal[1]) for ups, star in floor)


def highest(games: Iterable[Ups]) -> list[Ups]:
    """The highest game with a star, and the highest without."""
    most_ups = {star: ups for ups, star in sorted(games)}
    return [(ups, star) for star, ups in most_ups.items()]


def sums_of(some: Sequence[Ups], others: Sequence[Ups]) -> list[Ups]:
    return highest((a + b, s ^ t) for a, s in some for b, t in others)


class Table:
    """Who wins each position of a small game less each goal, with the defender as Left."""

    def __init__(self, cells: int, defences: Sequence[int], attacks: Sequence[int], budget: Budget) -> None:
        from bulo_cgt.takeaway.checker.cuts_kernels import fill  # loads Numba, and has the layout of the arrays

        containing = [sum(1 << i for i in range(64) if (i & low) == low) for low in range(64)]
        rows = [
            (side, m >> 6, m & 63, containing[m & 63]) for side, masks in enumerate((defences, attacks)) for m in masks
        ]
        across = np.array([row for row in rows if row[1]], np.uint64).reshape(-1, 4)
        inside = np.array([row for row in rows if not row[1]], np.uint64).reshape(-1, 4)
        options = np.full((len(GOALS), 2, 2), -1)  # [goal, side]: up to two goals
        for index, goal in enumerate(GOALS):
            for side, found in enumerate((right_options(goal), left_options(goal))):  # the goal is subtracted
                options[index, side, : len(found)] = [GOALS.index(option) for option in found]
        lost = self._lost = np.empty((max(1, (1 << cells) // 64), 2, len(GOALS)), np.uint64)
        step = 1 + _MOVES_A_CALL // (len(GOALS) + len(rows))
        for start in range(0, len(lost), step):
            fill(lost, across, inside, options, start, min(start + step, len(lost)))
            budget.tick()

    def floor(self, bits: int) -> list[Ups]:
        """The highest goals that the position is at least."""
        return highest(self.compare(bits)[0])

    def compare(self, bits: int) -> tuple[set[Ups], set[Ups]]:
        """The goals that the position is at least, and those that it is at most."""
        at_most, at_least = (
            {goal for goal, word in zip(GOALS, words, strict=True) if (word >> (bits & 63)) & 1}
            for words in self._lost[bits >> 6].tolist()
        )
        return at_least, at_most
