"""Matches the names of columns and keys, whatever their case, accents and spacing."""

import re
from collections.abc import Sequence
from functools import lru_cache

from vnner.errors import listed, quoted
from vnner.formats.source import Source
from vnner.text.normal import unaccented

TOKEN_KEYS = ("tokens", "words", "tokenized_text")
_PREDICTED = re.compile(r"\b(pred(ict(ed|ion)?)?s?|du doan)\b")


def heading_key(name: object) -> str:
    """Returns the same key for `Nội dung`, ` NOI_DUNG ` and `noi-dung`."""
    return " ".join(unaccented(str(name)).casefold().replace("_", " ").replace("-", " ").split())


@lru_cache(256)
def is_predicted(name: str) -> bool:
    """Tells whether a name marks predictions, as `predictions`, `pred_tags` and `y_pred` do."""
    return bool(_PREDICTED.search(heading_key(name)))


@lru_cache(256)
def matching(keys: tuple[str, ...], names: tuple[str, ...]) -> tuple[str, ...]:
    """Returns those of `keys` that are one of `names`, in the order of `names`."""
    spelled = {heading_key(key): key for key in reversed(keys)}
    found = (name if name in keys else spelled.get(heading_key(name)) for name in names)
    return tuple(dict.fromkeys(key for key in found if key is not None))


def is_number(name: str | int | None) -> bool:
    return str(name).isdecimal() and len(str(name)) < 9


def column_index(name: str | int, names: Sequence[str], source: Source) -> int:
    """Finds a column by its number from 1, or by its heading in `names`, which may be empty."""
    if is_number(name) and 0 < int(name) <= len(names):
        return int(name) - 1
    for found in matching(tuple(names), (str(name),)):
        return names.index(found)
    known = f"Its headings are {listed(names)}" if any(names) else f"It has {len(names)}"
    raise source.error(f"there is no column {quoted(name)}. {known}; give one by its number.")
