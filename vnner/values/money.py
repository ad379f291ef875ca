"""Reads sums of money: `3tr5`, `1.200,5 USD`, `hai triệu rưỡi`, `7-8 triệu`."""

import re
from decimal import Decimal
from functools import lru_cache

from vnner.text.normal import normalised
from vnner.values.numbers import parse_number, plain

_DOLLAR = "(?:do ?la|do|dollars?)"
_CURRENCIES = {
    "VND": "(?:viet nam )?dong(?: viet nam| vn| bac)?|vnd(?:ong)?|d|₫|bac",
    "USD": rf"usd|us\$|\$|(?:{_DOLLAR}(?: my)?|my kim)",
    "EUR": "euros?|eur|€",
    "GBP": "bang(?: anh)?|gbp|£",
    "JPY": "yen(?: nhat)?|jpy",
    "CNY": "(?:nhan dan )?te|ndt|cny|rmb",
    "KRW": "won|krw|₩",
    "INR": "rupees?|inr|₹",
    "MYR": "ringgit|myr",
    "THB": "baht|thb",
    "RUB": "rup|ruble|rub",
    "AUD": f"{_DOLLAR} (?:uc|australia)|aud",
    "CAD": f"{_DOLLAR} canada|cad",
    "SGD": f"{_DOLLAR} sing(?:apore)?|sgd",
    "HKD": f"{_DOLLAR} hong kong|hkd",
    "TWD": "(?:tan )?dai te|twd",
}
_CURRENCY = "|".join(f"(?P<{code}>{names})" for code, names in _CURRENCIES.items())
_CURRENCY_AFTER = re.compile(rf"(?:{_CURRENCY})(?: chan)?[ ./]*$")
_CURRENCY_BEFORE = re.compile(rf"^(?:{_CURRENCY}) ?(?=[0-9])")
_RANGE = re.compile(r" ?(?:->?|\bden\b|(?<=[0-9] )toi(?= [0-9])) ?")
# A contract repeats the number in words: 6.000.000 (sáu triệu) đồng.
_IN_WORDS = re.compile(r"(?<=[0-9]) ?\([a-z]+ [a-z ,]+\)(?= [a-z])")
# A tagger may mark only a part of a sum. A plain word after it is added; anything else spoils it.
_PART_BEFORE = re.compile(r"(?:mấy|vài|dăm|mư[ơờ]i|trăm|nghìn|ngàn|triệu|t[ỷỉ])(?P<comma>,)?\s+$")
_PART_AFTER = re.compile(
    r",?\s+(?:[^\W\d]+\s+(?:nghìn|ngàn|triệu)|(?:[^\W\d]+\s+)?(?:mươi|trăm))\b"
)
_CONTINUATION = re.compile(
    r"(?:\s*(?:triệu|tỷ|tỉ|nghìn|ngàn|rưỡi|mấy|usd|euro|đô la|nhân dân tệ|bảng anh|won"
    r"|úc|australia|canada|sing(?:apore)?|h[oồ]ng k[oô]ng|đài loan|new zealand)\b)+"
)
_DOTTED_BILLIONS = re.compile(r"[0-9]\.[0-9]{3} ?t[iy]\b")
# `1,500 tỷ đồng` may have either decimal mark, and `5.000.000 triệu` says millions twice.
_UNCLEAR_MAGNITUDE = re.compile(r"\b[0-9]+,[0-9]00 t[iy] dong|[0-9][.,][0-9]00[.,]000 ?(?:tr|k|ng)")
_PRICE_CUE = re.compile(r"(?<!trị )\bgiá\b|m2")


def parse_money(text: str, before: str = "", after: str = "") -> dict[str, object] | None:
    """Returns the `value`, `amount` and `currency` of a sum, and the `amount_to` of a range."""
    if normalised("NFC", text).lower().startswith("mươi"):
        return None  # It lost its first word. Without accents, it would be read as mười.
    continuation = _CONTINUATION.match(after)
    text = _IN_WORDS.sub("", plain(text + continuation[0] if continuation else text))
    in_words, part = text[:1].isalpha(), _PART_BEFORE.search(before[-8:])
    if (part and (in_words or not part["comma"])) or (in_words and _PART_AFTER.match(after)):
        return None
    # `3.550 tỷ` is 3,550 billion in the news, and 3.55 billion in an advertisement for a flat.
    if _DOTTED_BILLIONS.match(text) and (
        _PRICE_CUE.search(before) or not ("00" in text or "d" in text)
    ):
        return None
    if _UNCLEAR_MAGNITUDE.search(text) or not (parsed := _parse_sums(text)):
        return None
    amounts, currency = parsed
    numbers = [int(amount) if amount == int(amount) else float(amount) for amount in amounts]
    fields = {"value": f"{'-'.join(map(str, numbers))} {currency}", "currency": currency}
    return fields | dict(zip(("amount", "amount_to"), numbers, strict=False))


@lru_cache(2**12)
def _parse_sums(text: str) -> tuple[list[Decimal], str] | None:
    """Returns one amount or the two ends of a range, with their currency."""
    amounts, currencies = [], set()
    for part in _RANGE.split(text.removeprefix("tu ")):
        if currency := _CURRENCY_AFTER.search(part) or _CURRENCY_BEFORE.search(part):
            currencies.add(currency.lastgroup)
            part = part[: currency.start()] + part[currency.end() :]
        if (amount := parse_number(part)) is None:
            return None
        amounts.append(amount)
    if len(amounts) > 2 or len(currencies) > 1 or amounts[-1] >= 10**18:
        return None
    # A bare `giá 150` or `2990` leaves out its unit, which may be thousands or millions.
    if not currencies and (amounts[-1] < 1000 or (text.isdigit() and amounts[-1] < 10_000)):
        return None
    if len(amounts) == 2:
        # The first end may share the magnitude of the second: 7-8 triệu, 800-1,2 tỷ.
        while 0 < amounts[0] * 1000 < amounts[1] and not _RANGE.split(text)[0][-1].isalpha():
            amounts[0] *= 1000
        if not amounts[0] < amounts[1] <= amounts[0] * 100:
            return None
    return amounts, next(iter(currencies), None) or "VND"
