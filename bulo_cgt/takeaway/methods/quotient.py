"""Positions decided by the misère quotient of their components, where that is small.

The quotient (Plambeck and Siegel) is a finite monoid in which each component that can arise has an element. A sum is
lost exactly when the product of its components' elements is marked as lost. A `Word` lists the factors of a product.
"""

from functools import partial

import numpy as np

from bulo_cgt.core.arguments import Argument, Sides, Step
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import NATURAL_KINDS, Finding, Question, Task
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import OutOfBudget, TooLargeError, Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import after_move
from bulo_cgt.takeaway.shared.component_values import ComponentValues
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, write_claim
from bulo_cgt.theory.misere.quotient_search import QuotientSearch, Word, word_of
from bulo_cgt.theory.workspace import working

MOST_ELEMENTS = 160  # quotients that pass this are slow to find, and seldom finite
_WORK = "the search for a misère quotient"


class Quotient(TakeawayMethod):
    name = "quotient"
    certifies = NATURAL_KINDS
    takes_turns, share = True, 24

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._quotient: _GrowingQuotient | None = None

    def objection(self) -> str | None:
        if self.game.partizan or not self.misere_play:
            return f"a quotient is for impartial misère games without scores, and this is {self.game}"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 3.0

    def run(self, question: Question[Position]) -> Finding[Move]:
        if self._quotient is None:
            self._quotient = _GrowingQuotient(self.root, self.budget)
        reason = "The components that can arise have a finite misère quotient, which says who wins any sum of them."
        certificate = partial(self._quotient.certificate, question.position)
        argument = partial(self._quotient.argument, question.position)
        return self.finding_from_losses(question, self._quotient.is_lost, reason, certificate, argument)

    @property
    def holds_memory(self) -> bool:
        return self._quotient is not None


class _GrowingQuotient:
    """The quotient of all components that can arise from one position. It takes in each as it is met."""

    def __init__(self, position: Position, budget: Budget) -> None:
        self.search = QuotientSearch(MOST_ELEMENTS)
        self._generators: dict[frozenset[Word], Word] = {}
        self._heaps: list[Word] = [()]  # the Nim heaps, by size
        self._too_large: set[frozenset[Word]] = set()  # options that took the quotient past its limit
        self._budget = budget
        self.values = ComponentValues[Word](position.game.masks, int(position), budget, (), _joined, self._generator)

    def is_lost(self, bits: int, heap: int) -> bool:
        """With a nim-heap added, which the quotient grows to take in."""
        with working(_WORK, self._budget):
            word = self.values.value(bits)
            while len(self._heaps) <= heap:
                self._heaps.append(self._generator(frozenset(self._heaps)))
        return bool(self.search.monoid.lost[self.search.monoid.element(word + self._heaps[heap])])

    def _generator(self, options: frozenset[Word]) -> Word:
        """The word of a component with these options. A new one becomes a generator of the quotient."""
        if options not in self._generators and options not in self._too_large:
            try:
                self.search.add(options)
                self._generators[options] = (len(self.search.rules) - 1,)
            except OutOfBudget:
                raise
            except TooLargeError:
                self._too_large.add(options)
        if options in self._too_large:
            raise Undecided(f"the components have no misère quotient of up to {MOST_ELEMENTS} elements")
        return self._generators[options]

    def argument(self, position: Position, claim: Claim, sides: Sides) -> Argument:
        lost = self.search.monoid.lost
        text = (
            f"The components that can arise have a misère quotient: a multiplication table of {len(lost)} elements, "
            "with one element for each component. A sum is lost just where the product of its components' elements is "
            f"among {int(lost.sum())} marked ones. {after_move(position, claim.move)[1]} the product is marked, so "
            f"{sides.opponent if claim.move else sides.mover} loses."
        )
        return Argument((Step(text),), complete=False)

    def certificate(self, position: Position, claim: Claim) -> Certificate:
        monoid = self.search.monoid
        rules = {
            tuple(sorted({monoid.element(option) for option in options})): monoid.element([generator])
            for generator, options in enumerate(self.search.rules)
        }
        listed = [{"options": list(options), "element": element} for options, element in rules.items()]
        evidence = self.values.evidence() | {"rules": listed}
        written = write_claim(position, {Player.LEFT: claim})
        lost = monoid.lost.astype(np.uint8)
        return Certificate(Quotient.name, written, evidence, {"products": monoid.table, "lost": lost})


def _joined(one: Word, other: Word) -> Word:
    return word_of(one + other)
