"""Splits text into sentences.

A missed boundary costs little, but a wrong one can cut a name. So unclear cases are not split.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from vnner.text.normal import spelling, unaccented

_STOP = re.compile(r"""[.!?…]["'”’»)\]]{0,3}\s+(?=["'“‘«(\[]?(\w))""")
# Tabs separate the cells of a pasted table, and form feeds separate the pages of a PDF.
_BREAK = re.compile(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_BREAK_IN_PARAGRAPHS = re.compile(r"[\t\v\f\x1c-\x1e\u2029]|\n[ \r]*\n")
_NEWLINE = re.compile(r"[\n\r\x85\u2028]")
_VOWEL = re.compile("[aeiouy]")
_TITLES_WITH_VOWELS = {"Co", "Corp", "Gen", "Gov", "Inc", "No", "Prof", "Rep", "Rev", "Sen"}
_LOOK_BACK = 40


def sentence_starts(text: str, *, paragraphs: bool = False) -> list[int]:
    """Returns the offsets, unsorted, at which the sentences after the first one start."""
    starts = [
        stop.end()
        for stop in _STOP.finditer(text)
        if stop[1].isupper() and not _ends_abbreviation(text, stop.start())
    ]
    return starts + line_starts(text, paragraphs)


def line_starts(text: str, paragraphs: bool) -> list[int]:
    """Returns the offset after each line break or tab that no entity may cross."""
    breaks = (_BREAK_IN_PARAGRAPHS if paragraphs else _BREAK).finditer(text)
    return [found.end() for found in breaks]


def newline_offsets(text: str) -> list[int]:
    """Returns the offset of each character that ends a line but not a paragraph."""
    return [found.start() for found in _NEWLINE.finditer(text)]


def split_text(text: str, size: int, paragraphs: bool) -> Iterator[tuple[int, str]]:
    """Yields parts of at most `size` characters with their offsets, cut between sentences.

    Where the last tenth of a part has no sentence boundary, it is cut at a space if it has one.
    """
    start = 0
    while len(text) - start > size:
        tail_start = start + size - size // 10
        tail = text[tail_start : start + size]
        cut = max(sentence_starts(tail, paragraphs=paragraphs), default=tail.rfind(" ") + 1)
        yield start, text[start : tail_start + cut]
        start = tail_start + cut
    yield start, text[start:]


def _ends_abbreviation(text: str, stop: int) -> bool:
    before = text[max(0, stop - _LOOK_BACK) : stop].rsplit(None, 1)
    return text[stop] == "." and bool(before) and _is_abbreviation(before[-1])


@lru_cache(2**13)
def _is_abbreviation(token: str) -> bool:
    word = unaccented(spelling(token.rpartition(".")[2])).lstrip("\"'([")
    if not word.isalpha():
        return False
    initials = word.isupper() and len(word) <= 4
    return initials or word in _TITLES_WITH_VOWELS or not _VOWEL.search(word.lower())


def safest_cut(units: Sequence[str]) -> int:
    """Returns how many of `units` to keep, so that the cut is unlikely to fall inside a name."""
    cuts = range(len(units) - 1, 0, -1)
    pauses = (cut for cut in cuts if units[cut - 1] in ",;!?\r\n")
    plain_words = (cut for cut in cuts if units[cut - 1].islower() and units[cut].islower())
    return next(chain(pauses, plain_words), len(units))
