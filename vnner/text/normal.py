"""The forms under which a word is looked up. The user's text itself is never rewritten."""

import re
import unicodedata
from typing import Literal

# Saved models record this name. What `spelling` returns must not change without a new one.
NORMALISATION = "nfkc-tone-last"

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_LOOK_ALIKES = str.maketrans(
    "ÐðƉ“”„«»‘’`–—‐‑−_", "ĐđĐ" + '"' * 5 + "'" * 3 + "-" * 5 + " ", INVISIBLE
)
_LOOK_ALIKE = re.compile(f"[{re.escape(''.join(map(chr, _LOOK_ALIKES)))}]")
_TONES = "\u0300\u0301\u0303\u0309\u0323"
_TONE_BEFORE_VOWEL = re.compile(
    f"([{_TONES}])([\u0302\u0306]?(?:[aeiouyAEIOUY][\u0302\u0306\u031b]?)+)"
)
# Ordering combining marks takes quadratic time, and nothing this long is a word.
_LONGEST_RESPELLED = 256
_PILE_OF_MARKS = re.compile(rf"[^\w\s\x00-\u02ff]{{{_LONGEST_RESPELLED}}}")
_MARK = re.compile("[\u0300-\u036f]")


def normalised(form: Literal["NFC", "NFD", "NFKC"], text: str) -> str:
    """`text` in a Unicode form, unless it has too long a run of marks to put in order."""
    is_piled = len(text) >= _LONGEST_RESPELLED and _PILE_OF_MARKS.search(text)
    return text if is_piled else unicodedata.normalize(form, text)


def spelling(word: str) -> str:
    """`word` in NFC, without invisible characters and look-alikes, its tone in a fixed place.

    Writers put the tone on different vowels (hòa, hoà), so it always goes on the last one.
    That is not how Vietnamese is spelled, but it gives every variant the same key.
    """
    if (word.isascii() and word.isalnum()) or len(word) > _LONGEST_RESPELLED:
        return word
    plain = word.translate(_LOOK_ALIKES) if _LOOK_ALIKE.search(word) else word
    letters = unicodedata.normalize("NFKD", plain)
    if misplaced := _TONE_BEFORE_VOWEL.search(letters):
        tone, vowels = misplaced.groups()
        letters = letters[: misplaced.start()] + vowels + tone + letters[misplaced.end() :]
    return unicodedata.normalize("NFC", letters).strip() or "_"


def unaccented(word: str) -> str:
    """`word` as typed without Vietnamese input: Đà Nẵng becomes Da Nang."""
    if word.isascii():
        return word
    bare = word.translate(_BARE_LETTERS)
    return bare if bare.isascii() else _without_marks(word)


def _without_marks(word: str) -> str:
    return _MARK.sub("", normalised("NFD", word)).replace("đ", "d").replace("Đ", "D")


# Looking up the letters of Vietnamese is several times as quick.
_BARE_LETTERS = {
    code: ord(_without_marks(chr(code))) for code in (*range(0x1B1), *range(0x1EA0, 0x1EFA))
}
