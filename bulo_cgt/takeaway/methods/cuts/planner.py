"""Bounds a value from below, by the best cut into parts that are looked up, cancel in pairs, or are played out.

Where no cut is good enough, the defender may first answer a few attacks one by one. A *round* is an attack and her
reply. A *goal* is a bound to be proved: she must win the position minus the goal, moving second.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bulo_cgt.core.bitboards import mask_of, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.errors import Undecided
from bulo_cgt.takeaway.methods.cuts.parts import (
    NO_BOUNDS,
    NONE,
    ZERO,
    Bounds,
    Census,
    Cut,
    Pairing,
    Part,
    Span,
    Strip,
    Ups,
    lay_out,
)
from bulo_cgt.takeaway.shared.pairings import Subgame

if TYPE_CHECKING:
    from bulo_cgt.takeaway.methods.cuts.ups import UpTable

NO_CUT = "no cut that decides the position was found"

_MOST_WAITING = 2  # parts whose negatives are still to come
_MOST_WITH_REPLIES = 80  # cells
_MOST_UPS = 8  # that replies are sought for, either way
_MOST_TRIED = 12  # replies that are followed for another round
_TABLE_BYTES = 8  # for each position of a table
_POSITION_BYTES = 200  # for each position whose bounds are kept
_MASKS_A_UNIT = 16  # laying out so many is a unit of work
_ENTRIES_A_UNIT = 2048  # and so is filling so many of a table


class Effort(NamedTuple):
    table: int  # the most cells in a part that is looked up
    rounds: int  # how many of the attacker's moves are answered one by one, before a cut must serve
    brief: bool = False  # whether only the most promising first move is tried
    search: int = 0  # if not 0, the search of sums is used instead, on a position of at most so many counters


_Best = list[tuple[int, Cut]]  # the most ups without a star and with one, and the cuts that give them
# The best cuts up to one slab, by the spans that they leave *waiting* for their negatives.
_States = dict[tuple[Span, ...], _Best]


class Planner:
    """Remembers what it has found for each subgame, which serves either player."""

    def __init__(self, budget: Budget, allowance: float = math.inf) -> None:
        """`allowance` limits the work, counted in positions cut, so that where it stops does not depend on timing."""
        self.budget = budget
        self.allowance = allowance
        self.effort = Effort(0, 0)
        self._tables: dict[Subgame, UpTable] = {}
        self._layouts: dict[tuple[Subgame, int], tuple[Strip, list[int]]] = {}
        self._plans: dict[tuple[Subgame, int, int], StripPlan] = {}
        self._negations: dict[tuple[Subgame, Subgame], Sequence[int] | None] = {}
        self._bytes = 0

    def plan(self, defences: Sequence[int], attacks: Sequence[int], bits: int) -> tuple[StripPlan, list[int]]:
        """For a region, with the region's cell for each of the strip's."""
        self.spend((len(defences) + len(attacks)) // _MASKS_A_UNIT)
        strip, cells = lay_out(defences, attacks, bits)
        return self._plan(strip), cells

    def own_strip(self, strip: Strip, span: Span, gone: int = 0) -> Part:
        """A span as a strip of its own: whole, or without some counters."""
        subgame, shift = strip.cut_out(span), strip.edges[span[0]]
        key = subgame, (strip.bits(span) & ~gone) >> shift
        if key not in self._layouts:
            self.spend(sum(map(len, subgame.lists)) // _MASKS_A_UNIT)
            self._layouts[key] = lay_out(subgame.lists[0], subgame.lists[1], key[1])
        inner, cells = self._layouts[key]
        cells = [shift + cell for cell in cells]
        plan = self._plan(inner)
        return Part(plan if gone else plan.improved(), cells, mask_of(cells))

    def table_part(self, strip: Strip, span: Span) -> Part:
        """A span whose bounds are looked up in a table."""
        around = strip.widened(span, self.effort.table)
        return Part(self.table(strip.cut_out(around)), strip.cells(around), strip.bits(span))

    def table(self, subgame: Subgame) -> UpTable:
        from bulo_cgt.takeaway.methods.cuts.ups import UpTable  # loads Numba

        if subgame not in self._tables:
            self.spend(1 + (1 << subgame.size) // _ENTRIES_A_UNIT, _TABLE_BYTES << subgame.size)
            self._tables[subgame] = UpTable(subgame, self.budget)
        return self._tables[subgame]

    def pair(self, strip: Strip, one: Span, other: Span) -> Part | None:
        """Two spans as one part of value 0, if each is the other's negative."""
        subgames = strip.cut_out(one), strip.cut_out(other).negative
        if subgames not in self._negations:
            self._negations[subgames] = subgames[0].isomorphism(subgames[1])
        if (images := self._negations[subgames]) is None:
            return None
        cells = [*strip.cells(one), *(strip.edges[other[0]] + image for image in images)]
        return Part(Pairing(), cells, mask_of(cells))

    def spend(self, work: int, size: int = 0) -> None:
        """Accounts for so many units of work and bytes of memory, or raises `Undecided`."""
        self.budget.tick()
        if work > self.allowance:
            raise Undecided(NO_CUT + ' soon. method="cuts" (--method cuts) looks harder')
        self.budget.require(self._bytes + size, "the search for cuts")
        self.allowance -= work
        self._bytes += size

    def forget(self) -> None:
        """The plans refer back to the planner, so without this their tables would wait for the garbage collector."""
        for remembered in (self._tables, self._layouts, self._plans):
            remembered.clear()

    def _plan(self, strip: Strip) -> StripPlan:
        if (key := (strip.subgame, self.effort.table, self.effort.rounds)) not in self._plans:
            self._plans[key] = StripPlan(self, strip)
        return self._plans[key]


class StripPlan:
    """The positions of one strip. Its cuts stay where they were as moves are made, so a few tables serve them all."""

    kind = "cuts"

    def __init__(self, planner: Planner, strip: Strip) -> None:
        self._planner = planner
        self.strip = strip
        self._table = planner.effort.table
        self._rounds = planner.effort.rounds if planner.effort.table < strip.subgame.size <= _MOST_WITH_REPLIES else 0
        self._defences = sorted(strip.defences, key=int.bit_count, reverse=True)
        self._attacks = sorted(strip.attacks, key=int.bit_count, reverse=True)
        self._parts = [list(self._parts_from(first)) for first in range(strip.slabs)]
        self._pairs: dict[tuple[Span, Span], Part | None] = {}
        self._without_line: dict[tuple[Span, int], Part] = {}
        self._bounds: dict[int, Bounds] = {}
        self._failed: dict[tuple[int, Ups], int] = {}  # the most rounds with which a goal was tried
        self._is_improved = False
        self.replies: dict[int, dict[Ups, list[int]]] = {}  # to each attack, and then to each option of the goal

    def bounds(self, bits: int) -> Bounds:
        if bits not in self._bounds:
            self._planner.spend(1, _POSITION_BYTES)
            (plain, _), (starred, _) = self.cuts(bits)
            self._bounds[bits] = plain, starred
        return self._bounds[bits]

    def improved(self) -> StripPlan:
        """With bounds on the whole strip that are as high as replies can make them."""
        full = self.strip.full
        if self._rounds and not self._is_improved:
            for star in (0, 1):
                ups = max(self.bounds(full)[star], -_MOST_UPS)
                while ups < _MOST_UPS and self.holds(full, Ups(ups + 1, star), self._rounds):
                    ups += 1
        self._is_improved = True
        return self

    def holds(self, bits: int, goal: Ups, rounds: int) -> bool:
        """Whether the position is shown to be at least the goal."""
        if goal.within(self.bounds(bits)):
            self._raise(bits, goal)
            return True
        if not self._rounds or self._failed.get((bits, goal), 0) >= rounds:
            return False
        if (moves := self._replies_to_all(bits, goal, rounds - 1)) is None:
            self._failed[bits, goal] = rounds
            return False
        self.replies.setdefault(bits, {})[goal] = moves
        self._raise(bits, goal)
        return True

    def answer(self, bits: int, goal: Ups, rounds: int) -> int | None:
        """A move of the defender's to a position that is at least the goal."""
        moves = within(self._defences, bits)
        for move in moves:
            if self.holds(bits ^ move, goal, 0):
                return _promote(self._defences, move)
        if not rounds:
            return None
        promising = sorted(moves, key=lambda move: -sum(self.bounds(bits ^ move)))[:_MOST_TRIED]
        return next((move for move in promising if self.holds(bits ^ move, goal, rounds)), None)

    def cuts(self, bits: int) -> _Best:
        """The best cuts of a position, by dynamic programming along the strip.

        `reached[n]` holds the best cuts of the first n slabs. Each is extended by every part that starts at slab n.
        """
        strip = self.strip
        reached: list[_States] = [{(): [(0, ()), (NONE, ())]}, *({} for _ in self._parts)]
        for first, parts in enumerate(self._parts):
            # Step 1. The parts that every position of this strip shares.
            for stop, part, whole in parts:
                here = bits & part.region
                if whole is None:
                    bounds = part.lemma.bounds(here >> part.cells[0])
                else:
                    bounds = whole if here == part.region else NO_BOUNDS
                for waiting, best in reached[first].items():
                    _extend(reached[stop], waiting, best, part, bounds)

            # Step 2. The wider parts that a move of the defender's has made simple.
            if self._rounds:
                for stop, part, bounds in self._parts_without_a_line(first, bits):
                    for waiting, best in reached[first].items():
                        _extend(reached[stop], waiting, best, part, bounds)

            # Step 3. While the strip is untouched, a span and its negative cancel.
            if bits == strip.full:
                self._cancel(first, reached)
        return reached[-1].get((), [(NONE, ()), (NONE, ())])

    def _replies_to_all(self, bits: int, goal: Ups, rounds: int) -> list[int] | None:
        """A reply to each attack in ascending order, and then to each move in the goal. None if one is missing.

        The goal is subtracted, so the defender has Right's moves in it. A reply of 0 stands for one of those.
        """
        replies = {}
        weaker = goal.right_options()
        for attack in within(self._attacks, bits):
            left = bits ^ attack
            reply = 0 if any(self.holds(left, other, 0) for other in weaker) else self.answer(left, goal, rounds)
            if reply is None:
                _promote(self._attacks, attack)
                return None
            replies[attack] = reply
        moves = [replies[attack] for attack in sorted(replies)]
        for option in goal.left_options():
            if (reply := self.answer(bits, option, rounds)) is None:
                return None
            moves.append(reply)
        return moves

    def _parts_without_a_line(self, first: int, bits: int) -> Iterator[tuple[int, Part, Bounds]]:
        """Where a whole line of the defender's is gone from a span, the span falls apart, and tables reach further."""
        strip = self.strip
        if first == strip.slabs - 1:
            return
        for line in strip.lines:
            if not line & strip.bits((first, first + 1)):
                continue
            for span in strip.spans_from(first):
                last_slab = strip.bits((span[1] - 1, span[1]))
                if bits & strip.bits(span) & line or not line & last_slab:
                    break
                if strip.size(span) > self._table:
                    if (span, line) not in self._without_line:
                        self._without_line[span, line] = self._planner.own_strip(strip, span, line)
                    part = self._without_line[span, line]
                    yield span[1], part, part.lemma.bounds(part.inward(bits))

    def _cancel(self, first: int, reached: list[_States]) -> None:
        """Pairs each span from this slab with a waiting negative, or lets it wait for one that is still to come."""
        strip = self.strip
        seen = set()  # of the cuts whose waiting spans look alike, only the best is extended
        for waiting, best in sorted(reached[first].items(), key=lambda item: -item[1][0][0]):
            if (state := tuple(sorted(strip.censuses[span] for span in waiting))) in seen:
                continue
            seen.add(state)
            self._planner.spend(1)
            for span in strip.spans_from(first):
                wanted = _negative(strip.censuses[span])
                for other in (other for other in waiting if strip.censuses[other] == wanted):
                    if (other, span) not in self._pairs:
                        self._pairs[other, span] = self._planner.pair(strip, other, span)
                    if pair := self._pairs[other, span]:
                        _extend(reached[span[1]], tuple(rest for rest in waiting if rest != other), best, pair, ZERO)
                if len(waiting) < _MOST_WAITING and strip.last_starts.get(wanted, -1) >= span[1]:
                    reached[span[1]][*waiting, span] = list(best)

    def _parts_from(self, first: int) -> Iterator[tuple[int, Part, Bounds | None]]:
        """Each with the slab after it, and its bounds if it serves only while it is untouched."""
        planner, strip = self._planner, self.strip
        for span in strip.spans_from(first):
            cells, _, attacks = strip.censuses[span]
            connected = not any(first < end < span[1] for end in strip.ends)
            if cells <= planner.effort.table:
                yield span[1], planner.table_part(strip, span), None
            elif not attacks:
                yield span[1], Part(Pairing(), (), 0), ZERO
            elif planner.effort.rounds and connected and cells <= _MOST_WITH_REPLIES and span != (0, strip.slabs):
                part = planner.own_strip(strip, span)
                yield span[1], part, part.lemma.bounds((1 << len(part.cells)) - 1)

    def _raise(self, bits: int, goal: Ups) -> None:
        """Notes that the position is at least the goal."""
        plain, starred = self._bounds[bits]
        if goal.star:
            starred = max(starred, goal.number)
        else:
            plain = max(plain, goal.number)
        self._bounds[bits] = plain, starred


def _extend(states: _States, waiting: tuple[Span, ...], best: _Best, part: Part, bounds: Bounds) -> None:
    """Adds a part to the best cuts so far, and keeps what improves on `states`. Ups add, and two stars cancel."""
    if (longer := states.get(waiting)) is None:
        longer = states[waiting] = [(NONE // 2, ()), (NONE // 2, ())]
    for star, (ups, cut) in enumerate(best):
        for extra, more in enumerate(bounds):
            if ups + more > longer[star ^ extra][0]:
                longer[star ^ extra] = ups + more, (*cut, (part, Ups(more, extra)))


def _negative(census: Census) -> Census:
    return census[0], census[2], census[1]


def _promote(moves: list[int], move: int) -> int:
    """The move-to-front heuristic: what served once is tried first the next time."""
    moves.remove(move)
    moves.insert(0, move)
    return move
