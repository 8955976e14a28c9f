"""The pairing lemma of normal play.

Suppose that the counters pair off, so that the partners of any move's counters make a legal reply to it. Then the
second player always has a reply, and so moves last. This is often called the Tweedledum and Tweedledee strategy. It
takes no search, so it serves boards of any size.
"""

from functools import partial

from bulo_cgt.core.arguments import Argument, Sides
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question, Task
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import after_move, copying, hides_cells, paired_moves_step, pairing_step
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, players, write_claim
from bulo_cgt.takeaway.shared.pairings import CellMap, PairingFinder, pairing_record

_PAIRED = "The counters pair off, and the second player answers each move by taking its partners."
_MOVE_TO_PAIRED = "A move leaves counters that pair off, after which each move is answered by taking its partners."


class Pairing(TakeawayMethod):
    name, teaches = "pairing", True
    certifies = (*NATURAL_KINDS, "grundy")
    takes_turns, share = True, 100

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._unpaired: set[int] = set()  # bitboards in which no pairing was found, so that a new turn skips them

    def objection(self) -> str | None:
        if not self.normal_play:
            return f"a pairing wins the last move, which decides normal play only, and this is {self.game}"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 1.0

    def run(self, question: Question[Position]) -> Finding[Move]:
        position = question.position
        if self.kind == "grundy":  # of which a pairing shows only that it is 0
            if (pairs := PairingFinder(self.game, int(position), self.budget).pairing(int(position))) is None:
                raise Undecided("no pairing was found in the position")
            decided = Claim(LOSS), pairs
            return Finding(0, 0, _PAIRED, certificate=partial(self._certificate, position, {question.mover: decided}))
        claim, pairs = self._decide(int(position), question.mover)
        if claim.move is not None:
            reason = _MOVE_TO_PAIRED
        else:
            reason = "The player to move has no move." if pairs is None else _PAIRED
        certificate = partial(self._certificate, position, {question.mover: (claim, pairs)})
        return self.finding(claim, reason, certificate, partial(_argument, position, question.mover, claim.move, pairs))

    def _decide(self, bits: int, side: Player) -> tuple[Claim, CellMap | None]:
        """With the pairing of the position, or of what the winning move leaves; or None if there is no move."""
        finder = PairingFinder(self.game, bits, self.budget)
        if (pairs := self._pairing(finder, bits)) is not None:
            return Claim(LOSS), pairs
        moves = self.game.legal_masks(bits, side)
        if not moves:
            return Claim(LOSS), None
        for move, pairs in finder.moves_on_axes(moves):  # these are quick to find
            return Claim(WIN, move), pairs
        for move in moves:
            self.budget.tick()
            if (pairs := self._pairing(finder, bits ^ move)) is not None:
                return Claim(WIN, move), pairs
        whose = f" of {side}'s" if self.game.partizan else ""
        raise Undecided(f"no pairing was found in the position, or after any move{whose}")

    def _pairing(self, finder: PairingFinder, bits: int) -> CellMap | None:
        pairs = None if bits in self._unpaired else finder.pairing(bits)
        if pairs is None:
            self._unpaired.add(bits)
        return pairs

    def _certificate(self, position: Position, decided: dict[Player, tuple[Claim, CellMap | None]]) -> Certificate:
        bits = int(position)
        claims, pairings = {}, {}
        for side in players(self.game):
            claims[side], pairs = decided.get(side) or self._decide(bits, side)
            if pairs is not None:
                pairings[bits ^ (claims[side].move or 0)] = pairs
        records = [pairing_record(paired, pairs) for paired, pairs in pairings.items()]
        claim = write_claim(position, claims)
        if self.kind == "grundy":
            return Certificate(self.name, claim | {"grundy": 0}, {"pairings": records}, version=3)
        return Certificate(self.name, claim, {"pairings": records})


def _argument(position: Position, mover: Player, move: int | None, pairs: CellMap | None, sides: Sides) -> Argument:
    if not pairs:  # no move is left
        return Argument(())
    paired, lead = after_move(position, move)
    loser, sides = (mover.opponent, sides.swapped) if move else (mover, sides)
    if hides_cells(paired):
        return Argument((paired_moves_step(paired, pairs, lead, loser, sides),))
    return Argument((pairing_step(paired, pairs, lead, copying(paired, *sides)),))
