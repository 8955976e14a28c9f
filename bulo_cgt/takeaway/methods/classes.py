"""Decides a misère sum over classes of equal games that are built from its components.

Unlike the `split` method, it never lists the subsets of a half, so a half may have any size.
"""

from functools import partial
from itertools import accumulate

import numpy as np

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import NATURAL_KINDS, Finding, Question, Task
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import halves_argument
from bulo_cgt.takeaway.shared.component_values import ComponentValues
from bulo_cgt.takeaway.shared.method import TakeawayMethod, under_opening_rule, write_claim
from bulo_cgt.theory.misere.misere_forms import ENDGAME, Node, simplify
from bulo_cgt.theory.misere.misere_sums import add, halves
from bulo_cgt.theory.workspace import followers, working

_WORK = "the search for classes of equal games"


class Classes(TakeawayMethod):
    name = "classes"
    certifies = NATURAL_KINDS
    takes_turns, share = True, 20

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._values: dict[Position, ComponentValues[Node]] = {}  # for the position last asked about

    def objection(self) -> str | None:
        if self.game.partizan or self.kind != "outcome" or not self.game.misere:
            return (
                f"building classes of equal games is for impartial misère games without scores, and this is {self.game}"
            )
        return None

    def cost(self, question: Question[Position]) -> float:
        return 3.0

    def run(self, question: Question[Position]) -> Finding[Move]:
        position, bits, budget = question.position, int(question.position), self.budget
        if under_opening_rule(position):
            raise Undecided("classes of equal games know no opening rule")
        if not self.forced and len(position.components()) < 2:
            raise Undecided("the position is a single component")
        from bulo_cgt.takeaway.methods.split.pair_strategy import PairStrategy
        from bulo_cgt.theory.misere.pair_tables import PairTable

        with working(_WORK, budget):
            # Step 1. Group the components into two halves, and find the misère form of each.
            if position not in self._values:
                self._values = {position: ComponentValues(self.game.masks, bits, budget, ENDGAME, add, simplify)}
            values = self._values[position]
            sides = [sum(regions) for regions in halves(values.regions, lambda region: values.value(region).birthday)]
            roots = [values.value(side) for side in sides]

            # Step 2. Number all that can follow either form, and solve every sum of two of those.
            nodes = [ENDGAME]
            if ENDGAME not in roots:
                nodes = sorted({node for root in roots for node in followers(root, Node.options)})
            numbers = {node: number for number, node in enumerate(nodes)}
            starts = np.array([0, *accumulate(len(node.moves) for node in numbers)], np.int64)
            options = np.fromiter((numbers[move] for node in numbers for move in node.moves), np.int32, starts[-1])
            table = PairTable(starts, options, [[numbers.get(root, 0)] for root in roots], budget)

            def listed_pairs(counters: int) -> list[tuple[int, int]] | None:
                """The pairs to list if the position is shown lost. A class alone needs none."""
                one, other = (values.value(counters & side) for side in sides)
                if ENDGAME in (one, other):
                    return [] if one.lost or other.lost else None
                # A class that is not in the table comes from a reversible move, which a winner never needs.
                if one in numbers and other in numbers and (pair := (numbers[one], numbers[other])) in table:
                    return [(table.numbers[pair[0]], table.numbers[pair[1]])] if table.has_value(pair, 0) else None
                return None

            # Step 3. Read off the position and, if it is won, a move to a lost one.
            claim = self.claim_from_losses(position, lambda counters: listed_pairs(counters) is not None)

        def certificate() -> Certificate:
            with working(_WORK, budget):
                strategy = PairStrategy(table, listed_pairs(bits ^ (claim.move or 0)) or [], budget)
            evidence = values.evidence() | {"half": f"{sides[0]:x}"}
            return Certificate(
                self.name, write_claim(position, {Player.LEFT: claim}), evidence, strategy.arrays(budget)
            )

        reason = "The components make two halves, and a table says who wins each sum of the halves' misère forms."
        return self.finding(claim, reason, certificate, partial(halves_argument, position, claim.move, sides))

    @property
    def holds_memory(self) -> bool:
        return bool(self._values)
