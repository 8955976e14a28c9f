"""Take-away games, as the verbs see them."""

from __future__ import annotations

import random
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import brief, counted
from bulo_cgt.core.kinds import KindName, Result
from bulo_cgt.core.match import BaseMatch
from bulo_cgt.core.methods import Finding
from bulo_cgt.core.oracle import Advice, Oracle
from bulo_cgt.core.outcome import Outcome, Player, PlayerLike
from bulo_cgt.errors import InputTypeError
from bulo_cgt.family import Family, NamedComponent
from bulo_cgt.takeaway import explaining, method_list
from bulo_cgt.takeaway.guessing import sensible_move
from bulo_cgt.takeaway.pictures.charts import smallest_first
from bulo_cgt.takeaway.pictures.controls import TakeawayControls
from bulo_cgt.takeaway.pictures.graph_controls import GraphControls
from bulo_cgt.takeaway.pictures.page import page_data
from bulo_cgt.takeaway.rules.contract import TakeawayRules
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.graph_board import GraphBoard
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import move_in_words
from bulo_cgt.takeaway.shared.table_choice import open_whole_table, whole_table
from bulo_cgt.takeaway.tables.entries import StoredEntries
from bulo_cgt.takeaway.tables.graph_table import GraphTable
from bulo_cgt.takeaway.tables.remembered import remembered_table
from bulo_cgt.takeaway.tables.table import Table

if TYPE_CHECKING:
    from bulo_cgt.answers.proof import Proof
    from bulo_cgt.answers.table_check import TableCheck
    from bulo_cgt.storage.certificate import Certificate
    from bulo_cgt.storage.store import Store


class Takeaway(Family[Position, Move]):
    games, positions = (Game,), (Position,)
    methods = tuple(method.name for method in method_list.METHODS if method.certifies)

    def rules(self, subject: object) -> TakeawayRules:
        return TakeawayRules(subject.game if isinstance(subject, Position) else cast(Game, subject))

    def oracle(
        self, position: Position, kind: KindName, budget: Budget, store: Path | None = None
    ) -> Oracle[Position, Move, Result]:
        return method_list.PositionOracle(position, kind, budget, store)

    def remembered(self, position: Position, kind: KindName, budget: Budget) -> Oracle[Position, Move, Result] | None:
        return remembered_table(position, kind, budget)

    def oracles(
        self, positions: Sequence[Position], kind: KindName, budget: Budget
    ) -> Iterator[Oracle[Position, Move, Result]]:
        return method_list.shared_oracles(positions, kind, budget)

    def quick_oracle(self, position: Position, budget: Budget, *, hurry: bool) -> Oracle[Position, Move, Result] | None:
        return method_list.quick_oracle(position, budget, hurry=hurry)

    def solve(
        self, subject: object, kind: KindName, budget: Budget, store: Path | None, client: object
    ) -> Table[Result] | GraphTable[Result]:
        if not isinstance(subject, Game):
            raise InputTypeError(
                f"solve takes a take-away game, such as bulo(4, 4), not {brief(subject)}. For a position, use evaluate"
            )
        return whole_table(subject, kind, budget, store, client)

    def open(self, store: Store) -> Table[Result] | GraphTable[Result] | None:
        return open_whole_table(store)

    def check_table(self, table: object, samples: int | None, budget: Budget) -> TableCheck:
        from bulo_cgt.takeaway.checker.graph_entries import check_graph_table
        from bulo_cgt.takeaway.checker.table_entries import check_table

        if isinstance(table, GraphTable):
            return check_graph_table(table, samples, budget)
        whole = cast(Table, table)
        store = whole.entries.store if isinstance(whole.entries, StoredEntries) else None
        return check_table(whole, store, samples, budget)

    def certify(
        self,
        position: Position,
        method: str | None,
        budget: Budget,
        store: Path | None = None,
        kind: KindName | None = None,
    ) -> Certificate:
        return method_list.certify(position, budget, method, store, kind)

    def check(self, certificate: Certificate, budget: Budget) -> Proof | None:
        from bulo_cgt.takeaway.checker.verdict import check

        return check(certificate, budget) if "game" in certificate.claim else None

    def lemmas(self, position: Position, side: Player, budget: Budget) -> Iterator[Finding[Move]]:
        return method_list.lemma_findings(position, side, budget)

    def components(self, position: Position) -> list[NamedComponent]:
        return explaining.named_components(position)

    def likeness(self, position: Position) -> Hashable:
        return explaining.likeness(position)

    def move_in_words(self, position: Position, move: Move) -> str:
        return move_in_words(position.game, move)

    def guess(
        self, match: BaseMatch[Position, Move], seconds: float, level: int | None, chance: random.Random
    ) -> Advice[Move]:
        move = sensible_move(match.position, match.player, match.moves(), chance)
        return Advice(move, None, "by rule of thumb", perfect=False)

    def controls(self, position: Position) -> TakeawayControls:
        return (GraphControls if position.game.on_graph else TakeawayControls)(self.rules(position))

    def page_data(self, position: Position, budget: Budget) -> dict[str, object]:
        return page_data(position, budget)

    def measures(self, subject: object) -> dict[str, int]:
        game = self.rules(subject).game
        if isinstance(game.board, GraphBoard):
            return {"nodes": len(game.board.graph), "edges": len(game.board.graph.edges)}
        return {"cells": game.cells, "moves": len({*game.masks, *(game.right_masks or ())})}

    def surveys_by_table(self, subject: object) -> bool:
        return isinstance(subject, Game) and not subject.on_graph  # there only filling a table tells its size

    def definition(self, position: Position) -> object:
        game = position.game
        lists = game.masks, game.right_masks, game.opening_masks
        moves = [None if masks is None else [f"{mask:x}" for mask in sorted(masks)] for masks in lists]
        return ["take-away", game.cells, *moves, game.misere, game.bonus, f"{int(position):x}"]

    def gallery(
        self, table: object, value: Outcome | int | str, counters: int | None, player: PlayerLike
    ) -> tuple[Iterator[Position], str]:
        if isinstance(table, GraphTable):
            having = "" if counters is None else f" with {counted(counters, 'node')} left"
            return table.positions(value, counters=counters, player=player), having
        assert isinstance(table, Table)
        noun = "free cell" if table.game.free_cells else "counter"
        having = "" if counters is None else f" with {counted(counters, noun)}"
        return smallest_first(table, table.encode(value), counters, player), having
