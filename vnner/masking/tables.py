"""Masking tables cell by cell. Each row is a record."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from vnner.errors import DataError, Place, quoted
from vnner.formats.headings import is_number, matching
from vnner.formats.records.table import MAX_TITLE, every_row
from vnner.formats.source import Source
from vnner.masking.fields import Field, masked_records
from vnner.tagging.masker import Masker

Cell = TypeVar("Cell")


def mask_csv(source: Source, names: Sequence[str], masker: Masker) -> Iterator[str]:
    separator, rows = every_row(source)
    ending = "\r\n" if source.has_carriage_returns else "\n"
    for cells in masked_rows(rows, names, masker, Place(source.name)):
        csv.writer(line := io.StringIO(), delimiter=separator).writerow(cells)
        yield line.getvalue().removesuffix("\r\n") + ending


def masked_rows(
    rows: Iterable[Sequence[Cell]], names: Sequence[str], masker: Masker, place: Place
) -> Iterator[list[Cell | str]]:
    """The rows again. A cell with nothing to hide is the one that came."""
    rows = iter(rows)
    first = list(islice(rows, MAX_TITLE))
    texts = [tuple(map(_text, row)) for row in first]
    heading, columns = _named_columns(texts, names, place) if names else _heading(texts)
    # What looks like a heading may be the first record, and then some of it gets hidden.
    cells = texts[heading] if texts else ()
    headings = {n: cell for n, cell in enumerate(cells) if next(masker([[cell]])) == [cell]}

    def records() -> Iterator[tuple[tuple[Sequence[Cell], dict[int, str]], list[Field]]]:
        for number, row in enumerate(chain(first, rows)):
            own = {n: text for n, text in enumerate(map(_text, row)) if text.strip()}
            if names:
                own = {n: text for n, text in own.items() if n in columns}
            above = headings if number > heading else {}
            yield (row, own), [Field(text, above.get(n, "")) for n, text in own.items()]

    for (row, own), values in masked_records(records(), masker):
        changed = {n: new for (n, old), new in zip(own.items(), values, strict=True) if new != old}
        yield [changed.get(n, cell) for n, cell in enumerate(row)]


def _text(cell: object) -> str:
    return "" if cell is None else str(cell)


def _heading(rows: list[tuple[str, ...]]) -> tuple[int, set[int]]:
    """A title above it fills fewer than half as many cells as the fullest row."""
    filled = [sum(map(bool, row)) for row in rows]
    return next((n for n, count in enumerate(filled) if 2 * count > max(filled)), 0), set()


def _named_columns(
    rows: list[tuple[str, ...]], names: Sequence[str], place: Place
) -> tuple[int, set[int]]:
    """The heading's row, and the columns with these headings or numbers."""
    heading, columns = _heading(rows)
    for name in names:
        found = [
            (number, column)
            for number, row in enumerate(rows)
            for column, cell in enumerate(row)
            if matching((cell,), (name,))
        ]
        if is_number(name) and 0 < int(name) <= max(map(len, rows), default=0):
            columns.add(int(name) - 1)
        elif found:
            heading = found[0][0]
            columns.update(column for number, column in found if number == heading)
        else:
            remedy = "Give --text-field a heading, or a column's number from 1."
            raise DataError(f"there is no column {quoted(name)}. {remedy}", place)
    return heading, columns
