"""The table checker finds wrong values behind good checksums, without the solver's help."""

import json
import subprocess
import sys

import numpy as np
import pytest
from engine_problems import miniature_parts
from hypothesis import given, settings
from hypothesis import strategies as st
from store_tools import forge, miniature, random_games

import bulo_cgt as bc
from bulo_cgt.cli.main import main
from bulo_cgt.errors import CertificateError, InputError, StorageError
from bulo_cgt.takeaway.checker.table_entries import first_wrong, random_positions
from bulo_cgt.takeaway.checker.table_sweep import Sweep, fold, legal_places


def forge_entry(table, bitboard, plane=0, change=1):
    entries = table.entries
    index = int(entries.to_indices(np.array([bitboard], np.uint64))[0])
    kept = int(entries.folding.places(np.array([index]))[0])
    place, change = (kept >> 3, 1 << (kept & 7)) if table.kind == "outcome" else (kept, change)
    forge(entries.store.path, plane, place, change)
    return index


@settings(max_examples=120)
@given(random_games(12, 14), st.data())
def test_both_checkers_pass_a_right_table_and_find_any_wrong_entry(tmp_path_factory, case, data):
    game, kind = case
    with miniature(chunk=256, files=2):
        table = bc.solve(game, kind, store=tmp_path_factory.mktemp("table"))
    entries, full = table.entries, (1 << game.cells) - 1
    sweep, every = Sweep(game, entries, block_cells=12), np.arange(full + 1, dtype=np.uint64)
    assert first_wrong(game, entries, every) is None
    assert [sweep.first_wrong(piece) for piece in sweep.blocks] == [None] * len(sweep.blocks)

    bitboard = data.draw(st.integers(0, full - 1))
    index = forge_entry(table, bitboard, data.draw(st.integers(0, game.partizan)), data.draw(st.integers(1, 255)))
    assert first_wrong(game, entries, every) == bitboard
    assert all(sweep.first_wrong(piece) is None for piece in range(index >> 12))
    assert sweep.first_wrong(index >> 12) & bitboard == bitboard  # that position, or one that leads to it


@pytest.mark.parametrize(
    ("game", "kind"),
    [
        (bc.bulo(4, 6), "outcome"),
        (bc.cram(4, 6, misere=True), "outcome"),
        (bc.domineering(4, 5), "remoteness"),
        (bc.tactex(3), "misere_grundy"),
        (bc.bonus_nim(4, 5), "margin"),
        (bc.Game(bc.Board.rectangle(3, 6), bc.runs(), opening=bc.runs(longest=1)), "outcome"),
    ],
    ids=str,
)
def test_full_and_sampled_checks(tmp_path, game, kind):
    table, positions = bc.solve(game, kind, store=tmp_path), 1 << game.cells
    full, sampled = bc.verify(tmp_path), bc.verify(tmp_path, samples=3000)
    assert (full.full, full.checked, sampled.full, sampled.checked) == (True, positions, False, 3000)
    assert "proves every value" in str(full)
    assert f"3,000 of the {positions:,} positions" in str(sampled)
    assert "A sample proves no value" in str(sampled)
    assert "passes" not in str(sampled)
    for bitboard, options in [
        (positions - 1, {"samples": 1}),
        (positions - 1, {"full": True}),
        (12345, {}),
    ]:
        forge_entry(table, bitboard)
        with pytest.raises(StorageError, match="is wrong, though its checksums hold"):
            bc.verify(tmp_path, **options)
        forge_entry(table, bitboard)


@pytest.mark.parametrize(
    ("game", "kind"),
    [
        (bc.bulo(3, 6), "outcome"),
        (bc.tactex(3), "outcome"),
        (bc.cram(3, 6, misere=True), "outcome"),
        (bc.eatcake(3, 6), "outcome"),
        (bc.domineering(3, 6), "remoteness"),
        (bc.bulo(3, 6), "grundy"),
        (bc.cram(3, 6), "misere_grundy"),
        (bc.bonus_nim(3, 6), "margin"),
        (bc.Game(bc.Board.rectangle(3, 6), bc.runs(shortest=2), bonus=-3), "margin"),
    ],
    ids=str,
)
@pytest.mark.twins
def test_a_folded_table_in_memory_passes_until_any_entry_is_changed(game, kind):
    with miniature_parts():
        table = bc.solve(game, kind)
    check, octets, random = bc.verify(table, full=True), table.entries.data.view(np.uint8), np.random.default_rng(0)
    assert table.entries.symmetries
    assert (check.checked, check.chunks, "checksum" in str(check)) == (1 << game.cells, 0, False)
    assert bc.verify(table, samples=100).checked == 100
    for place in [-1, *random.integers(octets.size, size=3)]:
        change = 128 if place < 0 else 1 << int(random.integers(8))
        octets.flat[place] ^= change
        with pytest.raises(CertificateError, match="the table is wrong: the value of"):
            bc.verify(table, full=True)
        octets.flat[place] ^= change


@pytest.mark.parametrize("bits", [32, 64])
def test_folding_gives_a_bit_to_every_grundy_value_that_an_option_can_have(bits):
    """One move takes the lowest cell. Its options have the values from 30, or 62, down."""
    sources, into = np.zeros(128, np.uint8), np.zeros(64, f"uint{bits}")
    sources[64::2] = values = (bits - 2 - np.arange(32)).clip(0)
    fold(into, sources, np.array([[0, 63, 64, 0, 0]]), legal_places(64, np.uint8), np.empty(2, np.int64))
    assert into[1::2].tolist() == [1 << int(value) for value in values]
    assert not into[::2].any()


def test_grundy_values_are_checked_with_wide_sets_as_with_narrow_ones(monkeypatch):
    monkeypatch.setattr("bulo_cgt.takeaway.checker.table_sweep._NARROW_COUNTERS", 0)
    table = bc.solve(bc.bulo(3, 6), "grundy")
    assert bc.verify(table).full
    table.entries.data[0, 123456] ^= 64  # which a shift by the value would not see
    with pytest.raises(CertificateError, match="the table is wrong"):
        bc.verify(table)


@pytest.mark.parametrize("kind", ["outcome", "grundy"])
def test_the_sweep_turns_parts_as_a_look_up_does(kind):
    with miniature_parts():
        entries = bc.solve(bc.tactex(3), kind).entries
    sweep, inner = Sweep(bc.tactex(3), entries), entries.folding.part_cells
    for turn in range(len(entries.symmetries)):
        part = int(np.flatnonzero(entries.folding.symmetry_numbers == turn)[-1])
        found = np.empty_like(sweep._read(part)[0])
        sweep._load_keys(part, 0, found)
        found = np.unpackbits(found.view(np.uint8), bitorder="little") if kind == "outcome" else found
        bitboards = entries.to_bitboards(np.arange(part << inner, part + 1 << inner, dtype=np.uint64))
        assert np.array_equal(found, entries.lookup(bitboards)[0])


def test_a_false_symmetry_is_found_though_every_kept_entry_follows_from_the_others(monkeypatch):
    game = bc.bulo(3, 6)
    lopsided = bc.Game(game.board, [*game.masks, 0b101])
    monkeypatch.setattr("bulo_cgt.takeaway.tables.ordering.SymmetryGroup", lambda *rules: game.symmetry_group)
    with miniature_parts():
        table = bc.solve(lopsided)
    sweep = Sweep(lopsided, table.entries)
    assert all(sweep.first_wrong(piece) is None for piece in sweep.blocks)
    for options in ({"full": True}, {"samples": 1}):
        with pytest.raises(CertificateError, match="no symmetry of the game"):
            bc.verify(table, **options)


def test_a_part_filed_under_the_wrong_slot_is_found():
    with miniature_parts():
        table = bc.solve(bc.bulo(3, 6))
    folding = table.entries.folding
    folding.slots[np.flatnonzero(folding.symmetry_numbers)[0]] += 1
    with pytest.raises(CertificateError, match="does not take a part to the one that stands for it"):
        bc.verify(table, full=True)


def test_a_bulquack_table_in_memory():
    table = bc.solve(bc.bulquack(columns=2, depth=2, pieces=4, kills=2))
    assert bc.verify(table, full=True).full
    table.entries[100] ^= 2
    with pytest.raises(CertificateError, match="the table is wrong"):
        bc.verify(table, full=True)


def test_a_sample_finds_a_fault_that_is_common(tmp_path):
    bc.solve(bc.bulo(4, 5), store=tmp_path)
    for place in range(1000, 131072, 3000):
        forge(tmp_path, 0, place, 255)
    with pytest.raises(StorageError, match="is wrong"):
        bc.verify(tmp_path)


def test_samples_are_distinct_and_reach_both_ends_of_the_game():
    chosen = random_positions(36, 5000, np.random.default_rng(0))
    assert len(set(chosen.tolist())) == len(chosen) == 5000
    assert set(np.bitwise_count(chosen).tolist()) == set(range(37))


@pytest.mark.parametrize("rules", [{}, {"behind": "chain"}, {"hit": "all"}, {"hit": "exact"}])
def test_bulquack(tmp_path, rules):
    bc.solve(bc.bulquack(columns=2, depth=3, pieces=4, kills=2, **rules), store=tmp_path)
    positions = bc.verify(tmp_path, full=True).positions
    assert bc.verify(tmp_path, samples=50).checked == 50
    random = np.random.default_rng(0)
    for place, change in zip(random.integers(positions, size=12).tolist(), [1, 2, 0xFFFF] * 4, strict=True):
        forge(tmp_path, 0, place, change)
        with pytest.raises(StorageError, match="is wrong"):
            bc.verify(tmp_path, full=True)
        forge(tmp_path, 0, place, change)


def test_checking_loads_none_of_the_solver(tmp_path):
    with miniature(chunk=4096, folded=True):
        bc.solve(bc.bulo(3, 6), store=tmp_path)
    script = f"""import sys, bulo_cgt as bc
assert bc.verify({str(tmp_path)!r}, full=True).full
solver = ("algebras", "blocks", "images", "kernels", "lines", "programs")
assert "bulo_cgt.takeaway.checker.table_sweep" in sys.modules
assert not {{"bulo_cgt.takeaway.tables." + name for name in solver}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_command(tmp_path, capsys):
    table = bc.solve(bc.bulo(4, 5), store=tmp_path)
    assert main(["verify", str(tmp_path)]) == 0
    assert "every position (1,048,576)" in capsys.readouterr().out
    assert main(["verify", str(tmp_path), "--samples", "100000"]) == 0
    assert "100,000 of the 1,048,576 positions" in capsys.readouterr().out
    assert main(["verify", str(tmp_path), "--full", "--json"]) == 0
    assert json.loads(capsys.readouterr().out).items() >= {"full": True, "checked": 1 << 20, "start": "N"}.items()
    forge_entry(table, 0)
    assert main(["verify", str(tmp_path)]) != 0
    assert "is wrong" in capsys.readouterr().err


@pytest.mark.parametrize("options", [{"samples": 0}, {"samples": 5, "full": True}, {"full": "no"}])
def test_bad_options(tmp_path, options):
    with pytest.raises(InputError):
        bc.verify(tmp_path, **options)


def test_a_bulquack_table_is_checked_in_full_by_default():
    check = bc.verify(bc.solve(bc.bulquack(columns=3, depth=3, pieces=6, kills=3)))
    assert check.checked == check.positions > 200_000
