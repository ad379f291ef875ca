"""Finds values in the fields of a record, which is a JSON object or a table's row."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import orjson

from vnner.errors import DataError, quoted
from vnner.formats.headings import matching

Fields = Mapping[str, Any]

# One item of a list as numpy prints it, with no commas.
_ITEM = re.compile(r"""\s*('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++)\s*""")


def find_text(fields: Fields, names: tuple[str, ...]) -> tuple[str, Any]:
    """Returns the key and the text, or None for it. A name with dots reaches into objects."""
    for key in matching(tuple(fields), names):
        if isinstance(value := fields[key], str) or (is_list(value) and all(map(_is_plain, value))):
            return key, value
        if value is None and key.lower() in ("text", names[0].lower()):
            return key, ""
    outer, _, inner = names[0].partition(".")
    if inner and isinstance(fields.get(outer), dict):
        return names[0], find_text(fields[outer], (inner,))[1]
    return "", None


def first_of(fields: Fields, keys: Sequence[str]) -> Any:
    for key in keys:
        if key in fields:
            return fields[key]
    return None


def is_list(value: Any) -> bool:
    """Says whether this is a list, or a cell that is clearly a list of strings."""
    if isinstance(value, str):
        return value.startswith(("['", '["')) and _ITEM.sub("", value).replace(",", "") == "[]"
    return isinstance(value, list)


def parse_list(value: Any) -> list[Any] | None:
    """Reads a cell that holds a list: as JSON, as Python or numpy print it, or with spaces."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else None
    cell = value.strip()
    if not (cell.startswith("[") and cell.endswith("]")):
        return cell.split()
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    from ast import literal_eval

    if not _ITEM.sub("", cell[1:-1]):
        cell = f"[{','.join(_ITEM.findall(cell))}]"
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return list(literal_eval(cell))
    if cell[1:].lstrip()[:1] in "'\"{[(" or "..." in cell.split():
        raise DataError(f"the list {quoted(cell)} is broken or cut short. Write it as JSON.")
    return cell.split()


def as_strings(values: list[Any]) -> list[str]:
    try:
        "".join(values)  # This is the quickest test that all are strings.
    except TypeError:
        if not all(map(_is_plain, values)):
            raise DataError(f"{quoted(values)} must be a list of strings.") from None
        return ["" if value is None else str(value) for value in values]
    return values


def _is_plain(value: Any) -> bool:
    return not isinstance(value, list | dict)


def dumps(value: Any) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # orjson refuses integers beyond 64 bits, half an emoji and deep nesting.
        return json.dumps(value, default=str)
