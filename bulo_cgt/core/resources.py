"""Memory and threads.

This module finds what this process may use within the limits of its container and its shell. It also has a pool of
threads that Ctrl-C stops promptly.
"""

import errno
import functools
import gc
import math
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import ParamSpec, TypeVar

import psutil

from bulo_cgt.core.checks import brief, whole_number
from bulo_cgt.errors import BuloError, InputError, TooLargeError, Undecided

Arguments = ParamSpec("Arguments")
Error = TypeVar("Error", bound=BaseException)
Item = TypeVar("Item")
Returned = TypeVar("Returned")

CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")
_UNITS = ("bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
_ADDRESS_RESERVE = 384 << 20  # the compiler's library and the threads' stacks take addresses too
_SMALL_WORK = 16 << 20  # bytes

_default_threads: ContextVar[int | None] = ContextVar("default_threads", default=None)
_worker = threading.local()  # in a thread of a pool, it holds the event that says the pool was interrupted


def format_bytes(size: int) -> str:
    """In the largest binary unit that fits, as in `1.5 GiB`."""
    if size >= 1024 ** len(_UNITS):
        return f"2^{math.log2(size):.0f} bytes"
    power = max(0, size.bit_length() - 1) // 10
    return f"{size / 1024**power:,.1f}".removesuffix(".0") + f" {_UNITS[power]}"


def parse_bytes(name: str, size: object) -> int:
    """A byte count, or text such as "2GB" (10^9 each) or "512 MiB" (2^20 each)."""
    if isinstance(size, float) and size.is_integer():
        size = int(size)
    if not isinstance(size, str):
        return whole_number(name, size, least=1)
    found = re.fullmatch(r"\s*(\d{1,20}(?:\.\d+)?)\s*(?:([kmgtp])(i?))?b?\s*", size.lower())
    if not found or not float(found[1]):
        raise InputError(f"{name} must be a size such as '2GB' or '512MiB', not {brief(size)}")
    number, prefix, binary = found.groups()
    power = "kmgtp".index(prefix) + 1 if prefix else 0
    base = 1024 if binary else 1000
    return int(float(number) * base**power)


def _words(path: Path) -> list[str]:
    """The words of one of the system's files. There are none if it is missing."""
    try:
        return path.read_text().split()
    except OSError:
        return []


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """This process's control group and its ancestors, under both versions of the layout."""
    yield from (CGROUP_ROOT, CGROUP_ROOT / controller)
    for entry in _words(CGROUP_MEMBERSHIP):
        # An entry reads "number:controllers:group". Under version 2 it names no controller.
        controllers, _, group = entry.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            folder = CGROUP_ROOT / controllers
            for step in group.split("/"):
                folder = folder / step
                yield folder


def _container_headroom() -> Iterator[int]:
    """The bytes left under each limit that a control group sets."""
    for folder in _cgroup_folders("memory"):
        for limit_file, usage_file, prefix in (
            ("memory.max", "memory.current", ""),
            ("memory.high", "memory.current", ""),  # above this the kernel all but stops the process
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
        ):
            limit = _words(folder / limit_file)
            if limit and limit[0].isdigit():
                stat = _words(folder / "memory.stat")
                counters = dict(zip(stat[::2], stat[1::2], strict=False))
                # The file cache counts as used, but is given back on demand.
                cache = sum(int(counters.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
                used = int((_words(folder / usage_file) or ["0"])[0])
                yield max(0, int(limit[0]) - max(0, used - cache))


def _shell_headroom() -> Iterator[int]:
    """What `ulimit -v` and `ulimit -d` leave. Only Linux enforces them."""
    if sys.platform == "linux":
        import resource

        for kind, usage in ((resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data")):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                left = max(0, limit - getattr(psutil.Process().memory_info(), usage))
                yield max(left - _ADDRESS_RESERVE, left // 4)


def available_memory() -> int:
    """The bytes that this process can still take, under the tightest of its limits."""
    return min([int(psutil.virtual_memory().available), *_container_headroom(), *_shell_headroom()])


def require_memory(needed: int, work: str, advice: str) -> None:
    """Refuse work that would not fit. Small work skips the look-up, which costs more than it does."""
    if needed > _SMALL_WORK and needed > (available := available_memory()):
        raise TooLargeError(
            f"{work} needs {format_bytes(needed)} of memory, and {format_bytes(available)} is available. {advice}"
        )


def without_frames(error: Error) -> Error:
    """The error, fit to be kept. Its traceback and those of the errors behind it hold the failed work's arrays."""
    error.__traceback__ = error.__context__ = error.__cause__ = None
    return error


def guarded(verb: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """For every verb: a failed allocation becomes `TooLargeError`, and a call that is cut short gives its memory back.

    A notebook keeps its last traceback, and with it every array that the frames held. So these errors carry none.
    """

    @functools.wraps(verb)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            return verb(*arguments, **keywords)
        except BaseException as error:
            failed = _is_failed_allocation(error)
            if failed or isinstance(error, KeyboardInterrupt | TooLargeError | Undecided):
                without_frames(error)
                if not isinstance(error, BuloError):
                    gc.collect()
            if not failed:
                raise
        raise TooLargeError(
            f"memory ran out, with {format_bytes(available_memory())} available to this process. Give a lower "
            "memory= (--memory) or fewer threads, keep a table on disk with store= (--store), or choose a smaller game"
        )

    return call


def _is_failed_allocation(error: BaseException) -> bool:
    return not isinstance(error, BuloError) and (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, RuntimeError) and str(error) == "can't start new thread")  # no room for its stack
    )


@contextmanager
def default_threads(threads: int | None) -> Iterator[None]:
    """Within the block, a verb that is given no count of threads uses this one."""
    token = _default_threads.set(threads)
    try:
        yield
    finally:
        _default_threads.reset(token)


def thread_count(threads: int | None) -> int:
    """The given count, or every core that this process may use."""
    threads = _default_threads.get() if threads is None else threads
    if threads is not None:
        return whole_number("threads", threads, least=1, most=1024)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    counts = [cores or 1]
    # A control group allows a quota of processor time in each period, which is worth quota / period cores.
    for folder in _cgroup_folders("cpu"):
        share = _words(folder / "cpu.max") or _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
        if len(share) == 2 and share[0].isdigit():
            counts.append(math.ceil(int(share[0]) / int(share[1])))
    return min(counts)


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """A pool for the length of the block. On leaving it, work that has not begun is dropped."""
    interrupted = threading.Event()

    def start_worker() -> None:
        _worker.interrupted = interrupted

    pool = ThreadPoolExecutor(threads, thread_name_prefix="bulo", initializer=start_worker)
    try:
        yield pool
    except (KeyboardInterrupt, GeneratorExit):
        interrupted.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def is_abandoned() -> bool:
    """Whether this thread works for a pool whose caller no longer wants the results."""
    return hasattr(_worker, "interrupted") and bool(_worker.interrupted.is_set())


def in_order(work: Callable[[Item], Returned], items: Iterable[Item], threads: int) -> Iterator[Returned]:
    """`map` on threads, with only a few items queued however many there are."""
    if threads == 1:
        yield from map(work, items)
        return
    with thread_pool(threads) as pool:
        queued: deque[Future[Returned]] = deque()
        for item in items:
            queued.append(pool.submit(work, item))
            if len(queued) > 2 * threads:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
