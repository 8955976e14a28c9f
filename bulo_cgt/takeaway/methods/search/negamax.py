"""A null-window negamax search, which several threads can run on one question over one transposition table.

Nearly every state is won by a move to a state that the table knows. So options are made a few at a time, and each is
probed before any is searched (the enhanced transposition cutoff). They come in the order of the replies that lately won
against the same move (the countermove heuristic). Threads spread out by deferring an option that another is searching
(as in ABDADA). A worker keeps its place in arrays, and returns after a quota of work, so that Python can see the clock.

Where moves are counted, the first option that is tried wins in nearly all the states that can be won. So a frame can
tell beforehand whether it is likely to be lost (Knuth and Moore's all nodes and cut nodes), and makes only the count
that it then needs: one that shows an option to be lost, or one that shows most options to be won.

An entry of the table is one word. Its hint is the number of a move that reaches the lower bound, plus 1, or else 0:

    bit   63 .... 38   37 .............. 22   21 ............... 6   5 .... 0
          hint       | upper + UNBOUNDED    | lower + UNBOUNDED    | effort
"""

import numpy as np

from bulo_cgt.core.compiled import transposition_table
from bulo_cgt.core.compiled.bits import hash_of
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.lanes import LANES
from bulo_cgt.core.compiled.memory import version_of
from bulo_cgt.core.compiled.transposition_table import EFFORT_BITS, EFFORT_MASK, prefetch, probe
from bulo_cgt.core.compiled.wide import load, store
from bulo_cgt.takeaway.methods.search.move_counts import FOR_MOVER, UNTIL_LOSS
from bulo_cgt.takeaway.methods.search.options import MOST_PAIRS, key_of, play_moves, rank, settle, side_of, state_hash
from bulo_cgt.takeaway.methods.search.records import (
    DEPTH,
    NODES,
    UNBOUNDED,
    WORK,
    Numbers,
    Order,
    Record,
    Records,
    Shared,
    Space,
    Worker,
)

# The signals between threads: a flag, and from the next cache line a mark for each state that a thread is searching.
STOP = 0
_FIRST_MARK = 8
_MARKS = 1 << 12
SIGNALS = _FIRST_MARK + _MARKS

_LOWER_SHIFT = EFFORT_BITS
_UPPER_SHIFT = EFFORT_BITS + 16
_HINT_SHIFT = EFFORT_BITS + 32
_BOUND_MASK = 0xFFFF

_DEFERRED = 1 << 36  # added to the rank of an option that another thread is searching
_CLOSED = 1 << 40  # the rank of an option that is known to miss the goal
_NODES_BETWEEN_LOOKS = 64  # at what other threads have found


# The table's entries.


@kernel(_nrt=False, forceinline=True)
def _entry(hint: int, lower: int, upper: int, effort: int) -> int:
    return (
        (hint << _HINT_SHIFT) | ((upper + UNBOUNDED) << _UPPER_SHIFT) | ((lower + UNBOUNDED) << _LOWER_SHIFT) | effort
    )


@kernel(_nrt=False, forceinline=True)
def _bounds(entry: int) -> tuple[int, int]:
    """The entry 0 bounds nothing."""
    lower = ((entry >> _LOWER_SHIFT) & _BOUND_MASK) - UNBOUNDED
    upper = ((entry >> _UPPER_SHIFT) & _BOUND_MASK) - UNBOUNDED
    return lower, upper if entry else UNBOUNDED


@kernel(_nrt=False, forceinline=True)
def hinted_move(entry: int) -> int:
    """Its number, or -1."""
    return (entry >> _HINT_SHIFT) - 1


@kernel(_nrt=False, forceinline=True)
def with_hint(entry: int, move: int) -> int:
    return ((move + 1) << _HINT_SHIFT) | (entry & ((1 << _HINT_SHIFT) - 1))


def merged_entries(ours: Numbers, theirs: Numbers) -> Numbers:
    """The tighter of each bound, with the hint that reaches the lower one."""
    both = np.stack([ours, theirs])
    lower = both & (_BOUND_MASK << _LOWER_SHIFT)
    upper = both & (_BOUND_MASK << _UPPER_SHIFT)
    hints = (both >> _HINT_SHIFT) << _HINT_SHIFT
    theirs_is_better = (lower[1] > lower[0]) | ((lower[1] == lower[0]) & (hints[0] == 0))
    hint = np.where(theirs_is_better, hints[1], hints[0])
    return np.asarray(hint | upper.min(axis=0) | lower.max(axis=0) | (both & EFFORT_MASK).max(axis=0))


@kernel(_nrt=False, forceinline=True)
def _narrow(option: Record, lower: int, upper: int) -> None:
    option.lower = max(option.lower, lower)
    option.upper = min(option.upper, upper)


@kernel(_nrt=False, forceinline=True)
def _probe_bounds(table: Numbers, option: Record) -> None:
    lower, upper = _bounds(probe(table, key_of(option)))
    _narrow(option, lower, upper)


@kernel(_nrt=False, forceinline=True)
def _at_least(option: Record) -> int:
    """What the move to an option is sure to be worth."""
    return int(option.gain - option.upper)


@kernel(_nrt=False, forceinline=True)
def _at_most(option: Record) -> int:
    return int(option.gain - option.lower)


@kernel(_nrt=False, forceinline=True)
def _loss_bit(shared: Shared, hashed: int) -> int:
    """A state's bit in the filter of losses."""
    return hashed & (64 * len(shared.losses) - 1)


@kernel(_nrt=False, forceinline=True)
def _may_be_lost(shared: Shared, hashed: int) -> bool:
    bit = _loss_bit(shared, hashed)
    return bool((shared.losses[bit >> 6] >> (bit & 63)) & 1)


@kernel(_nrt=False, forceinline=True)
def _note_loss(shared: Shared, hashed: int) -> None:
    bit = _loss_bit(shared, hashed)
    shared.losses[bit >> 6] |= 1 << (bit & 63)


@kernel(_nrt=False)
def note_losses(shared: Shared, slots: Numbers) -> None:
    """Put in the filter the states in some of the table's slots that have an upper bound."""
    for bucket in slots:
        for entry in bucket:
            if _bounds(entry[-1])[1] < UNBOUNDED:
                _note_loss(shared, hash_of(entry[:-1]))


# The order of moves.


@kernel(inline="always")
def order_for(worker: Worker, state: Record) -> Order:
    """The mover's moves, with those first that lately won against the move that led to this state."""
    side = side_of(state)
    return worker.orders[side, state.move_image & (worker.orders.shape[1] - 1), : worker.lengths[side]]


@kernel(_nrt=False, forceinline=True)
def promote(order: Order, move: int) -> None:
    """Move it to the front."""
    at = 0
    held = order[0]
    while held != move:
        at += 1
        held, order[at] = order[at], held
    order[0] = move


@kernel(_nrt=False, forceinline=True)
def next_batch(space: Space, count: int) -> int:
    """How many options to make next, after so many. The first wins a third of the time.

    A count of moves costs as much for one option as for a vector of eight.
    """
    if count:
        return LANES
    return 8 if space.counting else 4


# The search.


@kernel(_nrt=False, forceinline=True)
def begin(worker: Worker, depth: int, state: Record, goal: int) -> None:
    """Push a frame that asks whether the state's value is at least `goal`."""
    frame = worker.frames[depth]
    store(frame.counters, load(state.counters))
    frame.stock_and_side = state.stock_and_side
    frame.move_image = state.move_image
    frame.goal = goal
    frame.expects_loss = False
    frame.tried = 0
    frame.began = worker.registers[NODES]
    _forget_options(frame)
    worker.registers[DEPTH] = depth


@kernel(_nrt=False, forceinline=True)
def _forget_options(frame: Record) -> None:
    frame.best = -UNBOUNDED
    frame.count = -1
    frame.current = -1
    frame.moves_read = 0
    frame.options_made = 0


@kernel(_nrt=False)
def run(space: Space, shared: Shared, worker: Worker, until: int) -> bool:
    """Decide whether the first frame's value reaches its goal; False if the work reaches `until`, or at a signal.

    The frame's `best` is then a lower bound if it reaches the goal, which its current option achieves. Else it is an
    upper bound.
    """
    table, signals, registers = shared.table, shared.signals, worker.registers
    while registers[DEPTH] >= 0:
        depth = registers[DEPTH]
        frame, options = worker.frames[depth], worker.options[depth]
        order = order_for(worker, frame)
        if frame.count < 0:
            # 1. Before a new node, pause if the quota is spent or another thread has stopped. That read is atomic.
            if registers[WORK] >= until or version_of(signals, -1):
                return False
            registers[NODES] += frame.moves_read == 0

            # 2. Now and then, drop the frames that another thread has decided.
            if registers[NODES] % _NODES_BETWEEN_LOOKS == 0:
                _catch_up(table, signals, worker)
                if registers[DEPTH] < depth:
                    continue

            # 3. List the options, unless one is known to reach the goal.
            registers[WORK] += 1 + _open(space, shared, worker.lanes, order, frame, options)
            if frame.count < 0:
                continue

        # 4. Search the next open option. The move reaches the goal unless the opponent reaches the mirrored one.
        if _choose(table, signals, frame, options):
            if frame.tried == 1:
                _mark(signals, frame, True)
            option = options[frame.current]
            begin(worker, depth + 1, option, option.gain - frame.goal + 1)
            worker.frames[depth + 1].expects_loss = space.counting and frame.tried == 1 and not frame.expects_loss
            continue

        # 5. The frame is decided. Store its bound, and pop it.
        lower, upper, hint = _close(space, shared, order, frame, options, registers[NODES] - frame.began)
        registers[DEPTH] = depth - 1

        # 6. Tell the parent. A winning reply to one of its moves is itself a losing move.
        if depth:
            parent, siblings = worker.frames[depth - 1], worker.options[depth - 1]
            _narrow(siblings[parent.current], lower, upper)
            if hint and not (space.partizan or space.scoring):
                _transpose(space, table, parent, siblings, hint - 1)

            # 7. A parent that expected to win by this move now expects to lose, and lists its options again for that.
            if space.counting and lower > 0 and not parent.expects_loss:
                parent.expects_loss = True
                _forget_options(parent)
    return True


@kernel(_nrt=False, forceinline=True)
def _open(space: Space, shared: Shared, lanes: Records, order: Order, frame: Record, options: Records) -> int:
    """List the frame's open options, but stop at one that is known to reach the goal, and make it the current one.

    Returns how many options were made. Each may be compared with every move, so among thousands of moves it pauses,
    and leaves the frame's count at -1.
    """
    at: int = frame.moves_read
    count: int = frame.options_made
    made = 0
    aim = FOR_MOVER if frame.expects_loss else UNTIL_LOSS

    # 1. Make options in batches. Probe only those that pass the filter of losses, which spares most cache misses.
    while at < len(order):
        if made * space.option_cost > MOST_PAIRS:
            frame.count = -1
            frame.moves_read = at
            frame.options_made = count
            return made
        start = count
        at, count = play_moves(space, frame, order, at, options, start, start + next_batch(space, start))
        made += count - start
        count = settle(space, lanes, options, start, count, aim)
        frame.count = count
        likely = 0  # a bit for each option of the batch
        for row in range(start, count):  # without a branch, so that the reads overlap
            likely |= _may_be_lost(shared, options[row].hashed) << (row - start)
        for row in range(start, count):
            option = options[row]
            if (likely >> (row - start)) & 1:
                _probe_bounds(shared.table, option)
            if _at_least(option) >= frame.goal:
                frame.current = row
                return made
    if count == 0:
        frame.best = space.end_value

    # 2. Drop the options that are known to miss the goal. A frame that counts moves and expects to win will try only
    # one of them, so it does not look.
    if frame.expects_loss or not space.counting:
        for row in range(count):
            prefetch(shared.table, key_of(options[row]))
        listed, count = count, 0
        for row in range(listed):
            option = options[row]
            _probe_bounds(shared.table, option)
            if _at_least(option) >= frame.goal:
                frame.current = row
                return made
            count += _stays_open(frame, options, row, count)
    frame.count = count

    # 3. Some must be searched, so rank them.
    rank(space, lanes, options, count)
    return made


@kernel(_nrt=False, forceinline=True)
def _stays_open(frame: Record, options: Records, row: int, place: int) -> bool:
    """Move an option to a place, without a branch. One that misses the goal is noted, and may then be overwritten."""
    closed = _at_most(options[row]) < frame.goal
    frame.best = max(frame.best, _at_most(options[row]) if closed else -UNBOUNDED)
    options[place] = options[row]
    return not closed


@kernel(_nrt=False, forceinline=True)
def _choose(table: Numbers, signals: Numbers, frame: Record, options: Records) -> bool:
    """Whether the current option, after any change of it, needs a search. If not, the frame is decided."""
    while True:
        if frame.current >= 0:
            option = options[frame.current]
            # 1. It reaches the goal: a cutoff.
            if _at_least(option) >= frame.goal:
                frame.best = _at_least(option)
                return False
            # 2. It misses the goal.
            if _at_most(option) < frame.goal:
                frame.best = max(frame.best, _at_most(option))
                option.rank = _CLOSED
            # 3. It is open. Defer it if another thread is there, but only once, and never the frame's first.
            else:
                mark = option.hashed
                was_deferred = option.rank > _DEFERRED // 2
                if not frame.tried or was_deferred or signals[_FIRST_MARK + mark % _MARKS] != mark:
                    frame.tried += 1
                    return True
                option.rank += _DEFERRED
        # 4. Take the option of least rank, and probe it again, since a sibling's search may have decided it.
        chosen, least = -1, _CLOSED
        for row in range(frame.count):
            chosen, least = (row, options[row].rank) if options[row].rank < least else (chosen, least)
        frame.current = chosen
        if chosen < 0:
            return False
        _probe_bounds(table, options[chosen])


@kernel(_nrt=False, forceinline=True)
def _close(
    space: Space, shared: Shared, order: Order, frame: Record, options: Records, nodes: int
) -> tuple[int, int, int]:
    """Store what a decided frame has shown, in so many nodes. Returns the entry's bounds and hint."""
    old = probe(shared.table, key_of(frame)) if space.scoring else 0  # only a margin takes several questions
    lower, upper = _bounds(old)
    hint = hinted_move(old) + 1
    if frame.best < frame.goal:
        upper = min(upper, frame.best)
        _note_loss(shared, state_hash(frame))
    else:
        lower = max(lower, frame.best)
        if frame.current >= 0:
            promote(order, options[frame.current].move)
            hint = options[frame.current].move + 1
    effort = 0  # the logarithm of the nodes
    while nodes >> (effort + 1):
        effort += 1
    if frame.tried:
        _mark(shared.signals, frame, False)
    transposition_table.store(shared.table, key_of(frame), _entry(hint, lower, upper, max(effort, old & EFFORT_MASK)))
    return lower, upper, hint


@kernel(_nrt=False, forceinline=True)
def _mark(signals: Numbers, frame: Record, busy: bool) -> None:
    """Marks only steer the threads, so a race or a clash does no harm."""
    mark = state_hash(frame)
    signals[_FIRST_MARK + mark % _MARKS] = mark if busy else -1


@kernel(_nrt=False, forceinline=True)
def _catch_up(table: Numbers, signals: Numbers, worker: Worker) -> None:
    """Go back to the first frame whose current option the table now decides, if there is one."""
    for depth in range(worker.registers[DEPTH]):
        frame = worker.frames[depth]
        option = worker.options[depth, frame.current]
        _probe_bounds(table, option)
        if _at_least(option) >= frame.goal or _at_most(option) < frame.goal:
            for deeper in range(depth + 1, worker.registers[DEPTH] + 1):
                _mark(signals, worker.frames[deeper], False)
            worker.registers[DEPTH] = depth
            return


@kernel(_nrt=False, forceinline=True)
def _transpose(space: Space, table: Numbers, frame: Record, options: Records, reply: int) -> None:
    """The current option's move and a reply leave a loss. They do so in either order, so the reply alone does not."""
    answered = options[frame.current]
    move = space.move_sources[answered.symmetry, reply]
    if move >= len(space.masks):  # a move in a summand, which the frame may not have
        return
    for row in range(frame.count):
        option = options[row]
        if option.move == move and option.rank != _CLOSED:
            option.lower = 1
            hint = space.move_images[option.symmetry, answered.move] + 1
            transposition_table.store(table, key_of(option), _entry(hint, 1, UNBOUNDED, 0))
