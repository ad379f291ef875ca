"""Reads dates into ISO 8601. The day comes before the month, and no year is invented."""

import re
from datetime import date
from functools import lru_cache

from vnner.values.numbers import NUMBER, parse_number, plain

# A year, a month and a day, where 0 stands for a part that is not given.
Parts = tuple[int, int, int]

_LEAP_YEAR = 2000
_OTHER_CALENDAR = re.compile(r"\W*(?:âm|âl|al|am lich|tết|tcn|trước công nguyên)\b")
# A tagger may mark only a part of a date: tháng Tư [năm 2021].
_PART_BEFORE = re.compile(r"(?:ngày \d\d? )?(?:tháng (?!sau)\w+ )?$")
_PART_AFTER = re.compile(r"(?: tháng \d\d?\b(?![-/.]\d))?(?: năm \d{4}\b)?")
_FILLER = re.compile(r"^tu |\b(?:(?:thu \w+|chu nhat),?|hom|sang|trua|chieu(?: toi)?|dem) ")
_QUARTER = re.compile(r"q(?:uy|ui)? ?(?P<quarter>[1-4]|i{1,3}|iv)(?:\W+(?:nam )?(?P<year>\d{4}))?")
_QUARTERS = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_SEPARATOR = re.compile(r" ?(?:->?|,|\b(?:den|toi|va)\b) ?")
_SLANG_YEAR = re.compile(r"\b2k(\d\d?)\b")
_DAY = r"(?:(?:ngay|mung|mong) ?)"
_MONTH = r"(?:thang ?|(?:thg|th|t)\.? ?(?=\d))"
_YEAR = rf"(?:(?: ?[-/.,] ?| )(?P<year>\d{{4}})|/(?P<short>\d\d)|,? ?nam ?(?P<named>{NUMBER}))"
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"{_DAY}*(?P<day>\d\d?) ?([-/.]) ?(?P<month>\d\d?)"
        r"(?:(?: ?\2 ?|,? nam )(?:(?P<year>\d{4})|(?P<short>\d\d)))?",
        rf"{_DAY}?(?P<year>\d{{4}})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<day>\d\d)(?P<month>\d\d)(?:(?P<year>(?:19|20)\d\d)|(?P<short>\d\d))",
        r"(?P<month>\d\d?) ?[-/.] ?(?P<year>\d{4})",
        rf"(?:{_DAY}*(?P<day>{NUMBER}),? ?)?{_MONTH}(?P<month>{NUMBER}|gieng){_YEAR}?",
        r"(?:nam ?)?(?P<year>[12]\d{3})",
        rf"nam (?P<named>{NUMBER})",
        rf"{_DAY}+(?P<day>{NUMBER})",
    )
]


def parse_date(text: str, before: str = "", after: str = "") -> dict[str, object] | None:
    """Returns the `value` of a date or of a range of dates. A lunar date has none."""
    head, tail = (
        m[0] if m else "" for m in (_PART_BEFORE.search(before), _PART_AFTER.match(after))
    )
    if _OTHER_CALENDAR.match(after, len(tail)):
        return None
    value = _iso_value(head + text + tail) or _iso_value(text)
    return {"value": value} if value else None


@lru_cache(2**12)
def _iso_value(text: str) -> str | None:
    text = _FILLER.sub("", plain(text))
    text = _SLANG_YEAR.sub(lambda match: f"20{match[1]:0>2}", text)
    if match := _QUARTER.fullmatch(text):
        last_month = 3 * (_QUARTERS.get(match["quarter"]) or int(match["quarter"]))
        year = int(match["year"] or 0)
        return f"{_iso((year, last_month - 2, 0))}/{_iso((year, last_month, 0))}"
    if parts := _parse(text):
        return _iso(parts)
    for separator in _SEPARATOR.finditer(text):
        if ends := _parse_range(text[: separator.start()], text[separator.end() :]):
            first, last = ends
            # `ngày 2 và 3/9` is a range, and `ngày 2 và 9/9` is a list.
            is_list = separator[0].strip() in (",", "va") and sum(last) - sum(first) != 1
            return None if is_list else f"{_iso(first)}/{_iso(last)}"
    return None


def _parse_range(left: str, right: str) -> tuple[Parts, Parts] | None:
    """Returns both ends of a range. The first takes what it lacks from the second: 12-15/6/2024."""
    is_months = left.startswith("thang") and not right.startswith(("thang", "ngay"))
    last = _parse(f"thang {right}" if is_months else right)
    if not last:
        return None
    first = _parse(left) or _parse(f"ngay {left}" if last[2] else f"thang {left}")
    if not first or bool(first[2]) != bool(last[2]) or (first[0] and not last[0]):
        return None
    first = (first[0] or last[0], first[1] or last[1], first[2])
    crosses_new_year = not last[0] and first[1] > last[1]
    return (first, last) if _exists(first) and (first < last or crosses_new_year) else None


def _parse(text: str) -> Parts | None:
    match = next(filter(None, (layout.fullmatch(text) for layout in _LAYOUTS)), None)
    if not match:
        return None
    numbers = {}
    for name, written in match.groupdict().items():
        if written:
            number = 1 if written == "gieng" else parse_number(written)
            if number is None or (number < 1 and name != "short"):
                return None
            numbers[name] = int(number)
    year = numbers.get("year") or numbers.get("named", 0)
    if 0 < year < 100 or year >= 3000:
        return None
    if "short" in numbers:
        year = numbers["short"] + (2000 if numbers["short"] < 45 else 1900)
    parts = (year, numbers.get("month", 0), numbers.get("day", 0))
    return parts if _exists(parts) else None


def _exists(parts: Parts) -> bool:
    try:
        date(parts[0] or _LEAP_YEAR, parts[1] or 1, parts[2] or 1)
    except (ValueError, OverflowError):
        return False
    return True


def _iso(parts: Parts) -> str:
    """Returns `2024-06-12`, `2024-06` or `2024`. With no year: `--06-12`, `--06` or `---12`."""
    year, month, day = parts
    fields = (
        f"{year:04}" if year else "-",
        f"{month:02}" if month else "",
        f"{day:02}" * (day > 0),
    )
    return "-".join(fields).rstrip("-")
