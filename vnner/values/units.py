"""Lists Vietnam's provinces, districts and wards, from before and after the merger of 2025.

`recipe/units.py` builds the table, and names its sources. Each row follows that of its parent.
"""

import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path

from vnner.text.normal import unaccented

TABLE = Path(__file__).with_name("units.tsv.xz")
PROVINCE, DISTRICT, WARD = range(3)

_KIND_AND_NAME = re.compile(r"((?i:thành phố|thị xã|thị trấn|đặc khu)|\S+) (.*)")
_NOT_IN_KEY = re.compile("[^a-z0-9\n]+")


class Era(IntEnum):
    ABOLISHED_EARLIER = 0
    BEFORE_2025 = 1
    CURRENT = 2


@dataclass(eq=False)
class AdminUnit:
    """An administrative unit is a province, district or ward. Today there are no districts."""

    level: int
    era: int
    code: str
    full_name: str  # with its kind: Phường Bến Nghé
    key: str  # the search key of its name, without the kind
    parent: "AdminUnit | None"
    successors: "list[AdminUnit]"  # today's units that it became part of, if they are known
    children: "list[AdminUnit]" = field(default_factory=list)

    @cached_property
    def address(self) -> str:
        """Returns its name with those of the units above it."""
        return f"{self.full_name}, {self.parent.address}" if self.parent else self.full_name

    @cached_property
    def current(self) -> "AdminUnit":
        """Returns the smallest of today's units that is known to contain all of it."""
        if len(self.successors) == 1:
            return self.successors[0]
        return self.parent.current if self.parent and self.era != Era.CURRENT else self

    def descendants(self) -> "Iterator[AdminUnit]":
        for child in self.children:
            yield child
            yield from child.descendants()


def split_kind(full_name: str) -> tuple[str, str]:
    """Splits `Thị xã Sơn Tây` into `Thị xã` and `Sơn Tây`."""
    match = _KIND_AND_NAME.fullmatch(full_name)
    return (match[1], match[2]) if match else ("", full_name)


def search_key(text: str) -> str:
    """Returns the letters and digits of `text`, the same for Quý and Qui, or Đắk and Đắc."""
    return _NOT_IN_KEY.sub("", unaccented(text.lower())).replace("y", "i").replace("k", "c")


@cache
def all_units() -> list[AdminUnit]:
    rows = [line.split("\t") for line in lzma.decompress(TABLE.read_bytes()).decode().splitlines()]
    keys = search_key("\n".join(split_kind(row[3])[1] for row in rows)).split("\n")
    units: list[AdminUnit] = []
    current_by_code: dict[str, AdminUnit] = {}
    latest: dict[int, AdminUnit] = {}  # the last unit read at each level
    for (level, era, code, full_name, codes), key in zip(rows, keys, strict=True):
        successors = [current_by_code[successor] for successor in codes.split()]
        unit = AdminUnit(int(level), int(era), code, full_name, key, None, successors)
        if unit.era == Era.CURRENT:
            current_by_code[code] = unit
        if unit.level != PROVINCE:
            unit.parent = latest[PROVINCE if unit.era == Era.CURRENT else unit.level - 1]
            unit.parent.children.append(unit)
        latest[unit.level] = unit
        units.append(unit)
    return units
