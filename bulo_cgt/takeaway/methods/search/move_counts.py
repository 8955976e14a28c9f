"""Bounds on a position of partizan normal play, from the moves that one side is sure of and the other can at most get.

Counters get *weights*, so that each move of the *attacker's* takes a weight of at least 2. The *defender* reserves
disjoint moves, and answers each attack with one that could be spoilt. That gains a move, and takes weight away.

    reserve   what it is                                                   how many the defender gets, moving second
    safe      no attack meets it                                           all
    shelter   two moves, of which the first makes the second safe          it counts as lonely, and gains both moves
    lonely    no attack spoils it together with another                    one of two
    crowded   any other; an attack of at most s counters spoils at most s  one of s + 1
    wing      a safe move that can be swapped for one with a live counter  the weight of one of two

checker/search_counts.py repeats this count one mask at a time, and gives the argument in full. Here it is made by
shifts (see shapes.py), for a vector of options at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import islice, permutations
from operator import or_

import numpy as np

from bulo_cgt.core.bitboards import cells_of
from bulo_cgt.core.compiled.bits import trailing_zeros
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.lanes import LANES, Bits, get, lane_count, put, size
from bulo_cgt.core.compiled.wide import load, store
from bulo_cgt.takeaway.methods.search.records import FRACTIONS, PREFERENCES, Record, Records, Reserves
from bulo_cgt.takeaway.methods.search.shapes import (
    GAPS,
    OFFSETS,
    PLAIN,
    SPECIAL,
    Groups,
    above,
    below,
    by_shape,
    packed_greedily,
    shifts_of,
    vector_at,
    within,
)

_MOST_PAIRS = 1000  # of moves, that make shelters or wings
_HEAVIEST = 4  # a reserve's weight counts up to this, which is also a shelter's

# A count is for the side that is to move, or for the side that waits; and then it may stop at the first that is lost.
FOR_MOVER, FOR_WAITER, UNTIL_LOSS, NO_COUNT = range(4)

# Each side has four lists of masks: its moves in ascending order, and descending; its shelters; and its wings.
_UPWARD, _DOWNWARD, _SHELTERS, _WINGS = range(4)
_LISTS = 4

# The vectors that a count leaves in a worker's `lanes`. A reserve is shown by its anchor. There are five vectors of
# lonely ones and five of crowded ones, for the weights of at least 0 to 4, and then one for each group of masks.
_LIVE, _HIGH_MARKS, _LOW_MARKS, _SAFE, _SHELTERED, _WINGED, _LONELY = range(0, 7 * LANES, LANES)
_CROWDED = _LONELY + (_HEAVIEST + 1) * LANES
_TAKEN = _CROWDED + (_HEAVIEST + 1) * LANES


def find_shelters(own: Sequence[int], theirs: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs of own moves, by number, such that attacks join each cell of either to a cell of the other."""
    if max(map(int.bit_count, theirs), default=0) != 2 or len(own) > _MOST_PAIRS:
        return []
    partners: defaultdict[int, int] = defaultdict(int)
    for mask in theirs:
        for cell in cells_of(mask):
            partners[cell] |= mask ^ (1 << cell)
    pairs = []
    for second, mask in enumerate(own):
        near = [partners[cell] for cell in cells_of(mask)]
        reach = reduce(or_, near) & ~mask
        for first, cover in enumerate(own):
            if (cover & reach) == cover and cover.bit_count() > 1 and all(cover & cells for cells in near):
                pairs.append((first, second))
    return _by_direction(own, pairs[:_MOST_PAIRS])


def find_wings(own: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs of the smallest own moves, by number, that overlap in all but one cell."""
    smallest = min(map(int.bit_count, own), default=0)
    sharing: defaultdict[int, list[int]] = defaultdict(list)
    for number, mask in enumerate(own[:_MOST_PAIRS]):
        for cell in cells_of(mask) if mask.bit_count() == smallest > 1 else ():
            sharing[mask ^ (1 << cell)].append(number)
    pairs = list(islice((pair for numbers in sharing.values() for pair in permutations(numbers, 2)), _MOST_PAIRS))
    return _by_direction(own, pairs)


def _by_direction(own: Sequence[int], pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Pairs that face the same way come together, which makes for few groups."""
    return sorted(pairs, key=lambda pair: (own[pair[0]] < own[pair[1]], own[pair[0]] | own[pair[1]]))


def tabulate(
    lists: Sequence[Sequence[int]],
    shelters: Sequence[Sequence[tuple[int, int]]],
    wings: Sequence[Sequence[tuple[int, int]]],
    floors: Sequence[Sequence[int]],
    words: int,
) -> Reserves:
    """`lists` has each side's masks. In each of its pairs, the second move is the one that is to be safe."""
    sections = []
    for side, own in enumerate(lists):
        sections.append([(mask, 0) for mask in sorted(own, key=lambda mask: (mask.bit_count(), mask))])
        sections.append([(mask, 0) for mask in sorted(own, key=lambda mask: (mask.bit_count(), -mask))])
        for pairs in (shelters[side], wings[side]):
            sections.append([(own[first] | own[second], own[second]) for first, second in pairs])
    sizes = [[mask.bit_count() for mask in own] or [1] for own in lists]
    return Reserves(
        groups=by_shape(sections, words),
        smallest=(min(sizes[0]), min(sizes[1])),
        largest=(max(sizes[0]), max(sizes[1])),
        rounds=np.array([np.arange(128 * words + 1) // (max(own) + 1) for own in sizes]),
        floors=np.array(floors, np.int64).reshape(-1, 4),
    )


def lanes_needed(reserves: Reserves) -> int:
    return _TAKEN + LANES * len(reserves.groups.anchors)


@kernel(_nrt=False, forceinline=True)
def _section(groups: Groups, side: int, which: int) -> range:
    return range(np.int64(groups.sections[_LISTS * side + which]), np.int64(groups.sections[_LISTS * side + which + 1]))


@kernel(_nrt=False, forceinline=True)
def _weigh(groups: Groups, counters: Bits, attacker: int) -> tuple[Bits, Bits]:
    """Two sets of marks, each of which has a counter of every attack. A counter weighs as much as it has marks."""
    # 1. Going up, mark the highest counter of each attack that has no mark yet.
    unmarked = counters
    for group in _section(groups, attacker, _UPWARD):
        offsets, gaps = shifts_of(groups, group, OFFSETS), shifts_of(groups, group, GAPS)
        highest = offsets[-1] if len(offsets) else 0
        waiting = within(offsets, get(groups.anchors, group), unmarked)
        while waiting:
            unmarked ^= (waiting & ~above(gaps, waiting)) << highest
            waiting = within(offsets, waiting, unmarked)
    high = counters ^ unmarked

    # 2. Going down, mark the lowest.
    unmarked = counters
    for group in _section(groups, attacker, _DOWNWARD):
        offsets, gaps = shifts_of(groups, group, OFFSETS), shifts_of(groups, group, GAPS)
        waiting = within(offsets, get(groups.anchors, group), unmarked)
        while waiting:
            unmarked ^= waiting & ~below(gaps, waiting)
            waiting = within(offsets, waiting, unmarked)
    return high, counters ^ unmarked


@kernel(_nrt=False, forceinline=True)
def _attacks_on(groups: Groups, attacker: int, counters: Bits, cells: Bits) -> tuple[Bits, Bits]:
    """The counters of the attacks that take any of some cells, and of those that take two."""
    meeting = joining = counters ^ counters
    for group in _section(groups, attacker, _UPWARD):
        offsets = shifts_of(groups, group, OFFSETS)
        legal = counters & get(groups.anchors, group)
        one, two = cells, cells ^ cells
        for offset in offsets:
            legal &= counters >> offset
            two |= one & (cells >> offset)
            one |= cells >> offset
        meeting |= legal & one
        joining |= legal & two
        for offset in offsets:
            meeting |= (legal & one) << offset
            joining |= (legal & two) << offset
    return meeting, joining


@kernel(_nrt=False, forceinline=True)
def _live(groups: Groups, counters: Bits, attacker: int) -> tuple[Bits, Bits]:
    """The counters that some attack takes, and those that two take. The others of the first are tips."""
    live = twice = counters ^ counters
    for group in _section(groups, attacker, _UPWARD):
        offsets = shifts_of(groups, group, OFFSETS)
        legal = within(offsets, get(groups.anchors, group), counters)
        twice |= live & legal
        live |= legal
        for offset in offsets:
            twice |= live & (legal << offset)
            live |= legal << offset
    return live, twice


@kernel(_nrt=False, forceinline=True)
def _packed(groups: Groups, free: Bits, defender: int) -> tuple[Bits, Bits]:
    """The anchors of some disjoint moves of the defender's among the free counters, and the counters left over."""
    anchors = free ^ free
    for group in _section(groups, defender, _UPWARD):
        taken, free = packed_greedily(groups, group, get(groups.anchors, group), free)
        anchors |= taken
    return anchors, free


@kernel(_nrt=False, forceinline=True)
def _reserve(groups: Groups, lanes: Records, defender: int) -> None:
    """Make the count for the positions in the first vector of `lanes`, and leave its vectors there."""
    counters = vector_at(lanes, 0)
    nothing = counters ^ counters
    attacks, defences = _section(groups, 1 - defender, _UPWARD), _section(groups, defender, _UPWARD)

    # 1. Find the live counters, and weigh them.
    live, twice = _live(groups, counters, 1 - defender)
    high, low = _weigh(groups, counters, 1 - defender)

    # 2. Reserve safe moves, among the other counters.
    _, quiet = _packed(groups, counters ^ live, defender)
    sound = counters ^ live ^ quiet  # the counters of the safe moves

    # 3. Reserve shelters whose second move is all tips. Where one attack joins two, give back the higher.
    free = live
    for group in _section(groups, defender, _SHELTERS):
        anchors = get(groups.anchors, group) & ~below(shifts_of(groups, group, SPECIAL), twice)
        taken, free = packed_greedily(groups, group, anchors, free)
        put(lanes, _TAKEN + LANES * group, taken)
    doors, joined = (live ^ free) & twice, nothing
    for group in attacks:
        offsets = shifts_of(groups, group, OFFSETS)
        joined |= within(offsets, get(groups.anchors, group), doors) << (offsets[-1] if len(offsets) else 0)
    covered = sheltered = nothing
    for group in _section(groups, defender, _SHELTERS):
        offsets = shifts_of(groups, group, OFFSETS)
        taken = within(offsets, vector_at(lanes, _TAKEN + LANES * group), ~joined)
        sheltered |= taken
        covered |= taken | above(offsets, taken)

    # 4. Reserve exposed moves in what is left.
    free = exposed = quiet | (live ^ covered)
    for group in defences:
        taken, free = packed_greedily(groups, group, get(groups.anchors, group), free)
        put(lanes, _TAKEN + LANES * group, taken)
    exposed ^= free
    near, crowding = _attacks_on(groups, 1 - defender, counters, exposed)
    beside, _ = _attacks_on(groups, 1 - defender, counters, covered)

    # 5. Give safe moves wings, on marked counters whose attacks meet no reserve. Then find the other safe moves again.
    marked, doubly = high | low, high & low
    spare = marked & ~(near | beside)
    free, safe = sound | spare, nothing
    for group in _section(groups, defender, _WINGS):
        misfits = below(shifts_of(groups, group, SPECIAL), ~sound) | below(shifts_of(groups, group, PLAIN), ~spare)
        taken, free = packed_greedily(groups, group, get(groups.anchors, group) & ~misfits, free)
        safe |= taken
    wings = spare & ~free
    wings &= ~_attacks_on(groups, 1 - defender, counters, wings)[1]
    safe |= _packed(groups, free & sound, defender)[0]

    # 6. Class each exposed reserve, and add up its weight: `heavy3` has those of at least 3. Beside a shelter it is 0.
    lonely = crowded = heavy1 = heavy2 = heavy3 = heavy4 = nothing
    for group in defences:
        offsets = shifts_of(groups, group, OFFSETS)
        taken = vector_at(lanes, _TAKEN + LANES * group)
        alone, weighed = within(offsets, taken, ~crowding), within(offsets, taken, ~beside)
        lonely |= alone
        crowded |= taken ^ alone
        heavy1 |= weighed & marked
        heavy2 |= weighed & doubly
        for offset in offsets:
            one, two = weighed & (marked >> offset), weighed & (doubly >> offset)
            heavy4 |= (heavy3 & one) | (heavy2 & two)
            heavy3 |= (heavy2 & one) | (heavy1 & two)
            heavy2 |= (heavy1 & one) | two
            heavy1 |= one

    put(lanes, _LIVE, live)
    put(lanes, _HIGH_MARKS, high)
    put(lanes, _LOW_MARKS, low)
    put(lanes, _SAFE, safe)
    put(lanes, _SHELTERED, sheltered)
    put(lanes, _WINGED, wings)
    for weight, heavy in enumerate((~nothing, heavy1, heavy2, heavy3, heavy4)):
        put(lanes, _LONELY + LANES * weight, lonely & heavy)
        put(lanes, _CROWDED + LANES * weight, crowded & heavy)


@kernel(_nrt=False, forceinline=True)
def _floor(reserves: Reserves, option: Record, defender: int) -> int:
    """What the option's summands are at least worth to the defender, in fractions of a move."""
    floor = 0
    for summand in reserves.floors:
        copies = ((option.stock_and_side >> 1) & summand[0]) >> trailing_zeros(summand[1])
        floor += copies * summand[3 - defender]
    return floor


@kernel(_nrt=False, forceinline=True)
def _bound(reserves: Reserves, lanes: Records, lane: int, option: Record, defender: int, to_move: bool) -> None:
    """Add up the count in one lane, in halves of a move, and tell the option what follows."""
    rounds, spoilt = reserves.rounds[1 - defender], reserves.largest[1 - defender]
    safe, shelters = size(get(lanes, _SAFE + lane)), size(get(lanes, _SHELTERED + lane))
    lonely, crowded = size(get(lanes, _LONELY + lane)), size(get(lanes, _CROWDED + lane))
    high, low, winged = get(lanes, _HIGH_MARKS + lane), get(lanes, _LOW_MARKS + lane), get(lanes, _WINGED + lane)
    weight, wings, heavy_wings = size(high) + size(low), size(winged), size(winged & high & low)

    # 1. What the defender gets of each class when it waits, and how much more by going first in that class.
    answers = rounds[np.uint64(crowded)]
    odd_lonely, odd_crowded = (lonely + shelters) & 1, rounds[np.uint64(crowded + spoilt)] - answers
    answers += (lonely + shelters) >> 1
    gained = 2 * (safe + answers + (shelters >> 1)) + (wings >> 1) + (heavy_wings >> 1)
    first_lonely, first_crowded = 2 * (odd_lonely + (shelters & 1)), 2 * odd_crowded
    first_wing = (wings & 1) + (heavy_wings & 1)
    for least in range(1, _HEAVIEST + 1):
        alone = size(get(lanes, _LONELY + LANES * least + lane))
        close = size(get(lanes, _CROWDED + LANES * least + lane))
        gained += ((alone + shelters) >> 1) + rounds[np.uint64(close)]
        first_lonely += (alone + shelters) & 1
        first_crowded += rounds[np.uint64(close + spoilt)] - rounds[np.uint64(close)]

    # 2. Compare that with the weight, which bounds the attacks. Large attacks may run out of counters sooner.
    answers += odd_lonely & odd_crowded
    halves = gained + 2 * (odd_lonely & odd_crowded) - weight + 1
    lead = halves >> 1
    if reserves.smallest[1 - defender] > 2:
        live = size(get(lanes, _LIVE + lane))
        lead = max(lead, safe + answers - (live - answers) // reserves.smallest[1 - defender])
    if to_move:  # the lead that is left after one move
        lead = max(lead, (gained + max(first_lonely, first_crowded, first_wing) - weight + 1) >> 1) - 1

    # 3. Add what the summands are at least worth.
    floor = _floor(reserves, option, defender)
    wins = FRACTIONS * lead + floor >= 0
    if to_move:
        option.lower = 1 if wins or FRACTIONS * (halves >> 1) + floor > 0 else -1
    else:
        option.upper = -1 if wins else 1


@kernel(_nrt=False, forceinline=True)
def _fill_vector(lanes: Records, options: Records, start: int, stop: int) -> None:
    """Put an option's counters in each lane of the first vector. The last option also fills the lanes left over."""
    for lane in range(lane_count(vector_at(lanes, 0))):
        store(lanes[lane].bits, load(options[min(start + lane, stop - 1)].counters))


@kernel(_nrt=False)
def count_moves(reserves: Reserves, lanes: Records, options: Records, start: int, stop: int, aim: int) -> int:
    """Bound some options, which have one side to move. Returns the row at which it stopped."""
    to_move = aim == FOR_MOVER
    width = lane_count(vector_at(lanes, 0))
    for batch in range(start, stop, width):
        defender = (options[batch].stock_and_side & 1) ^ (not to_move)
        _fill_vector(lanes, options, batch, stop)
        _reserve(reserves.groups, lanes, defender)
        for lane in range(min(width, stop - batch)):
            _bound(reserves, lanes, lane, options[batch + lane], defender, to_move)
            if aim == UNTIL_LOSS and options[batch + lane].upper < 0:
                return batch + lane
    return stop


@kernel(_nrt=False, forceinline=True)
def rank_by_counts(reserves: Reserves, lanes: Records, options: Records, count: int) -> None:
    """Rank by each side's safe moves and weight alone. Finer estimates break more ties, which a plan does better."""
    groups, width = reserves.groups, lane_count(vector_at(lanes, 0))
    for batch in range(0, count, width):
        _fill_vector(lanes, options, batch, count)
        counters = vector_at(lanes, 0)
        for defender in range(2):
            live, _ = _live(groups, counters, 1 - defender)
            high, low = _weigh(groups, counters, 1 - defender)
            put(lanes, _SAFE, _packed(groups, counters ^ live, defender)[0])
            put(lanes, _HIGH_MARKS, high)
            put(lanes, _LOW_MARKS, low)
            for lane in range(min(width, count - batch)):
                option = options[batch + lane]
                safe = size(get(lanes, _SAFE + lane))
                weight = size(get(lanes, _HIGH_MARKS + lane)) + size(get(lanes, _LOW_MARKS + lane))
                estimate = FRACTIONS * safe - FRACTIONS // 2 * weight + _floor(reserves, option, defender)
                to_move = defender == (option.stock_and_side & 1)
                option.rank += PREFERENCES * (estimate if to_move else -estimate)
