"""Checks that a claim follows from its evidence, and plays by that evidence.

The *value* of a position is what the player to move can force: the margin in a scoring game, and otherwise 1 for
a win and -1 for a loss. All evidence comes down to *ceilings*: proved upper bounds on values. A move that gains
g and leaves a position of ceiling c is worth at least g - c, so ceilings give lower bounds too.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Set

from bulo_cgt.answers.proof import Proof
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import brief, printable, whole_number
from bulo_cgt.core.outcome import Outcome, Player, PlayerLike, as_player, wins_moving_first
from bulo_cgt.core.pickles import pickled
from bulo_cgt.errors import CertificateError, InputError
from bulo_cgt.storage.certificate import Certificate, require
from bulo_cgt.takeaway.rules.definition import game_from_json
from bulo_cgt.takeaway.rules.position import Move, Position

_LONGEST_REASON = 500  # characters


class Evidence(ABC):
    """Its constructor checks every premise. It speaks of subsets of the position, and knows no opening rule."""

    steps: list[str]  # the argument, in sentences

    def __init__(self, certificate: Certificate, position: Position, budget: Budget) -> None:
        game = self.game = position.game
        self.sides = tuple(Player) if game.partizan else (Player.LEFT,)
        self.scoring = game.bonus is not None
        # The value for a player who has no move. In a scoring game the opponent has just earned the bonus.
        if game.bonus is not None:
            self.end_value = -game.bonus
        else:
            self.end_value = 1 if game.misere else -1

    @abstractmethod
    def ceiling(self, bits: int, side: Player) -> float:
        """The most that `side` can force by moving first; infinite where nothing is known."""

    def grundy(self, bits: int) -> int | None:
        """In impartial normal play, the Grundy value; None where the evidence does not give it."""
        return 0 if self.ceiling(bits, Player.LEFT) < 0 else None

    def candidates(self, bits: int, moves: list[int]) -> list[int]:
        """The legal moves that the strategy might choose."""
        return moves[::-1]

    def work_out(self, bits: int, side: Player) -> int | None:
        """For play, where the ceilings show no winning move: one that the evidence leaves to be found."""
        return None

    def gain(self, move: int) -> int:
        return move.bit_count() if self.scoring else 0

    def worth(self, bits: int, move: int, side: Player) -> float:
        """The least that `side` forces by this move."""
        return self.gain(move) - self.ceiling(bits ^ move, side.opponent)

    def reaches(self, bits: int, side: Player, goal: int) -> bool:
        """Whether `side`, moving after the opponent, is proved to force `goal`."""
        moves = self.game.legal_masks(bits, side)
        if not moves:
            return self.end_value >= goal
        return any(self.worth(bits, move, side) >= goal for move in self.candidates(bits, moves))


_Reader = Callable[[Certificate, Position, Budget], Evidence]


def check_claim(certificate: Certificate, read_evidence: _Reader, budget: Budget) -> Proof:
    """The names of cells come from the file, so every sentence that leaves here is made printable."""
    try:
        return _checked(certificate, read_evidence, budget)
    except (CertificateError, InputError) as error:
        raise CertificateError(printable(error, _LONGEST_REASON)) from None


def _checked(certificate: Certificate, read_evidence: _Reader, budget: Budget) -> Proof:
    # 1. Read the claim, which must make sense for its game.
    claim = certificate.claim
    game = game_from_json(claim["game"])
    position = game.position(int(claim["position"], 16))
    outcome = Outcome[claim["outcome"]]
    moves = {Player(side): int(move, 16) for side, move in claim["moves"].items()}
    margin = None if claim["margin"] is None else whole_number("the margin", claim["margin"])
    require((margin is None) == (game.bonus is None), "a margin is claimed for scoring games, and only for them")
    if margin is None:
        require(outcome.name in ("PNLR" if game.partizan else "PN"), f"{game} has no outcome {outcome}")
    else:
        fits = _outcome_of(margin)
        require(outcome is fits, f"a margin of {brief(margin)} is outcome {fits}, not {outcome}")

    # 2. Check the premises of the evidence.
    evidence = read_evidence(certificate, position, budget)
    require(set(moves) <= set(evidence.sides), "an impartial game has no move for Right")

    # 3. The evidence must give the claimed value, for each player who may move first.
    steps = []
    for side in evidence.sides:
        win_or_loss = 1 if wins_moving_first(outcome, side) else -1
        value = win_or_loss if margin is None else margin
        steps += _check_value(evidence, position, side, value, moves.get(side))

    # 4. A Grundy value of 0 is a loss, which is now proved. Any other takes more.
    grundy = None
    if "grundy" in claim:
        grundy = whole_number("the Grundy value", claim["grundy"], least=0)
        require(certificate.version >= 3, "a Grundy value is claimed only from version 3 on")
        require(not (game.partizan or game.misere or evidence.scoring), "Grundy values are for impartial normal play")
        require((grundy == 0) == (outcome is Outcome.P), f"a Grundy value of {brief(grundy)} is not outcome {outcome}")
        shown = grundy == 0 or grundy == _grundy(evidence, position)
        require(shown, f"the evidence does not show that the Grundy value is {brief(grundy)}")
        steps.append(f"The Grundy value is {grundy}.")
    return TakeAwayProof(certificate, position, outcome, margin, grundy, moves, evidence, steps)


def mex(values: Set[int | None]) -> int:
    """The least number that is not among the values."""
    return next(number for number in itertools.count() if number not in values)


def _grundy(evidence: Evidence, position: Position) -> int | None:
    """The evidence knows no opening rule. Under one, the value follows from those of all the options."""
    game, bits = position.game, int(position)
    if game.opening_masks is None or position != game.start:
        return evidence.grundy(bits)
    options = {evidence.grundy(bits ^ move) for move in game.opening_masks}
    return None if None in options else mex(options)


def _outcome_of(margin: int) -> Outcome:
    if margin == 0:
        return Outcome.D
    return Outcome.N if margin > 0 else Outcome.P


def _check_value(evidence: Evidence, position: Position, side: Player, value: int, move: int | None) -> list[str]:
    """The claimed move must reach the value and, unless that is a plain win, no move may exceed it."""
    game, bits = position.game, int(position)
    legal = game.legal_masks(bits, side)
    scoring = evidence.scoring
    who = str(side) if game.partizan else "the first player"
    needs_move = bool(legal) and (scoring or value > 0)
    require(needs_move == (move is not None), f"the claim {'lacks a' if needs_move else 'has a stray'} move for {who}")
    if not legal:
        require(value == (0 if scoring else evidence.end_value), f"{who} has no move, and the claim gets that wrong")
        return [f"There is no move for {who}."]
    steps = []
    if move is not None:
        require(move in legal, f"the first move for {who} is not legal")
        result = f"secures a margin of {brief(value)}" if scoring else f"wins for {who}"
        steps.append(f"{Move(game.board, move)} {result}.")
        require(evidence.worth(bits, move, side) >= value, f"the evidence does not show that {steps[-1][:-1]}")
    if scoring or value < 0:
        result = f"no move secures more than {brief(value)}" if scoring else f"every move loses for {who}"
        # An opening rule only takes moves away, so a ceiling holds under it too.
        shown = evidence.ceiling(bits, side) <= value or all(
            evidence.reaches(bits ^ first, side.opponent, evidence.gain(first) - value) for first in legal
        )
        require(shown, f"the evidence does not show that {result}")
        steps.append(f"{result[0].upper()}{result[1:]}.")
    return steps


@pickled
class TakeAwayProof(Proof):
    """A checked certificate. It plays the move that its evidence rates highest."""

    def __init__(
        self,
        certificate: Certificate,
        position: Position,
        outcome: Outcome,
        margin: int | None,
        grundy: int | None,
        moves: dict[Player, int],
        evidence: Evidence,
        steps: list[str],
    ) -> None:
        first = next((Move(position.game.board, moves[side]) for side in Player if side in moves), None)
        sentences = tuple(map(printable, (*evidence.steps, *steps)))
        super().__init__(certificate, position, outcome, move=first, margin=margin, grundy=grundy, steps=sentences)
        self._moves, self._evidence = moves, evidence

    def reply(self, position: object, *, player: PlayerLike = None) -> Move:
        game = self.game
        side = as_player(player, partizan=game.partizan)
        if not game.partizan:
            side = Player.LEFT
        here = game.position(position)
        if here.essential & ~int(self.position):
            raise InputError("that position cannot follow from the one that was proved")
        bits = int(here) & int(self.position)
        if not game.legal_masks(bits, side):
            raise InputError("the game is over: there is no legal move")
        move = self._choice(bits, side)
        if move is None and game.on_graph:
            move = self._choice_after_replaying(here, side)
        if move is None:
            raise InputError(
                "the proof has no winning move there: the position is lost for the player to move, "
                "or did not arise from the proof's own moves"
            )
        return Move(game.board, move)

    def _choice(self, bits: int, side: Player) -> int | None:
        evidence, moves = self._evidence, self.game.legal_masks(bits, side)
        if bits == int(self.position) and side in self._moves:
            return self._moves[side]
        candidates = evidence.candidates(bits, moves) if moves else []
        best = max(candidates, key=lambda move: evidence.worth(bits, move, side), default=None)
        if best is None or evidence.worth(bits, best, side) <= (-math.inf if evidence.scoring else 0):
            return evidence.work_out(bits, side)
        return best

    def _choice_after_replaying(self, here: Position, side: Player) -> int | None:
        """Evidence may depend on cells that no move can take, which a position given by its nodes lacks.

        So look for a play of the strategy that leads there. None of its moves can touch what is still in play.
        """
        game, root, live = self.game, int(self.position), here.essential
        opponent = side.opponent if game.partizan else side
        turns = [root, *(root ^ move for move in game.legal_masks(root & ~live, opponent))]
        seen = set()
        while turns:
            bits = turns.pop()
            if bits not in seen and (move := self._choice(bits, side)) is not None:
                seen.add(bits)
                if Position(game, bits) == here:
                    return move
                if not move & live:
                    turns += [bits ^ move ^ answer for answer in game.legal_masks((bits ^ move) & ~live, opponent)]
        return None
