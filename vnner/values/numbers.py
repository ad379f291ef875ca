"""Reads numbers that are written in digits, in Vietnamese words, or in both."""

import re
from decimal import Decimal

from vnner.text.normal import INVISIBLE, normalised, unaccented

DIGITS = {
    word: digit
    for digit, words in enumerate(
        ("khong", "mot", "hai", "ba", "bon tu", "nam lam nham", "sau", "bay", "tam", "chin")
    )
    for word in words.split()
}
MAGNITUDES = {
    word: 10**power
    for power, words in {
        3: "nghin ngan ngin nghan k",
        4: "van",
        6: "trieu tr cu chai m",
        9: "ty ti toi",
    }.items()
    for word in words.split()
}
# A pattern for a small whole number, in digits or in words.
NUMBER = rf"(?:\d{{1,4}}|(?:(?:{'|'.join(DIGITS)}|muoi|tram|nghin|ngan|linh|le)\b ?)+?)"

_PLAIN_PUNCTUATION = str.maketrans("–—‐‑−~_’", "------ '", INVISIBLE)
_TOKEN = re.compile(r"[0-9](?:[0-9.,]*[0-9])?|[a-z]+|[^ ,.]")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_UNGROUPED = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_SPACE_IN_NUMBER = re.compile(r"(?<=[0-9]) (?=\.?[0-9]{3}(?![0-9]))")


def plain(text: str) -> str:
    """Returns `text` in lower case, without accents, and with single spaces and plain hyphens."""
    text = unaccented(normalised("NFKC", text).lower().replace("ð", "d"))
    return " ".join(text.translate(_PLAIN_PUNCTUATION).split())


def parse_number(text: str) -> Decimal | None:
    """Returns the number in a plain text such as `1.200,5`, `3 ty 2` or `hai trieu ruoi`."""
    groups: list[tuple[Decimal, int]] = []  # each finished part, with its magnitude
    tokens: list[str] = []
    for token in _TOKEN.findall(_SPACE_IN_NUMBER.sub("", text)):
        if not (magnitude := MAGNITUDES.get(token)):
            tokens.append(token)
            continue
        # A magnitude also multiplies the smaller parts before it: 2 ngàn 700 tỷ.
        smaller = [amount for amount, earlier in groups if earlier < magnitude]
        del groups[len(groups) - len(smaller) :]
        count = _count(tokens, magnitude) if tokens else Decimal(0)
        if count is None or not (count or smaller) or (groups and groups[-1][1] == magnitude):
            return None  # Without a count, `nghìn tỷ` means thousands of billions.
        groups.append(((sum(smaller) + count) * magnitude, magnitude))
        tokens = []
    if not groups:
        return _count(tokens)
    rest = _remainder(tokens, groups[-1][1]) if tokens else Decimal(0)
    return None if rest is None else sum(amount for amount, _ in groups) + rest


def _remainder(tokens: list[str], magnitude: int) -> Decimal | None:
    """Reads what follows the last magnitude. Speech drops the next: `3 tỷ 2` is 3.2 billion."""
    first = "5" if tokens[0] == "ruoi" else str(DIGITS.get(tokens[0], tokens[0]))
    if len(tokens) == 1 and re.fullmatch("[0-9]{1,3}", first):
        is_ambiguous = re.fullmatch("[1-9]0", first)  # `3 tỷ 50` is 3.05 or 3.5 billion.
        return None if is_ambiguous else Decimal(f"0.{first}") * magnitude
    count = _count(tokens)
    if count is None or count >= magnitude:
        return None
    is_clipped = count < 1000 and magnitude >= 10**6 and tokens[0] != "khong"
    return count * magnitude / 1000 if is_clipped else count


def _count(tokens: list[str], magnitude: int = 1) -> Decimal | None:
    """Returns a number without a magnitude word. `magnitude` is that of the word after it."""
    if len(tokens) != 1 or not tokens[0][0].isdigit():
        return Decimal("0.5") if tokens == ["nua"] else _below_thousand(tokens)
    grouped = _GROUPED.fullmatch(tokens[0])
    # Before a large magnitude a lone comma is the decimal mark: 2,650 tỷ.
    if grouped and not (magnitude >= 10**6 and re.fullmatch("[0-9]+,[0-9]+", tokens[0])):
        return Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    return Decimal(tokens[0].replace(",", ".")) if _UNGROUPED.fullmatch(tokens[0]) else None


def _below_thousand(tokens: list[str]) -> Decimal | None:
    match [int(token) if token.isdecimal() else DIGITS.get(token, token) for token in tokens]:
        case [int(hundreds), "tram", "ruoi"]:
            return Decimal(100 * hundreds + 50)
        case [int(hundreds), "tram", int(tens)] if tens < 10:
            return Decimal(100 * hundreds + 10 * tens)
        case [int(hundreds), "tram", *_]:
            rest = _below_thousand(tokens[2:]) if tokens[2:] else Decimal(0)
            return None if rest is None else 100 * hundreds + rest
        case [int(ones)] | ["linh" | "le", int(ones)]:
            return Decimal(ones)
        case ["muoi"]:
            return Decimal(10)
        case ["muoi", int(ones)]:
            return Decimal(10 + ones)
        case [int(tens), "muoi" | "chuc"]:
            return Decimal(10 * tens)
        case [int(tens), "muoi", int(ones)]:
            return Decimal(10 * tens + ones)
        case [int(), int(), int(), int()] as digits:  # A year: một chín bảy lăm.
            return Decimal("".join(map(str, digits)))
        # `hai lăm` is 25, but `hai ba` is two or three.
        case [int(tens), int(ones)] if tokens[1] in ("mot", "tu", "lam", "nham"):
            return Decimal(10 * tens + ones)
    return None
