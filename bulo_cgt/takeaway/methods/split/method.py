"""Decides an impartial position that falls into two halves, at once or after a move, over classes of equal games."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from bulo_cgt.core.bitboards import cells_of, mask_of, within
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.methods import LOSS, NATURAL_KINDS, WIN, Finding, Question
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Move, Position
from bulo_cgt.takeaway.shared.arguments import halves_argument
from bulo_cgt.takeaway.shared.method import Claim, TakeawayMethod, write_claim
from bulo_cgt.takeaway.shared.pairings import PairingFinder

Halves = tuple[list[int], list[int]]  # the cells of the larger half, and of the smaller

_LARGEST_HALF = 30  # counters
_MOST_FAILURES_NAMED = 4
_SLICE = 1 << 20  # classes that are renumbered at a time, so that no second array is needed
_WORTH_CLASSIFYING = 22  # above this, only copies repay the work


class Split(TakeawayMethod):
    """Unless it is forced, it leaves out the splits that seldom win, or that cost more than a search."""

    name = "split"
    certifies = NATURAL_KINDS
    share = 30

    def objection(self) -> str | None:
        if self.game.partizan or self.kind != "outcome":
            return f"classes of equal games are for impartial games without scores, and this is {self.game}"
        if not (self.game.misere or self.task.certify or self.forced):
            return "in normal play, Grundy values decide a sum sooner"
        return None

    def cost(self, question: Question[Position]) -> float:
        return 4.0

    def run(self, question: Question[Position]) -> Finding[Move]:
        position = question.position
        failures = []
        for move, halves in _splits(position, self.budget, promising_only=not self.forced):
            name = Move(self.game.board, move or int(position))
            try:
                finding = self._attempt(position, move, halves)
            except Undecided as error:
                if move is None:
                    raise
                self.budget.tick()
                failures.append(f"after {name}, {error}")
                continue
            if finding is not None:
                return finding
            failures.append(f"after {name} the opponent wins")
        if not failures:
            raise Undecided("no move splits the position into two halves of about one size")
        if len(failures) > _MOST_FAILURES_NAMED:
            failures[_MOST_FAILURES_NAMED:] = ["and so on"]
        raise Undecided("; ".join(failures))

    def _attempt(self, position: Position, move: int | None, halves: Halves) -> Finding[Move] | None:
        """`move` leaves the halves, or is None where the position has them already. Returns None if the move loses."""
        game, bits = self.game, int(position)
        sums = HalfSums(game.misere, halves, [_masks(game, half) for half in halves], self.budget)

        def winning_move(counters: int, moves: list[int]) -> int | None:
            return next((move for move in reversed(moves) if sums.is_lost(counters ^ move)), None)

        winner = winning_move(bits, game.legal_masks(bits) if move is None else [move])
        if winner is not None:
            claim, lost = Claim(WIN, winner), [bits ^ winner]
        elif move is not None:
            return None
        elif sums.is_lost(bits):
            claim, lost = Claim(LOSS), [bits]
        else:  # only the opening rule makes it a loss
            options = [bits ^ opening for opening in game.legal_masks(bits)]
            replies = [(option, winning_move(option, game.legal_masks(option))) for option in options]
            claim, lost = Claim(LOSS), [option ^ reply for option, reply in replies if reply is not None]
        reason = (
            f"{'The position is' if move is None else 'A move leaves'} two halves. The subsets of each fall into "
            "classes of equal games, and a table says who wins each sum of two classes."
        )
        argument = partial(halves_argument, position, claim.move, list(map(mask_of, halves)))
        return self.finding(
            claim, reason, lambda: sums.certificate(write_claim(position, {Player.LEFT: claim}), lost), argument
        )


class HalfSums:
    """The outcome of every subset of two halves. `masks` holds each half's moves, with its cells numbered from 0."""

    def __init__(self, misere: bool, halves: Halves, masks: Sequence[tuple[int, ...]], budget: Budget) -> None:
        from bulo_cgt.takeaway.methods.split.game_classes import Classifier  # loads Numba
        from bulo_cgt.theory.misere.pair_tables import PairTable

        # A certificate holds each half's array of classes under a name. Copies share one array.
        larger = "classes"
        smaller = larger if masks[0] == masks[1] else "other_classes"
        self._halves = [(larger, halves[0]), (smaller, halves[1])]
        self._budget = budget

        # Step 1. Classify the smaller half first, so that its classes get the lowest numbers.
        classifier = Classifier(misere, budget)
        self._classes = {smaller: classifier.subsets(len(halves[1]), masks[1])}
        fewer = classifier.count
        if larger != smaller:
            self._classes[larger] = classifier.subsets(len(halves[0]), masks[0], fewer)

        # Step 2. Solve the sum of each class of one half with each class of the other.
        held = sum(classes.nbytes for classes in self._classes.values())
        sides = (range(fewer), range(classifier.count))
        self._table = PairTable(*classifier.graph, sides, budget, misere=misere, held=held)

        # Step 3. The table numbers the classes in an order of its own.
        for classes in self._classes.values():
            for start in range(0, len(classes), _SLICE):
                classes[start : start + _SLICE] = self._table.numbers[classes[start : start + _SLICE]]

    def is_lost(self, bits: int) -> bool:
        return bool(self._table.lost(*self._pair(bits))[0])

    def certificate(self, claim: Mapping[str, object], lost: Iterable[int]) -> Certificate:
        """With a strategy for some lost positions. This frees the table, to make room."""
        from bulo_cgt.takeaway.methods.split.pair_strategy import PairStrategy

        strategy = PairStrategy(self._table, map(self._pair, lost), self._budget)
        del self._table
        arrays = {**self._classes, **strategy.arrays(self._budget)}
        halves = [{"cells": cells, "classes": name} for name, cells in self._halves]
        return Certificate(Split.name, claim, {"halves": halves}, arrays)

    def _pair(self, bits: int) -> tuple[int, int]:
        """The classes of what is left of the two halves."""
        one, other = (
            int(self._classes[name][mask_of(i for i, cell in enumerate(cells) if (bits >> cell) & 1)])
            for name, cells in self._halves
        )
        return one, other


def _splits(position: Position, budget: Budget, *, promising_only: bool) -> Iterator[tuple[int | None, Halves]]:
    """The position as it stands, then the moves that leave two copies, then those that leave other halves."""
    game, bits = position.game, int(position)
    finder, moves = PairingFinder(game, bits, budget), game.legal_masks(bits)
    if sum(finder.components(bits)).bit_count() > 2 * _LARGEST_HALF + max(map(int.bit_count, moves), default=0):
        raise Undecided(f"a half can have at most {_LARGEST_HALF} counters")
    halves, copies = _halves(finder, bits)

    def repays(counters: int, halves: Halves) -> bool:
        """In misère play, the classes of a large half of several components are far cheaper to build from those."""
        size, largest = len(halves[0]), max(map(int.bit_count, finder.components(counters)), default=0)
        return size <= _WORTH_CLASSIFYING or not game.misere or 3 * largest >= 2 * size

    # Step 1. The position as it stands.
    promising = (copies and repays(bits, halves)) or (_are_even(halves) and len(halves[0]) <= _WORTH_CLASSIFYING)
    if halves[1] and len(halves[0]) <= _LARGEST_HALF and (promising or not promising_only):
        yield None, halves

    # Step 2. The moves that leave two halves of about one size.
    twins: list[tuple[int, Halves]] = []
    others: list[tuple[int, Halves]] = []
    for move in moves:
        budget.tick()
        if len(finder.components(bits ^ move)) > 1 and (not promising_only or finder.looks_even(bits ^ move)):
            halves, copies = _halves(finder, bits ^ move)
            if _are_even(halves) and len(halves[0]) <= _LARGEST_HALF:
                if copies and repays(bits ^ move, halves):
                    twins.append((move, halves))
                elif not promising_only:
                    others.append((move, halves))

    # Step 3. Offer the smallest halves first, and only one of each set of symmetric moves.
    tried: set[int] = set()
    for found in (twins, others):
        for move, halves in sorted(found, key=lambda split: len(split[1][0])):
            if move not in tried:
                yield move, halves
                tried |= finder.orbit(move)


def _are_even(halves: Halves) -> bool:
    return 2 * len(halves[0]) <= 3 * len(halves[1])


def _halves(finder: PairingFinder, bits: int) -> tuple[Halves, bool]:
    """The cells of the larger half and of the smaller, and whether they are copies, cell for cell."""
    components = finder.components(bits)
    pairs, single = finder.twins(components)
    if not single:
        return (sorted(pairs), [pairs[cell] for cell in sorted(pairs)]), True
    larger: list[int] = []
    smaller: list[int] = []
    for component in sorted(components, key=int.bit_count, reverse=True):  # each joins the half that is smaller
        larger, smaller = sorted((larger, smaller + cells_of(component)), key=len, reverse=True)
    return (larger, smaller), False


def _masks(game: Game, cells: list[int]) -> tuple[int, ...]:
    """The moves within some cells, which are numbered in the order given."""
    rank = {cell: i for i, cell in enumerate(cells)}
    return tuple(sorted(mask_of(rank[cell] for cell in cells_of(m)) for m in within(game.masks, mask_of(cells))))
