"""Decides how each cell of a table is read: as a title, a heading, or a value of its column."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from vnner.formats.headings import is_number, matching
from vnner.formats.options import TEXT_KEYS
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


def cell_passages(
    rows: Iterable[Sequence[str]], rewriter: Rewriter, fields: FieldChoice
) -> Iterator[Passages]:
    """Yields the passages of each row, for a table inside a document."""
    table = Table(Row(line, list(cells)) for line, cells in enumerate(rows))
    return (passages for _, passages in TableReader(table, rewriter, fields))


def _is_named(names: Sequence[str], heading: str, index: int) -> bool:
    """Tells whether any of `names` is a column's heading, or its number counted from 1."""
    return str(index + 1) in names or bool(matching((heading,), tuple(names)))


def _is_masked(fields: FieldChoice, headings: Sequence[str], index: int) -> bool:
    """Tells whether the field options allow a column with these headings to be masked."""
    only, keep, hide = (any(_is_named(names, h, index) for h in headings) for names in fields)
    return hide or (not keep and (only or not fields.only))


def _join_name(passages: Passages, columns: range) -> None:
    """Gives the cells of one full name, such as `Lê Văn` and `An`, that person's placeholder.

    Where they hold the same placeholder, each is to be restored as its own part of the name.
    """
    cells = {index: passage for index in columns if (passage := passages[index])}
    texts = [cell.text.strip() for cell in cells.values()]
    is_name = all(cell.label == "PER" for cell in cells.values())
    if len(cells) > 1 and (is_name or len(set(texts)) == 1):
        for (index, cell), part in zip(cells.items(), _NAME_PARTS[len(cells)], strict=True):
            text = " ".join(texts) if is_name else cell.text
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
        chosen = [name for names in fields for name in names]
        heading = table.heading([n for n in chosen if not is_number(n)]) or table.heading(TEXT_KEYS)
        if not heading and (first := table.first_full_row()):
            heading = first if may_be_heading(first.cells, rows, rewriter) else None
        self._heading = heading or Row(-1, [])
        widths = list(map(len, rows)) or [0]
        self._width = len(self._heading.cells) or min(widths)
        self._is_form = is_form(rows) and not any(map(is_number, chosen))
        known = list(chain(*rows)) if self._is_form else self._heading.cells
        named = [(name, n) for n, name in enumerate(known + [""] * (max(widths) - len(known)))]
        self.missing = [n for n in chosen if not any(_is_named([n], *each) for each in named)]
        has_all = set(self.missing).isdisjoint(fields.only)
        self._fields = fields if has_all else fields._replace(only=())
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
                hide = any(_is_named(self._fields.hide, each, index) for each in headings)
                heading = next(filter(implied_type, headings), headings[0])
                if any(index == columns[-1] for columns in name_columns):
                    heading = "Tên"  # This column has the given names, whatever its heading is.
                self._columns.append(Column(heading, cells, self._rewriter, hide))
            is_chosen = _is_masked(self._fields, headings, index)
            by_column.append(
                self._columns[index].passages(cells) if is_chosen else [None] * len(rows)
            )
        may_shift = self._table.separator and any(self._fields)
        for row, *passages in zip(rows, *by_column, strict=True):
            for columns in name_columns:
                _join_name(passages, columns)
            if may_shift and "".join(row.cells[self._width :]).strip():
                # An unquoted separator has moved cells out of their columns, so all are masked.
                label = "TEXT" if self._fields.hide else ""
                passages = [Passage(cell, label=label) for cell in row.cells]
            yield row, passages[: len(row.cells)]

    def _chosen(self, passages: Passages) -> Passages:
        return [
            each if _is_masked(self._fields, self._headings(index), index) else None
            for index, each in enumerate(passages)
        ]
