"""Computes the hash keys by which phrases match in any case, Unicode form or tone placement."""

import threading
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from vnner import kernels
from vnner.model.keys import Keys, keys_of, span_keys
from vnner.text.layout import Layout
from vnner.text.normal import spelling, unaccented
from vnner.text.units import Offsets

_SLOT_BITS = 18
_spelling = lru_cache(2**12)(spelling)  # Each feature meets the same new units.


class UnitKeys:
    """Hashes a feature of each unit's spelling, with a cache of fixed size."""

    def __init__(self, feature: Callable[[str], str]) -> None:
        self._feature = feature
        # Each slot holds the key of a unit as it was typed, and the key of its feature.
        self._cache = np.zeros((2**_SLOT_BITS, 2), np.uint64)
        self._lock = threading.Lock()

    def __call__(self, text: str, starts: Offsets, ends: Offsets) -> Keys:
        typed = span_keys(text, starts, ends)
        slots = (typed >> (64 - _SLOT_BITS)).view(np.int64)
        with self._lock:
            cached, keys = self._cache.take(slots, axis=0).T.copy()
        missed = (cached != typed).nonzero()[0]
        if len(missed):
            new, firsts, rows = np.unique(typed[missed], return_index=True, return_inverse=True)
            units = missed[firsts]
            spans = zip(starts[units].tolist(), ends[units].tolist(), strict=True)
            new_keys = keys_of([self._feature(_spelling(text[start:end])) for start, end in spans])
            keys[missed] = new_keys[rows]
            with self._lock:
                self._cache[slots[units]] = np.stack([new, new_keys], axis=1)
        return keys


# Saved models hold these keys. Unlike those of the `word` feature, they tell digits apart.
unit_keys = UnitKeys(str.casefold)
unaccented_keys = UnitKeys(lambda unit: unaccented(unit).casefold())
# This marks the keys of a rule's unaccented form, which only unaccented sentences look up.
UNACCENTED = np.uint64(0x9E3779B97F4A7C15)


def prefix_keys(units: Keys, bounds: Offsets) -> Keys:
    """Returns for each unit the key of its phrase up to there, so the last is the phrase's key."""
    keys = np.empty_like(units)
    kernels.key_prefixes(units, bounds, keys)
    return keys


def fingerprints(layout: Layout) -> list[int]:
    """Returns each record's key, which is the same for any tokenisation, and 0 if it is blank."""
    bounds = layout.record_bounds
    keys = prefix_keys(unit_keys(layout.text, layout.starts, layout.ends), bounds)
    return np.where(np.diff(bounds), np.insert(keys, 0, 0)[bounds[1:]], 0).tolist()
