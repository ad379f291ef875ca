"""The fields of a record, which a JSON object and a table's row both are."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from vnner.errors import DataError, listed, quoted
from vnner.formats.headings import ORIGINAL, TEXT_KEYS, matching

Fields = Mapping[str, Any]

# One item of a list as numpy prints it, with no commas.
_ITEM = re.compile(r"""\s*('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++)\s*""")


def keys_named(fields: Fields, *names: str) -> tuple[str, ...]:
    return matching(tuple(fields), names)


def text_of(fields: Fields, name: str | None) -> tuple[str, str] | None:
    """Its key and the text. A dotted `name` reaches into nested objects. A null is empty."""
    for key in keys_named(fields, *([name] if name else TEXT_KEYS)):
        if isinstance(fields[key], str) or (fields[key] is None and (name or key == "text")):
            return key, fields[key] or ""
    outer, _, inner = (name or "").partition(".")
    found = text_of(fields[outer], inner) if inner and isinstance(fields.get(outer), dict) else None
    return found and (f"{outer}.{found[0]}", found[1])


def no_text(fields: Fields, name: str | None) -> DataError:
    return DataError(
        f"this record has no text under {quoted(name or 'text')}. Its keys are {listed(fields)}; "
        "name one that holds a string with --text-field."
    )


def is_list(value: Any) -> bool:
    """Whether this is a list, or a cell that is plainly one of strings."""
    if isinstance(value, str) and value.startswith(("['", '["')):
        return _ITEM.sub("", value).replace(",", "") == "[]"
    return isinstance(value, list)


def parse_list(value: Any) -> list[Any] | None:
    """A list, or a cell that holds one: as JSON, as Python or numpy print it, or with spaces."""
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
        "".join(values)  # The quickest test that all are strings.
    except TypeError:
        return ["" if value is None else str(value) for value in values]
    return values


def put(fields: dict[str, Any], key: str, value: Any) -> None:
    """Set a field, and keep under another name what the user had in it."""
    if fields.get(key, value) != value:
        set_aside(fields, key)
    fields[key] = value


def set_aside(fields: dict[str, Any], key: str) -> None:
    name = key
    while name in fields:
        name = ORIGINAL + name
    fields[name] = fields.pop(key)


def dumps(value: Any) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:  # Integers beyond 64 bits, half an emoji and deep nesting are still JSON.
        return json.dumps(value, default=str)
