"""Hashes and looks up words without making Python strings of them."""

import numpy as np

from vnner.kernels import KEY_MULTIPLIER
from vnner.kernels.compiler import Array, compiled

_MULTIPLIER = np.uint64(KEY_MULTIPLIER)
_SPACE = ord(" ")


@compiled
def hash_spans(codes: Array, starts: Array, ends: Array, keys: Array) -> int:
    """Mixes the code points of each span into its 64-bit key. Saved models hold these keys.

    A span with spaces gets the key of the phrase that its parts make.
    """
    for span in range(len(starts)):
        phrase, key = np.uint64(0), keys[span]
        for position in range(starts[span], ends[span]):
            if codes[position] == _SPACE:
                phrase, key = phrase * _MULTIPLIER + key, np.uint64(0)
                continue
            key = (key + np.uint64(codes[position]) + np.uint64(1)) * _MULTIPLIER
            key ^= key >> np.uint64(29)
        keys[span] = phrase * _MULTIPLIER + key
    return 0


@compiled
def assign_rows(
    keys: Array, slots: Array, row_keys: Array, uses: Array, size: Array, rows: Array, fresh: Array
) -> int:
    """Looks keys up in an open-addressed table, giving each new one the next row.

    Returns how many were new; `fresh` has their positions in `keys`, and `size[0]` counts rows.
    """
    mask, count = len(slots) - 1, 0
    for position in range(len(keys)):
        key = keys[position]
        slot = np.int64(key * _MULTIPLIER >> np.uint64(32)) & mask
        while slots[slot] >= 0 and row_keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = size[0]
            row_keys[size[0]] = key
            size[0] += 1
            fresh[count] = position
            count += 1
        rows[position] = slots[slot]
        uses[slots[slot]] += 1
    return count
