"""Masking JSON token by token, so that all else stays as it was written."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from vnner.errors import quoted
from vnner.formats.headings import TOKEN_KEYS, heading_key
from vnner.formats.source import Source
from vnner.masking.fields import Field, masked_records
from vnner.tagging.masker import Masker
from vnner.tagging.placeholders import JOINER

_TOKEN = re.compile(
    r"""(?P<key>"(?:[^"\\]++|\\.)*+")(?=\s*:)
      | (?P<value>"(?:[^"\\]++|\\.)*+" | -?\d[\d.eE+-]*+)
      | (?P<open>[{\[]) | (?P<close>[}\]])
      | (?P<filler>(?:[\s,:\ufeff]++|true|false|null|NaN|-?Infinity)++)
      | (?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_UNSETTLED = 64  # characters at the end of a chunk, whose tokens the next one may change
_MOST_WITHOUT_FIELD = 10_000  # records
_NOT_JSON = "this is not valid JSON. Export it again, or give `--from text`."


class _Record(NamedTuple):
    tokens: list[str]
    fields: list[Field]
    places: list[list[int]]  # for each field, the tokens that it is made of


def mask_json(source: Source, names: Sequence[str], masker: Masker) -> Iterator[str]:
    """Each value at the top, or each item of an array there, is a record."""
    records = ((record, record.fields) for record in _records(source, names))
    for (tokens, fields, places), values in masked_records(records, masker):
        for field, own, value in zip(fields, places, values, strict=True):
            if value != field.value:
                for place, part in zip(own, value.split(JOINER, len(own) - 1), strict=True):
                    tokens[place] = json.dumps(part, ensure_ascii="\\u" in tokens[place])
        yield "".join(tokens)


def _records(source: Source, names: Sequence[str]) -> Iterator[_Record]:
    """None is given before each name has been met, or a misspelt one would let a field through."""
    unmet = dict.fromkeys(names)
    held: list[_Record] = []
    for record in _parsed(source, tuple(names), unmet):
        held.append(record)
        if not unmet:
            yield from held
            held.clear()
        elif len(held) > _MOST_WITHOUT_FIELD:
            break
    for name in unmet:
        raise source.error(f"its first records have no key {quoted(name)}. Correct --text-field.")


def _parsed(source: Source, names: tuple[str, ...], unmet: dict[str, None]) -> Iterator[_Record]:
    record = _Record([], [], [])
    keys: list[str | None] = []  # the latest key of each open object, and None for an array
    in_tokens = False  # whether the last field is an array of a sentence's tokens, still open
    for kind, token, line in _tokens(source):
        if kind == "open":
            keys.append("" if token == "{" else None)
        elif kind == "close" and keys:
            keys.pop()
            in_tokens = False
        elif kind == "value" or (kind == "key" and keys):
            value = _decoded(token, source, line)
            if kind == "key":
                keys[-1] = value
            path = tuple(filter(None, keys))
            for name in (chosen := _naming(names, path)):
                unmet.pop(name, None)
            if not names or (chosen and kind == "value"):
                name = path[-1] if path and kind == "value" else ""
                if in_tokens and kind == "value" and JOINER not in value:
                    record.places[-1].append(len(record.tokens))
                    record.fields[-1] = Field(record.fields[-1].value + JOINER + value)
                else:
                    record.places.append([len(record.tokens)])
                    record.fields.append(Field(value, name))
                    in_tokens = name in TOKEN_KEYS and keys[-1] is None and JOINER not in value
        elif kind != "filler":
            raise source.error(_NOT_JSON, line)
        record.tokens.append(token)
        if kind in ("value", "close") and keys in ([], [None]):
            yield record
            record = _Record([], [], [])
    if keys:
        raise source.error("this JSON is cut short. Export it again, or give `--from text`.")
    yield record


@lru_cache(1024)
def _naming(names: tuple[str, ...], path: tuple[str, ...]) -> list[str]:
    """The names, such as `note` or `user.name`, that stand for a value or for what holds it."""
    dotted = f".{heading_key('.'.join(path))}." if names else ""
    return [name for name in names if f".{heading_key(name)}." in dotted]


def _decoded(token: str, source: Source, line: int) -> str:
    if "\\" not in token:
        return token.strip('"')
    try:
        return json.loads(token, strict=False)
    except ValueError:
        raise source.error(_NOT_JSON, line) from None


def _tokens(source: Source) -> Iterator[tuple[str | None, str, int]]:
    """The kind, text and line of each."""
    text, line, waited = "", 1, 0
    for chunk in chain(source.chunks(), [None]):
        text += chunk or ""
        source.limit(len(text), line)
        # Doubling keeps the time linear for a long string, which is scanned anew each time.
        if chunk is not None and len(text) < 2 * waited:
            continue
        settled, done = len(text) - _UNSETTLED, 0
        for found in _TOKEN.finditer(text):
            token = found[0]
            if chunk is not None and (found.end() > settled or token == '"'):
                break
            yield found.lastgroup, token, line
            line, done = line + token.count("\n"), found.end()
        text = text[done:]
        waited = len(text)
