"""Applies Excel's number formats, which may show the stored 900000123 as 0900000123."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import partial

# The formats that a file gives by number alone. Its dates follow the computer's region: Vietnam.
BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 14: "dd/mm/yyyy",
    15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM",
    20: "h:mm", 21: "h:mm:ss", 22: "dd/mm/yyyy h:mm", 37: "#,##0", 38: "#,##0",
    39: "#,##0.00", 40: "#,##0.00", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss",
}  # fmt: skip
_TOKEN = re.compile(r'(?i)"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.')
_DATE_FIELDS = {
    "yy": "{0:%y}", "yyy": "{0:%Y}", "yyyy": "{0:%Y}", "m": "{0.month}", "mm": "{0:%m}",
    "mmm": "{0:%b}", "mmmm": "{0:%B}", "d": "{0.day}", "dd": "{0:%d}", "ddd": "{0:%a}",
    "dddd": "{0:%A}", "h": "{hour}", "hh": "{hour:02}", "[h]": "{hours}", "s": "{0.second}",
    "ss": "{0:%S}", "am/pm": "{0:%p}", "[hh]": "{hours:02}",
}  # fmt: skip
_DIGITS = ("0", "#", "?")


def general(stored: str) -> str:
    """Shows a number as the General format does in a column that is wide enough for it."""
    return stored if stored.isdecimal() else f"{float(stored):.15g}"


def formatter(code: str, epoch: datetime) -> Callable[[str], str]:
    """Returns the function that shows a stored number in the format `code`.

    A format that would hide digits, such as fractions, millions or total minutes, is General.
    """
    tokens = _TOKEN.findall(code)
    tokens = tokens[: [*tokens, ";"].index(";")]  # The later sections are for negatives and zero.
    keys = [token.lower() for token in tokens]
    if not _DATE_FIELDS.keys().isdisjoint(keys) and not re.search(r"(?i)\[[ms]+\]", code):
        return partial(_date, _date_template(tokens), epoch)
    pattern = "".join(key for key in keys if key in (*_DIGITS, ",", ".", "/", "e+", "e-"))
    if not re.fullmatch(r"[0#?,]*[0#?](\.[0#?]*)?", pattern):
        return general
    return partial(_number, tokens, pattern)


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency and its region, as in [$₫-42A].
        return token[2:-1].partition("-")[0]
    # The others in brackets are colours and conditions, and `_` and `*` only add padding.
    return "" if token[0] in "[_*" else token.removeprefix("\\").strip('"')


def _date_template(tokens: list[str]) -> str:
    keys, parts = [token.lower() for token in tokens], []
    for index, (token, key) in enumerate(zip(tokens, keys, strict=True)):
        before = "".join(each for each in keys[:index] if each in _DATE_FIELDS)
        after = "".join(each for each in keys[index + 1 :] if each in _DATE_FIELDS)
        if key in ("m", "mm") and (before.endswith(("h", "]")) or after.startswith("s")):
            parts.append("{0:%M}")  # After hours or before seconds, `m` means minutes.
        elif key not in (".", "0") or not before.endswith("s"):  # Parts of a second are dropped.
            parts.append(_DATE_FIELDS.get(key) or re.sub("[{}]", "", _literal(token)))
    return "".join(parts)


def _date(template: str, epoch: datetime, stored: str) -> str:
    with suppress(OverflowError):  # A phone number in a column of dates is no date.
        elapsed = timedelta(seconds=round(float(stored) * 86_400))
        moment = epoch + elapsed
        hour = (moment.hour % 12 or 12) if "%p" in template else moment.hour
        return template.format(moment, hour=hour, hours=elapsed // timedelta(hours=1))
    return general(stored)


def _number(tokens: list[str], pattern: str, stored: str) -> str:
    value = Decimal(general(stored)) * 100 ** tokens.count("%")
    decimal_places = pattern.partition(".")[2]
    with localcontext(rounding=ROUND_HALF_UP):
        text = f"{abs(value):{',' * (',' in pattern)}.{len(decimal_places)}f}"
    whole, _, decimals = text.partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_places.count("0"), "0")
    # From the right, each place takes one digit. The first takes all that are left.
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    places = places[: len(places) - len(decimal_places)]
    parts = ["" if token in (*_DIGITS, ",", ".") else _literal(token) for token in tokens]
    for place in reversed(places):
        cut = 0 if place == places[0] else -1
        whole, parts[place] = whole[:cut], whole[cut:] or "0" * (tokens[place] == "0")
    parts[places[-1]] += f".{decimals}" if decimals else ""
    return "-" * (value < 0) + "".join(parts).strip()
