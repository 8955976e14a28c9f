"""Where a position's entry lies in a table. Importing this module does not load Numba.

A position's *index* is its bitboard with the bits reordered: bit j of the index is cell `order[j]`. The bits of an
index, and so the cells, fall into four groups:

    | the part: top cells | the tile in the part | the line in the tile | the lane in the line |
                                                                        |<--- lane_cells ----->|
                                                 |<--------------- tile_cells ---------------->|
                          |<--------------------------- part_cells --------------------------->|

A *line* is 64 bytes of entries, which the processor handles at once, and a *lane* is one entry of it. A *bundle* is
four consecutive lines, numbered by the two lowest line cells. A *tile* is a stretch of bundles that share one list of
moves. A table smaller than a line is padded with cells that no move takes.

A table is *folded* if it uses symmetries. Each of them permutes the top cells among themselves, and so permutes the
parts. Only the lowest part of each class is *kept*. The kept parts lie one after another, in ascending order, in
*slots*. With two top cells, and a symmetry that exchanges them:

    part        00   01   10   11
    kept part   00   01   01   11
    slot         0    1    1    2

An entry's *place* counts through the slots. In a table that is not folded, it is the index.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.pickles import pickled
from bulo_cgt.core.symmetry import Permutation
from bulo_cgt.takeaway.tables.problem import Problem

Numbers = NDArray[np.int64]
Bitboards = NDArray[np.uint64]

MOST_TOP_CELLS = 24  # the maps of a `Folding` have an item for each part
LINE_BYTES = 64
BUNDLE_CELLS = 2
BUNDLE_BYTES = LINE_BYTES << BUNDLE_CELLS
LINE_CELLS = 10  # enough that listing a tile's moves takes little of its time
_PAGE = 4096
_BIT_LANE_CELLS, _BYTE_LANE_CELLS = 9, 6  # a line holds 2^9 bits, or 2^6 bytes
_BATCH = 1 << 14  # indices mapped at a time, to stay in cache
_WORD_BATCH = 1 << 15  # and bitboards permuted at a time


@dataclass(frozen=True)
class Geometry:
    """How many cells each group of an index has, and the sizes that follow."""

    planes: int
    lane_cells: int
    tile_cells: int
    part_cells: int

    @classmethod
    def of(cls, problem: Problem, part_cells: int) -> "Geometry":
        lanes = lane_cells(problem)
        part_cells = max(part_cells, lanes)
        return cls(problem.planes, lanes, min(part_cells, lanes + LINE_CELLS), part_cells)

    @property
    def packed(self) -> bool:
        """Whether an entry is a bit rather than a byte."""
        return self.lane_cells == _BIT_LANE_CELLS

    @property
    def tile_bytes(self) -> int:
        return LINE_BYTES << (self.tile_cells - self.lane_cells)

    @property
    def part_bytes(self) -> int:
        """Of one plane."""
        return LINE_BYTES << (self.part_cells - self.lane_cells)


def lane_cells(problem: Problem) -> int:
    """How many cells number the entries of a line."""
    return _BIT_LANE_CELLS if problem.packed else _BYTE_LANE_CELLS


def aligned(size: int) -> NDArray[np.uint8]:
    """Uninitialised bytes that start on a page, with a readable line before them and a readable bundle after."""
    buffer = np.empty(size + _PAGE + LINE_BYTES + BUNDLE_BYTES, dtype=np.uint8)
    start = LINE_BYTES + -(address(buffer) + LINE_BYTES) % _PAGE
    return buffer[start : start + size]


def address(array: NDArray[np.generic]) -> int:
    """The address of an array's data. Whoever hands this to a kernel must keep the array alive."""
    return int(array.__array_interface__["data"][0])


@lru_cache(maxsize=4)
def bit_columns(bits: int) -> Numbers:
    """A matrix of zeros and ones, whose column n holds the bits of n from the lowest down."""
    return np.asarray((np.arange(1 << bits) >> np.arange(bits)[:, None]) & 1)


def subset_sums(steps: Sequence[int]) -> Numbers:
    """Element i is the sum of the steps that the bits of i pick."""
    sums = np.zeros(1 << len(steps), dtype=np.int64)
    for bit, step in enumerate(steps):
        np.add(sums[: 1 << bit], step, out=sums[1 << bit : 2 << bit])
    return sums


class Folding:
    """Which parts a table keeps, and how to find every other part from those.

    `symmetries` is a group of permutations of index bits, the identity first. Without any, every part is kept.
    """

    def __init__(self, cells: int, top_cells: int, symmetries: Sequence[Permutation] = ()) -> None:
        self.top_cells, self.part_cells = top_cells, cells - top_cells
        self.symmetries = tuple(symmetries) or (tuple(range(cells)),)

    @cached_property
    def _lowest(self) -> tuple[Numbers, NDArray[np.int16]]:
        """For each part, its lowest image, and the number of the first symmetry that gives that image."""
        inner = self.part_cells
        lowest = np.arange(1 << self.top_cells)
        numbers = np.zeros(1 << self.top_cells, np.int16)
        for number, symmetry in enumerate(self.symmetries[1:], 1):
            images = subset_sums([1 << (bit - inner) for bit in symmetry[inner:]])
            numbers[images < lowest] = number
            np.minimum(lowest, images, out=lowest)
        return lowest, numbers

    @property
    def symmetry_numbers(self) -> NDArray[np.int16]:
        """For each part, the number of a symmetry that takes it to its kept part. It is 0 for a kept part."""
        return self._lowest[1]

    @cached_property
    def kept(self) -> Numbers:
        """The part in each slot."""
        return np.flatnonzero(self.symmetry_numbers == 0)

    @cached_property
    def slots(self) -> NDArray[np.int32]:
        """For each part, the slot of its kept part."""
        return (np.cumsum(self.symmetry_numbers == 0, dtype=np.int32) - 1)[self._lowest[0]]

    @cached_property
    def class_sizes(self) -> Numbers:
        """How many parts each slot stands for."""
        return np.bincount(self.slots)

    def is_consistent(self) -> bool:
        """Whether every part is taken to a kept one, as it is by a group."""
        return not self.symmetry_numbers[self._lowest[0]].any()

    def places(self, indices: Numbers) -> Numbers:
        """The places of the entries of these indices.

        The top bits choose a slot and a symmetry. That symmetry then moves the other bits, by a look-up for each byte.
        """
        places = np.empty_like(indices)
        for start in range(0, len(indices), _BATCH):
            batch = indices[start : start + _BATCH]
            parts = batch >> self.part_cells
            rows = self.symmetry_numbers.take(parts).astype(np.int64) << 8
            found = self.slots.take(parts).astype(np.int64) << self.part_cells
            octets = batch.astype("<i8", copy=False).reshape(-1, 1).view(np.uint8)
            for place, table in enumerate(self._byte_images):
                found |= table.take(rows + octets[:, place])
            places[start : start + _BATCH] = found
        return places

    @cached_property
    def _byte_images(self) -> Numbers:
        """[byte of an index, 256 * symmetry + its value]: where its bits go, top bits aside."""
        inner = self.part_cells
        weights = np.pad(1 << np.array(self.symmetries)[:, :inner], ((0, 0), (0, -inner % 8)))
        images = weights.reshape(len(weights), -1, 8) @ bit_columns(8)
        return np.asarray(images.transpose(1, 0, 2).reshape(images.shape[1], -1))


@pickled
class BitPermutation:
    """Moves bit i of each word to bit `targets[i]`, by a look-up for each byte."""

    def __init__(self, targets: Sequence[int]) -> None:
        weights = np.array([1 << target for target in targets] + [0] * (-len(targets) % 8), dtype=np.uint64)
        self._tables = weights.reshape(-1, 8) @ bit_columns(8).astype(np.uint64)

    def __call__(self, words: Bitboards) -> Bitboards:
        octets = np.ascontiguousarray(words, dtype="<u8").reshape(-1, 1).view(np.uint8)
        result = np.zeros(len(octets), dtype=np.uint64)
        for start in range(0, len(octets), _WORD_BATCH):
            part = result[start : start + _WORD_BATCH]
            for place, table in enumerate(self._tables):
                part |= table.take(octets[start : start + _WORD_BATCH, place])
        return result.reshape(np.shape(words))


@lru_cache(maxsize=16)
def index_permutation(order: tuple[int, ...]) -> BitPermutation:
    """The map from bitboards to indices."""
    return BitPermutation(sorted(range(len(order)), key=order.__getitem__))
