"""Solving a block: some of the kept parts of a table, held in memory together. A table in memory is one block.

`Block` sets out the memory that the kernels need, and cuts its parts into tasks. `run_tasks` runs those on threads,
each after the tasks that it reads, with reports of progress and a prompt stop on Ctrl-C.
"""

import heapq
import threading
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from bulo_cgt.core.progress import Advance
from bulo_cgt.takeaway.tables.algebras import Algebra, algebra_for
from bulo_cgt.takeaway.tables.entries import Raw, pick
from bulo_cgt.takeaway.tables.images import EXCHANGE_BYTES, routes_for
from bulo_cgt.takeaway.tables.indexing import Numbers, address, aligned
from bulo_cgt.takeaway.tables.kernels import Atlas, Scratch, opening_entry, solve_parts
from bulo_cgt.takeaway.tables.plans import Plan
from bulo_cgt.takeaway.tables.programs import GROUPS, QUAD_BYTES, Program, make_program

Read = Callable[[Raw, int], None]  # fills an array of shape (planes, n) with the table's items from a place on
Finished = Callable[[range, Raw], None]  # takes the places among the slots that a thread has solved, and all the data


class Block:
    """The memory and the work for some slots of a plan, which must ascend.

    `read` must give any other slot that they depend on, and `finished` hears of each task that is done. Several threads
    may call either at once.
    """

    def __init__(self, plan: Plan, slots: Numbers, read: Read | None = None, finished: Finished | None = None) -> None:
        self._plan, self._slots, self._read, self._finished = plan, slots, read, finished
        geometry, folding = plan.geometry, plan.folding
        self._parts = folding.kept[slots]
        self._data = aligned(len(slots) * plan.slot_bytes).view(plan.problem.entry_type).reshape(geometry.planes, -1)
        homes = np.zeros(plan.slots, np.int64)
        homes[slots] = address(self._data) + geometry.part_bytes * np.arange(len(slots))
        self._atlas = Atlas(folding.slots, folding.symmetry_numbers, homes, routes_for(geometry, folding.symmetries))
        self._rule = algebra_for(plan.problem)
        # A part's top cells bound its counters, and parts with few counters may use narrower keys.
        self._rules = [self._rule.within(folding.part_cells + counters) for counters in range(folding.top_cells + 1)]
        self._programs = {type(rule): self._program(rule) for rule in self._rules}

    def _program(self, rule: Algebra) -> Program:
        plan, plane_bytes = self._plan, self._data.shape[1]
        program = plan.programs.get(type(rule))
        if program is None or program.plane_bytes != plane_bytes:
            program = plan.programs[type(rule)] = make_program(rule, plan.geometry, plan.masks, plane_bytes)
        return program

    def solve(self, threads: int, advance: Advance) -> Raw:
        """The data of the slots. `advance` is called from this thread, with fractions that add up to 1."""
        plan = self._plan
        bounds = plan.tasks(self._slots, threads)
        threads = min(threads, len(bounds) - 1)
        needs = plan.needs(self._slots, bounds) if threads > 1 else [[]] * (len(bounds) - 1)
        shares = plan.shares(self._slots, bounds)
        workers = [partial(self._run, bounds.tolist(), *self._scratch()) for _ in range(threads)]
        run_tasks(needs, workers, lambda tasks: advance(sum(shares[task] for task in tasks)))
        return self._trimmed()

    def _scratch(self) -> tuple[Scratch, Raw]:
        """A thread's working memory, and its buffers as an array, which keeps it all alive.

        | buffers for sources | the buffer of `copy_image` | the keys of a quad |
        """
        plan, geometry = self._plan, self._plan.geometry
        buffers = plan.spare_parts(fetching=self._read is not None) * plan.slot_bytes
        memory = aligned(buffers + EXCHANGE_BYTES + QUAD_BYTES * self._rule.key_bytes)
        start, moves = address(memory), sum(map(len, plan.masks))
        scratch = Scratch(
            buffers=start,
            exchange=start + buffers,
            keys=start + buffers + EXCHANGE_BYTES,
            stuck=np.empty((geometry.planes, geometry.tile_bytes // 8), np.int64),
            origins=np.zeros((geometry.planes, len(plan.tops) + 8), np.int64),  # padded, to share no cache line
            ahead=np.empty((geometry.planes, len(plan.tops) + 8), np.int64),
            far=np.empty((moves + 8, 4), np.int64),
            in_tile=np.empty(moves // 64 + geometry.planes * GROUPS + 8, np.int64),
        )
        return scratch, memory[:buffers].view(self._data.dtype).reshape(-1, geometry.planes, geometry.part_bytes)

    def _run(self, bounds: list[int], scratch: Scratch, buffers: Raw, task: int) -> None:
        """Solve one task: in one call of the kernel, unless its parts need sources fetched or differ in their rule."""
        first, last = bounds[task], bounds[task + 1]
        parts = self._parts[first:last]
        if self._read is None and len(self._programs) == 1:
            rule = self._rules[0]
            solve_parts(rule, self._programs[type(rule)], self._atlas, scratch, parts, 0)
        else:
            for place, part in enumerate(parts.tolist()):
                rule = self._rules[part.bit_count()]
                fetched = self._fetch(part, buffers)
                solve_parts(rule, self._programs[type(rule)], self._atlas, scratch, parts[place : place + 1], fetched)
        if self._plan.problem.opening_masks and self._slots[last - 1] == self._plan.slots - 1:
            self._apply_opening_rule()
        if self._finished is not None:
            self._finished(range(first, last), self._trimmed())

    def _fetch(self, part: int, buffers: Raw) -> int:
        """Read the sources that lie outside this block into the buffers from the second on, and return how many."""
        if self._read is None:
            return 0
        sources = self._plan.sources(part)
        missing = sources[self._atlas.homes[sources] == 0].tolist()
        for buffer, slot in enumerate(missing, 1):
            self._read(buffers[buffer], slot * buffers.shape[2])
        return len(missing)

    def _trimmed(self) -> Raw:
        """The data without the cells that pad a small table to a line."""
        problem = self._plan.problem
        if problem.cells >= self._plan.geometry.lane_cells:
            return self._data
        data = self._data[:, : problem.table_bytes // problem.planes].copy()
        if problem.packed and problem.cells < 6:
            data.view(np.uint64)[:] &= np.uint64((1 << (1 << problem.cells)) - 1)
        return data

    def _apply_opening_rule(self) -> None:
        """Decide the full board's entry again, from the opening moves alone. It is the last entry of the last part."""
        plan, problem = self._plan, self._plan.problem
        part_bytes, part_entries = plan.geometry.part_bytes, 1 << plan.folding.part_cells

        # Step 1. Look up the option of each opening move.
        moves = plan.to_indices(np.array(problem.opening_masks, np.uint64)).astype(np.int64)
        full_board = (1 << problem.cells) - 1
        slots, places = np.divmod(plan.folding.places(full_board ^ moves), part_entries)
        entries = np.empty(len(moves), np.int64)
        for slot in set(slots.tolist()):
            if self._read is None or self._atlas.homes[slot]:
                data = self._data[:, np.searchsorted(self._slots, slot) * part_bytes :]
            else:
                data = np.empty((1, part_bytes), self._data.dtype)
                self._read(data, slot * part_bytes)
            entries[slots == slot] = pick(data, places[slots == slot], packed=problem.packed)[0]

        # Step 2. Write the entry.
        entry = opening_entry(problem, self._rules[-1], entries.tolist())
        last_part = self._data.view(np.uint8)[0, -part_bytes:]
        if problem.packed:
            byte, bit = divmod(part_entries - 1, 8)
            last_part[byte] = (int(last_part[byte]) & ~(1 << bit)) | (entry << bit)
        else:
            last_part[part_entries - 1] = entry


# Running tasks on threads


Work = Callable[[int], None]
Report = Callable[[list[int]], None]

_REPORT_SECONDS = 0.1


def run_tasks(needs: Sequence[Sequence[int]], workers: Sequence[Work], report: Report) -> None:
    """Run tasks that take milliseconds each. Task t needs the tasks `needs[t]`, which are distinct and lower.

    Each worker gets a thread, the first the caller's. `report` gets the tasks finished since its last call, in the
    calling thread. An exception in any thread stops them all, and is then raised here.
    """
    if len(workers) == 1:
        for task in range(len(needs)):
            workers[0](task)
            report([task])
        return
    queue = _Queue(needs)
    queue.run_first(workers[0])  # so that compiling happens in this thread, where Ctrl-C reaches it
    threads = []
    try:
        for work in workers[1:]:
            thread = threading.Thread(target=queue.assist, args=(work,), name="bulo-solver", daemon=True)
            threads.append(thread)  # first, since Ctrl-C may come while it starts
            thread.start()
        queue.serve(workers[0], report)
    finally:
        queue.stop()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()
    if queue.error is not None:
        raise queue.error
    report(queue.collect())


class _Queue:
    """Hands out the lowest task that is ready, so that its sources are the likeliest to be still in cache."""

    def __init__(self, needs: Sequence[Sequence[int]]) -> None:
        self._unmet = [len(earlier) for earlier in needs]  # for each task, how many it still waits for
        self._later: list[list[int]] = [[] for _ in needs]  # and the tasks that wait for it
        for task, earlier in enumerate(needs):
            for other in earlier:
                self._later[other].append(task)
        self._ready = [task for task, unmet in enumerate(self._unmet) if not unmet]
        self._left = len(needs)
        self._finished: list[int] = []
        self._changed = threading.Condition()
        self._stopped = False
        self.error: BaseException | None = None

    def run_first(self, work: Work) -> None:
        task = heapq.heappop(self._ready)
        work(task)
        self._finish(task)

    def assist(self, work: Work) -> None:
        """Serve on another thread than the caller's, and keep any error for the caller to raise."""
        try:
            self.serve(work, None)
        except BaseException as error:
            self.error = error
            self.stop()

    def serve(self, work: Work, report: Report | None) -> None:
        """Run tasks until all are done, or the queue is stopped."""
        task = None
        while not self._stopped:
            task = self._exchange(task)
            if report is not None:
                report(self.collect())
            if task is not None:
                work(task)

    def _exchange(self, finished: int | None) -> int | None:
        """Hand in a finished task and take a ready one. None after a short wait, so that progress is reported."""
        with self._changed:
            if finished is not None:
                self._finish(finished)
            if not self._ready and not self._stopped:
                self._changed.wait(_REPORT_SECONDS)
            task = heapq.heappop(self._ready) if self._ready else None
            if self._ready:
                self._changed.notify()
            return task

    def _finish(self, task: int) -> None:
        self._finished.append(task)
        self._left -= 1
        if not self._left:
            self.stop()
        for later in self._later[task]:
            self._unmet[later] -= 1
            if not self._unmet[later]:
                heapq.heappush(self._ready, later)

    def collect(self) -> list[int]:
        """The tasks that were finished since the last call."""
        with self._changed:
            finished, self._finished = self._finished, []
        return finished

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
