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
_NICKNAMES = {"hcm": "hochiminh", "sg": "hochiminh", "saigon": "hochiminh", "hn": "hanoi"}
_NICKNAMES |= {"hcmc": "hochiminh", "hochiminhciti": "hochiminh", "brvt": "bariavungtau"}
_GENERIC_WORD = re.compile(r"^\d|\b(?:thanh pho|tinh|huyen|quan|phuong|duong) .?$|^duong ", re.I)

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
        for unit, edits in (_similar if typos else _named)(key, parent):
            accents = 0 if edits else _accent_errors(name, unit)
            fit = Fit.SIMILAR if edits or accents else Fit.EXACT
            if (typos or accents) and not is_real_words(name):
                fit = Fit.MISTYPED
            if unit.level not in levels or (typos and _GENERIC_WORD.search(unaccented(name))):
                continue
            if (edits > 1 and fit == Fit.SIMILAR) or (not kind and len(key) < 2 + unit.level):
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
    plain, key = unaccented(written), search_key(written)
    bare = _Reading("", (PROVINCE, DISTRICT, WARD), written, key, len(key))
    readings = [] if key.isdigit() else [bare]
    for kind, levels, pattern in _KINDS:
        if found := pattern.match(plain):
            name = written[found.end() :]
            readings.append(_Reading(kind, levels, name, search_key(name).lstrip("0"), len(key)))
    return readings


def is_province_name(key: str) -> bool:
    return any(unit.level == PROVINCE for unit in _by_name(None).get(key, ()))


def _named(key: str, parent: AdminUnit | None) -> list[tuple[AdminUnit, int]]:
    """Returns the units with this name or these initials. Initials count as one typing error."""
    named = [
        (unit, 0) for unit in _by_name(parent).get(key if parent else _NICKNAMES.get(key, key), ())
    ]
    return named + [(unit, 1) for unit in _by_initials(parent).get(key, ())]


def _similar(key: str, parent: AdminUnit | None) -> list[tuple[AdminUnit, int]]:
    """Returns the units that `key` may be a misspelling of, with their typing errors."""
    if len(key) < 4 or is_province_name(key):
        return []
    found = process.extract(
        key, _spellings(parent), scorer=OSA.distance, score_cutoff=1 + (len(key) > 8), limit=None
    )
    return [(unit, edits) for name, edits, _ in found if edits for unit in _by_name(parent)[name]]


@cache
def _by_name(parent: AdminUnit | None) -> dict[str, list[AdminUnit]]:
    """Returns the units that may be written before `parent`, in either era."""
    units = list(parent.descendants()) if parent else all_units()
    if parent and parent.era == Era.CURRENT:
        merged = (u for u in all_units() if u.level == PROVINCE and parent in u.successors)
        units += [unit for province in merged for unit in province.descendants()]
    elif parent:
        units += {new: None for old in units for new in old.successors}
    by_name = defaultdict(list)
    for unit in units:
        by_name[unit.key].append(unit)
    return dict(by_name)


@cache
def _spellings(parent: AdminUnit | None) -> list[str]:
    """Returns the names that a typo is compared with. All wards together are too alike."""
    named = _by_name(parent).items()
    return [key for key, units in named if parent or any(unit.level != WARD for unit in units)]


@cache
def _by_initials(parent: AdminUnit | None) -> dict[str, list[AdminUnit]]:
    """Returns the children of `parent` by their abbreviations, such as HBT and H.B.Trưng."""
    by_initials = defaultdict(list)
    for unit in parent.children if parent else (u for u in all_units() if u.level == PROVINCE):
        *words, last = search_key(split_kind(unit.full_name)[1].replace(" ", "\n")).split()
        initials = "".join(word[0] for word in words)
        for key in {initials + last[0], initials + last} if words else ():
            by_initials[key].append(unit)
    return dict(by_initials)


def _accent_errors(written: str, unit: AdminUnit) -> int:
    """Returns how many accents differ from the unit's. A name without any accents has no errors."""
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
