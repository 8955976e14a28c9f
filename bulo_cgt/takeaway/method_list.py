"""The one list of methods for take-away games, which every verb uses."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.contract import Rules
from bulo_cgt.core.kinds import KindName, Result, check_kind
from bulo_cgt.core.methods import Finding, Question, Task
from bulo_cgt.core.oracle import Oracle
from bulo_cgt.core.outcome import Player
from bulo_cgt.core.scheduled_oracle import ScheduledOracle
from bulo_cgt.core.scheduler import BEYOND_REACH, Scheduler
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.methods.bounds import Bounds
from bulo_cgt.takeaway.methods.classes import Classes
from bulo_cgt.takeaway.methods.cuts.method import Cuts
from bulo_cgt.takeaway.methods.forms.method import Forms
from bulo_cgt.takeaway.methods.nim import Nim
from bulo_cgt.takeaway.methods.nimbers.method import Nimbers
from bulo_cgt.takeaway.methods.octal import Octal
from bulo_cgt.takeaway.methods.pairing import Pairing
from bulo_cgt.takeaway.methods.quotient import Quotient
from bulo_cgt.takeaway.methods.reduction import Reduction
from bulo_cgt.takeaway.methods.search.method import Search
from bulo_cgt.takeaway.methods.split.method import Split
from bulo_cgt.takeaway.methods.table import TableMethod
from bulo_cgt.takeaway.rules.catalogue import in_normal_play
from bulo_cgt.takeaway.rules.contract import TakeawayRules
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.method import TakeawayMethod
from bulo_cgt.takeaway.shared.table_choice import position_table, shared_table

# The scheduler orders them by cost and share, and breaks ties by this list.
METHODS: tuple[type[TakeawayMethod], ...] = (
    Pairing,
    Bounds,
    TableMethod,
    Nimbers,
    Nim,
    Cuts,
    Octal,
    Quotient,
    Split,
    Classes,
    Reduction,
    Forms,
    Search,
)

_MOST_CELLS_COMPARED, _MOST_SYMMETRIES_COMPARED = 256, 200


class PositionOracle(ScheduledOracle[Position, Move]):
    """Knows one position and all that can follow it, by whichever method is quickest or by the one that is `forced`."""

    def __init__(
        self, position: Position, kind: KindName, budget: Budget, store: Path | None = None, forced: str | None = None
    ) -> None:
        super().__init__(Task(TakeawayRules(position.game), position, kind, METHODS, store, forced=forced), budget)

    def same_value_key(self, position: Position) -> Hashable:
        return symmetry_class(position, self.rules)


def symmetry_class(position: Position, rules: Rules[Position, Move]) -> Hashable:
    """Equal for a position's images, unless there are too many to compare."""
    game = position.game
    if game.cells > _MOST_CELLS_COMPARED or game.symmetry_group.order > _MOST_SYMMETRIES_COMPARED:
        return position
    return rules.symmetry_key(position)


def lemma_findings(position: Position, side: Player, budget: Budget) -> Iterator[Finding[Move]]:
    """From each method whose argument a reader can follow, if it decides the position. They run one at a time."""
    rules = TakeawayRules(position.game)
    for method in METHODS:
        if method.teaches:
            with suppress(*BEYOND_REACH):
                scheduler = Scheduler(Task(rules, position, check_kind(rules, None), [method]), budget)
                yield scheduler.find(Question(position, side, wants_move=True))


def certify(
    position: Position,
    budget: Budget,
    method: str | None = None,
    store: Path | None = None,
    kind: KindName | None = None,
) -> Certificate:
    """By default, of the game's natural kind of value."""
    if kind == "grundy":  # it belongs to normal play, whatever the game's own convention
        position = in_normal_play(position.game).position(int(position))
    rules = TakeawayRules(position.game)
    task = Task(rules, position, check_kind(rules, kind), METHODS, store, certify=True, forced=method)
    return Scheduler(task, budget).certify()


def shared_oracles(
    positions: Sequence[Position], kind: KindName, budget: Budget
) -> Iterator[Oracle[Position, Move, Result]]:
    """One for each position. Those of one game may share its table."""
    by_game: defaultdict[Game, list[Position]] = defaultdict(list)
    for position in positions:
        by_game[position.game].append(position)
    tables: dict[Game, Oracle[Position, Move, Result] | None] = {}
    for position in positions:
        game = position.game
        if game not in tables:
            tables[game] = shared_table(game, by_game[game], kind, budget)
        yield tables[game] or PositionOracle(position, kind, budget)


def quick_oracle(position: Position, budget: Budget, *, hurry: bool) -> Oracle[Position, Move, Result] | None:
    """See `Family.quick_oracle`."""
    rules, untimed = TakeawayRules(position.game), budget.untimed()
    natural = check_kind(rules, None)
    kinds: list[KindName] = ["remoteness", natural] if hurry and not rules.scored else [natural]
    for kind in kinds:
        table = position_table(position, kind, untimed)
        if math.isfinite(table.seconds) and table.seconds <= budget.seconds / 2:
            return table.solve(untimed)
    oracle, question = PositionOracle(position, natural, budget), Question(position, Player.LEFT)
    return oracle if any(method.cost(question) == 0 for method in oracle.scheduler.methods.values()) else None
