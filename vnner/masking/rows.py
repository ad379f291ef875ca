"""Decides how each cell of a table is read: as a title, a heading, or a value of its column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from vnner.errors import quoted
from vnner.formats.headings import is_number, matching
from vnner.formats.options import TEXT_KEYS
from vnner.formats.source import Source
from vnner.formats.tables.table import Row, Table
from vnner.masking.columns import Column, Passages
from vnner.masking.headings import (
    heading_passages,
    implied_type,
    is_common,
    is_form,
    is_heading_row,
    is_subheading,
    may_be_heading,
    split_names,
)
from vnner.masking.passages import FieldChoice, Passage, Rewriter

_BLOCK_ROWS = 500  # A column is judged by this many of its first cells.
# The words of a full name that each of its two or three cells holds, as the bounds of slices.
_NAME_PARTS = {2: ((0, -1), (-1, None)), 3: ((0, 1), (1, -1), (-1, None))}


def table_readers(
    tables: Sequence[Table], source: Source, rewriter: Rewriter, fields: FieldChoice
) -> list["TableReader"]:
    """Returns a reader for each table, and reports missing fields, as a misspelt one could leak."""
    readers = [TableReader(table, rewriter, fields) for table in tables]
    missing = [each.missing for each, table in zip(readers, tables, strict=True) if table.sample]
    for name in sorted(set.intersection(*missing)) if missing else ():
        if fields.are_required:
            remedy = "Give a heading, or a column's number from 1."
            raise source.error(f"there is no column {quoted(name)}. {remedy}")
        if name in fields.hide:
            source.note(f"this has no column {quoted(name)} to hide.")
    for _ in filter(set(fields.only).intersection, missing):
        source.note("a table here lacks a column of --text-field, so all of it is masked.")
    return readers


def _is_named(names: tuple[str, ...], headings: Sequence[str], index: int) -> bool:
    """Tells whether any of `names` is a column's heading, or its number counted from 1."""
    return str(index + 1) in names or bool(names and matching(tuple(headings), names))


def _join_name(passages: Passages, columns: Sequence[int]) -> None:
    """Gives the cells of one full name, such as `Lê Văn` and `An`, that person's placeholder.

    Where they hold the same placeholder, each is to be restored as its own part of the name.
    """
    cells = {index: passage for index in columns if (passage := passages[index])}
    if not (parts := _NAME_PARTS.get(len(cells))):
        return
    texts = [cell.text.split() for cell in cells.values()]
    words = list(chain(*texts))
    is_name = all(cell.label == "PER" for cell in cells.values())
    # A name that is cut elsewhere, as `Lê` and `Văn An`, would be restored in the wrong cells.
    if texts == ([words[slice(*part)] for part in parts] if is_name else texts[:1] * len(texts)):
        for (index, cell), part in zip(cells.items(), parts, strict=True):
            text = " ".join(words) if is_name else cell.text
            passages[index] = cell._replace(text=text, name_part=part)


class TableReader:
    """Yields each row of a table with the passages of its cells.

    Attributes:
        missing: The fields that the user named and the table lacks. If one of them is in
            `fields.only`, every column is masked.
    """

    def __init__(self, table: Table, rewriter: Rewriter, fields: FieldChoice) -> None:
        self._table, self._rewriter = table, rewriter
        rows = [row.cells for row in table.sample]
        chosen = fields.names
        heading = table.heading([n for n in chosen if not is_number(n)]) or table.heading(TEXT_KEYS)
        if not heading and (first := table.first_full_row()):
            heading = first if may_be_heading(first.cells, rows, rewriter) else None
        self._heading = heading or Row(-1, [])
        widths = list(map(len, rows)) or [0]
        self._width = len(self._heading.cells) or min(widths)
        self._is_form = is_form(rows) and not any(map(is_number, chosen))
        known = list(chain(*rows)) if self._is_form else self._heading.cells
        numbers = map(str, range(1, max(widths) + 1))
        self.missing = {n for n in chosen if not matching(tuple(known), (n,))}.difference(numbers)
        self._fields = fields if self.missing.isdisjoint(fields.only) else replace(fields, only=())
        self._start_columns([self._heading.cells])

    def __iter__(self) -> Iterator[tuple[Row, Passages]]:
        if self._is_form:
            yield from ((row, self._form_row(row.cells)) for row in self._table)
            return
        block, last_heading, last_record = list[Row](), -2, self._heading.line
        for row in self._table:
            is_heading = row is self._heading or self._is_further_heading(
                row, last_heading, last_record
            )
            is_outside = not is_heading and self._is_outside(row, last_heading, last_record)
            if is_heading or is_outside or len(block) == _BLOCK_ROWS:
                yield from self._body(block)
                block = []
            if is_heading:
                above = self._heading_rows if row.line == last_heading + 1 else []
                self._start_columns([row.cells, *above])
                last_heading = last_record = row.line
                yield row, self._chosen(heading_passages(row.cells, self._rewriter))
            elif is_outside:
                yield row, self._chosen([Passage(c) if c.strip() else None for c in row.cells])
            else:
                block.append(row)
                last_record = row.line if any(row.cells) else last_record
        yield from self._body(block)

    def _start_columns(self, heading_rows: list[list[str]]) -> None:
        """Starts a new table with these heading rows, the lowest first."""
        self._heading_rows, self._columns = heading_rows, list[Column]()

    def _headings(self, index: int) -> list[str]:
        """Returns a column's headings from the lowest upwards, with those merged over it."""
        found: list[str] = []
        for row in self._heading_rows:
            cells = row[0 if found else index : index + 1]
            found += [cell for cell in cells if cell.strip()][-1:]
        return found or [""]

    def _is_further_heading(self, row: Row, last_heading: int, last_record: int) -> bool:
        """Tells whether a row is the heading of a further table, or a heading's second row."""
        if self._fields.only:  # The columns that were chosen hold for all of the sheet.
            return False
        if row.line == last_heading + 1:
            return is_subheading(row.cells, self._heading_rows[0])
        # Among records, `quận` beside `phường` is a value.
        is_apart = last_heading < 0 or row.line > last_record + 1
        return (is_apart and is_heading_row(row.cells)) or row.cells == self._heading.cells != []

    def _is_outside(self, row: Row, last_heading: int, last_record: int) -> bool:
        """Tells whether this is a title, or a sparse row set apart below, such as signatures."""
        if last_heading < 0:
            return row.line < self._heading.line
        is_apart = row.line > last_record + 1 and not self._fields.hide
        return is_apart and 0 < 2 * row.filled < len(self._heading_rows[-1])

    def _form_row(self, cells: list[str]) -> Passages:
        passages = Passages()
        for index, cell in enumerate(cells):
            if index == 0 or (index > 1 and is_common(cell)):
                self._start_columns([[cell]])
                passages += heading_passages([cell], self._rewriter)
            else:
                passages += next(self._body([Row(0, [cell])]))[1]
        return passages

    def _body(self, rows: list[Row]) -> Iterator[tuple[Row, Passages]]:
        by_column: list[Passages] = []
        width = max((len(row.cells) for row in rows), default=0)
        name_columns = split_names(self._headings(index)[0] for index in range(width))
        for index, cells in enumerate(zip_longest(*(row.cells for row in rows), fillvalue="")):
            headings = self._headings(index)
            if index == len(self._columns):
                hide = _is_named(self._fields.hide, headings, index)
                heading = next(filter(implied_type, headings), headings[0])
                if not implied_type(heading) and any(index == run[-1] for run in name_columns):
                    heading = "Tên"  # This column has the given names, whatever its heading is.
                self._columns.append(Column(heading, cells, self._rewriter, hide))
            column = self._columns[index]
            by_column.append(
                column.passages(cells) if self._is_masked(index) else [None] * len(rows)
            )
        may_shift = self._table.separator and self._fields.names
        for row, *passages in zip(rows, *by_column, strict=True):
            for columns in name_columns:
                _join_name(passages, columns)
            if may_shift and "".join(row.cells[self._width :]).strip():
                # An unquoted separator has moved cells out of their columns, so all are masked.
                label = "TEXT" if self._fields.hide else ""
                passages = [Passage(cell, label=label) for cell in row.cells]
            yield row, passages[: len(row.cells)]

    def _chosen(self, passages: Passages) -> Passages:
        return [each if self._is_masked(index) else None for index, each in enumerate(passages)]

    def _is_masked(self, index: int) -> bool:
        """Tells whether the field options allow a column to be masked."""
        only, keep, hide = (
            _is_named(names, self._headings(index), index)
            for names in (self._fields.only, self._fields.keep, self._fields.hide)
        )
        return hide or (not keep and (only or not self._fields.only))
