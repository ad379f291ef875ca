"""Entities from offsets, whatever the annotation tool counted. Most do not say."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from vnner.document import Entity
from vnner.formats.findings import quoted
from vnner.formats.source import Source

CODE_POINTS, UTF16 = "code points", "UTF-16 units"

_MARKS = "\u0300-\u036f\u20e3\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
# Enough of Unicode's rules for Vietnamese and emoji: flags, marks, skin tones and joiners.
_GRAPHEME = re.compile(
    rf"\r\n|[\U0001f1e6-\U0001f1ff]{{2}}|.(?:[{_MARKS}]|\u200d[^\w\s]?|\u200c)*", re.DOTALL
)
COUNTS_DIFFER = re.compile(f"[\r\ufeff\u200c\u200d{_MARKS}\U00010000-\U0010ffff]")
_INSIDE_WORD = re.compile(rf"[^\W_][^\W_]|.[{_MARKS}]|[\u0300-\u036f][^\W_]")


class Claim(NamedTuple):
    """A span as a file gives it. `quote` is its text, if the file has that too."""

    start: int
    end: int
    label: str
    quote: str | None
    line: int
    score: float | None = None


def _utf16(text: str) -> list[int]:
    return [index for index, letter in enumerate(text) for _ in range(1 + (letter > "\uffff"))]


def _starts(pattern: re.Pattern[str]) -> Callable[[str], list[int]]:
    return lambda text: [match.start() for match in pattern.finditer(text)]


# For each way of counting, the code point at which each counted thing starts.
_COUNTS: dict[str, Callable[[str], Sequence[int]]] = {
    CODE_POINTS: lambda text: range(len(text)),
    UTF16: _utf16,
    "a CRLF line end as one character": _starts(re.compile(r"\r\n|.", re.DOTALL)),
    "graphemes": _starts(_GRAPHEME),
}


def entities_at(
    text: str, claims: Sequence[Claim], source: Source, counts: Iterable[str] = _COUNTS
) -> list[Entity]:
    """Offsets are read by the count that best fits the quotes, or else the edges of words.

    A tie goes to the count that has fitted the file so far, and then to the first of `counts`.
    """
    if claims and COUNTS_DIFFER.search(text):
        readings = {count: _recounted(text, claims, count) for count in counts}
        fits = {count: sum(_fit(text, each) for each in readings[count]) for count in readings}
        good = [count for count in fits if fits[count] == max(fits.values())]
        best = max(good, key=source.offset_counts.__getitem__)
        if all(readings[count] == readings[best] for count in good):
            source.offset_counts.update(good)
        if readings[best] != claims and claims[0].quote is None:
            source.note(f"the offsets count {best}, and are read so.", claims[0].line)
        claims = readings[best]
    entities = {}
    for start, end, label, quote, line, score in claims:
        if not 0 <= start <= end <= len(text):
            message = f"the span {start}-{end} is not within a text of {len(text)} characters."
            source.fault(f"{message} Was the text changed after it was labelled?", line)
        elif quote is not None and not _same(text[start:end], quote):
            message = f"the span {start}-{end} is {quoted(text[start:end])}, not {quoted(quote)}."
            source.fault(f"{message} Was the text changed after it was labelled?", line)
        elif start == end:
            source.note("an empty span is left out.", line)
        else:
            entities[start, -end, label] = Entity(start, end, label, text[start:end], score)
    return [entities[key] for key in sorted(entities)]


def utf16_first() -> list[str]:
    return sorted(_COUNTS, key=lambda count: count != UTF16)


def _recounted(text: str, claims: Sequence[Claim], count: str) -> Sequence[Claim]:
    starts = _COUNTS[count](text)

    def moved(offset: int) -> int:
        if offset >= len(starts):
            return len(text) + offset - len(starts)
        return starts[offset] if offset >= 0 else offset

    return [claim._replace(start=moved(claim.start), end=moved(claim.end)) for claim in claims]


def _fit(text: str, claim: Claim) -> int:
    start, end = claim[:2]
    if not 0 <= start < end <= len(text):
        return -10
    if claim.quote is not None:
        return (text[start:end] == claim.quote) + _same(text[start:end], claim.quote)
    cut_words = sum(bool(edge and _INSIDE_WORD.match(text, edge - 1)) for edge in (start, end))
    return -3 * cut_words - sum(
        2 * e.isspace() + (e > "\u2100") for e in (text[start], text[end - 1])
    )


def _same(found: str, quote: str) -> bool:
    """Tools trim a quote, and write its line breaks as spaces or as a backslash and an n."""
    return found == quote or _squeezed(found) == _squeezed(quote)


def _squeezed(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.replace("\\n", "").split()))
