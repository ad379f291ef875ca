"""Turns the labels that a reader found into entities. Every labelled format ends here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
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


def has_entities(layer: Layer) -> bool:
    return bool(layer.spans) if isinstance(layer, SpanLayer) else layer.count("O") < len(layer)


def without_labels(
    records: Iterator[RawRecord], source: Source, carries_labels: Callable[[Document], bool]
) -> Iterator[Document]:
    """Yields the bare documents, and counts those whose labels will not be in the output."""
    for document, layers, unread in records:
        if (unread or any(map(has_entities, layers.values()))) and not carries_labels(document):
            source.note("the output cannot hold the labels of this record.", document.line)
        yield document


def with_labels(
    records: Iterator[RawRecord], source: Source, has_predicted_pass: bool
) -> Iterator[Document]:
    """Yields the documents with their entities. A second pass may read the last layer."""
    first = list(islice(records, _SAMPLE_RECORDS))
    sample = [(each.document.text, layer) for each in first for layer in each.layers.values()]
    # In a format with two files, errors in the labels name the file that holds them.
    holder = source.companion or source
    tag_reader = TagReader([each for _, each in sample if not isinstance(each, SpanLayer)], holder)
    span_reader = SpanReader(holder)
    for text, layer in sample:
        if isinstance(layer, SpanLayer):
            span_reader.observe(text, layer)
    is_gold = source.role is not Role.PREDICTED
    for document, layers, unread in chain(first, records):
        for name in unread[: -1 if has_predicted_pass else None] if is_gold else ():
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
