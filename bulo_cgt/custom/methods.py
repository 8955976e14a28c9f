"""The methods for users' own games, heaps, forms and mixed sums. Their list is at the end.

A user's game is searched plainly for as long as it is one component, since the theory of sums can then only add work.
Once it splits, nobody can tell how well, so the methods take turns.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import cast

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.contract import Summand
from bulo_cgt.core.kinds import KINDS, KindName, Result
from bulo_cgt.core.methods import LOSS, WIN, Finding, Method, Question, Task, least_losing_heap
from bulo_cgt.core.outcome import Player
from bulo_cgt.custom.heaps import Heap
from bulo_cgt.custom.look_ahead import DRAW, Bounds, LookAhead, Turn
from bulo_cgt.custom.rules import OwnRules, Shortlist, mover_wins
from bulo_cgt.custom.searches import PlainSearch, RemotenessSearch, WinSearch
from bulo_cgt.custom.table import MoveGraph, OwnTable
from bulo_cgt.errors import OutOfBudget, Undecided
from bulo_cgt.theory.components import Analysis, Component, Shortcuts, components_of
from bulo_cgt.theory.heap_codes import Beans, read_code
from bulo_cgt.theory.heap_games import heap_move
from bulo_cgt.theory.misere import misere_sums
from bulo_cgt.theory.misere.quotients import GrowingQuotient, quotient_of_heaps
from bulo_cgt.theory.misere.tame import TameGames, tame_heaps
from bulo_cgt.theory.partizan import arithmetic
from bulo_cgt.theory.partizan.forms import at_most, negative
from bulo_cgt.theory.summands import Term, is_own, sum_of, summands_of
from bulo_cgt.theory.workspace import check_limits, working

_FIRST_TURN = 0.05  # seconds
_LARGEST_QUOTIENT = 200
_LARGEST_HEAP_QUOTIENT = 1000  # larger, since it is kept from call to call
_BEANS_BEYOND_FORMS = 10_000
_FEW_NIMBERS = 64


class SharedWork:
    """What one call learns of the positions of one convention. None of it outlives the call, as rules can change."""

    def __init__(self, rules: OwnRules, shortcuts: Shortcuts) -> None:
        self._rules = rules
        self.analysis = Analysis(shortcuts)
        self.tame = TameGames(self.analysis)
        self.forget_searches()

    def forget_searches(self) -> None:
        rules = self._rules
        self.plain, self.wins, self.remoteness = PlainSearch(rules), WinSearch(rules), RemotenessSearch(rules)
        self.graph = MoveGraph(rules)
        self.table: OwnTable[Result] | None = None


@dataclass(frozen=True, kw_only=True)
class OwnTask(Task[Summand, Summand]):
    work: SharedWork


def work_name(kind: KindName) -> str:
    return f"the search for the {KINDS[kind].title} of this position"


class OwnMethod(Method[Summand, Summand]):
    takes_turns = True
    for_loopy_games = False

    def __init__(self, task: Task[Summand, Summand], budget: Budget) -> None:
        super().__init__(task, budget)
        self.rules, self.work, self.kind = cast(OwnRules, task.rules), cast(OwnTask, task).work, task.kind

    def objection(self) -> str | None:
        if self.rules.loopy != self.for_loopy_games:
            return "it is for loopy games" if self.for_loopy_games else "it is for games that always end"
        return self.other_objection()

    def other_objection(self) -> str | None:
        return None

    def cost(self, question: Question[Summand]) -> float:
        return _FIRST_TURN

    def run(self, question: Question[Summand]) -> Finding[Summand]:
        try:
            with working(work_name(self.kind), self.budget):
                check_limits()
                return self.decide(question)
        except OutOfBudget:
            if not self.budget.spent:  # so it was memory, which the other methods need
                self.work.forget_searches()
            raise

    @abstractmethod
    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        """`run`, under the limits that the theory of sums checks."""

    @property
    def suits_misere_theory(self) -> bool:
        return self.kind == "misere_grundy" or (
            self.kind == "outcome" and self.rules.misere and not self.rules.partizan
        )

    def finding(
        self,
        question: Question[Summand],
        value: int,
        reason: str,
        is_lost: Callable[[Summand], bool],
        shortlist: Shortlist | None = None,
    ) -> Finding[Summand]:
        """`value` is above 0 where the mover wins. The move is then the first on the shortlist that `is_lost`."""
        move = None
        if question.wants_move and value > 0:
            move = next(filter(is_lost, self.rules.each_move(question.position, question.mover, shortlist)), None)
        if self.kind == "outcome":
            value = WIN if value > 0 else LOSS
        return Finding(value, value, reason, move)


# Games that always end


class DirectSearch(OwnMethod):
    name = "direct search"

    def other_objection(self) -> str | None:
        return None if self.kind == "outcome" and is_own(self.task.root) else "it is for one position of a user's game"

    def cost(self, question: Question[Summand]) -> float:
        return 0

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        search, position, opponent = self.work.plain, question.position, question.mover.opponent
        if search.has_split or not is_own(position):
            raise Undecided("the game has options that are sums, heaps or boards")
        wins = search.wins(position, question.mover)
        reason = "A search of the game tree decides it."
        return self.finding(question, wins, reason, lambda option: search.is_known_lost(option, opponent))


class GrundyValues(OwnMethod):
    name = "components"

    def other_objection(self) -> str | None:
        if self.kind == "grundy" or (self.kind == "outcome" and not (self.rules.misere or self.rules.partizan)):
            return None
        return "Grundy values are for impartial games in normal play"

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        grundy_of = self.work.analysis.grundy_of_sum
        total = grundy_of(question.position)

        def shortlist(summand: Term) -> Iterable[tuple[int, ...]] | None:
            """As in Nim, some summand has a move down to the nim-sum of the others."""
            grundy = grundy_of(summand)
            others = grundy ^ total
            if others > grundy:
                return []
            return [heap_move(read_code(summand.game.code), summand.size, others)] if type(summand) is Heap else None

        reason = "The Grundy value is the nim-sum of those of the components."
        return self.finding(question, total, reason, lambda option: grundy_of(option) == 0, shortlist)


class CanonicalForms(OwnMethod):
    name = "forms"

    def other_objection(self) -> str | None:
        if self.kind == "outcome" and self.rules.partizan and not self.rules.misere:
            return None
        return "canonical forms are for partizan games in normal play"

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        wins, opponent = not self._loses(question.position, question.mover), question.mover.opponent
        reason = "The canonical forms of the components add up."
        shortlist = partial(self._shortlist, question.position)
        return self.finding(question, wins, reason, lambda option: self._loses(option, opponent), shortlist)

    def _loses(self, position: Summand, mover: Player) -> bool:
        forms = map(self.work.analysis.form, components_of(position))
        groups = misere_sums.halves(forms, lambda form: form.weight.bit_length())
        one, other = arithmetic.total(groups[0]), negative(arithmetic.total(groups[1]))
        return at_most(one, other) if mover is Player.LEFT else at_most(other, one)

    def _shortlist(self, position: Summand, summand: Term) -> Iterable[tuple[int, ...]] | None:
        """A heap equals a nimber, so one move to each smaller nimber would be enough.

        Of a large nimber's, it keeps those that are small or that nearly cancel the other heaps.
        """
        if type(summand) is not Heap:
            return None
        grundy_of = self.work.analysis.grundy_of_sum
        grundy = grundy_of(summand)
        others = grundy ^ grundy_of(sum_of([part for part in summands_of(position) if type(part) is Heap]))
        values = dict.fromkeys(value for small in range(_FEW_NIMBERS) for value in (others ^ small, small))
        return (heap_move(read_code(summand.game.code), summand.size, value) for value in values if value < grundy)


class TameSums(OwnMethod):
    name = "tame"

    def other_objection(self) -> str | None:
        return None if self.suits_misere_theory else "the rule for tame sums is for impartial games in misère play"

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        tame = self.work.tame
        total = tame.total(components_of(question.position))

        def shortlist(summand: Term) -> Iterable[tuple[int, ...]] | None:
            if type(summand) is not Heap:
                return None
            heaps = tame_heaps(summand.game.code)
            return heaps.shortlist(summand.size, total.grundy ^ heaps.heap(summand.size).grundy)

        def is_lost(option: Summand) -> bool:
            return tame.total(components_of(option)).misere_grundy == 0

        reason = "Every component is tame, so the sum is played like misère Nim."
        return self.finding(question, total.misere_grundy, reason, is_lost, shortlist)


class MisereForms(OwnMethod):
    name = "misère forms"

    def other_objection(self) -> str | None:
        return None if self.suits_misere_theory else "misère forms are for impartial games in misère play"

    def cost(self, question: Question[Summand]) -> float:
        sizes = [part.size for part in components_of(question.position) if isinstance(part, Beans)]
        return math.inf if max(sizes, default=0) > _BEANS_BEYOND_FORMS else _FIRST_TURN

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        is_lost_with = self._test(question.position)
        reason = "The misère forms of the components add up."
        if self.kind == "outcome":
            return self.finding(question, not is_lost_with(0), reason, lambda option: self._test(option)(0))
        return Finding(*least_losing_heap(is_lost_with, question.target), reason)

    def _test(self, position: Summand) -> Callable[[int], bool]:
        return misere_sums.has_misere_grundy(list(map(self.work.analysis.node, components_of(position))))


class Search(OwnMethod):
    name = "search"

    def __init__(self, task: Task[Summand, Summand], budget: Budget) -> None:
        super().__init__(task, budget)
        if not (self.rules.misere or self.rules.partizan):  # Grundy values nearly always come sooner
            self.share = 1 / 8

    def other_objection(self) -> str | None:
        if self.kind == "remoteness":
            return None
        if self.kind != "outcome":
            return "the search finds outcomes and remoteness only"
        if any(map(is_own, components_of(self.task.root))) or (self.rules.misere and self.rules.partizan):
            return None
        return "the forms of heaps, values and boards come sooner than a search of their sum"

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        components, opponent = components_of(question.position), question.mover.opponent
        if self.kind == "remoteness":
            plies = self.work.remoteness.remoteness(components, question.mover)
            return Finding(plies, plies, "A search of the whole game tree counts the moves.")
        search = self.work.wins
        wins, reason = search.wins(components, question.mover), "A search of the game tree decides it."
        return self.finding(
            question, wins, reason, lambda option: search.is_known_lost(components_of(option), opponent)
        )


class Quotient(OwnMethod):
    name = "quotient"
    _own_quotient: GrowingQuotient | None = None

    def other_objection(self) -> str | None:
        if self.kind == "outcome" and self.suits_misere_theory:
            return None
        return "a quotient is for outcomes of impartial misère games"

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        components = components_of(question.position)
        quotient = self._quotient_for(components)
        quotient.cover(components)

        def shortlist(summand: Term) -> Iterable[tuple[int, ...]] | None:
            return quotient.shortlist(summand.as_components()[0]) if type(summand) is Heap else None

        wins = not quotient.is_lost(components)
        reason = "The components have a finite misère quotient, which says who wins any sum of them."
        return self.finding(question, wins, reason, lambda option: quotient.is_lost(components_of(option)), shortlist)

    def _quotient_for(self, components: list[Component]) -> GrowingQuotient:
        codes = {component.code if isinstance(component, Beans) else None for component in components}
        if len(codes) == 1 and (code := codes.pop()) is not None:
            return quotient_of_heaps(code, _LARGEST_HEAP_QUOTIENT)
        if self._own_quotient is None:
            self._own_quotient = GrowingQuotient(_LARGEST_QUOTIENT)
        return self._own_quotient


# Loopy games. An outcome may also be `DRAW`, whose remoteness is infinite. A move is the fastest win or the slowest
# loss, since a win that is not the fastest may lead round in a circle.


class FiniteLookAhead(OwnMethod):
    name = "look ahead"
    for_loopy_games = True
    _part: LookAhead | None = None
    _root: Turn | None = None

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        graph = self.work.graph
        if self._part is not None and self._part.graph is not graph:
            self._part = None
        turn = graph.place(question.position), int(question.mover is Player.RIGHT)
        # The last question's part often settles this one too.
        if self._part is None or not (turn == self._root or self._settles(self._part, turn, question)):
            self._part, self._root = LookAhead(graph, turn), turn
        part = self._part
        while not self._settles(part, turn, question):
            part.grow(for_remoteness=self.kind == "remoteness" or question.wants_move)

        move = None
        if question.wants_move and (best := part.best_option(turn)) is not None:
            moves = self.rules.each_move(question.position, question.mover)
            move = next(move for move in moves if move == graph.positions[best])
        return Finding(*self._bounds(part, turn), "A finite look ahead decides it, whatever lies beyond.", move)

    def _bounds(self, part: LookAhead, turn: Turn) -> Bounds:
        return part.outcome(turn) if self.kind == "outcome" else part.remoteness(turn)

    def _settles(self, part: LookAhead, turn: Turn, question: Question[Summand]) -> bool:
        if question.wants_move:
            lower, upper = part.remoteness(turn)
            return lower == upper
        return question.is_settled(*self._bounds(part, turn))


class LoopyTable(OwnMethod):
    name = "table"
    for_loopy_games = True

    def cost(self, question: Question[Summand]) -> float:
        return 0 if self.work.table is not None and question.position in self.work.table else _FIRST_TURN

    def decide(self, question: Question[Summand]) -> Finding[Summand]:
        work, position, mover = self.work, question.position, question.mover
        if work.table is None or position not in work.table:
            work.graph.place(position)
            work.table = work.graph.table("remoteness")
        plies = work.table.values_of([position], mover)[0]
        value: float = math.inf if plies is None else plies
        if self.kind == "outcome":
            value = DRAW if plies is None else WIN if mover_wins(plies, misere=self.rules.misere) else LOSS
        move = next(iter(work.table.best_for(position, mover)), None) if question.wants_move else None
        return Finding(value, value, "Retrograde analysis of every position that play can reach decides it.", move)


METHODS: tuple[type[OwnMethod], ...] = (
    DirectSearch,
    GrundyValues,
    CanonicalForms,
    TameSums,
    MisereForms,
    Search,
    Quotient,
    FiniteLookAhead,
    LoopyTable,
)
