"""Reading through escapes and markup, which would hide a name from the tagger but from no reader.

Each match of a pattern is read as one character. What is hidden is then carried back to the text
as it was written, so that nothing else in it changes.
"""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable

from vnner.masking.passages import Replacement

# What markup is read as: a space, the end of a sentence, and a word. No placeholder covers any.
JOINER, BREAK, OBJECT = "\x1f", "\t", "\ufffc"

_INLINE = "a|b|i|u|s|em|strong|span|font|mark|small|sub|sup|code"
_BLOCKS = (
    "html|head|title|meta|link|style|script|body|header|footer|nav|main|section|article|div|p|br|"
    "hr|pre|blockquote|h[1-6]|ul|ol|li|dl|dt|dd|table|thead|tbody|tfoot|tr|th|td|img|form|input|"
    "label|button|!doctype[ ]html"
)
_NAMED = (
    "[A-Za-z](?:grave|acute|circ|tilde|uml)|ETH|eth|nbsp|amp|quot|apos|lt|gt|[lr][sda]quo|"
    "[nm]dash|hellip"
)
# A tag's end, or what leads to an attribute's value, which is read as it may hold a name.
_TAG_END = r"""(?:\ ?/?>|\s+[a-z:-]{2,20}=["']?(?:mailto:|tel:)?)"""
# Each starts with a plain character, which lets the search skip to it.
_ESCAPES = rf"""
    &(?P<reference>\#[0-9]{{1,7}}|\#[xX][0-9a-fA-F]{{1,6}}|{_NAMED});
  | \\u(?P<code>[0-9a-fA-F]{{4}})
  | \\(?P<line>[nrt])(?=[A-ZĐ0-9\\])  # but not in C:\nam
  | \x1b(?P<colour>\[[0-9;]{{0,20}}m)
  | </?(?P<inline>(?i:{_INLINE})){_TAG_END}
  | </?(?P<block>(?i:{_BLOCKS})){_TAG_END}
  | "(?P<attribute>{_TAG_END})
"""
# UTF-8 that was taken for Latin-1, as in all that Facebook exports.
_MISREAD = r"| (?P<misread>[\xc2-\xf4][\x80-\xbf]+)"
_SIGN = re.compile(r"[&\\<\[\x80-\xbf]")


class Escapes:
    """Those of HTML, of terminals and of JSON within text, and earlier placeholders."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.placeholder = re.compile(rf"\[(?:{'|'.join(map(re.escape, labels))})_\d{{1,7}}\]")
        pattern = f"{_ESCAPES} | {self.placeholder.pattern}"
        self._pattern = re.compile(pattern, re.VERBOSE)
        self._with_misread = re.compile(pattern + _MISREAD, re.VERBOSE)

    def plain(self, text: str) -> str:
        """`text` as a reader sees it."""
        return self._pattern_for(text).sub(_character, text) if _SIGN.search(text) else text

    def matches(self, text: str) -> Iterable[re.Match[str]]:
        """Those that `plain` reads as one character each."""
        return self._pattern_for(text).finditer(text)

    def _pattern_for(self, text: str) -> re.Pattern[str]:
        try:
            text.encode("latin-1").decode()
        except UnicodeError:
            return self._pattern
        return self._with_misread


def _character(match: re.Match[str]) -> str:
    match match.lastgroup:
        case "reference":
            return html.unescape(match[0])[:1] or " "
        case "code":
            return chr(int(match["code"], 16))
        case "misread":
            return match[0].encode("latin-1").decode()
        case "inline" | "colour":
            return JOINER
        case "block" | "attribute" | "line":
            return BREAK
    return OBJECT


def as_written(
    replacements: Iterable[Replacement], escapes: Iterable[re.Match[str]]
) -> list[Replacement]:
    """From offsets in a text where each of `escapes` is one character, to those in the original."""
    places, shifts = list[int](), [0]
    for escape in escapes:
        start, end = escape.span()
        places.append(start - shifts[-1])
        shifts.append(shifts[-1] + end - start - 1)

    def offset(at: int) -> int:
        return at + shifts[bisect_left(places, at)]

    return [Replacement(offset(start), offset(end), new) for start, end, new in replacements]
