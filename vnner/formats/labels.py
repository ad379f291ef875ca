"""Turns the labels that a reader found into entities. Every labelled format ends here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from vnner.document import Document, Entity
from vnner.formats.offsets import SpanLayer, SpanReader
from vnner.formats.options import Role
from vnner.formats.source import Source
from vnner.formats.tags import TagReader
from vnner.text.spans import outer_first, token_entities

# This many records are read ahead, to see how the file spells its tags and counts its offsets.
_SAMPLE_RECORDS = 500

# A layer is one set of labels for a record: a tag for each token, or a list of spans.
Layer = Sequence[str] | SpanLayer


class RawRecord(NamedTuple):
    """Holds a record whose labels have not yet been checked and converted to entities."""

    document: Document
    # The layers that the caller asked for, by name. Several hold nested entities.
    layers: Mapping[str, Layer]
    # The names of the other layers that hold labels.
    unread: Sequence[str] = ()


def single_layer(document: Document, name: str, layer: Layer, source: Source) -> RawRecord:
    """Returns the entry of a format that has room for one set of labels only."""
    if source.role is not Role.INPUT:
        return RawRecord(document, {name: layer})
    has_labels = layer.spans if isinstance(layer, SpanLayer) else has_entities(layer)
    return RawRecord(document, {}, [name] if has_labels else ())


def has_entities(tags: Sequence[str]) -> bool:
    return tags.count("O") < len(tags)


def labelled(entries: Iterable[RawRecord], source: Source) -> Iterator[Document]:
    """Yields the document of each entry, with the entities of its layers."""
    if source.role is Role.INPUT:
        return _without_labels(entries, source)
    return _with_labels(iter(entries), source)


def _without_labels(entries: Iterable[RawRecord], source: Source) -> Iterator[Document]:
    for document, _, unread in entries:
        if unread and not source.carries_labels(document):
            source.note("the output cannot hold the labels of this record.", document.line)
        yield document


def _with_labels(entries: Iterator[RawRecord], source: Source) -> Iterator[Document]:
    first = list(islice(entries, _SAMPLE_RECORDS))
    sample = [(entry.document.text, layer) for entry in first for layer in entry.layers.values()]
    # In a format with two files, errors in the labels name the file that holds them.
    holder = source.companion or source
    tag_reader = TagReader(
        [layer for _, layer in sample if not isinstance(layer, SpanLayer)], holder
    )
    span_reader = SpanReader(holder)
    for text, layer in sample:
        if isinstance(layer, SpanLayer):
            span_reader.observe(text, layer)
    is_gold = source.role is not Role.PREDICTED
    for document, layers, unread in chain(first, entries):
        for name in unread[: -1 if source.has_predicted_pass else None] if is_gold else ():
            remedy = "If they are gold too, name each layer, as in --tag-column 4,5"
            source.note(f"the labels in {name} are not read as gold. {remedy}.", document.line)
        entities: list[Entity] = []
        tags = None
        for name, layer in layers.items():
            source.layers_taken[name] = None
            if isinstance(layer, SpanLayer):
                entities += span_reader.entities(document, layer)
                continue
            if document.tokens is None:
                document = replace(document, tokens=document.text.split())
            if (count := len(document.tokens or ())) != len(layer):
                cause = f"there are {count} tokens but {len(layer)} tags in {name}"
                source.fault(f"{cause}. Give one for each token.", document.line)
                continue
            tags, spans = tag_reader.read(layer, document.token_lines or [document.line] * count)
            entities += token_entities(document, spans)
            source.scheme = tag_reader.scheme
        if len(layers) > 1:
            entities, tags = outer_first(entities), None
        yield document.with_entities(entities, tags)
    span_reader.check_offsets_count_characters()
