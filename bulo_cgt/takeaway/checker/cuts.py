"""Checks cuts. docs/certificates.md has the argument and the format.

Each lemma is about a small game, in which the defender counts as Left. It gives each position a *floor*: some
multiples of up, with or without a star, that its value is proved to reach. Such a multiple is called a *goal*. The
defender wins a position moving second just when its value is at least 0.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from functools import cache, reduce
from itertools import chain
from typing import Any, NamedTuple

from bulo_cgt.core.bitboards import cells_of, mask_of, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import counted, one_of, whole_number
from bulo_cgt.core.outcome import Player
from bulo_cgt.storage.certificate import Certificate, require
from bulo_cgt.takeaway.checker.claims import Evidence
from bulo_cgt.takeaway.checker.cuts_sums import Sums
from bulo_cgt.takeaway.checker.cuts_ups import (
    BYTES_A_POSITION,
    ZERO,
    Table,
    Ups,
    highest,
    left_options,
    reaches,
    read_goal,
    right_options,
    sums_of,
)
from bulo_cgt.takeaway.rules.position import Position

Floor = Callable[[int], list[Ups]]


class _Game(NamedTuple):
    cells: int
    defences: tuple[int, ...]
    attacks: tuple[int, ...]


class _Part(NamedTuple):
    region: int
    floor: Floor  # looks at the region only


class Cuts(Evidence):
    def __init__(self, certificate: Certificate, position: Position, budget: Budget) -> None:
        super().__init__(certificate, position, budget)
        game = self.game
        require(game.partizan and not game.misere, "cuts are for partizan games in normal play")
        self._budget = budget.part(math.inf)
        self._records = certificate.evidence["lemmas"]
        self._checked: dict[int, tuple[_Game, Floor]] = {}
        self._searches = certificate.evidence.get("searches", {})
        require(not self._searches or certificate.version >= 3, "a search of cuts is listed only from version 3 on")
        self._sums: dict[Player, Sums] = {}
        self._bytes = self._largest_table = self._replies = 0
        self._roots: list[tuple[Player, _Part]] = []
        self.steps = [
            "A player may decline to cross a cut that no move of the opponent crosses, so for that player the whole is "
            "at least as good as the sum of the parts."
        ]
        roots = certificate.evidence["roots"]
        require(len(roots) <= 2, "a certificate has at most two roots")
        for record in roots:
            side = Player(record["defender"])
            whole = _Game(game.cells, game.masks_of(side), game.masks_of(side.opponent))
            if "lemma" in record:
                part = self._part(record, whole, len(self._records))
            else:
                part = self._searched(record, side, whole)
            require(reaches(part.floor(part.region), ZERO), f"the cuts do not show that {side} wins moving second")
            self._roots.append((side, part))
            self.steps.append(f"{side} wins {Position(game, part.region).text} moving second.")
        self.steps += self._summary()
        budget.untimed().lend(self._budget, math.inf)  # play finds more floors, long after the check

    def ceiling(self, bits: int, side: Player) -> float:
        for defender, part in self._roots:
            if defender is not side and reaches(part.floor(bits), ZERO):
                outside = bits & ~part.region
                if not outside or not any(move & outside for move in within(self.game.masks_of(side), bits)):
                    return -1
        return 1

    def work_out(self, bits: int, side: Player) -> int | None:
        if side in self._sums and any(defender is side and not bits & ~part.region for defender, part in self._roots):
            return self._sums[side].winning_move(bits)
        return None

    def _part(self, record: Any, outer: _Game, before: int) -> _Part:
        """A lemma's cells stand for some of the outer game's, whose moves among them make the lemma's game."""
        self._budget.tick()
        cells = [whole_number("a cell", cell, least=0, most=outer.cells - 1) for cell in record["cells"]]
        rank = {cell: i for i, cell in enumerate(cells)}
        covered = mask_of(cells)
        region = int(record["region"], 16)
        require(len(rank) == len(cells), "a part lists a cell twice")
        require(region >= 0 and not region & ~covered, "a part's region lies outside its cells")

        def inward(bits: int) -> int:
            return mask_of(rank[cell] for cell in cells_of(bits))

        defences, attacks = (tuple(sorted(map(inward, within(ms, covered)))) for ms in (outer.defences, outer.attacks))
        number = whole_number("a lemma's number", record["lemma"], least=0, most=before - 1)
        game = _Game(len(cells), defences, attacks)
        if number not in self._checked:
            self._checked[number] = game, cache(self._lemma(number, game))
        checked, inner = self._checked[number]
        require(checked == game, "one lemma is used for two different games")
        return _Part(region, lambda bits: inner(inward(bits & region)))

    def _lemma(self, number: int, game: _Game) -> Floor:
        kind = one_of("a lemma's kind", self._records[number]["kind"], ("pairing", "table", "cuts"))
        if kind == "pairing":
            return _pairing(game)
        if kind == "table":
            return self._table(game)
        return self._cuts(number, game)

    def _table(self, game: _Game) -> Floor:
        self._largest_table = max(self._largest_table, game.cells)
        self._hold(BYTES_A_POSITION << game.cells)
        return Table(game.cells, game.defences, game.attacks, self._budget).floor

    def _hold(self, size: int) -> None:
        self._bytes += size
        self._budget.require(self._bytes, "checking these cuts")

    def _searched(self, record: Any, side: Player, whole: _Game) -> _Part:
        """A root that rests on the bounds of a search."""
        region = int(record["region"], 16)
        require(0 <= region < 1 << whole.cells, "a root's region lies outside the board")
        if side not in self._sums:
            require(side.value in self._searches, f"no search is listed for {side}")
            self._sums[side] = Sums(*whole, self._searches[side.value], self._budget, self._hold)
        sums = self._sums[side]
        return _Part(region, lambda bits: sums.floor(bits & region))

    def _cuts(self, number: int, game: _Game) -> Floor:
        record = self._records[number]

        # 1. Read each cut: its disjoint parts, and the attacks that lie in none of them.
        known: dict[str, _Part] = {}
        cuts = []
        for entries in record["cuts"]:
            known |= {repr(entry): self._part(entry, game, number) for entry in entries if repr(entry) not in known}
            parts = [known[repr(entry)] for entry in entries]
            home = {cell: part.region for part in parts for cell in cells_of(part.region)}
            require(len(home) == sum(part.region.bit_count() for part in parts), "two parts of a cut overlap")
            cuts.append((parts, [move for move in game.attacks if move & ~home.get(move.bit_length() - 1, 0)]))

        # 2. A position reaches the sum of its parts' floors, for each cut that no attack crosses, and any listed goal.
        listed: dict[int, list[Ups]] = {}

        def floor(bits: int) -> list[Ups]:
            self._budget.tick()
            usable = (parts for parts, crossing in cuts if not any(move & bits == move for move in crossing))
            sums = (reduce(sums_of, (part.floor(bits) for part in parts), [ZERO]) for parts in usable)
            return highest(chain(listed.get(bits, []), *sums))

        # 3. Each listed goal needs a reply to every attack.
        claims = []
        for entry in record["replies"]:
            goal = read_goal(entry)
            bits = int(entry["position"], 16)
            claims.append((bits, goal, [int(move, 16) for move in entry["moves"]]))
            listed.setdefault(bits, []).append(goal)
        for bits, goal, moves in claims:
            _check_replies(game, floor, bits, goal, moves)
            self._replies += len(moves)
        return floor

    def _summary(self) -> list[str]:
        kinds = Counter(self._records[number]["kind"] for number in self._checked)
        pairs, replies = counted(kinds["pairing"], "pair"), counted(self._replies, "move")
        searched = sum(sums.checked for sums in self._sums.values())
        sentences = (
            (kinds["pairing"], f"Parts that are negatives of each other cancel ({pairs})."),
            (kinds["table"], f"Parts of up to {self._largest_table} counters were compared with multiples of up."),
            (self._replies, f"In larger parts, each of {replies} has a reply that leaves such cuts."),
            (searched, f"Sums of components were compared with ups, move by move ({counted(searched, 'bound')})."),
        )
        return [sentence for count, sentence in sentences if count]


def _check_replies(game: _Game, floor: Floor, bits: int, goal: Ups, moves: list[int]) -> None:
    """The position less the goal is won moving second. Every premise is about a position with fewer counters."""
    threats = [(bits ^ attack, goal) for attack in within(game.attacks, bits)]
    threats += [(bits, option) for option in left_options(goal)]
    require(0 <= bits < 1 << game.cells and len(moves) == len(threats), "a move has no reply")
    defences = set(game.defences)
    for (left, wanted), reply in zip(threats, moves, strict=True):
        # A reply of 0 is made in the goal. A move in the goal must be answered on the board, or the induction fails.
        if reply or left == bits:
            require(reply in defences and left & reply == reply, "a reply is not legal")
        enough = [wanted] if reply else right_options(wanted)
        reached = floor(left ^ reply)
        require(any(reaches(reached, bound) for bound in enough), "a reply leaves a position that no cut decides")


def _pairing(game: _Game) -> Floor:
    """The first half of the cells are the partners of the second half."""
    half = game.cells // 2
    defences = set(game.defences)
    require(game.cells % 2 == 0, "a pairing has an odd number of cells")

    def image(bits: int) -> int:
        first_half = bits & ((1 << half) - 1)
        return (bits >> half) | (first_half << half)

    require(
        all(image(move) in defences and not image(move) & move for move in game.attacks),
        "the pairing fails: the image of a move is no legal reply",
    )
    return lambda bits: [ZERO] if image(bits) == bits else []
