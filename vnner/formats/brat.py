"""Reads brat's standoff format: a text in `x.txt` and its annotations in `x.ann`."""

import re
from collections.abc import Iterator

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.labels import RawRecord
from vnner.formats.offsets import CODE_POINTS, RawSpan, SpanLayer
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) +((?:\d{1,9} \d{1,9};)*\d{1,9} \d{1,9})(?:\s(.*))?")
# Relations, events, attributes, normalisations, notes and equivalences are ignored.
_IGNORED = re.compile(r"[REAMN#*]\S*\s|\S+\s+AnnotatorNotes\s")


def read(source: Source) -> Iterator[RawRecord]:
    text, place = source.text(), Place(source.name, 1)
    if not source.companion and source.role is not Role.INPUT:
        raise source.error("this has no .ann file beside it. Give the folder that has both.")
    spans = list(_spans(source.companion)) if source.companion else []
    # brat counts a byte order mark as a character, and decoding has removed it.
    shifted = [span._replace(start=max(span.start - 1, 0), end=span.end - 1) for span in spans]
    if all(text[span.start : span.end] == span.quote for span in shifted):
        spans = shifted
    document = Document(text, paragraphs=source.options.paragraphs, place=place)
    yield RawRecord(document, {"the .ann file": SpanLayer(spans, CODE_POINTS)})


def _spans(annotations: Source) -> Iterator[RawSpan]:
    for number, line in annotations.lines(blanks=False):
        if match := _TEXT_BOUND.fullmatch(line.strip()):
            label, offsets, quote = match.groups()
            for index, (start, end, own_quote) in enumerate(sorted(_fragments(offsets, quote))):
                yield RawSpan(start, end, clean_label(label), own_quote, None, number, index > 0)
        elif not _IGNORED.match(line):
            message = "this is not a brat annotation. Write `T1<tab>LOC 6 9<tab>Huế`."
            annotations.fault(message, number)


def _fragments(offsets: str, quote: str | None) -> set[tuple[int, int, str | None]]:
    """Returns the fragments of a span. brat's quote is their texts, joined by spaces."""
    pairs = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    if len(pairs) == 1:
        return {(*pairs[0], quote)}
    if not quote or len(quote) + 1 != sum(end - start + 1 for start, end in pairs):
        return {(start, end, None) for start, end in pairs}
    fragments: dict[tuple[int, int], str] = {}
    for start, end in pairs:
        fragments[start, end], quote = quote[: end - start], quote[end - start + 1 :]
    return {(*pair, own_quote) for pair, own_quote in fragments.items()}
