"""Augments labelled text, by rewriting it as chat, OCR output, wrapped lines and judgments."""

import random
import re
import string
from collections.abc import Iterator
from itertools import islice

from recipe.records import Record, join, rewrite
from vnner.text.normal import unaccented

_SHORTENED = {
    "không": "k ko kg hok khg hông",
    "được": "đc dc đk dk",
    "người": "ng ngta",
    "mình": "m mk mik",
    "bạn": "b bn",
    "anh": "a",
    "chị": "c",
    "em": "e",
    "với": "vs",
    "rồi": "r rùi",
    "gì": "j",
    "vậy": "v z",
    "biết": "bit bik",
    "nhưng": "nhg",
    "trong": "trg",
    "cũng": "cx",
    "mọi người": "mn mng",
    "điện thoại": "đt dt",
    "địa chỉ": "đc dc đ/c",
    "liên hệ": "lh",
    "nhân viên": "nv",
    "sản phẩm": "sp",
    "bác sĩ": "bs",
    "bệnh viện": "bv",
    "công ty": "cty",
    "đại học": "đh dh",
    "thành phố": "tp tp.",
    "sài gòn": "sg",
    "hà nội": "hn",
    "hồ chí minh": "hcm",
    "việt nam": "vn",
    "trung quốc": "tq",
    "đà nẵng": "đn",
    "hải phòng": "hp",
}
_LONG_FORM = re.compile(rf"\b(?:{'|'.join(_SHORTENED)})\b", re.IGNORECASE)
_NUMBERED_PLACE = re.compile(r"\b(quận|phường) (?=\d)", re.IGNORECASE)
_SEPARATOR = re.compile(r" ?[,;:–-] ")
_MISREAD = {
    "l": "1I",
    "I": "l1",
    "0": "O",
    "O": "0",
    "đ": "d",
    "Đ": "D",
    "ư": "u",
    "ơ": "o",
    "5": "S",
}
_VOWELS = ("aàáảãạăằắẳẵặâầấẩẫậ", "eèéẻẽẹêềếểễệ", "oòóỏõọôồốổỗộơờớởỡợ", "uùúủũụưừứửữự", "iìíỉĩị")
_PLACE_WITH_NOUN = re.compile(r"\b((?:xã|phường|huyện|quận|thôn|ấp|đường|thị trấn) \w)[\w ]+$")
_LOOK_ALIKES = {vowel: row for row in _VOWELS for vowel in row} | _MISREAD


def as_chat(record: Record, rng: random.Random) -> Record:
    """Abbreviates words, and often drops commas and capitals."""
    no_commas, lower = rng.random() < 0.5, rng.random() < 0.6

    def shortened(found: re.Match[str]) -> str:
        short = rng.choice(_SHORTENED.get(found[0].lower(), found[0]).split())
        return short.capitalize() if found[0][0].isupper() else short

    def retyped(text: str, label: str | None) -> str:
        if label in (None, "LOC", "ORG"):
            text = _LONG_FORM.sub(
                lambda found: rng.choice([found[0], *2 * [shortened(found)]]), text
            )
            text = _NUMBERED_PLACE.sub(lambda found: found[0][0] + rng.choice(["", "."]), text)
        if no_commas and label is None:
            text = _SEPARATOR.sub(" ", text)
        return text.lower() if lower else text

    return rewrite(record, retyped)


def as_scan(record: Record, rng: random.Random) -> Record:
    """Adds wrong accents and look-alike letters, and often joins the lines."""
    rate, joined = rng.choice([0.01, 0.03, 0.06]), rng.random() < 0.3

    def misread(letter: str) -> str:
        if rng.random() >= rate * (1 if unaccented(letter) == letter else 3):
            return letter
        if letter in _MISREAD or not letter.isupper():
            return rng.choice(_LOOK_ALIKES.get(letter, letter))
        return rng.choice(_LOOK_ALIKES.get(letter.lower(), letter)).upper()

    def retyped(text: str, label: str | None) -> str:
        return "".join(map(misread, text.replace("\n", " ") if joined else text))

    return rewrite(record, retyped)


def as_wrapped(record: Record, rng: random.Random) -> Record:
    """Breaks long lines at spaces, as text from a PDF has them. The offsets stay the same."""
    width = rng.randint(40, 100)
    full_line = rf"(?=.{{{width + 1}}})(.{{1,{width}}}) (?=\S)"
    return record | {"text": re.sub(full_line, r"\1\n", record["text"])}


def as_lines(records: list[Record], rng: random.Random) -> Iterator[Record]:
    """Joins a few records at a time, each on its own line, as in a list or the log of a chat."""
    remaining = iter(rng.sample(records, len(records)))
    while lines := list(islice(remaining, rng.randint(2, 6))):
        yield join(lines, "\n")


def as_judgment(record: Record, rng: random.Random) -> Record:
    """Cuts given names and small places to their initials, as courts do before they publish."""

    def anonymise(text: str, label: str | None) -> str:
        if label == "PER" and text.istitle():
            *others, given = text.split()
            return " ".join([*others, given[0] + rng.choice(["", "", "", "1", "2"])])
        return _PLACE_WITH_NOUN.sub(r"\1", text) if label in ("LOC", "ORG") else text

    return rewrite(record, anonymise)


def mistype(text: str, rng: random.Random) -> str:
    """Makes up to two typing errors: a character is dropped, added, replaced or unaccented."""
    for _ in range(rng.choice([0, 1, 1, 2]) if len(text) > 4 else 0):
        at = rng.randrange(len(text))
        old, stray = (
            text[at],
            rng.choice(2 * string.ascii_lowercase + string.ascii_uppercase + "17"),
        )
        new = rng.choice(["", "", old + stray, stray, unaccented(old), old.swapcase()])
        text = text[:at] + new + text[at + 1 :]
    return text.strip()
