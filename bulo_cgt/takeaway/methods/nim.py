"""Positions that play as Nim, since each component of n counters is worth a heap of n.

That holds for a *row*, where any run may be taken, for a *ring*, where any arc may, and for a *pile*, where any
counters may. A move can leave one heap of any smaller size, and never leaves heaps whose nim-sum is n.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import combinations
from operator import xor
from typing import NamedTuple

from bulo_cgt.core.arguments import NIM_SUM, Argument, Fact, Sides, Step, capital, listing, nim_sum_in_words
from bulo_cgt.core.bitboards import cells_of, mask_of, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import counted
from bulo_cgt.core.methods import NATURAL_KINDS, WIN, Finding, Question
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import after_move, lettered
from bulo_cgt.takeaway.shared.method import (
    Claim,
    TakeawayMethod,
    write_claim,
)

_FORMS = {
    "row": "a row from which any run may be taken",
    "ring": "a ring from which any arc may be taken",
    "pile": "a pile from which any counters may be taken",
}


class Heap(NamedTuple):
    form: str  # "row", "ring" or "pile"
    cells: list[int]  # in their order along a row or a ring


class Nim(TakeawayMethod):
    """For a position that is a sum of heaps, or has a move to a lost one."""

    name, teaches = "nim", True
    certifies = NATURAL_KINDS

    def objection(self) -> str | None:
        if self.game.partizan or not (self.normal_play or self.misere_play):
            return f"the rule of Nim is for impartial games without scores, and this is {self.game}"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 0 if not self.task.certify and self._heaps_of_root is not None else 0.01

    def run(self, question: Question[Position]) -> Finding[Move]:
        position, bits = question.position, int(question.position)
        masks = within(self.game.masks, bits) if self._heaps_of_root is None else []
        heaps = heaps_of(masks) if self._heaps_of_root is None else self._heaps_of_root
        if heaps is not None:
            reason = f"Each component is worth a Nim heap of as many counters, so {self._rule} decides."
            certificate = partial(self._certificate, position, heaps)
            argument = partial(self._argument, position, heaps)
            return self.finding_from_losses(question, partial(self._is_lost, heaps), reason, certificate, argument)
        if self.kind != "outcome":
            raise Undecided("the position is no sum of rows from which any run may be taken")
        for move in _moves_to_heaps(masks, self.game.legal_masks(bits), self.budget):
            heaps = heaps_of(within(masks, bits ^ move))
            if heaps is not None and self._is_lost(heaps, bits ^ move, 0):
                claim, reason = Claim(WIN, move), f"A move leaves heaps that are lost by {self._rule}."
                certificate = partial(self._certificate, position, heaps, claim)
                return self.finding(claim, reason, certificate, partial(self._argument, position, heaps, claim))
        raise Undecided("the position is no sum of rows from which any run may be taken, and no move leaves a lost one")

    @cached_property
    def _heaps_of_root(self) -> list[Heap] | None:
        """They serve every position that follows, too."""
        return heaps_of(within(self.game.masks, int(self.root)))

    @property
    def _rule(self) -> str:
        return "the rule of misère Nim" if self.misere_play else "the rule of Nim"

    def _is_lost(self, heaps: list[Heap], bits: int, added: int) -> bool:
        """Bouton's rule, for what `bits` leaves of the heaps and one more heap of size `added`."""
        digits = f"{bits:0{self.game.cells}b}"[::-1]
        sizes = [added]
        for form, cells in heaps:
            runs = [len(run) for run in "".join([digits[cell] for cell in cells]).split("0")]
            if form == "ring" and len(runs) > 1:  # its first run and its last are one
                runs = [runs[0] + runs[-1], *runs[1:-1]]
            sizes += [sum(runs)] if form == "pile" else runs
        losing_sum = 1 if self.misere_play and max(sizes) <= 1 else 0
        return reduce(xor, sizes) == losing_sum

    def _argument(self, position: Position, heaps: list[Heap], claim: Claim, sides: Sides) -> Argument:
        lost, lead = after_move(position, claim.move)
        loser, winner = sides.swapped if claim.move else sides
        sizes = [component.counters for component in lost.components()]
        if not sizes:
            return Argument(())

        # Step 1. The heaps: before the move too, if there are heaps already.
        forms = " or ".join(dict.fromkeys(_FORMS[heap.form] for heap in heaps))
        premise = f"each component is {forms}, and so plays like a Nim heap of as many counters. That makes"
        if claim.move and heaps is self._heaps_of_root:
            steps = [_heaps_step(position, f"Here {premise}"), _heaps_step(lost, f"{lead} that becomes")]
        else:
            steps = [_heaps_step(lost, f"{lead} {premise}")]

        # Step 2. Bouton's rule.
        if self.misere_play and max(sizes) == 1:
            rule = f"Each move now takes one counter, and their number is odd. So {loser} takes the last, and loses."
        else:
            rule = (
                f"To find the nim-sum of the heaps, {NIM_SUM}. {nim_sum_in_words(sizes)}. Any move by {loser} makes it "
                f"differ from 0, and {winner} can always make it 0 again."
            )
            if self.misere_play:
                rule += (
                    f" {capital(winner)} does so until that would leave only heaps of 1, and then leaves an odd number "
                    "of those instead."
                )
        return Argument((*steps, Step(rule)))

    def _certificate(self, position: Position, heaps: list[Heap], claim: Claim) -> Certificate:
        evidence = {"heaps": [heap._asdict() for heap in heaps]}
        return Certificate(self.name, write_claim(position, {Player.LEFT: claim}), evidence)


def _heaps_step(position: Position, lead: str) -> Step:
    components = position.components()
    counts = sorted(Counter(component.counters for component in components).items(), reverse=True)
    heaps = listing(f"{counted(count, 'heap')} of {size}" for size, count in counts)
    facts = tuple(Fact(component, "heap", component.counters) for component in components)
    return Step(f"{lead} {heaps}.", figure=lettered(position, list(map(int, components))), facts=facts)


def heaps_of(masks: Sequence[int]) -> list[Heap] | None:
    """The heaps whose moves are exactly these masks, or None if there are no such heaps."""
    neighbours = _neighbours(masks)
    moves = set(masks)
    heaps = []
    moves_in_heaps = 0
    waiting = {mask.bit_length() - 1 for mask in masks if mask.bit_count() == 1}
    for first in sorted(waiting, key=lambda cell: (len(neighbours.get(cell, ())), cell)):  # rows start at an end
        if first not in waiting:
            continue
        waiting.remove(first)

        # Step 1. Guess the heap from the moves of two counters. Only in a pile has a counter three neighbours.
        near = neighbours.get(first, [])
        if len(near) > 2:
            if not waiting.issuperset(near):
                return None
            heap = Heap("pile", [first, *near])
            waiting.difference_update(near)
        else:
            cells = [first]
            while onward := waiting.intersection(neighbours.get(cells[-1], ())):
                cells.append(min(onward))
                waiting.remove(cells[-1])
            heap = Heap("ring" if len(near) == 2 and len(cells) > 2 else "row", cells)

        # Step 2. Each of its moves must be a move of the game.
        for move in _moves_of(heap):
            if move not in moves:
                return None
            moves_in_heaps += 1
        heaps.append(heap)

    # Step 3. The game must have no other move.
    return heaps if moves_in_heaps == len(moves) else None


def _moves_of(heap: Heap) -> Iterator[int]:
    """Each once."""
    form, cells = heap
    whole = mask_of(cells)
    if form == "pile":
        subset = whole
        while subset:
            yield subset
            subset = (subset - 1) & whole  # the next subset down
        return
    yield whole
    for first in range(len(cells)):
        onward = cells[first:] + cells[:first] if form == "ring" else cells[first:]
        move = 0
        for cell in onward:
            move |= 1 << cell
            if move != whole:
                yield move


def _neighbours(masks: Sequence[int]) -> dict[int, list[int]]:
    """For each cell, those with which it makes a move of two counters."""
    neighbours: dict[int, list[int]] = {}
    for one, other in (cells_of(mask) for mask in masks if mask.bit_count() == 2):
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    return neighbours


def _moves_to_heaps(masks: Sequence[int], legal: Sequence[int], budget: Budget) -> Iterator[int]:
    """The moves that might leave heaps: in a heap, two moves that overlap make a move together."""
    moves = set(masks)
    candidates = list(legal)[::-1]
    for cell, near in _neighbours(masks).items():
        budget.tick()
        if not candidates:
            return
        for ends in combinations(near, 2):
            corner = mask_of((cell, *ends))
            if corner not in moves:  # no heap has such a corner, so the move must take from it
                candidates = [move for move in candidates if move & corner]
    for move in candidates:
        budget.tick()
        yield move
