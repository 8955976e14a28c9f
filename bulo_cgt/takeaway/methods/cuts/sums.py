"""A search of sums of components, which cuts end early for either player.

The planner cuts one strip, for one player. Here each component is cut afresh after every move, each player cuts in
their own direction, and what is proved of a component serves wherever it is met again.

A position G has two kinds of *floor* for each side, with that side as Left. A floor H for moving *second* says that
G >= H. A floor H for moving *first* says that the side wins G - H by starting. The second kind matters most, but the
first is what disposes of an attack without a search for the reply. checker/cuts_sums.py has the argument for each rule.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from bulo_cgt.core.bitboards import linked_groups, within
from bulo_cgt.takeaway.methods.cuts.boxes import Box
from bulo_cgt.takeaway.methods.cuts.parts import NO_BOUNDS, NONE, Bounds, Ups
from bulo_cgt.takeaway.methods.cuts.planner import Planner
from bulo_cgt.takeaway.shared.pairings import Subgame

if TYPE_CHECKING:
    from bulo_cgt.takeaway.methods.cuts.ups import UpTable

_MOST_SLABS = 20  # in a component. A longer one has parts that cancel, which only the planner finds
_MOST_ABSORBED = 7  # ups or downs, in a component that is replaced by its value
_COMPONENT_BYTES, _SPLIT_BYTES, _NODE_BYTES = 300, 200, 600
_UPS_A_COUNTER, _UPS_A_COUNTER_OF_THE_LARGEST = 0.15, 0.1  # what a smaller option is worth, in ordering moves

Floors = tuple[int, int, int, int]  # the most ups for moving second, without a star and with one; then for moving first
_FIRST = 2  # where the floors for moving first begin

Components = tuple[int, ...]  # their numbers, in ascending order
Sum = tuple[Components, int, int]  # with the ups for Left, and the star, of the components that were absorbed
_Move = tuple[int, int]  # a component's number, and a mask in its box
_Option = tuple[_Move, Components, int, int]  # with the ups for the player who has moved, and the star
_IN_THE_UPS = (-1, 0)  # a move in the ups and the star


class Bound(NamedTuple):
    """A floor that the search has proved."""

    components: Components
    goal: Ups
    move: _Move | None  # the winning move, or None for a floor for moving second


@cache
def _floors(second: Bounds, first: Bounds) -> Floors:
    """With all that they imply. Two ups outweigh a star, and whoever starts wins up-star."""
    second = max(second[0], second[1] - 2), max(second[1], second[0] - 2)
    first = max(first[0], first[1] - 2, second[1] + 1), max(first[1], first[0] - 2, second[0] + 1)
    if second[0] < NONE // 2:
        second = NO_BOUNDS
    if first[0] < NONE // 2:
        first = NO_BOUNDS
    return (*second, *first)


@cache
def _only(goal: Ups, *, first: bool = False) -> Floors:
    bounds = (NONE, goal.number) if goal.star else (goal.number, NONE)
    return _floors(NO_BOUNDS, bounds) if first else _floors(bounds, NO_BOUNDS)


@cache
def _exactly(ups: int, star: int, side: int) -> Floors:
    """Of so many ups for Left."""
    return _only(Ups(-ups if side else ups, star))


@cache
def _plus(one: Floors, other: Floors) -> Floors:
    """Whoever starts does so in one summand, and moves second in the other."""

    def add(a: tuple[int, ...], b: tuple[int, ...]) -> Bounds:
        return max(a[0] + b[0], a[1] + b[1]), max(a[0] + b[1], a[1] + b[0])

    second = add(one[:_FIRST], other[:_FIRST])
    return _higher(_floors(second, add(one[_FIRST:], other[:_FIRST])), _floors(second, add(one, other[_FIRST:])))


@cache
def _higher(one: Floors, other: Floors) -> Floors:
    return max(one[0], other[0]), max(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


_NO_FLOORS = _floors(NO_BOUNDS, NO_BOUNDS)


class SumSearch:
    """Side 0 is Left, and side 1 is Right. What is proved stays when the budget interrupts a search."""

    def __init__(self, whole: Subgame, table: int, planner: Planner) -> None:
        """Boxes of at most `table` cells are looked up. The planner accounts for the work."""
        self._table, self._planner = table, planner
        self._boxes: dict[Subgame, Box] = {}
        self._whole = Box(whole, self._boxes)
        self._tables: dict[Box, UpTable] = {}
        self._splits: defaultdict[Box, dict[int, Sum]] = defaultdict(dict)
        self._named: defaultdict[Box, dict[int, Sum]] = defaultdict(dict)
        # By a component's number: its name, its size, and for each side its floors, once they are needed.
        self._names: list[tuple[Box, int]] = []
        self._sizes: list[int] = []
        self._floors: tuple[list[Floors | None], ...] = ([], [])
        self._searched: tuple[dict[Components, Floors], ...] = ({}, {})
        self._proved: tuple[list[Bound], ...] = ([], [])

    def is_promising(self, bits: int) -> bool:
        """Whether cuts give both sides a floor, and no component is long. Otherwise other methods are far faster."""
        whole = self._split(self._whole, bits)
        boxes = [self._names[component][0] for component in whole[0]]
        if any(len(slabs) > _MOST_SLABS for box in boxes for slabs in box.slabs):
            return False
        return all(self._floors_of_sum(whole, side)[0] > NONE for side in (0, 1))

    def winning_move(self, bits: int, side: int) -> int | None:
        """None if the side loses moving first."""
        components, ups, star = self._split(self._whole, bits)
        if not self._wins(components, -ups if side else ups, star, side):
            return None
        options = []
        for mask in _longest_first(self._whole, bits, side):
            components, ups, star = self._split(self._whole, bits ^ mask)
            options.append(((0, mask), components, -ups if side else ups, star))
        move = self._winner(options, side, hopeful=True)
        assert move is not None
        return move[1]

    def evidence(self, side: int) -> dict[str, object]:
        """All that was proved for a side. The checker finds the cuts again for itself."""

        def record(bound: Bound) -> dict[str, object]:
            names = [self._names[component] for component in bound.components]
            components = [[box.number, f"{bits:x}"] for box, bits in names]
            found: dict[str, object] = {"components": components, "ups": bound.goal.number, "star": bound.goal.star}
            if bound.move is not None:
                component, mask = bound.move
                found["move"] = [bound.components.index(component) if mask else 0, f"{mask:x}"]
            return found

        origins = (box.origin for box in self._boxes.values() if box.origin)
        boxes = [[outer.number, f"{region:x}"] for outer, region in origins]
        return {"table": self._table, "boxes": boxes, "bounds": list(map(record, self._proved[side]))}

    # The search

    def _wins(self, components: Components, ups: int, star: int, side: int) -> bool:
        """Whether the side, moving first, wins the components plus so many ups in its own favour, plus the star."""
        # Step 1. The floors may settle it.
        ours = self._floors_of(components, side)
        lead = ours[_FIRST + star] + ups
        if lead >= 0:
            return True
        their_lead = self._floors_of(components, 1 - side)[star] - ups
        if their_lead >= 0:
            return False

        # Step 2. Otherwise play on.
        self._planner.spend(1, _NODE_BYTES)
        move = self._winner(self._options(components, ups, star, side), side, hopeful=lead >= their_lead)

        # Step 3. The result is a new floor for the winner.
        winner, goal = (side, Ups(-ups, star)) if move else (1 - side, Ups(ups, star))
        floors = _higher(self._floors_of(components, winner), _only(goal, first=move is not None))
        if len(components) == 1:
            self._floors[winner][components[0]] = floors
        else:
            self._searched[winner][components] = floors
        self._proved[winner].append(Bound(components, goal, move))
        return move is not None

    def _winner(self, options: Iterable[_Option], side: int, *, hopeful: bool) -> _Move | None:
        """A move to an option that the side wins moving second. Floors are costly, so the favourite's come first."""
        # Step 1. Look for an option that floors show to be won, and drop those that they show to be lost.
        unsettled = []
        for option in options:
            move, components, ups, star = option
            if not hopeful and self._floors_of(components, 1 - side)[_FIRST + star] >= ups:
                continue
            if self._floors_of(components, side)[star] + ups >= 0:
                return move
            unsettled.append(option)

        # Step 2. Search the others. The best have a high value, midway between the two sides' floors, and are small.
        ranked = []
        for option in unsettled:
            _, components, ups, star = option
            least = self._floors_of(components, side)[star] + ups
            most = ups - 1 - self._floors_of(components, 1 - side)[_FIRST + star]
            if most >= 0:
                sizes = [self._sizes[component] for component in components]
                effort = _UPS_A_COUNTER * sum(sizes) + _UPS_A_COUNTER_OF_THE_LARGEST * max(sizes)
                ranked.append((effort - (least + most) / 2, option))
        for _, (move, components, ups, star) in sorted(ranked):
            if not self._wins(components, -ups, star, 1 - side):
                return move
        return None

    def _options(self, components: Components, ups: int, star: int, side: int) -> Iterator[_Option]:
        """Those in the smallest component first, since their floors are the quickest to find."""
        for after in Ups(ups, star).left_options():
            yield _IN_THE_UPS, components, after.number, after.star
        for component in sorted(set(components), key=self._sizes.__getitem__):
            box, bits = self._names[component]
            others = list(components)
            others.remove(component)
            for mask in _longest_first(box, bits, side):
                left, more, extra = self._split(box, bits ^ mask)
                yield (component, mask), tuple(sorted([*others, *left])), ups + (-more if side else more), star ^ extra

    # Floors

    def _floors_of(self, components: Components, side: int) -> Floors:
        floors = self._floors_of_sum((components, 0, 0), side)
        searched = self._searched[side].get(components)
        return _higher(floors, searched) if searched else floors

    def _floors_of_sum(self, summed: Sum, side: int) -> Floors:
        components, ups, star = summed
        known = self._floors[side]
        floors = _exactly(ups, star, side)
        for component in components:
            floors = _plus(floors, known[component] or self._cut(component, side))
        return floors

    def _cut(self, component: int, side: int) -> Floors:
        """The floors of a component, from the best cut in two. Each half is cut in its turn."""
        self._planner.spend(1)
        box, bits = self._names[component]
        floors = _NO_FLOORS
        for before in box.cuts[side]:
            if (half := bits & before) and half != bits:
                one = self._floors_of_sum(self._split(box, half), side)
                other = self._floors_of_sum(self._split(box, bits ^ half), side)
                floors = _higher(floors, _plus(one, other))
        self._floors[side][component] = floors
        return floors

    # Components

    def _split(self, box: Box, bits: int) -> Sum:
        """Some counters of a box, as a sum."""
        splits = self._splits[box]
        if (found := splits.get(bits)) is not None:
            return found
        groups = linked_groups(box.anchors, bits)
        if len(groups) == 1:
            inner, image = box.name(bits)
            found = self._named[inner].get(image) or self._add(inner, image)
        else:
            components: list[int] = []
            ups = star = 0
            for group in groups:
                some, more, extra = self._split(box, group)
                components += some
                ups += more
                star ^= extra
            found = tuple(sorted(components)), ups, star
        self._planner.spend(0, _SPLIT_BYTES)
        splits[bits] = found
        return found

    def _add(self, box: Box, bits: int) -> Sum:
        """A new component. One that equals a few ups, and perhaps a star, is *absorbed*: its value stands for it."""
        self._planner.spend(0, _COMPONENT_BYTES)
        left = right = None
        if box.subgame.size <= self._table:
            if box not in self._tables:
                self._tables[box] = self._planner.table(box.subgame)
            left, right = (_floors(*bounds) for bounds in self._tables[box].bounds_for_both(bits))
            for star in (0, 1):
                if left[star] == -right[star] and abs(left[star]) <= _MOST_ABSORBED:
                    self._named[box][bits] = (), left[star], star
                    return self._named[box][bits]
        self._named[box][bits] = (len(self._names),), 0, 0
        self._names.append((box, bits))
        self._sizes.append(bits.bit_count())
        self._floors[0].append(left)
        self._floors[1].append(right)
        return self._named[box][bits]


def _longest_first(box: Box, bits: int, side: int) -> list[int]:
    return sorted(within(box.subgame.lists[side], bits), key=int.bit_count, reverse=True)
