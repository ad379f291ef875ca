"""A bounded table of the word types met so far: their LSTM gates, and their lexicon keys."""

import math
import os
import sys
import threading
from collections.abc import Callable
from weakref import WeakSet

import numpy as np

from vnner.kernels.memory import aligned_empty
from vnner.model.keys import Keys, Rows
from vnner.tagging.key_table import KeyTable
from vnner.tagging.network import Gates
from vnner.text.units import Offsets

_BYTES = 48 * 2**20
_BLOCK = 256  # new words at a time, so that their working arrays stay in the processor's cache


class _Table(KeyTable):
    """Rows are only ever added, so other threads can go on reading those they were given."""

    def __init__(self, capacity: int, shape: tuple[int, int]) -> None:
        super().__init__(capacity)
        self.gates = aligned_empty((capacity, *shape), np.int16)  # takes memory only as it fills
        self.lexicon_keys = np.empty(capacity, np.uint64)


class GateCache:
    """Can be shared between threads, and inherited through a fork at any moment."""

    def __init__(self, shape: tuple[int, int], most_keys: int) -> None:
        self._shape = shape
        self._limit = _BYTES // (2 * math.prod(shape))
        self._capacity = self._limit + most_keys
        self._table = _Table(self._capacity, shape)
        self._lock = threading.Lock()
        _caches.add(self)

    def recover_from_fork(self) -> None:
        """A thread that held the lock is not in the child, and may have left rows unfilled."""
        if self._lock.locked():
            self._table = _Table(self._capacity, self._shape)
        self._lock = threading.Lock()

    def look_up(
        self, keys: Keys, compute: Callable[[Offsets], tuple[Gates, Keys]]
    ) -> tuple[Gates, Rows, Keys]:
        """A table of gates, each key's row in it, and each one's key in the lexicon.

        `compute` gives the gates and lexicon keys for positions in `keys`.
        """
        with self._lock:
            if self._table.size[0] > self._limit:
                self._table = self._most_used()
            table = self._table
            try:
                first = int(table.size[0])
                rows, fresh = table.assign(keys)
                for start in range(0, len(fresh), _BLOCK):
                    block = fresh[start : start + _BLOCK]
                    own = slice(first + start, first + start + len(block))
                    table.gates[own], table.lexicon_keys[own] = compute(block)
            except BaseException:
                # Ctrl-C in a notebook must not leave rows that are assigned but unfilled.
                self._table = _Table(self._capacity, self._shape)
                raise
        return table.gates, rows, table.lexicon_keys[rows]

    def _most_used(self) -> _Table:
        old, new = self._table, _Table(self._capacity, self._shape)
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
