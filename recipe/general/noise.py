"""Labelled text again, as chat shortens it and as a scanner misreads it."""

import random
import re

from recipe.records import Record, rewritten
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
_LOOK_ALIKES = {vowel: row for row in _VOWELS for vowel in row} | _MISREAD


def as_chat(record: Record, chance: random.Random) -> Record:
    """With words shortened, and often without commas or capitals."""
    hasty, lower = chance.random() < 0.5, chance.random() < 0.6

    def shortened(found: re.Match[str]) -> str:
        short = chance.choice(_SHORTENED.get(found[0].lower(), found[0]).split())
        return short.capitalize() if found[0][0].isupper() else short

    def retyped(text: str, label: str | None) -> str:
        if label in (None, "LOC", "ORG"):
            text = _LONG_FORM.sub(
                lambda found: chance.choice([found[0], *2 * [shortened(found)]]), text
            )
            text = _NUMBERED_PLACE.sub(lambda found: found[0][0] + chance.choice(["", "."]), text)
        if hasty and label is None:
            text = _SEPARATOR.sub(" ", text)
        return text.lower() if lower else text

    return rewritten(record, retyped)


def as_scan(record: Record, chance: random.Random) -> Record:
    """With wrong accents and look-alike letters, and often with its lines run together."""
    rate, joined = chance.choice([0.01, 0.03, 0.06]), chance.random() < 0.6

    def misread(letter: str) -> str:
        if chance.random() >= rate * (1 if unaccented(letter) == letter else 3):
            return letter
        if letter in _MISREAD or not letter.isupper():
            return chance.choice(_LOOK_ALIKES.get(letter, letter))
        return chance.choice(_LOOK_ALIKES.get(letter.lower(), letter)).upper()

    def retyped(text: str, label: str | None) -> str:
        return "".join(map(misread, text.replace("\n", " ") if joined else text))

    return rewritten(record, retyped)
