"""Shares the time and memory of one call among the methods that apply to it.

Nobody can say beforehand which method will be quickest, and all are exact, so whichever answers first is taken. The
rule is that of weighted fair queueing: next runs the method whose turn would end soonest, on a clock that runs slower
for methods with a larger share. So lemmas come first, searches take turns of doubling length, and a table, whose cost
is known, takes over once the others have had about as long as it needs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Generic

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import one_of
from bulo_cgt.core.contract import M, P
from bulo_cgt.core.kinds import KINDS
from bulo_cgt.core.methods import Finding, Method, Question, Task
from bulo_cgt.core.resources import without_frames
from bulo_cgt.errors import BuloError, OutOfBudget, TooLargeError, Undecided, ValueTooLargeError

if TYPE_CHECKING:
    from bulo_cgt.storage.certificate import Certificate

BEYOND_REACH = (Undecided, TooLargeError, ValueTooLargeError)

_OUT_OF_FAVOUR = 4  # divides the share of a method that failed where another then answered


@dataclass(eq=False)
class _Entrant(Generic[P, M]):
    """A method, and its record over all the questions so far."""

    method: Method[P, M]
    seconds: float = 0.0
    failed_last: bool = False

    def start_afresh(self) -> None:
        """Frees whatever the method holds."""
        self.method = type(self.method)(self.method.task, self.method.budget.part(math.inf))


@dataclass(eq=False)
class _Round(Generic[P, M]):
    """The work on one question."""

    question: Question[P]
    running: list[_Entrant[P, M]]
    turns: dict[_Entrant[P, M], float] = field(default_factory=dict)  # the length of each one's next turn
    errors: dict[_Entrant[P, M], BuloError] = field(default_factory=dict)  # the latest of each
    lower: float = -math.inf  # the best bounds that any has reported on the way
    upper: float = math.inf

    def next_entrant(self) -> _Entrant[P, M]:
        for entrant in self.running:
            if entrant not in self.turns:
                self.turns[entrant] = entrant.method.cost(self.question)
            if self.turns[entrant] == 0:
                return entrant
        return min(self.running, key=self._end_of_turn)  # a tie goes to the one that is listed first

    def record(self, entrant: _Entrant[P, M], error: BuloError) -> None:
        self.errors[entrant] = without_frames(error)
        if isinstance(error, Undecided) and error.lower is not None and error.upper is not None:
            self.lower, self.upper = max(self.lower, error.lower), min(self.upper, error.upper)

    def _end_of_turn(self, entrant: _Entrant[P, M]) -> float:
        share = entrant.method.share / _OUT_OF_FAVOUR if entrant.failed_last else entrant.method.share
        return (entrant.seconds + self.turns[entrant]) / share


class Scheduler(Generic[P, M]):
    """Answers questions about one task. The methods keep what they learn from one question to the next."""

    def __init__(self, task: Task[P, M], budget: Budget) -> None:
        self.task, self.budget = task, budget
        classes = {method.name: method for method in task.methods if task.kind in method.certifies or not task.certify}
        if task.forced is not None:
            classes = {task.forced: classes[one_of("method", task.forced, classes)]}
        methods = [method(task, budget.part(math.inf)) for method in classes.values()]
        self._objections = {method.name: method.objection() for method in methods}
        self._entrants = [_Entrant(method) for method in methods if self._objections[method.name] is None]

    @property
    def methods(self) -> dict[str, Method[P, M]]:
        """Those that apply, by name."""
        return {entrant.method.name: entrant.method for entrant in self._entrants}

    def find(self, question: Question[P]) -> Finding[M]:
        """The first finding that settles the question. Raises `Undecided`, with all that was learnt."""
        this_round = self._begin(question)
        with self.budget.stage("Evaluating", by_clock=True):
            return self._next_finding(this_round)[1]

    def certify(self) -> Certificate:
        """For the root. Where a method decides it but cannot write the certificate, the others go on."""
        task = self.task
        question = Question(task.root, task.rules.mover(task.root, None), wants_move=True)
        this_round = self._begin(question)
        with self.budget.stage("Proving", by_clock=True):
            while True:
                entrant, finding = self._next_finding(this_round)
                assert finding.certificate is not None
                try:
                    return finding.certificate()
                except BEYOND_REACH as error:
                    this_round.record(entrant, error)
                del finding
                entrant.start_afresh()

    def _begin(self, question: Question[P]) -> _Round[P, M]:
        for entrant in self._entrants:  # so that it can work out its cost, and weigh that against the time that is left
            self.budget.lend(entrant.method.budget, math.inf)
        return _Round(question, list(self._entrants))

    def _next_finding(self, this_round: _Round[P, M]) -> tuple[_Entrant[P, M], Finding[M]]:
        while this_round.running and not (this_round.errors and self.budget.spent):
            entrant = this_round.next_entrant()
            this_round.running.remove(entrant)
            if (finding := self._give_turn(entrant, this_round)) is not None:
                for other in this_round.errors:
                    other.failed_last = True
                entrant.failed_last = False
                write = finding.certificate and partial(self._write, entrant, finding.certificate)
                return entrant, replace(finding, method=finding.method or entrant.method.name, certificate=write)
        raise self._failure(this_round)

    def _give_turn(self, entrant: _Entrant[P, M], this_round: _Round[P, M]) -> Finding[M] | None:
        """Puts the entrant back in the running if another turn might help."""
        method, question = entrant.method, this_round.question
        rivals = [other for other in this_round.running if this_round.turns.get(other) != math.inf]
        limited = method.takes_turns and rivals and this_round.turns[entrant] > 0
        holders = [other for other in self._entrants if other is not entrant and other.method.holds_memory]
        sharers = {*holders, *(other for other in rivals if method.takes_turns and other.method.takes_turns)}
        try:
            with self._turn(entrant, this_round.turns[entrant] if limited else math.inf, len(sharers)):
                finding = method.run(question)
            if question.is_settled(finding.lower, finding.upper):
                return finding
            raise Undecided(finding.reason, *_finite(finding.lower, finding.upper))
        except BEYOND_REACH as error:
            this_round.record(entrant, error)
            too_large = isinstance(error, TooLargeError | ValueTooLargeError)

        if method.budget.spent:
            this_round.turns[entrant] *= 2
            this_round.running.append(entrant)
        elif too_large and holders and self.budget.stated_memory and self._deserves_all_memory(entrant, this_round):
            for holder in holders:
                holder.start_afresh()
            this_round.running.append(entrant)
        elif too_large or self.task.certify:  # it is of no more use, and the others need the room
            entrant.start_afresh()
        return None

    def _deserves_all_memory(self, entrant: _Entrant[P, M], this_round: _Round[P, M]) -> bool:
        """A method that runs to its end needs it for a while only, and the last one left has no rival for it."""
        return not entrant.method.takes_turns or not this_round.running

    @contextmanager
    def _turn(self, entrant: _Entrant[P, M], seconds: float, sharers: int) -> Iterator[None]:
        """A stated limit on memory is for all the methods together."""
        lent = entrant.method.budget
        if self.budget.stated_memory:
            lent.memory = lent.stated_memory = self.budget.memory // (1 + sharers)
        self.budget.lend(lent, seconds)
        try:
            yield
        finally:
            entrant.seconds += lent.elapsed
            if self.budget.stated_memory:  # so that its next estimate of cost reckons with the whole
                lent.memory = lent.stated_memory = self.budget.memory

    def _write(self, entrant: _Entrant[P, M], write: Callable[[], Certificate]) -> Certificate:
        """The answer is known by now, so the certificate gets all the time and memory that are left."""
        for other in self._entrants:
            if other is not entrant and other.method.holds_memory:
                other.start_afresh()
        with self._turn(entrant, math.inf, sharers=0):
            return write()

    def _failure(self, this_round: _Round[P, M]) -> BuloError:
        task, errors = self.task, this_round.errors
        if len(errors) == 1 and not task.certify and not isinstance(only := next(iter(errors.values())), Undecided):
            return only  # a refusal, with its size
        if task.certify:
            head = f"no proof for this position of {task.rules.name}"
        else:
            head = f"no method found the {KINDS[task.kind].title} of this position"
        lines = [f"{head}: {self.budget.time_is_up}" if self.budget.spent else head]
        if not errors:
            lines += [f"{name}: {objection}" for name, objection in self._objections.items() if objection]
        for entrant, error in errors.items():
            # Of a method that was only short of time, all that matters is what it had learnt.
            timed_out = isinstance(error, Undecided) and entrant in this_round.running
            report = ". ".join(error.learnt) if isinstance(error, Undecided) and timed_out else str(error)
            if report:
                lines.append(f"{entrant.method.name}: {report}")
        lower, upper = _finite(this_round.lower, this_round.upper) if task.kind == "margin" else (None, None)
        if lower is not None:
            lines.append(f"The margin is at least {lower} and at most {upper}")
        ran_out = self.budget.spent or any(isinstance(error, TooLargeError) for error in errors.values())
        return (OutOfBudget if ran_out else Undecided)(".\n".join(lines) + ".", lower, upper)


def _finite(lower: float, upper: float) -> tuple[int | None, int | None]:
    """Bounds as an error holds them."""
    return (int(lower), int(upper)) if math.isfinite(upper - lower) else (None, None)
