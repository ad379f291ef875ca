"""Renders entities as a tag for each token, as marks inside the text, or as a web page."""

import logging
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TextIO

from vnner.document import Document, Entity
from vnner.formats.options import WriteOptions
from vnner.highlight import STYLE, highlight_entities
from vnner.text.normal import escape_control_characters
from vnner.text.schemes import encode
from vnner.text.spans import (
    CROSSING,
    Adjustments,
    depths_of,
    flat_spans,
    outer_first,
    piece_offsets,
    whole_token_spans,
)

logger = logging.getLogger(__name__)

_COLOURS = (31, 32, 33, 34, 35, 36)
_HEAD = f"""\
<!doctype html>
<html lang="vi">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>vnner</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font-family: system-ui, sans-serif; }}
{STYLE}</style>
</head>
<body>
"""

Marker = Callable[[Entity], str]
# A piece of marked text, and the innermost entity that it is in.
Marked = tuple[str, Entity | None]


def tagged(
    documents: Iterable[Document], scheme: str
) -> Iterator[tuple[Document, Sequence[str], list[str]]]:
    """Yields each document with its tokens, or its units if it has none, and their tags."""
    adjustments, joined = Adjustments(), 0
    for document in documents:
        tokens, spans = document.tokens, whole_token_spans(document)
        if spans is None:
            starts, ends = piece_offsets(document)
            spans = flat_spans(document.entities, starts, ends, adjustments)
        if tokens is None:
            tokens = [document.text[start:end] for start, end in zip(starts, ends, strict=True)]
        if scheme == "IO":
            joined += sum((a.stop, a.label) == (b.first, b.label) for a, b in pairwise(spans))
        yield document, tokens, encode(spans, len(tokens), scheme)
    if adjustments:
        remedy = " Tags hold the outermost; jsonl, csv and enamex hold nested ones too."
        logger.warning("%s%s", adjustments, remedy * bool(adjustments.nested))
    if joined:
        logger.warning("IO tags join %d entities to the one before. BIO keeps them apart.", joined)


def as_cells(values: Sequence[str]) -> Sequence[str]:
    """Returns tokens or other values in a form that cannot break a line or a row."""
    joined = " ".join(values)
    if joined.isprintable() and "  " not in f" {joined} ":
        return values
    return [" ".join(value.split()) or "_" for value in values]


def marked_up(
    documents: Iterable[Document], opening: Marker, closing: Marker
) -> Iterator[tuple[Document, list[Marked]]]:
    """Yields each document with its text and marks. An entity that crosses another is left out."""
    adjustments = Adjustments()
    for document in documents:
        entities = outer_first(document.entities)
        text, position, opened, pieces = document.text, 0, list[Entity](), list[Marked]()
        # The last round, with no entity, closes those that are still open.
        for entity, depth in [*zip(entities, depths_of(entities), strict=True), (None, 0)]:
            if depth == CROSSING:
                adjustments.crossing += 1
                continue
            while len(opened) > depth:
                closed = opened.pop()
                pieces.append((text[position : closed.end] + closing(closed), closed))
                position = closed.end
            if entity:
                pieces.append((text[position : entity.start], opened[-1] if opened else None))
                pieces.append((opening(entity), entity))
                opened.append(entity)
                position = entity.start
        yield document, [*pieces, (text[position:], None)]
    if adjustments:
        logger.warning("%s", adjustments)


def write_terminal(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    """Writes `Lan ở [Huế LOC]`, in colour on a terminal."""
    coloured = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for _document, pieces in marked_up(documents, lambda _: "[", lambda e: f" {e.label}]"):
        for entity, run in groupby(pieces, itemgetter(1)):
            part = escape_control_characters("".join(piece for piece, _ in run))
            if entity and coloured:
                colour = _COLOURS[zlib.crc32(entity.label.encode(errors="replace")) % len(_COLOURS)]
                part = f"\x1b[1;{colour}m{part}\x1b[0m"
            out.write(part)
        out.write("\n")


def write_html(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    out.write(_HEAD)
    for document in documents:
        out.write(highlight_entities(document.text, document.entities) + "\n")
    out.write("</body>\n</html>\n")
