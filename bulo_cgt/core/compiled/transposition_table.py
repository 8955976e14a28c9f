"""The transposition table: a bounded hash table that threads share. It may forget an entry, and never confuses two.

A key is a tuple of int64, of one length throughout a table. Whole keys are stored, since a hash is not a key. A value
is an int64 other than 0, which marks an empty entry. Its low `EFFORT_BITS` bits say what it cost to find, and a full
bucket forgets its cheapest entry. A bucket is one cache line, or two for longer keys. For keys of two words it is:

    word   0      1     2     3       4     5     6       7
           lock | key   key   value | key   key   value | unused

Entries fill a bucket from its start. The lock is a sequence lock (see memory.py), so no thread ever waits for another,
or reads half of another's entry.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bulo_cgt.core.compiled import memory
from bulo_cgt.core.compiled.bits import HASH_BITS, hash_of
from bulo_cgt.core.compiled.jit import kernel
from bulo_cgt.core.compiled.memory import EVEN, Words, cache_lines, publish, try_lock, unchanged, version_of
from bulo_cgt.core.resources import in_order

Key = tuple[int, ...] | Words

EFFORT_BITS = 6
EFFORT_MASK = (1 << EFFORT_BITS) - 1
_FIRST_BUCKETS = 1 << 10
_GROWTH = 4
_BUCKETS_A_STEP = 1 << 16
_LOOKAHEAD = 8  # in a run of keys, how far ahead to prefetch


@kernel(inline="always")
def _bucket_words(key: Key) -> int:
    return 8 if len(key) <= 2 else 16


@kernel(inline="always")
def _entries_a_bucket(key: Key) -> int:
    return (_bucket_words(key) - 1) // (len(key) + 1)


@kernel(inline="always")
def _bucket_of(buckets: Words, key: Key) -> int:
    """The hash is scaled to the table, which may so have any size, and keeps its order when it grows."""
    return (hash_of(key) * len(buckets)) >> HASH_BITS


@kernel(inline="always")
def _holds(bucket: Words, at: int, key: Key) -> bool:
    difference = 0
    for i in range(len(key)):
        difference |= bucket[at + i] ^ key[i]
    return difference == 0


@kernel(_nrt=False, forceinline=True)
def prefetch(buckets: Words, key: Key) -> None:
    """Start fetching the key's bucket from memory."""
    address = buckets.ctypes.data + 8 * _bucket_words(key) * _bucket_of(buckets, key)
    for line in range(0, 8 * _bucket_words(key), 64):
        memory.prefetch(address + line)


@kernel(_nrt=False, forceinline=True)
def probe(buckets: Words, key: Key) -> int:
    """The key's value, or 0."""
    bucket = buckets[_bucket_of(buckets, key)]
    version = version_of(bucket, EVEN)
    value = 0
    for entry in range(_entries_a_bucket(key)):
        at = 1 + entry * (len(key) + 1)
        value |= bucket[at + len(key)] * _holds(bucket, at, key)  # a branch here would often be mispredicted
    return value if unchanged(bucket, version) else 0


@kernel(_nrt=False)
def store(buckets: Words, key: Key, value: int) -> None:
    """Replace the key's value. To add to what is known, `probe` first: a race then only loses a true fact."""
    bucket = buckets[_bucket_of(buckets, key)]
    version = version_of(bucket, EVEN)
    if not try_lock(bucket, version):
        return
    chosen = 1
    least_effort = EFFORT_MASK + 1
    for entry in range(_entries_a_bucket(key)):
        at = 1 + entry * (len(key) + 1)
        old = bucket[at + len(key)]
        if old == 0 or _holds(bucket, at, key):
            chosen = at
            break
        if (old & EFFORT_MASK) < least_effort:
            chosen = at
            least_effort = old & EFFORT_MASK
    for i in range(len(key)):
        bucket[chosen + i] = key[i]
    bucket[chosen + len(key)] = value
    publish(bucket, version + 2)


@kernel(_nrt=False)
def _store_all(buckets: Words, slots: Words) -> None:
    """`slots` is indexed as `TranspositionTable.slots` gives them."""
    for i in range(len(slots)):
        prefetch(buckets, slots[min(i + _LOOKAHEAD, len(slots) - 1), 0, :-1])
        for entry in slots[i]:
            if entry[-1] != 0:
                store(buckets, entry[:-1], entry[-1])


@kernel(_nrt=False)
def _locate_all(buckets: Words, keys: Words, slots: Words) -> None:
    for i in range(len(keys)):
        prefetch(buckets, keys[min(i + _LOOKAHEAD, len(keys) - 1)])
        key = keys[i]
        number = _bucket_of(buckets, key)
        for entry in range(_entries_a_bucket(key)):
            at = 1 + entry * (len(key) + 1)
            if buckets[number, at + len(key)] != 0 and _holds(buckets[number], at, key):
                slots[i] = number * _entries_a_bucket(key) + entry


class TranspositionTable:
    """Kernels take `buckets`. It starts small and stays within `most_bytes`, also while it grows.

    Call the methods only while no kernel uses the table.
    """

    def __init__(self, key_words: int, most_bytes: int) -> None:
        if not 1 <= key_words <= 14:
            raise ValueError(f"a key has 1 to 14 words, not {key_words}")
        self.key_words, self.most_bytes = key_words, most_bytes
        self._width = 8 if key_words <= 2 else 16
        self._slots = (self._width - 1) // (key_words + 1)
        size = self._most_buckets  # which the last step of growth then nearly meets
        while size >= 2 * _FIRST_BUCKETS:
            size //= _GROWTH
        self.buckets = self._allocate(size)

    @property
    def capacity(self) -> int:
        return len(self.buckets) * self._slots

    def grow(self, threads: int = 1) -> None:
        """Call between runs of the kernels. If the table is half full and may grow, `buckets` is replaced."""
        sample = self._slots_of(self.buckets[:_FIRST_BUCKETS])[..., -1]
        if 2 * np.count_nonzero(sample) > sample.size:
            self.reserve(2 * self.capacity, threads)

    def reserve(self, entries: int, threads: int = 1) -> None:
        """Make room for so many entries, or as many as fit."""
        size = len(self.buckets)
        while size * self._slots < entries and _GROWTH * size <= self._most_buckets:
            size *= _GROWTH
        if size > len(self.buckets):
            grown = self._allocate(size)
            batches = self.slots()  # the hash keeps its order, so they meet only at their ends
            list(in_order(partial(_store_all, grown), batches, min(threads, len(batches))))
            self.buckets = grown

    def slots(self) -> list[Words]:
        """Views of the whole table, in batches. Each is indexed by bucket, slot and word. An empty slot has value 0."""
        return [self._slots_of(self.buckets[start : start + _BUCKETS_A_STEP]) for start in self._starts]

    def entries(self, skipped: NDArray[np.bool_] | None = None) -> Iterator[Words]:
        """All entries, in batches of rows: the key's words, then the value. `skipped` has a flag for each slot."""
        return (self._batch(start, skipped) for start in self._starts)

    def locate(self, keys: Words) -> Words:
        """The slot of each row of key words, which is below `capacity`; or -1 where the table lacks that key."""
        slots = np.full(len(keys), -1, np.int64)
        _locate_all(self.buckets, np.array(keys, np.int64, order="C"), slots)
        return slots

    def values(self, slots: Words) -> Words:
        return np.asarray(self._slots_of(self.buckets)[slots // self._slots, slots % self._slots, -1])

    def add(self, entries: Words) -> None:
        """Store rows such as `entries` gives."""
        _store_all(self.buckets, np.array(entries, np.int64)[:, np.newaxis])

    @property
    def _most_buckets(self) -> int:
        return max(1, min(self.most_bytes * _GROWTH // (_GROWTH + 1) // (8 * self._width), 1 << 31))

    @property
    def _starts(self) -> range:
        return range(0, len(self.buckets), _BUCKETS_A_STEP)

    def _batch(self, start: int, skipped: NDArray[np.bool_] | None = None) -> Words:
        slots = self._slots_of(self.buckets[start : start + _BUCKETS_A_STEP])
        wanted = slots[..., -1] != 0
        if skipped is not None:
            wanted &= ~skipped.reshape(-1, self._slots)[start : start + _BUCKETS_A_STEP]
        return np.asarray(slots[wanted])

    def _allocate(self, count: int) -> Words:
        return cache_lines(count * self._width // 8).reshape(count, self._width)

    def _slots_of(self, buckets: Words) -> Words:
        return buckets[:, 1 : 1 + self._slots * (self.key_words + 1)].reshape(len(buckets), self._slots, -1)
