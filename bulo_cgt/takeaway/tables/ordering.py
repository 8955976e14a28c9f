"""Choosing which cell each bit of an index stands for, and the symmetries to use. Any choice gives the same values.

The choice decides only how fast the table is solved, and how much of it is kept. The lane cells are picked to lie in
few moves, and to make up no move but single counters. The top cells are picked so that symmetries permute them, and so
that a part has few sources. Both are found by a greedy search on a rough model of the work. indexing.py defines the
terms. Importing this module does not load Numba.
"""

import itertools
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.bitboards import Pace, cells_of
from bulo_cgt.core.symmetry import Permutation, SymmetryGroup
from bulo_cgt.takeaway.tables.indexing import BUNDLE_CELLS, MOST_TOP_CELLS, Numbers, lane_cells
from bulo_cgt.takeaway.tables.problem import Problem

MOST_CELLS = 62
MOST_SYMMETRIES = 512
_SAMPLE = 1024  # the smallest moves stand for all, being legal the most often
_UNORDERED_LINE_CELLS = 10  # 2^10 lines are solved before any search would end
_FOLDED_LINE_CELLS = 17  # nor does finding the symmetries pay below 2^17
_PART_LINE_CELLS = range(10, 14)  # in memory
_FILE_LINE_CELLS = range(10, 17)
_PART_MERGE_BITS = 26  # Ctrl-C waits for a part, so it should merge at most 2^26 lines
_FILE_TOP_CELLS = 9  # with fewer, a part and its sources are too much of the table for a small memory limit

# The unit of cost is one option merged from cache.
_LINE_COST = 25
_LANE_MOVE_COST = 8  # a move of several lane cells and no others is repeated in every round
_SOURCE_COST = 5  # many must be copied as images
_CACHED_LINE_CELLS, _SPILL_COST = 11, 6  # a larger part and its sources leave the cache: for each doubling
_PART_COST = 8_000
_FILE_COST = 150_000
_SYMMETRY_COST = 100_000

Flags = NDArray[np.bool_]  # a row for each candidate, and a column for each cell


class Arrangement(NamedTuple):
    """An order of the cells, and with symmetry the arguments of a `Folding` and the number of parts that it keeps."""

    order: tuple[int, ...]
    top_cells: int = 0
    symmetries: tuple[Permutation, ...] = ()
    kept: int = 1

    def table_bytes(self, problem: Problem) -> int:
        return (problem.table_bytes >> self.top_cells) * self.kept


def arrange(problem: Problem, *, stored: bool = False, symmetric: bool = True, pace: Pace = iter) -> Arrangement:
    """A good arrangement. A `stored` table has larger parts, each a file. Only a `symmetric` one is folded."""
    line_cells = problem.cells - lane_cells(problem)
    if line_cells <= _UNORDERED_LINE_CELLS or problem.cells > MOST_CELLS:
        return Arrangement(tuple(range(problem.cells)))
    model = _Model(problem)
    if not symmetric or line_cells < _FOLDED_LINE_CELLS:
        return Arrangement(tuple(model.inner_order(0)))
    top, group, kept = model.best_top(stored, pace)

    # With each orbit together and the largest highest, most sources of a kept part are kept too, and need no copying.
    # The others mostly lack a cell of the highest orbit. So of two equal orbits, the one that fewer lack goes higher.
    orbits = [orbit for orbit in _orbits(group) if orbit & top] if group else []
    orbits.sort(key=lambda orbit: (orbit.bit_count(), -model.sources_without(orbit, top)))
    order = (*model.inner_order(top), *(cell for orbit in orbits for cell in cells_of(orbit)))
    bit_of = {cell: bit for bit, cell in enumerate(order)}
    symmetries = tuple(tuple(bit_of[symmetry[cell]] for cell in order) for symmetry in group)
    return Arrangement(order, top.bit_count(), symmetries, kept)


class _Model:
    """Estimates of the work for one line. Many candidates are weighed at once, as the rows of a matrix.

    A move with k cells outside the lanes is legal in 1 line of every 2^k. That fraction is the move's *share*.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem, self._lane_cells = problem, lane_cells(problem)
        self._line_cells = problem.cells - self._lane_cells
        self._mask_lists = (problem.masks, problem.right_masks or ())
        masks = np.array(self._mask_lists[0] + self._mask_lists[1], dtype=np.int64)
        self._masks = masks[np.argsort(np.bitwise_count(masks), kind="stable")[:_SAMPLE]]
        self._holds = self._flags(self._masks).astype(np.float32)
        self._sizes = self._holds.sum(axis=1)
        self._within_lanes = np.float32(_LANE_MOVE_COST) * (self._sizes > 1)

    def _flags(self, bitboards: Numbers) -> Flags:
        return np.asarray(((bitboards[:, None] >> np.arange(self._problem.cells)) & 1) != 0)

    def _grow_lanes(self, lanes: Flags, barred: Flags, steps: int) -> NDArray[np.float32]:
        """Add the cheapest cell to each row of `lanes`, `steps` times over, and return the cost of each row.

        A move costs its share, which doubles when one of its cells joins the lanes. Once all its cells have, it is a
        lane move, and costs `_within_lanes`. Shares are powers of two, so "above 0.4" means 1/2 or 1, and "above 0.8"
        means 1.
        """
        rows = np.arange(len(lanes))
        shares = np.exp2(lanes @ self._holds.T - self._sizes)
        doubling = 1 + self._holds.T
        for _ in range(steps):
            rises = np.where(shares > 0.4, self._within_lanes - shares, shares) @ self._holds
            rises[lanes | barred] = np.inf
            cells = rises.argmin(axis=1)
            lanes[rows, cells] = True
            shares *= doubling[cells]
        return np.asarray(np.where(shares > 0.8, self._within_lanes, shares).sum(axis=1))

    def inner_order(self, top: int) -> list[int]:
        """The cells outside `top`: the lanes, a bundle's, and then the others, with the least connected highest."""
        barred = self._flags(np.array([top]))

        # Step 1. Grow the lanes. For a large table, it pays to try every cell as the first.
        if self._line_cells < _FOLDED_LINE_CELLS:
            starts, steps = np.zeros_like(barred), self._lane_cells
        else:
            starts, steps = np.eye(self._problem.cells, dtype=bool)[~barred[0]], self._lane_cells - 1
        lanes = starts[self._grow_lanes(starts, barred, steps).argmin()]

        # Step 2. A bundle's cells should lie in few far moves, since those are merged apart from the rest.
        shares = np.exp2(self._holds @ lanes - self._sizes)
        leaves_line = (self._sizes - self._holds @ lanes) > 1
        in_far_moves = (shares * leaves_line) @ self._holds + np.where(lanes | barred[0], np.inf, 0)
        others = self._line_cells - top.bit_count()
        bundle = np.argsort(in_far_moves, kind="stable")[: min(others, BUNDLE_CELLS)].tolist()

        # Step 3. From the highest bit down, take the cell that shares the least work with those above it, so that the
        # options of a bundle lie in few places. An infinite pull marks a cell as placed.
        links = self._holds.T @ (self._holds * shares[:, None])
        pull = links @ barred[0] + np.where(lanes | barred[0], np.inf, 0)
        pull[bundle] = np.inf
        descending = []
        for _ in range(others - len(bundle)):
            cell = int(pull.argmin())
            descending.append(cell)
            pull += links[cell]
            pull[cell] = np.inf
        return [*np.flatnonzero(lanes).tolist(), *bundle, *reversed(descending)]

    def sources_without(self, cells: int, top: int) -> float:
        """How many of a part's sources lack some of these top cells, on average."""
        taken = set((self._masks & top).tolist())
        return sum(0.5 ** each.bit_count() for each in taken if each & cells)

    def best_top(self, stored: bool, pace: Pace) -> tuple[int, list[Permutation], int]:
        """The top cells that save the most work, the symmetries that keep them, and the number of classes of parts."""
        # Step 1. Draw candidates for the top cells, and see which symmetries keep each.
        group = SymmetryGroup(self._problem.cells, self._mask_lists, pace).elements(MOST_SYMMETRIES)
        tries = min(256, 24 << max(0, self._line_cells - 21))
        tops = np.array(_tops(group, self._top_sizes(stored), tries), np.int64)
        if not len(tops):
            return 0, [], 1
        flags = self._flags(tops)
        keeping = flags @ (1 << np.array(group)).T == tops[:, None]

        # Step 2. Count the classes by Burnside's lemma: they are as many as the parts that a symmetry fixes, on
        # average. A symmetry with c cycles among the top cells fixes 2^c parts.
        cycle_firsts = np.array([sum(cycle & -cycle for cycle in _orbits([each])) for each in group])
        fixed = 1 << np.bitwise_count(tops[:, None] & cycle_firsts).astype(np.int64)
        kept = (fixed * keeping).sum(axis=1) // keeping.sum(axis=1)

        # Step 3. Estimate the work of a part, from its lanes, its expected number of sources and its size.
        taken = np.sort(tops[:, None] & self._masks, axis=1)
        sources = (0.5 ** np.bitwise_count(taken) * (np.diff(taken, prepend=0) != 0)).sum(axis=1)
        line = _LINE_COST + self._grow_lanes(np.zeros_like(flags), flags, self._lane_cells) + _SOURCE_COST * sources
        part_lines = self._line_cells - flags.sum(axis=1)
        line += _SPILL_COST * np.maximum(0, part_lines - _CACHED_LINE_CELLS)
        part = line * 2.0**part_lines + (_FILE_COST if stored else _PART_COST)

        # Step 4. Take the cheapest, unless it saves less than a fifth of the parts.
        best = int((kept * part + _SYMMETRY_COST * keeping.sum(axis=1)).argmin())
        if kept[best] > 0.8 * 2 ** int(tops[best]).bit_count():
            return 0, [], 1
        return int(tops[best]), list(itertools.compress(group, keeping[best])), int(kept[best])

    def _top_sizes(self, stored: bool) -> range:
        """The numbers of top cells that give parts of a good size."""
        part_lines = _FILE_LINE_CELLS if stored else _PART_LINE_CELLS
        most = min(MOST_TOP_CELLS, self._line_cells - part_lines[0])
        moves = sum(map(len, self._mask_lists))
        largest_part = min(part_lines[-1], _PART_MERGE_BITS - moves.bit_length())
        fewest = max(self._line_cells - largest_part, _FILE_TOP_CELLS if stored else 0)
        return range(max(1, min(fewest, most - 2)), min(most, fewest + 4) + 1)


def _tops(group: Sequence[Permutation], sizes: range, tries: int) -> list[int]:
    """Some sets of cells of the given sizes, each a union of orbits of the group or of a subgroup."""
    if len(group) == 1 or not sizes:
        return []
    chance = random.Random(0)  # seeded, so that a game always gets the same arrangement
    partitions = [_orbits(group)]
    if len(group) > 4:  # its own orbits may be too large, as on a torus
        for _ in range(tries // 8):
            cell = chance.randrange(len(group[0]))
            fixing = [each for each in group if each[cell] == cell]
            partitions += [_orbits(chance.choices(group, k=2)), _orbits(fixing), partitions[0]]
    tops: dict[int, None] = {}  # a set that keeps its order
    for orbits in itertools.islice(itertools.cycle(partitions), tries):
        top, wanted = 0, chance.choice(sizes)
        for orbit in sorted(orbits, key=lambda orbit: chance.random() / orbit.bit_count()):
            if (top | orbit).bit_count() <= wanted:
                top |= orbit
        if top.bit_count() in sizes:
            tops[top] = None
    return list(tops)


def _orbits(generators: Sequence[Permutation]) -> list[int]:
    """The orbits of the cells under the group that some permutations generate, as bitboards."""
    orbits, seen = [], 0
    for start in range(len(generators[0])):
        if not (seen >> start) & 1:
            orbit, members = 1 << start, [start]
            for cell in members:
                for each in generators:
                    if not (orbit >> each[cell]) & 1:
                        orbit |= 1 << each[cell]
                        members.append(each[cell])
            orbits.append(orbit)
            seen |= orbit
    return orbits
