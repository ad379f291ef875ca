"""Rewrites the cells of CSV files and workbooks."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TypeVar

from vnner.formats.documents.pieces import Replacement, replaced
from vnner.formats.entity_table import inert
from vnner.formats.records.fields import is_list
from vnner.formats.source import Source
from vnner.formats.tables.delimited import MISQUOTED, read_table, rewritten
from vnner.formats.tables.table import Table
from vnner.masking.columns import Passages
from vnner.masking.passages import FieldChoice, Passage, Rewriter
from vnner.masking.rows import table_readers

Item = TypeVar("Item")
Changes = dict[int, str]  # The new text of each cell that changes, by its column.

_BETWEEN_TOKENS = re.compile(r"""^\[['"]|['"],\s*['"]|['"]\]$""")
_NEGATIVE = re.compile(r"-\d[\d.,e+%-]*")


def rewrite_csv(source: Source, rewriter: Rewriter, fields: FieldChoice) -> Iterator[str]:
    """Yields a CSV file again, with its quotation marks, spaces and line ends as they were."""
    table = read_table(source)
    [reader] = table_readers([table], source, rewriter, fields)
    first = table.first_full_row()
    # Without the byte order mark, Excel does not read a table as UTF-8.
    yield "\ufeff" * bool(source.has_bom or source.options.given("encoding"))
    for row, changes in changed_cells(reader, rewriter):
        if row.is_misquoted and first and len(first.cells) > 1:
            raise source.error(MISQUOTED, row.line)
        yield rewritten(row, changes, table.separator) if changes else row.stored


def sheet_as_csv(source: Source, rewriter: Rewriter, fields: FieldChoice) -> Iterator[str]:
    """Yields the only visible sheet of a workbook. Hidden rows and columns are left out."""
    assert source.sheet
    tables = [Table(sheet.visible_rows(source.note)) for sheet in source.sheet.workbook.sheets]
    tables = [table for table in tables if table.sample]
    if len(tables) > 1:
        raise source.error("this has several sheets. Give -o NAME.xlsx.")
    for reader in table_readers(tables, source, rewriter, fields):
        yield "\ufeff"
        for row, changes in changed_cells(reader, rewriter):
            cells = (changes.get(index, cell) for index, cell in enumerate(row.cells))
            # What was text in the workbook must not run as a formula.
            safe = (cell if _NEGATIVE.fullmatch(cell) else inert(cell) for cell in cells)
            csv.writer(line := io.StringIO()).writerow(safe)
            yield line.getvalue()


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
    return passage._replace(text=_BETWEEN_TOKENS.sub(lambda gap: " " * len(gap[0]), passage.text))


def _edited(cell: str, edits: list[Replacement]) -> str:
    """Applies replacements. In a list, each token of a name gets the placeholder."""
    if is_list(cell):
        edits = [
            (a, b, new.join(["", *_BETWEEN_TOKENS.findall(cell, a, b), ""])) for a, b, new in edits
        ]
    return replaced(cell, edits)
