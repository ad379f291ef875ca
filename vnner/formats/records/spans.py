"""Records of text with a list of spans: vnner's own, doccano's, spaCy's and Prodigy's."""

from typing import Any

from vnner.document import Entity
from vnner.errors import DataError
from vnner.formats.findings import quoted
from vnner.formats.offsets import CODE_POINTS, UTF16, Claim, entities_at, utf16_first
from vnner.formats.options import Role
from vnner.formats.records.fields import SPAN_KEYS, Fields
from vnner.formats.source import Source
from vnner.formats.tags import clean_label

_STARTS = ("start", "start_offset", "start_char", "begin")
_ENDS = ("end", "end_offset", "end_char")
_LABELS = ("label", "labels", "type", "entity_group", "entity", "tag")


def spans_key(fields: Fields, source: Source) -> str | None:
    """The key of the spans that the source's role asks for."""
    named = source.options.tag_column
    if source.role is Role.PREDICTED and "entities" in fields:
        return "entities"
    if named is not None and source.role is not Role.PREDICTED:
        return str(named) if _is_spans(fields.get(str(named))) else None
    # Label Studio's JSON-MIN names the key after the project's labelling control.
    keys = [key for key in SPAN_KEYS if _is_spans(fields.get(key))] or [
        key
        for key, value in fields.items()
        if _is_spans(value) and value and (key.lower() in SPAN_KEYS or _has(value[0], "labels"))
    ]
    by_people = (key for key in keys if fields[key] and not _has(fields[key][0], "score"))
    return next(by_people, keys[0] if keys else None)


def _is_spans(value: Any) -> bool:
    """A list of strings is a record's categories, and not its entities."""
    return isinstance(value, list) and (not value or isinstance(value[0], list | dict))


def _has(span: Any, key: str) -> bool:
    return isinstance(span, dict) and key in span


def entities(text: str, fields: Fields, key: str, line: int, source: Source) -> list[Entity]:
    spans = fields[key]
    if not isinstance(spans, list):
        raise DataError(f"{quoted(key)} must be a list of spans.")
    claims = [claim for span in spans for claim in claims_of(span, line, source)]
    if fields.get("offset_unit") == "utf-16" and key == "label":
        return entities_at(text, claims, source, [UTF16])
    if key in ("label", "labels") or (spans and _has(spans[0], "start_offset")):
        return entities_at(text, claims, source, utf16_first())
    if all(claim.quote is None for claim in claims) and key != "annotations":
        return entities_at(text, claims, source, [CODE_POINTS, UTF16])
    return entities_at(text, claims, source)


def claims_of(span: Any, line: int, source: Source) -> list[Claim]:
    """One for each label of `[start, end, label]`, or of an object with such keys."""
    quote = score = None
    if isinstance(span, dict):
        start, end, label = (_first(span, keys) for keys in (_STARTS, _ENDS, _LABELS))
        quote, score = span.get("text"), span.get("score")
    elif isinstance(span, list) and len(span) >= 3:
        start, end, label = span[:3]
    else:
        start = end = label = None
    start, end = _offset(start), _offset(end)
    if start is None or end is None or label is None:
        raise DataError(
            f"{quoted(span)} is not a span. "
            'Write [start, end, "LOC"] or {"start": 6, "end": 9, "label": "LOC"}.'
        )
    quote = quote if isinstance(quote, str) else None
    score = score if isinstance(score, float) else float(score) if score in (0, 1) else None
    labels = label if isinstance(label, list) else [label]
    return [Claim(start, end, _label(each, source), quote, line, score) for each in labels]


def _first(span: Fields, keys: tuple[str, ...]) -> Any:
    return next((span[key] for key in keys if key in span), None)


def _offset(value: Any) -> int | None:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    return value if type(value) is int else None


def _label(value: Any, source: Source) -> str:
    names = source.options.labels
    if type(value) is int:
        if not 0 <= value < len(names):
            raise DataError(f"type {value} has no name. Give the names in order with --labels.")
        value = names[value]
    if not isinstance(value, str) or not clean_label(value):
        raise DataError(f"{quoted(value)} is not a type. Give each span a name such as LOC.")
    return clean_label(value)
