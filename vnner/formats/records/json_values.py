"""The values in JSON Lines, a JSON array or a run of indented objects, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from vnner.formats.source import Source

# Python's own parser, as it takes what Python's writer gives: NaN, and integers of any size.
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_PAIR_ON_A_LINE = re.compile(r'\s*\[ *"(?:[^"\\\n]|\\.)*+" *, *\{')
_TOO_DEEP = "this JSON nests too deeply. Keep records within 200 levels."
_LARGE = 1 << 20


def is_lines(head: str) -> bool:
    lines = [line.strip() for line in head.strip().split("\n", 20)[:20] if line.strip()]
    if head.lstrip().startswith("["):
        return bool(_PAIR_ON_A_LINE.match(head)) or not re.match(r'\s*\[\s*([\[{"\]]|$)', head)
    return (
        len(lines) < 2
        or lines[0].rstrip(",").endswith("}")
        or (lines[1].startswith('{"') and not lines[0].endswith("["))
    )


def unescaped(string: str) -> str:
    """The inside of a JSON string, with its \\u escapes read."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), string)


def by_line(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines(blanks=False):
        try:
            yield number, _DECODER.decode(line.strip("\ufeff, \t"))
        except (ValueError, RecursionError) as error:
            source.fault(_complaint(error, "Each line must be one whole JSON object."), number)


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
                message = _complaint(error, "Correct it, or export the file again.")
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
        return _TOO_DEEP
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[max(error.pos - 15, 0) : error.pos + 15]
        return f"this is not valid JSON near {near!r}: {error.msg.removesuffix(' at')}. {remedy}"
    return f"this JSON holds a number that is too long. {remedy}"
