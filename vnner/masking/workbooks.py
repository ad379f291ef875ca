"""Masks and unmasks an Excel workbook: its cells, its sheets' titles and its number formats."""

import re
from collections.abc import Iterator
from itertools import chain, count

from lxml import etree

from vnner.formats.source import Source
from vnner.formats.tables.excel import Sheet, Workbook
from vnner.formats.tables.excel_writing import declare_part, set_cells, write_workbook
from vnner.formats.tables.table import Row, Table
from vnner.formats.unpacking import readable
from vnner.masking.headings import heading_passages
from vnner.masking.passages import FieldChoice, Passage, Rewriter
from vnner.masking.rows import TableReader, table_readers
from vnner.masking.tables import Changes, changed_cells

_MAX_CELL, _MAX_TITLE = 32_767, 31  # Excel's limits, in UTF-16 units.
_NOT_IN_TITLE = re.compile(r"[\[\]\\/?*:]")
_FORMAT_TEXT = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)')


def mask_workbook(
    book: Workbook, source: Source, rewriter: Rewriter, fields: FieldChoice, extension: str
) -> bytes:
    """Returns the masked workbook. Hidden sheets, rows and columns are masked, and stay hidden."""

    def masked_rows() -> Iterator[tuple[Sheet, Row, Changes]]:
        tables = [Table(sheet.rows(source.note)) for sheet in book.sheets]
        readers = zip(book.sheets, table_readers(tables, source, rewriter, fields), strict=True)
        rows = (((sheet, row), passages) for sheet, reader in readers for row, passages in reader)
        for (sheet, row), changes in changed_cells(rows, rewriter):
            if any(len(text.encode("utf-16-le")) > 2 * _MAX_CELL for text in changes.values()):
                remedy = "Split it, or give -o NAME.csv."
                raise source.error(f"a masked cell would be too long for Excel. {remedy}", row.line)
            yield sheet, row, changes

    write_workbook(book, masked_rows(), source.note)
    with readable(book.name):
        if extension == ".xlsx":
            declare_part(book, book.part, "sheet.main")
        for sheet, title in _new_titles(book, rewriter):
            spare = (f"Sheet{n}" for n in count(book.sheets.index(sheet) + 1))
            sheet.entry.set("name", next(t for t in chain([title], spare) if _is_free(t, book)))
        _mask_number_formats(book, rewriter)
        return book.package.write()


def unmask_workbook(book: Workbook, rewriter: Rewriter) -> bytes:
    """Restores the cells in place, so that formulas and charts that were added since stay."""
    for sheet in book.sheets:
        rows = changed_cells(TableReader(Table(sheet.rows()), rewriter, FieldChoice()), rewriter)
        with readable(book.name):
            elements = book.package.tree(sheet.part).iter("{*}row")
        for element, (row, changes) in zip(elements, rows, strict=True):
            set_cells(element, row, changes)
    with readable(book.name):
        for sheet, title in _new_titles(book, rewriter):
            if _is_free(title, book) and not _is_referred_to(sheet):
                sheet.entry.set("name", title)
        return book.package.write()


def _new_titles(book: Workbook, rewriter: Rewriter) -> list[tuple[Sheet, str]]:
    titles = heading_passages([sheet.title for sheet in book.sheets], rewriter)
    [(_, changes)] = changed_cells([(None, titles)], rewriter)
    return [(book.sheets[n], _NOT_IN_TITLE.sub("", title)) for n, title in changes.items()]


def _is_free(title: str, book: Workbook) -> bool:
    """Says whether Excel allows another sheet to have this title."""
    taken = {sheet.entry.get("name").lower() for sheet in book.sheets}
    return len(title) <= _MAX_TITLE and title.lower() not in taken


def _is_referred_to(sheet: Sheet) -> bool:
    """Says whether a formula, a chart or a pivot table would break if the sheet were renamed."""
    package = sheet.workbook.package
    find = etree.XPath("//@sheet[. = $title] | //text()[contains(., $title)][contains(., '!')]")
    parts = (part for part in package if part.startswith("xl/") and part.endswith(".xml"))
    return any(find(package.tree(part), title=sheet.title) for part in parts)


def _mask_number_formats(book: Workbook, rewriter: Rewriter) -> None:
    """Resets a number format whose own text holds an entity."""
    styles = map(book.package.tree, book.package.related(book.part, "styles"))
    formats = [each for root in styles for each in root.iter("{*}numFmt")]
    codes = (_FORMAT_TEXT.findall(each.get("formatCode")) for each in formats)
    texts = [Passage("".join(chain(*parts)), is_prose=False) for parts in codes]
    for element, found in zip(formats, rewriter.replacements(texts), strict=True):
        if found:
            element.set("formatCode", "General")
