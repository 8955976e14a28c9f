"""Checks the bounds that a search of cuts has proved on sums of components.

Take the defender as Left. A position G *reaches* a goal H if she wins G - H moving second, which is to say G >= H.
It *beats* H if she wins G - H moving first. Every bound here comes from one of these rules.

1. Order. If G reaches or beats H, it does so for every lower goal. If G reaches H, it beats H + up-star, since
   G - H >= 0 and the first player wins up-star.
2. Sums. If A reaches H and B reaches K, then A + B reaches H + K, as she answers where he plays. If A only beats H,
   then A + B beats H + K, as she starts in A - H and then answers.
3. Cuts. If no attack takes counters from both A and B, the two together are at least A + B, since she may decline her
   own moves across the cut. So they reach and beat whatever A + B does.
4. Tables. A component in a small box is played out against every goal. If it equals one, that goal may stand for it.
5. Options. G reaches H if every attack leaves a position that beats H, and G beats every Left option of H. G beats H
   if some defence leaves a position that reaches H, or G reaches a Right option of H. These are all the moves in G - H.

The listed bounds rest on rule 5. Each is checked before it is used, so none can rest on itself.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from bulo_cgt.core.bitboards import within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import whole_number
from bulo_cgt.storage.certificate import require
from bulo_cgt.takeaway.checker.cuts_boxes import Box
from bulo_cgt.takeaway.checker.cuts_ups import (
    BYTES_A_POSITION,
    GOALS,
    ZERO,
    Table,
    Ups,
    highest,
    left_options,
    reaches,
    read_goal,
    right_options,
    sums_of,
)

DEFENDER, ATTACKER = 0, 1

_MOST_ABSORBED = 7  # ups or downs, in a goal that stands for a component
_SPLIT_BYTES = 300
_NO_FLOOR = -1000  # ups, in ordering moves


class _Floors(NamedTuple):
    """The highest goals that a position is known to reach and to beat, for one side as Left."""

    reached: tuple[Ups, ...] = ()
    beaten: tuple[Ups, ...] = ()


class _Sum(NamedTuple):
    components: tuple[int, ...]  # their numbers, ascending
    absorbed: Ups = ZERO  # the value of the others, for the defender


@cache
def _reaches(floors: _Floors, goal: Ups) -> bool:
    return reaches(floors.reached, goal)


@cache
def _beats(floors: _Floors, goal: Ups) -> bool:
    return reaches(floors.beaten, goal) or reaches(floors.reached, (goal[0] - 1, 1 - goal[1]))


@cache
def _either(one: _Floors, other: _Floors) -> _Floors:
    return _highest(one.reached + other.reached, one.beaten + other.beaten)


@cache
def _added(one: _Floors, other: _Floors) -> _Floors:
    beaten = sums_of(one.beaten, other.reached) + sums_of(one.reached, other.beaten)
    return _highest(tuple(sums_of(one.reached, other.reached)), tuple(beaten))


@cache
def _highest(reached: tuple[Ups, ...], beaten: tuple[Ups, ...]) -> _Floors:
    return _Floors(tuple(sorted(highest(reached))), tuple(sorted(highest(beaten))))


@cache
def _exactly(value: Ups, side: int) -> _Floors:
    return _Floors((_negative(value) if side == ATTACKER else value,))


def _negative(goal: Ups) -> Ups:
    return -goal[0], goal[1]


def _joined(sums: list[_Sum]) -> _Sum:
    components: list[int] = []
    ups = star = 0
    for some, (more, extra) in sums:
        components += some
        ups += more
        star ^= extra
    return _Sum(tuple(sorted(components)), (ups, star))


class Sums:
    """Its constructor checks every listed bound. Only play needs the attacker's floors."""

    def __init__(
        self,
        cells: int,
        defences: tuple[int, ...],
        attacks: tuple[int, ...],
        record: Any,
        budget: Budget,
        hold: Callable[[int], None],
    ) -> None:
        """`hold` is told of the bytes that are about to be taken."""
        self._budget, self._hold = budget, hold
        self._table = whole_number("the size of a table", record["table"], least=1, most=40)
        self._whole = Box(cells, (tuple(sorted(defences)), tuple(sorted(attacks))), {}, budget)
        self._tables: dict[Box, Table] = {}
        self._splits: dict[Box, dict[int, _Sum]] = {}
        self._named: dict[tuple[Box, int], _Sum] = {}
        self._names: list[tuple[Box, int]] = []  # by a component's number
        self._of_component: tuple[dict[int, _Floors], ...] = ({}, {})  # for each side
        self._of_sum: tuple[dict[tuple[int, ...], _Floors], ...] = ({}, {})

        # 1. Each listed box is some cells of an earlier one.
        boxes = [self._whole]

        def cells_in_a_box(entry: Any) -> tuple[Box, int]:
            number, text = entry
            box, bits = boxes[whole_number("a box's number", number, least=0, most=len(boxes) - 1)], int(text, 16)
            require(0 < bits < 1 << box.cells, "some cells lie outside their box")
            return box, bits

        for box, region in map(cells_in_a_box, record["boxes"]):
            boxes.append(box.inner(region)[0])

        # 2. Smaller positions come first, so that a component's cuts are found when all that they can use is known.
        bounds = [(list(map(cells_in_a_box, bound["components"])), bound) for bound in record["bounds"]]
        bounds.sort(key=lambda pair: sum(bits.bit_count() for _, bits in pair[0]))
        for names, bound in bounds:
            budget.tick()
            self._check(names, read_goal(bound), bound.get("move"))
        self.checked = len(bounds)

    def floor(self, bits: int) -> list[Ups]:
        """The highest goals that a position of the whole game is proved to reach."""
        return list(self._floors(self._split(self._whole, bits), DEFENDER).reached)

    def _check(self, names: list[tuple[Box, int]], goal: Ups, move: Any) -> None:
        """Rule 5. With a move the sum must beat the goal, and without one it must reach it."""
        summands = [self._component(*name) for name in names]
        position = _joined(summands)
        floors = self._floors(position, DEFENDER)

        def after(index: int, mask: int) -> _Floors:
            box, bits = names[index]
            option = _joined([*summands[:index], self._split(box, bits ^ mask), *summands[index + 1 :]])
            return self._floors(option, DEFENDER)

        if move is None:
            for index, (box, bits) in enumerate(names):
                for attack in within(box.moves[ATTACKER], bits):
                    require(_beats(after(index, attack), goal), "an attack on a sum has no reply")
            require(all(_beats(floors, option) for option in left_options(goal)), "a move in a bound has no reply")
        elif mask := int(move[1], 16):
            index = whole_number("a component's number", move[0], least=0, most=len(names) - 1)
            box, bits = names[index]
            require(mask in box.moves[DEFENDER] and mask & bits == mask, "a move in a sum is not legal")
            require(_reaches(after(index, mask), goal), "a move in a sum does not reach its bound")
        else:
            reached = any(_reaches(floors, option) for option in right_options(goal))
            require(reached, "a move in a bound does not reach it")
        self._note(position, DEFENDER, goal, first=move is not None)

    def _note(self, position: _Sum, side: int, goal: Ups, *, first: bool) -> None:
        """That the position beats the goal, or reaches it."""
        ((ups, star),) = _exactly(position.absorbed, side).reached
        rest = ((goal[0] - ups, goal[1] ^ star),)
        components = position.components
        floors = _either(self._floors(_Sum(components), side), _Floors((), rest) if first else _Floors(rest))
        if len(components) == 1:
            self._of_component[side][components[0]] = floors
        else:
            self._of_sum[side][components] = floors

    def _floors(self, position: _Sum, side: int) -> _Floors:
        """By rule 2, or by a bound that was noted."""
        components, absorbed = position
        known = self._of_component[side]
        total = exact = _exactly(absorbed, side)
        for component in components:
            total = _added(total, known.get(component) or self._by_cuts(component, side))
        noted = self._of_sum[side].get(components)
        return _either(total, _added(exact, noted)) if noted else total

    def _by_cuts(self, component: int, side: int) -> _Floors:
        """Rule 3."""
        self._budget.tick()
        box, bits = self._names[component]
        best = _Floors()
        for cells in box.cuts[side]:
            if bits & cells and bits & ~cells:
                one = self._floors(self._split(box, bits & cells), side)
                other = self._floors(self._split(box, bits & ~cells), side)
                best = _either(best, _added(one, other))
        self._of_component[side][component] = best
        return best

    def _split(self, box: Box, bits: int) -> _Sum:
        splits = self._splits.get(box) or self._splits.setdefault(box, {})
        if bits not in splits:
            self._hold(_SPLIT_BYTES)
            groups = box.groups(bits)
            if len(groups) == 1:
                splits[bits] = self._component(*box.name(bits))
            else:
                splits[bits] = _joined([self._split(box, group) for group in groups])
        return splits[bits]

    def _component(self, box: Box, bits: int) -> _Sum:
        """Gives it a number, unless rule 4 lets a goal stand for it."""
        if (name := (box, bits)) in self._named:
            return self._named[name]
        number = len(self._names)
        if box.cells <= self._table:
            if box not in self._tables:
                self._hold(BYTES_A_POSITION << box.cells)
                self._tables[box] = Table(box.cells, box.moves[DEFENDER], box.moves[ATTACKER], self._budget)
            at_least, at_most = self._tables[box].compare(bits)
            for value in at_least & at_most:
                if abs(value[0]) <= _MOST_ABSORBED:
                    return self._named.setdefault(name, _Sum((), value))
            # One side wins moving first just where the other does not win moving second.
            not_at_most, not_at_least = ([goal for goal in GOALS if goal not in met] for met in (at_most, at_least))
            self._of_component[DEFENDER][number] = _highest(tuple(at_least), tuple(not_at_most))
            self._of_component[ATTACKER][number] = _highest(
                tuple(map(_negative, at_most)), tuple(map(_negative, not_at_least))
            )
        self._names.append(name)
        return self._named.setdefault(name, _Sum((number,)))

    # Play. The rules show that a winning move exists, but they do not always name it. Checking uses none of this.

    def winning_move(self, bits: int) -> int | None:
        """For the defender, in a position of the whole game."""
        moves = within(self._whole.moves[DEFENDER], bits)
        options = [(self._split(self._whole, bits ^ move), ZERO) for move in moves]
        index = self._won_option(options, DEFENDER)
        return None if index is None else moves[index]

    def _won_option(self, options: list[tuple[_Sum, Ups]], side: int) -> int | None:
        """The index of a position that reaches its goal, for this side as Left."""
        for index, (position, goal) in enumerate(options):
            if _reaches(self._floors(position, side), goal):
                return index

        def promise(index: int) -> float:
            """High floors for this side, low ones for the other, and few counters make for a short search."""
            position, goal = options[index]
            ours, theirs = self._floors(position, side).reached, self._floors(position, 1 - side).beaten
            sizes = [self._names[component][1].bit_count() for component in position.components]
            middle = (max(ours, default=(_NO_FLOOR,))[0] - max(theirs, default=(_NO_FLOOR,))[0]) / 2
            return middle - goal[0] - (sum(sizes) + max(sizes, default=0)) / 8

        for index in sorted(range(len(options)), key=promise, reverse=True):
            position, goal = options[index]
            if not self._starts_and_wins(position, _negative(goal), 1 - side):
                return index
        return None

    def _starts_and_wins(self, position: _Sum, goal: Ups, side: int) -> bool:
        """Whether the position beats the goal, for this side as Left."""
        if _beats(self._floors(position, side), goal):
            return True
        if _reaches(self._floors(position, 1 - side), _negative(goal)):
            return False
        options = [(option, goal) for option in self._options(position, side)]
        options += [(position, option) for option in right_options(goal)]
        wins = self._won_option(options, side) is not None
        if wins:
            self._note(position, side, goal, first=True)
        else:
            self._note(position, 1 - side, _negative(goal), first=False)
        return wins

    def _options(self, position: _Sum, side: int) -> Iterator[_Sum]:
        components, absorbed = position
        for index, component in enumerate(components):
            box, bits = self._names[component]
            others = _Sum(components[:index] + components[index + 1 :], absorbed)
            for move in within(box.moves[side], bits):
                yield _joined([others, self._split(box, bits ^ move)])
