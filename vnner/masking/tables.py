"""Masking tables cell by cell. Each row is a record."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from vnner.errors import DataError, Place, quoted
from vnner.formats.headings import TEXT_KEYS, is_number, matching
from vnner.masking.passages import Passage, replaced
from vnner.masking.records import RecordMasker, is_identifier

MAX_TITLE = 20
Row = Sequence[str]


class MissingColumnError(DataError):
    """A table lacks a column that it was to have masked."""


class _Columns(NamedTuple):
    heading: int  # the row that has their names, unless the table has none
    chosen: set[int] | None  # None for all
    width: int  # the cells of a row that no stray separator has shifted


def masked_cells(
    rows: Iterable[Row], masker: RecordMasker, place: Place, may_shift: bool
) -> Iterator[dict[int, str]]:
    """For each row, the cells that change, by their columns.

    Args:
        rows: All of the table, titles and blank rows too.
        masker: What to mask, and with what.
        place: The table, for an error.
        may_shift: Whether a separator that was not quoted can have cut a cell in two.
    """
    rows = iter(rows)
    first = list(islice(rows, MAX_TITLE))
    heading, chosen, width = _columns(first, masker.names, place)
    names = dict(enumerate(first[heading] if first else ()))
    plain_names = _plain_names(names, masker.names)

    def records() -> Iterator[tuple[dict[int, str], list[Passage]]]:
        for number, row in enumerate(chain(first, rows)):
            cells = _filled(row)
            if chosen is not None:
                shift = max(len(row) - width, 0) * may_shift
                wanted = {column + step for column in chosen for step in range(shift + 1)}
                cells = {column: cell for column, cell in cells.items() if column in wanted}
            above = names if number > heading else {}
            code = plain_names if number == heading else ()
            fields = [masker.field(cells[n], number, above.get(n, ""), n in code) for n in cells]
            yield cells, fields

    for cells, hidden in masker(records()):
        pairs = zip(cells.items(), hidden, strict=True)
        yield {column: replaced(cell, own) for (column, cell), own in pairs if own}


def check_columns(first: list[Row], names: tuple[str, ...], place: Place) -> None:
    """Raises `MissingColumnError` unless a table with these `first` rows has all `names`."""
    _columns(first, names, place)


def _filled(row: Row) -> dict[int, str]:
    return {column: cell for column, cell in enumerate(row) if cell.strip()}


def _plain_names(names: dict[int, str], given: tuple[str, ...]) -> set[int]:
    """The columns whose first cell is surely a heading, and not a record's."""
    filled = [name.strip() for name in names.values() if name.strip()]
    if len(filled) > 1 and all(map(is_identifier, filled)):
        return set(names)
    known = (*TEXT_KEYS, *(name for name in given if not is_number(name)))
    return {column for column, name in names.items() if matching((name,), known)}


def _columns(rows: list[Row], names: tuple[str, ...], place: Place) -> _Columns:
    """A name stands for every column that has it near the top, since a title may repeat it."""
    # A title fills at most half as many cells as the fullest row.
    filled = [len(_filled(row)) for row in rows]
    heading = next((n for n, count in enumerate(filled) if 2 * count > max(filled)), 0)
    width = min((len(row) for row in rows[heading:] if _filled(row)), default=0)
    chosen: set[int] = set()
    for name in names:
        if is_number(name) and 0 < int(name) <= max(map(len, rows), default=0):
            chosen.add(int(name) - 1)
            continue
        found = [
            (number, column)
            for number, row in enumerate(rows)
            for column, cell in enumerate(row)
            if matching((cell,), (name,))
        ]
        if not found:
            remedy = "Give --text-field a heading, or a column's number from 1."
            raise MissingColumnError(f"there is no column {quoted(name)}. {remedy}", place)
        if heading not in dict(found):
            heading = found[0][0]
        width = len(rows[heading])
        chosen.update(column for _, column in found)
    return _Columns(heading, chosen if names else None, width)
