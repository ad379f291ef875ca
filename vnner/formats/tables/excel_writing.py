"""Writes the rows of a sheet back, from the values and styles of their cells."""

import re
from collections.abc import Iterable, Mapping
from html import escape

from lxml import etree

from vnner.formats.office_package import CONTENT_TYPES, Element
from vnner.formats.tables.excel import Sheet, Workbook, column_letters
from vnner.formats.tables.table import Row

_ROW_ATTRIBUTES = ("s", "customFormat", "ht", "customHeight", "hidden", "outlineLevel", "collapsed")
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"


def escaped(text: str) -> str:
    """Writes the characters that XML cannot hold as Excel does, such as `_x000D_`."""
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def row_xml(row: Row, changes: Mapping[int, str], book: Workbook) -> str:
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
            text = changes[column] if column in changes else row.cells[column]
            text = escape(text if text.isprintable() and "_x" not in text else escaped(text), False)
            runs = kind == "s" and column not in changes and book.styled_strings.get(int(value))
            content = runs or f'<t xml:space="preserve">{text}</t>'
            parts.append(f'{start} t="inlineStr"><is>{content}</is></c>')
    return "".join(parts) + "</row>"


def set_cells(element: Element, row: Row, changes: Mapping[int, str]) -> None:
    """Puts new text into the cells of a row's element. Formulas stay."""
    for cell, (column, *_) in zip(element.iterfind("{*}c"), row.stored.cells, strict=True):
        if column in changes and cell.find("{*}f") is None:
            text = f'<t xml:space="preserve">{escape(escaped(changes[column]))}</t>'
            cell[:] = [etree.fromstring(f'<is xmlns="{etree.QName(cell).namespace}">{text}</is>')]
            cell.set("t", "inlineStr")


def with_rows(sheet_xml: Element, rows: Iterable[str]) -> bytes:
    """Returns a sheet's XML with these rows in place of its own."""
    data = sheet_xml.find("{*}sheetData")
    data.clear()
    whole = etree.tostring(sheet_xml, encoding="UTF-8", standalone=True)
    before, after = re.split(rb"<(?:\w+:)?sheetData/>", whole)
    start = f'<sheetData xmlns="{etree.QName(data).namespace}">'
    return b"".join([before, start.encode(), "".join(rows).encode(), b"</sheetData>", after])


def empty_worksheet(sheet: Sheet) -> Element:
    """Turns a sheet that is a chart or a macro into an empty one, and returns its XML."""
    link = sheet.link.element
    link.set("Type", link.get("Type").removesuffix(sheet.link.type) + "worksheet")
    declare_part(sheet.workbook, sheet.part, "worksheet")
    namespace = etree.QName(sheet.workbook.xml).namespace
    return etree.fromstring(f'<worksheet xmlns="{namespace}"><sheetData/></worksheet>')


def declare_part(book: Workbook, part: str, kind: str) -> None:
    for entry in book.package.tree(CONTENT_TYPES).iterfind("{*}Override"):
        if entry.get("PartName").lower() == f"/{part}".lower():
            entry.set("ContentType", _CONTENT_TYPE.format(kind))
