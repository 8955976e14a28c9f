"""A table's parts as work: what each depends on, and the memory that solving takes. This does not load Numba.

Work is handed out in *runs*: stretches of an ascending array of slots. An array of *bounds* describes them, so that
run r is `slots[bounds[r] : bounds[r + 1]]`. A run for one thread is a task, and a run for one step of a stored solve
is a block.
"""

import functools
import math
from typing import TYPE_CHECKING

import numpy as np

from bulo_cgt.takeaway.tables.indexing import (
    LINE_BYTES,
    MOST_TOP_CELLS,
    Folding,
    Geometry,
    Numbers,
    index_permutation,
    lane_cells,
)
from bulo_cgt.takeaway.tables.ordering import Arrangement
from bulo_cgt.takeaway.tables.problem import Problem

if TYPE_CHECKING:
    from bulo_cgt.takeaway.tables.programs import Program

_TASK_LINE_CELLS = 15
_FEWEST_TASK_LINE_CELLS = 12  # a smaller task is done before another thread would wake
_TASK_MERGES = 1 << 24  # lines merged in a task, at most: some tens of milliseconds
_MOST_UNFOLDED_TOP_CELLS = MOST_TOP_CELLS - 6
_PAIRS = 1 << 16  # of a part and a source, considered at a time
_SMALL_TABLE, _FEW_MOVES = 1 << 16, 256  # bytes and moves, up to which planning takes longer than solving


class Plan:
    """How one table is to be solved.

    A table without symmetry may be cut into parts anywhere, and `largest_part` then bounds their cells. `masks` are
    each player's moves as bits of an index, and `tops` are the distinct sets of top cells that they take.
    """

    def __init__(self, problem: Problem, arrangement: Arrangement, largest_part: int = 64) -> None:
        self.problem, self.arrangement = problem, arrangement
        lanes, top_cells = lane_cells(problem), arrangement.top_cells
        self._moves = len(problem.masks) + len(problem.right_masks or ())
        self._largest_task = lanes + min(_TASK_LINE_CELLS, int(math.log2(_TASK_MERGES / (self._moves + 1))))
        if not arrangement.symmetries:
            # A part is as large as a small task, or larger where there would be too many parts.
            small_task = min(self._largest_task, lanes + _FEWEST_TASK_LINE_CELLS)
            wanted = max(small_task, problem.cells - _MOST_UNFOLDED_TOP_CELLS)
            part_cells = max(lanes, min(wanted, largest_part))
            top_cells = max(0, problem.cells - part_cells)
        self.folding = Folding(problem.cells, top_cells, arrangement.symmetries)
        self.geometry = Geometry.of(problem, self.folding.part_cells)
        self.slots = arrangement.kept if arrangement.symmetries else 1 << top_cells
        self.to_indices = index_permutation(arrangement.order)
        self.masks = [
            self.to_indices(np.array(own, np.uint64)).astype(np.int64)
            for own in (problem.masks, problem.right_masks or ())[: problem.planes]
        ]
        self.tops = np.zeros(1, np.int64)
        if top_cells:
            self.tops = np.unique(np.concatenate([self.tops, *self.masks]) >> self.geometry.part_cells)
        self.programs: dict[type, Program] = {}  # which a block makes, and the next block may use again

    @property
    def slot_bytes(self) -> int:
        """The size of a part, with all its planes."""
        return self.geometry.planes * self.geometry.part_bytes

    def spare_parts(self, *, fetching: bool) -> int:
        """How many buffers a thread needs for sources. It is `fetching` if it reads some from a store."""
        return len(self.tops) if fetching or self.arrangement.symmetries or self.problem.bonus else 0

    def working_bytes(self, threads: int, *, fetching: bool) -> int:
        """An upper bound on the memory that solving takes, apart from the parts being solved."""
        geometry = self.geometry
        lines = geometry.tile_bytes // LINE_BYTES
        # The arrays that a program is made from, with a bit for each far move and bundle; and the steps of a tile.
        programs = (600 + lines // 8) * self._moves + 200 * lines
        maps = (48 << self.folding.top_cells) + len(self.folding.symmetries) * ((geometry.part_bytes >> 9) | (1 << 14))
        needs = min(self.slots, 1 << 14) * 80 * min(len(self.tops), 256)
        thread = self.spare_parts(fetching=fetching) * self.slot_bytes + 32 * self._moves + (1 << 19)
        return (3 << 20) + programs + maps + needs + min(threads, self.slots) * thread

    def sources(self, part: int) -> Numbers:
        """The slots that a part reads, in the order of `tops`."""
        tops = self.tops[1:]
        return np.asarray(self.folding.slots[part ^ tops[(tops & part) == tops]], np.int64)

    def shares(self, slots: Numbers, bounds: Numbers) -> list[float]:
        """Each run's share of the work, which grows with the counters in its positions."""
        if len(bounds) == 2:
            return [1.0]
        weights = 1.0 + self.folding.part_cells + 2.0 * np.bitwise_count(self.folding.kept[slots])
        return list((np.add.reduceat(weights, bounds[:-1]) / weights.sum()).tolist())

    def runs(self, slots: Numbers, low_cells: int) -> Numbers:
        """The bounds that cut ascending slots into runs whose parts differ only in their lowest top cells."""
        groups = self.folding.kept[slots] >> low_cells
        return np.concatenate([[0], np.flatnonzero(groups[1:] != groups[:-1]) + 1, [len(slots)]])

    def tasks(self, slots: Numbers, threads: int) -> Numbers:
        """The bounds of runs that take milliseconds, and are enough to keep the threads busy."""
        if len(slots) == 1:
            return np.arange(2)
        low_cells = self._largest_task - self.geometry.part_cells
        if threads > 1:  # aim for some 32 tasks a thread, or more
            low_cells = min(low_cells, len(slots).bit_length() - 6 - (threads - 1).bit_length())
        return self.runs(slots, max(0, low_cells))

    def needs(self, slots: Numbers, bounds: Numbers) -> list[list[int]]:
        """For each run of the slots, the earlier runs that it reads."""
        count = len(bounds) - 1
        runs = np.repeat(np.arange(count), np.diff(bounds))
        run_of = np.full(self.slots, count)  # a slot outside every run is solved already, and is never "earlier"
        run_of[slots] = runs

        # List each pair of a run and an earlier run that it reads, as the one number later * count + earlier.
        pairs = []
        step = max(1, _PAIRS // len(self.tops))
        for start in range(0, len(slots), step):
            parts = self.folding.kept[slots[start : start + step], None]
            later = runs[start : start + step, None]
            earlier = run_of[self.folding.slots[parts ^ self.tops]]
            is_needed = ((parts & self.tops) == self.tops) & (earlier < later)
            pairs.append(_distinct((later * count + earlier)[is_needed]))

        later, earlier = np.divmod(_distinct(np.concatenate(pairs)), count)
        ends = np.searchsorted(later, np.arange(count + 1)).tolist()
        listed = earlier.tolist()
        return [listed[ends[run] : ends[run + 1]] for run in range(count)]


_recent_plan = functools.lru_cache(maxsize=16)(Plan)


def plan_for(problem: Problem, arrangement: Arrangement) -> Plan:
    """The plans of the last few small tables are kept, with their programs."""
    is_small = problem.table_bytes <= _SMALL_TABLE and len(problem.masks + (problem.right_masks or ())) <= _FEW_MOVES
    return _recent_plan(problem, arrangement) if is_small else Plan(problem, arrangement)


def _distinct(numbers: Numbers) -> Numbers:
    numbers = np.sort(numbers)
    return np.asarray(numbers[np.diff(numbers, prepend=-1) != 0])
