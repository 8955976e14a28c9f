import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest

import bulo_cgt as bc
from bulo_cgt.core import resources
from bulo_cgt.core.budget import Budget
from bulo_cgt.errors import OutOfBudget, TooLargeError

MIB = 1 << 20


@pytest.fixture
def container(tmp_path, monkeypatch):
    def lay(membership, files):
        for name, text in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(text))

    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "CGROUP_MEMBERSHIP", tmp_path / "membership")
    return lay


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 100 * MIB, "memory.current": 40 * MIB}),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 60 * MIB}),
        ("0::/", {"memory.max": 100 * MIB, "memory.current": 90 * MIB, "memory.stat": f"inactive_file {50 * MIB}"}),
        ("0::/", {"memory.max": "max", "memory.high": 100 * MIB, "memory.current": 40 * MIB}),
        ("4:memory:/job\n0::/", {"memory/job/memory.limit_in_bytes": 60 * MIB}),
        ("4:memory:/on/the/host", {"memory/memory.limit_in_bytes": 60 * MIB}),
    ],
)
def test_a_containers_memory_limit_is_respected(container, membership, files):
    container(membership, files)
    with pytest.raises(MemoryError, match=r"needs .* of memory, and 60 MiB is available"):
        bc.solve(bc.bulo(6, 6))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize("limit", ["-v", "-d"])
def test_a_shells_memory_limit_is_respected(limit):
    program = "from bulo_cgt.core.resources import *; bytes(size := available_memory()); print(size >> 20)"
    command = ["sh", "-c", f'ulimit {limit} 2000000; OPENBLAS_NUM_THREADS=1 "$0" -c "$1"', sys.executable, program]
    assert 0 < int(subprocess.run(command, capture_output=True, check=True).stdout) < 1700


def test_a_failed_allocation_is_our_error():
    with pytest.raises(TooLargeError, match=r"memory ran out.*memory="):
        resources.guarded(np.empty)(1 << 60, np.uint8)


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError, OutOfBudget])
def test_a_call_that_is_cut_short_frees_its_arrays(error):
    arrays = []

    @resources.guarded
    def verb():
        table = np.zeros(8)
        arrays.append(weakref.ref(table))

        def step():
            raise error(str(table))

        try:
            step()
        except error:
            raise error("again") from None

    with pytest.raises(error) as kept:  # as a notebook keeps it
        verb()
    assert kept.tb is not None
    assert arrays[0]() is None


def bytes_left_to_the_collector(call):
    """Of the arrays that only a cycle of references keeps. Python may not look for such cycles for a long time."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        call()
        gc.collect()
        return sum(item.nbytes for item in gc.get_referents(*gc.garbage) if isinstance(item, np.ndarray))
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


@pytest.mark.parametrize(
    ("game", "kind", "method", "memory"),
    [
        (bc.domineering(9, 9), "outcome", "search", "64MiB"),
        (bc.domineering(7, 12), "outcome", "cuts", "4MiB"),
        (bc.cram(7, 9), "grundy", "nimbers", "64MiB"),
    ],
    ids=["search", "cuts", "nimbers"],
)
def test_a_method_that_fails_frees_its_tables_at_once(game, kind, method, memory):
    def call():
        with pytest.raises(OutOfBudget):
            bc.prove(game.start, kind, method=method, memory=memory, seconds=0.3)

    call()  # compiling leaves cycles of its own
    assert bytes_left_to_the_collector(call) < MIB // 16


def test_a_containers_share_of_cores_is_respected(container):
    container("0::/", {"cpu.max": "50000 100000"})
    assert resources.thread_count(None) == 1


def test_a_default_count_of_threads_holds_within_its_block():
    usual = resources.thread_count(None)
    with resources.default_threads(usual + 1):
        assert (Budget().threads, Budget(threads=1).threads) == (usual + 1, 1)
    assert Budget().threads == usual


def test_sizes_as_text():
    sizes = [resources.parse_bytes("memory", size) for size in ("2GB", "1.5 gib", "512M", "77", 2e9)]
    assert sizes == [2 * 10**9, 3 << 29, 512 * 10**6, 77, 2 * 10**9]
    for bad in ("lots", "0GB", "-1GB", 0):
        with pytest.raises(bc.BuloError, match="memory must be"):
            resources.parse_bytes("memory", bad)
