"""Decides a partizan position by cuts, with more and more effort, and writes the cuts that it used as a certificate."""

import math
import weakref
from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import NamedTuple

from bulo_cgt.core.bitboards import components, mask_of, permute, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question, Task
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.methods.cuts.argument import cut_argument
from bulo_cgt.takeaway.methods.cuts.parts import Lemma, Part, Ups
from bulo_cgt.takeaway.methods.cuts.planner import NO_CUT, Effort, Planner, StripPlan
from bulo_cgt.takeaway.methods.cuts.sums import SumSearch
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, counts_moves, write_claim
from bulo_cgt.takeaway.shared.pairings import Subgame

EFFORTS = (
    Effort(table=0, rounds=0),
    Effort(table=12, rounds=0),
    Effort(table=16, rounds=0),
    Effort(table=20, rounds=0),
    Effort(table=20, rounds=0, search=99),
    Effort(table=20, rounds=1, brief=True),  # on larger positions, parts that cancel often make this the quicker
    Effort(table=20, rounds=0, search=160),
    Effort(table=20, rounds=1),
    Effort(table=20, rounds=2),
    Effort(table=25, rounds=0),
    Effort(table=25, rounds=2),
)

_MOST_OPENINGS = 16
_MOST_COUNTERS_COUNTED = 64
_MOST_CELLS_SEARCHED = 1024  # in the whole board, which is the first box of a search
_SIDES = {Player.LEFT: 0, Player.RIGHT: 1}


class Verdict(NamedTuple):
    move: int | None  # the winning first move; None where there is none
    part: Part | SumSearch  # why the winner, now moving second, wins


def fair_allowance(position: Position) -> int:
    """The larger a position, the less hope there is in a search, and the longer cuts are worth trying."""
    return min(position.counters, 128) ** 3 // 8


class Cuts(TakeawayMethod):
    """Unless it is forced, it gives up after a fair allowance of work."""

    name, teaches = "cuts", True
    certifies = NATURAL_KINDS
    takes_turns = True
    share = 32.0

    def __init__(self, task: Task[Position, Move], budget: Budget) -> None:
        super().__init__(task, budget)
        self._planner = Planner(budget, math.inf if self.forced else fair_allowance(self.root))
        weakref.finalize(self, self._planner.forget)
        self._verdicts: dict[tuple[int, Player], Verdict] = {}
        self._searches: dict[int, SumSearch] = {}  # by the size of their tables

    def objection(self) -> str | None:
        if not self.game.partizan or not self.normal_play:
            return f"cuts are for partizan games in normal play, and this is {self.game}"
        return None

    def cost(self, question: Question[Position]) -> float:
        # Where a search can count moves, it mostly wins the race. Cuts then get a brief turn, for the easy cases.
        if self.root.counters <= _MOST_COUNTERS_COUNTED and counts_moves(self.root):
            self.share = 1 / 3
            return 0.03
        return 1.0

    def run(self, question: Question[Position]) -> Finding[Move]:
        position = question.position
        # A certificate speaks for both players, and the tables made for one often serve the other.
        found = self._decide(int(position), list(Player) if self.task.certify else [question.mover])[question.mover]
        reason = (
            "The winner can cut what is left along lines that the loser's moves do not cross, into parts whose values "
            "add up in the winner's favour."
        )
        argument = None
        if isinstance(found.part, SumSearch):
            reason = "A search decides it, which stops wherever one player can cut what is left into parts that win."
        else:
            argument = partial(cut_argument, position, question.mover, found.move, found.part)
        return self.finding(_claim(found), reason, partial(self._certificate, position), argument)

    def _decide(self, bits: int, sides: list[Player]) -> dict[Player, Verdict]:
        """With more and more effort. What is found stays, for the next turn."""
        planner, verdicts = self._planner, self._verdicts
        try:
            for effort in EFFORTS:
                planner.effort = effort
                for side in sides:
                    if (bits, side) not in verdicts and (found := self._verdict(bits, side)):
                        verdicts[bits, side] = found
            if any((bits, side) not in verdicts for side in sides):
                raise Undecided(NO_CUT)
        except Undecided as error:
            learnt = [
                f"{side} {'loses' if verdicts[bits, side].move is None else 'wins'} moving first"
                for side in sides
                if (bits, side) in verdicts
            ]
            raise error.noting(*learnt) from None
        return {side: verdicts[bits, side] for side in sides}

    def _verdict(self, bits: int, side: Player) -> Verdict | None:
        planner, game = self._planner, self.game
        if not planner.effort.search:
            return verdict(planner, game, bits, side)
        if bits.bit_count() > planner.effort.search or game.cells > _MOST_CELLS_SEARCHED:
            return None
        # Ups measure a position well only if it is all-small, as it is where every counter is a move for both players.
        if counts_moves(Position(game, bits)):
            return None
        if (table := planner.effort.table) not in self._searches:
            whole = Subgame(game.cells, tuple(tuple(sorted(game.masks_of(player))) for player in Player))
            self._searches[table] = SumSearch(whole, table, planner)
        search = self._searches[table]
        return Verdict(search.winning_move(bits, _SIDES[side]), search) if search.is_promising(bits) else None

    def _certificate(self, position: Position) -> Certificate:
        verdicts = self._decide(int(position), list(Player))
        self._planner.allowance = math.inf
        writer = EvidenceWriter([found.part for found in verdicts.values() if isinstance(found.part, Part)])
        roots, searches = [], {}
        for side, found in verdicts.items():
            defender = side.opponent if found.move is None else side
            if isinstance(found.part, Part):
                roots.append({"defender": defender.value, **writer.part(found.part)})
            else:
                roots.append({"defender": defender.value, "region": f"{int(position) ^ (found.move or 0):x}"})
                searches[defender.value] = found.part.evidence(_SIDES[defender])
        claim = write_claim(position, {side: _claim(found) for side, found in verdicts.items()})
        evidence = {"roots": roots, "lemmas": writer.lemmas()}
        if searches:
            return Certificate(self.name, claim, {**evidence, "searches": searches}, version=3)
        return Certificate(self.name, claim, evidence)


def _claim(found: Verdict) -> Claim:
    return Claim(LOSS if found.move is None else WIN, found.move)


def verdict(planner: Planner, game: Game, bits: int, side: Player) -> Verdict | None:
    """Whether `side` wins moving first, if the planner's present effort shows it."""
    ours, theirs = within(game.masks_of(side), bits), within(game.masks_of(side.opponent), bits)

    # Step 1. Try to show that `side` defends after a promising first move, or that the opponent defends at once.
    openings = _openings(ours, theirs, bits)[: 1 if planner.effort.brief else None]
    wins = [(ours, theirs, move) for move in openings]
    loss = [(theirs, ours, 0)]
    groups = [wins, loss]
    if 2 * len(theirs) >= 3 * len(ours):  # with so many fewer moves, a loss is the likelier
        groups.reverse()
    for group, rounds in product(groups, sorted({0, planner.effort.rounds})):
        for defences, attacks, move in group:
            plan, cells = planner.plan(defences, attacks, bits ^ move)
            if plan.holds(plan.strip.full, Ups(), rounds):
                return Verdict(move or None, Part(plan, cells, mask_of(cells)))

    # Step 2. Try every first move, with the cuts and tables of the position itself.
    if planner.effort.table and not planner.effort.brief:
        plan, cells = planner.plan(ours, theirs, bits)
        if first := plan.answer(plan.strip.full, Ups(), planner.effort.rounds):
            return Verdict(permute(first, cells), Part(plan, cells, permute(plan.strip.full ^ first, cells)))
    return None


def _openings(ours: list[int], theirs: list[int], bits: int) -> list[int]:
    """The moves that are worth new cuts and tables: whole lines. Those that split the position evenly come first."""
    slabs = len(components(theirs, bits))
    lines = set(components(ours, bits))
    longest = sorted(ours, key=int.bit_count, reverse=True)[: 2 * _MOST_OPENINGS]
    largest = {}  # the size of the largest component that each move leaves
    for move in longest:
        if move in lines or len(components(theirs, bits ^ move)) < slabs:
            largest[move] = max(map(int.bit_count, components([*theirs, *ours], bits ^ move)), default=0)
    return sorted(largest, key=largest.__getitem__)[:_MOST_OPENINGS]


Record = dict[str, object]


class EvidenceWriter:
    """From what the planner found to the evidence of a certificate: only what the proof uses."""

    def __init__(self, roots: Iterable[Part]) -> None:
        self._cuts: dict[Lemma, dict[tuple[int, ...], list[Part]]] = {}
        self._replies: dict[Lemma, list[Record]] = {}
        self._done: set[tuple[Lemma, int, Ups]] = set()
        self._sizes: dict[Lemma, int] = {}
        for part in roots:
            self._use(part, part.region, Ups())
        self._order = sorted(self._sizes, key=lambda lemma: (isinstance(lemma, StripPlan), self._sizes[lemma]))

    def part(self, part: Part) -> Record:
        return {"lemma": self._order.index(part.lemma), "cells": list(part.cells), "region": f"{part.region:x}"}

    def lemmas(self) -> list[Record]:
        """Each comes after those that it needs."""
        records: list[Record] = [{"kind": lemma.kind} for lemma in self._order]
        for lemma, record in zip(self._order, records, strict=True):
            if isinstance(lemma, StripPlan):
                record["cuts"] = [list(map(self.part, cut)) for cut in self._cuts.get(lemma, {}).values()]
                record["replies"] = self._replies.get(lemma, [])
        return records

    def _use(self, part: Part, bits: int, goal: Ups) -> None:
        self._sizes[part.lemma] = len(part.cells)
        if isinstance(part.lemma, StripPlan):
            self._explain(part.lemma, part.inward(bits), goal)

    def _explain(self, plan: StripPlan, bits: int, goal: Ups) -> None:
        """Collects the cuts and replies which show that a position is at least the goal."""
        if (plan, bits, goal) in self._done:
            return
        self._done.add((plan, bits, goal))

        # Step 1. A cut may be enough. Each of its parts must then meet its share of the goal.
        for star, (ups, cut) in enumerate(plan.cuts(bits)):
            if goal.is_at_most(Ups(ups, star)):
                self._cuts.setdefault(plan, {})[tuple(id(part) for part, _ in cut)] = [part for part, _ in cut]
                for part, share in cut:
                    self._use(part, bits, share)
                return

        # Step 2. Otherwise replies were found, for this goal or a stronger one.
        proved = plan.replies[bits]
        if goal not in proved:
            self._explain(plan, bits, next(stronger for stronger in proved if goal.is_at_most(stronger)))
            return
        moves, attacks = proved[goal], within(plan.strip.attacks, bits)
        record = {"position": f"{bits:x}", "ups": goal.number, "star": goal.star, "moves": [f"{m:x}" for m in moves]}
        self._replies.setdefault(plan, []).append(record)

        # Step 3. Explain what each reply leaves.
        for attack, reply in zip(attacks, moves, strict=False):
            left = bits ^ attack ^ reply
            met = goal if reply else next(other for other in goal.right_options() if other.within(plan.bounds(left)))
            self._explain(plan, left, met)
        for option, reply in zip(goal.left_options(), moves[len(attacks) :], strict=True):
            self._explain(plan, bits ^ reply, option)
