"""Decodes escapes and markup, which hide a name from the tagger but not from a reader.

Entities are found in the decoded text. Their offsets are then mapped back to the text as it was
written, so that nothing else in it changes.
"""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from vnner.masking.passages import Extent, Passage
from vnner.text.layout import starts_when_joined

# Markup is decoded as a space, a sentence break or an opaque word. No placeholder covers these.
JOINER, BREAK, OBJECT = "\x1f", "\t", "\ufffc"
SEPARATOR = "\x1e"  # This stands between two passages, and nowhere else.

_INLINE_TAGS = "a|b|i|u|s|em|strong|span|font|mark|small|sub|sup|code"
_BLOCK_TAGS = (
    "html|head|title|meta|link|style|script|body|header|footer|nav|main|section|article|div|p|br|"
    "hr|pre|blockquote|h[1-6]|ul|ol|li|dl|dt|dd|table|thead|tbody|tfoot|tr|th|td|img|form|input|"
    "label|button|!doctype[ ]html"
)
_NAMED_REFERENCES = (
    "[A-Za-z](?:grave|acute|circ|tilde|uml)|ETH|eth|nbsp|amp|quot|apos|lt|gt|[lr][sda]quo|"
    "[nm]dash|hellip"
)
# This ends a tag, or leads to an attribute's value, which is read because it may hold a name.
_TAG_END = r"""(?:\ ?/?>|[ \t\r\n]+[a-z:-]{2,20}=["']?(?:mailto:|tel:)?)"""
# Each alternative starts with a literal character, which lets the search skip ahead quickly.
_ESCAPES = rf"""
    &(?P<reference>\#[0-9]{{1,7}}|\#[xX][0-9a-fA-F]{{1,6}}|{_NAMED_REFERENCES});
  | \\u(?P<code_point>[0-9a-fA-F]{{4}})
  | \\(?P<line>[nrt])(?=[A-ZĐ0-9\\])  # but not in C:\nam
  | %(?P<percent>(?i:[c-f][0-9a-f](?:%[89ab][0-9a-f]){{1,3}}|[2-4][0-9a-f]))
  | =(?P<quoted_printable>[C-F][0-9A-F](?:(?:=\r?\n)?=[89AB][0-9A-F]){{1,3}}
       | (?<=[^\s=]=)\r?\n  # a soft line break
       | [2-7][0-9A-F](?:(?==[0-9A-F]{{2}})|(?<==..=..)))  # ASCII counts only beside another code
  | \*(?P<bold>(?<!\*\*)\*(?!\*))
  | \n(?P<quotation>(?:>\ ?)+)
  | \x1b(?P<colour>\[[0-9;]{{0,20}}m)
  | </?(?P<inline>(?i:{_INLINE_TAGS})){_TAG_END}
  | </?(?P<block>(?i:{_BLOCK_TAGS})){_TAG_END}
  | "(?P<attribute>{_TAG_END})
  | /(?P<token_tag>O|[BIESUL]-[A-Z_]+)(?!\S)  # as in Trần/B-PER
  | \[(?P<placeholder>[^\W\d_][\w-]{{0,40}}_\d{{1,9}})\]
  # These are Vietnamese letters in UTF-8 that was read as Latin-1, as in Facebook's exports.
  | Ã[\x80-\xbf] | Ä[\x80-\xbf] | Å[\x80-\xbf] | Æ[\x80-\xbf] | á[º»][\x80-\xbf]
"""
# Searching for this is slow, so it is added only for a text that has combining marks.
_DECOMPOSED = r"| (?P<decomposed>\w[\u0300-\u036f]{1,3})"
_COMBINING_MARK = re.compile("[\u0300-\u036f]")


class DecodedText:
    """Replaces each match of `escapes` by `decode`, and maps offsets back to the original."""

    def __init__(
        self, written: str, escapes: re.Pattern[str], decode: Callable[[re.Match[str]], str]
    ) -> None:
        # For each escape, these have its end in `text`, and how much longer `written` is so far.
        self._ends, self._shifts = list[int](), [0]

        def replace(match: re.Match[str]) -> str:
            decoded = decode(match)
            self._shifts.append(self._shifts[-1] + len(match[0]) - len(decoded))
            self._ends.append(match.end() - self._shifts[-1])
            return decoded

        self.text = escapes.sub(replace, written)

    def written_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._ends, offset)]


class JoinedPassages(DecodedText):
    """Joins passages into one decoded text, because searching many short texts in turn is slow.

    A placeholder of one of `labels` is decoded as `OBJECT`, so that it is not masked again.

    Attributes:
        written_text: The texts of the passages, joined by `SEPARATOR`.
        texts: The decoded text of each passage.
        starts: Where each of those starts in `text`.
    """

    def __init__(self, passages: list[Passage], labels: frozenset[str]) -> None:
        written = SEPARATOR.join([each.text.replace(SEPARATOR, "\f") for each in passages])
        pattern = _ESCAPES + _DECOMPOSED if _COMBINING_MARK.search(written) else _ESCAPES
        super().__init__(
            written,
            re.compile(pattern, re.VERBOSE),
            lambda match: _decode(match, labels).replace(SEPARATOR, BREAK),
        )
        self.passages, self.written_text, self.texts = passages, written, self.text.split(SEPARATOR)
        self.starts: list[int] = starts_when_joined(self.texts).tolist()
        self._written_starts = list(map(self.written_offset, self.starts))

    def position(self, offset: int) -> int:
        """Returns the position of the passage that holds `offset`."""
        return bisect_right(self.starts, offset) - 1

    def as_written(self, position: int, start: int, end: int) -> Extent:
        """Converts a span of `text` to offsets in a passage as it was written."""
        passage_start = self._written_starts[position]
        return self.written_offset(start) - passage_start, self.written_offset(end) - passage_start


def _decode(match: re.Match[str], labels: frozenset[str]) -> str:
    match match.lastgroup:
        case "reference":
            return html.unescape(match[0]) or " "
        case "code_point":
            return chr(int(match["code_point"], 16))
        case "percent" | "quoted_printable":
            return bytes.fromhex(match[0].replace(match[0][0], "")).decode(errors="replace")
        case "decomposed":
            return unicodedata.normalize("NFC", match[0])
        case "inline" | "bold" | "colour" | "token_tag":
            return JOINER
        case "quotation":
            return "\n" + JOINER
        case "placeholder":
            return OBJECT if match["placeholder"].rpartition("_")[0] in labels else match[0]
        case "block" | "attribute" | "line":
            return BREAK
    return match[0].encode("latin-1").decode()
