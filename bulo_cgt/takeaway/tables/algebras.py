"""All that differs between the kinds of table, as operations on one 64-byte line of entries.

Each kind makes the entry of an option into a *key*, merges the keys of all options in any order, and decides
the position's entry from the result. Key 0 means no option, so a position is excluded from a move by zeroing it.

    kind        key of an option with entry v                 merge  entry
    outcome     v                                             or     not key
    Grundy      1 << v                                        or     the lowest clear bit's number
    remoteness  v + 1, inverted if the option is lost         max    key, inverted back
    margin      128 + counters taken - v                      max    key - 128

Kernels take an algebra as their `rule` argument, and are compiled for its class. Each operation has a twin named
`plain_...`, which does the same to one unsigned Python integer. The compiled code is compared with it (lines.py).
"""

from typing import NamedTuple

from bulo_cgt.core.compiled.vectors import Operand, Vector, vector_type
from bulo_cgt.core.kinds import KINDS
from bulo_cgt.takeaway.tables.problem import Problem


def _moved_up(keys: Vector, step: int) -> Vector:
    """Move up by `step`, a power of two, the elements whose places lack that bit, and leave zeros behind."""
    return keys.shuffle((place - step if place & step else keys.count for place in range(keys.count)), keys.like(0))


class _Settings(NamedTuple):
    misere: int
    bonus: int


class Algebra(_Settings):
    """The operations of one kind, on vectors that hold a line.

    A kind with one byte an entry defines `option`, `merge` and `decide`, and their twins. The other methods serve
    other widths.
    """

    lane_cells = 6  # the cells that number the entries of a line
    entry_type = vector_type(8, 64)
    key_bytes = 1  # for each byte of entries. Wider keys lie in the order of `Vector.spread`

    def option(self, entries: Vector, counters: Operand) -> Vector:
        """The keys of options that have these entries, and are reached by taking so many counters."""
        raise NotImplementedError

    def merge(self, first: Vector, second: Vector) -> Vector:
        """The keys of two sets of options together. The order of merging must not matter."""
        raise NotImplementedError

    def decide(self, keys: Vector) -> Vector:
        """The entries of positions whose options have these merged keys."""
        raise NotImplementedError

    def plain_option(self, entry: int, counters: int) -> int:
        raise NotImplementedError

    def plain_merge(self, first: int, second: int) -> int:
        raise NotImplementedError

    def plain_decide(self, key: int) -> int:
        raise NotImplementedError

    def plain_offer(self, key: int) -> int:
        return self.plain_option(self.plain_decide(key), 1)

    def within(self, counters: int) -> "Algebra":
        """The quickest algebra that is right for positions of at most so many counters."""
        return self

    def offer(self, keys: Vector) -> Vector:
        """The keys that positions with these merged keys offer to a move of one counter."""
        return self.option(self.decide(keys), 1)

    def shift(self, keys: Vector, bits: Operand) -> Vector:
        """The part of a move's offset that a byte address cannot express."""
        return keys

    def add_cell(self, keys: Vector, cell: int) -> Vector:
        """Give each lane that holds the cell the key of the lane without it, and the other lanes no key."""
        return _moved_up(keys, 1 << cell)


class Outcome(Algebra):
    """An entry is a bit, set where the player to move loses: that is, where no option is lost for the opponent."""

    lane_cells = 9
    entry_type = vector_type(64, 8)

    def option(self, entries: Vector, counters: Operand) -> Vector:
        return entries

    def merge(self, first: Vector, second: Vector) -> Vector:
        return first | second

    def decide(self, keys: Vector) -> Vector:
        return ~keys

    def shift(self, keys: Vector, bits: Operand) -> Vector:
        return keys << bits

    def add_cell(self, keys: Vector, cell: int) -> Vector:
        if cell < 6:  # these cells number the bits of a word, and the others number the words of a line
            return (keys << (1 << cell)) & sum(1 << bit for bit in range(64) if (bit >> cell) & 1)
        return _moved_up(keys, 1 << (cell - 6))

    def plain_option(self, entry: int, counters: int) -> int:
        return entry

    def plain_merge(self, first: int, second: int) -> int:
        return first | second

    def plain_decide(self, key: int) -> int:
        return ~key % 2**64


class Grundy(Algebra):
    """A key is the set of the options' values, as bits. The entry is their mex, as in the Sprague-Grundy theorem.

    the options' values   0, 1, 3
    key                   1 0 1 1
    offer                 0 1 0 0     the key's lowest clear bit alone
    entry                 2           the number of bits set in offer - 1
    """

    key_bytes = 8

    def option(self, entries: Vector, counters: Operand) -> Vector:
        values = entries.spread(self.key_bytes)
        return values.like(1).rotate(values)  # which ignores the bytes above each value

    def merge(self, first: Vector, second: Vector) -> Vector:
        return first | second

    def decide(self, keys: Vector) -> Vector:
        return (self.offer(keys) - 1).popcount().gather()

    def within(self, counters: int) -> Algebra:
        """No option's value exceeds its counters by more than 1."""
        return NarrowGrundy(*self) if counters < 8 * NarrowGrundy.key_bytes else self

    def offer(self, keys: Vector) -> Vector:
        without_move = keys.like(1) + keys.like(self.misere)
        lowest_clear_bit = ~keys & (keys + 1)
        return lowest_clear_bit.where(keys.compare("!=", 0), without_move)

    def add_cell(self, keys: Vector, cell: int) -> Vector:
        if (1 << cell) >= self.key_bytes:
            return _moved_up(keys, (1 << cell) // self.key_bytes)
        return _moved_up(keys, (keys.count // self.key_bytes) << cell)  # whole registers, which costs nothing

    def plain_option(self, entry: int, counters: int) -> int:
        return 1 << (entry % (8 * self.key_bytes))

    def plain_merge(self, first: int, second: int) -> int:
        return first | second

    def plain_decide(self, key: int) -> int:
        if not key:
            return self.misere
        mex = 0
        while key & (1 << mex):
            mex += 1
        return mex

    def plain_offer(self, key: int) -> int:
        value = self.plain_decide(key)
        return 1 << value if value < 8 * self.key_bytes else 0  # a value too large for a key offers nothing


class NarrowGrundy(Grundy):
    """Keys of 32 bits, which take half as many registers."""

    key_bytes = 4


class Remoteness(Algebra):
    """The winner hurries and the loser delays. One maximum does both, because the key of a lost option is inverted.

        the option    none | won in 1, 3, 5, ... plies | lost in ..., 4, 2, 0 plies     (in normal play)
        its key       0    | 2, 4, 6, ...              | ..., 250, 252, 254

    So a lost option beats every won one, the nearest loss beats the other losses, and the farthest win the other wins.
    """

    def option(self, entries: Vector, counters: Operand) -> Vector:
        won = ((entries ^ self.misere) & 1).compare("!=", 0)
        return (entries + 1).where(won, ~(entries + 1))

    def merge(self, first: Vector, second: Vector) -> Vector:
        return first.maximum(second)

    def decide(self, keys: Vector) -> Vector:
        return keys.where(keys.compare("<", ~keys), ~keys)

    def plain_option(self, entry: int, counters: int) -> int:
        won = entry % 2 != self.misere
        return (entry + 1 if won else ~(entry + 1)) % 256

    def plain_merge(self, first: int, second: int) -> int:
        return max(first, second)

    def plain_decide(self, key: int) -> int:
        return min(key, 255 - key)


class Margin(Algebra):
    """Negamax: a move is worth the counters that it takes, less the option's margin.

    Flipping the top bit adds 128, so that keys compare as unsigned bytes and 0 is left for "no option". While it is an
    option, a position without a move is entered as -bonus, which pays whoever moves there.
    """

    def option(self, entries: Vector, counters: Operand) -> Vector:
        return (entries.like(counters) ^ -128) - entries

    def merge(self, first: Vector, second: Vector) -> Vector:
        return first.maximum(second)

    def decide(self, keys: Vector) -> Vector:
        return (keys ^ -128).where(keys.compare("!=", 0), keys.like(0) - self.bonus)

    def plain_option(self, entry: int, counters: int) -> int:
        return (128 + counters - entry) % 256

    def plain_merge(self, first: int, second: int) -> int:
        return max(first, second)

    def plain_decide(self, key: int) -> int:
        return (key - 128 if key else -self.bonus) % 256


ALGEBRAS: dict[str, type[Algebra]] = {
    "outcome": Outcome,
    "grundy": Grundy,
    "misere_grundy": Grundy,
    "remoteness": Remoteness,
    "margin": Margin,
}


def algebra_for(problem: Problem) -> Algebra:
    convention = KINDS[problem.kind].misere
    misere = problem.misere if convention is None else convention  # some kinds fix the convention themselves
    return ALGEBRAS[problem.kind](int(misere), int(problem.bonus))
