"""Checks the facts of a listed region, as nimbers.py defines them.

It takes one bitboard at a time, and shares no bitboard operations, links or motions with the search. A component is
found by joining moves, a counter is folded by looking at its neighbours, and an image is looked up byte by byte.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.bitboards import cells_of, mask_of
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.compiled.bits import hash_of
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.wide import (
    bitboard,
    count_cells,
    first_cell,
    load,
    packed,
    shift_down,
    shift_up,
    store,
    words_of,
)
from bulo_cgt.core.resources import in_order
from bulo_cgt.storage.certificate import require

_EXACT = -1  # in place of an option's value: the fact states the component's own
_STEPS_A_RUN = 1 << 24  # a step is a look at one move or one byte
_FAULTS = (
    "",
    "a fact is about counters that the region does not have",
    "the witness of a fact is no legal move",
    "the witness of a fact is not shown to leave its value",
    "a value lacks a witness for a smaller one",
    "an option is not shown to differ from the value of its component",
)
_SOUND, _STRAY, _ILLEGAL, _UNREACHED, _NO_WITNESS, _UNREFUTED = range(6)

_inner = kernel(_nrt=False)
_inlined = kernel(_nrt=False, forceinline=True)


Bits = int  # in a kernel, a bitboard of core/compiled/wide.py
Bitboards = NDArray[np.void]  # records, each of one bitboard


def _blank(count: int, words: int) -> Bitboards:
    return np.zeros(count, [("bits", bitboard(words))])


def _bitboards(values: Iterable[int], words: int) -> Bitboards:
    return packed(values, words).reshape(-1).view(_blank(0, words).dtype)


@_inlined
def _get(boards: Bitboards, index: int) -> Bits:
    return load(boards[index]["bits"])


@_inlined
def _put(boards: Bitboards, index: int, bits: Bits) -> None:
    store(boards[index]["bits"], bits)


class _Rules(NamedTuple):
    """The region in its first layout."""

    moves: Bitboards
    joins: Bitboards  # moves that connect whatever any move connects
    cells: Bitboards  # two bitboards: all the cells, and those that are moves by themselves
    neighbours: Bitboards  # for each cell, if the game is folded
    images: Bitboards  # by layout, then by the place of a byte in a bitboard, then by that byte
    layouts: int
    sliding: bool
    folded: bool
    squares: bool  # folding takes step 3 too


class _Table(NamedTuple):
    """The facts, and a hash table of them."""

    components: Bitboards
    held: Bitboards
    witnesses: Bitboards
    values: NDArray[np.int16]
    keys: Bitboards  # two for each fact: the images of its counters, and of the held ones
    slots: NDArray[np.int32]  # the numbers of facts, counting from 1


class _Scratch(NamedTuple):
    joins: Bitboards  # those within the component being checked
    unknown: Bitboards  # the keys of an option's components whose values are not known


class Facts:
    """For a region whose `moves` are given in the first of its `layouts`."""

    def __init__(
        self,
        moves: Sequence[int],
        layouts: Sequence[Sequence[int]],
        words: int,
        budget: Budget,
        *,
        sliding: bool,
        folded: bool,
        squares: bool,
    ) -> None:
        self._words, self._budget = words, budget
        self._images_bytes = len(layouts) * 256 * (8 * words) ** 2
        self._require(0)
        neighbours = [0] * (64 * words)
        for move in moves if folded else ():
            for cell in cells_of(move):
                neighbours[cell] |= move ^ (1 << cell)
        self._rules = _Rules(
            moves=_bitboards(moves, words),
            joins=_bitboards(_joins(moves, budget), words),
            cells=_bitboards([mask_of(layouts[0]), sum(move for move in moves if move.bit_count() == 1)], words),
            neighbours=_bitboards(neighbours, words),
            images=_images(layouts, words),
            layouts=len(layouts),
            sliding=sliding,
            folded=folded,
            squares=squares,
        )

    def check(
        self,
        components: NDArray[np.uint64],
        held: NDArray[np.uint64],
        witnesses: NDArray[np.uint64],
        values: NDArray[np.int16],
    ) -> None:
        """Take these facts, or raise `CertificateError`."""
        rules, budget, count = self._rules, self._budget, len(values)
        require(count < 1 << 30, "there are too many facts")
        self._require(count)
        dtype = rules.moves.dtype
        boards = [np.require(each, requirements="W").reshape(-1).view(dtype) for each in (components, held, witnesses)]
        slots = np.zeros(2 << count.bit_length(), np.int32)
        values = np.require(values, requirements="W")
        table = self._table = _Table(boards[0], boards[1], boards[2], values, _blank(2 * count, self._words), slots)

        # The work on an option, and the most that a fact can have, decide how many facts make one run of a kernel.
        option_steps = 3 * len(rules.joins) + 8 * self._words * rules.layouts
        run = max(1, _STEPS_A_RUN // (option_steps * max(1, len(rules.moves))))
        for start in range(0, count, 16 * run):
            budget.tick()
            _index(rules, table, start, min(count, start + 16 * run))

        def first_fault(start: int) -> int:
            return _check(rules, table, self._scratch(), start, min(count, start + run))

        for fault in in_order(first_fault, range(0, count, run), budget.threads if count > 16 * run else 1):
            require(fault == _SOUND, _FAULTS[fault])
            budget.tick(run / count)

    def value(self, bits: int) -> int | None:
        """Of any counters, in the first layout. None unless the values of their components are known."""
        value = _value(self._rules, self._table, self._scratch(), _bitboards([bits], self._words))
        return None if value < 0 else value

    def _scratch(self) -> _Scratch:
        return _Scratch(_blank(len(self._rules.joins), self._words), _blank(128 * self._words, self._words))

    def _require(self, facts: int) -> None:
        if (needed := self._images_bytes + facts * (40 * self._words + 18)) > 1 << 20:
            self._budget.require(needed, "checking the Grundy values")


def _joins(moves: Sequence[int], budget: Budget) -> list[int]:
    """Leaves out a move of three counters or more that is still a move without either of two. Those two connect it."""
    legal = set(moves)
    joins = []
    for move in budget.paced(moves):
        shorter = [cell for cell in cells_of(move) if move ^ (1 << cell) in legal]
        if move.bit_count() == 2 or (move.bit_count() > 2 and len(shorter) < 2):
            joins.append(move)
    return joins


def _images(layouts: Sequence[Sequence[int]], words: int) -> Bitboards:
    images = np.zeros((len(layouts), 8 * words, 256, words), np.uint64)
    for number, layout in enumerate(layouts):
        for bit, image in zip(layouts[0], layout, strict=True):
            with_bit = (np.arange(256) >> (bit % 8)) % 2 == 1
            images[number, bit // 8, with_bit, image // 64] |= np.uint64(1 << (image % 64))
    return images.reshape(-1).view(_blank(0, words).dtype)


@_inlined
def _next_move(rules: _Rules, counters: Bits, alone: Bits, start: int) -> tuple[Bits, Bits, int]:
    """One step of a walk over the legal moves: each held counter of `alone`, and then the listed moves from `start`.

    Returns the move, which is empty at the end, and the `alone` and `start` of the next step.
    """
    if alone:
        move = alone & -alone
        return move, alone ^ move, start
    for i in range(start, len(rules.moves)):
        move = _get(rules.moves, i)
        if not (move & ~counters):
            return move, alone, i + 1
    return counters ^ counters, alone, len(rules.moves)


# Keys.


@_inlined
def _image(rules: _Rules, layout: int, bits: Bits) -> Bits:
    image = bits ^ bits
    places = 8 * len(words_of(bits))
    for place in range(places):
        image |= _get(rules.images, 256 * (layout * places + place) + (words_of(shift_down(bits, 8 * place))[0] & 255))
    return image


@_inlined
def _slid(bits: Bits, down: int, up: int) -> Bits:
    return shift_up(shift_down(bits, down), up)


@_inlined
def _is_less(one: Bits, other: Bits) -> bool:
    """Any fixed order will do. In this one, the lesser lacks the lowest cell in which they differ."""
    different = one ^ other
    return bool(other & different & -different)


@_inner
def _key(rules: _Rules, counters: Bits, held: Bits) -> tuple[Bits, Bits, bool]:
    """The least image of some counters, with that of the held ones; and whether two layouts give it."""
    key, held_key, symmetric = counters, held, False
    for layout in range(rules.layouts):
        image = _image(rules, layout, counters)
        down = first_cell(image) if rules.sliding else 0
        image = shift_down(image, down)
        if layout == 0 or not _is_less(key, image):
            held_image = shift_down(_image(rules, layout, held), down)
            if layout == 0 or image ^ key or _is_less(held_image, held_key):
                key, held_key, symmetric = image, held_image, False
            elif held_image == held_key:
                symmetric = True
    return key, held_key, symmetric


@_inner
def _is_mirrored(rules: _Rules, counters: Bits, held: Bits) -> bool:
    """Whether some layout maps the component to itself, and pairs each move with one apart from it."""
    for layout in range(1, rules.layouts):
        image = _image(rules, layout, counters)
        down, up = (first_cell(image), first_cell(counters)) if rules.sliding else (0, 0)
        if _slid(image, down, up) == counters and _slid(_image(rules, layout, held), down, up) == held:
            move, alone, place = _next_move(rules, counters, held, 0)
            while move:
                reply = _slid(_image(rules, layout, move), down, up)
                if reply & move or _slid(_image(rules, layout, reply), down, up) ^ move:
                    break
                move, alone, place = _next_move(rules, counters, alone, place)
            else:
                return True
    return False


@_inner
def _slot(table: _Table, key: Bits, held_key: Bits, option: int) -> int:
    """Where the hash table has the fact that there is an `option` of this value, or the empty slot for that."""
    last = len(table.slots) - 1
    slot = (hash_of(words_of(key) + words_of(held_key)) + option) & last
    while table.slots[slot]:
        fact = table.slots[slot] - 1
        same = _get(table.keys, 2 * fact) == key and _get(table.keys, 2 * fact + 1) == held_key
        if same and option == (table.values[fact] if _get(table.witnesses, fact) else _EXACT):
            break
        slot = (slot + 1) & last
    return int(slot)


@kernel(_nrt=False)
def _index(rules: _Rules, table: _Table, start: int, stop: int) -> None:
    """Put facts in the hash table, unless they are about no counters. All are checked afterward."""
    for fact in range(start, stop):
        counters = _get(table.components, fact) & _get(rules.cells, 0)
        if counters:
            key, held_key, _ = _key(rules, counters, _get(table.held, fact))
            _put(table.keys, 2 * fact, key)
            _put(table.keys, 2 * fact + 1, held_key)
            option = table.values[fact] if _get(table.witnesses, fact) else _EXACT
            table.slots[_slot(table, key, held_key, option)] = fact + 1


# Values.


@_inlined
def _folded(rules: _Rules, counters: Bits, held: Bits) -> tuple[Bits, Bits]:
    """The three steps of nimbers.py."""
    rest = counters & ~held
    while rest:
        counter = rest & -rest
        around = _get(rules.neighbours, first_cell(counter)) & counters
        if count_cells(around) == 1:
            held |= around
        elif count_cells(around) == 2 and rules.squares:
            one = around & -around
            twins = _get(rules.neighbours, first_cell(one)) & _get(rules.neighbours, first_cell(around ^ one))
            twins &= counters & ~held & ~counter
            while twins:
                if (_get(rules.neighbours, first_cell(twins)) & counters) == around:
                    held |= around
                twins ^= twins & -twins
        rest &= ~counter & ~held
    kept = held
    rest = free = counters & ~held
    while rest:
        kept |= _get(rules.neighbours, first_cell(rest)) & free
        rest ^= rest & -rest
    return kept, held


@_inlined
def _list_joins(rules: _Rules, scratch: _Scratch, counters: Bits) -> int:
    count = 0
    for i in range(len(rules.joins)):
        _put(scratch.joins, count, _get(rules.joins, i))
        count += not (_get(rules.joins, i) & ~counters)
    return count


@_inlined
def _first_component(rules: _Rules, scratch: _Scratch, joins: int, counters: Bits) -> Bits:
    component = counters & -counters
    if rules.folded:  # every neighbour makes a move
        waiting = component
        while waiting:
            reached = _get(rules.neighbours, first_cell(waiting)) & counters & ~component
            waiting ^= (waiting & -waiting) ^ reached
            component |= reached
        return component
    while True:
        before = component
        for i in range(joins):
            join = _get(scratch.joins, i)
            component |= join if bool(join & component) & (not (join & ~counters)) else component
        if not (component ^ before) or not (component ^ counters):
            return component


@_inner
def _sum(rules: _Rules, table: _Table, scratch: _Scratch, joins: int, counters: Bits, held: Bits) -> tuple[int, int]:
    """The nim-sum of the components whose values are known, and how many others there are after twins cancel.

    The keys of those are left in `scratch.unknown`. The first `joins` of `scratch.joins` include all that fit.
    """
    if rules.folded:
        counters, held = _folded(rules, counters, held)
    total = unknown = 0
    while counters:
        component = _first_component(rules, scratch, joins, counters)
        counters ^= component
        if count_cells(component) == 1:
            total ^= count_cells(component & (held | _get(rules.cells, 1)))
            continue
        key, held_key, symmetric = _key(rules, component, component & held)
        fact = table.slots[_slot(table, key, held_key, _EXACT)] - 1
        if fact >= 0:
            total ^= table.values[fact]
        elif not (symmetric and _is_mirrored(rules, component, component & held)):
            at = 0
            while at < 2 * unknown and (_get(scratch.unknown, at) ^ key) | (_get(scratch.unknown, at + 1) ^ held_key):
                at += 2
            if at < 2 * unknown:  # its twin goes, and the last takes that place
                unknown -= 1
                key, held_key = _get(scratch.unknown, 2 * unknown), _get(scratch.unknown, 2 * unknown + 1)
            else:
                unknown += 1
            _put(scratch.unknown, at, key)
            _put(scratch.unknown, at + 1, held_key)
    return total, unknown


@kernel(_nrt=False)
def _value(rules: _Rules, table: _Table, scratch: _Scratch, position: Bitboards) -> int:
    """Or -1, if it is not known."""
    counters = _get(position, 0)
    total, unknown = _sum(rules, table, scratch, _list_joins(rules, scratch, counters), counters, counters ^ counters)
    return -1 if unknown else total


@kernel(_nrt=False)
def _check(rules: _Rules, table: _Table, scratch: _Scratch, start: int, stop: int) -> int:
    """The fault of the first of these facts that has one."""
    for fact in range(start, stop):
        counters, held, witness = _get(table.components, fact), _get(table.held, fact), _get(table.witnesses, fact)
        value = int(table.values[fact])
        if not counters or (counters & ~_get(rules.cells, 0)) | (held & ~counters) or (held and not rules.folded):
            return _STRAY
        joins = 0 if rules.folded else _list_joins(rules, scratch, counters)

        # 1. A witness is a move, and leaves the value.
        if witness:
            legal = count_cells(witness) == 1 and bool(witness & held)
            for i in range(len(rules.moves)):
                legal |= _get(rules.moves, i) == witness
            if not legal or witness & ~counters:
                return _ILLEGAL
            total, unknown = _sum(rules, table, scratch, joins, counters ^ witness, held & ~witness)
            if unknown or total != value:
                return _UNREACHED
            continue

        # 2. Each smaller value has a witness.
        for smaller in range(value):
            if not table.slots[_slot(table, _get(table.keys, 2 * fact), _get(table.keys, 2 * fact + 1), smaller)]:
                return _NO_WITNESS

        # 3. No option has the value.
        move, alone, place = _next_move(rules, counters, held, 0)
        while move:
            total, unknown = _sum(rules, table, scratch, joins, counters ^ move, held & ~move)
            if unknown == 1:
                slot = _slot(table, _get(scratch.unknown, 0), _get(scratch.unknown, 1), total ^ value)
                differs = table.slots[slot] != 0
            else:
                differs = unknown == 0 and total != value
            if not differs:
                return _UNREFUTED
            move, alone, place = _next_move(rules, counters, alone, place)
    return _SOUND
