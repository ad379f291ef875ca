"""vnner's own JSON Lines: `text`, `entities`, and whatever else the record had."""

from collections.abc import Iterable
from typing import TextIO

from vnner.document import Document
from vnner.formats.options import WriteOptions
from vnner.formats.records.fields import Fields, dumps, other_fields, put


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    for document in documents:
        fields: Fields
        if document.origin is None:
            fields = {"text": document.text}
        else:
            fields = other_fields(document, keep_labels=options.predicted)
            put(fields, "text", document.text)
        if document.tokens is not None and "words" not in fields:
            fields.setdefault("tokens", document.tokens)
            fields.update(document.columns or {})
        fields["entities"] = [
            {"start": start, "end": end, "label": label, "text": text}
            if score is None
            else {"start": start, "end": end, "label": label, "text": text, "score": score}
            for start, end, label, text, score in document.entities
        ]
        if options.name_places and document.place:
            put(fields, "file", document.place.file)
            put(fields, "line", document.place.line)
        out.write(dumps(fields) + "\n")
