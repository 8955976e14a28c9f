"""Making a part that is not kept, as an image of the kept part of its class.

A symmetry permutes the cells, and so permutes the bits of every index. Here a part is only a string of bits, whatever
its kind of entry, and each bit has an address:

    | the number of its line | its lane: 9 bits |

Whole lines move by addressing alone. The lanes are put right in a small buffer, as in the blocked transposition of a
bit matrix, by exchanging one lane bit at a time with one bit of the buffer's line number. For the lowest lane bit:

    line without the bit    a0 a1 a2 a3 ...   becomes   a0 b0 a2 b2 ...
    line with the bit       b0 b1 b2 b3 ...             a1 b1 a3 b3 ...

Each *pass* over the buffer holds four lines at a time in registers, and makes two exchanges. The first pass reads the
kept part instead of the buffer, and the last writes the image. `routes_for` plans the passes once for each symmetry,
and `copy_image` carries them out.
"""

import functools
from typing import NamedTuple

import numpy as np

from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.memory import prefetch
from bulo_cgt.core.compiled.vectors import Emitted
from bulo_cgt.core.symmetry import Permutation
from bulo_cgt.takeaway.tables.algebras import Outcome
from bulo_cgt.takeaway.tables.indexing import LINE_BYTES, Geometry, Numbers, bit_columns
from bulo_cgt.takeaway.tables.lines import exchange_1, exchange_2, exchange_4, exchange_bits, load_keys, save_keys

_WORD_BITS, _LANE_BITS = 6, 9  # the lane bits that number the bits of a word, and all of them
_EXCHANGES = 2  # in a pass
_BUFFER_BITS = 7  # 2^7 lines are exchanged at a time, or more if more lane bits come from line bits
EXCHANGE_BYTES = LINE_BYTES << _LANE_BITS

# _CLEAR[k] has the bits of a word whose numbers lack bit k.
_CLEAR = [sum(1 << b for b in range(64) if not (b >> k) & 1) for k in range(_WORD_BITS)]

# The rows of `Routes.settings`, each with an item for every exchange of a pass.
_READ_STRIDES, _WRITE_STRIDES, _RUNS, _MASKS = range(4)


class Routes(NamedTuple):
    """For each symmetry, the way back from a kept part. Offsets and strides are in bytes.

    An exchange swaps *runs* of bits between lines that lie a *stride* apart. Its mask picks the even runs of a word. An
    exchange that only fills a pass has runs of 0 bits, and a mask of 0.
    """

    batches: Numbers  # [symmetry, 0 for the source or 1 for the target, batch]: the offset
    lines: Numbers  # [symmetry, line of a batch]: its offset in the source
    passes: Numbers  # [symmetry]: how many it takes
    fours: Numbers  # [symmetry, pass, 0 to read or 1 to write, n]: the offset of the n-th four lines
    settings: Numbers  # [symmetry, pass, row, exchange]


class _Pass(NamedTuple):
    """For each exchange, a lane bit or None, and the buffer's line bit that it is exchanged with."""

    lanes: list[int | None]
    places: list[int]


@functools.lru_cache(maxsize=16)
def routes_for(geometry: Geometry, symmetries: tuple[Permutation, ...]) -> Routes:
    """Plan the copying of a kept part under the inverse of each symmetry."""
    # Step 1. Restate each inverse on the address of a bit. The bits within a byte entry stay where they are, and so do
    # the cells that pad a small table. A part of under four lines gets spare bits, whose offset is 0.
    entry_bits = _LANE_BITS - geometry.lane_cells
    real_bits = geometry.part_cells + entry_bits
    bits = range(max(real_bits, _LANE_BITS + _EXCHANGES))
    offsets = np.array([(1 << bit) // 8 if bit < real_bits else 0 for bit in bits])
    inverses = []
    for symmetry in symmetries:
        moved = [bit + entry_bits for bit in symmetry[: geometry.part_cells]]
        widened = [*range(entry_bits), *moved, *bits[entry_bits + len(moved) :]]
        inverses.append(sorted(bits, key=widened.__getitem__))

    most_into_lanes = max(sum(target < _LANE_BITS for target in targets[_LANE_BITS:]) for targets in inverses)
    buffer_bits = min(max(_BUFFER_BITS, most_into_lanes), len(bits) - _LANE_BITS)
    batches, lines, plans = [], [], []
    for targets in inverses:
        # Step 2. Choose the line bits that vary within a batch. Those bound for the lanes must pass through the
        # buffer, and the lowest of the others make its reads contiguous.
        line_bits = sorted(bits[_LANE_BITS:], key=lambda bit: targets[bit] >= _LANE_BITS)
        inner, outer = sorted(line_bits[:buffer_bits]), line_bits[buffer_bits:]
        passes, held = _plan_passes(targets[:_LANE_BITS], [targets[bit] for bit in inner])
        batches.append([offsets[outer], offsets[[targets[bit] for bit in outer]]])
        lines.append(offsets[inner])
        plans.append((passes, offsets[inner], offsets[held]))

    # Step 3. Spell out where each pass reads and writes.
    counts = [len(passes) for passes, _, _ in plans]
    others = np.zeros((len(plans), max(counts), 2, buffer_bits - _EXCHANGES), np.int64)
    settings = np.zeros((len(plans), max(counts), 4, _EXCHANGES), np.int64)
    in_buffer = LINE_BYTES << np.arange(buffer_bits)
    for symmetry_number, (passes, in_source, in_target) in enumerate(plans):
        for number, (lanes, places) in enumerate(passes):
            strides = np.array([in_buffer if number else in_source, in_buffer if passes[number + 1 :] else in_target])
            others[symmetry_number, number] = np.delete(strides, places, axis=1)
            runs = [0 if lane is None else 1 << lane for lane in lanes]
            masks = [0 if lane is None or lane >= _WORD_BITS else _CLEAR[lane] for lane in lanes]
            settings[symmetry_number, number] = [*strides[:, places], runs, masks]
    return Routes(_sums(np.array(batches)), _sums(np.array(lines)), np.array(counts), _sums(others), settings)


def _plan_passes(lanes: list[int], held: list[int]) -> tuple[list[_Pass], list[int]]:
    """The passes that put each lane bit in its place, and where the buffer's line bits are bound after them.

    `lanes` and `held` say where the contents of the lane bits and of the buffer's line bits are bound.
    """
    passes: list[_Pass] = []
    while not passes or lanes != list(range(_LANE_BITS)):
        # A held bit that is bound for a lane goes straight there, first those that free another such bit. Failing that,
        # a bit that lies in the wrong lane comes out, to go back in a later pass.
        straight = sorted((lane for lane in range(_LANE_BITS) if lane in held), key=lanes.__getitem__)
        wrong = [lane for lane in range(_LANE_BITS) if lane not in held and lane != lanes[lane] < _LANE_BITS]
        free = [place for place, target in enumerate(held) if target >= _LANE_BITS]
        useful = [*((lane, held.index(lane)) for lane in straight), *zip(wrong, free, strict=False)][:_EXCHANGES]
        for lane, place in useful:
            lanes[lane], held[place] = held[place], lanes[lane]

        places = [place for _, place in useful]
        spare = [place for place in range(len(held)) if place not in places][: _EXCHANGES - len(useful)]
        passes.append(_Pass([*(lane for lane, _ in useful), *[None] * len(spare)], places + spare))
    return passes, held


def _sums(offsets: Numbers) -> Numbers:
    """The sums of all subsets of the offsets along the last axis."""
    return np.asarray(offsets @ bit_columns(offsets.shape[-1]))


@kernel(_nrt=False, forceinline=True)
def _exchange(rule: Outcome, lines: Emitted, run: int, mask: int) -> Emitted:
    if run < 64:
        return exchange_bits(rule, lines, run, mask)
    if run == 64:
        return exchange_1(rule, lines, run, mask)
    if run == 128:
        return exchange_2(rule, lines, run, mask)
    return exchange_4(rule, lines, run, mask)


@kernel(_nrt=False, forceinline=True)
def _corners(strides: Numbers) -> tuple[int, int, int, int]:
    return 0, strides[0], strides[1], strides[0] + strides[1]


@kernel(_nrt=False)
def copy_image(routes: Routes, symmetry: int, source: int, target: int, buffer: int) -> None:
    """Copy one plane of a kept part between two addresses, undoing the symmetry of the given number."""
    rule = Outcome(0, 0)  # whose keys are plain bits
    batches, lines, passes = routes.batches[symmetry], routes.lines[symmetry], routes.passes[symmetry]
    for batch in range(batches.shape[1]):
        following = source + batches[0, min(batch + 1, batches.shape[1] - 1)]
        prefetched = 0
        for number in range(passes):
            # Step 1. Between the first pass and the last, the batch is in the buffer, in the first-level cache.
            read_at = source + batches[0, batch] if number == 0 else buffer
            write_at = target + batches[1, batch] if number == passes - 1 else buffer
            fours, settings = routes.fours[symmetry, number], routes.settings[symmetry, number]
            reads, writes = _corners(settings[_READ_STRIDES]), _corners(settings[_WRITE_STRIDES])
            first_run, first_mask = settings[_RUNS, 0], settings[_MASKS, 0]
            second_run, second_mask = settings[_RUNS, 1], settings[_MASKS, 1]

            for four in range(fours.shape[1]):
                # Step 2. Prefetch the next batch a line at a time, which takes four passes.
                prefetch(following + lines[np.uint64(prefetched & (len(lines) - 1))])
                prefetched += 1

                # Step 3. Make the exchanges.
                held = load_keys(rule, read_at, fours[0, four], reads)
                held = _exchange(rule, held, first_run, first_mask)
                held = _exchange(rule, held, second_run, second_mask)
                save_keys(rule, write_at, fours[1, four], writes, held)
