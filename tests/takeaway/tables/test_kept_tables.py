"""The tables that evaluate and prove keep in a store, and two solves of one table where there are no locks."""

import errno
import os
import random
from unittest import mock

import pytest

import bulo_cgt as bc
from bulo_cgt.core.files import remove_dead_drafts
from bulo_cgt.errors import OutOfBudget
from bulo_cgt.takeaway.methods import table as table_method
from bulo_cgt.takeaway.methods.nimbers.method import RegionSolver
from bulo_cgt.takeaway.methods.search.method import Search
from bulo_cgt.takeaway.shared import table_choice
from bulo_cgt.takeaway.tables.blocks import Block

GAMES = [bc.bulo(3, 4), bc.eatcake(3, 3), bc.domineering(3, 4), bc.bonus_nim(3, 4)]


def forbid_solving(monkeypatch):
    monkeypatch.setattr(Block, "solve", mock.Mock(side_effect=AssertionError("solved again")))


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_evaluate_and_prove_agree_with_and_without_a_store(game, tmp_path):
    chance, table = random.Random(0), bc.solve(game)
    for position in [game.start, *map(game.position, [0, 1, 3, *(chance.getrandbits(game.cells) for _ in range(4))])]:
        assert bc.evaluate(position, store=tmp_path) == table[position]
        assert str(bc.prove(position, method="table", store=tmp_path)) == str(bc.prove(position, method="table"))
    assert list(tmp_path.glob("table-*.zarr"))


def test_prove_reads_back_a_folded_table(tmp_path, monkeypatch):
    start = bc.cram(4, 7, misere=True).start
    outcome = bc.prove(start, method="table", store=tmp_path).outcome  # which checks the certificate
    assert bc.open_table(next(tmp_path.iterdir())).entries.symmetries
    forbid_solving(monkeypatch)
    assert bc.evaluate(start, store=tmp_path) is outcome


def test_the_table_that_a_race_falls_back_on_is_kept_and_resumed(tmp_path, monkeypatch):
    start = bc.bulo(4, 5).start
    expected = bc.evaluate(start, "remoteness")
    monkeypatch.setattr(table_choice, "table_seconds", lambda *given: 100)
    with monkeypatch.context() as patch:
        patch.setattr(Block, "solve", mock.Mock(side_effect=OutOfBudget("time is up")))
        with pytest.raises(OutOfBudget, match="the work so far is kept"):
            bc.evaluate(start, "remoteness", store=tmp_path)
        with pytest.raises(OutOfBudget, match=r"time is up.$"):
            bc.evaluate(start, "remoteness")
    monkeypatch.setattr(Search, "objection", lambda self: None)
    monkeypatch.setattr(Search, "run", mock.Mock(side_effect=AssertionError("raced again")))
    assert bc.evaluate(start, "remoteness", store=tmp_path) == expected
    forbid_solving(monkeypatch)
    assert bc.evaluate(start, "remoteness", store=tmp_path) == expected


def test_the_table_that_the_nimber_search_gives_way_to_is_kept(tmp_path, monkeypatch):
    start = bc.bulo(4, 4, misere=False).position((1 << 15) - 1)
    expected = bc.evaluate(start, "grundy")
    monkeypatch.setattr("bulo_cgt.takeaway.methods.nimbers.method.QUICK_SECONDS", 0)
    monkeypatch.setattr(table_method.TableMethod, "objection", lambda self: "it would answer first")
    assert bc.evaluate(start, "grundy", store=tmp_path) == expected
    forbid_solving(monkeypatch)
    monkeypatch.setattr(RegionSolver, "started_search", mock.Mock(side_effect=AssertionError("searched again")))
    assert bc.evaluate(start, "grundy", store=tmp_path) == expected


@pytest.mark.parametrize("verb", [bc.evaluate, lambda position, store: bc.prove(position, store=store).outcome])
def test_a_table_that_cannot_be_kept_costs_no_answer(verb, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", mock.Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with pytest.warns(RuntimeWarning, match="not kept.*No space left"):
        assert verb(bc.bulo().start, store=tmp_path) is bc.Outcome.P


@pytest.mark.parametrize("moment", range(3))
def test_without_locks_a_whole_solve_may_run_in_the_middle_of_another(moment, tmp_path, monkeypatch):
    game, steps = bc.bulo(3, 4), iter(range(100))
    monkeypatch.setattr("fcntl.flock", mock.Mock(side_effect=OSError(errno.ENOSYS, "no locks")))
    monkeypatch.setattr("bulo_cgt.storage.store.sync_folder", lambda folder: None)
    monkeypatch.setattr(os, "fsync", lambda file: next(steps) == moment and bc.solve(game, store=tmp_path))
    assert bc.solve(game, store=tmp_path)[game.start] is bc.evaluate(game.start)
    assert next(steps) > moment + 1
    assert bc.verify(tmp_path, full=True).checked == 1 << 12


@pytest.mark.parametrize("locked", [True, False])
def test_a_draft_that_no_lock_covers_is_removed_only_when_it_is_old(locked, tmp_path):
    old, fresh = (tmp_path / f"{digit * 32}@elsewhere.draft" for digit in "01")
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    remove_dead_drafts(tmp_path, "", locked=locked)
    assert list(tmp_path.iterdir()) == [fresh]
