"""A *method* is one way to decide positions. It is set a task, is asked questions, and returns findings.

Every verb reads a finding: `evaluate` its value, `best_move` its move, `prove` its certificate, and `explain` its
argument. The scheduler in core/scheduler.py decides which method runs when. docs/architecture.md shows how to add one.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.contract import M, P, Rules
from bulo_cgt.core.kinds import KindName, Result
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided

if TYPE_CHECKING:
    from bulo_cgt.core.arguments import Argument, Sides
    from bulo_cgt.core.oracle import Oracle
    from bulo_cgt.storage.certificate import Certificate

WIN, LOSS = 1, -1  # an outcome as a number, for the player to move
NATURAL_KINDS: tuple[KindName, ...] = ("outcome", "margin")  # each game has one of these, which says who wins


@dataclass(frozen=True)
class Task(Generic[P, M]):
    """What one call of a verb is about: one kind of value, for a position and for all that can follow it."""

    rules: Rules[P, M]
    root: P
    kind: KindName
    methods: Sequence[type[Method[P, M]]]  # the family's list
    store: Path | None = None  # a folder in which long work is saved
    certify: bool = False  # only a finding with a certificate will do
    forced: str | None = None  # the one method to use. It then runs even where it would not be worth a try


@dataclass(frozen=True)
class Question(Generic[P]):
    """What is the value of this position, with this player to move? It is the task's root, or follows from it."""

    position: P
    mover: Player
    target: int | None = None  # it is enough to say whether the value is at least this
    wants_move: bool = False

    def is_settled(self, lower: float, upper: float) -> bool:
        """Whether these bounds on the value answer the question."""
        if self.target is None:
            return lower == upper
        return lower >= self.target or upper < self.target


@dataclass(frozen=True)
class Finding(Generic[M]):
    """What a method has proved: that the value lies from `lower` to `upper`.

    Values are numbers. An outcome is `WIN` or `LOSS` for the question's mover, so that the outcome class of a
    partizan position takes two questions.
    """

    lower: float
    upper: float
    reason: str  # the argument, in a sentence or two
    move: M | None = None  # one that achieves `lower`. A method may leave it out, and always does where all moves lose
    certificate: Callable[[], Certificate] | None = None  # writes one for the position, which may take further work
    table: Oracle[Any, M, Result] | None = None  # where the method has made one for the root and all that follows
    method: str = ""  # for reports. The scheduler fills in the method's name
    argument: Callable[[Sides], Argument | None] | None = None  # spells the reason out, from what the method has found


class Method(ABC, Generic[P, M]):
    """One is made for each task, and lives as long. Making it must be cheap, since most methods never get a turn."""

    name: ClassVar[str]
    # The kinds of value for which its findings have certificates. The checker of the same name reads those.
    certifies: ClassVar[tuple[KindName, ...]] = ()
    teaches: ClassVar[bool] = False  # a reader can follow its argument, so `explain` tries it before the others

    # The scheduler next runs the method for which (the seconds it has had + its `cost`) / its `share` is least.
    share: float = 1
    # A method that keeps its work when it is stopped gets turns, each twice as long as the one before. Any other runs
    # to its end once it starts, so it must either know its cost or give up by itself.
    takes_turns: ClassVar[bool] = False

    def __init__(self, task: Task[P, M], budget: Budget) -> None:
        """The scheduler winds `budget` up for each turn. Long work must call its `tick`."""
        self.task, self.budget = task, budget
        self.forced = task.forced == self.name

    def objection(self) -> str | None:
        """Why this method does not apply to the task. None where it does."""
        return None

    @abstractmethod
    def cost(self, question: Question[P]) -> float:
        """The seconds that it expects to need or, where nobody can tell, the length of its first turn.

        A method that says 0 runs at once, and one that says infinity runs only when no other is left.
        """

    @abstractmethod
    def run(self, question: Question[P]) -> Finding[M]:
        """Raises `Undecided` to decline the question, and lets `OutOfBudget` through when its turn is over."""

    @property
    def holds_memory(self) -> bool:
        """Whether it keeps enough between turns to count against a stated limit on memory."""
        return False


def least_losing_heap(is_lost_with: Callable[[int], bool], target: int | None) -> tuple[float, float]:
    """Bounds on a Grundy value, which under either convention is the size of the Nim heap that makes the sum a loss.

    They meet, unless the value is found to be at least `target` first.
    """
    size = 0
    while target is None or size < target:
        try:
            if is_lost_with(size):
                return size, size
        except Undecided as error:
            if size == 0:
                raise
            raise error.noting(f"The value is at least {size}") from None
        size += 1
    return size, math.inf
