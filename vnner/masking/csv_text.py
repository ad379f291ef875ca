"""Masking CSV in place, so that its quotation marks, spaces and line ends stay as they were."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import tee

from vnner.errors import Place
from vnner.formats.entity_table import inert
from vnner.formats.records.table import every_row
from vnner.formats.source import Source
from vnner.masking.records import RecordMasker
from vnner.masking.tables import masked_cells

_SPACES = re.compile(" *")
_NEGATIVE = re.compile(r"-\d[\d.e+-]*")


def mask_csv(source: Source, masker: RecordMasker) -> Iterator[str]:
    """Also a workbook's sheet, which `source` gives as CSV."""
    is_sheet = source.extension == ".xlsx"
    separator, all_rows = every_row(source)
    rows, to_read = tee(all_rows)
    changes = masked_cells(
        (cells for cells, _ in to_read), masker, Place(source.name), not is_sheet
    )
    for changed, (cells, written) in zip(changes, rows, strict=True):
        if is_sheet:
            yield _without_formulas([changed.get(n, cell) for n, cell in enumerate(cells)])
        else:
            yield _with_changes(written, cells, changed, separator) if changed else written


def _with_changes(written: str, cells: list[str], changed: dict[int, str], separator: str) -> str:
    parts, done, at = list[str](), 0, 0
    for column, cell in enumerate(cells[: max(changed) + 1]):
        start = next(_SPACES.finditer(written, at)).end()
        is_quoted = written.startswith(_quoted(cell), start)
        start = start if is_quoted else written.index(cell, at)
        end = start + len(_quoted(cell) if is_quoted else cell)
        if new := changed.get(column):
            parts += written[done:start], _quoted(new) if is_quoted or separator in new else new
            done = end
        at = written.find(separator, end) + 1
    return "".join(parts) + written[done:]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _without_formulas(cells: list[str]) -> str:
    """What was text in a workbook must not run when its CSV is opened."""
    line = io.StringIO()
    csv.writer(line).writerow(cell if _NEGATIVE.fullmatch(cell) else inert(cell) for cell in cells)
    return line.getvalue()
