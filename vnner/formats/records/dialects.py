"""From a record to a document and its layers, whichever tool wrote it."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from vnner.document import Document
from vnner.errors import DataError, Place, quoted
from vnner.formats.layers import Author, Entry, Layer, as_given
from vnner.formats.records import label_studio, spans, tokens
from vnner.formats.records.fields import Fields, no_text
from vnner.formats.records.layers import layers_of
from vnner.formats.source import Source

# For each name that --from takes, how a record may give its text. The first that fits is taken.
DIALECTS = {
    "doccano": (spans.read,),
    "spacy": (spans.read,),
    "hf": (tokens.read,),
    "label-studio": (label_studio.read, spans.read),
}
_ANY = (label_studio.read, tokens.read, spans.read)
# The fields that each tool has its labels in, where that is not the user's to choose.
_OWN_LAYERS = {"doccano": ("label", "labels", "entities"), "spacy": ("entities", "spans", "ents")}


def entries(rows: Iterable[tuple[int, Any]], source: Source) -> Iterator[Entry]:
    options, previous = source.options, 0
    readers = DIALECTS.get(options.format or "", _ANY)
    for count, (line, value) in enumerate(label_studio.one_for_each_task(rows, source), 1):
        try:
            fields, place = _as_fields(value), Place(source.name, line)
            for read in readers:
                if document := read(fields, options, place):
                    break
            else:
                if options.format == "hf":
                    raise DataError("this record has no `tokens`. Name them with --token-column.")
                raise no_text(fields, options.text_field)
            if options.columns and document.tokens is None:
                raise DataError(
                    "this record has no `tokens`, which further columns need. Add them."
                )
        except DataError as error:
            source.fault(f"record {count}: " * (line == previous) + error.message, line)
        else:
            yield document, partial(_reported, document, source)
        previous = line


def _as_fields(value: Any) -> Fields:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    if is_pair(value):
        return {**value[1], "text": value[0]}
    raise DataError(f'{quoted(value)} is not a record. Write an object such as {{"text": "..."}}.')


def is_pair(value: Any) -> bool:
    """spaCy's `["text", {"entities": [...]}]`."""
    return isinstance(value, list) and [type(part) for part in value] == [str, dict]


def _reported(document: Document, source: Source) -> list[Layer]:
    assert document.record and document.place
    fields, options = document.record.fields, source.options
    found = layers_of(document, document.record, options.labels)
    if "data" in fields and len(label_studio.finished(fields.get("annotations"))) > 1:
        source.note(label_studio.SEVERAL, document.place.line)
    if own := _OWN_LAYERS.get(options.format or ""):
        found = [each for each in found if each.claims and (each.named or each.name in own)]
    if "annotation_id" in fields:
        label_studio.checked(document.text)
    if fields.get("answer") in ("reject", "ignore") or fields.get("annotation_id", 1) in ("", None):
        return [Layer("", None, Author.PEOPLE, named=True), *found]
    # These tools leave out an empty list.
    is_finished = "annotation_id" in fields or fields.get("answer") == "accept"
    if is_finished and all(each.author is Author.MODEL or each.values == [] for each in found):
        return [Layer("label", (), Author.PEOPLE, True, as_given), *found]
    return found
