"""The general search: alpha-beta on who wins, or on a margin. It takes any game of up to 256 counters."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question, Task, least_losing_heap
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import OutOfBudget
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.components import shape_of
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, players, under_opening_rule

if TYPE_CHECKING:
    from bulo_cgt.takeaway.methods.search.searcher import FirstMoves, Searcher

_COSTLY = 20_000  # nodes; a search this long repays a look for a shortcut
_REASON = "A search of the game tree finds a reply to every move of the opponent's."


class Search(TakeawayMethod):
    """All its answers share one transposition table. Its modules load Numba, so they are imported at its first turn."""

    name = "search"
    certifies = NATURAL_KINDS
    takes_turns = True
    share = 3

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._searcher: Searcher | None = None
        self._left_wins: dict[int, bool] = {}
        game = self._played = self.game  # a Grundy value of the other convention is searched under that one
        if self.kind in ("grundy", "misere_grundy") and game.misere != self.misere_play:
            self._played = Game(game.board, game.masks, misere=self.misere_play, opening=game.opening_masks)

    def objection(self) -> str | None:
        if self.kind == "remoteness":
            return "the search does not find remoteness"
        if self.normal_play and not self.game.partizan and not (self.task.certify or self.forced):
            return "the nimber search is quicker"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 0.75

    def run(self, question: Question[Position]) -> Finding[Move]:
        position = Position(self._played, int(question.position))
        with self._searching():
            if self.kind in ("grundy", "misere_grundy"):
                return Finding(*self._grundy(position, question.target), _REASON)
            if question.wants_move or under_opening_rule(position) or not position.components():
                return self._by_first_moves(position, question.mover)
            if self.kind == "margin":
                return Finding(*self._margin(position, question), _REASON)
            return self.finding(Claim(WIN if self._wins(position, question.mover) else LOSS), _REASON)

    @property
    def holds_memory(self) -> bool:
        return self._searcher is not None

    @property
    def nodes(self) -> int:
        """How many positions have had their options listed so far."""
        return 0 if self._searcher is None else self._searcher.nodes

    @property
    def searcher(self) -> Searcher:
        if self._searcher is None:
            self._searcher = self.new_searcher()
        return self._searcher

    def new_searcher(self) -> Searcher:
        from bulo_cgt.takeaway.methods.search.searcher import Searcher
        from bulo_cgt.takeaway.methods.search.states import States, live_cells

        root = Position(self._played, int(self.root))
        heap = self.kind in ("grundy", "misere_grundy")
        states = States(root, live_cells(root), self.budget, heap=heap, stored=self.task.store is not None)
        return Searcher(states, self.budget, self.task.store)

    @contextmanager
    def _searching(self) -> Iterator[None]:
        with self.searcher.saving():
            try:
                yield
            except OutOfBudget as error:
                raise error.noting(f"The search opened {self.nodes:,} nodes") from None

    def _first_moves(self, position: Position, side: Player) -> FirstMoves:
        from bulo_cgt.takeaway.methods.search.searcher import FirstMoves

        return FirstMoves(self.searcher, position, side)

    def _by_first_moves(self, position: Position, side: Player) -> Finding[Move]:
        decided = self._first_moves(position, side)
        return self.finding(decided.claim, _REASON, partial(self._certificate, position, {side: decided}))

    def _certificate(self, position: Position, decided: dict[Player, FirstMoves]) -> Certificate:
        from bulo_cgt.takeaway.methods.search.certificate import strategy_certificate

        with self._searching():
            both = {side: decided.get(side) or self._first_moves(position, side) for side in players(self.game)}
            return strategy_certificate(self.name, position, self.searcher, both)

    def _wins(self, position: Position, side: Player) -> bool:
        bits = int(position)
        if side is Player.RIGHT and bits in self._left_wins and self.nodes >= _COSTLY and self._is_own_negative(bits):
            return self._left_wins[bits]
        wins = self.searcher.reaches(self.searcher.states.of([bits], side)[0], WIN)
        if side is Player.LEFT and self.game.partizan:
            self._left_wins[bits] = wins
        return wins

    def _is_own_negative(self, bits: int) -> bool:
        """Then both sides fare alike moving first, as on a square board."""
        return not self.game.misere and shape_of(self.game, bits) == shape_of(self.game.negative(), bits)

    def _margin(self, position: Position, question: Question[Position]) -> tuple[int, int]:
        """Each search has a null window, and moves one of the bounds. Without a target, the first asks who wins."""
        state = self.searcher.states.of([int(position)], Player.LEFT)[0]
        while not question.is_settled(lower := int(state["lower"]), upper := int(state["upper"])):
            goal = min(max(lower + 1, 1), upper) if question.target is None else question.target
            try:
                self.searcher.reaches(state, goal)
            except OutOfBudget as error:
                raise error.noting(bounds=(lower, upper)) from None
        return lower, upper

    def _grundy(self, position: Position, target: int | None) -> tuple[float, float]:
        bits, searcher = int(position), self.searcher
        if under_opening_rule(position):
            options = [Position(self._played, bits ^ move) for move in self._played.legal_masks(bits)]
            values = {self._grundy(option, None)[0] for option in options}
            value = next(value for value in count() if value not in values)
            return value, value

        def is_lost_with(heap: int) -> bool:
            return not searcher.reaches(searcher.states.of([bits], Player.LEFT, heap=heap)[0], WIN)

        return least_losing_heap(is_lost_with, target)
