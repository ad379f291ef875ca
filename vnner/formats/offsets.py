"""Turns spans, as annotation tools give them, into entities with offsets in code points."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vnner.document import Document, Entity
from vnner.errors import quoted
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.text.normal import normalised
from vnner.text.spans import outer_first

CODE_POINTS, UTF16, GRAPHEMES = "code points", "UTF-16 units", "graphemes"
_UNITS = (CODE_POINTS, UTF16, GRAPHEMES)

_MARKS = "\u0300-\u036f\u20e3\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"
_UNITS_DIFFER = re.compile(f"[\r\u200c\u200d{_MARKS}\U00010000-\U0010ffff]")
_INSIDE_WORD = re.compile(rf"[^\W_][^\W_]|.[{_MARKS}]|[\u0300-\u036f][^\W_]")
_NOT_A_TYPE = re.compile(r"O?$|[BI][-_]", re.IGNORECASE)
_CHANGED = "Was the text changed after it was labelled?"


class RawSpan(NamedTuple):
    """Holds a span as a file gives it, not yet checked."""

    start: int
    end: int
    label: str
    # The span's text, if the file gives that too.
    quote: str | None = None
    score: float | None = None
    # In brat, the span's own line, and whether it is a later fragment of the span before it.
    line: int = 0
    continues: bool = False


class SpanLayer(NamedTuple):
    """Holds the spans of one record."""

    spans: Sequence[RawSpan]
    # What the tool's offsets usually count. It is None where vnner worked them out itself.
    unit: str | None = None


class SpanReader:
    """Checks the spans of one file against their texts.

    Tools do not say what their offsets count, so a file is read in the unit that most spans fit.
    One record is too little to go by: a span that cuts a word may fit another unit by chance.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        # For each unit, how many spans are wrong in it, and how many have a space at an edge.
        self._wrong, self._inexact = Counter[str](), Counter[str]()
        self._spans = self._spans_inside_words = 0

    def observe(self, text: str, layer: SpanLayer) -> bool:
        """Counts the spans that do not fit each unit. Returns whether the unit matters here."""
        if not (layer.unit and layer.spans and _UNITS_DIFFER.search(text)):
            return False
        for unit in _UNITS:
            for span in _in_code_points(text, layer.spans, unit):
                found = text[span.start : span.end]
                self._wrong[unit] += not _fits(text, span)
                self._inexact[unit] += found != (span.quote or found.strip())
        return True

    def entities(self, document: Document, layer: SpanLayer) -> list[Entity]:
        text, source, (spans, unit) = document.text, self._source, layer
        if self.observe(text, layer):
            best = min(_UNITS, key=lambda each: (*self._misfit(each), each != unit))
            if best != unit:
                source.note(f"the offsets count {best}, and are converted.", document.line)
            spans = _in_code_points(text, spans, best)
        self._spans += len(spans)
        entities: list[Entity] = []
        for start, end, label, quote, score, line, continues in spans:
            found, line = text[start:end], line or document.line
            if unit and quote is None:
                self._spans_inside_words += _cuts_word(text, start, end)
            if not 0 <= start <= end <= len(text):
                cause = f"the span {start}-{end} is not within a text of {len(text)} characters"
                source.fault(f"{cause}. {_CHANGED}", line)
            elif quote is not None and found != quote and not _is_same(found, quote):
                cause = f"the span {start}-{end} is {quoted(found)}, not {quoted(quote)}"
                source.fault(f"{cause}. {_CHANGED}", line)
            elif _NOT_A_TYPE.match(label):
                source.fault(f"{quoted(label)} is not a type. Give a name such as LOC.", line)
            elif not found:
                source.note("an empty span is left out.", line)
            else:
                if continues and entities and text[entities[-1].end : start].strip():
                    source.note("a span with gaps is read as one entity for each part.", line)
                elif continues and entities:
                    start = entities.pop().start
                # Gold keeps no score, which would later mark it as a prediction.
                score = score if source.role is Role.PREDICTED else None
                entities.append(Entity(start, end, label, text[start:end], score))
        return outer_first(entities) if len(entities) > 1 else entities

    def _misfit(self, unit: str) -> tuple[int, bool, int]:
        # Graphemes are rare, so a space at an edge is too little to choose them.
        return self._wrong[unit], unit == GRAPHEMES, self._inexact[unit]

    def check_offsets_count_characters(self) -> None:
        """Refuses a file whose offsets must count something else, such as tokens."""
        if self._spans_inside_words > max(1, self._spans / 2):
            raise self._source.error(
                f"{self._spans_inside_words:,} of {self._spans:,} spans cut a word, so these are "
                "not character offsets. If they count tokens, give a tag for each token instead."
            )


def _in_code_points(text: str, spans: Sequence[RawSpan], unit: str) -> Sequence[RawSpan]:
    if unit == CODE_POINTS:
        return spans
    if unit == UTF16:
        starts = [index for index, char in enumerate(text) for _ in range(1 + (char > "\uffff"))]
    else:
        import regex

        starts = [grapheme.start() for grapheme in regex.finditer(r"\X", text)]

    def converted(offset: int) -> int:
        if offset >= len(starts):
            return len(text) + offset - len(starts)
        return starts[offset] if offset >= 0 else offset

    return [span._replace(start=converted(span.start), end=converted(span.end)) for span in spans]


def _fits(text: str, span: RawSpan) -> bool:
    """Says whether the span is its quote or, if it has none, whole words."""
    start, end, _, quote, *_ = span
    fits = not _cuts_word(text, start, end) if quote is None else _is_same(text[start:end], quote)
    return fits and end <= len(text)


def _cuts_word(text: str, start: int, end: int) -> bool:
    return bool(
        not text[start:end].strip()
        or (start > 0 and text[start - 1] != " " and _INSIDE_WORD.match(text, start - 1))
        or (text[end : end + 1] != " " and _INSIDE_WORD.match(text, end - 1))
    )


def _is_same(found: str, quote: str) -> bool:
    """Compares a span with its quote, ignoring the white space that tools change."""
    one, other = ("".join(text.replace("\\n", "").split()) for text in (found, quote))
    return normalised("NFC", one) == normalised("NFC", other)
