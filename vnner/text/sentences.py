"""Where sentences end. A missed end costs little and a wrong one cuts a name, so doubt joins."""

import re

from vnner.text.normal import spelling, unaccented

_STOP = re.compile(r"""[.!?…]["'”’»)\]]{0,3}\s+(?=["'“‘«(\[]?(\w))""")
_LINE_BREAK = re.compile(r"[\n\r\u2028\u2029]")
_VOWEL = re.compile("[aeiouy]")
_TITLES_WITH_VOWELS = {"Co", "Corp", "Gen", "Gov", "Inc", "No", "Prof", "Rep", "Rev", "Sen"}
_LOOK_BACK = 40

_PAUSE = re.compile(r"(?s:.*)(?:[,;:!?]|\s\.)\s")
_PLAIN_WORD_PAIR = re.compile(r"(?s:.*)\s[a-z]\w*\s(?=[a-z])")


def sentence_starts(text: str, *, wrapped: bool = False) -> list[int]:
    """The offsets, past 0 and in no order, at which a sentence may start."""
    starts = [
        stop.end()
        for stop in _STOP.finditer(text)
        if stop[1].isupper() and not _ends_abbreviation(text, stop.start())
    ]
    if not wrapped:
        starts += [line_break.end() for line_break in _LINE_BREAK.finditer(text)]
    return starts


def _ends_abbreviation(text: str, stop: int) -> bool:
    before = text[max(0, stop - _LOOK_BACK) : stop].rsplit(None, 1)
    if text[stop] != "." or not before:
        return False
    word = unaccented(spelling(before[-1].rpartition(".")[2])).lstrip("\"'([")
    if not word.isalpha():
        return False
    initials = word.isupper() and len(word) <= 4
    return initials or word in _TITLES_WITH_VOWELS or not _VOWEL.search(word.lower())


def safest_cut(text: str, start: int, end: int) -> int:
    """An offset up to `end` that is unlikely to lie inside a name, for cutting endless text."""
    found = _PAUSE.match(text, start, end) or _PLAIN_WORD_PAIR.match(text, start, end)
    return found.end() if found else end
