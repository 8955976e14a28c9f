"""The table solver in memory, against its naive twin and against independent counts."""

import itertools
import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from engine_problems import FLAVOURS, at_random, miniature_parts, natural, on_grid, problems, solved
from hypothesis import given, settings
from naive_tables import naive_table, recomputed

from bulo_cgt.core.kinds import KINDS, Kind
from bulo_cgt.takeaway.tables import algebras
from bulo_cgt.takeaway.tables.entries import Planes
from bulo_cgt.takeaway.tables.images import EXCHANGE_BYTES, copy_image, routes_for
from bulo_cgt.takeaway.tables.indexing import Geometry, address, aligned, subset_sums
from bulo_cgt.takeaway.tables.ordering import Arrangement, arrange
from bulo_cgt.takeaway.tables.plans import Plan
from bulo_cgt.takeaway.tables.problem import Problem
from bulo_cgt.takeaway.tables.solving import memory_needed, planned_memory, solve_in_memory, solve_plan
from bulo_cgt.takeaway.tables.tallies import histogram, histogram_by_counters

every_flavour = pytest.mark.parametrize("flavour", FLAVOURS.values(), ids=FLAVOURS)


def assert_right(entries):
    table = natural(entries)
    assert np.array_equal(table, recomputed(entries.problem, table))


@pytest.fixture
def miniature():
    with miniature_parts():
        yield


@settings(max_examples=300, deadline=None)
@given(problems())
@pytest.mark.twins
def test_small_tables_equal_the_naive_twin(problem):
    entries = solved(problem)
    assert entries.data.nbytes == problem.table_bytes
    assert np.array_equal(natural(entries), naive_table(problem))
    if problem.packed:
        assert np.unpackbits(entries.data).sum() == natural(entries).sum(), "unused entries are zero"


@pytest.mark.parametrize("kind", KINDS)
def test_every_game_of_up_to_three_cells(kind):
    for cells, misere in itertools.product(range(4), (False, True)):
        for chosen in range(0, 1 << (1 << cells), 2):
            masks = tuple(mask for mask in range(1 << cells) if chosen >> mask & 1)
            problem = Problem(cells, kind, masks, misere, bonus=2 * (kind == "margin"))
            assert np.array_equal(natural(solved(problem, threads=1)), naive_table(problem))


@every_flavour
def test_recomputing_accepts_the_naive_table_and_no_other(flavour):
    problem = at_random(random.Random(1), 8, 12, **flavour)
    table = naive_table(problem)
    assert np.array_equal(table, recomputed(problem, table))
    table[0, 77] ^= 1
    assert not np.array_equal(table, recomputed(problem, table))


@every_flavour
@pytest.mark.parametrize("moves", [0, 5, 40])
def test_random_games_across_every_level(flavour, moves, miniature):
    for threads in (1, 3):
        problem = at_random(random.Random(moves + threads), 16, moves, **flavour)
        assert_right(solved(problem, threads, symmetric=threads == 1))


@every_flavour
@pytest.mark.parametrize("period", [2, 3, 4, 6])
def test_games_with_a_random_symmetry(flavour, period, miniature):
    chance = random.Random(period)
    cells = chance.sample(range(18), 18)
    symmetry = list(range(18))
    for start in range(0, 18 - period + 1, period):
        cycle = cells[start : start + period]
        for cell, image in zip(cycle, cycle[1:] + cycle[:1], strict=True):
            symmetry[cell] = image
    problem = at_random(chance, 18, 24 // period, symmetry=symmetry, **flavour)
    assert arrange(problem).symmetries
    assert_right(solved(problem, threads=1 + period % 3))


@every_flavour
@pytest.mark.parametrize("shape", [{}, {"wrap": True}, {"shortest": 2, "longest": 2}], ids=["bulo", "torus", "cram"])
@pytest.mark.twins
def test_symmetric_boards(flavour, shape, miniature):
    problem = on_grid(4, 4, **shape, **flavour)
    assert arrange(problem).symmetries
    assert_right(solved(problem, threads=2))


@pytest.mark.parametrize(("kind", "lanes"), [("outcome", 9), ("grundy", 6)])
@pytest.mark.parametrize("line_cells", [0, 1, 2, 5, 10])
def test_an_image_under_any_permutation_of_the_cells(kind, lanes, line_cells):
    cells, chance = lanes + line_cells, np.random.default_rng(line_cells)
    geometry = Geometry.of(Problem(cells, kind, ()), cells)
    symmetries = (tuple(range(cells)), *(tuple(chance.permutation(cells).tolist()) for _ in range(6)))
    kept, image, buffer = aligned(geometry.part_bytes), aligned(geometry.part_bytes), aligned(EXCHANGE_BYTES)
    kept[:] = chance.integers(256, size=len(kept))
    for number, symmetry in enumerate(symmetries):
        copy_image(routes_for(geometry, symmetries), number, address(kept), address(image), address(buffer))
        before, after = (np.unpackbits(each, bitorder="little") if lanes == 9 else each for each in (kept, image))
        assert np.array_equal(after, before[subset_sums([1 << bit for bit in symmetry])])


def test_an_opening_rule_need_not_be_symmetric(miniature):
    problem = on_grid(3, 5, kind="margin", bonus=4, opening_masks=(0b11, 0b100))
    assert arrange(problem).symmetries
    assert np.array_equal(natural(solved(problem, threads=2)), naive_table(problem))


@every_flavour
def test_full_size_tiles_and_tasks(flavour):
    cells = 22 if flavour["kind"] == "outcome" else 19
    problem = at_random(random.Random(cells), cells, 30, **flavour)
    assert Plan(problem, arrange(problem)).slots > 1
    assert_right(solved(problem, threads=2))


@every_flavour
def test_folding_changes_no_entry_of_a_large_table(flavour):
    problem = on_grid(*((4, 7) if flavour["kind"] == "outcome" else (4, 6)), **flavour)
    folded = solved(problem)
    assert folded.data.nbytes == arrange(problem).table_bytes(problem) < problem.table_bytes / 2
    plain = solve_plan(Plan(problem, Arrangement(folded.order)), 2, lambda fraction: None)
    assert np.array_equal(folded.unfolded().data, plain.data)


@pytest.mark.parametrize("flavour", ["grundy", "misere grundy"])
def test_wide_grundy_keys_beside_narrow_ones(flavour, monkeypatch, miniature):
    within = algebras.Grundy.within
    monkeypatch.setattr(algebras.Grundy, "within", lambda rule, counters: within(rule, counters + 19))
    assert_right(solved(on_grid(4, 4, **FLAVOURS[flavour])))


class Longest(algebras.Algebra):
    """The most moves that can still be made."""

    def option(self, entries, counters):
        return entries + 1

    def merge(self, first, second):
        return first.maximum(second)

    def decide(self, keys):
        return keys

    def plain_option(self, entry, counters):
        return (entry + 1) % 256

    def plain_merge(self, first, second):
        return max(first, second)

    def plain_decide(self, key):
        return key


def test_a_new_kind_needs_three_operations(monkeypatch, miniature):
    monkeypatch.setitem(KINDS, "longest", Kind("longest", "length of the longest game"))
    monkeypatch.setitem(algebras.ALGEBRAS, "longest", Longest)
    problem = on_grid(3, 4, kind="longest", shortest=2, opening_masks=(0b1111,))
    longest = []
    for position in range(1 << 12):
        masks = problem.opening_masks if position == 4095 else problem.masks
        longest.append(max((1 + longest[position ^ mask] for mask in masks if position & mask == mask), default=0))
    assert arrange(problem).symmetries
    assert natural(solved(problem))[0].tolist() == longest


def test_a_nim_heap_with_131071_moves():
    problem = Problem(17, "grundy", tuple(range(1, 1 << 17)))
    assert np.array_equal(natural(solved(problem, threads=2))[0], np.bitwise_count(np.arange(1 << 17)))


# From benchmarks/baselines/sliced.c, which shares no code with the library.
@pytest.mark.parametrize(
    ("rows", "columns", "lost"),
    [
        (4, 4, 8568),
        (4, 6, 1637494),
        (5, 5, 3177421),
        (5, 6, 90559716),
        pytest.param(6, 6, 5166659293, marks=pytest.mark.slow),
    ],
)
def test_misere_bulo_counts(rows, columns, lost):
    entries = solved(on_grid(rows, columns, kind="outcome", misere=True))
    assert histogram(entries) == {0: 2 ** (rows * columns) - lost, 1: lost}
    assert histogram_by_counters(entries)[1].sum() == lost


def assert_counted(entries):
    table = natural(entries).astype(np.int64)
    if entries.problem.packed:
        table = np.array([table[0] | table[-1] << 1 if len(table) == 2 else table[0]])
    counters = np.bitwise_count(np.arange(table.shape[1]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "bulo_cgt.takeaway.tables.entries.SEGMENT_BYTES", 328
        )  # pieces that start anywhere in a run of words
        for plane, codes in enumerate(table):
            assert histogram(entries, plane) == dict(zip(*np.unique(codes, return_counts=True), strict=True))
            length = entries.problem.cells + 1
            expected = {code: np.bincount(counters[codes == code], minlength=length) for code in set(codes.tolist())}
            np.testing.assert_equal(histogram_by_counters(entries, plane), expected)


@settings(max_examples=80, deadline=None)
@given(problems(most=14))
def test_histograms_count_the_entries(problem):
    assert_counted(solved(problem, 1))


@every_flavour
def test_a_folded_table_counts_and_unfolds_every_position(flavour, miniature):
    entries = solved(on_grid(4, 4, **flavour))
    assert entries.symmetries
    assert_counted(entries)
    assert np.array_equal(natural(entries.unfolded()), natural(entries))


@pytest.mark.parametrize(("rows", "columns", "share"), [(6, 6, 7), (3, 13, 3.8), (2, 19, 3.8), (7, 7, 7.8)])
def test_large_boards_keep_little_more_than_one_position_of_each_class(rows, columns, share):
    problem = on_grid(rows, columns, kind="outcome")
    for stored in (False, True):
        assert arrange(problem, stored=stored).table_bytes(problem) < problem.table_bytes / share


@pytest.mark.parametrize("cells", [0, 1, 8, 9, 36, 62])
def test_indices_permute_the_bits_of_bitboards(cells):
    chance = random.Random(cells)
    order = chance.sample(range(cells), cells)
    entries = Planes(Problem(cells, "outcome", ()), order, None)
    bitboards = [chance.getrandbits(cells) for _ in range(50)]
    indices = entries.to_indices(np.array(bitboards, dtype=np.uint64))
    assert indices.tolist() == [sum((b >> cell & 1) << bit for bit, cell in enumerate(order)) for b in bitboards]
    assert entries.to_bitboards(indices).tolist() == bitboards


@pytest.mark.parametrize(
    "problem",
    [
        on_grid(2, 2, kind="outcome"),
        on_grid(4, 7, kind="outcome"),
        on_grid(5, 5, kind="grundy"),
        on_grid(4, 6, kind="remoteness", partizan=True),
        replace(on_grid(4, 4, kind="margin"), masks=tuple(range(1, 1 << 16))),
    ],
)
def test_memory_needed_is_a_bound(problem):
    solved(problem).unfolded()  # compiling is not counted
    bounds = planned_memory(Plan(problem, arrange(problem)), 2), memory_needed(problem, 2)
    for solve, bound in zip((solved, solve_in_memory), bounds, strict=True):
        tracemalloc.start()
        try:
            size = solve(problem, threads=2).data.nbytes
            assert size <= tracemalloc.get_traced_memory()[1] <= bound <= size + (256 << 20)
        finally:
            tracemalloc.stop()
