"""Which table serves a position, a list of positions or a whole game, and how long it would take.

There are two sorts. One has an entry for every subset of some counters. The other lists the positions that can be
reached, and is for games on graphs, where few subsets of the cells are positions.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.kinds import KindName, Result
from bulo_cgt.core.oracle import Oracle
from bulo_cgt.core.resources import available_memory
from bulo_cgt.errors import TooLargeError
from bulo_cgt.storage.store import Store
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.tables import graph_table
from bulo_cgt.takeaway.tables.cost import QUICK_SECONDS, table_seconds, unfolded_bytes
from bulo_cgt.takeaway.tables.graph_table import GraphTable
from bulo_cgt.takeaway.tables.reachable import Reachable
from bulo_cgt.takeaway.tables.solving import SubTable, live_counters, solve_table, sub_table_bytes, sub_table_is_begun
from bulo_cgt.takeaway.tables.table import Table

_FEW_POSITIONS = 1 << 14  # of a game on a graph; so many are solved in less time than it takes to load a search
_MOST_CELLS = 63  # an index is one machine word
_MOST_CELLS_IN_MEMORY = 50  # beyond this it is not worth finding what symmetries would save
_SETUP_WORK = 1 << 22  # starting a solve costs about as much as this many positions
_LONGEST_SHARED = 1.0  # seconds

_INSTEAD = (
    "To decide one position, use prove or evaluate (`bulo prove`, `bulo analyze`). For a table larger than "
    "memory, give store= and memory= (--store, --memory). Or choose a smaller board"
)


class TableChoice(NamedTuple):
    """A table that is not solved yet."""

    seconds: float  # that it would take. Infinite where it is only a last resort
    solve: Callable[[Budget], Oracle[Position, Move, Result]]


def position_table(position: Position, kind: KindName, budget: Budget, store: Path | None = None) -> TableChoice:
    """The table of a position and of all that can follow it."""
    on_graph = position.game.on_graph
    if on_graph and (few := _few_reachable(position, budget)) is not None:
        return TableChoice(0, lambda budget: GraphTable(few, kind, few.solve(kind, budget)))
    seconds = _sub_table_seconds(position, kind, budget, store)
    if on_graph and seconds == math.inf:
        return TableChoice(seconds, partial(graph_table.solve_graph, position, kind))
    return TableChoice(seconds, partial(SubTable, position, kind, store=store))


def _few_reachable(position: Position, budget: Budget) -> Reachable | None:
    """Only listing the positions tells how few they are. The list is given up as soon as it is long."""
    reachable = Reachable(position)
    with suppress(TooLargeError):
        if reachable.explore(budget.untimed(), f"the table of {position.game}", _FEW_POSITIONS):
            return reachable
    return None


def _sub_table_seconds(position: Position, kind: KindName, budget: Budget, store: Path | None) -> float:
    cells = live_counters(position).bit_count()
    seconds = _unfolded_seconds(position.game, cells, kind)
    if seconds <= QUICK_SECONDS:
        return seconds
    if cells <= _MOST_CELLS and sub_table_is_begun(position, kind, store):
        return 0  # the other methods had their turns in an earlier call
    # The nimber search makes tables by itself, and of one component at a time.
    if cells > _MOST_CELLS_IN_MEMORY or kind == "grundy":
        return math.inf
    size = sub_table_bytes(position, kind, budget.paced)  # less, given symmetries
    fits = size <= min(budget.stated_memory or math.inf, available_memory())
    return table_seconds(size, kind) if fits else math.inf


def _unfolded_seconds(game: Game, cells: int, kind: KindName) -> float:
    return table_seconds(unfolded_bytes(cells, kind, partizan=game.partizan), kind)


def shared_table(game: Game, positions: Sequence[Position], kind: KindName, budget: Budget) -> Table[Result] | None:
    """The whole board's table, where that is quick, and less work than one for each of these positions.

    It holds every subset even on a graph, since the positions need not follow from the start.
    """
    if _unfolded_seconds(game, game.cells, kind) > _LONGEST_SHARED:
        return None
    one_each = sum(_SETUP_WORK + (1 << position.counters) for position in positions)
    if one_each <= _SETUP_WORK + (1 << game.cells):
        return None
    return solve_table(game, kind, budget, work=str(game), advice="")


def whole_table(
    game: Game, kind: KindName, budget: Budget, store: Path | None, client: object
) -> Table[Result] | GraphTable[Result]:
    """What `solve` returns. Users see its sort, so that depends on the game alone, and never on its size."""
    if game.on_graph:
        if store is None:
            return graph_table.solve_graph(game.start, kind, budget)
        return graph_table.store_graph_table(game, kind, budget, store, client)
    if store is None:
        return solve_table(game, kind, budget, work=f"the {kind} table of {game}", advice=_INSTEAD)
    from bulo_cgt.takeaway.tables.stored import solve_stored

    return solve_stored(game, kind, budget, store, client)


def open_whole_table(store: Store) -> Table[Result] | GraphTable[Result] | None:
    """None where the store holds another family's table."""
    from bulo_cgt.takeaway.tables.stored import open_stored

    if graph_table.holds_graph_table(store):
        return graph_table.open_graph_table(store, Budget(progress=False))
    return open_stored(store) if "order" in store.description else None
