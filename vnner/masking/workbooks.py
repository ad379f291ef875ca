"""Rewrites an Excel workbook, so that it looks as it did.

`mask` writes every cell anew from its value, and keeps only the parts and elements that are listed
here. So formulas, comments, links, pictures, charts, pivot tables and properties cannot leak.
"""

import re
from collections.abc import Iterator
from itertools import chain, count

from vnner.formats.office_package import Element, attribute, local_name, remove
from vnner.formats.source import Source
from vnner.formats.tables.excel import Sheet, Workbook
from vnner.formats.tables.excel_writing import (
    declare_part,
    empty_worksheet,
    row_xml,
    set_cells,
    with_rows,
)
from vnner.formats.tables.table import Row, Table
from vnner.formats.unpacking import readable
from vnner.masking.headings import heading_passages
from vnner.masking.passages import FieldChoice, Passage, Rewriter
from vnner.masking.rows import TableReader
from vnner.masking.tables import Changes, as_csv, changed_cells, readers_of

_MAX_CELL, _MAX_TITLE = 32_767, 31  # Excel's limits, in UTF-16 units.
_SAFE_LENGTH = _MAX_CELL // 2
_PART_OF_CELL = re.compile(rf"(?s).{{1,{_SAFE_LENGTH}}}(?![\w\]])(?<!\[)|.{{1,{_SAFE_LENGTH}}}")
# For each element that could hold free text, the children that are kept.
_KEPT_CHILDREN = {
    "workbook": "workbookPr bookViews sheets",
    "worksheet": "sheetPr sheetViews sheetFormatPr cols sheetData autoFilter mergeCells "
    "conditionalFormatting printOptions pageMargins pageSetup rowBreaks colBreaks tableParts",
    "sheetView": "pane selection",
    "autoFilter": "",
    "table": "autoFilter tableColumns tableStyleInfo",
    "tableColumn": "",
    "tableStyles": "",
    "theme": "themeElements",
}
_KEPT_ATTRIBUTES = {
    "workbookPr": "date1904",
    "sheetPr": "",
    "autoFilter": "ref",
    "table": "id name displayName ref",
    "tableColumn": "id name",
    "tableStyles": "",
}
# A formula of a conditional format is kept if it has only functions, cells and short numbers.
_PLAIN_FORMULA = re.compile(r'(?:[A-Z.]+\(|\b[A-Z]{1,3}(?:\$?\d+)?\b|\b\d{1,5}\b|""|[^\w"!\[])*+')
_FORMAT_TEXT = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)')
_REMOVED_PARTS = {
    "comments": "comments",
    "drawing": "pictures or charts",
    "hyperlink": "links",
    "pivotTable": "a pivot table",
}


def visible_sheet_as_csv(
    book: Workbook, source: Source, rewriter: Rewriter, fields: FieldChoice, needs_fields: bool
) -> Iterator[str]:
    """Yields the only visible sheet as CSV. Hidden rows and columns are left out."""
    tables = [Table(sheet.visible_rows(source.note)) for sheet in book.sheets]
    tables = [table for table in tables if table.sample]
    if len(tables) > 1:
        raise source.error("this has several sheets. Give -o NAME.xlsx.")
    for reader in readers_of(tables, source, rewriter, fields, needs_fields):
        yield from as_csv(reader, rewriter)


def declare_without_macros(book: Workbook) -> None:
    """Changes the content type, so that an .xlsm workbook opens when it is named .xlsx."""
    with readable(book.name):
        declare_part(book, book.part, "sheet.main")


def unmask_workbook(book: Workbook, rewriter: Rewriter) -> bytes:
    """Restores the cells in place, so that formulas and charts that were added since stay."""
    for sheet in book.sheets:
        rows = changed_cells(TableReader(Table(sheet.rows()), rewriter, FieldChoice()), rewriter)
        with readable(book.name):
            elements = book.package.tree(sheet.part).iter("{*}row")
        for element, (row, changes) in zip(elements, rows, strict=True):
            set_cells(element, row, changes)
    return book.package.write()


def mask_workbook(
    book: Workbook, source: Source, rewriter: Rewriter, fields: FieldChoice, needs_fields: bool
) -> bytes:
    """Returns the masked workbook. Hidden sheets, rows and columns are masked, and stay hidden."""
    tables = [Table(sheet.rows(source.note)) for sheet in book.sheets]
    readers = readers_of(tables, source, rewriter, fields, needs_fields)
    rows = (((n, row), passages) for n, each in enumerate(readers) for row, passages in each)
    written: list[list[str]] = [[] for _ in book.sheets]
    changed: list[set[int]] = [set() for _ in book.sheets]
    for (number, row), changes in changed_cells(rows, rewriter):
        if changes:
            if max(map(len, changes.values())) > _SAFE_LENGTH:
                _continue_long_cells(row, changes, tables[number], book.sheets[number], source)
            changed[number].add(row.line)
        written[number].append(row_xml(row, changes, book))

    with readable(book.name):
        package, styles = book.package, book.related(book.part, "styles")
        kept = {"", book.part, *styles, *book.related(book.part, "theme")}
        for part in kept - {""}:
            _prune(package.tree(part))
        _mask_titles(book, rewriter)
        for part in styles:
            _mask_number_formats(package.tree(part), rewriter)
        for sheet, own_rows, own_changed in zip(book.sheets, written, changed, strict=True):
            xml = _pruned_sheet(sheet)
            kept.update([sheet.part, *_kept_tables(sheet, xml, own_changed)])
            package.replace(sheet.part, with_rows(xml, own_rows))
        links = [each for part in kept for each in package.relationships(part)]
        for link in links:
            if link.part not in kept:
                remove(link.element)
        for kind in _REMOVED_PARTS.keys() & {link.type for link in links}:
            source.note(f"this has {_REMOVED_PARTS[kind]}, which the output leaves out.")
        package.keep_only(kept)
        return package.write()


def _continue_long_cells(
    row: Row, changes: Changes, table: Table, sheet: Sheet, source: Source
) -> None:
    """Moves the end of a cell that has grown too long into new cells to the right of the table."""
    free = max(row.stored.cells[-1][0] + 1, *(len(each.cells) for each in table.sample))
    for column, text in list(changes.items()):
        if len(text.encode("utf-16-le")) > 2 * _MAX_CELL:
            if column in sheet.hidden_columns:
                raise source.error("a hidden cell would be too long for Excel. Split it.", row.line)
            source.note(
                "a cell has grown too long for Excel, and continues at the right.", row.line
            )
            changes[column], *rest = _PART_OF_CELL.findall(text)
            for part in rest:
                row.stored.cells.append((free, "0", "str", part))
                changes[free], free = part, free + 1


def _prune(root: Element) -> None:
    """Removes what is not listed as kept, and gives styles, themes and tables neutral names."""
    for number, element in enumerate(list(root.iter("{*}*"))):
        name = local_name(element.tag)
        if name in ("extLst", "AlternateContent"):
            remove(element)
        elif name == "blipFill":  # A theme must keep its number of fills, but not their pictures.
            element.clear()
            element.tag = element.tag.replace("blipFill", "noFill")
        for child in list(element) if name in _KEPT_CHILDREN else ():
            if local_name(child.tag) not in _KEPT_CHILDREN[name].split():
                remove(child)
        for key in element.keys():  # noqa: SIM118 (Iterating an element gives its children.)
            is_dropped = name in _KEPT_ATTRIBUTES and key not in _KEPT_ATTRIBUTES[name].split()
            if is_dropped or (name == "pageSetup" and local_name(key) == "id"):
                del element.attrib[key]
        is_named = name.endswith(("Scheme", "theme", "cellStyle")) and element.get("name")
        if is_named and element.get("name") != "Normal":
            element.set("name", f"Style {number}")


def _pruned_sheet(sheet: Sheet) -> Element:
    xml = sheet.workbook.package.tree(sheet.part) if sheet.xml is None else sheet.xml
    if local_name(xml.tag) != "worksheet":
        xml = empty_worksheet(sheet)
    _prune(xml)
    for rules in xml.findall("{*}conditionalFormatting"):
        for rule in list(rules):
            formulas = [*rule.itertext(), *rule.xpath(".//@val | @text")]
            if not all(map(_PLAIN_FORMULA.fullmatch, formulas)):
                remove(rule)
        if not len(rules):
            remove(rules)
    return xml


def _kept_tables(sheet: Sheet, xml: Element, changed_lines: set[int]) -> Iterator[str]:
    """Yields the parts that define Excel tables. A table with a masked heading is removed."""
    package = sheet.workbook.package
    parts = {link.id: link.part or "" for link in package.relationships(sheet.part)}
    for listing in xml.findall("{*}tableParts"):
        for entry in list(listing):
            table = package.tree(part := parts[attribute(entry, "id") or ""])
            heading_line = int(re.findall(r"\d+", table.get("ref"))[0])
            if heading_line in changed_lines or table.get("headerRowCount") == "0":
                remove(entry)
                continue
            for each in table.findall("{*}autoFilter") if table.get("totalsRowCount") else ():
                remove(each)
            for style in table.iter("{*}tableStyleInfo"):
                if not re.fullmatch(r"TableStyle[A-Z][a-z]+\d+", style.get("name", "")):
                    remove(style)
            table.attrib.update(dict.fromkeys(("name", "displayName"), f"Table{table.get('id')}"))
            _prune(table)
            yield part
        listing.set("count", str(len(listing)))
        if not len(listing):
            remove(listing)


def _mask_titles(book: Workbook, rewriter: Rewriter) -> None:
    titles = [sheet.title for sheet in book.sheets]
    [(_, changes)] = changed_cells([(None, heading_passages(titles, rewriter))], rewriter)
    for number, masked in changes.items():
        title, taken = re.sub(r"[\[\]]", "", masked), {each.lower() for each in titles}
        spare = (f"Sheet{n}" for n in count(number + 1))
        choices = chain([title] if len(title) <= _MAX_TITLE else [], spare)
        titles[number] = next(each for each in choices if each.lower() not in taken)
        book.sheets[number].entry.set("name", titles[number])


def _mask_number_formats(styles: Element, rewriter: Rewriter) -> None:
    """Resets a number format whose own text holds an entity."""
    formats = list(styles.iter("{*}numFmt"))
    codes = (_FORMAT_TEXT.findall(each.get("formatCode")) for each in formats)
    texts = [Passage("".join(chain(*parts)), is_prose=False) for parts in codes]
    for element, found in zip(formats, rewriter.replacements(texts), strict=True):
        if found:
            element.set("formatCode", "General")
