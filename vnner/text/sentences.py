"""Where sentences end. A missed end costs little and a wrong one cuts a name, so doubt joins."""

import re
from collections.abc import Sequence
from itertools import chain

from vnner.text.normal import spelling, unaccented

_STOP = re.compile(r"""[.!?…]["'”’»)\]]{0,3}\s+(?=["'“‘«(\[]?(\w))""")
# Tabs part the cells of a pasted table, and form feeds the pages of a PDF.
_BREAK = re.compile(r"[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_BREAK_IN_PARAGRAPHS = re.compile(r"[\t\v\f\x1c-\x1e\u2029]|\n[ \r]*\n")
_VOWEL = re.compile("[aeiouy]")
_TITLES_WITH_VOWELS = {"Co", "Corp", "Gen", "Gov", "Inc", "No", "Prof", "Rep", "Rev", "Sen"}
_LOOK_BACK = 40


def sentence_starts(text: str, *, paragraphs: bool = False) -> list[int]:
    """The offsets, past 0 and in no order, at which a sentence may start."""
    starts = [
        stop.end()
        for stop in _STOP.finditer(text)
        if stop[1].isupper() and not _ends_abbreviation(text, stop.start())
    ]
    return starts + line_starts(text, paragraphs)


def line_starts(text: str, paragraphs: bool) -> list[int]:
    """The offsets after each break that no entity spans."""
    breaks = (_BREAK_IN_PARAGRAPHS if paragraphs else _BREAK).finditer(text)
    return [found.end() for found in breaks]


def _ends_abbreviation(text: str, stop: int) -> bool:
    before = text[max(0, stop - _LOOK_BACK) : stop].rsplit(None, 1)
    if text[stop] != "." or not before:
        return False
    word = unaccented(spelling(before[-1].rpartition(".")[2])).lstrip("\"'([")
    if not word.isalpha():
        return False
    initials = word.isupper() and len(word) <= 4
    return initials or word in _TITLES_WITH_VOWELS or not _VOWEL.search(word.lower())


def safest_cut(units: Sequence[str]) -> int:
    """How many of `units` to keep, so that the cut is unlikely to fall inside a name."""
    cuts = range(len(units) - 1, 0, -1)
    pauses = (cut for cut in cuts if units[cut - 1] in ",;!?")
    plain_words = (cut for cut in cuts if units[cut - 1].islower() and units[cut].islower())
    return next(chain(pauses, plain_words), len(units))
