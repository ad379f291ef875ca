"""Finds the other places where an entity is written, once it has been found in one place.

A repeat may differ in case, accents and spacing. But most short Vietnamese names are also ordinary
words. So a name of one or two words must be capitalised, and if a word follows a person's given
name, the model must see at least a small chance of a person there.
"""

import re
from collections.abc import Iterator
from itertools import compress, count, pairwise

from vnner.masking.escapes import SEPARATOR
from vnner.masking.passages import Mention
from vnner.masking.words import TextWords, folded, lowered, split_words

_LONG_NUMBER = re.compile(r"[0-9](?:[ .-]?[0-9]){8,}")
_PAUSE = re.compile(r"[:.!?)]\s|[\t|(,;]|\n\s*\n")
_NEXT_WORD = re.compile(r" [^\W\d]")
_MAX_WORDS = 32  # This bounds the time that one comparison takes.
_MIN_DIGITS = 5  # House number 45 is no reason to hide "45 minutes".
_MIN_JOINED_LETTERS = 8  # `Lo An` is no reason to hide `loan`.


def canonical_number(text: str) -> str | None:
    """Returns the digits of a phone or account number however they are grouped, or else None."""
    if not _LONG_NUMBER.fullmatch(text.removeprefix("+")):
        return None
    is_ip_address = text.count(".") == 3 and text[0] not in "0+"
    return text if is_ip_address else re.sub("^84", "0", re.sub(r"\D", "", text))


class Repeats:
    """Indexes the entities found so far. Each of its tables maps a form to the entity's type."""

    def __init__(self) -> None:
        self._added: set[str] = set()
        self._numbers: dict[str, str] = {}  # by `canonical_number`
        self._words: dict[str, str] = {}  # by one word in lower case
        self._joined: dict[str, str] = {}  # by folded words without spaces, as in `vuthihoa`
        # A phrase's folded words give its type and its text. Each shorter start of it gives None.
        self._phrases: dict[tuple[str, ...], tuple[str, str] | None] = {}

    def add(self, text: str, label: str) -> None:
        """Adds an entity. For a person, this adds the given name too."""
        if text in self._added:
            return
        self._added.add(text)
        if number := canonical_number(text):
            self._numbers.setdefault(number, label)
            return
        words = split_words(text)
        phrase = tuple(map(folded, words))
        letters = "".join(phrase)
        if not letters or (letters.isdigit() and len(letters) < _MIN_DIGITS):
            return
        if len(words) == 1 or (label == "PER" and words[-1].isalpha()):
            self._words.setdefault(lowered(words[-1]), label)
        if 1 < len(words) <= _MAX_WORDS:
            for length in range(2, len(phrase)):
                self._phrases.setdefault(phrase[:length])
            self._phrases[phrase] = self._phrases.get(phrase) or (label, text)
            if letters.isalpha() and len(letters) >= _MIN_JOINED_LETTERS:
                self._joined.setdefault(letters, label)

    def find_long(self, words: TextWords) -> Iterator[Mention]:
        """Yields the repeats of long numbers and of names that have several words."""
        for match in _LONG_NUMBER.finditer(words.text) if self._numbers else ():
            if label := self._numbers.get(canonical_number(match[0]) or ""):
                yield Mention(*match.span(), label)
        for n in words.find(self._joined, fold=True):
            yield Mention(words.starts[n], words.ends[n], self._joined[words.folded[n]])
        for first in compress(count(), map(self._phrases.__contains__, pairwise(words.folded))):
            for stop in range(first + 2, len(words.folded) + 1):
                if (phrase := tuple(words.folded[first:stop])) not in self._phrases:
                    break
                if found := self._phrases[phrase]:
                    start, end = words.starts[first], words.ends[stop - 1]
                    if _is_repeat(words.text[start:end], found[1], len(phrase)):
                        yield Mention(start, end, found[0])

    def find_short(self, words: TextWords, possible_names: set[int]) -> Iterator[Mention]:
        """Yields the repeats of single words. `finder` explains `possible_names`."""
        for n in words.find(self._words, skip_lower_case=True):
            start, end, label = words.starts[n], words.ends[n], self._words[lowered(words[n])]
            stands_alone = words[n][1:].islower() and not _NEXT_WORD.match(words.text, end)
            if label != "PER" or stands_alone or start in possible_names:
                yield Mention(start, end, label, confident=False)


def _is_repeat(text: str, found_as: str, length: int) -> bool:
    """Compares two texts that have the same `length` words when case and accents are ignored."""
    if text == found_as:
        return True
    if SEPARATOR in text or (_PAUSE.search(text) and not _PAUSE.search(found_as)):
        return False
    if length > 2 or " " not in text:
        return True
    # `Văn An` may be typed `Van An`, but `văn an` may be ordinary words, and `Vạn Ẩn` differs.
    same_accents = list(map(lowered, text.split())) == list(map(lowered, found_as.split()))
    return not text.islower() and (same_accents or text.isascii())
