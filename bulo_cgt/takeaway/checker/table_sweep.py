"""Checks every kept entry of a large table against the rules, a block at a time. It uses nothing of the solver.

    an index:  | block | row | place in the row | bit in the word (outcomes only) |

A block's options lie in itself and in the blocks that its moves reach. Each option's entry becomes a *key*; the keys
are folded by OR or by maximum; and the result gives the entry that the block must hold. The file has three parts: the
loop that folds, the reading of a table through its symmetries, and the `Sweep` that uses both.

A table that uses symmetry answers for a position with the entry of its image under a listed permutation. If each of
those keeps the moves, a position and its image have the same value, and as many counters. So if every kept entry
follows from the table's answers for its options, then by induction on the counters every answer is right.
"""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from bulo_cgt.core.compiled.guard import Trial, intrinsic, signed
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.takeaway.rules.game import Game

if TYPE_CHECKING:
    from bulo_cgt.takeaway.tables.entries import Entries

Numbers = NDArray[np.int64]
Words = NDArray[np.uint64]
Items = NDArray[np.integer]
Code: TypeAlias = Any  # llvmlite has no annotations

_ROW_ITEMS = {64: 32, 16: 128, 8: 64}  # by the bits of a source's item: so many that a row's keys fit in registers
_ROW_BITS = 8
_BIT_BLOCK_CELLS, _BYTE_BLOCK_CELLS = 23, 19  # larger blocks mean less reading, until they leave the cache
_SOURCES = 24  # folded together
_NARROW_COUNTERS = 30  # up to so many, the Grundy values of a position's options fit a set of 32 bits
_WINNING = 1024  # a winning move's key is this less its plies; a losing move's is its plies + 1; no move's is 0
_LEVEL = 1024  # the key of a margin of 0, so that every move's key is above 0
# For each set of the six lowest cells, the bits of a word whose positions hold them all.
_HOLDING = [sum(1 << bit for bit in range(64) if (bit & cells) == cells) for cells in range(64)]


# The columns of a list of moves. A move takes the cells NEEDED from a row's number. Its options lie OFFSET items on in
# the sources, and the places that allow it are set from item LEGAL of `legal_places` on. `_emit` explains the last two.
_NEEDED, _OFFSET, _LEGAL, _AMOUNT, _BITS = range(5)
_COLUMNS = 5


def _pointer(context: Code, builder: Code, kind: Code, array: Code, start: Code, items: int) -> Code:
    """To so many items of an array, as a vector."""
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(ir.IntType(kind.dtype.bitwidth), items).as_pointer())


def _everywhere(builder: Code, row: Code, number: Code) -> Code:
    first = builder.insert_element(row(None), builder.trunc(number, row.element), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _picks([0] * row.count))


def _emit(context: Code, builder: Code, signature: Code, values: Code) -> None:
    """Fold the options of some moves into the row of items at `start`. The types of the arrays say how:

    sources  into            a move's AMOUNT and BITS            each item of `into`
    uint64   uint64          a shift, and the bits that hold it  ORs in the shifted word
    uint8    uint32, uint64                                      sets the bit that the value numbers, if not the highest
    int16    int16           a gain                              keeps the greatest key plus gain

    The first `count` items of `possible` say where in `moves` each move starts.
    """
    into, sources, legal, moves, possible = range(5)
    start, count = values[5:]
    bits, source_bits = signature.args[into].dtype.bitwidth, signature.args[sources].dtype.bitwidth
    width = _ROW_ITEMS[source_bits]
    row = ir.VectorType(ir.IntType(bits), width)

    def pointer(array: int, at: Code, items: int = width) -> Code:
        return _pointer(context, builder, signature.args[array], values[array], at, items)

    def number(array: int, at: Code, column: int = 0) -> Code:
        return builder.load(builder.bitcast(pointer(array, builder.add(at, at.type(column))), at.type.as_pointer()))

    def joined(first: Code, second: Code) -> Code:
        if source_bits == 16:
            return builder.select(builder.icmp_signed(">", first, second), first, second)
        return builder.or_(first, second)

    so_far = cgutils.alloca_once_value(builder, row(None))
    with cgutils.for_range(builder, count) as loop:
        move = number(possible, loop.index)
        options = builder.load(pointer(sources, builder.add(start, number(moves, move, _OFFSET))), align=1)
        allowed = builder.load(pointer(legal, number(moves, move, _LEGAL)), align=1)
        amount = _everywhere(builder, row, number(moves, move, _AMOUNT))
        if source_bits == 64:
            holding = _everywhere(builder, row, number(moves, move, _BITS))
            keys = builder.and_(builder.and_(builder.shl(options, amount), holding), allowed)
        elif source_bits == 8:
            keys = _value_bits(builder, builder.or_(options, builder.not_(allowed)), row)
        else:
            keys = builder.and_(builder.add(options, amount), allowed)
        builder.store(joined(builder.load(so_far), keys), so_far)

    keys = builder.load(so_far)
    if source_bits == 8:  # undo the order of `_value_bits`, and clear the highest bit, which stands for no option
        order = _by_byte(row)
        keys = builder.shuffle_vector(keys, keys, _picks([order.index(place) for place in range(width)]))
        keys = builder.and_(keys, row([(1 << (bits - 1)) - 1] * width))
    builder.store(joined(builder.load(pointer(into, start), align=1), keys), pointer(into, start), align=1)


def _picks(places: list[int]) -> Code:
    return ir.VectorType(ir.IntType(32), len(places))(places)


def _by_byte(row: Code) -> list[int]:
    """If a row's bytes are read as items as wide as its keys: the places of their first bytes, their second, ..."""
    return sorted(range(row.count), key=lambda place: place % (row.element.width // 8))


def _value_bits(builder: Code, values: Code, row: Code) -> Code:
    """For each byte, the bit that it numbers, or the highest if it is too large. Their order is that of `_by_byte`.

    In that order the bytes are widened by shifts alone, which is twice as quick as spreading them out.
    """
    size = row.element.width // 8
    highest = values.type([row.element.width - 1] * row.count)
    values = builder.select(builder.icmp_unsigned("<", values, highest), values, highest)
    items = builder.bitcast(values, ir.VectorType(row.element, row.count // size))
    items = builder.shuffle_vector(items, items, _picks([place // size for place in _by_byte(row)]))
    numbers = builder.lshr(items, row([8 * (place % size) for place in _by_byte(row)]))
    return builder.shl(row([1] * row.count), builder.and_(numbers, row([255] * row.count)))


def _typed(
    context: Code, into: Code, sources: Code, legal: Code, moves: Code, possible: Code, start: Code, count: Code
) -> Code:
    return types.none(into, sources, legal, moves, possible, types.int64, types.int64), _emit


def _plain_fold(trial: Trial) -> None:
    """What `_emit` must compute, in plain Python."""
    into, sources, legal, moves, possible = trial.given[:5]
    bits, source_bits = trial.kinds[0].dtype.bitwidth, trial.kinds[1].dtype.bitwidth
    width, start, count = _ROW_ITEMS[source_bits], trial.below(5, 64), trial.random.randint(1, 3)
    trial.given[6] = count
    into += start * bits // 8
    held, found = trial.prepare(into, bits, trial.numbers(bits, width)), [0] * width
    options = trial.numbers(7 if source_bits == 8 else source_bits, width + 128)  # so that many values have a bit
    trial.prepare(sources, source_bits, options)
    allowed = trial.prepare(legal, source_bits, trial.random.choices((0, -1), k=width + 64))
    for move in trial.prepare(possible, 64, trial.random.sample(range(0, 8 * _COLUMNS, _COLUMNS), count)):
        (offset, first, amount), holding = trial.random.choices(range(64), k=3), trial.random.getrandbits(64)
        trial.prepare(moves + 8 * move, 64, [0, offset, first, amount, holding])
        for place in range(width):
            option, is_allowed = options[start + offset + place], allowed[first + place]
            if is_allowed and source_bits == 16:
                found[place] = max(found[place], signed(option + amount, 16))
            elif is_allowed:
                found[place] |= (option << amount) & holding if source_bits == 64 else (1 << option) % 2 ** (bits - 1)
    held = [max(signed(old, 16), new) if bits == 16 else old | new for old, new in zip(held, found, strict=True)]
    trial.expect(into, bits, held)


_fold_row = intrinsic(_typed, _plain_fold)


def lined_up(length: int, item: type[np.integer]) -> Items:
    """An uninitialised array that starts on a cache line. Folding into any other is several times slower."""
    spare = np.empty(length + 64, item)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:length]


def legal_places(width: int, source_type: type[np.integer]) -> Items:
    """[column, place]: all bits are set where the place holds the column's cells, and none elsewhere."""
    places, legal = np.arange(width), lined_up(width * width, source_type).reshape(width, width)
    legal[:] = np.where((places & places[:, None]) == places[:, None], -1, 0)
    return legal


@kernel(_nrt=False)
def fold(into: Items, sources: Items, moves: Numbers, legal: Items, possible: Numbers) -> None:
    """Fold into each row the options of the moves that it allows. `possible` needs room for one more than the moves."""
    width = len(legal)
    for row in range(len(into) // width):
        # List the moves that this row allows, without a branch.
        count = 0
        for number in range(len(moves)):
            possible[np.uint64(count)] = number * _COLUMNS
            count += (moves[number, _NEEDED] & ~row) == 0
        _fold_row(into, sources, legal, moves, possible, row * width, count)


def _moved(numbers: Numbers, targets: list[int] | tuple[int, ...]) -> Numbers:
    images = np.zeros_like(numbers)
    for bit, target in enumerate(targets):
        images |= ((numbers >> bit) & 1) << target
    return images


def index_masks(game: Game, entries: Entries) -> list[Numbers]:
    """Each player's moves, as bits of an index."""
    bits = [entries.order.index(cell) for cell in range(game.cells)]
    players = [game.masks] if game.right_masks is None else [game.masks, game.right_masks]
    return [_moved(np.array(masks, np.int64), bits) for masks in players]


def folding_fault(game: Game, entries: Entries) -> str | None:
    """What is wrong with a table's symmetries, or with its map from each part to a kept one. None if nothing is."""
    folding, players = entries.folding, index_masks(game, entries)
    inner, identity = folding.part_cells, list(range(game.cells))
    if list(folding.symmetries[0]) != identity or folding.symmetry_numbers[folding.kept].any():
        return "a kept part does not stand for itself"
    for number, symmetry in enumerate(folding.symmetries):
        keeps_moves = all(np.array_equal(np.sort(_moved(own, symmetry)), np.sort(own)) for own in players)
        if sorted(symmetry) != identity or sorted(symmetry[inner:]) != identity[inner:] or not keeps_moves:
            return f"its symmetry number {number} is no symmetry of the game"
        parts = np.flatnonzero(folding.symmetry_numbers == number)
        if (_moved(parts << inner, symmetry) >> inner != folding.kept[folding.slots[parts]]).any():
            return f"its symmetry number {number} does not take a part to the one that stands for it"
    return None


class ImageReader:
    """Gives each place in a part the entry that its kept part holds at that place's image."""

    def __init__(self, targets: tuple[int, ...], entry_bits: int) -> None:
        """The lowest `entry_bits` of a bit's address number it within its entry, and the lowest six within its word.

        Whole words are gathered first. Exchanges of two address bits then put right the bits within words.
        """
        where = [*range(entry_bits), *(target + entry_bits for target in targets)]
        exchanges = []
        for low in range(6):
            if (high := where.index(low)) != low:
                exchanges.append((low, high))
                where[low], where[high] = low, where[low]
        self._exchanges = np.array(exchanges[::-1], np.int64).reshape(-1, 2)
        rest = [target - 6 for target in where[6:]]
        self._columns, self._rows = (_moved(np.arange(1 << len(r)), r) for r in (rest[:_ROW_BITS], rest[_ROW_BITS:]))

    def __call__(self, kept: Items, out: Items) -> None:
        words = np.require(kept.view(np.uint64), requirements=["C", "A", "W"])  # one type of array, so one kernel
        _read_image(words, self._rows, self._columns, self._exchanges, out.view(np.uint64))


@kernel(_nrt=False)
def _read_image(kept: Words, rows: Numbers, columns: Numbers, exchanges: Numbers, out: Words) -> None:
    for row in range(len(rows)):
        source, target = kept[rows[row] :], out[row * len(columns) :]
        for column in range(len(columns)):
            target[column] = source[np.uint64(columns[column])]
    for number in range(len(exchanges)):
        _exchange(out, exchanges[number, 0], exchanges[number, 1])


def _emit_swap(context: Code, builder: Code, signature: Code, values: Code) -> None:
    """Swap the bits `mask` of four words from `upper` on with the bits `distance` higher in four from `lower` on."""
    pointers = [_pointer(context, builder, signature.args[0], values[0], start, 4) for start in values[1:3]]
    lower, upper = (builder.load(pointer, align=1) for pointer in pointers)
    distance, mask = (_everywhere(builder, lower.type, number) for number in values[3:])
    change = builder.and_(builder.xor(upper, builder.lshr(lower, distance)), mask)
    builder.store(builder.xor(lower, builder.shl(change, distance)), pointers[0], align=1)
    builder.store(builder.xor(upper, change), pointers[1], align=1)


def _plain_swap(trial: Trial) -> None:
    trial.given[2] = trial.below(1, 64) + trial.random.randrange(4, 64)
    places, distance, mask = (
        [trial.given[0] + 8 * start for start in trial.given[1:3]],
        trial.below(3, 64),
        trial.given[4],
    )
    lower, upper = (trial.read(place, 64, 4) for place in places)
    changes = [(high ^ (low >> distance)) & mask for low, high in zip(lower, upper, strict=True)]
    trial.expect(places[0], 64, [low ^ (change << distance) for low, change in zip(lower, changes, strict=True)])
    trial.expect(places[1], 64, [high ^ change for high, change in zip(upper, changes, strict=True)])


_swap_four = intrinsic(
    lambda context, words, lower, upper, distance, mask: (types.none(words, *[types.int64] * 4), _emit_swap),
    _plain_swap,
)


@kernel(_nrt=False)
def _exchange(words: Words, low: int, high: int) -> None:
    """A delta swap of two bits of every bit's address, of which `low` numbers it within its word."""
    if high < 6:
        moving, distance = np.uint64(0), np.uint64((1 << high) - (1 << low))
        for bit in range(64):
            moving |= np.uint64((bit >> low) & (~bit >> high) & 1) << np.uint64(bit)
        for word in range(len(words)):
            change = (words[word] ^ (words[word] >> distance)) & moving
            words[word] ^= change | (change << distance)
        return

    # The words are paired, `step` apart. Adding `pair & -step` to a pair's number skips the upper words.
    step, distance, lacking = 1 << (high - 6), np.uint64(1 << low), np.uint64(0)
    for bit in range(64):
        lacking |= np.uint64((~bit >> low) & 1) << np.uint64(bit)
    if step >= 4:
        for pair in range(0, len(words) >> 1, 4):
            _swap_four(words, pair + (pair & -step), pair + (pair & -step) + step, distance, lacking)
        return
    for pair in range(len(words) >> 1):
        lower, upper = np.uint64(pair + (pair & -step)), np.uint64(pair + (pair & -step) + step)
        change = (words[upper] ^ (words[lower] >> distance)) & lacking
        words[lower] ^= change << distance
        words[upper] ^= change


class Sweep:
    """For blocks of at least 6 cells, which in a folded table are its parts. Threads may share one."""

    def __init__(self, game: Game, entries: Entries, block_cells: int | None = None) -> None:
        self._game = game
        self._entries = entries
        self._kind = entries.problem.kind
        self._packed = self._kind == "outcome"  # 64 entries to a word
        self._by_maximum = self._kind in ("remoteness", "margin")
        word_bits = 6 if self._packed else 0
        self._folding = entries.folding if entries.symmetries else None
        self._cells = min(game.cells, block_cells or (_BIT_BLOCK_CELLS if self._packed else _BYTE_BLOCK_CELLS))
        if self._folding:
            self._cells = self._folding.part_cells
        self.blocks = self._folding.kept.tolist() if self._folding else range(1 << (game.cells - self._cells))
        self._image_readers = [
            ImageReader(each[: self._cells], 0 if self._packed else 3) for each in entries.symmetries
        ]

        self._length = 1 << (self._cells - word_bits)
        self._type: type[np.integer] = np.int16 if self._by_maximum else np.uint8  # of a key
        if self._packed:
            self._type = np.uint64
        self._width = _ROW_ITEMS[np.iinfo(self._type).bits]
        self._legal = legal_places(self._width, self._type)

        # For each player: the block's cells that a move takes -> the rest of each such move.
        self._rests: list[dict[int, list[int]]] = []
        for masks in index_masks(game, entries):
            self._rests.append(defaultdict(list))
            for mask in masks.tolist():
                self._rests[-1][mask >> self._cells].append(mask % (1 << self._cells))
        self._moves = [
            {top: np.array([self._move(top, rest) for rest in rests], np.int64) for top, rests in own.items()}
            for own in self._rests
        ]

    def first_wrong(self, block: int) -> int | None:
        """The bitboard of a position of this block that breaks the rules, if any. An opening rule's is left out."""
        for plane, stored in enumerate(self._read(block)):
            wrong = self._expected(self._folded(block, plane), block, plane).astype(stored.dtype) ^ stored
            if self._game.opening_masks is not None and block == self.blocks[-1]:
                wrong[-1] = int(wrong[-1]) % (1 << 63) if self._packed else 0
            if wrong.any():
                index = int(np.flatnonzero(wrong)[0])
                if self._packed:
                    index = 64 * index + int(wrong[index]).bit_length() - 1
                index |= block << self._cells
                return sum(((index >> bit) & 1) << cell for bit, cell in enumerate(self._entries.order))
        return None

    def _move(self, top: int, rest: int) -> tuple[int, ...]:
        """A row of `moves` for `fold`. The move takes the cells `top` from a block's number, and `rest` within it."""
        item, shift = divmod(rest, 64) if self._packed else (rest, 0)
        needed, column = divmod(item, self._width)
        if self._packed:
            return (
                needed,
                -item,
                column * self._width,
                shift,
                _HOLDING[shift] - (1 << 64),
            )  # as a signed word: its top bit is set
        return (
            needed,
            -item,
            column * self._width,
            top.bit_count() + rest.bit_count() if self._kind == "margin" else 0,
            0,
        )

    def _read(self, block: int) -> Items:
        """The block as it is kept, which may be an image of it under a symmetry."""
        size = 8 * self._length if self._packed else self._length  # in bytes
        data = self._entries.read((int(self._folding.slots[block]) if self._folding else block) * size, size)
        return data.view(np.uint64 if self._packed else np.uint8)

    def _folded(self, block: int, plane: int) -> Items:
        """The keys of all moves from each item of the block, folded into one."""
        own = self._moves[plane]
        width = self._width
        length = max(self._length, width)
        tops = [top for top in own if (top & block) == top]
        # No Grundy value exceeds its position's counters by more than 1, so no option's needs the highest bit.
        sets = np.uint32 if block.bit_count() + self._cells <= _NARROW_COUNTERS else np.uint64
        folded = lined_up(length, sets if self._type is np.uint8 else self._type)
        folded[:] = 0
        sources = lined_up(width + min(len(tops), _SOURCES) * length, self._type)  # only illegal places read row 0
        for first in range(0, len(tops), _SOURCES):
            batch = tops[first : first + _SOURCES]
            for top, keys in zip(batch, sources[width:].reshape(-1, length), strict=False):
                self._load_keys(block ^ top, len(self._moves) - 1 - plane, keys[: self._length])
            moves = np.concatenate([own[top] for top in batch])
            moves[:, _OFFSET] += np.repeat(width + length * np.arange(len(batch)), [len(own[top]) for top in batch])
            fold(folded, sources, moves, self._legal, np.empty(len(moves) + 1, np.int64))
        return folded[: self._length]

    def _load_keys(self, block: int, plane: int, keys: Items) -> None:
        """Write the key of each position of a block, as an option of the player who has just moved."""
        values = self._read(block)[plane]
        if self._folding and (number := self._folding.symmetry_numbers[block]):
            kept = values
            values = np.empty_like(kept) if self._by_maximum else keys
            self._image_readers[number](kept, values)
        if self._kind == "remoteness":
            keys[:] = values
            # Plies + 1, plus what makes that _WINNING - plies where the option is lost.
            keys += 1 + ((keys & 1) ^ (not self._game.misere)) * (_WINNING - 1 - 2 * keys)
        elif self._kind == "margin":
            np.subtract(np.int16(_LEVEL), values.view(np.int8), out=keys)
            if self._game.bonus and (stuck := self._stuck(block, 0)) is not None:
                keys += np.unpackbits(stuck.view(np.uint8), bitorder="little") * np.int16(self._game.bonus)
        elif values is not keys:
            keys[:] = values

    def _expected(self, folded: Items, block: int, plane: int) -> Items:
        """The entries that follow from the folded keys."""
        if self._packed:
            stuck = self._stuck(block, plane) if self._game.misere else None
            return np.asarray(~(folded if stuck is None else folded | stuck))
        if self._kind == "margin":
            return np.asarray((folded - _LEVEL) * (folded > 0))
        if self._kind == "remoteness":
            return np.asarray(np.minimum(folded, _WINNING + 1 - folded))
        without_move = (folded == 0) if self._kind == "misere_grundy" else False
        folded ^= folded + 1  # leaves the bits up to the lowest clear one
        return np.asarray(np.bitwise_count(folded) - 1 + without_move)

    def _stuck(self, block: int, plane: int) -> NDArray[np.uint64] | None:
        """A bit for each position of the block that has no move, or None if all have one."""
        possible = [rests for top, rests in self._rests[plane].items() if (top & block) == top]
        if any(0 in rests for rests in possible):
            return None
        # A position has a move if it is one, or if it is a position with a move plus a counter.
        movable = np.zeros(1 << (self._cells - 6), "<u8")
        for rest in set().union(*possible):
            movable[rest >> 6] |= np.uint64(_HOLDING[rest & 63])
        for cell in range(self._cells - 6):
            halves = movable.reshape(-1, 2, 1 << cell)
            halves[:, 1] |= halves[:, 0]
        return ~movable
