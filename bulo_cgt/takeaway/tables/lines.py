"""The algebras as Numba intrinsics, each acting on a few lines at once and keeping them in registers.

An intrinsic is a function that writes LLVM instructions where a kernel calls it. Each has a *twin* in plain Python,
which says what it must do one entry at a time; core/compiled/guard.py compares the two whenever a kernel is compiled.
The twins come first in this file, then the machinery for writing intrinsics, and then the intrinsics.

Memory is given by address: a base, plus one element of the tuple `lines`. Offsets count bytes of entries, and are
widened for keys. Nothing is bounds-checked.
"""

import inspect
from collections.abc import Callable
from typing import cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from bulo_cgt.core.compiled.guard import Trial, Twin, intrinsic
from bulo_cgt.core.compiled.vectors import Emitted, Vector, vector_type
from bulo_cgt.takeaway.tables.algebras import Algebra, Outcome
from bulo_cgt.takeaway.tables.indexing import LINE_BYTES

# The twins. Each makes the trial's random arguments valid, and then returns what the intrinsic must return.

Line = list[int]


class _PlainRule:
    """The trial's algebra, with random settings, on single entries and keys. An outcome's entries go 64 to a word."""

    def __init__(self, trial: Trial) -> None:
        misere, bonus = trial.random.randrange(2), trial.random.randrange(8)
        trial.given[0] = [misere, bonus]
        self.algebra: type[Algebra] = trial.kinds[0].instance_class
        rule = self.algebra(misere, bonus)
        self.option = rule.plain_option
        self.merge = rule.plain_merge
        self.decide = rule.plain_decide
        self.offer = rule.plain_offer
        self.entry_bits: int = rule.entry_type.element.width
        self.count: int = rule.entry_type.count
        self.key_bytes = rule.key_bytes
        self.key_bits = self.entry_bits * self.key_bytes
        # For each key of a line, the number of its entry.
        self.lanes = sorted(range(self.count), key=lambda lane: lane % self.key_bytes)


def _distinct_lines(trial: Trial, argument: int) -> list[int]:
    """Make an argument the offsets of different lines."""
    trial.given[argument] = trial.random.sample(range(0, 8 * LINE_BYTES, LINE_BYTES), len(trial.given[argument]))
    return list(trial.given[argument])


def _key_addresses(trial: Trial, rule: _PlainRule) -> list[int]:
    start, at = trial.address(1), trial.below(2, 4 * LINE_BYTES, LINE_BYTES)
    return [start + (at + line) * rule.key_bytes for line in _distinct_lines(trial, 3)]


def _twin_load_keys(trial: Trial) -> list[Line]:
    rule = _PlainRule(trial)
    return [trial.read(address, rule.key_bits, rule.count) for address in _key_addresses(trial, rule)]


def _twin_save_keys(trial: Trial) -> None:
    rule = _PlainRule(trial)
    for address, keys in zip(_key_addresses(trial, rule), trial.given[4], strict=True):
        trial.expect(address, rule.key_bits, keys)


def _twin_no_keys(trial: Trial) -> list[Line]:
    return [[0] * _PlainRule(trial).count for _ in trial.given[1]]


def _twin_save_entries(trial: Trial) -> None:
    rule, start = _PlainRule(trial), trial.address(1)
    for line, keys in zip(_distinct_lines(trial, 2), trial.given[3], strict=True):
        in_order = sorted(zip(rule.lanes, keys, strict=True))
        trial.expect(start + line, rule.entry_bits, [rule.decide(key) for _, key in in_order])


def _twin_options(trial: Trial) -> list[Line]:
    rule, start, found = _PlainRule(trial), trial.address(1), []
    counters = trial.below(3, 16)
    for line in trial.below(2, 8 * LINE_BYTES):
        entries = trial.read(start + line, rule.entry_bits, rule.count)
        found.append([rule.option(entries[lane], counters) for lane in rule.lanes])
    return found


def _read_lanes(trial: Trial, rule: _PlainRule, argument: int) -> Line:
    """Make an argument the address of `holding` and the next an offset in it, and return the masks there."""
    holding, offset = trial.address(argument), trial.below(argument + 1, 8 * LINE_BYTES, LINE_BYTES)
    return trial.read(holding + offset * rule.key_bytes, rule.key_bits, rule.count)


def _twin_confine(trial: Trial) -> list[Line]:
    rule, shift = _PlainRule(trial), trial.below(4, 64)
    legal, places = _read_lanes(trial, rule, 2), shift if rule.algebra is Outcome else 0
    return [[(key << places) & mask for key, mask in zip(keys, legal, strict=True)] for keys in trial.given[1]]


def _twin_trade(trial: Trial) -> list[Line]:
    traded = _read_lanes(trial, _PlainRule(trial), 3)
    return [
        [(own & ~mask) | (other & mask) for own, other, mask in zip(*pair, traded, strict=True)]
        for pair in zip(trial.given[1], trial.given[2], strict=True)
    ]


def _twin_merge(trial: Trial) -> list[Line]:
    rule = _PlainRule(trial)
    return [list(map(rule.merge, *pair)) for pair in zip(trial.given[1], trial.given[2], strict=True)]


def _twin_single_options(trial: Trial) -> list[Line]:
    rule = _PlainRule(trial)
    cells_in_a_word = 6 if rule.algebra is Outcome else 0
    offered = [dict(zip(rule.lanes, map(rule.offer, keys), strict=True)) for keys in trial.given[1]]
    found = [[0] * rule.count for _ in offered]
    for cell in range(rule.algebra.lane_cells):
        # Taking the cell leads so many bits down a word, or else so many lanes down the line.
        bits, lanes = (1 << cell, 0) if cell < cells_in_a_word else (0, 1 << (cell - cells_in_a_word))
        holders = sum(1 << bit for bit in range(rule.key_bits) if (bit & bits) == bits)
        for offers, keys in zip(offered, found, strict=True):
            for place, lane in enumerate(rule.lanes):
                if (lane & lanes) == lanes:
                    keys[place] = rule.merge(keys[place], (offers[lane - lanes] << bits) & holders)
    return found


def _twin_exchange(trial: Trial, run: int) -> list[Line]:
    """Runs of so many bits are exchanged. If `run` is 0, nothing is."""
    even_runs = sum(1 << bit for bit in range(8 * LINE_BYTES) if not bit & run)
    trial.given[2:] = run % 64, even_runs % 2**64 if run else 0
    a, b, c, d = (sum(word << (64 * place) for place, word in enumerate(line)) for line in trial.given[1])
    if run:
        a, b = (a & even_runs) | ((b & even_runs) << run), ((a >> run) & even_runs) | (b & ~even_runs)
        c, d = (c & even_runs) | ((d & even_runs) << run), ((c >> run) & even_runs) | (d & ~even_runs)
    return [[line >> (64 * place) for place in range(8)] for line in (a, c, b, d)]


def _twin_differ(trial: Trial) -> bool:
    if trial.random.randrange(2):  # in one bit at most
        trial.given[2] = [list(line) for line in trial.given[1]]
        line = trial.random.choice(trial.given[2])
        line[trial.random.randrange(len(line))] ^= trial.random.randrange(2)
    return bool(trial.given[1] != trial.given[2])


# The machinery


_WORD = ir.IntType(64)


def _key_type(algebra: type[Algebra]) -> Emitted:
    return vector_type(algebra.entry_type.element.width * algebra.key_bytes, algebra.entry_type.count)


class _Keys(types.Type):
    """The Numba type of the keys of `count` lines."""

    def __init__(self, rule: Emitted, count: int) -> None:
        self.rule, self.count = rule, count
        super().__init__(f"Keys({rule}, {count})")


@register_model(_Keys)
class _KeysModel(models.PrimitiveModel):
    def __init__(self, manager: Emitted, keys: _Keys) -> None:
        kind = ir.ArrayType(_key_type(keys.rule.instance_class), keys.count)
        super().__init__(manager, keys, kind)  # type: ignore[no-untyped-call]


class _Emitter:
    """Memory access for one intrinsic call."""

    def __init__(self, builder: Emitted, algebra: Algebra) -> None:
        self.builder, self.algebra = builder, algebra

    def entries(self, base: Emitted, offset: Emitted) -> Emitted:
        return self._pointer(base, offset, self.algebra.entry_type)

    def keys(self, base: Emitted, offset: Emitted) -> Emitted:
        widened = self.builder.mul(offset, _WORD(self.algebra.key_bytes))
        return self._pointer(base, widened, _key_type(type(self.algebra)))

    def load(self, pointer: Emitted) -> Vector:
        return Vector(self.builder, self.builder.load(pointer, align=1))

    def _pointer(self, base: Emitted, offset: Emitted, kind: Emitted) -> Emitted:
        start = self.builder.inttoptr(base, ir.IntType(8).as_pointer())
        return self.builder.bitcast(self.builder.gep(start, [offset]), kind.as_pointer())


def _unwrap(context: Emitted, builder: Emitted, kind: Emitted, value: Emitted) -> Emitted:
    """Integers become 64 bits wide, and tuples and keys lists."""
    if isinstance(kind, _Keys):
        return [Vector(builder, part) for part in cgutils.unpack_tuple(builder, value, kind.count)]
    if isinstance(kind, types.BaseTuple):
        kinds = cast(Emitted, kind).types
        parts = cgutils.unpack_tuple(builder, value, len(kinds))
        return [_unwrap(context, builder, *part) for part in zip(kinds, parts, strict=True)]
    return context.cast(builder, value, kind, types.int64)


def _operation(twin: Twin, returns: Emitted = None) -> Callable[[Callable[..., object]], Callable[..., Emitted]]:
    """Make an intrinsic whose first argument is the rule. By default it returns keys, one for each line."""

    def decorate(emit: Callable[..., object]) -> Callable[..., Emitted]:
        def generate(context: Emitted, builder: Emitted, signature: Emitted, values: Emitted) -> Emitted:
            settings, *rest = (_unwrap(context, builder, *a) for a in zip(signature.args, values, strict=True))
            result = emit(_Emitter(builder, signature.args[0].instance_class(*settings)), *rest)
            if isinstance(result, list):
                return cgutils.pack_array(builder, [vector.value for vector in result])
            return context.get_dummy_value() if result is None else result

        def infer(typing_context: Emitted, rule: Emitted, *rest: Emitted) -> Emitted:
            count = next(kind.count for kind in rest if isinstance(kind, _Keys | types.UniTuple))
            return (_Keys(rule, count) if returns is None else returns)(rule, *rest), generate

        names = ["typing_context", "rule", *list(inspect.signature(emit).parameters)[1:]]
        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        cast(Emitted, infer).__signature__ = inspect.Signature(parameters)
        infer.__name__ = emit.__name__
        return intrinsic(infer, twin)

    return decorate


# The intrinsics. A kernel calls each with its rule in the place of `emit`.


@_operation(_twin_load_keys)
def load_keys(emit: _Emitter, keys: Emitted, at: Emitted, lines: list[Emitted]) -> list[Vector]:
    """Read the keys at offset `at` of the address `keys`."""
    return [emit.load(emit.keys(keys, emit.builder.add(at, line))) for line in lines]


@_operation(_twin_save_keys, types.none)
def save_keys(emit: _Emitter, keys: Emitted, at: Emitted, lines: list[Emitted], found: list[Vector]) -> None:
    """Write the keys `found` at offset `at` of the address `keys`."""
    for line, key in zip(lines, found, strict=True):
        emit.builder.store(key.value, emit.keys(keys, emit.builder.add(at, line)), align=1)


@_operation(_twin_no_keys)
def no_keys(emit: _Emitter, lines: list[Emitted]) -> list[Vector]:
    """The keys of positions that have no option yet."""
    return [Vector(emit.builder, _key_type(type(emit.algebra))(None)) for _ in lines]


@_operation(_twin_save_entries, types.none)
def save_entries(emit: _Emitter, at: Emitted, lines: list[Emitted], keys: list[Vector]) -> None:
    """Decide the entries from their merged keys, and write them at the address `at`."""
    for line, key in zip(lines, keys, strict=True):
        emit.builder.store(emit.algebra.decide(key).value, emit.entries(at, line), align=1)


@_operation(_twin_options)
def options(emit: _Emitter, at: Emitted, lines: list[Emitted], counters: Emitted) -> list[Vector]:
    """The keys of the entries that a move reaches. If it takes lane cells, they mean nothing until confined."""
    return [emit.algebra.option(emit.load(emit.entries(at, line)), counters) for line in lines]


@_operation(_twin_confine)
def confine(emit: _Emitter, keys: list[Vector], holding: Emitted, legal: Emitted, shift: Emitted) -> list[Vector]:
    """Line the options up with their positions, and keep the lanes that are set at offset `legal` of `holding`."""
    lanes = emit.load(emit.keys(holding, legal))
    return [emit.algebra.shift(key, shift) & lanes for key in keys]


@_operation(_twin_merge)
def merge(emit: _Emitter, first: list[Vector], second: list[Vector]) -> list[Vector]:
    """The keys of two sets of options together."""
    return [emit.algebra.merge(*pair) for pair in zip(first, second, strict=True)]


@_operation(_twin_single_options)
def single_options(emit: _Emitter, keys: list[Vector]) -> list[Vector]:
    """The keys reached by taking any one lane cell, from lines with these keys."""
    algebra, results = emit.algebra, []
    for key in keys:
        offered = algebra.offer(key)
        found = offered.like(0)
        for cell in range(algebra.lane_cells):
            found = algebra.merge(found, algebra.add_cell(offered, cell))
        results.append(found)
    return results


@_operation(_twin_trade)
def trade(emit: _Emitter, own: list[Vector], other: list[Vector], holding: Emitted, traded: Emitted) -> list[Vector]:
    """The keys `own`, with those of `other` in the lanes that are set at offset `traded` of `holding`."""
    lanes = emit.load(emit.keys(holding, traded))
    return [mine ^ ((mine ^ theirs) & lanes) for mine, theirs in zip(own, other, strict=True)]


@_operation(_twin_differ, types.boolean)
def differ(emit: _Emitter, first: list[Vector], second: list[Vector]) -> Emitted:
    """Whether any key differs."""
    changes = first[0].like(0)
    for one, other in zip(first, second, strict=True):
        changes |= one ^ other
    return changes.any()


def _exchanger(words: int) -> Callable[..., Emitted]:
    """An exchange of runs of so many words, or if that is 0, of runs of `bits` bits. images.py draws one."""

    def exchange(emit: _Emitter, lines: list[Vector], bits: Emitted, even_runs: Emitted) -> list[Vector]:
        """Exchange between lines 0 and 1, and 2 and 3. They return as 0, 2, 1, 3, ready for the other pairing."""
        lows, highs = [], []
        for a, b in (lines[:2], lines[2:]):
            if words:
                lows.append(a.shuffle(((word ^ words) + 8 if word & words else word for word in range(8)), b))
                highs.append(a.shuffle((word + 8 if word & words else word ^ words for word in range(8)), b))
            else:
                change = ((a >> bits) ^ b) & even_runs  # a delta swap
                lows.append(a ^ (change << bits))
                highs.append(b ^ change)
        return lows + highs

    def twin(trial: Trial) -> list[Line]:
        return _twin_exchange(trial, 64 * words or trial.random.choice((0, 1, 2, 4, 8, 16, 32)))

    return _operation(twin)(exchange)


exchange_bits, exchange_1, exchange_2, exchange_4 = map(_exchanger, (0, 1, 2, 4))


def _emit_alignment(context: Emitted, builder: Emitted, signature: Emitted, values: Emitted) -> None:
    """Set aside a word on the stack that must start a line. A prefetch of it keeps the optimiser from removing it."""
    word = cgutils.alloca_once(builder, _WORD)
    word.align = LINE_BYTES
    pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    builder.call(function, [builder.bitcast(word, pointer), number(0), number(3), number(1)])


# For a kernel that holds more vectors than there are registers. LLVM spills them to the stack, which it aligns only if
# some variable there asks for that. A spill that straddles two lines is several times slower.
align_stack = intrinsic(lambda typing_context: (types.none(), _emit_alignment), lambda trial: None)
