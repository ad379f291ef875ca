"""Reads JSON Lines, a JSON array or a run of indented objects, one value at a time.

Python's own parser reads each value. ijson would refuse the NaN that pandas writes, change half
an emoji and the letter after it, and give neither line numbers nor the text that `mask` keeps.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from vnner.formats.labels import RawRecord
from vnner.formats.records.reader import read_records
from vnner.formats.source import Source

TOO_DEEP = "this JSON nests too deeply. Keep records within 200 levels."
_EXPORT_AGAIN = "Export it again, or for text give `--from text`."
_DECODER = json.JSONDecoder(strict=False)
_SPACE = r"[\s,\ufeff]*+"
_OPENING = rf"(?:\[{_SPACE}\]{_SPACE})*+(?P<opens>\[{_SPACE})?"
_BETWEEN_VALUES = re.compile(rf"{_SPACE}(?P<closes>){_OPENING}")
_BETWEEN_ITEMS = re.compile(rf"{_SPACE}(?:(?P<closes>\]){_SPACE}{_OPENING})?")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_RECORD_LINE = re.compile(rf"(?m)^\ufeff? *(\{{ *{_STRING} *:|\[ *{_STRING} *, *\{{).*[}}\]],? *$")
_START = re.compile(rf'\s*((\[\s*)?\{{\s*"|(\[\s*){{1,2}}{_STRING}\s*,|\[\s*\]\s*\Z)')
_TOKEN = rf"[\s,:{{}}\[\]\d.eE+-]++|{_STRING}|true|false|null|NaN|Infinity"
# The last string or word of a sample may be cut off.
_ONLY_TOKENS = re.compile(rf'(?:{_TOKEN})*+(".*|[a-zIN]{{0,7}})')
_LISTS = ("common_examples", "examples", "annotations", "records", "data")
_RASA_KEYS = ("regex_features", "lookup_tables", "entity_synonyms")
_WRAPPER_KEYS = {*_LISTS, *_RASA_KEYS, "classes", "version", "meta", "metadata", "info"}
_LARGE = 1 << 20  # characters


class JsonValue(NamedTuple):
    """Holds a value at the top level of a file, or an item of an array there."""

    line: int
    value: Any
    # The white space, commas and brackets since the previous value, and its own text.
    before: str
    raw: str


def matches(source: Source) -> bool:
    """Says whether the sample is JSON throughout, or most of its lines are JSON records."""
    sample = source.sample
    if _START.match(sample) and _ONLY_TOKENS.fullmatch(sample.rstrip()):
        return True
    lines = [line for line in sample.split("\n") if line.strip()] if "{" in sample else []
    records = [line for line in lines if _RECORD_LINE.match(line) and _ONLY_TOKENS.fullmatch(line)]
    return 2 * len(records) > len(lines)


def has_record_on_each_line(source: Source) -> bool:
    """Says whether this is JSON Lines, in which reading can go on after a broken line."""
    first_lines = source.sample.lstrip().split("\n", 2)[:2]
    is_array = re.match(r"\[\s*([\[{\]]|$)", first_lines[0])
    return not is_array and any(map(_RECORD_LINE.match, first_lines))


def read(source: Source) -> Iterator[RawRecord]:
    if has_record_on_each_line(source):
        return read_records(_unwrapped(_lines(source)), source)
    rows = ((line, value) for line, value, _, raw in values(source) if raw)
    return read_records(_unwrapped(rows), source)


def _unwrapped(rows: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
    """Yields the records, also if they are wrapped in one object such as `{"annotations": []}`."""
    for line, value in islice(rows, 1):
        outer = value.get("rasa_nlu_data", value) if isinstance(value, dict) else None
        if not isinstance(outer, dict) or outer.keys() - _WRAPPER_KEYS:
            outer = {}
        lists = [outer[key] for key in _LISTS if key in outer]
        records = lists[0] if lists and all(type(each) is list for each in lists) else [value]
        yield from ((line, record) for record in records if record is not None)
    yield from rows


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines(blanks=False):
        try:
            value, end = _DECODER.raw_decode(line := line.strip("\ufeff, \t"))
            # Decoding all of a line that has more after its value gives the right error.
            yield number, value if end == len(line) else _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            remedy = "Each line must be one whole JSON object; for text, give `--from text`."
            source.fault(_complaint(error, remedy), number)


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
                raise source.error(f"the array has no closing ]. {_EXPORT_AGAIN}", line) from None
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
    """Returns an error message. It quotes nothing of the file, as `mask` shows it too."""
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        return f"this is not valid JSON: {error.msg.removesuffix(' at')}. {remedy}"
    return f"this JSON holds a number that is too long. {remedy}"
