"""Normalises text for lookup, comparison and display. Offsets always refer to the original."""

import re
import unicodedata
from itertools import chain
from typing import Literal

# Saved models record this name, so any change to what `spelling` returns needs a new name.
NORMALISATION = "nfkc-tone-last"

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
# A Vietnamese syllable without accents: an onset, and then a closed or an open rhyme.
SYLLABLE = re.compile(
    r"(?:ngh?|[cgknpt]h|tr|[b-dghk-npqr-tvx])?"
    r"(?:(?:[aeiouy]|[iy]e|o[aeo]|u[aeoy]|uye)(?:n[gh]|ch|[cmnpt])?"
    r"|[aeou][iouy]|i[aou]|[iy]eu|oa[iy]|uay|uo[iu]|uya)"
)

_LOOK_ALIKES = str.maketrans(
    "ÐðƉ“”„«»‘’`–—‐‑−_", "ĐđĐ" + '"' * 5 + "'" * 3 + "-" * 5 + " ", INVISIBLE
)
_LOOK_ALIKE = re.compile(f"[{re.escape(''.join(map(chr, _LOOK_ALIKES)))}]")
_TONES = "\u0300\u0301\u0303\u0309\u0323"
_TONE_BEFORE_VOWEL = re.compile(
    f"([{_TONES}])([\u0302\u0306]?(?:[aeiouyAEIOUY][\u0302\u0306\u031b]?)+)"
)
# Unicode normalisation sorts combining marks in quadratic time, and no word is this long.
_MAX_WORD_LENGTH = 256
_LONG_RUN_OF_MARKS = re.compile(rf"[^\w\s\x00-\u02ff]{{{_MAX_WORD_LENGTH}}}")
_MARK = re.compile("[\u0300-\u036f]")
_UNIT = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|[^\w\s]")
_DROP_INVISIBLE = str.maketrans("\u200b", " ", INVISIBLE.replace("\u200b", ""))
# Control characters could move the cursor or recolour the screen, and bidi marks reorder a line.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: f"\\u{code:04x}" for code in _UNSAFE if chr(code) not in "\n\t"}

Phrase = tuple[str, ...]  # the spellings of a text's units


def normalised(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """Returns `text` in a Unicode normal form, or unchanged if it has a very long run of marks."""
    is_too_slow = len(text) >= _MAX_WORD_LENGTH and _LONG_RUN_OF_MARKS.search(text)
    return text if is_too_slow else unicodedata.normalize(form, text)


def spelling(word: str) -> str:
    """Returns `word` in NFC, without invisible or look-alike characters, and with its tone moved.

    Writers put the tone on different vowels (hòa, hoà), so it always goes on the last one.
    That is not how Vietnamese is spelled, but it gives every variant the same key.
    """
    if (word.isascii() and word.isalnum()) or len(word) > _MAX_WORD_LENGTH:
        return word
    plain = word.translate(_LOOK_ALIKES) if _LOOK_ALIKE.search(word) else word
    letters = unicodedata.normalize("NFKD", plain)
    if misplaced := _TONE_BEFORE_VOWEL.search(letters):
        tone, vowels = misplaced.groups()
        letters = letters[: misplaced.start()] + vowels + tone + letters[misplaced.end() :]
    return unicodedata.normalize("NFC", letters).strip() or "_"


def unaccented(word: str) -> str:
    """Removes the accents of `word`: Đà Nẵng becomes Da Nang."""
    if word.isascii():
        return word
    bare = word.translate(_BARE_LETTERS)
    return bare if bare.isascii() else _without_marks(word)


def _without_marks(word: str) -> str:
    return _MARK.sub("", normalised("NFD", word)).replace("đ", "d").replace("Đ", "D")


# A table of the Vietnamese letters is several times faster than normalising each word.
_BARE_LETTERS = {
    code: ord(_without_marks(chr(code))) for code in (*range(0x1B1), *range(0x1EA0, 0x1EFA))
}


class Speller(dict[str, Phrase]):
    """Turns texts into phrases that compare equal whatever their tokenisation or Unicode form.

    It caches the units of each string between spaces, because most of these recur.
    """

    def phrase(self, text: str) -> Phrase:
        return tuple(chain.from_iterable(map(self.__getitem__, text.split())))

    def __missing__(self, word: str) -> Phrase:
        units = [word] if word.isalnum() else _UNIT.findall(word.translate(_DROP_INVISIBLE))
        self[word] = phrase = tuple(map(spelling, units))
        return phrase


def escape_control_characters(text: str) -> str:
    """Makes `text` safe to print on a terminal, by writing control characters as JSON does."""
    return text.replace("\r\n", "\n").translate(_ESCAPES)
