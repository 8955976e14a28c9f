"""Solves every position that can follow. It is sure to finish, and its cost is known beforehand."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.kinds import Result
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question, Task
from bulo_cgt.core.oracle import Oracle
from bulo_cgt.core.outcome import Outcome, wins_moving_first
from bulo_cgt.takeaway.methods.search.method import Search
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.method import TakeawayMethod
from bulo_cgt.takeaway.shared.table_choice import TableChoice, position_table
from bulo_cgt.takeaway.tables.cost import NEGLIGIBLE_SECONDS, QUICK_SECONDS

if TYPE_CHECKING:
    from bulo_cgt.takeaway.methods.search.searcher import Searcher

_MOST_CERTIFIED = 18  # counters; beyond this a search finds a shorter strategy sooner
_REASON = "A table holds the value of every position that can follow."


class TableMethod(TakeawayMethod):
    name = "table"
    certifies = NATURAL_KINDS
    share = 4

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._table: Oracle[Position, Move, Result] | None = None
        self._choice: TableChoice | None = None

    def objection(self) -> str | None:
        if self.task.certify and not self.forced and self.root.counters > _MOST_CERTIFIED:
            return f"a table is the way to a proof only for up to {_MOST_CERTIFIED} counters"
        return None

    def cost(self, question: Question[Position]) -> float:
        if self.task.certify:
            return 0.04  # it then comes just after the lemmas that are listed before it, whose proofs are shorter
        seconds = self._chosen().seconds
        if self._table is not None or seconds < NEGLIGIBLE_SECONDS:
            return 0
        return seconds if seconds < max(self.budget.remaining, QUICK_SECONDS) else math.inf

    def _chosen(self) -> TableChoice:
        if self._choice is None:
            self._choice = position_table(self.root, self.kind, self.budget, self.task.store)
        return self._choice

    def run(self, question: Question[Position]) -> Finding[Move]:
        if self.task.certify:
            return replace(_StrategyFromTable(self.task, self.budget).run(question), reason=_REASON)
        if self._table is None:
            self._table = self._chosen().solve(self.budget)
        position, mover = question.position, question.mover
        value = self._table.values_of([position], mover)[0]
        assert value is not None
        if isinstance(value, Outcome):
            value = WIN if wins_moving_first(value, mover) else LOSS
        return Finding(value, value, _REASON, table=self._table)


class _StrategyFromTable(Search):
    """A table's certificate is a strategy, which the search writes down by looking each position up."""

    name = TableMethod.name

    def new_searcher(self) -> Searcher:
        from bulo_cgt.takeaway.methods.search.certificate import searcher_over_table

        return searcher_over_table(self.root, self.budget, self.task.store)
