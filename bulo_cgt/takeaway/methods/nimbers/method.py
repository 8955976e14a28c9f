"""Normal-play Grundy values, which add over components (Sprague and Grundy). No other kind of value does.

A *region* is a component of the task's root. Every later position has its components within the regions, so each region
gets one solver: a row's Grundy sequence, a table, or the nimber search. Only the last loads the search's kernels.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial, reduce
from itertools import count
from operator import xor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bulo_cgt.core.bitboards import cells_of, components, extract, mask_of, permute, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question, Task
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import OutOfBudget, TooLargeError
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.methods.nimbers.closure import closed_layouts
from bulo_cgt.takeaway.methods.nimbers.evidence import Regions
from bulo_cgt.takeaway.methods.nimbers.layouts import MOST_BITS, lay_out
from bulo_cgt.takeaway.methods.nimbers.rows import as_row
from bulo_cgt.takeaway.rules.components import Pose, component_shape, poses
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, write_claim
from bulo_cgt.takeaway.shared.pairings import PairingFinder
from bulo_cgt.takeaway.tables.cost import QUICK_SECONDS, table_seconds, unfolded_bytes
from bulo_cgt.takeaway.tables.solving import grundy_table, grundy_table_is_begun

if TYPE_CHECKING:
    from bulo_cgt.takeaway.methods.nimbers.search import Search

_OPTIONS_A_SECOND = 1 << 21  # that a search lists where a table is its rival, roughly
_SEARCH_SHARE = 0.5  # of a table's time, after which the search gives way
_REASON = (
    "The Grundy value of a position is the nim-sum of those of its components, and it is lost just where that is 0."
)


class RegionSolver:
    """Knows every subset of some cells, numbered from 0. Nothing long is done before it is asked for.

    A search is weak where values are large, and that cannot be told beforehand. So where a table would fit, the search
    gets a share of the table's time, and then gives way. But a table leaves no evidence, so none is made for `proving`.
    """

    def __init__(
        self, cells: int, masks: tuple[int, ...], poses: Iterable[Pose], budget: Budget, *, proving: bool
    ) -> None:
        self._proving = proving
        self._cells = cells
        self._masks = masks
        self._poses = poses
        self._budget = budget
        self._table_bytes = unfolded_bytes(cells, "grundy")
        self._table_seconds = table_seconds(self._table_bytes, "grundy")
        self._table_refused = proving
        self.row = as_row(cells, masks, budget)
        self._lookup: Callable[[int], int] | None = self.row.grundy if self.row else None
        self.search: Search | None = None

    @property
    def quick(self) -> bool:
        """Whether every value comes without a search."""
        return self._lookup is not None or (self._table_seconds <= QUICK_SECONDS and not self._proving)

    def grundy(self, bits: int) -> int:
        """The value of any subset of a `quick` region."""
        return (self._lookup or self._tabulate())(bits)

    def ask(self, component: int, wanted: int | None, memory: int, store: Path | None) -> int:
        """A component's value; or -1, if that is only found not to be `wanted`."""
        value = self._by_search(lambda search, most_work: search.ask(component, wanted, most_work), memory, store)
        return self.grundy(component) if value is None else value

    def move_to(self, bits: int, value: int, memory: int, store: Path | None) -> int:
        """A move to an option of this value. It may be 0, for none, only if the value of `bits` is no greater."""
        move = self._by_search(lambda search, most_work: search.move_to(bits, value, most_work), memory, store)
        if move is not None:
            return move
        for mask in reversed(within(self._masks, bits)):
            self._budget.tick()
            if self.grundy(bits ^ mask) == value:
                return mask
        return 0

    def _by_search(self, ask: Callable[[Search, float], int | None], memory: int, store: Path | None) -> int | None:
        """The search's answer, or None where the region is `quick` or has now become so."""
        undecided = not (self.quick or self.search or self._proving)
        if undecided and grundy_table_is_begun(self._cells, self._masks, store):
            self._try_table(store)
        while not self.quick:
            search = self.started_search(memory, store)
            most_work = math.inf
            if self._table_bytes <= memory and not self._table_refused:
                most_work = _SEARCH_SHARE * self._table_seconds * _OPTIONS_A_SECOND
            if (answer := ask(search, most_work)) is not None:
                return answer
            self._try_table(store)
        return None

    def _try_table(self, store: Path | None) -> None:
        try:
            self._tabulate(store)
        except TooLargeError:
            if self._budget.spent:
                raise
            self._table_refused = True

    def _tabulate(self, store: Path | None = None) -> Callable[[int], int]:
        self._lookup = grundy_table(self._cells, self._masks, self._budget, store)
        return self._lookup

    def started_search(self, memory: int, store: Path | None) -> Search:
        if self.search is not None:
            return self.search
        if self._cells > MOST_BITS:
            raise TooLargeError(
                f"a component of {self._cells:,} counters is too large to search: the most is {MOST_BITS}, except in "
                "a row or a ring. Try prove(position), which may find a pairing"
            )
        from bulo_cgt.takeaway.methods.nimbers.geometry import joining_moves
        from bulo_cgt.takeaway.methods.nimbers.search import Search

        self._poses = list(self._poses)
        layouts = lay_out(self._cells, self._masks, self._poses, self._budget.paced, interleave=not self._proving)
        if self._proving:
            layouts = closed_layouts(layouts, joining_moves(self._masks, self._budget.paced))
            memory //= 2  # the rest is for the certificate
        self.search = Search(self._masks, layouts, self._budget, memory, store, tabulates=not self._proving)
        return self.search


class _Region(NamedTuple):
    bits: int
    masks: list[int]
    solver: RegionSolver  # shared with every region that has the same moves


class _Summand(NamedTuple):
    """One component in a region that needs a search, or all that is left of a quick region."""

    bits: int
    region: _Region

    @property
    def local_bits(self) -> int:
        """In the solver's numbering."""
        return extract(self.bits, self.region.bits)


class Nimbers(TakeawayMethod):
    name = "nimbers"
    certifies = (*NATURAL_KINDS, "grundy")
    takes_turns = True
    share = 3

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._looked_up: dict[int, int] = {}  # the values of summands in quick regions, by their counters

    def objection(self) -> str | None:
        if self.game.partizan or not self.normal_play:
            return f"Grundy values are for impartial games in normal play, and this is {self.game}"
        return None

    def cost(self, question: Question[Position]) -> float:
        if self._searched:
            return 0.75
        return 0.1 if self.task.certify else 0  # a lemma's proof is shorter

    def run(self, question: Question[Position]) -> Finding[Move]:
        bits = int(question.position)
        exact = self.kind == "grundy" and question.target != 1
        move = None
        with self._working():
            value = self._value(bits, exact=exact, alone=True)
            if value and question.wants_move:
                move = Move(self.game.board, self._winning_move(bits))
        lower: float
        upper: float
        if self.kind == "outcome":
            lower = upper = WIN if value else LOSS
        elif exact or value == 0:
            lower = upper = value
        else:
            lower, upper = 1, math.inf
        certificate = None
        if self.task.certify:
            certificate = partial(self._certificate, value, None if move is None else int(move))
        method = "nimber search" if self._searched else "components"
        return Finding(lower, upper, _REASON, move, certificate, method=method)

    def _certificate(self, value: int, move: int | None) -> Certificate:
        """For the root. Unless Grundy values are asked for, `value` need only say whether it is 0."""
        regions = Regions()
        with self._working():
            goals = self._goals(move)

            # 1. Two regions of one shape cancel, if no goal has a move made in either.
            whole = [r.bits for r in self._regions if not r.solver.quick and all(not r.bits & ~goal for goal in goals)]
            partners = PairingFinder(self.game, int(self.root), self.budget).twins(whole)[0] if whole[1:] else {}
            if partners:
                regions.add_paired(partners)
            paired = mask_of([*partners, *partners.values()])

            # 2. The checker works out rows by itself, and needs facts for the rest.
            for bits, _, solver in self._regions:
                if solver.row:
                    regions.add_row(bits, solver.row)
                elif not bits & paired:
                    regions.add_listed(bits, solver.started_search(self._memory_each, self.task.store), goals)
        claim = write_claim(self.root, {Player.LEFT: Claim(WIN if value else LOSS, move)})
        if self.kind == "grundy":
            claim["grundy"] = value
        return Certificate(self.name, claim, {"regions": regions.records}, regions.arrays, version=3)

    def _goals(self, move: int | None) -> list[int]:
        """The positions whose exact values prove the claim. `move` wins the root, if any does."""
        bits = int(self.root)
        goals = [] if move is None else [bits ^ move]
        if move is not None and self.kind != "grundy":
            return goals
        if not self._is_opening(bits):
            return [bits, *goals]
        options = [bits ^ mask for mask in self.game.legal_masks(bits)]
        return options if self.kind == "grundy" else [option ^ self._winning_move(option) for option in options]

    @property
    def holds_memory(self) -> bool:
        return self.nodes > 0

    @property
    def nodes(self) -> int:
        """How many components have been searched so far."""
        return sum(solver.search.nodes for solver in vars(self).get("_searched", ()) if solver.search)

    @cached_property
    def _regions(self) -> list[_Region]:
        return list(_regions(self.root, self.budget, proving=self.task.certify))

    @cached_property
    def _searched(self) -> set[RegionSolver]:
        """The solvers of the regions that are neither a row, a ring nor small."""
        return {region.solver for region in self._regions if not region.solver.quick}

    @property
    def _memory_each(self) -> int:
        return self.budget.memory // max(1, len(self._searched))

    def _value(self, bits: int, *, exact: bool, alone: bool) -> int:
        """A Grundy value. Unless it must be exact, one that is not 0 may be given as any other.

        `alone` says that this is the position asked about, so that an error may name its values.
        """
        if self._is_opening(bits):
            options = (self._value(bits ^ mask, exact=exact, alone=False) for mask in self.game.legal_masks(bits))
            if not exact:
                return 1 if 0 in options else 0
            reached = set(options)
            return next(value for value in count() if value not in reached)
        total = 0
        summands = self._summands(bits)
        for summand in summands:
            is_last = summand is summands[-1]  # the hardest, of which it may be enough to ask one question
            try:
                total ^= self._ask(summand, total if is_last and not exact else None)
            except OutOfBudget as error:
                raise _with_findings(error, summand, total if is_last and alone else None) from None
        return total

    def _winning_move(self, bits: int) -> int:
        """For a position whose value has just been found not to be 0. The solvers still know why."""
        if self._is_opening(bits):
            masks = self.game.legal_masks(bits)
            return next(mask for mask in masks if self._value(bits ^ mask, exact=False, alone=False) == 0)
        summands = self._summands(bits)
        *easier, hardest = summands
        values = [self._ask(summand, None) for summand in easier]
        rest = reduce(xor, values, 0)

        # 1. If the hardest summand is only known to differ from the rest, an option that equals the rest may show it.
        if self._ask(hardest, rest) < 0 and (move := self._move_to(hardest, rest)):
            return move

        # 2. All the values are known. As in Nim, some summand can be lowered to the nim-sum of the others (Bouton).
        values.append(self._ask(hardest, None))
        total = rest ^ values[-1]
        for summand, value in zip(summands, values, strict=True):
            if (value ^ total) < value and (move := self._move_to(summand, value ^ total)):
                return move
        raise AssertionError("a position of nonzero value has an option of value 0")

    def _is_opening(self, bits: int) -> bool:
        """Under an opening rule, the full board is no sum of its components."""
        return self.game.opening_masks is not None and bits.bit_count() == self.game.cells

    def _summands(self, bits: int) -> list[_Summand]:
        """The quick ones, and then the others, smallest first. Two of one shape add up to 0, and are left out."""
        quick, hard = [], []
        for region in self._regions:
            counters = bits & region.bits
            if not region.solver.quick:
                hard += [_Summand(component, region) for component in components(region.masks, counters)]
            elif counters:
                quick.append(_Summand(counters, region))
        sizes = Counter(summand.bits.bit_count() for summand in hard)
        unpaired: dict[object, _Summand] = {}
        for summand in sorted(hard, key=lambda summand: summand.bits.bit_count()):
            may_have_twin = sizes[summand.bits.bit_count()] > 1
            shape = component_shape(self.game, summand.bits) if may_have_twin else summand.bits
            if unpaired.pop(shape, None) is None:
                unpaired[shape] = summand
        return [*quick, *unpaired.values()]

    def _ask(self, summand: _Summand, wanted: int | None) -> int:
        """A summand's value; or -1, if that is only found not to be `wanted`."""
        solver = summand.region.solver
        if not solver.quick:
            return solver.ask(summand.local_bits, wanted, self._memory_each, self.task.store)
        if summand.bits not in self._looked_up:
            self._looked_up[summand.bits] = solver.grundy(summand.local_bits)
        return self._looked_up[summand.bits]

    def _move_to(self, summand: _Summand, value: int) -> int:
        move = summand.region.solver.move_to(summand.local_bits, value, self._memory_each, self.task.store)
        return permute(move, cells_of(summand.region.bits))

    @contextmanager
    def _working(self) -> Iterator[None]:
        with ExitStack() as searches:
            try:
                yield
            finally:  # only now is it known which searches began
                for solver in self._searched:
                    if solver.search:
                        searches.enter_context(solver.search.saving())


def _regions(position: Position, budget: Budget, *, proving: bool) -> Iterator[_Region]:
    game = position.game
    legal = within(game.masks, int(position))
    regions = components(legal, int(position))
    region_at = {cell: index for index, region in enumerate(regions) for cell in cells_of(region)}
    masks_in = defaultdict(list)
    for mask in legal:
        masks_in[region_at[mask.bit_length() - 1]].append(mask)
    solvers: dict[tuple[int, ...], RegionSolver] = {}
    for index, region in enumerate(regions):
        masks = tuple(extract(mask, region) for mask in budget.paced(masks_in[index]))
        if masks not in solvers:
            solvers[masks] = RegionSolver(region.bit_count(), masks, poses(game, region), budget, proving=proving)
        yield _Region(region, masks_in[index], solvers[masks])


def _with_findings(error: OutOfBudget, summand: _Summand, rest: int | None) -> OutOfBudget:
    """`rest` is the value of the rest of the one position asked about, if that is known."""
    solver = summand.region.solver
    if solver.quick:
        return error
    ruled_out = solver.search.ruled_out if solver.search else []
    whose = "the position" if rest is not None else f"a component of {summand.bits.bit_count()} counters"
    values = ", ".join(map(str, sorted(value ^ (rest or 0) for value in ruled_out)))
    return error.noting(f"Grundy values ruled out for {whose}: {values or 'none yet'}")
