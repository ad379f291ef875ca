"""brat's standoff format: a text in `x.txt` and its annotations in `x.ann`."""

import re
from collections.abc import Iterator
from pathlib import Path

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.offsets import Claim, entities_at
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) +((?:\d{1,9} \d{1,9};)*\d{1,9} \d{1,9})(?:\s(.*))?")
# Relations, events, attributes, normalisations, notes and equivalences.
_OTHER = re.compile(r"[REAMN#*]\S*\s|\S+\s+AnnotatorNotes\s")


def read(source: Source, _: None) -> Iterator[Document]:
    """`source` is the text."""
    text = ""
    for chunk in source.chunks():
        text += chunk
        source.limit(len(text), 0)
    document = Document(text, wrapped=source.options.paragraphs, place=Place(source.name, 1))
    path = Path(source.name).with_suffix(".ann")
    if source.role is Role.INPUT:
        yield document
    elif not path.is_file():
        source.note("this text has no .ann file, and is left out.")
    else:
        with path.open("rb") as stream:
            standoff = Source(stream, str(path), source.role, source.options, source.findings)
            claims = list(_claims(standoff, text))
        if claims and _starts_with_mark(source.name):
            claims = _without_mark(text, claims)
        yield document.with_entities(entities_at(text, claims, standoff))


def _claims(standoff: Source, text: str) -> Iterator[Claim]:
    for number, line in standoff.lines(blanks=False):
        if match := _TEXT_BOUND.fullmatch(line.strip()):
            label, offsets, quote = match.groups()
            fragments = _fragments(offsets, text)
            if len(fragments) > 1:
                standoff.note("a span with gaps is read as one entity for each part.", number)
                quote = None
            for start, end in fragments:
                yield Claim(start, end, clean_label(label), quote, number)
        elif not _OTHER.match(line):
            standoff.fault("this is no brat annotation. Write `T1<tab>LOC 6 9<tab>Huế`.", number)


def _fragments(offsets: str, text: str) -> list[tuple[int, int]]:
    """brat cuts a span at each line break; such parts are joined again."""
    fragments: list[tuple[int, int]] = []
    for start, end in sorted(tuple(map(int, pair.split())) for pair in offsets.split(";")):
        # One character between them is the line break, however the offsets were counted.
        if fragments and (
            start - fragments[-1][1] == 1 or text[fragments[-1][1] : start].isspace()
        ):
            start = fragments.pop()[0]
        fragments.append((start, end))
    return fragments


def _starts_with_mark(name: str) -> bool:
    with Path(name).open("rb") as stream:
        return stream.read(3) == "\ufeff".encode()


def _without_mark(text: str, claims: list[Claim]) -> list[Claim]:
    """brat counts a byte order mark as a character, unless an editor added it later."""
    moved = [claim._replace(start=max(claim.start - 1, 0), end=claim.end - 1) for claim in claims]
    return max(claims, moved, key=lambda all_: sum(text[c.start : c.end] == c.quote for c in all_))
