"""From values to moves: what wins, what is best, and how the game goes on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from bulo_cgt.core.contract import M, P, Rules
from bulo_cgt.core.kinds import KINDS, KindName, Result
from bulo_cgt.core.outcome import Outcome, Player, PlayerLike
from bulo_cgt.errors import InputError, Undecided

if TYPE_CHECKING:  # a default lets users write a bare `Table`
    import typing_extensions

    V = typing_extensions.TypeVar("V", bound=Result, covariant=True, default=Outcome | int)
else:
    V = TypeVar("V", covariant=True)


class Rating(NamedTuple, Generic[M]):
    move: M
    verdict: str | None  # "wins", "draws" or "loses", for the mover; None where the values do not say
    value: Outcome | int  # of the position left; in a scoring game, the mover's margin
    merit: float  # higher is better


class Advice(NamedTuple, Generic[M]):
    """The computer's choice."""

    move: M
    verdict: str | None
    basis: str  # how it was found, as in "from exact values"
    perfect: bool  # proved to give away nothing that could be had


class Oracle(ABC, Generic[P, M, V]):
    """Knows one kind of value for some positions of a game, and for all that follow them: a table, or a search."""

    kind: KindName
    _method = "table"  # how its values are found, for reports

    @property
    @abstractmethod
    def _rules(self) -> Rules[P, M]: ...

    @abstractmethod
    def _values(self, positions: Sequence[P], mover: Player) -> list[V]:
        """`mover` matters to partizan remoteness only."""

    def lookup(self, position: object, *, player: PlayerLike = None) -> V:
        """The value of a position. Partizan remoteness needs `player`, and the remoteness of a draw is None."""
        rules = self._rules
        here = rules.position(position)
        return self._values([here], rules.mover(here, player, needed=KINDS[self.kind].needs_player(rules)))[0]

    def winning_moves(self, position: object, *, player: PlayerLike = None) -> list[M]:
        """The moves that win: none where the position is lost or drawn. In a scoring game, those of margin above 0."""
        return [move for move, merit in self._merits(*self._turn(position, player)).items() if merit > 0]

    def best_moves(self, position: object, *, player: PlayerLike = None) -> list[M]:
        """Every optimal move by this measure, also where the position is lost.

        Where positions repeat, only the fastest wins, which remoteness gives, are sure to make progress.
        """
        return self._best(*self._turn(position, player))

    def principal_line(self, position: object = None, *, player: PlayerLike = None) -> list[M]:
        """One game of best moves, from the start by default: to the end or, in a draw, until a position repeats."""
        rules, guide = self._rules, self._for_play()
        here, side = self._turn(rules.start if position is None else position, player)
        line: list[M] = []
        seen = set()
        while (here, side) not in seen and (moves := guide._best(here, side)):
            seen.add((here, side))
            side = side.opponent
            line.append(next((move for move in moves if (rules.after(here, move), side) in seen), moves[0]))
            here = rules.after(here, line[-1])
        return line

    @property
    def _guides_play(self) -> bool:
        return KINDS[self.kind].guides_play(self._rules)

    def _for_play(self) -> Oracle[P, M, Result]:
        """The values to play by. Where positions repeat, they must be remoteness."""
        return self

    def _prospects(self, positions: Sequence[P], mover: Player) -> list[float]:
        """What each position is worth to the mover. A search overrides this, to skip what ranking does not need."""
        kind, rules = KINDS[self.kind], self._rules
        return [kind.prospect(value, rules, mover) for value in self._values(positions, mover)]

    def _require_guide(self) -> None:
        rules = self._rules
        if not self._guides_play:
            theirs, right = ("normal", "misere_grundy") if rules.misere else ("misère", "grundy")
            raise InputError(
                f"{self.kind!r} values are for {theirs} play, and would suggest losing moves in {rules.name}. "
                f"Ask for 'outcome', 'remoteness' or {right!r}"
            )

    def _turn(self, position: object, player: PlayerLike) -> tuple[P, Player]:
        self._require_guide()
        rules = self._rules
        here = rules.position(position)
        return here, rules.mover(here, player, needed=rules.partizan)

    def _merits(self, here: P, side: Player) -> dict[M, float]:
        """Each legal move with its merit for the mover: higher is better, and above 0 wins."""
        rules = self._rules
        moves = rules.moves(here, side)
        prospects = self._prospects([rules.after(here, move) for move in moves], side.opponent)
        return {
            move: (rules.gain(here, move) if rules.scored else 0) - prospect
            for move, prospect in zip(moves, prospects, strict=True)
        }

    def _best(self, here: P, side: Player) -> list[M]:
        merits = self._merits(here, side)
        best = max(merits.values(), default=0)
        return [move for move, merit in merits.items() if merit == best]

    def _ratings(self, here: P, side: Player, lead: int = 0) -> list[Rating[M]]:
        """Each move with the value that it leaves. `lead` is how far the mover of a scoring game is already ahead."""
        rules = self._rules
        moves = rules.moves(here, side)
        values = self._values([rules.after(here, move) for move in moves], side.opponent)
        merits = self._for_play()._merits(here, side) if self._guides_play else {}
        ratings = []
        for move, value in zip(moves, values, strict=True):
            merit = merits.get(move, 0)
            standing = merit + lead * rules.scored
            verdict = "wins" if standing > 0 else "loses" if standing < 0 else "draws"
            shown = int(merit) if rules.scored else Outcome.D if value is None else value
            ratings.append(Rating(move, verdict if merits else None, shown, merit))
        return ratings

    def _findings(self, position: P) -> dict[str, object]:
        """A position's value, and its winning and best moves; in a partizan game, those of each player."""
        kind, rules = KINDS[self.kind], self._rules
        either: dict[str, Player | None] = {"": None}
        sides = {f"{side.value}_": side for side in Player} if rules.partizan else either
        viewpoints = sides if kind.needs_player(rules) else either
        found: dict[str, object] = {key + kind.name: self.lookup(position, player=p) for key, p in viewpoints.items()}
        values = " and ".join(map(str, found.values()))
        try:
            for key, side in sides.items() if self._guides_play else ():
                found[key + "winning_moves"] = self.winning_moves(position, player=side)
                if kind.graded:
                    found[key + "best_moves"] = self.best_moves(position, player=side)
        except Undecided as error:
            raise type(error)(f"its {kind.title} is {values}, but not all its moves are decided: {error}") from None
        return found
