"""Masking an Excel workbook into a new one with its values alone.

Formulas, comments, pictures and properties are left behind, since each can hold a name.
"""

import io
from collections.abc import Sequence
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from vnner.errors import Place
from vnner.formats import office
from vnner.formats.unpacking import open_zip
from vnner.masking.tables import masked_rows
from vnner.tagging.masker import Masker


def mask_workbook(
    file: IO[bytes], name: str, output: IO[bytes], names: Sequence[str], masker: Masker
) -> None:
    open_zip(file, file.seek(0, io.SEEK_END), name)  # which refuses a bomb
    masked = openpyxl.Workbook(write_only=True)
    for number, (title, rows) in enumerate(office.sheet_values(file).items(), 1):
        # A sheet's title cannot hold the brackets of a placeholder.
        sheet = masked.create_sheet(title if next(masker([[title]])) == [title] else str(number))
        for row in masked_rows(rows, names, masker, Place(f"{name}[{number}]")):
            sheet.append([_text(sheet, cell) if isinstance(cell, str) else cell for cell in row])
    masked.save(output)


def _text(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
    cell.data_type = "s"  # or one that starts with = would be a formula
    return cell
