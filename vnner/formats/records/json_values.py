"""The values in JSON Lines, a JSON array or a run of indented objects, one at a time."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from vnner.formats.headings import TEXT_KEYS, TOKEN_KEYS
from vnner.formats.layers import Entry
from vnner.formats.records.dialects import entries, is_pair
from vnner.formats.records.fields import keys_named
from vnner.formats.source import Source

LINES, ARRAY, OBJECTS = "a record a line", "as an array", "indented objects"

# Python's own parser, as it takes what Python's writer gives: NaN, and integers of any size.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = r"[\s,\ufeff]*+"
_OPENING = rf"(?:\[{_SPACE}\]{_SPACE})*+(?P<opens>\[{_SPACE})?"
_BETWEEN_VALUES = re.compile(rf"{_SPACE}(?P<closes>){_OPENING}")
_BETWEEN_ITEMS = re.compile(rf"{_SPACE}(?:(?P<closes>\]){_SPACE}{_OPENING})?")
_EXPORT_AGAIN = "Export it again, or for text give `--from text`."
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(
    rf'\s*(\{{\s*("|\}}\s*$)|\[\s*(\{{|\[\s*"|{_STRING}\s*(,|\]\s*$)|\]\s*$))', re.M
)
_LATER_LINES = re.compile(r'.*\n\s*(\{".*\},?\s+)++\Z')
_PAIR_ON_A_LINE = re.compile(rf"\s*\[ *{_STRING} *, *\{{")
TOO_DEEP = "this JSON nests too deeply. Keep records within 200 levels."
_ABOUT = {"version", "meta", "metadata", "info"}
_LARGE = 1 << 20


def fits(sample: str) -> bool:
    """Also where only the first line is broken."""
    return bool(_START.match(sample) or _LATER_LINES.match(sample + "\n"))


def inspect(source: Source) -> str:
    sample = source.sample.strip()
    if re.match(r'\[\s*([\[{"\]]|$)', sample) and not _PAIR_ON_A_LINE.match(sample):
        return ARRAY
    first, second, *_ = [*filter(None, map(str.strip, sample.split("\n", 20))), "", ""]
    whole_lines = not second or first.rstrip(",").endswith(("}", "]"))
    return LINES if whole_lines or (second[:2] == '{"' and first[-1] != "[") else OBJECTS


def read(source: Source, syntax: str) -> Iterator[Entry]:
    found = by_line(source) if syntax == LINES else (v[:2] for v in values(source) if v.raw)
    first = list(islice(found, 1)) if syntax != ARRAY and source.first_line == 1 else []
    named = source.options.text_field or source.options.token_column
    if first and (inner := _records_inside(first[0][1], named)):
        first += islice(found, 1)
        if len(first) == 1:
            first = [(first[0][0], record) for record in inner if record is not None]
    return entries(chain(first, found), source)


def _records_inside(value: Any, named: str | int | None) -> list[Any]:
    """Some tools put all the records in one object: `{"classes": [...], "annotations": [...]}`.

    An object with an id, or with strings or objects of its own, may itself be a record.
    """
    keys = (str(named),) if named else (*TEXT_KEYS, *TOKEN_KEYS)
    if not isinstance(value, dict):
        return []
    if "rasa_nlu_data" in value:
        return _records_inside(value["rasa_nlu_data"], named)
    if "id" in value or any(isinstance(value[key], str | dict) for key in value.keys() - _ABOUT):
        return []
    lists = [
        each
        for each in value.values()
        if isinstance(each, list) and each
        if is_pair(each[0]) or (isinstance(each[0], dict) and keys_named(each[0], *keys))
    ]
    return lists[0] if len(lists) == 1 and "tokens" not in value else []


def by_line(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines(blanks=False):
        try:
            value, end = _DECODER.raw_decode(line := line.strip("\ufeff, \t"))
            yield number, value if end == len(line) else _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            remedy = "Each line must be one whole JSON object; for text, give `--from text`."
            source.fault(_complaint(error, remedy), number)


class JsonValue(NamedTuple):
    """A value at the top level of a file, or an item of an array there."""

    line: int
    value: Any
    # The white space, commas and brackets since the previous value, and its own text.
    before: str
    raw: str


def values(source: Source) -> Iterator[JsonValue]:
    """Yields each value, holding one in memory at a time. The last item has only `before`."""
    chunks, line, in_array = source.chunks(), source.first_line, False
    text, done = "", 0
    while True:
        gap = (_BETWEEN_ITEMS if in_array else _BETWEEN_VALUES).match(text, done)
        assert gap
        start, is_inside = gap.end(), gap["opens"] is not None or (in_array and not gap["closes"])
        first_line = line + text.count("\n", done, start)
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            source.limit(len(text) - done, first_line)
            if _may_be_cut_off(error) and (more := _take(chunks, len(text) - start)):
                text, done = text[done:] + more, 0
                continue
            if start < len(text):
                first_line += text.count("\n", start, getattr(error, "pos", start))
                raise source.error(_complaint(error, _EXPORT_AGAIN), first_line) from None
            if is_inside:
                raise source.error(
                    f"the JSON array has no closing ]. {_EXPORT_AGAIN}", line
                ) from None
            yield JsonValue(first_line, None, text[done:], "")
            return
        source.limit(end - start, first_line)
        source.drained = source.live and text.find("}", end) < 0
        yield JsonValue(first_line, value, text[done:start], text[start:end])
        line, done, in_array = first_line + text.count("\n", start, end), end, is_inside


def _take(chunks: Iterator[str], pending: int) -> str:
    """Returns more text. A large value is parsed again each time, so its text must double."""
    taken = ""
    for chunk in chunks:
        taken += chunk
        if pending < _LARGE or len(taken) > pending:
            break
    return taken


def _may_be_cut_off(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < len("\\ud83d\\ude00")
    )


def _complaint(error: Exception, remedy: str) -> str:
    """Quotes nothing of the file, as `mask` shows these messages too."""
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON: {error.msg.removesuffix(' at')}. {remedy}"
    return f"this JSON holds a number that is too long. {remedy}"
