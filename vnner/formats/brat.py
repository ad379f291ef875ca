"""brat's standoff format: a text in `x.txt` and its annotations in `x.ann`."""

import re
from collections.abc import Iterator
from functools import partial

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.layers import Author, Entry, Layer, as_given
from vnner.formats.offsets import CODE_POINTS, Claim
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) +((?:\d{1,9} \d{1,9};)*\d{1,9} \d{1,9})(?:\s(.*))?")
# Relations, events, attributes, normalisations, notes and equivalences.
_OTHER = re.compile(r"[REAMN#*]\S*\s|\S+\s+AnnotatorNotes\s")


def read(source: Source, _: None) -> Iterator[Entry]:
    text, place = source.text(), Place(source.name, 1)
    document = Document(text, paragraphs=source.options.paragraphs, place=place)
    yield document, partial(_layers, source.companion, text)


def _layers(standoff: Source | None, text: str) -> list[Layer]:
    claims = list(_claims(standoff)) if standoff else None
    # brat counts a byte order mark as a character, and the text has lost it.
    if claims and all(text[max(c.start - 1, 0) : c.end - 1] == c.quote for c in claims):
        claims = [c._replace(start=max(c.start - 1, 0), end=c.end - 1) for c in claims]
    return [Layer("the .ann file", claims, Author.UNKNOWN, False, as_given, CODE_POINTS)]


def _claims(standoff: Source) -> Iterator[Claim]:
    for number, line in standoff.lines(blanks=False):
        if match := _TEXT_BOUND.fullmatch(line.strip()):
            label, offsets, quote = match.groups()
            parts = sorted(tuple(map(int, pair.split())) for pair in offsets.split(";"))
            # The quote of a span in parts is their texts, with a space between each two.
            fits = quote and len(quote) + 1 == sum(end - start + 1 for start, end in parts)
            position = 0
            for start, end in parts:
                own = (
                    quote[position : position + end - start]
                    if fits
                    else None
                    if parts[1:]
                    else quote
                )
                yield Claim(start, end, clean_label(label), own, None, number, position > 0)
                position += end - start + 1
        elif not _OTHER.match(line):
            standoff.fault("this is no brat annotation. Write `T1<tab>LOC 6 9<tab>Huế`.", number)
