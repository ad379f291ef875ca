"""Splits text into units, which are what the network reads, whatever tokens the input has.

A unit is a run of letters and digits, or any other single character. Spaces and underscores
only separate, so `Hà_Nội`, `Hà Nội` and the two tokens `Hà`, `Nội` give the same two units.
"""

import re
import sys
import unicodedata

import numpy as np
from numpy.typing import NDArray

from vnner.text.normal import INVISIBLE

Offsets = NDArray[np.int64]
Flags = NDArray[np.bool_]

_UNSEEN, _GAP, _LETTER, _SYMBOL, _MARK, _INVISIBLE = range(6)
# This is filled as characters are met, because classifying all of Unicode would slow the start.
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace() or character in "_\u200b" or category == "Cc":
        return _GAP
    if character in INVISIBLE:
        return _INVISIBLE
    if category[0] == "M":
        return _MARK
    return _LETTER if character.isalnum() else _SYMBOL


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def unit_offsets(text: str) -> tuple[Offsets, Offsets]:
    """Returns the start and the end of each unit of `text`."""
    codes = code_points(f" {text} ")
    kinds = _KINDS.take(codes)
    if _UNSEEN in (present := kinds.tobytes()):  # Bytes are the quickest to search.
        for code in np.bincount(codes[kinds == _UNSEEN]).nonzero()[0].tolist():
            _KINDS[code] = _kind(chr(code))
        return unit_offsets(text)
    if _MARK not in present and _INVISIBLE not in present:
        return _runs(kinds)
    # Split as if marks and invisible characters were absent, then extend each unit over its marks.
    bases = np.flatnonzero(kinds < _MARK)
    starts, ends = _runs(kinds[bases])
    visible = np.flatnonzero(kinds != _INVISIBLE)
    return bases[starts + 1] - 1, visible[np.searchsorted(visible, bases[ends + 1]) - 1]


def _runs(kinds: NDArray[np.uint8]) -> tuple[Offsets, Offsets]:
    """Finds the units from the kinds of a text's characters, with a gap added at each end."""
    letter, solid = kinds == _LETTER, kinds != _GAP
    cut = ~(letter[:-1] & letter[1:])
    return (cut & solid[1:]).nonzero()[0], (cut & solid[:-1]).nonzero()[0]


def word_offsets(text: str) -> tuple[Offsets, Offsets]:
    """Returns the start and the end of each token of a text that is segmented with spaces."""
    spans = np.array([word.span() for word in re.finditer(r"\S+", text)], np.int64).reshape(-1, 2)
    return spans[:, 0].copy(), spans[:, 1].copy()


def units(text: str) -> list[str]:
    starts, ends = unit_offsets(text)
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
