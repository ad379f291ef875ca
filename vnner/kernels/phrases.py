"""Finds the phrases of a lexicon or of rules in a sentence, by the hash keys of its units."""

import numpy as np

from vnner.kernels import ALONE, FIRST, INSIDE, KEY_MULTIPLIER, LAST, LONGEST_PHRASE
from vnner.kernels.compiler import Array, compiled

_MULTIPLIER = np.uint64(KEY_MULTIPLIER)


@compiled
def _bucket(key: np.uint64, parts: int) -> np.int64:
    """Returns the key's bucket, when the 64-bit range is cut into `parts` equal buckets."""
    return np.int64((key >> np.uint64(32)) * np.uint64(parts) >> np.uint64(32))


@compiled
def index_keys(
    keys: Array,  # [entries], sorted, and spread evenly as hashes are
    occupied: Array,  # out, zeros: a Bloom filter with one hash function
    buckets: Array,  # out, zeros: [buckets + 1], where each bucket starts in `keys`
) -> int:
    for position in range(len(keys)):
        bit = _bucket(keys[position], 8 * len(occupied))
        occupied[bit >> 3] |= 1 << (bit & 7)
        buckets[_bucket(keys[position], len(buckets) - 1) + 1] += 1
    for bucket in range(1, len(buckets)):
        buckets[bucket] += buckets[bucket - 1]
    return 0


@compiled
def _find(key: np.uint64, keys: Array, occupied: Array, buckets: Array) -> int:
    """Returns the position of `key` among the sorted `keys`, or -1.

    Most keys are absent, and the Bloom filter shows that without a cache miss.
    """
    bit = _bucket(key, 8 * len(occupied))
    if not occupied[bit >> 3] >> (bit & 7) & 1:
        return -1
    bucket = _bucket(key, len(buckets) - 1)
    for position in range(buckets[bucket], buckets[bucket + 1]):
        if keys[position] == key:
            return position
    return -1


@compiled
def segment(
    unit_keys: Array,  # [units]
    bounds: Array,  # [sentences + 1]
    keys: Array,  # [entries], sorted
    occupied: Array,  # this and the next are from `index_keys`
    buckets: Array,
    entry_costs: Array,  # [entries]
    entry_rows: Array,  # [entries]
    best: Array,  # scratch: [longest + 1]
    rows: Array,  # out: [units], the row of each unit's phrase; 0 for an unknown unit
    places: Array,  # out: [units]
) -> int:
    """Cuts each sentence into the phrases whose costs have the least sum, by Viterbi:

    best[start] = min over lengths n of  cost(units[start : start + n]) + best[start + n]
    """
    for sentence in range(len(bounds) - 1):
        offset, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        best[length] = 0
        for steps in range(length):
            start = length - 1 - steps
            # Until the second loop, `rows` and `places` hold the best first phrase and its length.
            # An unknown unit is in no phrase, so its cost is the same on every path.
            least, row, size = best[start + 1] + 255, 0, 1
            key = np.uint64(0)
            for n in range(1, 1 + (steps + 1 if steps < LONGEST_PHRASE else LONGEST_PHRASE)):
                key = key * _MULTIPLIER + unit_keys[offset + start + n - 1]
                entry = _find(key, keys, occupied, buckets)
                if entry >= 0 and entry_costs[entry] + best[start + n] <= least:
                    least, row, size = entry_costs[entry] + best[start + n], entry_rows[entry], n
            best[start], rows[offset + start], places[offset + start] = least, row, size

        unit = offset
        while unit < offset + length:
            last = unit + places[unit] - 1
            for later in range(unit + 1, last + 1):
                rows[later], places[later] = rows[unit], LAST if later == last else INSIDE
            places[unit] = ALONE if unit == last else FIRST
            unit = last + 1
    return 0


@compiled
def key_prefixes(unit_keys: Array, bounds: Array, keys: Array) -> int:
    """Computes the key of every prefix of the phrases that `bounds` marks."""
    for phrase in range(len(bounds) - 1):
        key = np.uint64(0)
        for unit in range(bounds[phrase], bounds[phrase + 1]):
            key = key * _MULTIPLIER + unit_keys[unit]
            keys[unit] = key
    return 0


@compiled
def match_phrases(
    unit_keys: Array,  # [units]
    bounds: Array,  # [lines + 1]
    keys: Array,  # [entries], sorted: the phrases, and every prefix of one
    occupied: Array,  # this and the next are from `index_keys`
    buckets: Array,
    entry_types: Array,  # [entries]: negative if it is only a prefix
    matches: Array,  # out: [room, (first, stop, type)]
) -> int:
    """Finds every phrase in each line, and returns their number, even if `matches` is full."""
    count = 0
    for line in range(len(bounds) - 1):
        for first in range(bounds[line], bounds[line + 1]):
            key = np.uint64(0)
            for last in range(first, bounds[line + 1]):
                key = key * _MULTIPLIER + unit_keys[last]
                entry = _find(key, keys, occupied, buckets)
                if entry < 0:
                    break
                if entry_types[entry] >= 0:
                    if count < len(matches):
                        matches[count, 0], matches[count, 1] = first, last + 1
                        matches[count, 2] = entry_types[entry]
                    count += 1
    return count
