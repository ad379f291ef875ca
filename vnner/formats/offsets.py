"""Entities from offsets, whatever the annotation tool counted. Most do not say."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from vnner.document import Entity
from vnner.errors import quoted
from vnner.formats.source import Source
from vnner.text.normal import normalised
from vnner.text.spans import outer_first

CODE_POINTS, UTF16 = "code points", "UTF-16 units"

_MARKS = "\u0300-\u036f\u20e3\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
# Enough of Unicode's rules for Vietnamese and emoji: flags, marks, skin tones and joiners.
_GRAPHEME = rf"(?s)\r\n|[\U0001f1e6-\U0001f1ff]{{2}}|.(?:[{_MARKS}]|\u200d[^\w\s]?|\u200c)*"
_COUNTS_DIFFER = re.compile(f"[\r\u200c\u200d{_MARKS}\U00010000-\U0010ffff]")
_INSIDE_WORD = re.compile(rf"[^\W_][^\W_]|.[{_MARKS}]|[\u0300-\u036f][^\W_]")
_NO_TYPE = re.compile(r"O?$|[BI][-_]", re.IGNORECASE)
_CHANGED = "Was the text changed after it was labelled?"

# For each way of counting, the code point at which each counted thing starts.
_COUNTS: dict[str, Callable[[str], Sequence[int]]] = {
    CODE_POINTS: lambda text: range(len(text)),
    UTF16: lambda text: [
        i for i, letter in enumerate(text) for _ in range(1 + (letter > "\uffff"))
    ],
    "CRLF as one character": lambda text: [m.start() for m in re.finditer(r"(?s)\r\n|.", text)],
    "graphemes": lambda text: [match.start() for match in re.finditer(_GRAPHEME, text)],
}


class Claim(NamedTuple):
    """A span as a file gives it. `quote` is its text, if the file has that too."""

    start: int
    end: int
    label: str
    quote: str | None = None
    score: float | None = None
    # Its own line, if not the record's, and whether it is a further part of the claim before it.
    line: int = 0
    continues: bool = False


def recounted(text: str, claims: Iterable[Claim], count: str) -> list[Claim]:
    """Claims that are given in `count`, in code points."""
    starts = _COUNTS[count](text)

    def moved(offset: int) -> int:
        if offset >= len(starts):
            return len(text) + offset - len(starts)
        return starts[offset] if offset >= 0 else offset

    return [claim._replace(start=moved(claim.start), end=moved(claim.end)) for claim in claims]


class OffsetReader:
    """Reads all of a file's offsets by one count: its tool's own, unless another fits better."""

    def __init__(self, source: Source, scored: bool) -> None:
        # Gold loses any scores, which would later pass it off as predictions.
        self._source, self._scored = source, scored
        self._misfits: Counter[str] = Counter()
        self._untidy: Counter[str] = Counter()
        self._used: str | None = None
        self._spans = self._cutting = self._cuts = 0

    def observe(self, text: str, claims: Sequence[Claim]) -> bool:
        """Take note of how each count fits a record. False if they cannot differ in it."""
        if not _COUNTS_DIFFER.search(text):
            return False
        for count in _COUNTS:
            for start, end, _, quote, *_ in recounted(text, claims, count):
                found = text[start:end]
                wrong = _cut_edges(text, start, end) if quote is None else not _same(found, quote)
                self._misfits[count] += bool(wrong) or end > len(text)
                self._untidy[count] += found != (quote or found.strip())
        return True

    def entities(self, text: str, claims: Sequence[Claim], usual: str, line: int) -> list[Entity]:
        """`usual` is what the file's tool counts, or empty if the claims are in code points."""
        if usual and self._misfits and _COUNTS_DIFFER.search(text):
            claims = self._in_code_points(text, claims, usual, line)
        entities: list[Entity] = []
        source, in_order, previous = self._source, True, -1
        for start, end, label, quote, score, own_line, continues in claims:
            found = text[start:end]
            if usual and quote is None and (cuts := _cut_edges(text, start, end)):
                self._cutting, self._cuts = self._cutting + 1, self._cuts + cuts
            if not 0 <= start <= end <= len(text):
                cause = f"the span {start}-{end} is not within a text of {len(text)} characters"
                source.fault(f"{cause}. {_CHANGED}", own_line or line)
            elif quote is not None and found != quote and not _same(found, quote):
                cause = f"the span {start}-{end} is {quoted(found)}, not {quoted(quote)}"
                source.fault(f"{cause}. {_CHANGED}", own_line or line)
            elif _NO_TYPE.match(label):
                message = f"{quoted(label)} is not a type. Give each span a name such as LOC."
                source.fault(message, own_line or line)
            elif not found:
                source.note("an empty span is left out.", own_line or line)
            else:
                if continues and entities and text[entities[-1].end : start].strip():
                    source.note("a span with gaps is read as one entity for each part.", own_line)
                elif continues and entities:
                    start = entities.pop().start
                    found = text[start:end]
                in_order, previous = in_order and start > previous, start
                entities.append(Entity(start, end, label, found, score if self._scored else None))
        self._spans += len(claims)
        if in_order:
            return entities
        return outer_first(entities)

    def _in_code_points(
        self, text: str, claims: Sequence[Claim], usual: str, line: int
    ) -> list[Claim]:
        def doubt(count: str) -> tuple[int, bool, int, bool]:
            rare = count not in (CODE_POINTS, UTF16)
            return self._misfits[count], rare, self._untidy[count], count != usual

        best = min(_COUNTS, key=doubt)
        moved = recounted(text, claims, best)
        if moved != recounted(text, claims, self._used or best):
            cause = f"earlier offsets seemed to count {self._used}, and these count {best}"
            raise self._source.error(f"{cause}. Give each span its `text`.", line)
        if moved != claims or moved != recounted(text, claims, usual):
            self._used = best
        if moved != claims and claims[0].quote is None:
            self._source.note(f"the offsets count {best}, and are read so.", line)
        return moved

    def check_fit(self) -> None:
        if self._cuts > 1 and self._cutting * 2 > self._spans:
            raise self._source.error(
                f"{self._cutting:,} of {self._spans:,} spans cut a word, so these are no character "
                "offsets into the text. If they count tokens, give a tag for each token instead."
            )


def _cut_edges(text: str, start: int, end: int) -> int:
    """How many of the span's edges lie inside a word. Both do, if it holds nothing."""
    if not text[start:end].strip():
        return 2 * (end <= len(text))
    first = start > 0 and text[start - 1] != " " and _INSIDE_WORD.match(text, start - 1)
    last = text[end : end + 1] != " " and _INSIDE_WORD.match(text, end - 1)
    return bool(first) + bool(last)


def _same(found: str, quote: str) -> bool:
    """Tools trim a quote, and write its line breaks as spaces or as a backslash and an n."""
    one, other = ("".join(text.replace("\\n", "").split()) for text in (found, quote))
    return normalised("NFC", one) == normalised("NFC", other)
