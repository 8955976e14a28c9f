"""The certificate of a search, or of a table. Both are strategies, which docs/search.md describes.

A strategy is a list of *promises*: states, each with a ceiling on its value. It keeps one by giving, for each move from
that state, a reply that leads to another promised state, or to one whose ceiling the verifier sees by itself.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.bitboards import cells_of, mask_of, renumber
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.compiled import transposition_table
from bulo_cgt.core.compiled.bits import HASH_BITS
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.transposition_table import prefetch, probe
from bulo_cgt.core.compiled.wide import load, packed, store
from bulo_cgt.core.kinds import KindName
from bulo_cgt.core.outcome import Player
from bulo_cgt.errors import Undecided
from bulo_cgt.storage.certificate import Certificate
from bulo_cgt.takeaway.methods.search.move_counts import NO_COUNT, UNTIL_LOSS
from bulo_cgt.takeaway.methods.search.negamax import begin, hinted_move, next_batch, order_for, promote, run, with_hint
from bulo_cgt.takeaway.methods.search.options import MOST_PAIRS, key_of, play_moves, settle, side_of, state_hash
from bulo_cgt.takeaway.methods.search.records import (
    DEPTH,
    NO_MOVE,
    OPTION,
    STATE,
    WORK,
    Numbers,
    Order,
    Record,
    Records,
    Shared,
    Space,
    Worker,
    records,
)
from bulo_cgt.takeaway.methods.search.searcher import FirstMoves, Promise, Searcher
from bulo_cgt.takeaway.methods.search.states import States, live_cells
from bulo_cgt.takeaway.rules.game import Game
from bulo_cgt.takeaway.rules.position import Position
from bulo_cgt.takeaway.shared.method import players, write_claim
from bulo_cgt.takeaway.tables.entries import Planes, StoredEntries
from bulo_cgt.takeaway.tables.problem import Problem
from bulo_cgt.takeaway.tables.solving import memory_needed, solve_in_memory
from bulo_cgt.takeaway.tables.stored import kept_table


def strategy_certificate(
    method: str, position: Position, searcher: Searcher, decided: Mapping[Player, FirstMoves]
) -> Certificate:
    game, states, small = position.game, searcher.states, searcher.states.small
    claims = {side: first.claim for side, first in decided.items()}
    try:
        promises = [promise for first in decided.values() for promise in first.promises()]
        if game.misere and small.wrapping:  # where only cancelled components remain, the winner leaves one of them
            single = states.of([0], Player.LEFT)[0]
            single["stock_and_side"] = small.wrapping << 1
            promises.append((single, -1))
        arrays = StrategyWriter(searcher, promises).arrays()
    except Undecided as error:
        margin = None if game.bonus is None else claims[Player.LEFT].value
        raise type(error)(
            f"the search ended, so evaluate can answer, but its strategy is not yet written down: {error}",
            margin,
            margin,
        ) from None
    listed = sorted(small.stocks)
    stocks = np.array([small.stocks[component] for component in listed], np.int64)
    arrays["pieces"] = np.column_stack([packed(listed, states.words), stocks])
    evidence: dict[str, object] = {
        "cells": states.cells,
        "links": [cells_of(link) for link in small.links],
        "symmetries": [list(symmetry) for symmetry in states.symmetries],
        "atoms": [  # the file format's name for summands
            {"size": summand.size, "cancels": summand.cancels, "options": sorted(map(list, summand.options))}
            for summand in small.summands
        ],
    }
    if states.counting:
        evidence["floors"] = states.space.reserves.floors[:, 2:].tolist()
        for name, pairs in (("shelters", states.shelters), ("wings", states.wings)):
            evidence[name] = [
                [move + side * len(states.lists[0]) for move in pair] for side in range(2) for pair in pairs[side]
            ]
    version = 3 if states.counting else 2 if states.words > 1 else 1
    return Certificate(method, write_claim(position, claims), evidence, arrays, version)


def searcher_over_table(position: Position, budget: Budget, store: Path | None) -> Searcher:
    """A searcher that finds every value in a table of the position's counters, and so never searches."""
    game, cells = position.game, live_cells(position)
    left, *right = (renumber(game.masks_of(side), mask_of(cells)) for side in players(game))
    kind: KindName = "outcome" if game.bonus is None else "margin"
    problem = Problem(len(cells), kind, left, game.misere, right[0] if right else None, game.bonus or 0)
    work = f"a table of {len(cells)} counters"
    budget.require(problem.table_bytes, work)
    budget.require(memory_needed(problem, budget.threads), work)
    planes = None if store is None else _kept_planes(problem, budget, store)
    if planes is None:
        planes = solve_in_memory(problem, threads=budget.threads, advance=lambda fraction: budget.tick())
    table = np.ascontiguousarray(planes.data.view(np.uint8))
    return Searcher(States(position, [cells[i] for i in planes.order], budget, table=table), budget)


def _kept_planes(problem: Problem, budget: Budget, store: Path) -> Planes | None:
    """The table, solved through the store and then read whole."""
    bonus = problem.bonus if problem.kind == "margin" else None
    game = Game.from_masks(
        problem.cells, problem.masks, misere=problem.misere, right_masks=problem.right_masks, bonus=bonus
    )
    if game.partizan != (problem.right_masks is not None):  # here both sides have the same moves, and so one plane
        return None
    if (table := kept_table(game, problem.kind, budget, store)) is None:
        return None
    entries = cast(StoredEntries, table.entries)
    data = entries.read(0, entries.store.layout.length)
    return Planes(problem, entries.order, data, entries.top_cells, entries.symmetries).unfolded()


# The kernels that write down a strategy: a reply to each move from each listed state, and where the replies lead.


Index = NDArray[np.int32]

# The counts of a batch. The moves from state ROW are listed from NEXT_MOVE on, and answered up to NEXT_OPTION.
ROW, END, NEXT_MOVE, NEXT_OPTION, REPLIES, PROMISES = range(6)
HIGHEST_CEILING = 127


class Batch(NamedTuple):
    """One thread's share of the listed states, from ROW to END, and what it has written for them."""

    counts: Numbers
    options: Records
    replies: NDArray[np.uint16]
    promises: Records
    moves: NDArray[np.uint16]  # [side]: its moves, in the certificate's order
    hint: NDArray[np.uint16]  # room for one move


@kernel(_nrt=False, forceinline=True)
def _slot(listed: Records, index: Index, state: Record) -> int:
    """Where the index, a hash table with linear probing, holds this state's row plus 1, or else 0."""
    slot = (state_hash(state) * len(index)) >> HASH_BITS
    while index[slot] and key_of(listed[index[slot] - 1]) != key_of(state):
        slot = slot + 1 if slot + 1 < len(index) else 0
    return slot


@kernel(_nrt=False)
def enlist(listed: Records, count: int, answered: int, index: Index, promises: Records) -> int:
    """Add to the `count` listed states, of which so many are `answered`. Returns the new count."""
    for i in range(len(promises)):
        slot = _slot(listed, index, promises[i])
        row = index[slot] - 1
        if row < 0 or listed[row].ceiling > promises[i].ceiling:
            if row < answered:  # new, or its replies were written for a weaker promise
                row = count
                count += 1
                index[slot] = count
            listed[row] = promises[i]
    return count


@kernel(_nrt=False)
def reindex(listed: Records, count: int, index: Index) -> None:
    for row in range(count):
        index[_slot(listed, index, listed[row])] = row + 1


@kernel(_nrt=False)
def _free_reply(
    space: Space, listed: Records, index: Index, state: Record, goal: int, order: Order, worker: Worker
) -> int:
    """A move of `order` that reaches the goal without a new promise; else -1, or NO_MOVE if none is legal.

    Among thousands of moves it tries only the first, since it cannot pause.
    """
    options = worker.options[0]
    at = count = 0
    while at < len(order) and count * space.option_cost <= MOST_PAIRS:
        start = count
        at, count = play_moves(space, state, order, at, options, count, count + next_batch(space, count))
        count = settle(space, worker.lanes, options, start, count, UNTIL_LOSS)
        worker.registers[WORK] += 1 + count - start
        for i in range(start, count):
            option = options[i]
            if option.gain - option.evident_ceiling >= goal:
                return int(option.move)
            row = index[_slot(listed, index, option)] - 1
            if row >= 0 and option.gain - listed[row].ceiling >= goal:
                return int(option.move)
    return -1 if count else NO_MOVE


@kernel(_nrt=False)
def answer(
    space: Space, shared: Shared, worker: Worker, listed: Records, index: Index, batch: Batch, until: int
) -> bool:
    """Write the batch's replies, and the promises that they rest on. False if the work reaches `until` first."""
    counts, registers, frame = batch.counts, worker.registers, worker.frames[0]
    while counts[ROW] < counts[END]:
        # 1. List the opponent's moves from the next state; among thousands, only some at a time.
        state = listed[counts[ROW]]
        moves = batch.moves[side_of(state), : worker.lengths[side_of(state)]]
        most = 1 + MOST_PAIRS // space.option_cost
        at, count = play_moves(space, state, moves, counts[NEXT_MOVE], batch.options, 0, most)
        settle(space, worker.lanes, batch.options, 0, count, NO_COUNT)
        for i in range(count):
            prefetch(shared.table, key_of(batch.options[i]))
        while counts[NEXT_OPTION] < count:
            option = batch.options[counts[NEXT_OPTION]]
            goal = option.gain - state.ceiling
            reply = -1

            # 2. Prefer a reply that needs no new promise: the table's hint, or any other. Skip this to resume a search.
            if registers[DEPTH] < 0:
                if registers[WORK] >= until:
                    return False
                entry = probe(shared.table, key_of(option))
                if hinted_move(entry) >= 0:
                    batch.hint[0] = hinted_move(entry)
                    reply = _free_reply(space, listed, index, option, goal, batch.hint, worker)
                if reply in (-1, NO_MOVE):
                    order = order_for(worker, option)
                    reply = _free_reply(space, listed, index, option, goal, order, worker)
                    if reply < 0:
                        begin(worker, 0, option, goal)
                    elif reply != NO_MOVE:
                        promote(order, reply)
                        if entry:
                            transposition_table.store(shared.table, key_of(option), with_hint(entry, reply))

            # 3. Else search for a reply, and promise a ceiling for the state that it leaves.
            if reply < 0:
                if not run(space, shared, worker, until):
                    return False
                if frame.best < goal:
                    raise AssertionError("the search contradicts itself")
                chosen = worker.options[0, frame.current]
                reply = chosen.move
                if chosen.gain - chosen.evident_ceiling < goal:
                    promise = batch.promises[counts[PROMISES]]
                    store(promise.counters, load(chosen.counters))
                    promise.stock_and_side = chosen.stock_and_side
                    promise.ceiling = min(chosen.gain - goal, HIGHEST_CEILING)
                    counts[PROMISES] += 1

            batch.replies[counts[REPLIES]] = reply
            counts[REPLIES] += 1
            counts[NEXT_OPTION] += 1
        counts[ROW] += at == len(moves)
        counts[NEXT_MOVE] = 0 if at == len(moves) else at
        counts[NEXT_OPTION] = 0
    return True


_LARGEST_BATCH = 1 << 10  # states for each thread
_SHARED_BATCH = 1 << 5  # smaller batches are left to one thread


class StrategyWriter:
    """Writes down a strategy that keeps some promises. Threads answer its states in batches."""

    def __init__(self, searcher: Searcher, promises: Sequence[Promise]) -> None:
        self._searcher = searcher
        self._words = searcher.states.words
        self._width = searcher.workers[0].options.shape[1]
        self._listed = records(STATE, self._words, 0)
        self._index = np.zeros(1, np.int32)
        self._count = self._answered = self._reply_bytes = 0
        self._replies = [np.zeros(0, np.uint16)]
        spare = searcher.budget.memory // 32 // searcher.threads
        self._batch_size = max(1, min(_LARGEST_BATCH, spare // (self._width * self._listed.itemsize)))
        self._batches: list[Batch] = []
        first = records(STATE, self._words, len(promises))
        for row, (state, ceiling) in enumerate(promises):
            first[row] = state["counters"], state["stock_and_side"], min(ceiling, HIGHEST_CEILING)
        self._enlist(first)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        while self._answered < self._count:
            self._answer_batches()
        listed = self._listed[: self._count]
        return {
            "states": np.column_stack([listed["counters"], listed["stock_and_side"]]),
            "ceilings": listed["ceiling"].astype(np.int8),
            "replies": np.concatenate(self._replies),
        }

    def _answer_batches(self) -> None:
        searcher = self._searcher
        waiting = self._count - self._answered
        size = max(1, min(self._batch_size, waiting // (2 * searcher.threads), self._count // 64))
        workers = searcher.team(searcher.threads if size >= _SHARED_BATCH else 1)
        self._batches += [self._new_batch() for _ in range(len(self._batches), len(workers))]
        batches = {id(worker): batch for worker, batch in zip(workers, self._batches, strict=False)}
        for worker in workers:
            counts = batches[id(worker)].counts
            counts[:] = 0
            worker.registers[DEPTH] = -1
            counts[ROW], counts[END] = self._answered, self._answered + size
            self._answered += size

        def work(worker: Worker, until: int) -> bool:
            space = searcher.states.space
            return answer(space, searcher.shared, worker, self._listed, self._index, batches[id(worker)], until)

        finished = False
        while not finished:
            searcher.between_rounds()
            finished = all(searcher.run_quota(work, workers))
        for batch in batches.values():
            self._replies.append(batch.replies[: batch.counts[REPLIES]].copy())
            self._reply_bytes += self._replies[-1].nbytes
            self._enlist(batch.promises[: batch.counts[PROMISES]])

    def _enlist(self, promises: Records) -> None:
        searcher = self._searcher
        room = len(self._listed)
        if self._count + len(promises) > room:
            room = 2 * (self._count + len(promises))
        held = searcher.held + 2 * self._reply_bytes + room * (2 * self._listed.itemsize + 12)
        searcher.budget.require(held + searcher.table.buckets.nbytes, "the strategy")
        searcher.table.most_bytes = min(searcher.table.most_bytes, (searcher.budget.memory - held) // 2)
        if room > len(self._listed):
            listed = records(STATE, self._words, room)
            self._index = np.zeros(3 * room, np.int32)
            listed[: self._count] = self._listed[: self._count]
            self._listed = listed
            reindex(listed, self._count, self._index)
        self._count = enlist(self._listed, self._count, self._answered, self._index, promises)

    def _new_batch(self) -> Batch:
        size = self._batch_size * self._width
        moves = np.zeros((2, self._width), np.uint16)
        for side, own in enumerate(self._searcher.states.moves_of):
            moves[side, : len(own)] = own
        return Batch(
            counts=np.zeros(16, np.int64),
            options=records(OPTION, self._words, self._width),
            replies=np.zeros(size, np.uint16),
            promises=records(STATE, self._words, size),
            moves=moves,
            hint=np.zeros(64, np.uint16)[:1],  # padded, so that no other thread writes to its cache line
        )
