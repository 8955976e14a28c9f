"""`GraphTable`, the whole table of a game on a graph, in memory and in a store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.answers.whole_table import WholeTable
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import counted, one_of
from bulo_cgt.core.kinds import KINDS, KindName, Result, check_kind
from bulo_cgt.core.oracle import V
from bulo_cgt.core.outcome import Outcome, Player, PlayerLike, as_player
from bulo_cgt.core.pickles import pickled
from bulo_cgt.errors import InputError
from bulo_cgt.storage.arrays import Layout
from bulo_cgt.storage.resuming import claimed, existing_store, missing_files, other_table, resumable
from bulo_cgt.storage.store import Store
from bulo_cgt.takeaway.rules.contract import TakeawayRules
from bulo_cgt.takeaway.rules.definition import game_from_json, game_to_json
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.tables.reachable import Entries, Reachable, explored
from bulo_cgt.takeaway.tables.table import OUTCOME_OF_RAW, OUTCOME_ORDER, read_code


@pickled
class GraphTable(WholeTable[Position, Move, V]):
    """One kind of value for every position that can be reached in a game on a graph. Made by `solve` and `open_table`.

    The players may move in any order, as they can in a sum. `len` gives the number of positions, and `in` says whether
    one is among them. Looking up any other raises `InputError`.
    """

    def __init__(self, reachable: Reachable, kind: KindName, entries: Entries, store: Store | None = None) -> None:
        self.game: Game = reachable.game
        self.kind = kind
        self.reachable, self.entries, self.store = reachable, entries, store

    def counts(self, *, player: PlayerLike = None) -> dict[V, int]:
        """How many positions have each value. `player` is the player to move, which only partizan remoteness needs."""
        return {value: int(counts.sum()) for value, counts in self.counts_by_counters(player=player).items()}

    def counts_by_counters(self, *, player: PlayerLike = None) -> dict[V, NDArray[np.int64]]:
        """For each value, an array whose entry k counts its positions with k nodes left, or uncoloured."""
        codes, sizes = self.to_numpy(player=player), self.reachable.sizes
        found = np.unique(codes).tolist()
        if self.kind == "outcome":
            found.sort(key=OUTCOME_ORDER.index)
        return {self.decode(code): np.bincount(sizes[codes == code], minlength=sizes.max() + 1) for code in found}

    def positions(
        self,
        value: Outcome | int | str,
        *,
        counters: int | None = None,
        up_to_symmetry: bool = False,
        up_to_shape: bool = False,
        player: PlayerLike = None,
    ) -> Iterator[Position]:
        """Iterate over the positions of one value, those with the fewest nodes left, or uncoloured, first.

        `counters` keeps those with that many nodes. `up_to_symmetry` keeps one of each class under the symmetries of
        the graph, and `up_to_shape` one for each `shape`. Raises `InputError` if `value` is not of the table's kind.
        """
        chosen = self.to_numpy(player=player) == read_code(self.kind, value)
        return self.reachable.selected(chosen, counters, up_to_symmetry, up_to_shape)

    def to_numpy(self, *, player: PlayerLike = None) -> NDArray[np.uint16]:
        """All values, with outcomes as their integer codes. `index` gives the place of a position."""
        return self._codes(self.entries, self.viewpoint(player))

    def index(self, position: object) -> int:
        """The place of a position in `to_numpy()`."""
        return self.reachable.places([self.game.position(position)])[0]

    def __len__(self) -> int:
        return len(self.reachable)

    def __contains__(self, position: object) -> bool:
        return self.reachable.find(self.game.position(position)) is not None

    def __repr__(self) -> str:
        return f"<GraphTable of {self.game}: {self.kind} of {counted(len(self), 'position')}>"

    def __getstate__(self) -> dict[str, object]:
        return {"root": self.reachable.root, "kind": self.kind, "entries": self.entries}

    def __setstate__(self, state: dict[str, Any]) -> None:
        GraphTable.__init__(self, explored(state["root"], Budget(progress=False)), state["kind"], state["entries"])

    @cached_property
    def rules(self) -> TakeawayRules:
        return TakeawayRules(self.game)

    def values_of(self, positions: Sequence[Position], mover: Player) -> list[V]:
        codes = self._codes(self.entries[:, self.reachable.places(positions)], mover)
        return [self.decode(code) for code in codes.tolist()]

    def viewpoint(self, player: PlayerLike) -> Player:
        return as_player(player, partizan=KINDS[self.kind].needs_player(self.rules))

    def decode(self, code: int) -> V:
        return cast(V, Outcome(code) if self.kind == "outcome" else code)

    def _codes(self, entries: Entries, mover: Player) -> NDArray[np.uint16]:
        if self.kind != "outcome":
            return np.array(entries[-1 if mover is Player.RIGHT else 0])
        loses = (entries % 2 == int(self.game.misere)).astype(np.uint8)  # an outcome's entry is the remoteness
        losers = loses[0] if len(loses) == 1 else loses[0] | (loses[1] << 1)
        return np.asarray(OUTCOME_OF_RAW[len(loses)][losers], np.uint16)


def solve_graph(root: Position, kind: KindName, budget: Budget) -> GraphTable[Result]:
    with budget.stage("Solving"):
        reachable = explored(root, budget)
        return GraphTable(reachable, kind, reachable.solve(kind, budget))


# In a store. The states are not kept, since they follow from the game.


def holds_graph_table(store: Store) -> bool:
    game = store.description.get("game")
    return "order" not in store.description and isinstance(game, dict) and ("graph" in game or "sum" in game)


def open_graph_table(store: Store, budget: Budget) -> GraphTable[Result]:
    game, kind = _described(store)
    reachable = explored(game.start, budget)
    with store.interpreting():
        if store.layout != _layout(reachable):
            raise InputError("the layout does not fit the game")
    return GraphTable(reachable, kind, cast(Entries, store.array.read(0, len(reachable))), store)


def store_graph_table(game: Game, kind: KindName, budget: Budget, path: Path, client: object) -> GraphTable[Result]:
    """Open the table in a folder, or else solve it in memory and write the files that are missing or damaged."""

    def mismatch(store: Store) -> str | None:
        return other_table(*_described(store), game, kind) if holds_graph_table(store) else "a table of another game"

    if client is not None:
        raise InputError("the table of a game on a graph is solved on one machine: leave out client=")
    found = existing_store(path, mismatch)
    if found is not None and found.finished and not missing_files(found, budget):
        return open_graph_table(found, budget)
    table = solve_graph(game.start, kind, budget)
    wanted = found or Store.planned(path, {"kind": kind, "game": game_to_json(game)}, _layout(table.reachable))
    with claimed(wanted, mismatch, f"the {kind} table of {game}") as store, resumable(store):
        store.mark_unfinished()
        size = store.layout.file_length
        for file in missing_files(store, budget.untimed()):
            store.array.write_file(file, table.entries[:, file * size : (file + 1) * size])
    return GraphTable(table.reachable, kind, table.entries, store)


def _described(store: Store) -> tuple[Game, KindName]:
    with store.interpreting():
        game = game_from_json(store.description["game"])
        return game, check_kind(TakeawayRules(game), one_of("kind", store.description["kind"], KINDS))


def _layout(reachable: Reachable) -> Layout:
    return Layout.choose(np.uint16, 2 if reachable.game.partizan else 1, len(reachable))
