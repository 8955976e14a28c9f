"""Puts questions to the search's kernels: whether a state reaches a goal, and which first move is best."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from bulo_cgt.core.budget import Budget
from bulo_cgt.core.compiled.transposition_table import TranspositionTable
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.takeaway.methods.search import negamax
from bulo_cgt.takeaway.methods.search.records import FRAME, NODES, OPTION, WORK, Record, Shared, Worker, records
from bulo_cgt.takeaway.methods.search.states import States
from bulo_cgt.takeaway.rules.position import Position
from bulo_cgt.takeaway.shared.checkpoints import Checkpoint
from bulo_cgt.takeaway.shared.driver import WORK_ALONE, Driver
from bulo_cgt.takeaway.shared.method import Claim, without_moves

Promise = tuple[Record, int]  # a state, and a ceiling on its value

_LAYOUT = "negamax 1"  # change it with the meaning of the table's keys or values
_MASKS_A_STEP = 1 << 27  # about a twentieth of a second
_MOST_ORDERS = 512  # of moves, for each side
_WORK_UNPLANNED = 1 << 15  # a shorter search does not repay a plan
_COSTLIEST_PLAN = 10_000  # in masks for each option
_LEAST_TABLE = 1 << 16  # bytes


class Searcher(Driver[Worker]):
    """Answers questions about some states. All its answers share one table, which `store` keeps between runs."""

    unsaved_fraction = 1 / 8

    def __init__(self, states: States, budget: Budget, store: Path | None = None) -> None:
        self.states = states
        space = states.space

        # Workers get at most a quarter of the memory. The table gets half of the rest, and a strategy the other half.
        first = _new_worker(states, budget)
        each = first.options.nbytes + first.orders.nbytes + first.lanes.nbytes
        threads = max(1, min(budget.threads, budget.memory // 4 // each))
        self.held = space.table.nbytes + threads * each
        budget.require(self.held + 2 * _LEAST_TABLE, "the search")
        table = TranspositionTable(states.words + 1, (budget.memory - self.held) // 2)

        question = [_LAYOUT, states.lists, states.summand_moves, space.wrapping, space.scoring, space.end_value]
        super().__init__(table, Checkpoint(table, store, question, negamax.merged_entries), budget, threads)
        self.workers.append(first)
        self._unplanned = states.counting and space.option_cost <= _COSTLIEST_PLAN
        self.shared = Shared(table.buckets, np.zeros(0, np.int64), np.zeros(negamax.SIGNALS, np.int64))

    @property
    def nodes(self) -> int:
        """How many states have had their options listed."""
        return sum(int(worker.registers[NODES]) for worker in self.workers)

    @property
    def work(self) -> int:
        return sum(int(worker.registers[WORK]) for worker in self.workers)

    def reaches(self, state: Record, goal: int) -> bool:
        """Whether the value of an option's state is at least `goal`. Its bounds take in the answer, and no more.

        So nothing that follows from them depends on the threads' timing.
        """
        if state["lower"] < goal <= state["upper"]:
            if self._search(state, goal).frames["best"][0] >= goal:
                state["lower"] = goal
            else:
                state["upper"] = goal - 1
        return bool(state["lower"] >= goal)

    def reply(self, state: Record, goal: int) -> Record | None:
        """An option by which a state reaches a goal that it is known to reach; None if it has no move."""
        worker = self._search(state, goal)
        current = worker.frames["current"][0]
        return None if current < 0 else worker.options[0, current].copy()

    def new_worker(self) -> Worker:
        return _new_worker(self.states, self.budget)

    def between_rounds(self) -> None:
        """A long search gets a plan. A table that has grown gets a larger filter of losses."""
        super().between_rounds()
        if self._unplanned and self.work >= _WORK_UNPLANNED:
            self._unplanned = False
            self.states.prefer_planned_moves()
        if self.shared.table is not self.table.buckets or not self.shared.losses.size:
            losses = np.zeros(1 << min(25, (self.table.capacity // 64).bit_length()), np.int64)
            self.shared = Shared(self.table.buckets, losses, self.shared.signals)
            for slots in self.table.slots():
                negamax.note_losses(self.shared, slots)

    def run_quota(self, run: Callable[[Worker, int], bool], workers: Sequence[Worker]) -> list[bool]:
        """One round. `run` takes the work at which to pause: soon enough for Ctrl-C, and for the table to grow."""
        quota = min(_MASKS_A_STEP // (200 + self.states.space.option_cost), 8 * self.table.capacity)
        if len(workers) < self.threads:
            quota = min(quota, WORK_ALONE)
        self.shared.signals[negamax.STOP] = 0
        return self.run_round(lambda worker: run(worker, int(worker.registers[WORK]) + quota), workers)

    def _search(self, state: Record, goal: int) -> Worker:
        """The worker that found the answer."""

        def run(worker: Worker, until: int) -> bool:
            finished = negamax.run(self.states.space, self.shared, worker, until)
            self.shared.signals[negamax.STOP] = 1
            return finished

        self.engaged = []
        self.shared.signals[:] = 0
        rounds = self.rounds(lambda worker: negamax.begin(worker, 0, state, goal))
        while True:
            workers = next(rounds)
            finished = self.run_quota(run, workers)
            if any(finished):
                return workers[finished.index(True)]


def _new_worker(states: States, budget: Budget) -> Worker:
    left, right = states.moves_of
    words = states.words
    depth = len(states.cells) + states.largest_heap + 2
    width = max(len(left), len(right)) + 1
    last_moves = min(_MOST_ORDERS, 1 << len(left + right).bit_length())
    budget.require(width * (depth * records(OPTION, words, 0).itemsize + 4 * last_moves), "the search")
    orders = np.zeros((2, last_moves, width), np.uint16)
    orders[0, :, : len(left)] = left
    orders[1, :, : len(right)] = right
    return Worker(
        frames=records(FRAME, words, depth),
        options=records(OPTION, words, depth, width),
        orders=orders,
        lengths=(len(left), len(right)),
        registers=np.zeros(32, np.int64)[:8],  # padded, so that no other thread writes to its cache line
        lanes=states.new_lanes(),
    )


class FirstMoves:
    """Decides a position move by move, which finds its best move and honours an opening rule.

    The moves are tried in a fixed order, so the one that is found does not depend on the threads' timing.
    """

    def __init__(self, searcher: Searcher, position: Position, side: Player) -> None:
        self._searcher = searcher
        self._position = position
        self._side = side
        game, bits = position.game, int(position)
        self._scoring = game.bonus is not None
        self._moves = game.legal_masks(bits, side)
        gains = [move.bit_count() if self._scoring else 0 for move in self._moves]
        self._options = searcher.states.of([bits ^ move for move in self._moves], side.opponent, gains=gains)
        self._order = self._options["rank"].argsort(kind="stable").tolist()
        self._best = self._maximise() if self._scoring and self._moves else self._first_to_reach(1)

    @property
    def claim(self) -> Claim:
        if self._best is None:
            return Claim(-1) if self._moves else without_moves(self._position.game)
        return Claim(
            int(self._options["gain"][self._best] - self._options["upper"][self._best]), self._moves[self._best]
        )

    def promises(self) -> list[Promise]:
        """The ceilings from which the verifier can derive the finding."""
        position = self._position
        value = self.claim.value
        promises = []
        # The best move achieves the value.
        if self._best is not None:
            promises.append((self._options[self._best], int(self._options["upper"][self._best])))
        # No move does better. An opening position is no state, so there each move is given its reply.
        if self._moves and (self._scoring or self._best is None):
            if position.game.opening_masks is None or position != position.game.start:
                promises.append((self._searcher.states.of([int(position)], self._side)[0], value))
            else:
                for option in self._options:
                    goal = int(option["gain"]) - value
                    if (reply := self._searcher.reply(option, goal)) is not None:
                        promises.append((reply, int(reply["gain"]) - goal))
        return [(state, ceiling) for state, ceiling in promises if state["evident_ceiling"] > ceiling]

    def _first_to_reach(self, goal: int) -> int | None:
        for i in self._order:
            option = self._options[i]
            if not self._searcher.reaches(option, int(option["gain"]) - goal + 1):
                return int(i)
        return None

    def _maximise(self) -> int:
        """First settle who wins, then move the goal until the bounds on the margin meet."""
        options = self._options
        while True:
            best = max(self._order, key=lambda i: options["gain"][i] - options["upper"][i])
            lower = int(options["gain"][best] - options["upper"][best])
            upper = self._at_most()
            if lower == upper:
                return int(best)
            try:
                found = self._first_to_reach(min(max(lower + 1, 1), upper))
            except Undecided as error:
                raise error.noting(bounds=(lower, self._at_most())) from None
            self._order.sort(key=lambda i: i != found)  # it goes first at the next goal

    def _at_most(self) -> int:
        return int((self._options["gain"] - self._options["lower"]).max())
