"""Reads phone numbers into E.164. A number without a country code is Vietnamese."""

import re

from vnner.values.numbers import DIGITS, plain

# People spell digits out to get past the filters of advertising sites.
_SPELLED_DIGITS = DIGITS | {"o": 0, "i": 1}
_SPELLED_DIGIT = re.compile("|".join(sorted(_SPELLED_DIGITS, key=len, reverse=True)))
_DECORATION = re.compile("[ ().,\\ufe0f\\u20e3-]")
_NUMBER = re.compile(r"\+?[0-9]+")
# These are numbers from before the renumbering of 2017 and 2018, which old texts still have.
_FORMER_NUMBER = re.compile(r"\+84(?:1[2689][0-9]{8}|[2-8][0-9]{8})")


def parse_phone(text: str, before: str = "", after: str = "") -> dict[str, object] | None:
    """Returns the `value` of a whole number. A partly hidden one has none."""
    import phonenumbers  # Its tables take a while to load.

    digits = _SPELLED_DIGIT.sub(lambda match: str(_SPELLED_DIGITS[match[0]]), plain(text))
    digits = _DECORATION.sub("", digits)
    if not _NUMBER.fullmatch(digits) or after.startswith(("*", "xx")):
        return None
    try:
        number = phonenumbers.parse(digits, "VN")
    except phonenumbers.NumberParseException:
        return None
    value = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    is_whole = _FORMER_NUMBER.fullmatch(value) or phonenumbers.is_valid_number(number)
    return {"value": value} if is_whole else None
