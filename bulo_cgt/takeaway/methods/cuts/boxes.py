"""Names each component by its shape, so that it is recognised wherever it lies and whichever way it faces.

Each player has slabs of their own: the groups of cells that the opponent's moves join. A component's *box* is the
cells that lie in a slab that it touches, for both players. In Eatcake that is the smallest rectangle around it:

    o o . . .        x x . . .        The box of the component at the top left. The other one is its mirror image, and
    o . . o o        x x . . .        has an equal box, so the two are given one name.
    . . . . o        . . . . .

Two boxes are equal if their masks are, once their cells are numbered from 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from operator import itemgetter

from bulo_cgt.core.bitboards import anchors_by_step, cells_of, components, links, renumber, within
from bulo_cgt.core.symmetry import SymmetryGroup
from bulo_cgt.takeaway.shared.pairings import Subgame

_MOST_SYMMETRIES = 8  # a box with more is taken to have none

# Bitboards are rearranged as strings of binary digits, highest cell first, since one library call then moves them all.
_Picker = Callable[[Sequence[str]], str | tuple[str, ...]]


def _picker(cells: Sequence[int], size: int) -> _Picker:
    """Takes the digits of these cells, out of so many, to be those of the cells 0, 1, 2 and so on."""
    return itemgetter(*(size - 1 - cell for cell in reversed(cells)))


class Box:
    """A subgame. Side 0 is Left, and side 1 is Right."""

    def __init__(self, subgame: Subgame, boxes: dict[Subgame, Box], origin: tuple[Box, int] | None = None) -> None:
        """`boxes` holds all that are known. `origin` is the box in which this was first met, and its cells there."""
        self.subgame, self.origin, self.number = subgame, origin, len(boxes)
        boxes[subgame] = self
        self._boxes = boxes
        self._digits = f"0{subgame.size}b"
        self._inner: dict[int, tuple[Box, _Picker]] = {}
        self._inner_by_masks: dict[object, Box] = {}

    @cached_property
    def anchors(self) -> dict[int, int]:
        """The links that hold each move together."""
        left, right = self.subgame.lists
        return anchors_by_step(links([*left, *right], symmetric=True))

    @cached_property
    def slabs(self) -> list[list[int]]:
        """For each side, lowest first. A cell that the opponent never takes is a slab by itself."""
        full = (1 << self.subgame.size) - 1
        singles = [1 << cell for cell in range(self.subgame.size)]
        return [components([*attacks, *singles], full) for attacks in reversed(self.subgame.lists)]

    @cached_property
    def cuts(self) -> list[list[int]]:
        """For each side, the cells before each place where that side may cut."""
        return [list(accumulate(slabs[:-1])) for slabs in self.slabs]

    def name(self, component: int) -> tuple[Box, int]:
        """The component's own box, and the least of its images there."""
        left, right = self.slabs
        region = sum([slab for slab in left if slab & component]) & sum([slab for slab in right if slab & component])
        box, pick = self._inner.get(region) or self._add_inner(region)
        digits = pick(format(component, self._digits))
        return box, int("".join(min([image(digits) for image in box._images])), 2)

    @cached_property
    def _images(self) -> list[_Picker]:
        size = self.subgame.size
        group = SymmetryGroup(size, self.subgame.lists)
        most = _MOST_SYMMETRIES if group.order <= _MOST_SYMMETRIES else 1
        return [_picker(symmetry, size) for symmetry in group.elements(most)]

    def _add_inner(self, region: int) -> tuple[Box, _Picker]:
        # Numbering the cells again is slow, so it is done once for regions whose masks differ only by a shift.
        cells = cells_of(region)
        shift = cells[0]
        lists = tuple(tuple(mask >> shift for mask in within(masks, region)) for masks in self.subgame.lists)
        if (key := (region >> shift, lists)) not in self._inner_by_masks:
            subgame = Subgame(len(cells), tuple(tuple(sorted(renumber(masks, region >> shift))) for masks in lists))
            self._inner_by_masks[key] = self._boxes.get(subgame) or Box(subgame, self._boxes, (self, region))
        self._inner[region] = self._inner_by_masks[key], _picker(cells, self.subgame.size)
        return self._inner[region]
