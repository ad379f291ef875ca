"""Adds to tagged records the fields that say what each entity stands for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from vnner.document import Document, Entity
from vnner.rules.matcher import Matcher
from vnner.text.normal import normalised
from vnner.values.dates import parse_date
from vnner.values.money import parse_money
from vnner.values.names import Name, group_names
from vnner.values.phones import parse_phone
from vnner.values.places import final_address, place_values, with_levels
from vnner.values.times import parse_time

_PARSERS = {"DATE": parse_date, "TIME": parse_time, "MONEY": parse_money, "PHONE": parse_phone}
_TYPE_ALIASES = {"PERSON": "PER", "ORGANIZATION": "ORG", "ORGANISATION": "ORG", "LOCATION": "LOC"}
_CONTEXT = 32  # characters on each side of a mention
_LONGEST_MENTION = 200  # characters; nothing longer is a date or a sum
_LONGEST_DOCUMENT = 500_000  # characters; a longer file is read in parts, which bounds memory


def add_values(
    records: Iterable[Document],
    labels: Sequence[str],
    matcher: Matcher | None = None,
    pauses: Iterable[bool] = (),
) -> Iterator[Document]:
    """Yields each record, in order, with the `values` of its entities.

    Args:
        records: Tagged records. The lines of a file of prose are one document, in which names are
            grouped. A JSON record or a table's row is a document by itself.
        labels: The entity types that the tagger reports.
        matcher: The tagger's rules. A rule's own value comes before any other.
        pauses: For each record, whether the input waits after it. Nothing is held back then.
    """
    types = {label: _TYPE_ALIASES.get(label.upper(), label.upper()) for label in labels}
    for document in _documents(records, iter(pauses)):
        yield from _with_values(document, types, matcher)


def _documents(records: Iterable[Document], pauses: Iterator[bool]) -> Iterator[list[Document]]:
    document: list[Document] = []
    length, file = 0, None
    for record in records:
        previous_file, file = file, record.prose_file
        if document and file != previous_file:
            yield document
            document, length = [], 0
        document.append(record)
        length += len(record.text) + 1
        if next(pauses, False) or file is None or length > _LONGEST_DOCUMENT:
            yield document
            document, length = [], 0
    yield document


def _with_values(
    records: list[Document], types: Mapping[str, str], matcher: Matcher | None
) -> Iterator[Document]:
    addresses = [final_address(record) if "LOC" in types else [] for record in records]
    records = [
        with_levels(r, found) if found else r for r, found in zip(records, addresses, strict=True)
    ]
    of_rules = matcher.values(records) if matcher else [{}] * len(records)
    values: list[dict[Entity, Mapping[str, object]]] = [
        {entity: {"value": value} for entity, value in found.items()} for found in of_rules
    ]
    names, owners = [], []
    for record, own_values, address in zip(records, values, addresses, strict=True):
        text, places = record.text, []
        for entity in record.entities:
            kind = types[entity.label]
            if matcher and entity in own_values:
                continue
            if kind == "LOC":
                places.append(entity)
            elif kind in ("PER", "ORG"):
                names.append(Name.at(text, entity.start, entity.end, kind))
                owners.append((own_values, entity))
            elif kind in _PARSERS and len(entity.text) <= _LONGEST_MENTION:
                before = text[max(0, entity.start - _CONTEXT) : entity.start]
                after = text[entity.end : entity.end + _CONTEXT]
                context = (normalised("NFC", side).lower() for side in (before, after))
                if fields := _PARSERS[kind](entity.text, *context):
                    own_values[entity] = fields
        if places:
            own_values.update(place_values(text, places, address))
    for (own_values, entity), fullest in zip(owners, group_names(names), strict=True):
        if fullest is not None:
            own_values[entity] = {"value": _tidy(names[fullest].text)}
    return map(Document.with_values, records, values)


@lru_cache(2**14)
def _tidy(name: str) -> str:
    return normalised("NFC", " ".join(name.replace("_", " ").split()))
