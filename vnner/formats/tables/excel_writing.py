"""Writes a workbook anew from the values of its cells, so that it looks as it did.

Only the parts and elements that are listed here are kept. So formulas, comments, links, pictures,
charts, pivot tables and properties cannot leak.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from html import escape
from itertools import chain

from lxml import etree

from vnner.formats.office_package import CONTENT_TYPES, Element, attribute, local_name, remove
from vnner.formats.tables.excel import Sheet, Workbook, column_letters
from vnner.formats.tables.table import Row
from vnner.formats.unpacking import readable

_ROW_ATTRIBUTES = ("s", "customFormat", "ht", "customHeight", "hidden", "outlineLevel", "collapsed")
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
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
_REMOVED_PARTS = {
    "comments": "comments",
    "drawing": "pictures or charts",
    "hyperlink": "links",
    "pivotTable": "a pivot table",
}


def write_workbook(
    book: Workbook,
    rows: Iterable[tuple[Sheet, Row, Mapping[int, str]]],
    note: Callable[[str], object],
) -> None:
    """Replaces the sheets by `rows`, each of which comes with the new text of some columns."""
    written = {sheet: bytearray() for sheet in book.sheets}
    changed_lines = {sheet: set[int]() for sheet in book.sheets}
    for sheet, row, changes in rows:
        written[sheet] += _row_xml(row, changes, book).encode()
        if changes:
            changed_lines[sheet].add(row.line)
    package = book.package
    with readable(book.name):
        kept = {book.part, *package.related(book.part, "styles", "theme")}
        for part in kept:
            _prune(package.tree(part))
        for sheet in book.sheets:
            xml = _pruned_sheet(sheet)
            kept.update([sheet.part, *_kept_tables(sheet, xml, changed_lines[sheet])])
            package.replace(sheet.part, _with_rows(xml, written.pop(sheet)))
        lost = {link.type for link in chain(*package.keep_only(kept).values())}
    for kind in _REMOVED_PARTS.keys() & lost:
        note(f"this has {_REMOVED_PARTS[kind]}, which the output leaves out.")


def _row_xml(row: Row, changes: Mapping[int, str], book: Workbook) -> str:
    """Returns a row with new text in some cells. A formula is replaced by its value."""
    attributes, line = row.stored.attributes, row.line
    own = (f' {key}="{escape(attributes[key])}"' for key in _ROW_ATTRIBUTES if key in attributes)
    parts = [f'<row r="{line}"', *own, ">"]
    for column, style, kind, value in row.stored.cells:
        start = f'<c r="{column_letters(column)}{line}" s="{style if style.isdecimal() else 0}"'
        if not value:
            parts.append(f"{start}/>")
        elif column not in changes and kind in ("n", "d", "b", "e"):
            parts.append(f'{start} t="{kind}"><v>{escape(value)}</v></c>')
        else:
            runs = kind == "s" and column not in changes and book.styled_strings.get(int(value))
            content = runs or _text_xml(changes.get(column, row.cells[column]))
            parts.append(f'{start} t="inlineStr"><is>{content}</is></c>')
    return "".join(parts) + "</row>"


def _text_xml(text: str) -> str:
    """Writes the characters that XML cannot hold as Excel does, such as `_x000D_`."""
    if "_x" in text or not text.isprintable():
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return f'<t xml:space="preserve">{escape(text, quote=False)}</t>'


def set_cells(element: Element, row: Row, changes: Mapping[int, str]) -> None:
    """Puts new text into the cells of a row's element. Formulas stay."""
    for cell, (column, *_) in zip(element.iterfind("{*}c"), row.stored.cells, strict=True):
        if column in changes and cell.find("{*}f") is None:
            text = _text_xml(changes[column])
            cell[:] = [etree.fromstring(f'<is xmlns="{etree.QName(cell).namespace}">{text}</is>')]
            cell.set("t", "inlineStr")


def _with_rows(sheet_xml: Element, rows: bytearray) -> bytes:
    """Returns a sheet's XML with these rows in place of its own."""
    data = sheet_xml.find("{*}sheetData")
    data.clear()
    whole = etree.tostring(sheet_xml, encoding="UTF-8", standalone=True)
    before, after = re.split(rb"<(?:\w+:)?sheetData/>", whole)
    start = f'<sheetData xmlns="{etree.QName(data).namespace}">'
    return b"".join([before, start.encode(), rows, b"</sheetData>", after])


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
        xml = _empty_worksheet(sheet)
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
    """Yields the parts that define Excel tables. One with a masked or no heading is removed."""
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


def _empty_worksheet(sheet: Sheet) -> Element:
    """Turns a sheet that is a chart or a macro into an empty one, and returns its XML."""
    link = sheet.link.element
    link.set("Type", link.get("Type").removesuffix(sheet.link.type) + "worksheet")
    declare_part(sheet.workbook, sheet.part, "worksheet")
    namespace = etree.QName(sheet.workbook.xml).namespace
    return etree.fromstring(f'<worksheet xmlns="{namespace}"><sheetData/></worksheet>')


def declare_part(book: Workbook, part: str, kind: str) -> None:
    """Sets a part's content type. With `sheet.main`, an .xlsm workbook opens as .xlsx."""
    for entry in book.package.tree(CONTENT_TYPES).iterfind("{*}Override"):
        if entry.get("PartName").lower() == f"/{part}".lower():
            entry.set("ContentType", _CONTENT_TYPE.format(kind))
