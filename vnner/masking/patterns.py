"""Finds the contacts, codes and secrets that a fixed pattern finds more surely than a model."""

import re
from collections.abc import Iterator

from vnner.masking.passages import Mention
from vnner.masking.plain_names import is_name_syllable

_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
# A tab, a bar or a line break is a gap only after a long group, unlike in a list such as 01, 02.
_GAP = r"(?:[ .\x1f-]|\x1f |\) ?| ?\(|(?<=\d{3})(?:\t| ?\| ?|\r?\n))"
_NO_DATE = r"(?<!\d[./:-]0)(?!\d[.-]\d\d?[.-]\d{4}\b)"
_PRONOUNS = ("mình", "minh", "em", "tôi", "toi", "tên", "ten")
_AFTER_PRONOUN = "|".join(rf"(?<=\b{word} )" for word in _PRONOUNS)
_END_OF_CLAUSE = r"(?= ?(?:[,.!\n\x1e]|ạ|nh[eé]\b|$))"
_BASE64 = "[a-z0-9+/]"
_PASSWORD = "mật khẩu|mat khau|password|passwd|pwd|pass|mk|mã pin|ma pin|otp|cvv"
_SECRET = (
    r"\d{3,8}\b|(?<=[à:] )(?:\w+ ){0,2}?\S{0,32}\d\S{0,32}"  # digits, or a few words after "là"
)
_SOCIAL_SITES = ("facebook", "fb", "zalo", "tiktok", "instagram", "linkedin", "t")
_AFTER_SOCIAL_SITE = "|".join(rf"(?<=\b{site}\.)" for site in _SOCIAL_SITES)

# These match in lower-cased text. Each starts with a plain character or a set of them, because
# only then can the search skip ahead. That is why a look-behind comes second.
_PATTERNS = [
    (label, re.compile(pattern))
    for label, pattern in (
        # A phone number with a country code, or with a leading zero and not the form of a date.
        ("PHONE", rf"\+(?<![\w+]\+)[1-9](?:(?![\t\r\n|]){_GAP}?\d){{7,13}}(?!\d)"),
        ("PHONE", rf"0(?<!\d0){_NO_DATE}[1-9](?:{_GAP}?\d){{8,9}}?(?!\d)"),
        ("PHONE", r"\(\d{3}\) ?\d{3}-\d{4}(?!\d)"),
        # The part before the @ is added by `widen`.
        ("EMAIL", r"@(?<=\w@)[\w-]{1,63}(?:\.[a-z][a-z0-9-]{1,62}){1,8}"),
        # A citizen's identity number, which may be wrapped, and digits written one to a box.
        ("ID", r"0(?<![\d.,]0)(?:\d{11}|\d{5,8}\r?\n\d{3,6})(?!\d)"),
        ("ID", r"[0-9](?<!\d\d)(?:(?:\t| ?\| ?|\] ?\[)\d(?!\d)){8,}"),
        # IPv4, IPv6 and MAC addresses.
        ("ID", rf"[0-9](?<![\w.]\d)\d?\d?(?:\.{_BYTE}){{3}}(?!\.?\d)"),
        ("ID", r":(?:(?:[0-9a-f]{1,4}:){4,6}|(?:[0-9a-f]{1,4}:){0,5}:)(?::?[0-9a-f]{1,4}){1,6}\b"),
        ("ID", rf"(?:{_PASSWORD})(?: wi-?fi| mới)?(?: ?[:=] ?(\S{{3,64}})| (?:là:? )?({_SECRET}))"),
        # The account in the address of a profile.
        ("ID", rf"\.(?:{_AFTER_SOCIAL_SITE})(?:com|me)/([\w@./-]*\w)"),
        # Base64 can hold anything, such as the body of an e-mail, so it is hidden whole.
        ("ID", rf"{_BASE64}{{60,}}(?:\r?\n{_BASE64}+(?==*(?:\r?\n|$)))*=*"),
        ("ID", r"=\?[\w-]{1,20}\?[bq]\?[^\s?]+\?="),  # as in the header of an e-mail
        # Someone gives their name, as in `shop oi minh la vui`.
        ("PER", rf" (?=là |la |tên |ten )(?:{_AFTER_PRONOUN})\w+ (\w+){_END_OF_CLAUSE}"),
    )
]
_JOINED_PARTS = {
    label: re.compile(rf"[^\W_]*(?:[{joiners}]+[^\W_]+)*")
    for label, joiners in (("EMAIL", "_.+-"), ("ID", "_./:-"), ("", "_"))
}
# Courts shorten a given name to its initial and a number, as in `Trịnh Thị L6`.
_INITIAL = re.compile(r" [A-ZĐ]\d{0,2}\b")
_MAX_GROWTH = 64  # characters on each side


def find_patterns(text: str) -> Iterator[Mention]:
    """Yields the phone numbers, e-mail and IP addresses, identity numbers, passwords and so on."""
    lower_case = text.replace("İ", "I").lower()  # The lower case of İ would shift the offsets.
    for label, pattern in _PATTERNS:
        for match in pattern.finditer(lower_case):
            if label != "PER" or is_name_syllable(match[1]):
                yield Mention(*match.span(match.lastindex or 0), label)


def widen(text: str, mention: Mention) -> Mention:
    """Extends a mention over the whole code, account name or name of which it is a part."""
    start, end, label, confident = mention
    if label == "PER" and " " in text[start:end] and (initial := _INITIAL.match(text, end)):
        return mention._replace(end=initial.end())
    if label not in _JOINED_PARTS and "_" not in text[start - 1 : start] + text[end : end + 1]:
        return mention
    joined = _JOINED_PARTS.get(label, _JOINED_PARTS[""])
    before = joined.match(text[max(start - _MAX_GROWTH, 0) : start][::-1])
    after = joined.match(text, end, end + _MAX_GROWTH)
    assert before and after
    return Mention(start - before.end(), after.end(), label, confident)
