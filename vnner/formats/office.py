"""Word files as lines of text, and Excel sheets as CSV."""

import csv
import io
import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile

_TEXT_PARTS = re.compile(r"word/(document|footnotes|endnotes|header\d*|footer\d*)\.xml")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def paragraphs(archive: ZipFile) -> Iterator[bytes]:
    """A line for each paragraph, those in tables too: the body, then notes and margins."""
    for part in sorted(filter(_TEXT_PARTS.fullmatch, archive.namelist())):
        text = "".join(_text(ElementTree.fromstring(archive.read(part))))
        if text.strip():
            yield text.encode()


def _text(element: ElementTree.Element) -> Iterator[str]:
    for child in element:
        name = child.tag.rpartition("}")[2]
        if name == "t":
            yield child.text or ""
        # These hold tab stops, a second copy of a text box, and text that has been taken out.
        elif name not in ("pPr", "Fallback", "del", "moveFrom"):
            yield "\n" if name == "txbxContent" else _CHARACTERS.get(name, "")
            yield from _text(child)
            yield "\n" * (name == "p")


def sheets(file: IO[bytes]) -> dict[str, Iterator[bytes]]:
    return {title: map(_as_csv, rows) for title, rows in sheet_values(file).items()}


def sheet_values(file: IO[bytes]) -> dict[str, Iterator[list[Any]]]:
    """The rows of each sheet. A formula gives the value that it last had."""
    import openpyxl

    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    return {sheet.title: _rows(sheet) for sheet in book.worksheets}


def _rows(sheet: Any) -> Iterator[list[Any]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the sheet short.
    for row in sheet.iter_rows(values_only=True):
        yield [unescape(cell) if isinstance(cell, str) else cell for cell in row]


def _as_csv(row: list[Any]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(row)
    return line.getvalue().encode(errors="replace")
