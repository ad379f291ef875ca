"""Splits text into the words by which names are compared, however they are joined or accented.

A word is a run of digits or a run of letters. A capital after a small letter starts a new word, as
in `TranThiGiang`.
"""

import re
from collections.abc import Container
from functools import lru_cache

import numpy as np

from vnner.model.keys import span_keys
from vnner.tagging.gate_cache import KeyTable
from vnner.text.normal import spelling, unaccented
from vnner.text.units import code_points

_CAPITALS = "".join(filter(str.isupper, map(chr, (*range(0x250), *range(0x1EA0, 0x1EFA)))))
_WORD = re.compile(rf"[{_CAPITALS}]+[^\W0-9_{_CAPITALS}]*|[^\W0-9_{_CAPITALS}]+|[0-9]+")
_MID_SENTENCE = re.compile(r"[\w,][ \x1f\xa0]*[_/@(]?$")

_OTHER, _SMALL_LETTER, _CAPITAL, _DIGIT = range(4)
_KINDS = np.strings.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1")).astype(np.uint8)
_KINDS[code_points(_CAPITALS)], _KINDS[code_points("0123456789")] = _CAPITAL, _DIGIT


@lru_cache(2**16)
def lowered(word: str) -> str:
    """Returns a form of `word` that ignores its case and the place of its tone mark."""
    return spelling(word).casefold()


@lru_cache(2**16)
def folded(word: str) -> str:
    """Returns a form of `word` that also ignores its accents."""
    return unaccented(lowered(word))


def split_words(name: str) -> list[str]:
    return _WORD.findall(name)


def is_mid_sentence(text: str, start: int) -> bool:
    """Says whether a word or a comma comes before `start`, so that a capital there marks a name."""
    return bool(_MID_SENTENCE.search(text, max(start - 4, 0), start))


class TextWords:
    """Splits a long text into words. Tests run only on the distinct words, which is faster."""

    def __init__(self, text: str) -> None:
        kinds = _KINDS.take(code_points(f" {text} "), mode="clip")
        left, right = kinds[:-1], kinds[1:]
        is_edge = (left != right) & ((left != _CAPITAL) | (right != _SMALL_LETTER))
        starts, ends = ((is_edge & (side != _OTHER)).nonzero()[0] for side in (right, left))
        self._numbers, firsts = KeyTable(len(starts)).assign(span_keys(text, starts, ends))
        extents = zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
        distinct = [text[start:end] for start, end in extents]
        self._is_lower = np.fromiter(map(str.islower, distinct), bool)
        self._lowered, self._folded = list(map(lowered, distinct)), list(map(folded, distinct))
        self.text, self.starts, self.ends = text, starts.data, ends.data
        self.folded = np.array(self._folded, object)[self._numbers].tolist()

    def __getitem__(self, position: int) -> str:
        return self.text[self.starts[position] : self.ends[position]]

    def find(
        self, known: Container[str], *, fold: bool = False, skip_lower_case: bool = False
    ) -> list[int]:
        """Returns the positions of the words whose lowered, or else folded, form is `known`."""
        is_known = np.fromiter(
            map(known.__contains__, self._folded if fold else self._lowered), bool
        )
        is_wanted = is_known & ~self._is_lower if skip_lower_case else is_known
        return is_wanted[self._numbers].nonzero()[0].tolist()

    def gap_before(self, position: int) -> str:
        return self.text[self.ends[position - 1] : self.starts[position]]
