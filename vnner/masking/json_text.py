"""Masking JSON token by token, so that all else stays as it was written."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from json.encoder import encode_basestring
from typing import NamedTuple

from vnner.errors import quoted
from vnner.formats.headings import TOKEN_KEYS, heading_key
from vnner.formats.records.json_values import TOO_DEEP
from vnner.formats.source import Source
from vnner.masking.escapes import JOINER, as_written
from vnner.masking.passages import Passage, Replacement, replaced
from vnner.masking.records import RecordMasker, is_identifier

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(
    rf"""((?:[\s,:\ufeff]++|true|false|null|NaN|-?Infinity)*+)
      (?: (?P<string>{_STRING})(?P<key>(?=\s*:))? | (?P<number>-?\d[\d.eE+-]*+)
        | (?P<open>[{{\[]) | (?P<close>[}}\]]) | (?P<stray>.) | (?P<end>\Z))""",
    re.VERBOSE | re.DOTALL,
)
# What is written for one character. The last stands between two of a sentence's tokens.
_ESCAPE = re.compile(r'\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|"\s*,\s*"')
_UNSETTLED = 64  # characters at the end of a chunk, whose tokens the next one may change
_PART = 1000  # pieces
_MOST_HELD = 2000  # parts, which is a million tokens
_MOST_LEVELS = 200
_LONGEST_SENTENCE = 10_000  # characters; more tokens are read as another
_AT_THE_TOP: tuple[list[bool], ...] = ([], [True])  # with nothing open, or only an array
_NOT_JSON = "this is not valid JSON. Export it again, or give `--from text`."


class _Part(NamedTuple):
    """A stretch of the file, of however many records."""

    pieces: list[str]  # its text as written
    places: list[int]  # which of the pieces each field is
    fields: list[Passage]


def mask_json(source: Source, masker: RecordMasker) -> Iterator[str]:
    """Each value at the top, or each item of an array there, is a record."""
    parts = ((part, part.fields) for part in _checked_parts(source, masker))
    for (pieces, places, _), hidden in masker(parts):
        for place, replacements in zip(places, hidden, strict=True):
            if replacements:
                pieces[place] = _masked(pieces[place], replacements)
        yield "".join(pieces)


def _masked(token: str, replacements: list[Replacement]) -> str:
    """A string or a number as written, with replacements in what it stands for."""
    inside = token[1:-1] if token[0] == '"' else token
    if "\\" in inside or '"' in inside:
        replacements = as_written(replacements, _ESCAPE.finditer(inside))
    escaped = [(start, end, encode_basestring(new)[1:-1]) for start, end, new in replacements]
    return f'"{replaced(inside, escaped)}"'


def _checked_parts(source: Source, masker: RecordMasker) -> Iterator[_Part]:
    """None is given before each name has been met, or a misspelt one would let a field through."""
    unmet = dict.fromkeys(masker.names)
    parts, held = _parts(source, masker, unmet), list[_Part]()
    while unmet and len(held) < _MOST_HELD and (part := next(parts, None)):
        held.append(part)
    for name in unmet:
        raise source.error(f"its first records have no key {quoted(name)}. Correct --text-field.")
    return chain(held, parts)


def _parts(source: Source, masker: RecordMasker, unmet: dict[str, None]) -> Iterator[_Part]:
    pieces, places, fields = part = _Part([], [], [])
    # For each open object and array, the keys that lead to its latest value.
    paths: list[tuple[str, ...]] = [()]
    is_array: list[bool] = []
    record, in_sentence = 0, False  # whether the last token was one of a sentence's
    for kind, before, token, line in _tokens(source):
        pieces += before, token
        follows_token, in_sentence = in_sentence, False
        if kind == "open":
            if len(is_array) == _MOST_LEVELS:
                raise source.error(TOO_DEEP, line)
            paths.append(paths[-1])
            is_array.append(token == "[")
        elif kind == "close" and is_array:
            del paths[-1], is_array[-1]
        elif kind == "key" and is_array:
            key, holder = _decoded(token, source, line), paths[-2]
            paths[-1] = (*holder, key)
            for name in _naming(masker.names, paths[-1]) if unmet else ():
                unmet.pop(name, None)
            if not masker.names or _naming(masker.names, holder):
                places.append(len(pieces) - 1)
                fields.append(masker.field(key, record, is_code=is_identifier(key)))
        elif kind in ("string", "number"):
            if not masker.names or _naming(masker.names, paths[-1]):
                value, name = _decoded(token, source, line), "".join(paths[-1][-1:])
                in_sentence = kind == "string" and name in TOKEN_KEYS and is_array[-1]
                if in_sentence and follows_token and before.strip() == ",":
                    pieces[-3:] = ["".join(pieces[-3:])]
                    fields[-1] = masker.field(fields[-1].text + JOINER + value, record)
                    in_sentence = len(fields[-1].text) < _LONGEST_SENTENCE
                else:
                    places.append(len(pieces) - 1)
                    fields.append(masker.field(value, record, name))
        elif kind != "end":
            raise source.error(_NOT_JSON, line)
        record += kind != "open" and is_array in _AT_THE_TOP
        if len(pieces) >= _PART and not in_sentence:
            yield part
            pieces, places, fields = part = _Part([], [], [])
    if is_array:
        raise source.error("this JSON is cut short. Export it again, or give `--from text`.")
    yield part


@lru_cache(1024)
def _naming(names: tuple[str, ...], path: tuple[str, ...]) -> list[str]:
    """The names, such as `note` or `user.name`, that stand for a value or for what holds it."""
    dotted = f".{'.'.join(map(heading_key, path))}."
    return [name for name in names if f".{'.'.join(map(heading_key, name.split('.')))}." in dotted]


def _decoded(token: str, source: Source, line: int) -> str:
    if "\\" not in token:
        return token.strip('"')
    try:
        return json.loads(token, strict=False)
    except ValueError:
        raise source.error(_NOT_JSON, line) from None


def _tokens(source: Source) -> Iterator[tuple[str | None, str, str, int]]:
    """The kind of each, what holds no name before it, its text and its line."""
    text, line, waited = "", 1, 0
    for chunk in chain(source.chunks(), [None]):
        text += chunk or ""
        source.limit(len(text), line)
        # Doubling keeps the time linear for a long string, which is scanned anew each time.
        if chunk is not None and len(text) < 2 * waited:
            continue
        settled, done = len(text) - _UNSETTLED, 0
        for found in _TOKEN.finditer(text):
            before, end = found[1], found.end()
            token = text[done + len(before) : end]
            if chunk is not None and (end > settled or token == '"'):
                break
            line, done = line + before.count("\n"), end
            yield found.lastgroup, before, token, line
        text = text[done:]
        waited = len(text)
