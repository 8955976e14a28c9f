"""A sheet is one published table. Each of its rows has a plan for computing it, unless the row is open."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from bulo_cgt.api.sweeping import Job
from bulo_cgt.bulquack_game.indexing import table_size
from bulo_cgt.bulquack_game.rules.game import BulquackGame
from bulo_cgt.bulquack_game.rules.position import BulquackPosition
from bulo_cgt.bulquack_game.table import memory_needed
from bulo_cgt.core.kinds import KindName
from bulo_cgt.core.outcome import Outcome
from bulo_cgt.results import measures
from bulo_cgt.results.measures import Entry
from bulo_cgt.results.published import Published
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Position
from bulo_cgt.takeaway.tables.cost import table_seconds, unfolded_bytes
from bulo_cgt.takeaway.tables.solving import table_bytes

MIB = 1 << 20

_QUICK_TABLE = 512 * MIB  # the bytes of all positions, with no saving from symmetry
_CAUTION = 3.7  # `table_seconds` allows this many times what the tables of the results usually take
_WITH_CHECK = 4.5  # times as long
_QUICK_VALUE_CELLS = 18
_WORKING_MEMORY = 64 * MIB  # beyond what Python and the compiled kernels already hold


@dataclass(frozen=True)
class Plan(Job):
    """Its `seconds` are for two cores. Only `--full` follows a `large` plan."""

    large: bool = False


@dataclass(frozen=True)
class Sheet:
    """`columns` maps the fields of an entry to their headings, the main one first. An open row's plan is None."""

    name: str
    title: str
    heading: str
    columns: Mapping[str, str]
    rows: Mapping[str, Plan | None]

    def key(self, label: str) -> str:
        return f"{self.name}/{label}"


class Cost(NamedTuple):
    """Roughly what it takes to decide one position."""

    seconds: float = 0.5
    mib: int = 256
    large: bool = False


def by_table(read: Callable[..., Entry], game: Game, kind: KindName = "outcome") -> Plan:
    size = int(unfolded_bytes(game.cells, kind, partizan=game.partizan))
    held = table_bytes(game, kind) if size > _WORKING_MEMORY else size
    seconds = (0.03 + table_seconds(held, kind) / _CAUTION) * _WITH_CHECK
    memory = held + held // 32 + _WORKING_MEMORY
    return Plan(partial(measures.from_table, read, game, kind), seconds, memory, size > _QUICK_TABLE)


def by_stored_table(read: Callable[..., Entry], game: Game, cost: Cost) -> Plan:
    seconds, mib, large = cost
    return Plan(partial(measures.from_stored_table, read, game, mib * MIB), seconds, mib * MIB, large)


def by_canonical_forms(game: Game, cost: Cost | None = None) -> Plan:
    """Without a `cost`, it is estimated from the number of subsets, which is far too much for a long, thin board."""
    subsets = 1 << game.cells
    estimate = Cost(0.02 + subsets / 800_000, 128 + 120 * subsets // MIB, game.cells > _QUICK_VALUE_CELLS)
    seconds, mib, large = cost or estimate
    return Plan(partial(measures.canonical_form, game), seconds, mib * MIB, large)


def by_retrograde(game: BulquackGame) -> Plan:
    memory, seconds = memory_needed(game) + _WORKING_MEMORY, 0.1 + table_size(game) / 1e7
    measure = partial(measures.from_table, measures.loopy_outcomes, game, "remoteness")
    return Plan(measure, 2 * seconds, memory, seconds > 5)  # checking takes as long as solving


def by_certificate(position: Position | BulquackPosition, method: str, cost: Cost | None = None) -> Plan:
    seconds, mib, large = cost or Cost()
    return Plan(partial(measures.certificate, position, method, mib * MIB), seconds, mib * MIB, large)


def by_grundy_certificate(position: Position, cost: Cost) -> Plan:
    seconds, mib, large = cost
    return Plan(partial(measures.proved_grundy, position, mib * MIB), seconds, mib * MIB, large)


def by_search(position: Position, kind: KindName, cost: Cost) -> Plan:
    seconds, mib, large = cost
    return Plan(partial(measures.searched, position, kind, mib * MIB), seconds, mib * MIB, large)


def by_theorem(field: str, value: Outcome | int | None) -> Plan | None:
    """None where the theorem is silent."""
    if value is None:
        return None
    plain = str(value) if isinstance(value, Outcome) else value
    return Plan(lambda: {"known": "theorem", "checked": measures.WRITTEN, field: plain})


def compared(plan: Plan | None, field: str, published: Published | None) -> Plan | None:
    """The entry also says whether it agrees with a published value."""
    if plan is None or published is None:
        return plan

    def compute() -> Entry:
        entry = plan.compute()
        agrees = entry[field] == published.value
        return entry | {"published": published.source if agrees else f"NO: {published.source} has {published.value}"}

    return replace(plan, compute=compute)
