"""Caches each distinct word's input to the LSTM gates, and its key in the lexicon."""

import math
import os
import sys
import threading
from collections.abc import Callable
from weakref import WeakSet

import numpy as np

from vnner import kernels
from vnner.kernels.memory import aligned_empty
from vnner.model.keys import Keys, Rows
from vnner.tagging.weights import Gates
from vnner.text.units import Offsets

_BYTES = 48 * 2**20
_BLOCK = 256  # New words are computed this many at a time, which keeps the work in the CPU cache.


class KeyTable:
    """Numbers up to `capacity` distinct keys in order of first appearance, by a hash table."""

    def __init__(self, capacity: int) -> None:
        self.keys = np.empty(capacity, np.uint64)
        self.uses = np.zeros(capacity, np.int64)
        self.size = np.zeros(1, np.int64)
        self._slots = np.full(2 ** (capacity.bit_length() + 1), -1, np.int32)

    def assign(self, keys: Keys) -> tuple[Rows, Offsets]:
        """Returns the row of each key, and the positions in `keys` of those that are new."""
        assert self.size[0] + len(keys) <= len(self.keys)
        rows, new = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        count = kernels.assign_rows(keys, self._slots, self.keys, self.uses, self.size, rows, new)
        return rows, new[:count]


class _GateTable(KeyTable):
    """Stores the gates of each key. Rows are only appended, so other threads can keep reading."""

    def __init__(self, capacity: int, shape: tuple[int, int]) -> None:
        super().__init__(capacity)
        self.gates = aligned_empty((capacity, *shape), np.int16)  # takes memory only as it fills
        self.lexicon_keys = np.empty(capacity, np.uint64)


class GateCache:
    """Keeps the most used words. It is safe to share between threads and to inherit in a fork."""

    def __init__(self, shape: tuple[int, int], max_keys_per_call: int) -> None:
        self._shape = shape
        self._limit = _BYTES // (2 * math.prod(shape))
        self._capacity = self._limit + max_keys_per_call
        self._table = _GateTable(self._capacity, shape)
        self._lock = threading.Lock()
        _caches.add(self)

    def look_up(
        self, keys: Keys, compute: Callable[[Offsets], tuple[Gates, Keys]]
    ) -> tuple[Gates, Rows, Keys]:
        """Returns a table of gates, each word's row in it, and each word's key in the lexicon.

        `compute` is given the positions in `keys` of new words, and returns their gates and keys.
        """
        with self._lock:
            if self._table.size[0] > self._limit:
                self._table = self._most_used()
            table = self._table
            try:
                first = int(table.size[0])
                rows, new = table.assign(keys)
                for start in range(0, len(new), _BLOCK):
                    block = new[start : start + _BLOCK]
                    new_rows = slice(first + start, first + start + len(block))
                    table.gates[new_rows], table.lexicon_keys[new_rows] = compute(block)
            except BaseException:
                # Ctrl-C in a notebook must not leave rows that are assigned but not filled.
                self._table = _GateTable(self._capacity, self._shape)
                raise
        return table.gates, rows, table.lexicon_keys[rows]

    def recover_from_fork(self) -> None:
        """Resets the lock in a child process, and drops rows that a thread was still filling."""
        if self._lock.locked():
            self._table = _GateTable(self._capacity, self._shape)
        self._lock = threading.Lock()

    def _most_used(self) -> _GateTable:
        old, new = self._table, _GateTable(self._capacity, self._shape)
        kept = np.argsort(-old.uses[: old.size[0]])[: self._limit // 3]
        new.assign(old.keys[kept])
        old.gates.take(kept, axis=0, out=new.gates[: len(kept)], mode="clip")
        new.lexicon_keys[: len(kept)] = old.lexicon_keys[kept]
        new.uses[: len(kept)] = old.uses[kept] // 2
        return new


def _recover_all() -> None:
    for cache in _caches:
        cache.recover_from_fork()


_caches: WeakSet[GateCache] = WeakSet()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_recover_all)
