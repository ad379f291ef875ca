"""Finding the text and the labels among a record's fields, and keeping the other fields."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

from vnner.document import Document
from vnner.errors import DataError
from vnner.formats.findings import quoted
from vnner.formats.headings import heading_key

Fields = dict[str, Any]

TEXT_KEYS = ("text", "content", "sentence", "data", "nội dung", "văn bản")
TOKEN_KEYS = ("tokens", "words")
TAG_KEYS = ("ner_tags", "tags", "ner", "labels", "label", "ner_labels", "bio_tags")
# `entities` is last because `predict` adds it beside the others.
SPAN_KEYS = ("label", "labels", "spans", "ents", "annotations", "ner", "entities")


class Record(NamedTuple):
    """A record as it came, and the key of the labels that were taken from it."""

    fields: Fields
    labels_key: str | None = None


def find_key(fields: Fields, names: Iterable[str], kind: type) -> str | None:
    """The first of `names` with a value of this kind, in any letter case."""
    for name in names:
        if name in fields and isinstance(fields[name], kind):
            return name
    keys = {heading_key(key): key for key, value in fields.items() if isinstance(value, kind)}
    return next((keys[key] for key in map(heading_key, names) if key in keys), None)


def text_of(fields: Fields, name: str | None) -> str:
    """A dotted `name` reaches into nested objects. A null is an empty text."""
    names = (name,) if name else TEXT_KEYS
    if key := find_key(fields, names, str):
        return str(fields[key])
    if find_key(fields, names[:1], type(None)):
        return ""
    outer, _, inner = (name or "").partition(".")
    if inner and isinstance(fields.get(outer), dict):
        return text_of(fields[outer], inner)
    raise DataError(
        f"this record has no text under {quoted(name or 'text')}. "
        f"Its keys are {quoted(list(fields))}; name one that holds a string with --text-field."
    )


def other_fields(document: Document, keep_labels: bool = False) -> Fields:
    """A copy of the fields that a document came with."""
    if not isinstance(document.origin, Record):
        return {}
    fields, labels_key = document.origin
    if keep_labels:
        return dict(fields)
    return {
        key: value
        for key, value in fields.items()
        if key not in (labels_key, "offset_unit") and not _holds_labels(key, value, fields)
    }


def _holds_labels(key: str, value: Any, fields: Fields) -> bool:
    if not isinstance(value, list):
        return False
    if key in (*SPAN_KEYS, "predictions") and all(isinstance(v, list | dict) for v in value):
        return True
    return key in TAG_KEYS and any(
        len(value) == len(fields[k]) for k in TOKEN_KEYS if isinstance(fields.get(k), list)
    )


def put(fields: Fields, key: str, value: Any) -> None:
    """Set a field, and keep under another name what the user had in it."""
    if fields.get(key, value) != value:
        fields[f"original_{key}"] = fields[key]
    fields[key] = value


def dumps(value: Any) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # Integers beyond 64 bits, half an emoji and deep nesting are still JSON.
        return json.dumps(value)
