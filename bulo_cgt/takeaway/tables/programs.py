"""A game's moves, arranged for the loops of kernels.py. This arrangement is called a *program*.

Its core is the move table, which has a row for each move. A row splits the move's mask as indexing.py splits an index,
into the numbers that the loops need:

    the mask:  | top cells | tile cells | line cells | lane cells |
               |  SOURCE   |            |    LINE    |   LEGAL    |
               |<-------- TILE -------->|
                           |<--------- DISTANCE and SHIFT ------->|

Row 0 is a move that is never legal, for padding. Then comes a *zone* of rows for each player: first the lane moves
and the near moves, and then the far moves. Those are in five *groups*. Groups 0 to 3 are numbered by which of a
bundle's two cells they take, and the last has the moves that take neither of those, nor any lane cell. A set of far
moves is held as bits, in *words* that each stand for up to 64 consecutive rows of one group.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.takeaway.tables.algebras import Algebra
from bulo_cgt.takeaway.tables.indexing import BUNDLE_BYTES, BUNDLE_CELLS, LINE_BYTES, Geometry, Numbers, aligned

# The columns of the move table.
DISTANCE = 0  # bytes back from a position to its option; for a far move, from the same place in its source
SHIFT = 1  # and bits, in an outcome table
LEGAL = 2  # the offset in `holding` of the line whose set lanes hold the move
COUNTERS = 3  # how many the move takes
TILE = 4  # its cells among those that number tiles and parts
SOURCE = 5  # its top cells, as a place in `tops`
LINE = 6  # its cells among those that number lines, as a byte offset

# The columns of `Program.zones` and of `Program.words`.
FIRST_ROW, END_ROW = range(2)

# The columns of `Program.steps`: a bundle's offset in its tile, its plane, and the offset of its keys in the quad's.
BUNDLE_AT, PLANE, KEYS_AT = range(3)

GROUPS = 5
EVERY_LANE = 4  # the group whose moves are legal in all of a bundle, or none of it

QUAD_BYTES = 4 * BUNDLE_BYTES


class Program(NamedTuple):
    """A *step* is a bundle of one plane of a tile. A *quad* is four steps that are solved together.

    In a partizan game the steps of a quad are Left's and Right's by turns. So `near` and `lane_moves` have two byte
    offsets in `moves` to a row, one for the even steps and one for the odd, padded with the move that is never legal.
    """

    moves: Numbers  # row 0 is never legal
    tops: Numbers  # the distinct sets of top cells that moves take, from the empty one up
    zones: Numbers  # for each plane: its first row, and the end of its rows
    words: Numbers  # the same for each word
    groups: Numbers  # group g of plane p has the words from groups[GROUPS * p + g] up to the next item
    fitting: Numbers  # [bundle, word]: the far moves whose line cells the last line of the bundle holds
    holding: NDArray[np.uint8]  # the masks of legal lanes: see `_holding`
    singles: bool  # whether each player may take any lane cell alone. Those moves are then made in registers
    traded: int  # the offset of the lanes that two lines trade while their lane moves are applied
    lane_moves: Numbers  # the other lane moves
    rounds: int  # the most of those that can follow each other
    steps: Numbers  # in solving order
    near_ends: Numbers  # line n of a bundle has the near moves near[near_ends[n]:near_ends[n + 1]]
    near: Numbers
    tile_bytes: int
    part_bytes: int
    plane_bytes: int  # the distance between the planes of the table
    stuck_wins: bool  # misère outcome: a bit cannot tell a position without a move from a lost one


def make_program(rule: Algebra, geometry: Geometry, masks: Sequence[Numbers], plane_bytes: int) -> Program:
    """`masks` are each player's moves, as bits of an index. `plane_bytes` is the distance between planes."""
    lanes, planes = geometry.lane_cells, geometry.planes
    bundle_cells = min(geometry.tile_cells, lanes + BUNDLE_CELLS)

    # Step 1. Put the moves in order. Within a group, those whose options lie together stay together.
    ordered, zones, inner_rows, words, groups = [np.zeros(1, np.int64)], [], [], [], [0]
    first = 1
    for own in masks:
        within = own & ((1 << bundle_cells) - 1)
        group = np.where(own == within, -1, np.where(within, within >> lanes, EVERY_LANE))  # -1 unless far
        ordered.append(own[np.lexsort((own, group))])
        ends = (first + np.bincount(group + 1, minlength=GROUPS + 1).cumsum()).tolist()
        zones.append([first, ends[-1]])
        inner_rows.append(np.arange(first, ends[0]))
        for start, end in pairwise(ends):
            words += [[row, min(row + 64, end)] for row in range(start, end, 64)]
            groups.append(len(words))
        first = ends[-1]
    every = np.concatenate(ordered)
    taken_tops = every >> geometry.part_cells
    tops = np.array(sorted(set(taken_tops.tolist())), np.int64)
    moves = _move_table(every, tops.searchsorted(taken_tops), geometry)

    # Step 2. List the moves that stay in a bundle. Their options lie in the opponent's plane. A far move gets there
    # through the address of its source.
    for plane, rows in enumerate(inner_rows):
        opposing = planes - 1 - plane
        moves[rows, DISTANCE] += (plane - opposing) * plane_bytes
    lines = every >> lanes
    in_lanes = [rows[lines[rows] == 0] for rows in inner_rows]
    singles = all(np.count_nonzero(moves[rows, COUNTERS] == 1) == lanes for rows in in_lanes)
    lane_moves = _side_by_side([rows[moves[rows, COUNTERS] > int(singles)] for rows in in_lanes])
    near = [
        _side_by_side([rows[(lines[rows] != 0) & ((lines[rows] & ~line) == 0)] for rows in inner_rows])
        for line in range(1 << (bundle_cells - lanes))
    ]

    no_lane, odd_lanes = 1 << lanes, (1 << lanes) + 1  # lines of `holding`
    word_rows = np.array(words, np.int64).reshape(-1, 2)
    return Program(
        moves=moves,
        tops=tops,
        zones=np.array(zones, np.int64),
        words=word_rows,
        groups=np.array(groups, np.int64),
        fitting=_fitting(every >> bundle_cells, word_rows, geometry.tile_cells - bundle_cells),
        holding=_holding(lanes, rule.key_bytes),
        singles=singles,
        traded=(odd_lanes if planes == 1 else no_lane) * LINE_BYTES,
        lane_moves=lane_moves * moves.strides[0],
        rounds=_rounds(every[lane_moves[lane_moves != 0]]),
        steps=_steps(geometry.tile_cells - bundle_cells, planes),
        near_ends=np.cumsum([0, *map(len, near)]),
        near=np.concatenate(near) * moves.strides[0],
        tile_bytes=geometry.tile_bytes,
        part_bytes=geometry.part_bytes,
        plane_bytes=plane_bytes,
        stuck_wins=bool(geometry.packed and rule.misere),
    )


def _move_table(masks: Numbers, sources: Numbers, geometry: Geometry) -> Numbers:
    """A row for each of `masks`, of which the first is the empty one."""
    lanes = geometry.lane_cells
    in_tile = masks & ((1 << geometry.tile_cells) - 1)
    in_part = masks & ((1 << geometry.part_cells) - 1)
    moves = np.empty((len(masks), 7), np.int64)
    # Where entries are bits, the distance counts whole words of 8 bytes, and the shift does the rest.
    moves[:, DISTANCE] = (in_part >> 6) * 8 if geometry.packed else in_part
    moves[:, SHIFT] = masks & 63
    moves[:, LEGAL] = (masks & ((1 << lanes) - 1)) * LINE_BYTES
    moves[:, COUNTERS] = np.bitwise_count(masks)
    moves[:, TILE] = masks >> geometry.tile_cells
    moves[:, SOURCE] = sources
    moves[:, LINE] = (in_tile >> lanes) * LINE_BYTES
    moves[0, LEGAL] = LINE_BYTES << lanes  # the line of `holding` in which no lane is set
    return moves


def _side_by_side(rows: Sequence[Numbers]) -> Numbers:
    """Left's and Right's rows as two columns, padded with row 0. In an impartial game, both get the one list."""
    pairs = np.zeros((max(map(len, rows)), 2), np.int64)
    for player in (0, -1):
        pairs[: len(rows[player]), player] = rows[player]
    return pairs


def _fitting(needed: Numbers, words: Numbers, cells: int) -> Numbers:
    """The field of a program. The lowest `cells` bits of `needed` are those that a row takes from a bundle's number."""
    fitting = np.full((1, len(words)), -1, np.int64)
    if cells:
        rows = np.minimum(words[:, FIRST_ROW, None] + np.arange(64), len(needed) - 1)
        masks = needed[rows]
        for cell in range(cells):  # a bundle that lacks the cell loses the moves that take it
            taking = (((masks >> cell) & 1) << np.arange(64)).sum(axis=1)
            fitting = np.concatenate([fitting & ~taking, fitting])
    return fitting


def _rounds(lane_masks: Numbers) -> int:
    """At most how many lane moves can follow each other: the cells that they take, over the fewest that one takes."""
    if not len(lane_masks):
        return 0
    return int(np.bitwise_or.reduce(lane_masks)).bit_count() // int(np.bitwise_count(lane_masks).min())


@functools.cache
def _holding(lane_cells: int, key_bytes: int) -> NDArray[np.uint8]:
    """Lines of masks for keys. The line of a set of lane cells has all bits set in the lanes that hold it.

    | a line for each set, in order | a line with no lane | the odd lanes: those that hold an odd number of cells |
    """
    sets = np.arange((1 << lane_cells) + 1, dtype=np.int16)[:, None]  # no lane holds the last
    lanes = np.arange(1 << lane_cells, dtype=np.int16).reshape(-1, key_bytes).T.ravel()  # in the order of the keys
    holds = np.vstack([(lanes & sets) == sets, np.bitwise_count(lanes) % 2 == 1])
    key_bits = (8 * LINE_BYTES * key_bytes) >> lane_cells
    lines = np.packbits(np.repeat(holds, key_bits, axis=1), bitorder="little")
    holding = aligned(len(lines))
    holding[:] = lines
    return holding


@functools.cache
def _steps(cells: int, planes: int) -> Numbers:
    """The steps of a tile whose bundles are numbered by so many cells, in solving order.

    Bundles are laid out in columns of as many as a quad has room for. Each is then put off by one quad for each cell
    that it holds within its column (a wavefront). So those of a quad are independent, and are read nearly in order:

        quad      0   1   2   3   4
        bundles   0   4   8  12  16
                      1   5   9  13
                      2   6  10  14
                          3   7  11

    Where a quad has too few, the first is repeated and shares its keys. Two planes alternate.
    """
    width = 4 // planes
    quads = defaultdict(list)
    for bundle in range(1 << cells):
        column, within = divmod(bundle, width)
        quads[column + within.bit_count()].append(bundle)
    steps = []
    for _, bundles in sorted(quads.items()):
        for place in [*range(len(bundles)), *[0] * (width - len(bundles))]:
            for plane in range(planes):
                steps.append([bundles[place] * BUNDLE_BYTES, plane, (place * planes + plane) * BUNDLE_BYTES])
    return np.array(steps, np.int64)
