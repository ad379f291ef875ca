"""Defines the lexicon: words and phrases from unlabelled text, each with a frozen vector."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vnner import kernels
from vnner.model.keys import UNKNOWN, Keys, Rows, rows_of
from vnner.text.units import Offsets

Packed = NDArray[np.uint8]  # [rows, size / 2]: two numbers of four bits in each byte

# Quantising to fifteen steps this far apart loses 1% of the variance of normal values.
_STEP = 1 / 14
VECTOR_SPREAD = 2.8 * _STEP  # the standard deviation that vectors should have when packed
_BYTES = np.arange(256)
CODEBOOK = ((np.stack([_BYTES >> 4, _BYTES & 15], axis=1) - 8) * _STEP).astype(np.float32)


def pack_vectors(vectors: NDArray[np.floating[Any]]) -> Packed:
    codes = (np.rint(vectors / _STEP).clip(-7, 7) + 8).astype(np.uint8)
    return codes[:, 0::2] << 4 | codes[:, 1::2]


def unpack_vectors(packed: Packed, codebook: NDArray[Any] = CODEBOOK) -> NDArray[Any]:
    """Returns [rows, size]. `codebook` has the two numbers that each byte stands for."""
    return codebook.take(packed, axis=0).reshape(len(packed), 2 * packed.shape[1])


class Segmentation(NamedTuple):
    """Says which phrase of the lexicon each unit is part of, and its place there."""

    phrases: Rows  # [units]: the row of the phrase that each is part of
    places: Rows  # [units]: one of kernels.PLACES


@dataclass(frozen=True, eq=False)
class PhraseKeys:
    """Holds the hash keys of phrases, with the index by which the kernels look them up."""

    keys: Keys  # [entries], sorted

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint8], Rows]:
        count = len(self.keys)
        occupied, buckets = np.zeros(2 * count + 1, np.uint8), np.zeros(count + 1, np.int32)
        kernels.index_keys(self.keys, occupied, buckets)
        return occupied, buckets


@dataclass(frozen=True, eq=False)
class PhraseList(PhraseKeys):
    """Lists phrases of one to four units, keyed by their `word` features.

    A phrase without its accents is an entry too, which leads to the same row at a higher cost.
    """

    costs: NDArray[np.uint8]  # [entries]: minus the log probability, in eighths
    rows: Rows  # [entries]

    def __post_init__(self) -> None:
        if not self.keys.shape == self.costs.shape == self.rows.shape:  # Kernels check no bounds.
            raise ValueError("its arrays differ in length")

    def segment(self, unit_keys: Keys, bounds: Offsets) -> Segmentation:
        """Finds the most likely segmentation of each sentence into phrases."""
        found = Segmentation(*np.empty((2, len(unit_keys)), np.int32))
        best = np.empty(len(unit_keys) + 1, np.int64)  # Only the part that is used takes memory.
        entries = self.keys, *self._index, self.costs, self.rows
        kernels.segment(unit_keys, bounds, *entries, best, *found)
        return found


@dataclass(frozen=True, eq=False)
class Lexicon(PhraseList):
    """A lexicon is a phrase list with vectors. The first rows are the phrases of one unit."""

    unit_vectors: Packed  # of a unit, whatever phrase it stands in
    phrase_vectors: Packed

    def unit_rows(self, keys: Keys) -> Rows:
        return self._unit_row_of_entry.take(rows_of(keys, self.keys))

    @cached_property
    def _unit_row_of_entry(self) -> Rows:
        # Under --unit token, a unit can be a whole phrase.
        rows = np.where(self.rows < len(self.unit_vectors), self.rows, UNKNOWN)
        return np.concatenate([[UNKNOWN], rows], dtype=np.int32)
