"""Lists the options of a state, with what is known of each at sight."""

import numpy as np

from bulo_cgt.core.compiled.bits import HASH_BITS, hash_of, trailing_zeros
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.lanes import get_several, lane_count, put, small_lanes
from bulo_cgt.core.compiled.wide import count_cells, load, store, words_of
from bulo_cgt.takeaway.methods.search.move_counts import FOR_MOVER, FOR_WAITER, NO_COUNT, count_moves, rank_by_counts
from bulo_cgt.takeaway.methods.search.records import Order, Record, Records, Space
from bulo_cgt.takeaway.shared.flooding import first_component

MOST_PAIRS = 1 << 24  # of an option and a move, that one step of the search may look at
_PAIRED = 1 << 20  # how far a pairing moves an option forward


@kernel(_nrt=False, forceinline=True)
def stock_of(state: Record) -> int:
    return int(state.stock_and_side >> 1)


@kernel(_nrt=False, forceinline=True)
def side_of(state: Record) -> int:
    return int(state.stock_and_side & 1)


@kernel(_nrt=False, forceinline=True)
def key_of(state: Record) -> tuple[int, ...]:
    return words_of(load(state.counters)) + (state.stock_and_side,)  # noqa: RUF005 (Numba's way to join tuples)


@kernel(_nrt=False, forceinline=True)
def state_hash(state: Record) -> int:
    return hash_of(key_of(state))


@kernel(_nrt=False, forceinline=True)
def _added(stock: int, more: int, wrapping: int) -> int:
    """The sum of two stocks. The carry out of each field of `wrapping` is taken back."""
    return stock + more - 2 * (stock & more & wrapping)


# Small components.


@kernel(_nrt=False, forceinline=True)
def _small_slot(slots: Records, component: int) -> int:
    """Where a component is, or else an empty slot. The table's second half takes the overflow of its first."""
    slot = (hash_of(words_of(component)) * len(slots)) >> (HASH_BITS + 1)
    while (load(slots[slot].counters) != component) & bool(load(slots[slot].counters)):
        slot += 1
    return slot


@kernel(_nrt=False)
def file_small_components(listed: Records, slots: Records) -> None:
    for i in range(len(listed)):
        slots[_small_slot(slots, load(listed[i].counters))] = listed[i]


@kernel(_nrt=False, forceinline=True)
def _stock_small_components(space: Space, lanes: Records, options: Records, start: int, stop: int) -> None:
    """Move each option's small components from the board to the stock. `lanes` is room for a vector."""
    width = lane_count(get_several(lanes, 0))
    for batch in range(start, stop, width):
        # 1. Put one option in each lane, and nothing in the lanes left over.
        rest = get_several(lanes, 0)
        put(lanes, 0, rest ^ rest)
        for lane in range(min(width, stop - batch)):
            store(lanes[lane].bits, load(options[batch + lane].counters))
        rest = get_several(lanes, 0)
        while rest:
            # 2. Flood one component of each at once.
            components = first_component(space.links, rest)
            rest ^= components
            put(lanes, 0, components)
            # 3. Look up those that are small enough. One that is not listed finds an empty slot, which changes nothing.
            small = small_lanes(components, space.largest_small)
            while small:
                lane = trailing_zeros(small)
                small &= small - 1
                option = options[batch + lane]
                found = space.small_components[_small_slot(space.small_components, load(lanes[lane].bits))]
                store(option.counters, load(option.counters) ^ load(found.counters))
                option.stock_and_side = _added(option.stock_and_side, found.stock << 1, space.wrapping << 1)


# What is known at sight.


@kernel(_nrt=False, forceinline=True)
def _image(images: Records, index: int, counters: int) -> int:
    """By one look-up for each byte. `images` has a multiple of four bytes, since loops of fixed length are unrolled."""
    image = counters ^ counters
    words = words_of(counters)
    for i in range(len(words)):
        for byte in range(4):
            image |= load(images[index, 8 * i + byte, (words[i] >> (8 * byte)) & 255].bits)
        if images.shape[1] > 8 * i + 4:
            for byte in range(4, 8):
                image |= load(images[index, 8 * i + byte, (words[i] >> (8 * byte)) & 255].bits)
    return image


@kernel(_nrt=False, forceinline=True)
def _pairs_off(space: Space, index: int, counters: int) -> bool:
    """Whether a symmetry that keeps the counters takes every legal move to one apart from it."""
    spoilt = False
    for move in range(len(space.masks)):
        mask = load(space.masks[move].bits)
        spoilt |= space.clashes[index, move] & ((mask & counters) == mask)
    return not spoilt


@kernel(_nrt=False, forceinline=True)
def _largest_gain(space: Space, counters: int, stock: int) -> int:
    largest = 0
    for move in range(len(space.masks)):
        mask = load(space.masks[move].bits)
        largest = max(largest, count_cells(mask) if (mask & counters) == mask else 0)
    for move in range(len(space.masks), len(space.moves)):
        largest = max(largest, space.moves[move].gain if stock & space.moves[move].field else 0)
    return largest


@kernel(_nrt=False)
def settle(space: Space, lanes: Records, options: Records, start: int, stop: int, aim: int) -> int:
    """Make states, with bounds and ranks, of rows that hold the counters, stock and side just after a move.

    `aim` says which count of moves to make, in a game that has them. Some drop rows, so it returns the new `stop`.
    """
    # 1. Take the small components off the board.
    if space.largest_small:
        _stock_small_components(space, lanes, options, start, stop)

    # 2. Count moves. With UNTIL_LOSS, an option that is lost takes the place of all. With FOR_MOVER, those that are won
    # are dropped. The verifier tries the count on every image, so any of them will do here.
    if space.counting and aim != NO_COUNT:
        lost = count_moves(space.reserves, lanes, options, start, stop, aim)
        if lost < stop:
            options[start] = options[lost]
            stop = start + 1
        if aim == FOR_MOVER:
            counted, stop = stop, start
            for row in range(start, counted):
                options[stop] = options[row]
                stop += options[row].lower < 1

    for row in range(start, stop):
        option = options[row]
        counters, stock, side = load(option.counters), stock_of(option), side_of(option)

        # 3. Take the least image, and notice a symmetry that gives the waiting player a mirror reply to every move.
        least = counters
        symmetry = 0
        paired = False
        for index in range(len(space.images)):
            image = _image(space.images, index, counters)
            least, symmetry = (image, index + 1) if image < least else (least, symmetry)
            if image == counters and not (paired or space.partizan or stock & space.unpaired):
                paired = _pairs_off(space, index, counters)
        store(option.counters, least)
        option.hashed = state_hash(option)
        option.symmetry = symmetry
        option.move_image = space.move_images[symmetry, option.move]

        # 4. Bound the value. A greedy opponent keeps the mover's margin within one move's gain, and the bonus.
        lower, upper = -1, 1
        rank = largest_gain = 0
        if space.scoring:
            largest_gain = _largest_gain(space, counters, stock)
            lower = -abs(space.end_value)
            upper = largest_gain + abs(space.end_value)
            rank = 8 * largest_gain - 16 * option.gain  # greed is mostly right
        elif space.counting:
            upper = option.upper

        # 5. The mirror strategy takes the last move, and ties the points. In misère play it is only tried first.
        if paired:
            rank -= _PAIRED
            if space.scoring or space.end_value < 0:
                upper = space.end_value
        option.evident_ceiling = upper

        # 6. Where there is a table of all positions, it has the value: a signed byte, or a bit that is set for a loss.
        if space.table.size:
            at = words_of(counters)[0]
            if space.scoring:
                lower = upper = ((space.table[0, at] ^ 128) - 128) if largest_gain else space.end_value
            else:
                lower = upper = 1 - 2 * ((space.table[side, at >> 3] >> (at & 7)) & 1)
        option.lower = lower
        option.upper = upper
        option.rank = rank
    return stop


@kernel(_nrt=False)
def prepare(space: Space, lanes: Records, options: Records) -> None:
    """Settle and rank some rows, for Python."""
    settle(space, lanes, options, 0, len(options), FOR_WAITER)
    if space.counting:
        count_moves(space.reserves, lanes, options, 0, len(options), FOR_MOVER)
    rank(space, lanes, options, len(options))


@kernel(_nrt=False, forceinline=True)
def play_moves(
    space: Space, state: Record, order: Order, at: int, options: Records, count: int, most: int
) -> tuple[int, int]:
    """Add rows for `settle` after the first `count`, up to `most`, by the moves in `order` from `at`.

    Returns `at` and `count` anew.
    """
    counters, stock = load(state.counters), stock_of(state)
    next_side = side_of(state) ^ space.partizan
    start = count

    # 1. Pick the legal moves without a branch: each is written, and the next overwrites one that is not legal.
    while at < len(order) and count < most:
        number = np.uint64(order[at])  # an unsigned index spares Numba's test for a negative one
        move = space.moves[number]
        options[np.uint64(count)].move = number
        count += ((load(move.mask) & counters) == load(move.mask)) & ((stock & move.field) >= move.unit)
        at += 1

    # 2. Play them.
    for row in range(start, count):
        option = options[row]
        move = space.moves[option.move]
        store(option.counters, counters ^ load(move.mask))
        option.stock_and_side = (_added(stock - move.unit, move.leaves, space.wrapping) << 1) | next_side
        option.gain = move.gain
        option.upper = 1
    return at, count


# Move ordering.


@kernel(_nrt=False, forceinline=True)
def _mobility(space: Space, counters: int, side: int) -> int:
    masks = space.masks[space.sides[side] : space.sides[side + 1]]
    moves = 0
    for move in range(len(masks)):
        moves += (load(masks[move].bits) & counters) == load(masks[move].bits)
    return moves


@kernel(_nrt=False)
def rank(space: Space, lanes: Records, options: Records, count: int) -> None:
    """Complete the ranks of the open options. The fewer moves an option leaves, the sooner it is decided."""
    if count * space.option_cost > MOST_PAIRS:  # it only saves work, and would keep Ctrl-C waiting
        return
    if space.counting:
        rank_by_counts(space.reserves, lanes, options, count)
        for row in range(count):
            options[row].rank -= space.moves[options[row].move].preference
        return
    for row in range(count):
        option = options[row]
        if option.lower == option.upper:
            continue
        counters, side = load(option.counters), side_of(option)
        option.rank += _mobility(space, counters, side)
        if space.partizan:
            option.rank -= _mobility(space, counters, 1 - side) // 4
