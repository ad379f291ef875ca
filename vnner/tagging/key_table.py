"""Numbering the distinct values of a stream, by a hash table that the kernels work on."""

import numpy as np

from vnner import kernels
from vnner.model.keys import Keys, Rows
from vnner.text.units import Offsets


class KeyTable:
    """Gives each of up to `capacity` distinct keys a row, in the order in which they first come."""

    def __init__(self, capacity: int) -> None:
        self.keys = np.empty(capacity, np.uint64)
        self.uses = np.zeros(capacity, np.int64)
        self.size = np.zeros(1, np.int64)
        self._slots = np.full(2 ** (capacity.bit_length() + 1), -1, np.int32)

    def assign(self, keys: Keys) -> tuple[Rows, Offsets]:
        """The row of each key, and the positions of the keys that were given new rows."""
        assert self.size[0] + len(keys) <= len(self.keys)
        rows, fresh = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
        count = kernels.assign_rows(keys, self._slots, self.keys, self.uses, self.size, rows, fresh)
        return rows, fresh[:count]
