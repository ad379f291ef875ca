"""Turns JSON objects and table rows into documents, whichever tool wrote them."""

from collections.abc import Iterable, Iterator
from typing import Any

from vnner.document import Document, Record, find_tokens
from vnner.errors import DataError, Place, listed, quoted
from vnner.formats.headings import TOKEN_KEYS, matching
from vnner.formats.labels import Entry, Layer, has_entities, labelled
from vnner.formats.options import TEXT_FIELDS, Role
from vnner.formats.records import label_fields, label_studio
from vnner.formats.records.fields import Fields, as_strings, find_text, is_list, parse_list
from vnner.formats.records.spans import read_spans
from vnner.formats.source import Source

# The tools that --from can name, each with the fields of its labels if those are fixed.
TOOLS = {
    "doccano": ("label", "labels", "entities"),
    "spacy": ("entities", "spans", "ents"),
    "hf": (),
    "label-studio": (),
}


def documents(rows: Iterable[tuple[int, Any]], source: Source) -> Iterator[Document]:
    """Reads records, each given with its line."""
    return labelled(_entries(rows, source), source)


def is_pair(value: Any) -> bool:
    """Says whether this is spaCy's `["text", {"entities": [...]}]`."""
    return isinstance(value, list) and [type(part) for part in value] == [str, dict]


def _entries(rows: Iterable[tuple[int, Any]], source: Source) -> Iterator[Entry]:
    options, previous_line = source.options, 0
    # An option that is meant for other files too does not hide this file's usual fields.
    text_names = (
        (*options.text_fields, *TEXT_FIELDS) if source.shares_options else options.text_fields
    )
    named = options.tag_columns
    for count, (line, value) in enumerate(label_studio.one_row_for_each_task(rows, source), 1):
        try:
            document = _document(
                _as_fields(value), text_names, named, Place(source.name, line), source
            )
            if entry := _entry(document, named, source):
                yield entry
        except DataError as error:
            source.fault(f"record {count}: " * (line == previous_line) + error.message, line)
        previous_line = line


def _as_fields(value: Any) -> Fields:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    if is_pair(value):
        return {**value[1], "text": value[0]}
    raise DataError(f'{quoted(value)} is not a record. Write an object such as {{"text": "..."}}.')


def _document(
    fields: Fields,
    text_names: tuple[str, ...],
    named: tuple[str, ...],
    place: Place,
    source: Source,
) -> Document:
    options, is_task = source.options, label_studio.is_task(fields)
    own = label_studio.task_text(fields, text_names) if is_task else find_text(fields, text_names)
    token_key, tokens = _tokens(fields, text_names, source)
    if tokens is None and (options.columns or options.format == "hf"):
        raise DataError("this record has no `tokens`. Add them, or name them with --token-column.")
    if tokens is None and own is None:
        raise DataError(
            f"this record has no text under {quoted(text_names[0])}. Its keys are "
            f"{listed(fields['data'] if is_task else fields)}; name one with --text-field."
        )
    key, text = own if own and own[0] != token_key else (token_key, " ".join(tokens or ()))
    if is_task or "annotation_id" in fields:
        label_studio.check_text(text)
    try:
        labels = label_fields.find_labels(fields, key, tokens, named)
    except DataError:
        if source.role is not Role.INPUT:
            raise
        labels = {}  # `predict` does not check labels. What it cannot read is just a field.
    if tokens is not None and text != " ".join(tokens) and find_tokens(text, tokens) is None:
        # Tags go with the tokens, but offsets count from the record's own text.
        has_tags = any(v and label_fields.is_tag_list(k, v) for k, v in labels.items())
        text, tokens = (
            (" ".join(tokens), tokens)
            if has_tags or token_key == "tokenized_text"
            else (text, None)
        )
    predictions = label_fields.find_predictions(labels, fields) if labels else ()
    columns = {name: _column(fields, name) for name in options.columns} if options.columns else None
    record, paragraphs = Record(fields, labels, predictions), options.paragraphs and not tokens
    return Document(text, (), tokens, columns, paragraphs, place, None, record)


def _tokens(
    fields: Fields, text_names: tuple[str, ...], source: Source
) -> tuple[str, list[str] | None]:
    """Returns the key of the tokens and the tokens, if the record has any."""
    named, keys = source.options.token_column, tuple(fields)
    found = matching(keys, TOKEN_KEYS if named is None else (str(named),))
    if named is None and (len(text_names) == 1 or not found):  # The text may itself be a list.
        found = tuple(key for key in matching(keys, text_names)[:1] if is_list(fields[key]))
    tokens = parse_list(fields[found[0]]) if found else None
    if tokens is None and named is not None:
        raise DataError(f"this record has no list {quoted(named)}. Check --token-column.")
    if tokens is None or (tokens and isinstance(tokens[0], dict)):  # Prodigy's tokens are objects.
        return "", None
    if (strings := as_strings(tokens)) is not tokens and set(map(type, tokens)) - {str, int, float}:
        raise DataError(f"{quoted(found[0])} must be a list of strings.")
    return found[0], strings


def _column(fields: Fields, name: str) -> list[str]:
    for key in matching(tuple(fields), (name,)):
        return as_strings(parse_list(fields[key]) or [])
    raise DataError(f"this record has no list {quoted(name)}. Add it, a value for each token.")


def _entry(document: Document, named: tuple[str, ...], source: Source) -> Entry | None:
    assert document.record
    labels = document.record.labels
    chosen = () if source.role is Role.INPUT else _chosen(document.record, named, source)
    if chosen is None:
        place = Place(source.name, document.line)
        source.findings.leave_out("this record has no finished annotation", place)
        return None
    layers: dict[str, Layer] = {}
    for key in chosen:
        values = labels[key] or ()
        is_tags = label_fields.is_tag_list(key, values)
        layers[key] = (
            values if is_tags else read_spans(key, values, document, source.options.labels)
        )
    unread = [k for k, v in labels.items() if v and k not in chosen and has_entities(v)]
    return Entry(document, layers, unread)


def _chosen(record: Record, named: tuple[str, ...], source: Source) -> tuple[str, ...] | None:
    """Returns the fields that the caller wants, or None for a record that is to be left out."""
    fields, labels, predictions = record
    if own := TOOLS.get(source.options.format or ""):
        labels = {key: values for key, values in labels.items() if key in (*own, *named)}
    if source.role is Role.PREDICTED and not named:
        if key := label_fields.predicted_key(record):
            return (key,)
        raise DataError("this record has no predictions. Give a file that `vnner predict` wrote.")
    if fields.get("answer") in ("reject", "ignore") or not fields.get("annotation_id", True):
        return None
    gold = (
        matching(tuple(labels), named)
        if named
        else (label_fields.gold_key(Record(fields, labels, predictions)),)
    )
    if len(chosen := tuple(key for key in gold if key and labels[key] is not None)) == (
        len(named) or 1
    ):
        return chosen
    if label_fields.is_reviewed(fields) and not any(
        v for k, v in labels.items() if k not in predictions
    ):
        return ()  # These tools leave out an empty list.
    is_unfinished = label_studio.is_task(fields) and ("annotations" in fields or not predictions)
    if is_unfinished or source.options.unlabelled == "drop":
        return None
    if source.options.unlabelled == "keep" and not any(record.labels.values()):
        return ()
    if predictions:
        raise DataError(
            f"this record has only a model's predictions, in {predictions[0]}. To take them as "
            "gold, name them with --tag-column; `convert` takes them with --predicted."
        )
    raise DataError(
        "this record has no list of labels such as `label`, `entities` or `ner_tags`. Name the "
        "key or column with --tag-column, or give `--unlabelled drop` to leave such records out "
        "or `--unlabelled keep` if they hold no entities."
    )
