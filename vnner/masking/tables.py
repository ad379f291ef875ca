"""Rewrites the cells of CSV files and of the sheets of a workbook."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import TypeVar

from vnner.errors import quoted
from vnner.formats.entity_table import inert
from vnner.formats.records.fields import is_list
from vnner.formats.source import Source
from vnner.formats.tables.delimited import MISQUOTED, read_table, rewritten
from vnner.formats.tables.table import Row, Table
from vnner.masking.columns import Passages
from vnner.masking.passages import FieldChoice, Passage, Replacement, Rewriter, replaced
from vnner.masking.rows import TableReader

Item = TypeVar("Item")
Changes = dict[int, str]  # The new text of each cell that changes, by its column.

_LIST_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\"""")
_NEGATIVE = re.compile(r"-\d[\d.,e+%-]*")


def rewrite_csv(
    source: Source, rewriter: Rewriter, fields: FieldChoice, needs_fields: bool
) -> Iterator[str]:
    """Yields a CSV file again, with its quotation marks, spaces and line ends as they were."""
    table = read_table(source)
    [reader] = readers_of([table], source, rewriter, fields, needs_fields)
    first = table.first_full_row()
    # Without the byte order mark, Excel does not read a table as UTF-8.
    yield "\ufeff" * bool(source.has_bom or source.options.given("encoding"))
    for row, changes in changed_cells(reader, rewriter):
        if row.is_misquoted and first and len(first.cells) > 1:
            raise source.error(MISQUOTED, row.line)
        yield rewritten(row, changes, table.separator) if changes else row.stored


def as_csv(reader: Iterable[tuple[Row, Passages]], rewriter: Rewriter) -> Iterator[str]:
    """Yields a sheet as CSV. What was text in the workbook must not run as a formula there."""
    yield "\ufeff"
    for row, changes in changed_cells(reader, rewriter):
        cells = (changes.get(index, cell) for index, cell in enumerate(row.cells))
        csv.writer(line := io.StringIO()).writerow(
            cell if _NEGATIVE.fullmatch(cell) else inert(cell) for cell in cells
        )
        yield line.getvalue()


def readers_of(
    tables: Sequence[Table],
    source: Source,
    rewriter: Rewriter,
    fields: FieldChoice,
    needs_fields: bool,
) -> list[TableReader]:
    """Returns a reader for each table, and reports missing fields, as a misspelt one could leak."""
    readers = [TableReader(table, rewriter, fields) for table in tables]
    missing = [
        set(each.missing) for each, table in zip(readers, tables, strict=True) if table.sample
    ]
    for name in sorted(set.intersection(*missing)) if missing else ():
        if needs_fields:
            remedy = "Give a heading, or a column's number from 1."
            raise source.error(f"there is no column {quoted(name)}. {remedy}")
        if name in fields.hide:
            source.note(f"this has no column {quoted(name)} to hide.")
    for _ in filter(set(fields.only).intersection, missing):
        source.note("a table here lacks a column of --text-field, so all of it is masked.")
    return readers


def changed_cells(
    rows: Iterable[tuple[Item, Passages]], rewriter: Rewriter
) -> Iterator[tuple[Item, Changes]]:
    """Yields each row with its changes. All are one document, so a person has one number."""
    rows, to_read = tee(rows)
    found = rewriter.replacements(_readable(p) for _, passages in to_read for p in passages if p)
    for row, passages in rows:
        edits = ((index, each.text, next(found)) for index, each in enumerate(passages) if each)
        yield row, {index: _edited(cell, own) for index, cell, own in edits if own}


def _readable(passage: Passage) -> Passage:
    """Blanks the gaps in a list of tokens such as `['Trần', 'Hà']`, so that it reads as text."""
    if not is_list(passage.text):
        return passage
    text, done = "", 0
    for start, end in _items(passage.text):
        text, done = text + " " * (start - done) + passage.text[start:end], end
    return passage._replace(text=text)


def _edited(cell: str, replacements: list[Replacement]) -> str:
    """Applies replacements. In a list, each token of a name gets the placeholder."""
    if is_list(cell):
        replacements = [
            Replacement(max(start, first), min(end, last), new)
            for start, end, new in replacements
            for first, last in _items(cell)
            if first < end and start < last
        ]
    return replaced(cell, replacements)


def _items(cell: str) -> Iterator[tuple[int, int]]:
    return ((item.start() + 1, item.end() - 1) for item in _LIST_ITEM.finditer(cell))
