"""Turns JSON objects and table rows into documents, whichever tool wrote them."""

from collections.abc import Iterable, Iterator
from typing import Any

from vnner.document import Document, Record, find_tokens
from vnner.errors import DataError, Place, listed, quoted
from vnner.formats.headings import TOKEN_KEYS, heading_key, matching
from vnner.formats.labels import Layer, RawRecord, has_entities
from vnner.formats.options import TEXT_KEYS, Role
from vnner.formats.records import label_fields, label_studio
from vnner.formats.records.fields import Fields, as_strings, find_text, is_list, parse_list
from vnner.formats.records.spans import read_spans
from vnner.formats.source import Source
from vnner.formats.tags import is_tag


def read_records(rows: Iterable[tuple[int, Any]], source: Source) -> Iterator[RawRecord]:
    """Reads records, each given with its line."""
    reader, previous_line = _RecordReader(source), 0
    for count, (line, value) in enumerate(label_studio.last_annotations(rows, source), 1):
        try:
            if record := reader.read(_as_fields(value), place := Place(source.name, line)):
                yield record
            else:
                source.findings.leave_out("this record has no finished annotation", place)
        except DataError as error:
            source.fault(f"record {count}: " * (line == previous_line) + error.message, line)
        previous_line = line


class _RecordReader:
    def __init__(self, source: Source) -> None:
        self._role, self._options = source.role, source.options
        self._named, self._text_keys = source.options.tag_columns, source.options.text_fields
        if source.shares_options:  # A --text-field for other files does not hide the usual keys.
            self._text_keys += TEXT_KEYS

    def read(self, fields: Fields, place: Place) -> RawRecord | None:
        """Returns the document with its labels, or None if nobody has finished labelling it."""
        document, record = self._document(fields, place)
        chosen = label_fields.choose(record, self._named, self._role, self._options)
        if chosen is None:
            return None
        layers: dict[str, Layer] = {}
        unread = []
        for key, values in record.labels.items():
            if key not in chosen:
                unread += [key] if values and has_entities(values) else []
            elif label_fields.is_tag_list(key, values):
                layers[key] = values or ()
            else:
                layers[key] = read_spans(key, values or (), document, self._options.labels)
        is_empty = chosen and not self._named and not record.labels[chosen[0]]
        if is_empty and self._role is not Role.PREDICTED:
            label_fields.check_no_other_labels(record, chosen[0], document.text)
        return RawRecord(document, layers, unread)

    def _document(self, fields: Fields, place: Place) -> tuple[Document, Record]:
        key, text = self._text(fields)
        tokens = self._tokens(fields, text)
        if tokens is None and text is None:
            raise DataError(
                f"this record has no text under {quoted(self._text_keys[0])}. Its keys are "
                f"{listed(fields)}; name one that holds a string with --text-field."
            )
        try:
            record = label_fields.as_record(fields, key, tokens, self._named)
        except DataError:
            if self._role is not Role.INPUT:
                raise
            record = Record(fields)  # `predict` does not check labels, and keeps them as fields.
        if tokens is not None and (text is None or is_list(text)):
            text = " ".join(tokens)
        elif tokens is not None and text != " ".join(tokens) and find_tokens(text, tokens) is None:
            # Tags go with the tokens, but offsets count from the record's own text.
            has_tags = any(label_fields.is_tag_list(*item) for item in record.labels.items())
            is_by_token = has_tags or "tokenized_text" in fields
            text, tokens = (" ".join(tokens), tokens) if is_by_token else (text, None)
        names = self._options.columns
        columns = {name: _strings(fields, name) for name in names} if names else None
        paragraphs = self._options.paragraphs and not tokens
        return Document(text, (), tokens, columns, paragraphs, place, None, record), record

    def _text(self, fields: Fields) -> tuple[str, Any]:
        """Returns the key and the value of the text, which may be a list of tokens or None."""
        if label_studio.is_task(fields):
            key, text = label_studio.task_text(fields, self._text_keys)
        else:
            key, text = find_text(fields, self._text_keys)
        if key.startswith("data.") or "annotation_id" in fields:
            label_studio.check_text(str(text))
        return key, text

    def _tokens(self, fields: Fields, text: Any) -> list[str] | None:
        if (named := self._options.token_column) is not None:
            return _strings(fields, str(named))
        if is_list(text):
            return as_strings(parse_list(text) or [])
        for key in () if len(self._text_keys) == 1 else matching(tuple(fields), TOKEN_KEYS):
            tokens = parse_list(fields[key]) if _may_be_tokens(fields[key], text, fields) else None
            # Prodigy's tokens are objects, and its spans do not need them.
            if tokens is not None and not (tokens and isinstance(tokens[0], dict)):
                return as_strings(tokens)
        return None


def _as_fields(value: Any) -> Fields:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, list) and [type(part) for part in value] == [str, dict]:
        return {**value[1], "text": value[0]}  # This is spaCy's `["text", {"entities": [...]}]`.
    raise DataError(f'{quoted(value)} is not a record. Write an object such as {{"text": "..."}}.')


def _may_be_tokens(value: Any, text: str | None, fields: Fields) -> bool:
    """Says whether a field such as `words` may hold the tokens, and not their count or keywords."""
    if text and isinstance(value, list) and len(value) == 1:
        value = str(value[0])
    if not isinstance(value, str) or value.lstrip().startswith("["):
        return True
    if text:
        return heading_key(value).replace(" ", "") == heading_key(text).replace(" ", "")
    cells = list(map(str, fields.values()))
    return not value.isdecimal() or any(map(is_tag, cells)) or " " not in "".join(cells)


def _strings(fields: Fields, name: str) -> list[str]:
    for key in matching(tuple(fields), (name,)):
        if (values := parse_list(fields[key])) is not None:
            return as_strings(values)
    raise DataError(f"this record has no list {quoted(name)}. Add it, a value for each token.")
