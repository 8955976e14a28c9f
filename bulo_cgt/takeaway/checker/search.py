"""Checks a strategy: the certificate of the methods `search` and `table`. docs/search.md has the format.

A strategy lists *states*, each with a ceiling, and a reply to each of their moves. The reply must lead to a state
whose ceiling is low enough, so by induction on the counters every ceiling holds.

Many positions share one state. Each small component is replaced by an equal sum of *terms*, which are small games such
as * or *2 that the certificate defines. The sum of all those is the state's *stock*. The counters that stay on the
board are replaced by their least image under the symmetries. Each of these equalities is checked too.
"""

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import cast

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.bitboards import cells_of, components, mask_of, permute, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.checks import counted, flag, whole_number
from bulo_cgt.core.compiled.wide import bitboard, packed, unpacked, words_for
from bulo_cgt.core.outcome import Player
from bulo_cgt.core.resources import in_order
from bulo_cgt.storage.certificate import Certificate, require
from bulo_cgt.takeaway.checker import search_kernels
from bulo_cgt.takeaway.checker.claims import Evidence
from bulo_cgt.takeaway.checker.search_counts import read_counts
from bulo_cgt.takeaway.checker.search_kernels import SIXTEENTHS, Records
from bulo_cgt.takeaway.checker.search_plain_counts import read_plain_counts
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Position

Option = tuple[int, int, int, int]  # the side, its gain, how many counters stay on the board, and the stock

_MASKS_A_STEP = 1 << 27  # that a kernel may look at, before the clock is read
_PASSES_A_COUNT = 12  # over the masks
_MOST_CELLS = 256
_LOOKS, _WORST_LEAD = 5000, -3 * SIXTEENTHS  # the limits of looking ahead for a move


def below(limit: int, value: object) -> int:
    return whole_number("a cell, side or gain", value, least=0, most=limit - 1)


class Terms:
    """Checks each term, and gives it a bit field of the stock, as search_kernels.py draws it."""

    def __init__(self, terms: Sequence[Mapping[str, object]], game: Game, cells: int) -> None:
        self._game = game
        sides = 2 if game.partizan else 1
        scoring = game.bonus is not None
        self.sizes: dict[int, int] = {}  # by field
        self.moves: list[tuple[int, int, int, int]] = []  # side, gain, field, stock left
        self.wrapping = self._star = used = 0
        for term in terms:
            size = whole_number("a term's size", term["size"], least=1, most=cells)
            cancels = flag("cancels", term["cancels"])
            given = cast(list[list[int]], term["options"])
            options = [(below(sides, side), below(65, gain), left) for side, gain, left in given]
            require(options and all(self.weight(left) < size for _, _, left in options), "a term does not shrink")
            require(all((gain > 0) == scoring for _, gain, _ in options), "gains belong to scoring games")
            star = set(options) == {(side, 0, 0) for side in range(sides)}
            # * + * = 0 except in partizan misère play, and G + G = 0 in impartial normal play.
            allowed = star and not game.misere if game.partizan else star or not game.misere
            require(not cancels or (allowed and not scoring), "two of a term do not cancel under these rules")
            width = 1 if cancels else (cells // size).bit_length()
            field = ((1 << width) - 1) << used
            self.sizes[field] = size
            if cancels:
                self.wrapping |= field
            if star:
                self._star = 1 << used
            self.moves += [(side, gain, field, left) for side, gain, left in options]
            used += width
            require(used < 62, "there are too many terms")

    def weight(self, stock: int) -> int:
        """The sum of the sizes of a stock's terms. A move lowers the counters plus this, so play ends."""
        whole_number("a stock", stock, least=0, most=sum(self.sizes))
        return sum((stock & field) // (field & -field) * size for field, size in self.sizes.items())

    def equal(self, options: set[Option], stock: int, options_of: Callable[[int], set[Option]]) -> bool:
        """Whether a component equals a stock: it has the stock's options, and any others are reversible.

        Scoring play and partizan misère play allow no others.
        """
        game = self._game
        simple = options_of(stock)
        if not options > simple or game.bonus is not None or (game.partizan and game.misere):
            return options == simple
        if game.misere and not stock and not (self._star and (0, 0, 0, self._star) in options):  # the proviso
            return False
        return all(
            not rest and (side ^ game.partizan, 0, 0, stock) in options_of(left)
            for side, _, rest, left in options - simple
        )

    def floors(
        self, claimed: Sequence[Sequence[object]], options_of: Callable[[int], set[Option]], budget: Budget
    ) -> list[tuple[int, ...]]:
        """Each term's field and floors. Each side, moving first, must lose the term plus its floor as a number."""

        @functools.cache
        def loses(stock: int, mover: int, number: Fraction) -> bool:
            budget.tick()
            options = [(left, number) for side, _, _, left in options_of(stock) if side == mover]
            if number > 0 or number.denominator > 1:
                options.append((stock, number - Fraction(1, number.denominator)))
            return not any(loses(left, 1 - mover, -rest) for left, rest in options)

        require(self._game.partizan and not self._game.misere, "moves can be counted in partizan normal play only")
        rows = []
        for (field, size), (left, right) in zip(self.sizes.items(), claimed, strict=True):
            most = SIXTEENTHS * size
            floors = [whole_number("a floor", floor, least=-most, most=most) for floor in (left, right)]
            holds = all(loses(field & -field, side, Fraction(floors[side], SIXTEENTHS)) for side in range(2))
            require(holds, "a term is worth less than its floor")
            rows.append((field, *floors))
        return rows


class Strategy(Evidence):
    def __init__(self, certificate: Certificate, position: Position, budget: Budget) -> None:
        super().__init__(certificate, position, budget)
        given = certificate.evidence
        game = self.game

        # 1. Number the counters that some move can take, from 0. All bitboards below use those numbers.
        cells = self._cells = [below(game.cells, cell) for cell in given["cells"]]
        lists = [within(game.masks_of(side), int(position)) for side in self.sides]
        live = {cell for masks in lists for mask in masks for cell in cells_of(mask)}
        require(sorted(cells) == sorted(live) and len(cells) <= _MOST_CELLS, "the listed cells are not the position's")
        require(abs(self.end_value) < 64, "the bonus is too large for a strategy")
        self._words = words_for(len(cells))
        self._ranks = {cell: rank for rank, cell in enumerate(cells)}
        lists = self._lists = [[self._local(mask) for mask in masks] for masks in lists]
        masks = [mask for masks in lists for mask in masks]

        # 2. Check the terms, the links by which components are found, and the symmetries.
        terms = Terms(given["atoms"], game, len(cells))
        require(len(masks) + len(terms.moves) < search_kernels.NO_MOVE, "there are too many moves")
        links = {(1 << below(len(cells), one)) | (1 << below(len(cells), other)) for one, other in given["links"]}
        require(all(components([*links, m & -m], m) == [m] for m in masks), "a move is not held together by links")
        symmetries = {tuple(below(len(cells), cell) for cell in symmetry) for symmetry in given["symmetries"]}
        images, clashes = self._read_symmetries(symmetries, links)

        # 3. Read the small components, each with its stock, and the states.
        small, listed = (certificate.array(name, "int64", None, self._words + 1) for name in ("pieces", "states"))
        ceilings, replies = (
            certificate.array("ceilings", "int8", len(listed)),
            certificate.array("replies", "uint16", None),
        )
        budget.require(replies.nbytes + 5 * listed.nbytes + 16 * small.nbytes, "checking this strategy")
        anywhere = unpacked(np.bitwise_or.reduce(listed[:, :-1], axis=0))
        require(anywhere >> len(cells) == 0, "a state has counters outside the position")
        require(game.partizan or not (listed[:, -1] & 1).any(), "an impartial game has no states for Right")
        states = self._rows(listed[:, :-1], listed[:, -1], ceilings)
        stocks = {unpacked(row[:-1]): int(row[-1]) for row in small}
        neighbours = [sum(link ^ (1 << cell) for link in links if (link >> cell) & 1) for cell in range(len(cells))]
        self._rules = search_kernels.Rules(
            moves=self._moves(terms),
            neighbours=self._rows(packed(neighbours, self._words), 0),
            components=_in_order(self._rows(packed(stocks, self._words), list(stocks.values()))),
            wrapping=terms.wrapping,
            units=sum(field & -field for field in terms.sizes),
            counts=read_counts([[], []], [], [], self._words),
            plain_counts=read_plain_counts([[], []], [], self._words),
            floors=np.zeros((0, 3), np.int64),
            images=images,
            clashes=clashes,
            partizan=int(game.partizan),
            scoring=self.scoring,
            counting="floors" in given,
            weighing=certificate.version >= 3,
            end_value=self.end_value,
            states=_in_order(states),
        )

        # 4. Each small component equals its stock.
        options_of = functools.lru_cache(1024)(lambda stock: self._options(0, stock))
        self._check_components(stocks, terms, symmetries, options_of, budget)

        # 5. Check the premises of counting moves, where the strategy relies on that, and then every reply.
        if self._rules.counting:
            floors = terms.floors(given["floors"], options_of, budget)
            self._rules = self._rules._replace(floors=np.array(floors, np.int64).reshape(-1, 3))
            if self._rules.weighing:
                counts = read_counts(lists, given["shelters"], given["wings"], self._words)
                self._rules = self._rules._replace(counts=counts)
            else:
                plain = read_plain_counts(lists, given["shelters"], self._words)
                self._rules = self._rules._replace(plain_counts=plain)
        self._check_replies(states, replies, budget)

        self._lost: set[tuple[int, int]] = set()
        self.steps = [
            f"A strategy answers all {counted(len(replies), 'move')} from {counted(len(states), 'position')}."
        ]
        if self._rules.counting:
            self.steps.append("It ends where a player is sure of as many moves as the other, who is to move, can get.")
        if stocks:
            games = counted(len(terms.sizes), "small game")
            self.steps.insert(0, f"Each of {counted(len(stocks), 'small component')} equals a sum drawn from {games}.")

    def _check_components(
        self,
        stocks: dict[int, int],
        terms: Terms,
        symmetries: set[tuple[int, ...]],
        options_of: Callable[[int], set[Option]],
        budget: Budget,
    ) -> None:
        for component, stock in stocks.items():
            require(0 < component < 1 << len(self._cells), "a component has counters outside the position")
            require(terms.weight(stock) <= component.bit_count(), "a stock outweighs its component")
            images = (permute(component, symmetry) for symmetry in symmetries)
            require(all(stocks.get(image) == stock for image in images), "a component differs from its image")
        for component, stock in stocks.items():
            budget.tick()
            if not terms.equal(self._options(component, 0), stock, options_of):
                text = Position(self.game, permute(component, self._cells)).text
                require(False, f"the component {text} is not equal to its sum")

    def _read_symmetries(self, symmetries: set[tuple[int, ...]], links: set[int]) -> tuple[Records, NDArray[np.bool_]]:
        """Check that they are a group that keeps moves and links. Returns the `images` and `clashes` of the kernels."""
        require(len(symmetries) < 256, "there are too many symmetries")
        size, masks = len(self._cells), [mask for masks in self._lists for mask in masks]
        images = np.zeros(
            (len(symmetries), -(-size // 8), 256), np.dtype([("counters", bitboard(self._words))], align=True)
        )
        clashes = np.ones((len(symmetries), len(masks)), np.bool_)
        identity = tuple(range(size))
        for k, symmetry in enumerate(symmetries):
            require(tuple(sorted(symmetry)) == identity, "a symmetry is not a permutation")
            for kept in (*self._lists, links):
                require({permute(mask, symmetry) for mask in kept} == set(kept), "a symmetry does not keep the moves")
            products = {tuple(symmetry[cell] for cell in other) for other in symmetries}
            require(products <= symmetries | {identity}, "the symmetries are not a group")
            for cell, image in enumerate(packed([1 << image for image in symmetry], self._words)):
                images["counters"][k, cell >> 3, ((np.arange(256) >> (cell & 7)) & 1) == 1] |= image
            if tuple(symmetry[image] for image in symmetry) == identity:
                clashes[k] = [(permute(mask, symmetry) & mask) != 0 for mask in masks]
        return images, clashes  # type: ignore[return-value]

    def _moves(self, terms: Terms) -> Records:
        rows = [(mask, side, self.gain(mask), 0, 0) for side, masks in enumerate(self._lists) for mask in masks]
        rows += [(0, *move) for move in terms.moves]
        numbers = [(name, np.dtype(np.int64)) for name in ("side", "gain", "field", "left")]
        layout = np.dtype([("mask", bitboard(self._words)), *numbers], align=True)
        return np.array([(*packed([mask], self._words), *rest) for mask, *rest in rows], layout)

    def _rows(
        self,
        counters: NDArray[np.int64],
        words: NDArray[np.int64] | Sequence[int] | int,
        ceilings: NDArray[np.generic] | int = 0,
    ) -> Records:
        layout = [("counters", bitboard(self._words)), ("word", np.dtype(np.int64)), ("ceiling", np.dtype(np.int64))]
        rows = np.zeros(len(counters), np.dtype(layout, align=True))
        rows["counters"], rows["word"], rows["ceiling"] = counters, words, ceilings
        return rows  # type: ignore[return-value]

    def _options(self, counters: int, stock: int) -> set[Option]:
        found = np.empty((len(self._rules.moves), 4), np.int64)
        count = search_kernels.options_of(
            self._rules, self._rows(packed([counters], self._words), stock << 1)[0], found
        )
        return set(map(tuple, found[:count].tolist()))

    def _check_replies(self, states: Records, replies: NDArray[np.uint16], budget: Budget) -> None:
        rules = self._rules
        moves = len(rules.moves)

        # 1. The check of one reply may look at every mask. So a step takes some states, or only some moves of one.
        passes = _PASSES_A_COUNT * (1 + len(rules.images)) if rules.counting else 1
        pairs = 1 + _MASKS_A_STEP // (passes * (100 + moves))
        rows = max(1, pairs // max(1, moves))
        steps = [
            (start, first, min(first + pairs, moves))
            for start in range(0, len(states), rows)
            for first in range(0, max(1, moves), pairs)
        ]

        # 2. Find where each step's replies begin.
        def moves_in(step: tuple[int, int, int]) -> int:
            budget.tick()
            start, first, last = step
            return search_kernels.count_moves(rules.moves[first:last], states[start : start + rows])

        firsts = list(accumulate(map(moves_in, steps), initial=0))

        # 3. Check them.
        def unanswered(number: int) -> int:
            start, first, last = steps[number]
            some = states[start : start + rows]
            return search_kernels.unanswered_state(rules, some, first, last, replies[firsts[number] :])

        found = in_order(unanswered, range(len(steps)), min(budget.threads, len(steps) or 1))
        for (start, _, _), row in zip(steps, found, strict=True):
            require(row < 0, f"a move from state {start + row} of the strategy has no good enough reply")
            budget.tick(1 / len(steps))
        require(firsts[-1] == len(replies), "the strategy has replies to no move")

    def _local(self, bits: int) -> int:
        """A bitboard of the game, in the strategy's own numbers."""
        return mask_of(self._ranks[cell] for cell in cells_of(bits) if cell in self._ranks)

    def _assess(self, counters: Iterable[int], side: int) -> tuple[list[int], list[int]]:
        """The ceiling of each position, and the lead of the side that waits in it."""
        rows = self._rows(packed(counters, self._words), side, -search_kernels.UNKNOWN)
        leads = np.zeros(len(rows), np.int64)
        search_kernels.assess(self._rules, rows, leads)
        return rows["ceiling"].tolist(), leads.tolist()

    def ceiling(self, bits: int, side: Player) -> float:
        counters = self._local(bits)
        mover = self.sides.index(side) if self.game.partizan else 0
        (found,), _ = self._assess([counters], mover)
        if (counters, mover) in self._lost:
            return -1
        return math.inf if found == search_kernels.UNKNOWN else found

    def candidates(self, bits: int, moves: list[int]) -> list[int]:
        """A count of moves reserves them greedily, so two moves later it may hold only after a few more."""
        for mover, side in enumerate(self.sides if self._rules.counting else ()):
            self._looks = _LOOKS
            if moves == self.game.legal_masks(bits, side):
                for depth in range(bits.bit_count() // 2 + 1):  # iterative deepening, which fills `_lost`
                    if self._wins(self._local(bits), mover, depth):
                        break
        return super().candidates(bits, moves)

    def _wins(self, counters: int, mover: int, depth: int) -> bool:
        """Whether a ceiling follows within so many more rounds. The losses that show it are noted."""
        if self._looks <= 0:
            return False
        self._looks -= 1
        options = [counters ^ mask for mask in within(self._lists[mover], counters)]
        ceilings, leads = self._assess(options, 1 - mover)
        if min(ceilings, default=0) < 0 or any((option, 1 - mover) in self._lost for option in options):
            return True
        for lead, option in sorted(zip(leads, options, strict=True), reverse=True)[: 2 * depth]:
            answers = within(self._lists[1 - mover], option)
            if lead >= _WORST_LEAD and all(self._wins(option ^ mask, mover, depth - 1) for mask in answers):
                self._lost.add((option, 1 - mover))
                return True
        return False


def _in_order(rows: Records) -> Records:
    """By the counters as one signed number, then by word and ceiling."""
    *low, high = rows["counters"].T
    return rows[np.lexsort([rows["ceiling"], rows["word"], *(word.view(np.uint64) for word in low), high])]
