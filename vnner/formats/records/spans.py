"""Reads a record's list of spans, as vnner, doccano, spaCy, Prodigy and GLiNER write them."""

import re
from collections.abc import Sequence
from typing import Any

from vnner.document import Document
from vnner.errors import DataError, quoted
from vnner.formats.offsets import CODE_POINTS, UTF16, RawSpan, SpanLayer
from vnner.formats.records.fields import Fields, first_of
from vnner.formats.tags import clean_label
from vnner.text.normal import normalised
from vnner.text.spans import token_entities

_STARTS = ("start", "start_offset", "start_char", "begin", "startOffset")
_ENDS = ("end", "end_offset", "end_char", "endOffset")
_LABELS = ("label", "labels", "type", "entity_type", "entity_group", "entity", "tag")
_NAMES = ("text", "name", "mention", "word", "value", "entity")
_POSITION = re.compile("start|begin|offset", re.IGNORECASE)


def read_spans(
    key: str, values: Sequence[Any], document: Document, types: Sequence[str]
) -> SpanLayer:
    """Reads the spans in the field `key`. `types` are the names of types that are numbers."""
    assert document.record
    text, spans, names = document.text, list[RawSpan](), dict[tuple[str, str], None]()
    for value in values:
        start, end, labels, quote, score = _parts(value)
        for label in (labels or [None]) if isinstance(labels, list) else [labels]:
            if start is None and end is None and quote and quote != label:
                # `{"Huế": "LOC"}` and `{"LOC": "Huế"}` differ only in which word is in the text.
                if isinstance(label, str) and quote not in text and label in text:
                    quote, label = label, quote
                names[quote, _label(label, types)] = None
            else:
                start, end = _offset(start, value), _offset(end, value)
                spans.append(RawSpan(start, end, _label(label, types), quote, score))
    if names:
        return SpanLayer(spans + _occurrences(list(names), text))
    if "tokenized_text" in document.record.fields and key.endswith("ner"):
        return SpanLayer(_from_token_numbers(spans, document))
    if document.tokens is not None and text not in document.record.fields.values():
        starts, ends = map(set, document.token_offsets())
        if not all(span.start in starts and span.end in ends for span in spans):
            raise DataError("a span cuts a token. If spans count tokens, give tags instead.")
    has_doccano_keys = any(isinstance(v, dict) and "start_offset" in v for v in values[:1])
    is_doccano = has_doccano_keys or key.endswith(("label", "labels"))
    return SpanLayer(spans, UTF16 if is_doccano else CODE_POINTS)


def is_span(value: Any, text: str) -> bool:
    """Says whether a value has a type, and either offsets or a name that is in the text."""
    start, end, label, quote, _ = _parts(value)
    is_placed = type(start) is type(end) is int or bool(quote and quote in text)
    return is_placed and bool(label) and isinstance(label, str | list)


def _parts(span: Any) -> tuple[Any, Any, Any, str | None, float | None]:
    """Returns the start, end, label, text and score of a span, with None for what it lacks."""
    start = end = label = quote = score = None
    if isinstance(span, dict):
        start, end, label = first_of(span, _STARTS), first_of(span, _ENDS), first_of(span, _LABELS)
        quote, label = (span.get("text"), label) if start is not None else _name(span, label)
        score = span.get("score")
        score = float(score) if isinstance(score, float) or score in (0, 1) else None
    elif isinstance(span, list | tuple) and len(span) > 2:
        start, end, label = span[:3]
    elif isinstance(span, list | tuple) and len(span) == 2:
        quote, label = span
    return start, end, label, quote if isinstance(quote, str) else None, score


def _name(span: Fields, label: Any) -> tuple[Any, Any]:
    """Returns the name and the type of an object: under the usual keys, or its only two strings."""
    if any(map(_POSITION.search, map(str, span))):
        return None, None  # It has offsets under another key, which must not go unread.
    strings = [value for value in span.values() if isinstance(value, str)]
    if len(strings) == 2 and (label is None or label in strings):
        return (strings[1], strings[0]) if label == strings[0] else (strings[0], strings[1])
    return first_of(span, _NAMES), label


def _occurrences(names: list[tuple[str, str]], text: str) -> list[RawSpan]:
    """Finds each name in the text. Inside a longer name, it counts only if it is nowhere else."""
    spans: list[RawSpan] = []
    longest = [0] * len(text)  # For each character, the length of the longest name on it.
    for name, label in sorted(names, key=lambda pair: -len(pair[0])):
        forms = {name, normalised("NFC", name), normalised("NFD", name)}
        spelled = "|".join(r"[\s_]+".join(map(re.escape, form.split())) for form in sorted(forms))
        whole_words = rf"(?<![^\W_])(?<![\u0300-\u036f])(?:{spelled})(?![^\W_]|[\u0300-\u036f])"
        if not (found := [match.span() for match in re.finditer(whole_words, text) if match[0]]):
            raise DataError(f"{quoted(name)} is not in the text as whole words. Correct it.")
        outside = [(start, end) for start, end in found if max(longest[start:end]) <= len(name)]
        for start, end in outside or found:
            spans.append(RawSpan(start, end, label))
            longest[start:end] = [max(length, len(name)) for length in longest[start:end]]
    return spans


def _from_token_numbers(spans: Sequence[RawSpan], document: Document) -> list[RawSpan]:
    """Converts GLiNER's spans, which give the numbers of their first and last tokens."""
    found = sorted((span.start, span.end + 1, span.label) for span in spans)
    if not all(0 <= first < stop <= len(document.tokens or ()) for first, stop, _ in found):
        raise DataError("a span is not within the tokens. Give its first and last, from 0.")
    return [RawSpan(*entity.identity) for entity in token_entities(document, found)]


def _offset(value: Any, span: Any) -> int:
    if type(value) is int:
        return value
    if str(value).removesuffix(".0").isdecimal() and len(str(value)) < 12:
        return int(float(value))
    example = '[start, end, "LOC"] or {"start": 6, "end": 9, "label": "LOC"}'
    raise DataError(f"{quoted(span)} is not a span. Write {example}.")


def _label(value: Any, types: Sequence[str]) -> str:
    if type(value) is int:
        if not 0 <= value < len(types):
            raise DataError(f"type {value} has no name. Give the names in order with --labels.")
        value = types[value]
    if not isinstance(value, str):
        raise DataError(f"{quoted(value)} is not a type. Give each span a name such as LOC.")
    return clean_label(value)
