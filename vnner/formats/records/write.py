"""Documents as JSON records: vnner's own, doccano's, Hugging Face's and Label Studio's."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

from vnner.document import Document, Entity
from vnner.errors import DataError
from vnner.formats.headings import ORIGINAL, TOKEN_KEYS
from vnner.formats.layers import Author, Layer
from vnner.formats.options import WriteOptions
from vnner.formats.records import label_studio
from vnner.formats.records.fields import dumps, put, set_aside
from vnner.formats.records.layers import layers_of
from vnner.formats.tagged import tagged

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def other_fields(document: Document, keep_labels: bool = False) -> dict[str, Any]:
    """A copy of the document's fields. Labels of people, if kept, are renamed `original_...`."""
    if document.record is None:
        return {}
    fields = dict(document.record.fields)
    fields.pop("offset_unit", None)
    for layer in _layers(document):
        if not keep_labels or layer.author is Author.MODEL or layer.values is None:
            fields.pop(layer.name, None)
        elif label_studio.is_task(document.record.fields) and layer.author is Author.PEOPLE:
            fields.pop(layer.name)  # Outside their task, its spans can be read only as a list.
            fields[f"{ORIGINAL}annotations"] = layer.values
        elif not layer.name.startswith(ORIGINAL):
            set_aside(fields, layer.name)
    return fields


def _layers(document: Document) -> list[Layer]:
    assert document.record
    try:
        return layers_of(document, document.record)
    except DataError:  # `predict` does not check labels. What it cannot read is just a field.
        return []


def as_record(document: Document, options: WriteOptions) -> dict[str, Any]:
    """What `--to jsonl` writes: `text`, `entities`, and whatever else the record had."""
    if document.record is None:
        fields: dict[str, Any] = {"text": document.text}
    else:
        fields = dict(document.record.fields) if options.keep_labels else other_fields(document)
        if "entities" in fields and not any(
            layer.name == "entities" and layer.author is Author.MODEL for layer in _layers(document)
        ):
            set_aside(fields, "entities")
        put(fields, "text", document.text)
    if document.tokens is not None and fields.keys().isdisjoint(TOKEN_KEYS[1:]):
        fields.setdefault("tokens", list(document.tokens))
        fields.update((name, list(values)) for name, values in (document.columns or {}).items())
    values = document.values or {}
    fields["entities"] = [{**e.to_dict(), **values.get(e, {})} for e in document.entities]
    if options.name_places and document.place:
        put(fields, "file", document.place.file)
        put(fields, "line", document.place.line)
    return fields


def jsonl(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document in documents:
        out.write(dumps(as_record(document, options)) + "\n")


def parquet(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    from vnner.formats.tables.parquet import write

    rows = ((as_record(d, options), d.record.fields if d.record else {}) for d in documents)
    write(rows, out.buffer, options.value_fields)


def doccano(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document in documents:
        fields = other_fields(document, options.keep_labels)
        # doccano imports nothing if a field is on only some records, and only some have gold here.
        if options.keep_labels and document.record:
            for key in ("annotations", "entities"):
                if key in document.record.fields:
                    fields.setdefault(ORIGINAL + key, None)
        put(fields, "text", document.text)
        # doccano counts UTF-16 units, of which an emoji has two.
        wide = [match.start() for match in _TWO_UNITS.finditer(document.text)]
        spans = [
            [start + bisect_left(wide, start), end + bisect_left(wide, end), label]
            for start, end, label, _, _ in document.entities
        ]
        put(fields, "label", spans)
        out.write(dumps(fields) + "\n")


def hugging_face(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document, tokens, tags in tagged(documents, options.scheme):
        fields = other_fields(document, options.keep_labels)
        if document.record and document.tokens is not None:
            fields.pop("tokens", None)
        put(fields, "tokens", list(tokens))
        fields.update(document.columns or {})
        put(fields, "ner_tags", tags)
        out.write(dumps(fields) + "\n")


def tasks(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    """Label Studio imports predictions for people to correct."""
    names, documents = _control_names(iter(documents))
    out.write("[")
    for index, document in enumerate(documents):
        task = dict(document.record.fields) if document.record else {}
        if label_studio.is_task(task):
            task.pop("entities", None)
        else:
            task = {"data": other_fields(document, options.keep_labels)}
            put(task["data"], "text", document.text)
        results = [_result(entity, f"e{n}", names) for n, entity in enumerate(document.entities)]
        model = "vnner" if options.predicted else label_studio.CONVERTED
        task["predictions"] = [prediction := {"model_version": model, "result": results}]
        # The least sure entity, so that sorting by score brings up the tasks to correct first.
        if scores := [entity.score for entity in document.entities if entity.score is not None]:
            task["predictions"] = [prediction | {"score": min(scores)}]
        out.write(("," if index else "") + "\n" + dumps(task))
    out.write("\n]\n")


def _control_names(documents: Iterator[Document]) -> tuple[dict[str, str], Iterable[Document]]:
    """Those of Label Studio's own template, unless some task, however late, shows the project's."""
    names, ahead = {"from_name": "label", "to_name": "text"}, []
    for document in documents:
        ahead.append(document)
        task = document.record.fields if document.record else {}
        known = next(iter(label_studio.results(task)), {})
        if known or not label_studio.is_task(task):
            names = {key: known.get(key, name) for key, name in names.items()}
            break
    return names, chain(ahead, documents)


def _result(entity: Entity, name: str, names: dict[str, str]) -> dict[str, Any]:
    start, end, label, text, score = entity
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    result = {"id": name, **names, "type": "labels", "value": value}
    return result if score is None else {**result, "score": score}
