"""Finds the units that a name may mean, through abbreviations and typing errors."""

import re
from collections import defaultdict
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from vnner.text.normal import SYLLABLE, normalised, unaccented
from vnner.values.units import (
    DISTRICT,
    PROVINCE,
    WARD,
    AdminUnit,
    Era,
    all_units,
    search_key,
    split_kind,
)

# How each kind of unit is written without accents. The P of Phúc is no abbreviation.
_KINDS = [
    (kind, levels, re.compile(rf"(?i:{words})\W*|(?i:{letters})(?![a-z])\W*"))
    for kind, levels, words, letters in (
        ("Tỉnh", (PROVINCE,), "tinh", "t"),
        ("Thành phố", (PROVINCE, DISTRICT), r"thanh ?pho|t\W?pho|tp", r"t\W?p"),
        ("Quận", (DISTRICT,), "quan|district", "q|dist"),
        ("Huyện", (DISTRICT,), "huyen", "h"),
        ("Thị xã", (DISTRICT,), r"thi ?xa|t\W?xa|tx", r"t\W?x"),
        ("Phường", (WARD,), "phuong|ward", "ph|p|f"),
        ("Xã", (WARD,), "xa", "x"),
        ("Thị trấn", (WARD,), r"thi ?tran|t\W?tran|tt", r"t\W?t"),
        ("Đặc khu", (WARD,), "dac ?khu", "dk"),
    )
]
_ANY_KIND = re.compile("|".join(pattern.pattern for _, _, pattern in _KINDS))
_NICKNAMES = {"hcm": "hochiminh", "sg": "hochiminh", "saigon": "hochiminh", "hn": "hanoi"}
_NICKNAMES |= {"hcmc": "hochiminh", "hochiminhciti": "hochiminh", "brvt": "bariavungtau"}
_GENERIC = re.compile(r"^\d|\b(?:thanh pho|tinh|huyen|quan|phuong|duong) .?$|^duong ", re.I)

# A match scores a point for each letter that it explains, less these penalties.
_TYPO_PENALTY = 2.5
_ACCENT_PENALTY = 0.3
_LEVEL_PENALTY = 0.1  # A bare `Hà Đông` is the district, and not the ward of that name.
_MIXED_ERA_PENALTY = 0.8  # An old ward may be written with today's province, and the reverse.


class Fit(IntEnum):
    """Says how well a written name fits a unit's name."""

    SIMILAR = 0  # It is the initials, or differs but is made of real words, as another name is.
    MISTYPED = 1
    EXACT = 2


class Match(NamedTuple):
    unit: AdminUnit
    score: float
    has_kind: bool  # whether a word such as `Phường` comes before the name
    fit: Fit


class _Reading(NamedTuple):
    kind: str
    levels: tuple[int, ...]  # those that have this kind
    name: str
    key: str
    length: int  # the letters of the kind and of the name


@lru_cache(2**16)
def find_units(written: str, parent: AdminUnit | None, typos: bool) -> list[Match]:
    """Returns the units of `parent` that `written` names: exactly, or else with typing errors."""
    matches = []
    for kind, levels, name, key, length in _readings(written):
        for unit, edits in _similar(key, parent) if typos else _by_name(parent).get(key, ()):
            if unit.level not in levels or (not kind and len(key) < 2 + unit.level):
                continue
            accents = 0 if edits else _accent_errors(name, unit)
            fit = Fit.SIMILAR if edits or accents else Fit.EXACT
            if (typos or accents) and not is_real_words(name):
                fit = Fit.MISTYPED
            if (edits > 1 and fit == Fit.SIMILAR) or (typos and _GENERIC.search(unaccented(name))):
                continue
            score = length + bool(kind and unit.full_name.startswith(kind)) / 2
            score -= _TYPO_PENALTY * edits + _ACCENT_PENALTY * accents + _LEVEL_PENALTY * unit.level
            if parent and (unit.era == Era.CURRENT) != (parent.era == Era.CURRENT):
                score -= _MIXED_ERA_PENALTY
            matches.append(Match(unit, score, bool(kind), fit))
    return matches


@lru_cache(2**15)
def _readings(written: str) -> list[_Reading]:
    """Returns each way to split `written` into a kind, which may be empty, and a name."""
    written = normalised("NFKC", written)
    key = search_key(plain := unaccented(written))
    bare = _Reading("", (PROVINCE, DISTRICT, WARD), written, key, len(key))
    readings = [] if key.isdigit() else [bare]
    for kind, levels, pattern in _KINDS if _ANY_KIND.match(plain) else ():
        if found := pattern.match(plain):
            own_key = search_key(plain[found.end() :]).lstrip("0")
            readings.append(_Reading(kind, levels, written[found.end() :], own_key, len(key)))
    return readings


def is_province_name(key: str) -> bool:
    return any(u.level == PROVINCE and u.key == key for u, _ in _by_name(None).get(key, ()))


def _similar(key: str, parent: AdminUnit | None) -> list[tuple[AdminUnit, int]]:
    """Returns the units that `key` may be a misspelling of, with their typing errors."""
    if len(key) < 4 or is_province_name(key):
        return []
    found = process.extract(
        key, _spellings(parent), scorer=OSA.distance, score_cutoff=1 + (len(key) > 8), limit=None
    )
    units = ((unit, name, edits) for name, edits, _ in found for unit, _ in _by_name(parent)[name])
    return [(unit, edits) for unit, name, edits in units if edits and unit.key == name]


@cache
def _by_name(parent: AdminUnit | None) -> dict[str, list[tuple[AdminUnit, int]]]:
    """Indexes the units that may be written before `parent`, in either era, with their typos.

    Initials, as in HBT and H.B.Trưng, count as one typo.
    """
    units = list(parent.descendants()) if parent else all_units()
    if parent and parent.era == Era.CURRENT:
        merged = (province for province in _provinces() if parent in province.successors)
        units += [unit for province in merged for unit in province.descendants()]
    elif parent:
        units += {new: None for old in units for new in old.successors}
    by_name = defaultdict(list)
    for unit in units:
        by_name[unit.key].append((unit, 0))
    for nickname, key in () if parent else _NICKNAMES.items():
        by_name[nickname] += by_name[key]
    for unit in parent.children if parent else _provinces():
        *words, last = search_key(split_kind(unit.full_name)[1].replace(" ", "\n")).split()
        initials = "".join(word[0] for word in words)
        for key in {initials + last[0], initials + last} if words else ():
            by_name[key].append((unit, 1))
    return dict(by_name)


@cache
def _spellings(parent: AdminUnit | None) -> list[str]:
    """Returns the names that a typo is compared with. All wards together are too alike."""
    named = ((key, unit) for key, units in _by_name(parent).items() for unit, _ in units)
    return list({key: 0 for key, u in named if key == u.key and (parent or u.level != WARD)})


@cache
def _provinces() -> list[AdminUnit]:
    return [unit for unit in all_units() if unit.level == PROVINCE]


def _accent_errors(written: str, unit: AdminUnit) -> int:
    """Returns how many accents differ from the unit's. A name without any accents has no errors."""
    if written.isascii() or unit.full_name.endswith(written):
        return 0
    own, official = (
        re.findall("[\u0300-\u036f]", normalised("NFD", name))
        for name in (written, split_kind(unit.full_name)[1])
    )
    return Indel.distance(own, official) if own and search_key(written) == unit.key else 0


def is_real_words(text: str) -> bool:
    words = (
        word.lower() if word.isupper() else word[0].lower() + word[1:]
        for word in unaccented(text).split()
    )
    return all(map(SYLLABLE.fullmatch, words))
