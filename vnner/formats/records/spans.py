"""Records of text with a list of spans: vnner's own, doccano's, spaCy's and Prodigy's."""

import re
from collections.abc import Sequence
from typing import Any

from vnner.document import Document, Record
from vnner.errors import DataError, Place, quoted
from vnner.formats.offsets import UTF16, Claim, recounted
from vnner.formats.options import ReadOptions
from vnner.formats.records.fields import Fields, text_of
from vnner.formats.tags import clean_label
from vnner.text.normal import normalised
from vnner.text.spans import token_entities

_STARTS = ("start", "start_offset", "start_char", "begin", "startOffset")
_ENDS = ("end", "end_offset", "end_char", "endOffset")
_LABELS = ("label", "labels", "type", "entity_type", "entity_group", "entity", "tag")
_NAMES = ("text", "name", "mention", "word", "value", "entity")
_POSITION = re.compile("start|begin|offset", re.IGNORECASE)


def read(fields: Fields, options: ReadOptions, place: Place) -> Document | None:
    if found := text_of(fields, options.text_field):
        record = Record(fields, found[0], options.tag_column)
        return Document(found[1], (), None, None, options.paragraphs, place, None, record)
    return None


def fits(value: Any) -> bool:
    """Whether this is plainly a list of labelled spans."""
    span = value[0] if isinstance(value, list) and value else None
    if isinstance(span, dict):
        span = [_first(span, keys) for keys in (_STARTS, _ENDS, _LABELS)]
    return isinstance(span, list) and list(map(type, span)) == [int, int, str]


def claims(names: Sequence[str], spans: Sequence[Any], document: Document) -> list[Claim]:
    """From `[start, end, label]`, an object with such keys, or a name and a label alone."""
    found = []
    for span in spans:
        start = end = label = quote = score = None
        if isinstance(span, dict):
            start, end, label = _first(span, _STARTS), _first(span, _ENDS), _first(span, _LABELS)
            quote = span.get("text")
            if start is None:
                quote, label = _name_and_type(span, label)
            score = span.get("score")
            score = float(score) if isinstance(score, float) or score in (0, 1) else None
        elif isinstance(span, (list, tuple)) and len(span) > 2:
            start, end, label = span[:3]
        elif isinstance(span, (list, tuple)) and len(span) == 2:
            quote, label = span
        quote = quote if isinstance(quote, str) else None
        if type(start) is int and type(end) is int and type(label) is str:
            found.append(Claim(start, end, clean_label(label), quote, score))
            continue
        if start is None and end is None and quote and quote != label:
            if isinstance(label, str) and quote not in document.text and label in document.text:
                quote, label = label, quote
            offsets, quote = _occurrences(quote, document.text), None
        else:
            offsets = [(_offset(start, span), _offset(end, span))]
        for each in (label or [None]) if isinstance(label, list) else [label]:
            found += [Claim(a, b, _label(each, names), quote, score) for a, b in offsets]
    return found


def _name_and_type(span: Fields, label: Any) -> tuple[Any, Any]:
    """Under the usual keys, or as its only two strings. Offsets must not go unread."""
    strings = [value for value in span.values() if isinstance(value, str)]
    if any(map(_POSITION.search, map(str, span))):
        return None, None
    if len(strings) == 2 and (label is None or label in strings):
        return (strings[1], strings[0]) if label == strings[0] else (strings[0], strings[1])
    return _first(span, _NAMES), label


def utf16_claims(names: Sequence[str], spans: Sequence[Any], document: Document) -> list[Claim]:
    return recounted(document.text, claims(names, spans, document), UTF16)


def token_claims(names: Sequence[str], spans: Sequence[Any], document: Document) -> list[Claim]:
    """GLiNER gives the numbers of an entity's first and last tokens."""
    found = [(c.start, c.end + 1, c.label) for c in claims(names, spans, document)]
    if not all(0 <= first < stop <= len(document.tokens or ()) for first, stop, _ in found):
        raise DataError("a span is not within the tokens. Give its first and last, from 0.")
    return [Claim(*entity.identity) for entity in token_entities(document, sorted(found))]


def joined_claims(names: Sequence[str], spans: Sequence[Any], document: Document) -> list[Claim]:
    """Where the text is only its tokens joined, a span that cuts one must count something else."""
    found, (starts, ends) = claims(names, spans, document), map(set, document.token_offsets())
    if not all(claim.start in starts and claim.end in ends for claim in found):
        raise DataError("a span cuts a token. If spans count tokens, give a tag for each instead.")
    return found


def _occurrences(name: str, text: str) -> list[tuple[int, int]]:
    forms = {name, normalised("NFC", name), normalised("NFD", name)}
    spelled = "|".join(r"[\s_]+".join(map(re.escape, form.split())) for form in sorted(forms))
    whole_words = rf"(?<![^\W_])(?<![\u0300-\u036f])(?:{spelled})(?![^\W_]|[\u0300-\u036f])"
    if name.strip() and (found := [match.span() for match in re.finditer(whole_words, text)]):
        return found
    raise DataError(f"{quoted(name)} is not in the text as whole words. Spell it as the text does.")


def _first(span: Fields, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if key in span:
            return span[key]
    return None


def _offset(value: Any, span: Any) -> int:
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    example = '[start, end, "LOC"] or {"start": 6, "end": 9, "label": "LOC"}'
    raise DataError(f"{quoted(span)} is not a span. Write {example}.")


def _label(value: Any, names: Sequence[str]) -> str:
    if type(value) is int:
        if not 0 <= value < len(names):
            raise DataError(f"type {value} has no name. Give the names in order with --labels.")
        value = names[value]
    if not isinstance(value, str):
        raise DataError(f"{quoted(value)} is not a type. Give each span a name such as LOC.")
    return clean_label(value)
