"""Splits text into the words by which names are compared, however they are joined or accented."""

import re
from functools import lru_cache
from itertools import accumulate

from vnner.text.normal import INVISIBLE, spelling, unaccented

_CAPITALS = "".join(filter(str.isupper, map(chr, (*range(0x250), *range(0x1EA0, 0x1EFA)))))
_SMALL_LETTER = rf"[^\W\d_{_CAPITALS}]"
# A capital after a small letter starts a new word, as in `TranThiGiang`. So does a digit.
_WORD = re.compile(
    rf"([{_CAPITALS}]+{_SMALL_LETTER}*|{_SMALL_LETTER}+(?:[{INVISIBLE}]+{_SMALL_LETTER}+)*|\d+)"
)
_MID_SENTENCE = re.compile(r"[\w,][ \x1f\xa0]*[_/@(]?$")


@lru_cache(2**16)
def lowered(word: str) -> str:
    """Returns a form of `word` that ignores its case and the place of its tone mark."""
    return spelling(word).casefold()


@lru_cache(2**16)
def folded(word: str) -> str:
    """Returns a form of `word` that also ignores its accents."""
    return unaccented(lowered(word))


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def is_mid_sentence(text: str, start: int) -> bool:
    """Says whether a word or a comma comes before `start`, so that a capital there marks a name."""
    return bool(_MID_SENTENCE.search(text, max(start - 4, 0), start))


class Words:
    """The words of a text, as written and folded."""

    def __init__(self, text: str) -> None:
        parts = _WORD.split(text)  # These are a gap, a word, a gap, and so on.
        self.text, self.written = text, parts[1::2]
        self.folded = list(map(folded, self.written))
        self._edges = list(accumulate(map(len, parts)))

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Returns the offsets of the words from `first` up to `stop`."""
        return self._edges[2 * first], self._edges[2 * stop - 1]

    def gap_before(self, position: int) -> str:
        return self.text[self._edges[2 * position - 1] : self._edges[2 * position]]
