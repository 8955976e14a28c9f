"""The data that the search's kernels share.

A small component is taken off the board, and replaced by an equal sum of a few simple games, the *summands* (see
small_components.py). The *stock* is one integer that counts the summands in a position, with a bit field for each.
A *state* is then two fields: the `counters` outside small components, and `stock_and_side`. In misère Bulo:

    o o o o . o        counters         the block on the left, in its least image under the symmetries
    o o o o . .        stock_and_side   ... | count of *2 | count of *1 | side to move
    o o o o . o                                     1             1            0
    o o o o . o

The side is 0 for Left, and always 0 in an impartial game. A summand that cancels in pairs has a field of one bit, which
wraps around. No other field can overflow, since each has room for as many as the counters could make.

A state's *value* is what the player to move can force: a scoring game's margin, else 1 for a win and -1 for a loss.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.compiled.wide import bitboard, packed
from bulo_cgt.takeaway.methods.search.shapes import Groups
from bulo_cgt.takeaway.shared.flooding import Links

Records = NDArray[np.record]
Record = np.record
Numbers = NDArray[np.int64]
Order = NDArray[np.uint16]  # of moves, by number

UNBOUNDED = 1000
NO_MOVE = 0xFFFF
PREFERENCES = 128  # the steps of preference among moves, which together weigh less than one of an estimate
FRACTIONS = 16  # the bounds on summands are in sixteenths of a move


class Layout(NamedTuple):
    """The names of a record's fields. A bitboard has as many words as the position needs."""

    bitboards: Sequence[str]
    integers: Sequence[str] = ()


BITS = Layout(["bits"])
SMALL_COMPONENT = Layout(["counters"], ["stock"])
# A state of a strategy, with a promise that its value is at most `ceiling`.
STATE = Layout(["counters"], ["stock_and_side", "ceiling"])
MOVE = Layout(
    ["mask"],  # the counters that it takes. A move in a summand takes none
    [
        "field",  # a move in a summand needs at least `unit` in this field of the stock
        "unit",
        "leaves",  # the stock that takes the place of that unit
        "gain",  # its points, in a scoring game
        "preference",  # breaks ties in rank, where moves are counted
    ],
)
# The state after a move. The move is worth `gain` less the state's value.
OPTION = Layout(
    ["counters"],
    [
        "stock_and_side",
        "gain",
        "move",  # by number
        "symmetry",  # the one that gave the least image. 0 is the identity
        "move_image",  # the move, as it looks in that image
        "hashed",  # the state's hash
        "rank",  # low ranks are tried first
        "lower",  # the bounds on the state's value
        "upper",
        "evident_ceiling",  # the upper bound that the verifier derives by itself
    ],
)
# A state under search.
FRAME = Layout(
    ["counters"],
    [
        "stock_and_side",
        "move_image",  # of the move that led to it
        "goal",  # the question is whether its value is at least this
        "expects_loss",  # where moves are counted: its parent's first choice, or its own first choice has failed
        "best",  # the most that any option decided so far may be worth
        "count",  # of its open options, or -1 until they are listed
        "current",  # the option being searched, or -1
        "tried",  # how many options have been searched
        "began",  # the count of nodes when it was pushed
        "moves_read",  # where a listing that was paused goes on, in the order of moves
        "options_made",  # and among the options
    ],
)


def records(layout: Layout, words: int, *shape: int) -> Records:
    fields: list[tuple[str, np.dtype[np.generic]]] = [(name, bitboard(words)) for name in layout.bitboards]
    fields += [(name, np.dtype(np.int64)) for name in layout.integers]
    return np.zeros(shape, np.dtype(fields, align=True))


def bit_rows(bitboards: Sequence[int], words: int) -> Records:
    rows = records(BITS, words, len(bitboards))
    rows["bits"] = packed(bitboards, words)
    return rows


class Reserves(NamedTuple):
    """For counting the moves that a side is sure of; see move_counts.py."""

    groups: Groups  # each side's moves, shelters and wings
    smallest: tuple[int, int]  # [side]: the counters in its smallest move
    largest: tuple[int, int]
    rounds: Numbers  # [side, n]: n // (largest + 1), which is quicker to look up
    floors: Numbers  # [summand]: its field, its field's lowest bit, and what it is at least worth against each side


class Space(NamedTuple):
    """The rules of states."""

    moves: Records  # Left's masks, then any of Right's, then the summands' options
    masks: Records  # the masks alone, for tight loops
    sides: tuple[int, int, int]  # side s has masks[sides[s] : sides[s + 1]]
    links: Links
    largest_small: int  # the most counters in a small component
    small_components: Records  # a hash table
    wrapping: int  # the fields of the summands that cancel in pairs
    unpaired: int  # the bits of a stock that are clear only if its summands can be paired off
    reserves: Reserves
    images: Records  # [symmetry - 1, byte, its value]: the image of those counters
    move_images: NDArray[np.uint16]  # [symmetry, move]
    move_sources: NDArray[np.uint16]  # the inverse
    clashes: NDArray[np.bool_]  # [symmetry - 1, mask]: whether the mask spoils a pairing by that symmetry
    table: NDArray[np.uint8]  # every position's value, as planes of a table; or empty
    option_cost: int  # about how many masks are looked at to make one option
    partizan: int
    scoring: bool
    counting: bool  # whether to count the moves that each side is sure of
    end_value: int  # of a state with no move


class Shared(NamedTuple):
    """What the threads of a search share. Only the table affects an answer, so races in the rest do no harm."""

    table: Numbers  # the transposition table's buckets
    losses: Numbers  # a Bloom filter of the states with an upper bound. It fits the cache, where the table does not
    signals: Numbers


class Worker(NamedTuple):
    """One thread's place in a search."""

    frames: Records  # [depth]
    options: Records  # [depth, option]
    orders: NDArray[np.uint16]  # [side, last move modulo a limit]: all that side's moves, those that lately won first
    lengths: tuple[int, int]  # how many moves each side has
    registers: Numbers
    lanes: Records  # room for some vectors of bitboards


# A worker's registers: the depth of its top frame, or -1; the options that it has made; the states that it has opened.
DEPTH, WORK, NODES = range(3)
