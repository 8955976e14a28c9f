"""Wins by a move to a smaller position that some other method proves lost, such as a smaller full board."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from bulo_cgt.core.arguments import Argument, Sides, Step
from bulo_cgt.core.bitboards import cells_of, components, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question, Task
from bulo_cgt.core.outcome import Player
from bulo_cgt.core.scheduler import Scheduler
from bulo_cgt.errors import OutOfBudget, Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, write_claim
from bulo_cgt.takeaway.shared.pairings import PairingFinder

_MOST_TRIED = 6  # moves
_FEWEST_COUNTERS = 24  # a position with no more is left to the search


@dataclass
class _Progress:
    """How far the work on one position has come."""

    moves: list[int]  # those still to try
    scheduler: Scheduler[Position, Move] | None = None  # of what the first of them leaves
    failures: list[str] = field(default_factory=list)
    short_of_memory: bool = False


class Reduction(TakeawayMethod):
    """The moves tried are those that leave a pairing. They win in normal play, and nearly always in misère play too.

    What a move leaves is a task of its own, for all the other methods. So it gets its own symmetries and table.
    """

    name = "reduction"
    certifies = NATURAL_KINDS
    takes_turns, share = True, 16

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._progress: dict[Position, _Progress] = {}  # for the position last asked about

    def objection(self) -> str | None:
        if self.game.partizan or self.kind != "outcome" or not self.game.misere:
            return f"a reduction is for impartial misère games without scores, and this is {self.game}"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 3.0

    def run(self, question: Question[Position]) -> Finding[Move]:
        position = question.position
        if not self.forced and position.counters <= _FEWEST_COUNTERS:
            raise Undecided("the position is small enough to search")
        if position not in self._progress:
            moves = list(islice(_moves_to_pairings(position, self.budget), _MOST_TRIED))
            self._progress = {position: _Progress(moves)}
        progress = self._progress[position]
        while progress.moves:
            move = progress.moves[0]
            left, name = Position(self.game, int(position) ^ move), Move(self.game.board, move)
            if progress.scheduler is None:
                others = [method for method in self.task.methods if method is not Reduction]
                progress.scheduler = Scheduler(replace(self.task, root=left, methods=others, forced=None), self.budget)
            try:
                inner = progress.scheduler.find(Question(left, Player.LEFT, wants_move=self.task.certify))
            except Undecided as error:
                if self.budget.spent:
                    raise OutOfBudget(self.budget.time_is_up) from None
                progress.short_of_memory |= isinstance(error, OutOfBudget)
                progress.failures.append(f"the position after {name} is undecided")
            else:
                if inner.lower == LOSS:
                    claim, reason = Claim(WIN, move), f"The move {name} leaves a lost position. {inner.reason}"
                    certificate = inner.certificate and partial(_certificate, position, claim, inner)
                    return self.finding(claim, reason, certificate, partial(_argument, name, inner))
                progress.failures.append(f"after {name} the opponent wins")
            del progress.moves[0]
            progress.scheduler = None
        error_type = OutOfBudget if progress.short_of_memory else Undecided
        raise error_type("; ".join(progress.failures) or "no move leaves counters that pair off")

    @property
    def holds_memory(self) -> bool:
        return any(progress.scheduler is not None for progress in self._progress.values())


def _argument(move: Move, inner: Finding[Move], sides: Sides) -> Argument:
    """That of the method which decided what the move leaves."""
    own = None if inner.argument is None else inner.argument(sides.swapped)
    own = own or Argument((Step(inner.reason),), complete=False)
    return replace(
        own, steps=(Step(f"Playing {move} leaves a smaller position, which {sides.opponent} loses."), *own.steps)
    )


def _certificate(position: Position, claim: Claim, inner: Finding[Move]) -> Certificate:
    assert inner.certificate is not None
    lost = inner.certificate()
    evidence = {"method": lost.method, "evidence": lost.evidence}
    return Certificate(Reduction.name, write_claim(position, {Player.LEFT: claim}), evidence, lost.arrays, lost.version)


def _moves_to_pairings(position: Position, budget: Budget) -> Iterator[int]:
    """One of each set of symmetric moves. Those that leave the smallest components come first.

    A quick first test is that a pairing has an even number of moves of each size.
    """
    game, bits = position.game, int(position)
    masks = within(game.masks, bits)

    # Step 1. Index the masks. A set of masks is an integer, with bit n for mask n.
    through: dict[int, int] = defaultdict(int)  # by cell
    of_size: dict[int, int] = defaultdict(int)
    for number, mask in enumerate(masks):
        budget.tick()
        of_size[mask.bit_count()] |= 1 << number
        for cell in cells_of(mask):
            through[cell] |= 1 << number

    # Step 2. Keep the moves that pass the quick test, each with the sizes of the components that it leaves.
    ranked = []
    for move in game.legal_masks(bits):
        budget.tick()
        spoilt = 0
        for cell in cells_of(move):
            spoilt |= through[cell]
        if not any((same & ~spoilt).bit_count() % 2 for same in of_size.values()):
            ranked.append((sorted(map(int.bit_count, components(masks, bits ^ move)), reverse=True), move))

    # Step 3. Look for the pairings themselves.
    finder = PairingFinder(game, bits, budget)
    tried: set[int] = set()
    for _, move in sorted(ranked):
        budget.tick()
        if move not in tried and finder.pairing(bits ^ move) is not None:
            yield move
            tried |= finder.orbit(move)
