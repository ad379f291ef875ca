"""Writes documents as records: vnner's own, doccano's, Hugging Face's and Label Studio's."""

import json
import re
import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TextIO, TypeVar

from vnner.document import ORIGINAL, Document, Entity, put, set_aside
from vnner.formats.options import WriteOptions
from vnner.formats.records import label_studio
from vnner.formats.records.fields import dumps
from vnner.formats.rendering import tagged

_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")
_LONG_TEXT = 500_000  # characters

_Item = TypeVar("_Item")


def other_fields(document: Document, keep_gold: bool = False) -> dict[str, Any]:
    """Returns a copy of the record's fields without labels. Kept gold becomes `original_...`."""
    if (record := document.record) is None:
        return {}
    fields = dict(record.fields)
    for key, values in record.labels.items():
        if not keep_gold or key in record.predictions or values is None:
            del fields[key]
        elif label_studio.is_task(record.fields):
            del fields[key]  # Outside their task, spans can be read only as a plain list.
            fields[f"{ORIGINAL}annotations"] = values
        elif not key.startswith(ORIGINAL):
            set_aside(fields, key)
    return fields


def as_record(document: Document, options: WriteOptions) -> dict[str, Any]:
    fields = document.to_record(options.keep_labels)
    if options.name_places and document.place:
        put(fields, "file", document.place.file)
        put(fields, "line", document.place.line)
    return fields


def write_jsonl(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document in documents:
        if len(document.text) > _LONG_TEXT:
            out.writelines(_json_in_parts(document, options))
        else:
            out.write(dumps(as_record(document, options)) + "\n")


def _json_in_parts(document: Document, options: WriteOptions) -> Iterator[str]:
    """Yields one line of JSON in small parts. Made whole, it would take ten times its size."""

    def with_entities(entities: Sequence[Entity]) -> dict[str, Any]:
        return as_record(document.with_entities(entities), options)

    for number, (key, value) in enumerate(with_entities([]).items()):
        yield ("," if number else "{") + dumps(key) + ":"
        if key == "text":
            yield '"'
            yield from (dumps(part)[1:-1] for part in _slices(document.text))
            yield '"'
        elif key == "entities":
            yield "["
            for index, part in enumerate(_slices(document.entities)):
                yield ("," if index else "") + dumps(with_entities(part)[key])[1:-1]
            yield "]"
        else:
            yield dumps(value)
    yield "}\n"


def _slices(items: Sequence[_Item], size: int = 10_000) -> Iterator[Sequence[_Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def write_parquet(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    from vnner.formats.tables.parquet import write

    rows = ((as_record(d, options), d.record.fields if d.record else {}) for d in documents)
    write(rows, out.buffer, options.value_fields)


def write_doccano(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    """Writes doccano's JSON Lines. Null or missing fields become "", or it imports nothing."""
    keys: dict[str, str] = {}
    # The records wait on disk until all their keys are known.
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as waiting:
        for document in documents:
            fields = other_fields(document, options.keep_labels)
            put(fields, "text", document.text)
            wide = [match.start() for match in _TWO_UTF16_UNITS.finditer(document.text)]
            spans = [
                [start + bisect_left(wide, start), end + bisect_left(wide, end), label]
                for start, end, label, _, _ in document.entities
            ]
            put(fields, "label", spans)
            keys.update(dict.fromkeys(fields, ""))
            waiting.write(dumps(fields) + "\n")
        waiting.seek(0)
        for fields in map(json.loads, waiting):
            out.write(dumps(keys | {k: v for k, v in fields.items() if v is not None}) + "\n")


def write_hugging_face(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document, tokens, tags in tagged(documents, options.scheme):
        fields = other_fields(document, options.keep_labels)
        if document.tokens is not None:
            fields.pop("tokens", None)
        put(fields, "tokens", list(tokens))
        fields.update(document.columns or {})
        put(fields, "ner_tags", tags)
        out.write(dumps(fields) + "\n")


def write_label_studio(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    """Writes tasks with the entities as predictions, which people can then correct."""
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
        prediction: dict[str, Any] = {"model_version": model, "result": results}
        # With the lowest score, sorting by score shows first the tasks that need correcting.
        if scores := [entity.score for entity in document.entities if entity.score is not None]:
            prediction["score"] = min(scores)
        out.write(("," if index else "") + "\n" + dumps(task | {"predictions": [prediction]}))
    out.write("\n]\n")


def _control_names(documents: Iterator[Document]) -> tuple[dict[str, str], Iterable[Document]]:
    """Returns the names that the first annotated task uses, or else those of the usual template."""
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
