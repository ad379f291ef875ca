"""Rewrites the strings and numbers of JSON, so that all else stays as it was written."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from itertools import chain, tee
from json.encoder import encode_basestring

from vnner.errors import quoted
from vnner.formats.headings import TEXT_KEYS, TOKEN_KEYS, heading_key
from vnner.formats.records.json_values import JsonValue, values
from vnner.formats.source import Source
from vnner.masking.columns import Column
from vnner.masking.escapes import DecodedText
from vnner.masking.headings import implied_type
from vnner.masking.passages import Fields, Passage, Replacement, Rewriter, replaced
from vnner.masking.rows import BLOCK_ROWS

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# The JSON reader has checked the syntax, so this only has to find the tokens that matter.
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})(?P<key>\s*:)?|(?P<number>-?\d[\d.eE+-]*+)"
    r"|(?P<open>[{\[])|(?P<close>[}\]])",
    re.DOTALL,
)
# What is written for one character: an escape, or the gap between two tokens of a sentence.
_ESCAPE = re.compile(r'\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|"\s*,\s*"')
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"\s*,\s*")
_BETWEEN_TOKENS = "\x1f"
_ONE_TOKEN = re.compile(f"[^{_BETWEEN_TOKENS}]+")

# Annotation tools keep spans and tags under these keys.
_LABEL_KEYS = re.compile(r"(original_)?(annotations?|entities|spans|labels?|result|(ner_)?tags)")
_OFFSET_KEYS = re.compile(r"(start|end)(_?(offset|char))?", re.IGNORECASE)
_OFFSET = re.compile(r"\d{1,7}")
_SPAN_AS_LIST = re.compile(rf"\[\s*\d+\s*,\s*\d+\s*,\s*{_STRING}\s*\]")
_TAG = re.compile(r"[A-Z][A-Z_-]*")
# Shorter numbers are sizes, counts and ages, unless their key names a type.
_LONG_INTEGER = re.compile(r"\d{7,}")
_MAX_COLUMNS = 100
_MAX_HELD = 20_000_000  # characters that are searched for the keys of --text-field

Keys = tuple[str, ...]


@dataclass(slots=True)
class _Value:
    """A string, a number or a key. The tokens of a sentence together are one string."""

    kind: str
    start: int
    end: int
    keys: Keys  # The keys that lead to it.
    containers: tuple[int, ...]  # Where each object and array around it starts.
    text: str = ""
    passage: Passage | None = None  # None if it is left as it is.
    inner: "list[_Value] | None" = None  # The values of a string that is itself JSON.
    replacements: Sequence[Replacement] = ()


_Record = tuple[JsonValue, list[_Value]]


def rewrite_json(source: Source, rewriter: Rewriter, fields: Fields) -> Iterator[str]:
    """Yields the new text of a JSON or JSON Lines file in parts."""
    scanned = ((record, _scan(record.raw, (), fields)) for record in values(source))
    sample = _first_records(scanned, fields.only, source)
    columns = _columns([own for _, own in sample], rewriter)
    records, to_read = tee(chain(sample, scanned))
    passages = (_judged(value, columns) for _, own in to_read for value in _to_read(own))
    found = rewriter.replacements(passages)
    for record, own in records:
        yield record.before + replaced(record.raw, _replacements(record.raw, own, found))


def _first_records(records: Iterator[_Record], names: Keys, source: Source) -> list[_Record]:
    """Reads on until each key of --text-field is met, since a misspelt key would leak its field."""
    held, size = list[_Record](), 0
    while (names or len(held) < BLOCK_ROWS) and size < _MAX_HELD and (new := next(records, None)):
        held.append(new)
        size += len(new[0].raw)
        met = {name for value in _flattened(new[1]) for name in _matching(names, value.keys)}
        names = tuple(name for name in names if name not in met)
    for name in names if size else ():
        raise source.error(f"its first records have no key {quoted(name)}. Correct --text-field.")
    return held


def _columns(records: list[list[_Value]], rewriter: Rewriter) -> dict[Keys, Column]:
    """Judges the values under each common key as a table's column, so that salaries stay."""
    samples: dict[Keys, list[str]] = defaultdict(list)
    for value in chain.from_iterable(map(_to_read, records)):
        if value.passage and value.passage.heading and len(samples[value.keys]) < BLOCK_ROWS:
            samples[value.keys].append(value.text)
    common = nlargest(_MAX_COLUMNS, samples.items(), key=lambda item: len(item[1]))
    return {keys: Column(keys[-1], cells, rewriter, hide=False) for keys, cells in common}


def _judged(value: _Value, columns: dict[Keys, Column]) -> Passage:
    assert value.passage
    if value.passage.is_prose and value.passage.heading and (column := columns.get(value.keys)):
        return column.passages([value.passage.text])[0] or Passage("")
    return value.passage


def _scan(raw: str, outer_keys: Keys, fields: Fields) -> list[_Value]:
    """Returns the values of valid JSON in order, each with the passage to be read for it."""
    found = list[_Value]()
    paths, containers = [outer_keys], tuple[int, ...]()
    for token in _TOKEN.finditer(raw):
        kind, start = token.lastgroup, token.start()
        if kind == "open":
            paths.append(paths[-1])
            containers += (start,)
        elif kind == "close":
            paths.pop()
            containers = containers[:-1]
        elif kind == "key":
            paths[-1] = (*paths[-2], _decoded(token["string"]))
            passage = _key_passage(paths[-1], fields)
            end = token.end("string")
            found.append(_Value(kind, start, end, paths[-1], containers, paths[-1][-1], passage))
        elif kind == "string" and found and _continues_sentence(found[-1], raw, start):
            found[-1].end = token.end()
        else:
            found.append(_Value(str(kind), start, token.end(), paths[-1], containers))
    for value in found:
        if value.kind != "key":
            _read(value, raw, fields)
    return found


@lru_cache(1024)
def _key_passage(keys: Keys, fields: Fields) -> Passage | None:
    return Passage(keys[-1], is_prose=False) if _is_chosen(keys[:-1], fields) else None


def _continues_sentence(previous: _Value, raw: str, start: int) -> bool:
    is_token = previous.kind == "string" and previous.keys and previous.keys[-1] in TOKEN_KEYS
    return bool(is_token and _GAP.fullmatch(raw, previous.end, start))


def _read(value: _Value, raw: str, fields: Fields) -> None:
    """Decides what a string or a number is: an offset, JSON, a tag, or text for the model."""
    text = value.text = _decoded(raw[value.start : value.end])
    key = value.keys[-1] if value.keys else ""
    if value.kind == "number" and _is_offset(value, raw):
        value.kind = "offset"
    elif value.kind == "string" and _is_json(text):
        value.inner = _scan(text, value.keys, fields)
    elif fields.hide and _matching(fields.hide, value.keys):
        value.passage = Passage(text, label="TEXT")
    elif _is_chosen(value.keys, fields):
        if value.kind == "number":
            is_prose = bool(_LONG_INTEGER.fullmatch(text) or implied_type(key))
        else:
            is_prose = not (_TAG.fullmatch(text) and _is_label(value.keys))
        heading = "" if key in TOKEN_KEYS or key in TEXT_KEYS else key
        value.passage = Passage(text.replace(_BETWEEN_TOKENS, " "), is_prose, heading)


def _flattened(scanned: list[_Value]) -> Iterator[_Value]:
    for value in scanned:
        if value.inner:
            yield from _flattened(value.inner)
        else:
            yield value


def _to_read(scanned: list[_Value]) -> Iterator[_Value]:
    return (value for value in _flattened(scanned) if value.passage)


def _replacements(
    raw: str, scanned: list[_Value], found: Iterator[list[Replacement]]
) -> list[Replacement]:
    """Takes the replacements of each passage from `found`, and returns those of the JSON text."""
    result = []
    for value in scanned:
        if value.inner:
            value.replacements = _replacements(value.text, value.inner, found)
        elif value.passage:
            value.replacements = next(found)
        if value.replacements:
            result.append(Replacement(value.start, value.end, _encoded(value, raw)))
    return sorted([*result, *_moved_offsets(raw, scanned)]) if result else []


def _decoded(token: str) -> str:
    if token[0] != '"':
        return token
    if "\\" not in token and token.count('"') == 2:
        return token[1:-1]
    return _BETWEEN_TOKENS.join(_DECODER.decode(f"[{token}]"))


def _encoded(value: _Value, raw: str) -> str:
    """Returns a value as written, with its replacements. A number that changes becomes a string."""
    written = value.text if value.kind == "number" else raw[value.start + 1 : value.end - 1]
    replacements = value.replacements
    if _BETWEEN_TOKENS in value.text and not value.inner:
        # Each token of a name gets the placeholder, so that there is still a token for each tag.
        replacements = [
            Replacement(*token.span(), new)
            for start, end, new in replacements
            for token in _ONE_TOKEN.finditer(value.text, start, end)
        ]
    offset_of = DecodedText(written, _ESCAPE, lambda _: "?").written_offset
    escaped = (
        Replacement(offset_of(start), offset_of(end), encode_basestring(new)[1:-1])
        for start, end, new in replacements
    )
    return f'"{replaced(written, escaped)}"'


def _is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith(("{", "[")) and bool(_DECODER.decode(text))
    except (ValueError, RecursionError):
        return False


def _is_chosen(keys: Keys, fields: Fields) -> bool:
    if fields.keep and _matching(fields.keep, keys):
        return False
    return not fields.only or bool(_matching(fields.only, keys))


@lru_cache(1024)
def _matching(names: tuple[str, ...], keys: Keys) -> list[str]:
    """Returns the names, such as `note` or `user.name`, that stand for a value or what holds it."""
    path = f".{'.'.join(map(heading_key, keys))}."
    return [name for name in names if f".{'.'.join(map(heading_key, name.split('.')))}." in path]


@lru_cache(1024)
def _is_label(keys: Keys) -> bool:
    return any(map(_LABEL_KEYS.fullmatch, keys))


def _is_offset(number: _Value, raw: str) -> bool:
    if not (_is_label(number.keys) and _OFFSET.fullmatch(number.text)):
        return False
    in_list = _SPAN_AS_LIST.match(raw, number.containers[-1]) if number.containers else None
    return bool(in_list or _OFFSET_KEYS.fullmatch(number.keys[-1]))


def _moved_offsets(raw: str, scanned: list[_Value]) -> Iterator[Replacement]:
    """Moves the offsets of annotated spans, so that they fit the new text of their record."""
    offsets = [value for value in scanned if value.kind == "offset"]
    texts = dict[int, _Value]()  # by the start of the object or array that they belong to
    for value in scanned if offsets else ():
        if value.kind == "string" and _is_annotated_text(value.keys):
            # Label Studio keeps the text one level below its annotations, under `data`.
            depth = 2 if value.keys[-2:-1] == ("data",) else 1
            texts.setdefault(value.containers[-depth:][0], value)
    for offset in offsets:
        if text := next((texts[at] for at in reversed(offset.containers) if at in texts), None):
            is_first_in_list = not raw[offset.containers[-1] + 1 : offset.start].strip()
            is_start = is_first_in_list or offset.keys[-1].lower().startswith("start")
            moved = _moved(int(offset.text), is_start, text.replacements)
            yield Replacement(offset.start, offset.end, str(moved))


def _is_annotated_text(keys: Keys) -> bool:
    """spaCy's examples are pairs of a text and its entities, in which the text has no key."""
    return keys in ((), ("annotations",)) or (keys[-1] in TEXT_KEYS and not _is_label(keys))


def _moved(offset: int, is_start: bool, replacements: Sequence[Replacement]) -> int:
    """An offset inside a replaced span moves to the start or to the end of its new text."""
    shift = 0
    for start, end, new in replacements:
        if offset <= start:
            break
        if offset < end:
            return start + shift + (0 if is_start else len(new))
        shift += len(new) - (end - start)
    return offset + shift
