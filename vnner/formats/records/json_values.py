"""The values in JSON Lines, a JSON array or a run of indented objects, one at a time."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from vnner.formats.headings import TEXT_KEYS, TOKEN_KEYS
from vnner.formats.layers import Entry
from vnner.formats.records.dialects import entries, is_pair
from vnner.formats.records.fields import keys_named
from vnner.formats.source import Source

LINES, ARRAY, OBJECTS = "a record a line", "as an array", "indented objects"

# Python's own parser, as it takes what Python's writer gives: NaN, and integers of any size.
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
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
    values = by_line(source) if syntax == LINES else streamed(source)
    first = list(islice(values, 1)) if syntax != ARRAY and source.first_line == 1 else []
    named = source.options.text_field or source.options.token_column
    if first and (inner := _records_inside(first[0][1], named)):
        first += islice(values, 1)
        if len(first) == 1:
            first = [(first[0][0], record) for record in inner if record is not None]
    return entries(chain(first, values), source)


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


def streamed(source: Source) -> Iterator[tuple[int, Any]]:
    """Holds one record in memory at a time, also where the whole array is one line."""
    chunks = source.chunks()
    text, position, line = "", 0, source.first_line
    in_array = False

    def read_more() -> bool:
        nonlocal text, position
        parts, had = [text[position:]], len(text) - position
        source.limit(had, line)
        size = had
        for chunk in chunks:
            parts.append(chunk)
            size += len(chunk)
            # Doubling keeps the time linear for a large record, which is parsed anew each time.
            if had < _LARGE or size > 2 * had:
                break
        text, position = "".join(parts), 0
        return size > had

    def advance(to: int) -> None:
        nonlocal position, line
        line += text.count("\n", position, to)
        position = to

    while True:
        advance(_BETWEEN.match(text, position).end())  # type: ignore[union-attr]
        if position == len(text):
            if not read_more():
                break
        elif text[position] == ("]" if in_array else "["):
            in_array = not in_array
            position += 1
        else:
            try:
                value, end = _DECODER.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                lines_in = text.count("\n", position, getattr(error, "pos", position))
                if _may_be_cut(error) and read_more():
                    continue
                message = _complaint(error, "Export it again, or for text give `--from text`.")
                raise source.error(message, line + lines_in) from None
            source.limit(end - position, line)
            source.drained = source.live and text.find("}", end) < 0
            yield line, value
            advance(end)
    if in_array:
        raise source.error("the JSON array has no closing ]. Export the whole file again.", line)


def _may_be_cut(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < len("\\ud83d\\ude00")
    )


def _complaint(error: Exception, remedy: str) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 15, 0) : error.pos + 15]
        return f"this is not valid JSON near {near!r}: {error.msg.removesuffix(' at')}. {remedy}"
    return f"this JSON holds a number that is too long. {remedy}"
