"""Renders entities for the writers: as a tag for each token, or as marks inside the text."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from vnner.document import Document, Entity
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

Marker = Callable[[Entity], str]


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
    document: Document, opening: Marker, closing: Marker, adjustments: Adjustments
) -> Iterator[tuple[str, Entity | None]]:
    """Yields the text and the marks in pieces, each with the innermost entity that it is in."""
    entities = outer_first(document.entities)
    text, position, opened = document.text, 0, list[Entity]()

    def close_down_to(depth: int) -> Iterator[tuple[str, Entity]]:
        nonlocal position
        while len(opened) > depth:
            entity = opened.pop()
            yield text[position : entity.end] + closing(entity), entity
            position = entity.end

    for entity, depth in zip(entities, depths_of(entities), strict=True):
        if depth == CROSSING:
            adjustments.crossing += 1
            continue
        yield from close_down_to(depth)
        yield text[position : entity.start], opened[-1] if opened else None
        yield opening(entity), entity
        opened.append(entity)
        position = entity.start
    yield from close_down_to(0)
    yield text[position:], None
