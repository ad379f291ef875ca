"""Decides how each cell of a table is read: as a title, a heading, or a value of its column."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from vnner.formats.headings import TEXT_KEYS, is_number, matching
from vnner.formats.tables.table import Row, Table
from vnner.masking.columns import Column, Passages
from vnner.masking.headings import heading_passages, is_heading_row, is_subheading, may_be_heading
from vnner.masking.passages import Fields, Passage, Rewriter

BLOCK_ROWS = 500  # A column is judged by this many of its first cells.


def cell_passages(
    rows: Iterable[Sequence[str]], rewriter: Rewriter, fields: Fields
) -> Iterator[Passages]:
    """Yields the passages of each row, for a table inside a document."""
    table = Table(Row(line, list(cells)) for line, cells in enumerate(rows))
    return (passages for _, passages in TableReader(table, rewriter, fields))


def is_named(names: Sequence[str], heading: str, index: int) -> bool:
    """Tells whether any of `names` is a column's heading, or its number counted from 1."""
    return str(index + 1) in names or bool(matching((heading,), tuple(names)))


def is_masked(fields: Fields, headings: Sequence[str], index: int) -> bool:
    """Tells whether the user's choice of fields has a column masked, by any of its names."""
    only, keep, hide = (any(is_named(names, h, index) for h in headings) for names in fields)
    return hide or (not keep and (only or not fields.only))


class TableReader:
    """Yields each row of a table with the passages of its cells.

    Attributes:
        missing: The chosen fields that it lacks. If one is in `fields.only`, all of it is masked.
    """

    def __init__(self, table: Table, rewriter: Rewriter, fields: Fields) -> None:
        self._table, self._rewriter = table, rewriter
        chosen = [name for names in fields for name in names]
        heading = table.heading([n for n in chosen if not is_number(n)]) or table.heading(TEXT_KEYS)
        if not heading and (first := table.first_full_row()):
            heading = first if may_be_heading(first.cells, rewriter) else None
        self._heading_line = heading.line if heading else -1
        self._headings = heading.cells if heading else []
        self._columns: list[Column] = []

        widths = [len(row.cells) for row in table.sample] or [0]
        columns = list(zip_longest(self._headings, range(max(widths)), fillvalue=""))
        self.missing = [n for n in chosen if not any(is_named([n], *each) for each in columns)]
        self._fields = (
            fields if set(self.missing).isdisjoint(fields.only) else fields._replace(only=())
        )
        self._width = len(self._headings) or min(widths)

    def __iter__(self) -> Iterator[tuple[Row, Passages]]:
        is_form, block = self._is_form(), list[Row]()
        last_heading = -2
        for row in self._table:
            if is_form:
                yield row, self._form_row(row.cells)
            elif row.line < self._heading_line:
                yield row, self._chosen([Passage(c) if c.strip() else None for c in row.cells])
            elif row.line == self._heading_line or self._is_further_heading(row, last_heading):
                yield from self._body(block)
                above = self._headings if row.line == last_heading + 1 else []
                pairs = zip_longest(row.cells, above, fillvalue="")
                self._headings = [own if own.strip() else upper for own, upper in pairs]
                self._columns, block, last_heading = [], [], row.line
                yield row, self._chosen(heading_passages(row.cells, self._rewriter))
            else:
                block.append(row)
                if len(block) == BLOCK_ROWS:
                    yield from self._body(block)
                    block = []
        yield from self._body(block)

    def _is_form(self) -> bool:
        """Tells whether the headings run down the first column, each with one value beside it."""
        rows = self._table.sample
        is_narrow = all(len(row.cells) <= 2 for row in rows)
        return is_narrow and is_heading_row([row.cells[0] for row in rows])

    def _form_row(self, cells: list[str]) -> Passages:
        """Reads one row of a form as a table of one column, which a field may name."""
        self._headings, self._columns = cells[:1], []
        values = [passages[0] for _, passages in self._body([Row(0, [c]) for c in cells[1:]])]
        return [*heading_passages(cells[:1], self._rewriter), *values]

    def _is_further_heading(self, row: Row, last_heading: int) -> bool:
        """Tells whether this heads another table of the sheet, or is a heading's second row."""
        if self._fields.only:  # The columns that were chosen hold for all of the table.
            return False
        is_next = row.line == last_heading + 1
        return is_heading_row(row.cells) or (is_next and is_subheading(row.cells, self._headings))

    def _body(self, rows: list[Row]) -> Iterator[tuple[Row, Passages]]:
        by_column: list[Passages] = []
        for index, cells in enumerate(zip_longest(*(row.cells for row in rows), fillvalue="")):
            if index == len(self._columns):
                heading = self._heading(index)
                hide = is_named(self._fields.hide, heading, index)
                self._columns.append(Column(heading, cells, self._rewriter, hide))
            column = self._columns[index]
            by_column.append(
                column.passages(cells) if self._is_masked(index) else [None] * len(rows)
            )
        may_shift = self._table.separator and any(self._fields)
        for row, *passages in zip(rows, *by_column, strict=True):
            if may_shift and "".join(row.cells[self._width :]).strip():
                # An unquoted separator has moved cells out of their columns, so none is spared.
                label = "TEXT" if self._fields.hide else ""
                passages = [Passage(cell, label=label) for cell in row.cells]
            yield row, passages[: len(row.cells)]

    def _heading(self, index: int) -> str:
        return self._headings[index] if index < len(self._headings) else ""

    def _is_masked(self, index: int) -> bool:
        return is_masked(self._fields, [self._heading(index)], index)

    def _chosen(self, passages: Passages) -> Passages:
        return [each if self._is_masked(index) else None for index, each in enumerate(passages)]
