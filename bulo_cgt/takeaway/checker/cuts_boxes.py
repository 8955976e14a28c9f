"""For the checker of cuts: the components of a position, each named by its box and its least image there.

A *box* is a small game of its own: some cells of a larger box, numbered from 0, with the moves that lie among them.
A position has the same value in every box that holds it, since it has the same moves there. A permutation that keeps
each player's moves keeps values too. So components of one name have one value, however the box was chosen.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from operator import itemgetter, or_

from bulo_cgt.core.bitboards import (
    anchors_by_step,
    cells_of,
    components,
    linked_groups,
    links,
    permute,
    renumber,
    within,
)
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.symmetry import SymmetryGroup
from bulo_cgt.storage.certificate import require

Moves = tuple[tuple[int, ...], ...]  # the defender's, who is side 0, and the attacker's
_Arrangement = Callable[[Sequence[str]], str | tuple[str, ...]]  # of a bitboard's binary digits

_MOST_SYMMETRIES = 8


class Box:
    def __init__(self, cells: int, moves: Moves, known: dict[tuple[int, Moves], Box], budget: Budget) -> None:
        self.cells, self.moves = cells, moves
        self._known, self._budget = known, budget
        known[cells, moves] = self
        self._inner: dict[int, tuple[Box, _Arrangement]] = {}
        self._shifted: dict[tuple[int, Moves], Box] = {}

    def inner(self, region: int) -> tuple[Box, _Arrangement]:
        """The box of some cells, and how to carry a position into it."""
        if region not in self._inner:
            self._budget.tick()
            cells = cells_of(region)
            moved = region >> cells[0]
            shifted = tuple(tuple(move >> cells[0] for move in within(moves, region)) for moves in self.moves)
            if (moved, shifted) not in self._shifted:
                key = len(cells), tuple(tuple(sorted(renumber(moves, moved))) for moves in shifted)
                self._shifted[moved, shifted] = self._known.get(key) or Box(*key, self._known, self._budget)
            self._inner[region] = self._shifted[moved, shifted], self._arrangement(cells)
        return self._inner[region]

    def groups(self, bits: int) -> list[int]:
        """Groups of counters such that no move takes from two."""
        return linked_groups(self._anchors, bits)

    def name(self, group: int) -> tuple[Box, int]:
        defender, attacker = self._slabs
        region = sum([slab for slab in defender if slab & group]) & sum([slab for slab in attacker if slab & group])
        box, inward = self.inner(region)
        digits = inward(f"{group:0{self.cells}b}")
        return box, int("".join(min([symmetry(digits) for symmetry in box._symmetries])), 2)

    @cached_property
    def cuts(self) -> list[list[int]]:
        """For each side, sets of cells such that each move of the opponent's lies wholly inside or wholly outside."""
        return [list(accumulate(slabs[:-1], or_)) for slabs in self._slabs]

    @cached_property
    def _slabs(self) -> list[list[int]]:
        """For each side, the groups of cells that the opponent's moves join. They cover the box."""
        alone = [1 << cell for cell in range(self.cells)]
        return [components([*self.moves[1 - side], *alone], (1 << self.cells) - 1) for side in (0, 1)]

    @cached_property
    def _anchors(self) -> dict[int, int]:
        moves = [*self.moves[0], *self.moves[1]]
        anchors = anchors_by_step(links(moves, self._budget.paced, symmetric=True))
        require(all(len(linked_groups(anchors, move)) == 1 for move in moves), "links do not hold a move together")
        return anchors

    @cached_property
    def _symmetries(self) -> list[_Arrangement]:
        group = SymmetryGroup(self.cells, self.moves, self._budget.paced)
        symmetries = group.elements(_MOST_SYMMETRIES if group.order <= _MOST_SYMMETRIES else 1)
        for symmetry in symmetries:
            keeps = all({permute(move, symmetry) for move in moves} == set(moves) for moves in self.moves)
            require(keeps and sorted(symmetry) == list(range(self.cells)), "a symmetry does not keep the moves")
        return [self._arrangement(symmetry) for symmetry in symmetries]

    def _arrangement(self, cells: Sequence[int]) -> _Arrangement:
        """Cell i of the result is `cells[i]`. Digits are written from the highest cell down."""
        return itemgetter(*[self.cells - 1 - cell for cell in cells][::-1])
