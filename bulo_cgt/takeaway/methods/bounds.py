"""Bounds on the margin of a scoring game, which often meet.

Taking a longest move each time loses at most the bonus. Where the counters pair off, the second player copies each
move, and so wins exactly the bonus. docs/certificates.md has the arguments in full.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bulo_cgt.core.arguments import Argument, Fact, Sides, Step, capital
from bulo_cgt.core.bitboards import within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import NATURAL_KINDS, Finding, Question
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import after_move, pairing_step
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, without_moves, write_claim
from bulo_cgt.takeaway.shared.pairings import CellMap, PairingFinder, pairing_record


class Bounds(TakeawayMethod):
    name, teaches = "bounds", True
    certifies = NATURAL_KINDS
    share = 16

    def objection(self) -> str | None:
        if self.game.bonus is None:
            return f"bounds are for margins, and {self.game} keeps no score"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 0.1

    def run(self, question: Question[Position]) -> Finding[Move]:
        position = question.position
        assert self.game.bonus is not None
        if not self.game.legal_masks(int(position)):
            claim = without_moves(self.game)
            return self.finding(claim, "There is no move.", partial(self._certificate, position, claim, []))
        bounds = _Bounds(position, self.game.bonus, self.budget)
        try:
            bounds.tighten(question)
        except Undecided as error:
            raise error.noting(bounds=(bounds.best.value, bounds.upper)) from None
        if not question.is_settled(bounds.best.value, bounds.upper):
            raise Undecided("the bounds on the margin do not meet", bounds.best.value, bounds.upper)
        reason = (
            f"Copying moves, or taking the longest each time, secures the player to move a margin of at least "
            f"{bounds.best.value}, and lets the opponent keep it to at most {bounds.upper}."
        )
        certificate = partial(self._certificate, position, bounds.best, bounds.for_upper + bounds.for_lower)
        return replace(self.finding(bounds.best, reason, certificate, bounds.argument), upper=bounds.upper)

    def _certificate(self, position: Position, claim: Claim, pairings: list[dict[str, object]]) -> Certificate:
        return Certificate(self.name, write_claim(position, {Player.LEFT: claim}), {"pairings": pairings})


class _Ground(NamedTuple):
    """What a bound rests on."""

    bound: int  # before its parity is put right
    step: Callable[[Sides], Step]


class _Bounds:
    """The best first move found, which gives the lower bound, and the least upper bound. Each keeps its pairings."""

    def __init__(self, position: Position, bonus: int, budget: Budget) -> None:
        self._position, self._game = position, position.game
        self._bits = int(position)
        self._bonus = bonus
        self._budget = budget
        self._moves = self._game.legal_masks(self._bits)[::-1]  # longest first
        singles = sum(mask.bit_count() == 1 for mask in within(self._game.masks, self._bits))
        self._all_get_taken = singles == position.counters
        self.upper = self._rounded_down(self._moves[0].bit_count() + abs(bonus))
        self.best = Claim(self._rounded_up(self._greedy(self._moves[0])), self._moves[0])
        self._upper_ground = _Ground(self._moves[0].bit_count() + abs(bonus), self._why_longest)
        self._lower_ground = _Ground(self._greedy(self._moves[0]), self._why_greedy)
        self.for_upper: list[dict[str, object]] = []
        self.for_lower: list[dict[str, object]] = []

    def tighten(self, question: Question[Position]) -> None:
        for _ in self._improvements(PairingFinder(self._game, self._bits, self._budget)):
            if question.is_settled(self.best.value, self.upper):
                return
            self._budget.tick()

    def _improvements(self, finder: PairingFinder) -> Iterator[None]:
        """Tries one idea at each step, the cheap ones first."""
        bits, bonus = self._bits, self._bonus
        yield  # the bounds of the longest move may be enough
        if (pairs := finder.pairing(bits)) is not None:
            # The opponent copies every move, so the counters are shared evenly and the bonus is theirs.
            self._lower_the_upper(-bonus, pairs, partial(self._why_paired, pairs))
            yield
            spare = self._spare_counter()
            if spare is not None:  # the mirror replies still work without it, one counter short at worst
                self._raise_the_lower(spare, -abs(bonus), [], self._why_spare)
                yield
        else:
            # Copying may work until a move meets its own image, which costs at most that move and the bonus.
            for pairs, clash in finder.near_pairings():
                self._lower_the_upper(clash + abs(bonus), pairs, partial(self._why_nearly_paired, pairs, clash))
                yield
            # After a move that leaves a pairing, the player to move is the one who copies.
            for move, pairs in finder.moves_to_pairings(self._moves):
                why = partial(self._why_move_to_paired, pairs)
                self._raise_the_lower(move, move.bit_count() + bonus, [pairing_record(bits ^ move, pairs)], why)
                yield
        # Last, look one move ahead.
        for move in self._moves:
            if self._rounded_up(move.bit_count() - abs(bonus)) > self.best.value:
                self._raise_the_lower(move, self._greedy(move), [], self._why_greedy)
                yield

    def _lower_the_upper(self, upper: int, pairs: CellMap, why: Callable[[Sides], Step]) -> None:
        if (
            self._rounded_down(upper) < self.upper or upper == -self._bonus
        ):  # a true pairing also serves the lower bound
            if self._rounded_down(upper) <= self.upper:
                self._upper_ground = _Ground(upper, why)
            self.upper = min(self.upper, self._rounded_down(upper))
            self.for_upper = [pairing_record(self._bits, pairs)]

    def _raise_the_lower(
        self, move: int, lower: int, records: list[dict[str, object]], why: Callable[[Sides], Step]
    ) -> None:
        if self._rounded_up(lower) > self.best.value:
            self.best = Claim(self._rounded_up(lower), move)
            self.for_lower = records
            self._lower_ground = _Ground(lower, why)

    def _rounded_up(self, bound: int) -> int:
        return bound if self._is_possible(bound) else bound + 1

    def _rounded_down(self, bound: int) -> int:
        return bound if self._is_possible(bound) else bound - 1

    def _is_possible(self, margin: int) -> bool:
        """Where every counter gets taken, the margin has the parity of their number and the bonus."""
        return not self._all_get_taken or (margin + self._bits.bit_count() + self._bonus) % 2 == 0

    def _greedy(self, move: int) -> int:
        """What a move secures, given that the opponent then gains at most a longest move and the bonus."""
        left = self._bits ^ move
        longest = next((mask.bit_count() for mask in reversed(self._game.masks) if mask & left == mask), 0)
        return move.bit_count() - longest - abs(self._bonus)

    def _spare_counter(self) -> int | None:
        """A counter that may be taken first, and without which every longer move is still a move."""
        masks = set(within(self._game.masks, self._bits)) | {0}
        singles = (move for move in reversed(self._moves) if move.bit_count() == 1)
        return next((single for single in singles if all(mask & ~single in masks for mask in masks)), None)

    # The bounds, spelt out for a reader

    def argument(self, sides: Sides) -> Argument:
        steps = []
        for ground, relation, move in ((self._upper_ground, "<=", None), (self._lower_ground, ">=", self._best_move)):
            step = ground.step(sides)
            words = "at most" if move is None else "at least"
            text = f"{step.text} So {sides.mover}'s margin is {words} {ground.bound}."
            fact = Fact(self._position, "margin", ground.bound, Player.LEFT, move, relation)
            steps.append(replace(step, text=text, facts=(*step.facts, fact)))
        ending = f"The two bounds meet, so the margin is {self.upper}."
        if self._upper_ground.bound != self._lower_ground.bound:
            total = self._position.counters + self._bonus
            ending = (
                f"Every counter gets taken, so the two scores add up to {total}, and their difference is "
                f"{'odd' if total % 2 else 'even'}. That leaves only {self.upper}."
            )
        return Argument((*steps, Step(ending)))

    @property
    def _best_move(self) -> Move:
        assert self.best.move is not None
        return Move(self._game.board, self.best.move)

    @property
    def _swing(self) -> str:
        return f"the bonus for the last move changes the margin by {abs(self._bonus)}"

    def _keeping_up(self, player: str, other: str) -> str:
        """The longest move left can only get shorter."""
        return (
            f"By always taking a longest move, {player} takes at least as much on each turn as {other} can on the "
            f"next. Besides that, {self._swing}."
        )

    def _why_longest(self, sides: Sides) -> Step:
        first = f"{capital(sides.mover)} can take at most {self._moves[0].bit_count()} now."
        return Step(f"{first} {self._keeping_up(sides.opponent, sides.mover)}")

    def _why_greedy(self, sides: Sides) -> Step:
        move = self._best_move
        longest = len(move.cells) - abs(self._bonus) - self._greedy(int(move))
        first = f"Playing {move} takes {len(move.cells)}, and {sides.opponent} can then take at most {longest}."
        return Step(f"{first} {self._keeping_up(sides.mover, sides.opponent)}")

    def _copying(self, copier: str) -> str:
        return (
            f"The partners of any move's counters make a legal reply. By copying, {copier} takes just as many of these "
            f"counters as the other player, and moves last, which earns the bonus of {self._bonus}."
        )

    def _why_paired(self, pairs: CellMap, sides: Sides) -> Step:
        return pairing_step(self._position, pairs, "Here", self._copying(sides.opponent))

    def _why_move_to_paired(self, pairs: CellMap, sides: Sides) -> Step:
        move = self._best_move
        left, _ = after_move(self._position, int(move))
        if not pairs:
            return Step(
                f"Playing {move} takes {len(move.cells)}, and earns the bonus of {self._bonus} as the last move."
            )
        lead = f"Playing {move} takes {len(move.cells)}, and then"
        return pairing_step(left, pairs, lead, self._copying(sides.mover))

    def _why_nearly_paired(self, pairs: CellMap, clash: int, sides: Sides) -> Step:
        text = (
            f"Any other counter is its own partner. {capital(sides.opponent)} can copy each move by taking its "
            f"partners, until a move overlaps its own partners. Such a move takes at most {clash}. From then on "
            f"{sides.opponent} always takes a longest move, and so falls no further behind, but {self._swing}."
        )
        return pairing_step(self._position, pairs, "Here some of", text, "near pairing")

    def _why_spare(self, sides: Sides) -> Step:
        return Step(
            f"{capital(sides.mover)} can take the single counter {self._best_move}, and from then on copy each move, "
            f"leaving that counter out. This gives back at most that 1, and {self._swing}."
        )
