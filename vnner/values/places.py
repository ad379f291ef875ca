"""Gives each place in a record the administrative unit that it names."""

import re
from collections.abc import Iterator, Sequence

from vnner.document import Document, Entity
from vnner.values.addresses import Level, parse_address
from vnner.values.unit_names import find_units
from vnner.values.units import DISTRICT, WARD

_LONGEST_ADDRESS = 100  # characters of its ward, district and province
_LONGEST_ADDRESS_RECORD = 200
_TAIL = 20  # characters at the end of a record
_STRAY = 2  # characters by which an entity may begin before its level
_CONFUSED_TYPES = ("LOC", "PER", "ORG", "HOUSE")
# Two places of one address have between them punctuation, a linking word or a missed level.
_LINK = re.compile(r"\W{0,6}(?:(?:thuộc|của|ở|tại) |(?<=[,-]).{1,30}[,-] ?|\w{1,3}\W{0,2})?")
_STREET_CUE = re.compile(r"(?:\d\w*|đường|phố) $")
_KIND_CUE = re.compile(r"[Xx]ã|[Pp]hường|[Hh]uyện|[Qq]uận|[Tt]ỉnh|\b[FHPQTX]\b|[a-z][A-ZĐ]|, ?,")
# Chinese places have Vietnamese names too: Hà Nam, Sơn Tây, Trùng Khánh.
_IN_CHINA = re.compile(r" ?(?:[,(]|của|thuộc|ở) ?Trung Quốc")
_TRIMMED = re.compile(r"\w.+\w")
_COUNTRY = re.compile(r"\W*(?:vi[eệ]t ?nam|\bvn)?\W*$", re.IGNORECASE)


def place_values(
    text: str, places: Sequence[Entity], final_address: list[Level]
) -> Iterator[tuple[Entity, dict[str, object]]]:
    """Yields the `value`, `current` and `code` of each place that is an administrative unit."""
    unread = [place for place in places if len(place.text) <= _LONGEST_ADDRESS]
    levels = final_address
    following: list[Level] = []  # the address that comes directly after the last unread place
    while unread:
        levels = levels or _last_address(text, unread)
        if len(levels) == 1 and following and _is_part_of(levels[0], following):
            levels = []
        first = levels[-1].start if levels else unread[-1].start
        while unread and unread[-1].end > first:
            place = unread.pop()
            # In `sông Đồng Nai` the province is only a part of the name.
            for start, end, (unit, *_) in reversed(levels):
                if start - _STRAY <= place.start < end - 1:
                    current = unit.current.address
                    yield place, {"value": unit.address, "current": current, "code": unit.code}
                    break
        following = levels if unread and first - unread[-1].end <= len(" , ") else []
        levels = []


def _last_address(text: str, places: Sequence[Entity]) -> list[Level]:
    """Returns the address that the last place ends, which may take in the places just before it."""
    start, end = places[-1].start, places[-1].end
    if _IN_CHINA.match(text, end):
        return []
    for place in reversed(places):
        is_linked = place.end >= start or _LINK.fullmatch(text, place.end, start)
        if not is_linked or end - place.start > _LONGEST_ADDRESS:
            break
        start = min(start, place.start)
    # Searching for typing errors is slow, and one name alone could not be confirmed anyway.
    allows_typos = start < places[-1].start and bool(_KIND_CUE.search(text, start, end))
    if not allows_typos and not find_units(places[-1].text, None, False):
        start = places[-1].start  # This is quick for lists of streets or of countries.
    if street := _STREET_CUE.search(text, max(0, start - 8), start):
        start = street.start()
    return _parse(text, start, end, allows_typos)


def _parse(text: str, start: int, end: int, allows_typos: bool = True) -> list[Level]:
    levels = parse_address(text[start:end], allows_typos)
    return [Level(start + first, start + last, match) for first, last, match in levels]


def _is_part_of(level: Level, address: list[Level]) -> bool:
    """Returns whether a name before `address` is a part of it, and not an item of a list."""
    smallest = address[-1].unit.level
    if level.match.has_kind:
        return level.unit.level > smallest
    return smallest == WARD or (smallest == DISTRICT and address[-1].match.has_kind)


def final_address(record: Document) -> list[Level]:
    """Returns the address that ends a short record, whatever the model found in it."""
    text = record.text
    if len(text) > _LONGEST_ADDRESS_RECORD or record.tokens:
        return []
    tail = max(0, len(text) - _TAIL)
    names = [e for e in record.entities if e.label in _CONFUSED_TYPES and e.end > tail - _TAIL]
    has_parts = len(names) > 1 or (names and "," in text[-2 * _TAIL :])
    if not ((has_parts and names[-1].end > tail) or _KIND_CUE.search(text[-2 * _TAIL :])):
        return []
    common_words = 0 if text.islower() else sum(map(str.islower, text.split()))
    if common_words > (3 if text.rstrip().endswith(".") else 8):
        return []  # This is a sentence, in which the model's spans can be trusted.
    country = _COUNTRY.search(text, tail)
    end = country.start() if country else len(text)
    levels = _parse(text, max(0, end - _LONGEST_ADDRESS), end)
    return levels if len(levels) > 1 or (levels and levels[0].match.has_kind) else []


def with_levels(record: Document, address: list[Level]) -> Document:
    """Makes each level of the address a LOC. A model may miss one, or take it for a person."""
    text, entities = record.text, list(record.entities)
    for start, end, _ in address:
        overlapping = [entity for entity in entities if entity.start < end and start < entity.end]
        match overlapping:
            case [Entity(label="LOC") as own] if max(start - own.start, own.end - end) <= _STRAY:
                continue
        # A longer name may contain a unit: UBND xã Tân Phú.
        if any(
            entity.label not in _CONFUSED_TYPES
            or (entity.label != "LOC" and entity.start < address[-1].start - _STRAY)
            for entity in overlapping
        ):
            continue
        entities = [entity for entity in entities if entity not in overlapping]
        entities.append(Entity(start, end, "LOC", text[start:end], 1.0))
        for entity in overlapping:
            for first, last in ((entity.start, start), (end, entity.end)):
                if rest := _TRIMMED.search(text, first, last):
                    entities.append(Entity(*rest.span(), entity.label, rest[0], entity.score))
    return record.with_entities(sorted(entities, key=lambda entity: (entity.start, -entity.end)))
