"""The table that a search's threads share, and its checkpoints."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import bulo_cgt as bc
from bulo_cgt.core.budget import Budget
from bulo_cgt.core.compiled import shared_table
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.shared_table import SharedTable, recall, remember
from bulo_cgt.errors import StorageError
from bulo_cgt.takeaway.checkpoints import Checkpoint
from bulo_cgt.takeaway.nimbers.oracle import Nimbers
from bulo_cgt.takeaway.search.oracle import SearchOracle

SAMPLE = Path(__file__).parents[1] / "samples" / "checkpoint-v1"
ENTRIES = np.array([[-key, key * key, 1 + 64 * key] for key in range(20)])


def contents(table):
    return sorted(np.concatenate(list(table.entries())).tolist())


def saved(folder, question="squares"):
    table = SharedTable(2, 1 << 20)
    checkpoint = Checkpoint(table, folder, question)
    table.add(ENTRIES)
    checkpoint.save()
    return checkpoint.path


def resumed(folder, question="squares"):
    table = SharedTable(2, 1 << 20)
    Checkpoint(table, folder, question)
    return contents(table)


@kernel(_nrt=False)
def hammer(buckets, seed):
    found = wrong = 0
    for step in range(2_000_000):
        written, read = (step * seed) % 7, step % 7
        remember(buckets, (written, -written), written + 1 << 6)
        value = recall(buckets, (read, -read))
        found += value != 0
        wrong += value != 0 and value != read + 1 << 6
        wrong += recall(buckets, (read, -((read + seed) % 7))) != 0  # halves of two keys
    return found, wrong


def test_threads_that_fight_over_one_bucket_read_only_whole_entries():
    table = SharedTable(2, 0)
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda seed: hammer(table.buckets, seed), [1, 2, 3, 5]))
    assert sum(found for found, _ in counts) > 0
    assert [wrong for _, wrong in counts] == [0] * 4


@pytest.mark.parametrize("words", [1, 2, 3, 5])
def test_a_table_grows_within_its_bound_and_keeps_its_entries(words):
    table = SharedTable(words, 1 << 22)
    entries = np.random.default_rng(words).integers(1, 1 << 62, (table.capacity, words + 1))
    table.add(entries)
    before, size = contents(table), table.capacity
    table.grow()
    assert table.capacity > size
    assert contents(table) == before
    table.reserve(1 << 40)
    assert 1 << 21 < table.buckets.nbytes < 1 << 22


def test_a_table_grows_on_threads(monkeypatch):
    monkeypatch.setattr(shared_table, "_BUCKETS_A_STEP", 16)
    table = SharedTable(2, 1 << 22)
    table.add(np.random.default_rng(0).integers(1, 1 << 62, (table.capacity, 3)))
    before, size = contents(table), table.capacity
    table.grow(threads=3)
    assert (table.capacity, contents(table)) == (4 * size, before)


def test_a_full_bucket_forgets_its_cheapest_entry():
    table = SharedTable(2, 0)
    table.add(np.array([[1, 1, 9], [2, 2, 3], [3, 3, 5], [1, 1, 8]]))
    assert contents(table) == [[1, 1, 8], [3, 3, 5]]


def test_a_checkpoint_answers_its_own_question_only_and_leaves_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    path = saved(tmp_path)
    path.with_name(f"{path.name}.{'0' * 32}.draft").write_text("left by a kill")
    assert resumed(tmp_path) == sorted(ENTRIES.tolist())
    assert resumed(tmp_path, "cubes") == []
    assert sorted(tmp_path.iterdir()) == [tmp_path / "notes.txt", path]


def test_every_damaged_checkpoint_is_refused_and_kept(tmp_path):
    path = saved(tmp_path)
    whole = path.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(0, len(whole), 7)]
    for damaged in [*flipped, b"", whole[:-24], whole + b"x", saved(tmp_path, "cubes").read_bytes()]:
        path.write_bytes(damaged)
        with pytest.raises(StorageError, match="is damaged"):
            resumed(tmp_path)
        assert path.read_bytes() == damaged


KILLED = """
import os, signal, sys
from bulo_cgt.core.budget import Budget
from bulo_cgt.takeaway import checkpoints
from bulo_cgt.takeaway.nimbers import search
from bulo_cgt.takeaway.search import driver
from test_checkpoints import SEARCHES

checkpoints._SECONDS_BETWEEN_SAVES = checkpoints._WORK_PER_SAVE = 0
driver._MASKS_A_STEP, search._WORK_A_RUN = 1 << 25, 1 << 17
sync, saves = os.fsync, iter(range(10))
os.fsync = lambda file: sync(file) if next(saves, None) is not None else os.kill(os.getpid(), signal.SIGKILL)
oracle, position, kind, _ = SEARCHES[sys.argv[1]]
oracle(position, kind, Budget(threads=1), sys.argv[2]).lookup(position)
"""
SEARCHES = {
    "general": (SearchOracle, bc.bulo(4, 6).start, "outcome", bc.Outcome.P),
    "nimbers": (Nimbers, bc.cram(5, 7).start, "grundy", 1),  # igs's table
}


@pytest.mark.parametrize("name", SEARCHES)
def test_a_search_that_is_killed_in_mid_save_resumes_from_the_save_before(name, tmp_path):
    oracle, position, kind, value = SEARCHES[name]
    fresh = oracle(position, kind, Budget(threads=1))
    assert fresh.lookup(position) == value
    killed = subprocess.run([sys.executable, "-c", KILLED, name, tmp_path], cwd=Path(__file__).parent, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".checkpoint", ".draft"]
    resumed = oracle(position, kind, Budget(threads=1), tmp_path)
    assert resumed.lookup(position) == value
    assert 0 < resumed.nodes < 0.9 * fresh.nodes
    assert [path.suffix for path in tmp_path.iterdir()] == [".checkpoint"]


def test_a_file_is_no_store(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(StorageError, match="Name a folder"):
        resumed(tmp_path / "file")


def test_a_checkpoint_of_version_1_opens(tmp_path):
    assert resumed(shutil.copytree(SAMPLE, tmp_path / "store")) == sorted(ENTRIES.tolist())
