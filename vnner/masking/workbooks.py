"""Masking an Excel workbook into a new one with its values alone.

Formulas, comments, pictures and properties are left behind, since each can hold a name.
"""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, tee
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from vnner.errors import Place
from vnner.formats.progress import Progress
from vnner.formats.tables.excel import Workbook
from vnner.formats.unpacking import open_zip
from vnner.masking.passages import Passage
from vnner.masking.records import RecordMasker
from vnner.masking.tables import MAX_TITLE, MissingColumnError, check_columns, masked_cells

logger = logging.getLogger(__name__)


def mask_workbook(
    file: IO[bytes], name: str, output: IO[bytes], masker: RecordMasker, progress: Progress | None
) -> None:
    """A sheet that lacks a named column is masked throughout, if another has them all."""
    size = file.seek(0, io.SEEK_END)
    book = Workbook(open_zip(file, size, name), name, size)
    sheets = {sheet.title: (row.cells for row in sheet.rows()) for sheet in book.sheets}
    starts = [list(islice(rows, MAX_TITLE)) for rows in sheets.values()]
    faults = [_fault(start, masker, Place(name)) for start in starts]
    filled = [fault for fault, start in zip(faults, starts, strict=True) if any(map(any, start))]
    if filled and filled[0] and all(filled):
        raise filled[0]
    masked = openpyxl.Workbook(write_only=True)
    for number, (title, rows) in enumerate(sheets.items()):
        start, fault = starts[number], faults[number]
        if fault and any(map(any, start)):
            message = "%s: sheet %d lacks a column of --text-field, so all of it is masked."
            logger.warning(message, name, number + 1)
        sheet = masked.create_sheet(_title(title, number, masker))
        own = replace(masker, names=()) if fault else masker
        for row in _masked_rows(chain(start, rows), own, Place(name)):
            sheet.append([_text(sheet, cell) if isinstance(cell, str) else cell for cell in row])
            if progress:
                progress(file.tell() / (size + 1))
    masked.save(output)


def _fault(start: list[list[Any]], masker: RecordMasker, place: Place) -> MissingColumnError | None:
    try:
        check_columns(list(map(_as_texts, start)), masker.names, place)
    except MissingColumnError as error:
        return error
    return None


def _title(title: str, number: int, masker: RecordMasker) -> str:
    """A sheet's title cannot hold the brackets of a placeholder."""
    is_default = title.rstrip("0123456789 ") in ("Sheet", "Trang tính")
    is_hidden = any(masker.masker.replacements([Passage(title, not is_default)]))
    return f"Sheet{number + 1}" if is_hidden else title


def _masked_rows(
    rows: Iterable[list[Any]], masker: RecordMasker, place: Place
) -> Iterator[list[Any]]:
    """A cell with nothing to hide keeps its type."""
    rows, to_read = tee(rows)
    changes = masked_cells(map(_as_texts, to_read), masker, place, may_shift=False)
    for changed, row in zip(changes, rows, strict=True):
        yield [changed.get(column, cell) for column, cell in enumerate(row)]


def _as_texts(row: list[Any]) -> list[str]:
    """A date is held as its midnight, which nobody wrote, and True is no name."""
    texts = ("" if cell is None or isinstance(cell, bool) else str(cell) for cell in row)
    return [
        t if t is cell else t.removesuffix(" 00:00:00") for t, cell in zip(texts, row, strict=True)
    ]


def _text(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
    cell.data_type = "s"  # or one that starts with = would be a formula
    return cell
