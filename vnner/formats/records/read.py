"""Documents from records, whichever tool wrote them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from vnner.document import Document
from vnner.errors import DataError, Place
from vnner.formats.findings import quoted
from vnner.formats.options import Role
from vnner.formats.records import huggingface, json_values, label_studio, spans
from vnner.formats.records.fields import TEXT_KEYS, TOKEN_KEYS, Fields, Record, find_key, text_of
from vnner.formats.source import Source
from vnner.formats.tags import TagReader, TagStyle
from vnner.text.spans import from_tokens

_TAG_LIST = r'"(?:{})"\s*:\s*\[([^\[\]{{}}]*)\]'


@dataclass(frozen=True)
class Layout:
    by_line: bool
    # None unless the records have a tag for each token.
    style: TagStyle | None
    kind: str

    def __str__(self) -> str:
        tags = f"tokens with {self.style.scheme} tags" if self.style else self.kind
        return f"{tags}, {'a record a line' if self.by_line else 'as an array'}"


def inspect(source: Source) -> Layout:
    head, style = source.head, None
    if source.role is not Role.INPUT:
        for key in huggingface.tag_keys(source):
            lists = re.findall(_TAG_LIST.format(re.escape(key)), head, re.IGNORECASE)
            tags = [tag.strip(' \t\n"') for tags in lists for tag in f"{tags},O".split(",")]
            if any(lists) and (
                source.options.token_column or re.search('(?i)"(token|word)s"', head)
            ):
                style = TagStyle.of([json_values.unescaped(tag) for tag in tags], source)
                break
    kind = "Label Studio tasks" if re.search(r'"data"\s*:\s*\{', head) else "text with spans"
    return Layout(json_values.is_lines(head), style, kind)


def read(source: Source, layout: Layout) -> Iterator[Document]:
    values = json_values.by_line(source) if layout.by_line else json_values.streamed(source)
    return documents(_unwrapped(values, source), source, layout.style)


def documents(
    records: Iterable[tuple[int, Any]], source: Source, style: TagStyle | None = None
) -> Iterator[Document]:
    tags = TagReader(style or TagStyle(), source)
    previous_line = 0
    with_entities: set[bool] = set()
    for count, (line, value) in enumerate(records, 1):
        try:
            fields = _as_fields(value)
            if source.role is Role.PREDICTED:
                with_entities.add("entities" in fields)
                if len(with_entities) > 1:
                    raise DataError("only some records have `entities`. Give each a list.")
            document = _document(fields, line, source, tags)
        except DataError as error:
            if error.place is None:
                which = f"record {count}: " if line == previous_line else ""
                error = source.error(which + error.message, line)
            source.findings.fault(error)
            document = None
        previous_line = line
        if document:
            document.place, document.wrapped = Place(source.name, line), source.options.paragraphs
            yield document


def _unwrapped(values: Iterable[tuple[int, Any]], source: Source) -> Iterator[tuple[int, Any]]:
    """Some tools put all the records in one object: `{"classes": [...], "annotations": [...]}`."""
    names = (*TEXT_KEYS, *TOKEN_KEYS)
    for line, value in values:
        lists = []
        if isinstance(value, dict) and "text" not in value and "tokens" not in value:
            lists = [v for v in value.values() if isinstance(v, list) and v and _is_record(v[0])]
        named = source.options.text_field or source.options.token_column
        if len(lists) == 1 and not named and not find_key(value, names, str):
            yield from ((line, record) for record in lists[0] if record is not None)
        else:
            yield line, value


def _is_record(value: Any) -> bool:
    if isinstance(value, dict):
        return "start" not in value and bool(value.keys() & {"text", *TOKEN_KEYS})
    return isinstance(value, list) and [type(part) for part in value] == [str, dict]


def _as_fields(value: Any) -> Fields:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    if _is_record(value):  # spaCy's ["text", {"entities": [...]}]
        return {**value[1], "text": value[0]}
    raise DataError(f'{quoted(value)} is not a record. Write an object such as {{"text": "..."}}.')


def _document(fields: Fields, line: int, source: Source, tags: TagReader) -> Document | None:
    """None for a record that is left out."""
    role, options = source.role, source.options
    is_task = label_studio.is_task(fields)
    key = None if role is Role.INPUT else spans.spans_key(fields, source)
    tokens = None if is_task or options.text_field else huggingface.tokens_of(fields, source)
    tags_key = None if tokens is None else huggingface.tags_key(fields, source)
    if tokens is not None:
        document = from_tokens(tokens)
        own_text = fields.get("text", document.text)
        # Offsets count from a record's own text, so its tokens are of use only if they make it up.
        if isinstance(own_text, str) and own_text != document.text and tags_key is None:
            tokens = None
    if tokens is None:
        read_text = label_studio.text_of_task if is_task else text_of
        document = Document(read_text(fields, options.text_field))
    if options.columns and tokens is None:
        raise DataError("this record has no `tokens`, which further columns need. Add them.")
    if options.columns and tokens is not None:
        document.columns = {c: huggingface.values_of(fields, c, tokens) for c in options.columns}

    if role is Role.INPUT:
        key = None
    elif role is Role.PREDICTED and key == "entities":
        document.entities = spans.entities(document.text, fields, key, line, source)
    elif is_task:
        if (entities := label_studio.entities(document.text, fields, line, source)) is None:
            return None
        document.entities, key = entities, "completions"
    elif tokens is not None and tags_key is not None:
        found = tags.spans(huggingface.values_of(fields, tags_key, tokens), [line] * len(tokens))
        document.entities, key = from_tokens(tokens, found).entities, tags_key
    elif fields.get("answer") in ("reject", "ignore"):
        source.note("this record was rejected or ignored in Prodigy, and is left out.", line)
        return None
    elif key is not None:
        document.entities = spans.entities(document.text, fields, key, line, source)
    elif not _counts_as_labelled(fields, line, source):
        return None
    document.origin = Record(fields, key)
    return document


def _counts_as_labelled(fields: Fields, line: int, source: Source) -> bool:
    """For a record with no list of labels. Some tools leave out an empty one."""
    unlabelled = source.options.unlabelled
    if source.role is Role.PREDICTED:
        raise DataError("this record has no `entities`. Give a file that `vnner predict` wrote.")
    if fields.get("annotation_id") or fields.get("answer") == "accept" or unlabelled == "keep":
        return True
    if unlabelled == "drop":
        source.note("this record has no list of labels, and is left out.", line)
        return False
    if source.role is Role.AVAILABLE:
        return True
    raise DataError(
        "this record has no list of labels such as `label`, `entities` or `ner_tags`. Name the "
        "key with --tag-column, or give `--unlabelled drop` to leave such records out or "
        "`--unlabelled keep` if they hold no entities."
    )
