"""The keys under which phrases match, whatever their case, Unicode form or tone placement."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from vnner import kernels
from vnner.model.keys import Keys, keys_of
from vnner.text.normal import spelling
from vnner.text.units import Offsets, code_points

_LONGEST_CACHED = 40  # characters; with the cache's size, this bounds its memory


def _caseless(form: str) -> str:
    return spelling(form).casefold()


_cached_caseless = lru_cache(2**16)(_caseless)


def unit_keys(
    text: str, starts: Offsets, ends: Offsets, feature: Callable[[str], str] | None = None
) -> Keys:
    """The key of each unit's caseless spelling, or of a feature of that. Models hold these keys."""
    as_typed = np.zeros(len(starts), np.uint64)
    kernels.hash_spans(code_points(text), starts, ends, as_typed)
    distinct, rows = np.unique(as_typed, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[rows] = np.arange(len(rows))
    forms = [
        (_cached_caseless if end - start <= _LONGEST_CACHED else _caseless)(text[start:end])
        for start, end in zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)
    ]
    return keys_of(list(map(feature, forms)) if feature else forms)[rows]


def prefix_keys(units: Keys, bounds: Offsets) -> Keys:
    """For each unit, the key of its phrase as far as that unit. So the last is the phrase's own."""
    keys = np.empty_like(units)
    kernels.key_prefixes(units, bounds, keys)
    return keys
