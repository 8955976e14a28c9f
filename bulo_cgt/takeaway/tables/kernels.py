"""The table solver's inner loops, the same for every kind of value. docs/kernels.md works through an example.

The method is retrograde analysis in index order: taking counters only clears bits, so every option of a position lies
at a lower index, and is solved first. indexing.py draws how an index divides into parts, tiles, bundles, lines
and lanes. A move is classed by the highest cell that it takes:

    move   takes                    its options lie in              merged by
    far    a cell above a bundle's  bundles that are finished       `merge_far`, four lines at a time
    near   else a bundle's cell     earlier lines of this bundle    `finish_lines`, from the first-level cache
    lane   lane cells alone         the same line                   `finish_lines`, mostly in registers

`solve_parts` is the entry point. What it means to merge options is the business of its `rule`, from algebras.py.

Memory is passed by address. A move that takes lane cells reads from up to 63 bytes before its source line and
discards those bytes, so one readable line must precede a part. A part of under four lines is read as a whole bundle,
and the rest discarded, so a readable bundle must follow it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.compiled.bits import trailing_zeros
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.memory import prefetch
from bulo_cgt.core.compiled.vectors import Emitted, Word, load_word, store_word
from bulo_cgt.takeaway.tables.algebras import Algebra
from bulo_cgt.takeaway.tables.images import Routes, copy_image
from bulo_cgt.takeaway.tables.indexing import BUNDLE_BYTES, LINE_BYTES, Numbers, address
from bulo_cgt.takeaway.tables.lines import (
    align_stack,
    confine,
    differ,
    load_keys,
    merge,
    no_keys,
    options,
    save_entries,
    save_keys,
    single_options,
    trade,
)
from bulo_cgt.takeaway.tables.problem import Problem
from bulo_cgt.takeaway.tables.programs import (
    BUNDLE_AT,
    COUNTERS,
    DISTANCE,
    END_ROW,
    EVERY_LANE,
    FIRST_ROW,
    GROUPS,
    KEYS_AT,
    LEGAL,
    LINE,
    PLANE,
    SHIFT,
    SOURCE,
    TILE,
    Program,
)

Pair = tuple[int, int]

# The columns of `Scratch.far`.
_OPTIONS_AT, _TAKEN, _LEGAL_LANES, _SHIFT_BITS = range(4)
_FAR_ROW_BYTES = 4 * 8

_PREFETCH_BYTES = 6 * BUNDLE_BYTES  # how far ahead sources are prefetched


class Scratch(NamedTuple):
    """One thread's working memory."""

    buffers: int  # the address of as many spare parts as there are `tops`, each with its planes together
    keys: int  # of a quad's keys
    exchange: int  # of the buffer of `copy_image`
    stuck: Numbers  # for each plane, as large as a tile: marks its positions that have no move
    origins: Numbers  # [plane, top]: the address of that source
    ahead: Numbers  # [plane, n]: the address of the n-th source to prefetch
    far: Numbers  # four items for each row of the move table: all that merging a far move needs
    in_tile: Numbers  # for each word, the far moves whose top and tile cells the present tile holds


# Solving one tile. Indices are cast to unsigned, which spares Numba's test for a negative index.


@kernel(_nrt=False, forceinline=True)
def _list_far(program: Program, scratch: Scratch, plane: int, tile: int, at: int) -> None:
    """Fill in `far` and `in_tile` for one plane of tile number `tile`, which lies at offset `at` of its part."""
    moves, words = program.moves, program.words
    origins = scratch.origins[len(program.zones) - 1 - plane]  # options lie in the opponent's plane
    for word in range(program.groups[GROUPS * plane], program.groups[GROUPS * (plane + 1)]):
        held = 0
        for bit in range(words[word, END_ROW] - words[word, FIRST_ROW]):
            row = np.uint64(words[word, FIRST_ROW] + bit)
            scratch.far[row, _OPTIONS_AT] = origins[np.uint64(moves[row, SOURCE])] + at - moves[row, DISTANCE]
            scratch.far[row, _TAKEN] = moves[row, COUNTERS]
            scratch.far[row, _LEGAL_LANES] = moves[row, LEGAL]
            scratch.far[row, _SHIFT_BITS] = moves[row, SHIFT]
            held |= int((moves[row, TILE] & ~tile) == 0) << bit
        scratch.in_tile[word] = held


@kernel(_nrt=False, forceinline=True)
def _merge_group(
    rule: Algebra,
    program: Program,
    scratch: Scratch,
    group: int,
    at: int,
    lines: tuple[int, ...],
    found: Emitted,
    confined: bool,
) -> Emitted:
    """Add one group of far moves to the keys `found`, of some lines of the bundle at offset `at` of its tile."""
    holding = program.holding.ctypes.data
    for number in range(program.groups[np.uint64(group)], program.groups[np.uint64(group + 1)]):
        word = np.uint64(number)
        legal = program.fitting[np.uint64(at // BUNDLE_BYTES), word] & scratch.in_tile[word]
        first = np.int64(scratch.far.ctypes.data) + _FAR_ROW_BYTES * program.words[word, FIRST_ROW]
        while legal:
            move = first + _FAR_ROW_BYTES * trailing_zeros(legal)
            legal &= legal - 1
            reached = options(rule, load_word(move + 8 * _OPTIONS_AT) + at, lines, load_word(move + 8 * _TAKEN))
            if confined:
                lanes, shift = load_word(move + 8 * _LEGAL_LANES), load_word(move + 8 * _SHIFT_BITS)
                reached = confine(rule, reached, holding, lanes, shift)
            found = merge(rule, found, reached)
    return found


@kernel(_nrt=False, forceinline=True)
def merge_far(rule: Algebra, program: Program, scratch: Scratch, plane: int, at: int, keys_at: int) -> None:
    """Write the keys of the far options of the bundle at offset `at` of its tile, at `keys_at` of `scratch.keys`."""
    groups = GROUPS * plane

    # Step 1. Most moves take neither of the bundle's cells, and so apply to all its lines. Those that take no lane
    # cell either need no confining.
    lines = (0, LINE_BYTES, 2 * LINE_BYTES, 3 * LINE_BYTES)
    found = _merge_group(rule, program, scratch, groups + EVERY_LANE, at, lines, no_keys(rule, lines), False)
    found = _merge_group(rule, program, scratch, groups, at, lines, found, True)
    save_keys(rule, scratch.keys, keys_at, lines, found)

    # Step 2. The others apply to the line whose number is their group's, and to the last, which may be the same.
    for group in range(1, 4):
        if program.groups[np.uint64(groups + group)] < program.groups[np.uint64(groups + group + 1)]:
            pair = (group * LINE_BYTES, 3 * LINE_BYTES)
            so_far = load_keys(rule, scratch.keys, keys_at, pair)
            more = _merge_group(rule, program, scratch, groups + group, at, pair, so_far, True)
            save_keys(rule, scratch.keys, keys_at, pair, more)


@kernel(_nrt=False, forceinline=True)
def _merge_move(rule: Algebra, holding: Word, move: Word, at: int, lines: Pair, found: Emitted) -> Emitted:
    """Add a move within a bundle to the keys `found` of two lines. `move` is the address of its row."""
    reached = options(rule, at - load_word(move + 8 * DISTANCE), lines, load_word(move + 8 * COUNTERS))
    legal, shift = load_word(move + 8 * LEGAL), load_word(move + 8 * SHIFT)
    return merge(rule, found, confine(rule, reached, holding, legal, shift))


@kernel(_nrt=False, forceinline=True)
def _add_singles(rule: Algebra, left: Emitted, right: Emitted, holding: Word, traded: int) -> tuple[Emitted, Emitted]:
    """Add the moves that take one lane cell to the keys of two pairs of lines, which hold all their other options."""
    # Step 1. In a partizan game, these moves lead from each pair to the other. In an impartial game they stay in their
    # line, but lead from odd lanes to even ones and back. So there the pairs trade their odd lanes, to the same effect.
    base_one, base_other = trade(rule, left, right, holding, traded), trade(rule, right, left, holding, traded)

    # Step 2. Work out each pair from the other until nothing changes (Gauss-Seidel iteration). Each half of a round
    # puts right the lanes that hold one more cell, so this ends.
    other = base_other
    while True:
        one = merge(rule, base_one, single_options(rule, other))
        before, other = other, merge(rule, base_other, single_options(rule, one))
        if not differ(rule, other, before):
            return trade(rule, one, other, holding, traded), trade(rule, other, one, holding, traded)


@kernel(_nrt=False, forceinline=True)
def finish_lines(rule: Algebra, program: Program, keys: int, quad: int, tile_at: int, line: int) -> None:
    """Write the entries of line number `line` of each bundle of a quad, given their far keys at the address `keys`.

    The four lines do not depend on each other, so the processor overlaps them. They are held as two pairs: the `left`
    and the `right`, which in a partizan game are those players' planes.
    """
    table, holding = np.int64(program.moves.ctypes.data), np.int64(program.holding.ctypes.data)
    steps, near, lane_moves = program.steps, program.near, program.lane_moves
    a, b, c, d = np.uint64(4 * quad), np.uint64(4 * quad + 1), np.uint64(4 * quad + 2), np.uint64(4 * quad + 3)
    at, right_plane = tile_at + line * LINE_BYTES, steps[b, PLANE] * program.plane_bytes
    left_lines = (steps[a, BUNDLE_AT], steps[c, BUNDLE_AT])
    right_lines = (right_plane + steps[b, BUNDLE_AT], right_plane + steps[d, BUNDLE_AT])

    # Step 1. Add the near options to the far ones. That gives every option outside the line.
    outer_left = load_keys(rule, keys, line * LINE_BYTES, (steps[a, KEYS_AT], steps[c, KEYS_AT]))
    outer_right = load_keys(rule, keys, line * LINE_BYTES, (steps[b, KEYS_AT], steps[d, KEYS_AT]))
    for index in range(program.near_ends[line], program.near_ends[line + 1]):
        outer_left = _merge_move(rule, holding, table + near[np.uint64(index), 0], at, left_lines, outer_left)
        outer_right = _merge_move(rule, holding, table + near[np.uint64(index), 1], at, right_lines, outer_right)

    # Step 2. The lanes of a line depend on each other, so solve them by fixed-point iteration. Guess that the listed
    # lane moves add no options, decide the entries, and see what those moves reach then. A guess that a round leaves
    # unchanged satisfies the recurrence, and so is the solution.
    guess_left, guess_right = outer_left, outer_right
    for rounds_left in range(program.rounds, -1, -1):
        left, right = guess_left, guess_right
        if program.singles:
            left, right = _add_singles(rule, guess_left, guess_right, holding, program.traded)
        save_entries(rule, at, left_lines, left)
        save_entries(rule, at, right_lines, right)
        if not rounds_left:
            break
        left, right = outer_left, outer_right
        for index in range(len(lane_moves)):
            left = _merge_move(rule, holding, table + lane_moves[index, 0], at, left_lines, left)
            right = _merge_move(rule, holding, table + lane_moves[index, 1], at, right_lines, right)
        if not differ(rule, left, guess_left) | differ(rule, right, guess_right):
            break
        guess_left, guess_right = left, right


@kernel(_nrt=False)
def solve_tile(rule: Algebra, program: Program, scratch: Scratch, tile: int, at: int, distant: int) -> None:
    """Solve tile number `tile`, at offset `at` of its part. `scratch.ahead` lists `distant` sources."""
    align_stack()
    steps, planes, lines = program.steps, len(program.zones), len(program.near_ends) - 1

    # Step 1. See which far moves the tile allows, and in misère play which of its positions are stuck.
    stuck_planes = 0
    for plane in range(planes):
        _list_far(program, scratch, plane, tile, at)
        if program.stuck_wins and _has_stuck(program, plane, tile):
            _mark_stuck(program, plane, tile, scratch.stuck[plane])
            stuck_planes |= 1 << plane

    for quad in range(len(steps) >> 2):
        for place in range(4):
            step = np.uint64(4 * quad + place)
            bundle_at, plane, keys_at = steps[step, BUNDLE_AT], steps[step, PLANE], steps[step, KEYS_AT]
            if keys_at != place * BUNDLE_BYTES:  # a repeat, which only fills the quad
                continue

            # Step 2. Merge the far options. A stuck position is won, so it is given a lost option.
            merge_far(rule, program, scratch, plane, bundle_at, keys_at)
            if (stuck_planes >> plane) & 1:
                for word in range(8 * lines):
                    key = scratch.keys + keys_at + 8 * word
                    store_word(key, load_word(key) | scratch.stuck[plane, bundle_at // 8 + word])

        # Step 3. Finish the lines. That needs little from memory, so meanwhile prefetch past each step of the quad.
        for line in range(lines):
            step = np.uint64(4 * quad + line)
            soon, sources = at + steps[step, BUNDLE_AT] + _PREFETCH_BYTES, scratch.ahead[np.uint64(steps[step, PLANE])]
            for source in range(distant):
                for offset in range(0, BUNDLE_BYTES, LINE_BYTES):
                    prefetch(sources[source] + soon + offset)
            finish_lines(rule, program, scratch.keys, quad, scratch.origins[0, 0] + at, line)


# Solving whole parts. A part's *sources* are the parts that hold its options: one for each set of top cells that a
# move takes.


_EVERY_BYTE = 0x0101010101010101


class Atlas(NamedTuple):
    """Where the entries of each part are. The first two fields are those of `Folding`."""

    slots: NDArray[np.int32]
    symmetry_numbers: NDArray[np.int16]
    homes: Numbers  # the address of each slot's plane 0, or 0 where it is not in memory
    routes: Routes


@kernel(_nrt=False)
def _has_stuck(program: Program, plane: Word, tile: int) -> bool:
    """Whether a tile may have *stuck* positions, which have no move. Not if its tile cells alone hold a move."""
    moves = program.moves
    for move in range(program.zones[plane, FIRST_ROW], program.zones[plane, END_ROW]):
        if ((moves[move, TILE] & ~tile) | moves[move, LINE] | moves[move, LEGAL]) == 0:
            return False
    return True


@kernel(_nrt=False)
def _mark_stuck(program: Program, plane: Word, tile: int, stuck: Numbers) -> None:
    """Set the bits of `stuck` that belong to a tile's stuck positions, and clear the others. A line is 8 words."""
    moves, holding = program.moves, np.int64(program.holding.ctypes.data)

    # Step 1. Mark every position, and unmark those that hold some move in the first line that can.
    for word in range(len(stuck)):
        stuck[word] = -1
    for move in range(program.zones[plane, FIRST_ROW], program.zones[plane, END_ROW]):
        if (moves[move, TILE] & ~tile) == 0:
            first, legal = moves[move, LINE] // 8, holding + moves[move, LEGAL]
            for word in range(8):
                stuck[np.uint64(first + word)] &= ~load_word(legal + 8 * word)

    # Step 2. A position is not stuck if it has a move without one of its line cells.
    step = 8
    while step < len(stuck):
        for start in range(0, len(stuck), 2 * step):
            lacking, having = stuck[start:], stuck[start + step :]
            for word in range(step):
                having[word] &= lacking[word]
        step *= 2


@kernel(_nrt=False)
def _fill_stuck(program: Program, part: int, at: int, byte: Word, stuck: Numbers) -> None:
    """In a part of one plane, at the address `at`, make `byte` the entry of each stuck position."""
    tiles = program.part_bytes // program.tile_bytes
    filler = (byte & 255) * _EVERY_BYTE
    for index in range(tiles):
        if _has_stuck(program, 0, part * tiles + index):
            _mark_stuck(program, 0, part * tiles + index, stuck)
            for word in range(len(stuck)):
                place = at + index * program.tile_bytes + 8 * word
                store_word(place, (load_word(place) & ~stuck[word]) | (filler & stuck[word]))


@kernel(_nrt=False)
def _find_sources(program: Program, atlas: Atlas, scratch: Scratch, part: int, fetched: int, bonus: int) -> int:
    """Put the address of each source of a part in `scratch.origins`.

    The sources that are read where they lie are likely not in cache. This lists them in `scratch.ahead`, and returns
    how many it listed. The others are made in the thread's buffers, each of which holds all planes of a part:

        | spare | the `fetched` parts that were read from a store | unused ... |
    """
    planes, size, tops = len(program.zones), program.part_bytes, program.tops
    tiles = size // program.tile_bytes
    buffer_bytes = planes * size
    spare = scratch.buffers
    next_fetched = scratch.buffers + buffer_bytes
    unused = scratch.buffers + (1 + fetched) * buffer_bytes
    distant = 0
    for top in range(len(tops)):
        if tops[top] & ~part:
            continue

        # Step 1. Find the kept part that stands for the source. `stride` is the distance between its planes.
        source = part ^ tops[top]
        home = atlas.homes[atlas.slots[source]]
        origin, stride = home, program.plane_bytes
        if not home:
            origin, stride = next_fetched, size
            next_fetched += buffer_bytes

        # Step 2. Copy it if the source is another image of it, or if moving there may earn the bonus: a stuck
        # position counts as -bonus while it is an option, but the table holds 0 for it.
        symmetry = atlas.symmetry_numbers[source]
        pays_bonus = bonus != 0 and top != 0 and _has_stuck(program, 0, source * tiles)
        if symmetry or pays_bonus:
            copy = spare
            for plane in range(planes):
                copy_image(atlas.routes, symmetry, origin + plane * stride, copy + plane * size, scratch.exchange)
            if pays_bonus:
                _fill_stuck(program, source, copy, -bonus, scratch.stuck[0])
            if home:
                spare = unused
                unused += buffer_bytes
            else:
                spare = origin  # the fetched part has served, so its buffer is free
            origin, stride = copy, size

        for plane in range(planes):
            scratch.origins[plane, top] = scratch.ahead[plane, distant] = origin + plane * stride
        distant += origin == home
    return distant


@kernel(_nrt=False)
def solve_parts(rule: Algebra, program: Program, atlas: Atlas, scratch: Scratch, parts: Numbers, fetched: int) -> None:
    """Solve kept parts in order, given all else that they depend on.

    A single part may have sources without a home. Their kept parts, `fetched` in all, must then be in the buffers
    from the second on, in the order of `tops`.
    """
    size = program.tile_bytes
    tiles = program.part_bytes // size
    for number in range(len(parts)):
        part = parts[number]

        # Step 1. Find the sources. The first, for moves that take no top cell, is the part itself.
        distant = _find_sources(program, atlas, scratch, part, fetched, rule.bonus)

        # Step 2. Solve each tile.
        for index in range(tiles):
            solve_tile(rule, program, scratch, part * tiles + index, index * size, distant)

        # Step 3. Stuck positions stood at -bonus while they were options. Their own margin is 0.
        if rule.bonus:
            _fill_stuck(program, part, scratch.origins[0, 0], 0, scratch.stuck[0])


# An opening rule limits the moves from the full board. No other entry depends on that one, so it is put right last.


def opening_entry(problem: Problem, rule: Algebra, entries: list[int]) -> int:
    """The entry as a byte, or as a bit, given that of the position after each opening move."""
    moves = problem.opening_masks or ()
    if problem.bonus:
        entries = list(entries)
        for number, move in enumerate(moves):
            if all(mask & move for mask in problem.masks):  # no move is left after it, so it earns the bonus
                entries[number] -= problem.bonus
    lines = np.repeat(np.array(entries).astype(np.uint8), LINE_BYTES)
    _decide(rule, address(lines), np.array([move.bit_count() for move in moves]))
    return int(lines[0]) & (1 if problem.packed else 255)


@kernel(_nrt=False)
def _decide(rule: Algebra, at: int, counters: Numbers) -> None:
    """Merge the options that fill one line each from the address `at` on, and write the entry over the first."""
    keys = options(rule, at, (0,), counters[0])
    for move in range(1, len(counters)):
        keys = merge(rule, keys, options(rule, at, (move * LINE_BYTES,), counters[move]))
    save_entries(rule, at, (0,), keys)
