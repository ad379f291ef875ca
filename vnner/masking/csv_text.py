"""Masking CSV in place, so that its quotation marks, spaces and line ends stay as they were."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import tee

from vnner.errors import Place
from vnner.formats.entity_table import inert
from vnner.formats.source import Source
from vnner.formats.tables.delimited import read_table, rewritten
from vnner.masking.records import RecordMasker
from vnner.masking.tables import masked_cells

_NEGATIVE = re.compile(r"-\d[\d.e+-]*")


def mask_csv(source: Source, masker: RecordMasker) -> Iterator[str]:
    """Also a workbook's sheet, which `source` gives as CSV."""
    is_sheet = source.extension == ".xlsx"
    table = read_table(source)
    rows, to_read = tee(table)
    changes = masked_cells((row.cells for row in to_read), masker, Place(source.name), not is_sheet)
    for changed, row in zip(changes, rows, strict=True):
        if is_sheet:
            yield _without_formulas([changed.get(n, cell) for n, cell in enumerate(row.cells)])
        else:
            yield rewritten(row, changed, table.separator)


def _without_formulas(cells: list[str]) -> str:
    """What was text in a workbook must not run when its CSV is opened."""
    line = io.StringIO()
    csv.writer(line).writerow(cell if _NEGATIVE.fullmatch(cell) else inert(cell) for cell in cells)
    return line.getvalue()
