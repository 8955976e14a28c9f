"""Checks the table of a game on a graph, one position at a time.

The solver moves from state to state. Here each option is made with the game's masks and looked up as a position, so the
check also shows that the table holds all that can be reached.
"""

from __future__ import annotations

import random
from typing import TYPE_CHECKING

import numpy as np

from bulo_cgt.answers.table_check import TableCheck, check_files, wrong_table
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.kinds import KINDS, Result
from bulo_cgt.core.outcome import Player
from bulo_cgt.takeaway.checker.table_entries import from_options

if TYPE_CHECKING:
    from bulo_cgt.takeaway.tables.graph_table import GraphTable

_BATCH = 256


def check_graph_table(table: GraphTable[Result], samples: int | None, budget: Budget) -> TableCheck:
    """Check so many positions, or all if None or that is hardly more work."""
    game, total = table.game, len(table)
    chunks = check_files(table.store, budget)
    if table.entries.shape != (2 if game.partizan else 1, total):
        raise wrong_table(table.store, "it does not have one value for each position and player")
    places = range(total) if samples is None or 2 * samples >= total else random.sample(range(total), samples)
    with budget.stage("Checking values"):
        for first in range(0, len(places), _BATCH):
            batch = list(places[first : first + _BATCH])
            if (fault := _fault(table, batch)) is not None:
                raise wrong_table(table.store, fault)
            budget.tick(len(batch) / len(places))
    by_side = KINDS[table.kind].needs_player(table.rules)
    start = {side: table.lookup(game.start, player=side) for side in Player} if by_side else table[game.start]
    return TableCheck(game, table.kind, total, len(places), chunks, start)


def _fault(table: GraphTable[Result], places: list[int]) -> str | None:
    positions = [table.reachable.position_at(place) for place in places]
    kind = "remoteness" if table.kind == "outcome" else table.kind  # which is what such a table's entries are
    planes = len(table.entries)
    for plane, side in zip(range(planes), Player, strict=False):
        owners, options = [], []
        for owner, position in enumerate(positions):
            for option in position.options_for(side):
                if (place := table.reachable.find(option)) is None:
                    return f"it lacks {option.text}, which is an option of {position.text}"
                owners.append(owner)
                options.append(place)
        replies = table.entries[planes - 1 - plane, options].astype(np.int64)
        expected = from_options(kind, table.game.misere, len(places), np.array(owners, np.intp), replies)
        for wrong in np.flatnonzero(expected != table.entries[plane, places]):
            return f"the value of {positions[wrong].text} does not follow from those of its options"
    return None
