"""A key is the 64-bit hash of a word. Models store keys, and never the words themselves."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.text.units import Offsets, code_points

Keys = NDArray[np.uint64]
Rows = NDArray[np.int32]

UNKNOWN = 0  # the row, in every table, of a value that has none of its own


def keys_of(values: Sequence[str]) -> Keys:
    edges = np.fromiter(accumulate(map(len, values), initial=0), np.int64, len(values) + 1)
    return span_keys("".join(values), edges[:-1], edges[1:])


def span_keys(text: str, starts: Offsets, ends: Offsets) -> Keys:
    """Returns the key of each span of `text`, without making a string of it."""
    keys = np.zeros(len(starts), np.uint64)
    kernels.hash_spans(code_points(text), starts, ends, keys)
    return keys


def rows_of(keys: Keys, table: Keys) -> Rows:
    """Returns the row of each key in a sorted table, whose key i has row i + 1."""
    rows = table.searchsorted(keys, "right").astype(np.int32)
    if len(table):
        rows[table[rows - 1] != keys] = UNKNOWN
    return rows
