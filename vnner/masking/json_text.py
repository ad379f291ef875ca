"""Rewrites the strings and numbers of JSON, so that all else stays as it was written."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, product, tee
from json.encoder import encode_basestring

from vnner.errors import quoted
from vnner.formats.documents.pieces import Replacement, replaced
from vnner.formats.headings import TOKEN_KEYS, heading_key
from vnner.formats.options import TEXT_KEYS
from vnner.formats.records.json_values import values
from vnner.formats.source import Source
from vnner.masking.columns import field_passage
from vnner.masking.escapes import DecodedText
from vnner.masking.headings import implied_type
from vnner.masking.passages import FieldChoice, Passage, Rewriter

Keys = tuple[str, ...]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# The JSON reader has checked the syntax, so this only has to find the tokens that matter.
_TOKEN = re.compile(rf"({_STRING})(\s*:)?|-?\d[\d.eE+-]*+|[{{\[}}\]]", re.DOTALL)
# Each of these decodes to one character: an escape, or the gap between two tokens of a sentence.
_ESCAPE = re.compile(r'\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|"\s*,\s*"')
_BETWEEN_TOKENS = "\x1f"
_ONE_TOKEN = re.compile(f"[^{_BETWEEN_TOKENS}]+")
_DECODER = json.JSONDecoder(strict=False)
# Annotation tools keep spans and tags under these keys.
_LABEL_KEYS = {"annotations", "entities", "spans", "label", "labels", "tags", "ner_tags"}
_SPAN = re.compile(
    r'\[\s*(?P<start>\d+)\s*,\s*(?P<end>\d+)\s*,\s*"'
    r'|"start(_offset)?"\s*:\s*(?P<start_key>\d+)|"end(_offset)?"\s*:\s*(?P<end_key>\d+)'
)
_OFFSET_OR_TAG = re.compile(r"\d{1,6}|[A-Z][A-Z_-]*")
_MIN_DIGITS = 7  # Shorter numbers are sizes, counts and ages, unless their key names a type.
_TIME_KEY = re.compile("timestamp|^(created|updated)", re.IGNORECASE)
_MAX_HELD = 20_000_000  # characters that are searched for the keys that the user named


@dataclass(slots=True)
class _Value:
    """A value is a string, a number or a key. A sentence's tokens together are one string."""

    start: int
    end: int
    keys: Keys  # The keys that lead to it.
    is_key: bool
    text: str = ""
    passage: Passage | None = None  # None if it is left as it is.
    inner: Sequence["_Value"] = ()  # The values of a string that is itself JSON.


def rewrite_json(source: Source, rewriter: Rewriter, fields: FieldChoice) -> Iterator[str]:
    """Yields the new text of a JSON or JSON Lines file in parts."""
    scanned = ((record, _scan(record.raw, (), rewriter, fields)) for record in values(source))
    # A misspelt key would leak, so nothing is written until every named key has been seen.
    wanted = fields.only + (fields.hide if fields.are_required else ())
    held, size, missing = [], 0, set(wanted)
    while missing and size < _MAX_HELD and (pair := next(scanned, None)):
        held.append(pair)
        size += len(pair[0].raw)
        missing.difference_update(*(_matching(wanted, each.keys) for each in _flat(pair[1])))
    for name in missing if size else ():
        raise source.error(f"its first records have no key {quoted(name)}. Correct its spelling.")
    records, to_read = tee(chain(held, scanned))
    passages = (value.passage for _, own in to_read for value in _flat(own) if value.passage)
    found = rewriter.replacements(passages)
    for record, own in records:
        yield record.before + replaced(record.raw, _replacements(record.raw, own, found))


def _scan(raw: str, outer_keys: Keys, rewriter: Rewriter, fields: FieldChoice) -> list[_Value]:
    """Returns the values of valid JSON in order, each with the passage to be read for it."""
    found, paths = list[_Value](), [outer_keys]  # There is a path for each open object and array.
    for token in _TOKEN.finditer(raw):
        start, end = token.span(1 if token[1] else 0)
        if token[0] in "{[":
            paths.append(paths[-1])
        elif token[0] in "}]":
            paths.pop()
        elif token[2]:
            paths[-1] = (*paths[-2], _decoded(token[1]))
            found.append(_Value(start, end, paths[-1], is_key=True))
        elif token[1] and found and _continues_sentence(found[-1], raw, start):
            found[-1].end = end
        else:
            found.append(_Value(start, end, paths[-1], is_key=False))
    for value in found:
        text = value.text = _decoded(raw[value.start : value.end])
        if not value.is_key and _is_json(text):
            value.inner = _scan(text, value.keys, rewriter, fields)
        else:
            value.passage = _passage(value, raw[value.start] == '"', rewriter, fields)
    return found


def _continues_sentence(previous: _Value, raw: str, start: int) -> bool:
    is_token = previous.keys and previous.keys[-1] in TOKEN_KEYS and raw[previous.start] == '"'
    return bool(is_token) and raw[previous.end : start].strip() == ","


def _passage(
    value: _Value, is_string: bool, rewriter: Rewriter, fields: FieldChoice
) -> Passage | None:
    """Decides how a value is read."""
    text, keys, is_key = value.text, value.keys, value.is_key
    holders = keys[:-1] if is_key else keys
    if not is_key and _matching(fields.hide, keys):
        return Passage(text, label="TEXT")
    if _matching(fields.keep, holders) or (fields.only and not _matching(fields.only, holders)):
        return None
    key = keys[-1] if keys else ""
    if is_key or (_is_label(keys) and _OFFSET_OR_TAG.fullmatch(text)):
        return Passage(text, is_prose=False) if is_string else None
    is_long = text.isdigit() and len(text) >= _MIN_DIGITS and not _TIME_KEY.search(key)
    if not (is_string or is_long or implied_type(key)):
        return Passage(text, is_prose=False)
    heading = "" if key in (*TOKEN_KEYS, *TEXT_KEYS) else key
    return field_passage(heading, text.replace(_BETWEEN_TOKENS, " "), rewriter)


def _flat(scanned: Sequence[_Value]) -> Iterator[_Value]:
    for value in scanned:
        yield from _flat(value.inner) if value.inner else (value,)


def _replacements(
    raw: str, scanned: Sequence[_Value], found: Iterator[list[Replacement]]
) -> list[Replacement]:
    """Takes the replacements of each passage from `found`, and returns those of the JSON text."""
    result, of_texts = [], []
    for value in scanned:
        own = next(found) if value.passage else _replacements(value.text, value.inner, found)
        if own:
            result.append((value.start, value.end, _encoded(value, raw, own)))
        is_text = not value.keys or (value.keys[-1] in TEXT_KEYS and not _is_label(value.keys))
        if is_text and not value.is_key:
            of_texts.append(own)
    if len(of_texts) == 1 and of_texts[0]:
        result += _moved_offsets(raw, scanned, of_texts[0])
    return sorted(result)


def _moved_offsets(
    raw: str, scanned: Sequence[_Value], in_text: list[Replacement]
) -> Iterator[Replacement]:
    """Moves the offsets of annotated spans, so that they fit the new text of their record."""
    numbers = {each.start: each for each in scanned if _is_label(each.keys) and not each.passage}
    for span, group in product(_SPAN.finditer(raw), _SPAN.groupindex):
        if (number := numbers.get(span.start(group))) and number.text.isdigit():
            moved = offset = int(number.text)
            for start, end, new in in_text:
                if start < offset < end:  # It moves to the start or the end of the placeholder.
                    moved += start - offset + (0 if group.startswith("start") else len(new))
                elif end <= offset:
                    moved += len(new) - (end - start)
            yield number.start, number.end, str(moved)


def _decoded(token: str) -> str:
    if "\\" not in token and token.count('"') <= 2:
        return token.strip('"')
    return _BETWEEN_TOKENS.join(_DECODER.decode(f"[{token}]"))


def _encoded(value: _Value, raw: str, replacements: list[Replacement]) -> str:
    """Returns a value as written, with its replacements. A number that changes becomes a string."""
    written = raw[value.start : value.end].removeprefix('"').removesuffix('"')
    offset = DecodedText(written, _ESCAPE, lambda _: " ").written_offset
    # Each token of a name gets the placeholder, so that there is still a token for each tag.
    escaped = (
        (offset(token.start()), offset(token.end()), encode_basestring(new)[1:-1])
        for start, end, new in replacements
        for token in _ONE_TOKEN.finditer(value.text, start, end)
    )
    return f'"{replaced(written, escaped)}"'


def _is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[")) and bool(_DECODER.decode(text))
    except (ValueError, RecursionError):
        return False


def _is_label(keys: Keys) -> bool:
    return not _LABEL_KEYS.isdisjoint(keys)


@lru_cache(1024)
def _matching(names: Keys, keys: Keys) -> list[str]:
    """Returns the names, such as `note` or `user.name`, that match a value's key or a parent's."""
    path = f".{'.'.join(map(heading_key, keys))}." if names else ""
    return [name for name in names if f".{'.'.join(map(heading_key, name.split('.')))}." in path]
