"""Defines the records of a labelling project."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from vnner.document import Document, Entity
from vnner.formats.records.fields import dumps
from vnner.text.spans import outer_first

LABELS, TEST, SKIPPED = FILES = "labels.jsonl", "test.jsonl", "skipped.jsonl"
NOTES = "labelling"  # The field of each record that holds `Item.notes`.

Identity = tuple[int, int, str]  # The start and the end in code points, and the type.


@dataclass(frozen=True)
class Item:
    """An item is a record in a project, or one that is waiting for an answer.

    `notes` may hold: `source`, its file and line; `shown`, the spans that the page first showed;
    `answer`, its number among the answers; and in a review, `rank` and the `suggested` spans.
    """

    id: str
    document: Document
    file: str = LABELS
    notes: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def line(self) -> bytes:
        return dumps({**self.document.to_dict(), NOTES: self.notes}).encode() + b"\n"


def folded(text: str) -> str:
    """Returns the text in a form that ignores letter case, spacing and the Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def text_id(text: str) -> str:
    return hashlib.sha256(folded(text).encode(errors="replace")).hexdigest()[:16]


def spans_of(entities: Iterable[Entity]) -> list[Identity]:
    return [entity.identity for entity in entities]


def with_spans(document: Document, spans: Iterable[Identity]) -> Document:
    entities = (Entity(start, end, label, document.text[start:end]) for start, end, label in spans)
    return document.with_entities(outer_first(entities))


def digest(documents: Iterable[Document]) -> str:
    """Returns a hash of the documents' texts and entities."""
    content = [(each.text, spans_of(each.entities)) for each in documents]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
