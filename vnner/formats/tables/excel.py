"""Reads Excel workbooks, with each cell as the sheet shows it.

This reads the XML itself. openpyxl takes several times as long, applies no number formats, and
cannot open the Strict variant.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import IO, NamedTuple
from zipfile import ZipFile

from lxml import etree

from vnner.formats.office_package import Element, Package, Relationship, attribute
from vnner.formats.progress import Progress
from vnner.formats.tables import number_formats
from vnner.formats.tables.table import Row
from vnner.formats.unpacking import check_unpacked_size, readable

_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")
_NO_VALUE = (
    "a formula in this row has no stored value, so its cell is read as empty. "
    "Open the workbook in a spreadsheet program and save it."
)


class StoredRow(NamedTuple):
    """Holds what is needed to write a row again: attributes such as its height, and its cells."""

    attributes: dict[str, str]
    # For each cell: its column from 0, its style, its type in the file, and its stored value.
    cells: list[tuple[int, str, str, str]]


class Workbook:
    """Opens a workbook, whose sheets are streamed from its archive."""

    def __init__(self, archive: ZipFile, name: str, packed_size: int) -> None:
        self.archive, self.package = archive, Package(archive)
        self.name, self.packed_size = name, packed_size
        self.part = self.package.related("", "officeDocument")[0]
        self.xml = self.package.tree(self.part)
        is_1904 = self.xml.xpath("*[@date1904='1' or @date1904='true']")
        self.epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        links = {link.id: link for link in self.package.relationships(self.part)}
        entries = self.xml.iterfind("{*}sheets/{*}sheet")
        self.sheets = [Sheet(self, each, links[attribute(each, "id") or ""]) for each in entries]
        # The shared strings, which cells refer to by number, and the XML of those in mixed styles.
        self.strings, self.styled_strings = list[str](), dict[int, str]()
        for part in self.package.related(self.part, "sharedStrings"):
            for string in _stream(self.package.open(part), "si"):
                if runs := string.findall("{*}r"):
                    xml = "".join(etree.tostring(run, encoding="unicode") for run in runs)
                    self.styled_strings[len(self.strings)] = xml
                self.strings.append(_text(string))

    @cached_property
    def formatters(self) -> dict[str, Callable[[str], str]]:
        """Maps each cell style to the function that shows a number in that style."""
        codes, styles = dict(number_formats.BUILT_IN), list[int]()
        for xml in map(self.package.tree, self.package.related(self.part, "styles")):
            custom = xml.iterfind("{*}numFmts/{*}numFmt")
            codes |= {int(each.get("numFmtId")): each.get("formatCode") for each in custom}
            styles += [int(each.get("numFmtId", 0)) for each in xml.iterfind("{*}cellXfs/{*}xf")]
        found = {n: number_formats.formatter(codes.get(n, ""), self.epoch) for n in set(styles)}
        return {str(style): found[number] for style, number in enumerate(styles)}

    def shown(self, style: str, kind: str, stored: str) -> str:
        """Returns the text that a cell shows."""
        if kind == "s":
            return self.strings[int(stored)]
        if kind == "d":  # The Strict variant stores dates in ISO 8601, and times without a day.
            written = f"{self.epoch:%F}T{stored}" if stored[2] == ":" else stored
            moment = datetime.fromisoformat(written).replace(tzinfo=None)
            kind, stored = "n", str((moment - self.epoch) / timedelta(days=1))
        if kind == "n":
            return self.formatters.get(style, number_formats.general)(stored)
        return ("FALSE", "TRUE")[stored in ("1", "true")] if kind == "b" else stored


class Sheet:
    """Reads one sheet. `entry` is its element in the workbook's list, with its name and state."""

    def __init__(self, workbook: Workbook, entry: Element, link: Relationship) -> None:
        self.workbook, self.entry, self.link = workbook, entry, link
        self.part = link.part or ""
        self.size = workbook.archive.getinfo(self.part).file_size
        self.title: str = entry.get("name")
        self.progress: Progress | None = None
        self._reported_line = 0  # The first rows are read twice, but progress must not go back.
        # Its XML without the rows. It holds what precedes them once a row has been read.
        self.xml: Element = None

    def rows(self, note: Callable[[str, int], object] | None = None) -> Iterator[Row]:
        """Yields the rows that the file lists, so a gap between them costs nothing."""
        book, line, characters = self.workbook, 0, 0
        with readable(book.name), book.package.open(self.part) as file:
            for element in _stream(file, "row"):
                if not line:
                    self.xml = element.getroottree().getroot()
                line = int(element.get("r", line + 1))
                stored, cells = list(_stored_cells(element)), list[str]()
                for column, style, kind, value in stored:
                    if value:
                        cells += [""] * (column - len(cells))
                        cells.append(book.shown(style, kind, value))
                    elif kind == "f" and note:
                        note(_NO_VALUE, line)
                # A few shared strings, used again and again, can stand for any amount of text.
                characters += len(cells) + sum(map(len, cells))
                check_unpacked_size(characters, book.packed_size, book.name)
                if self.progress and line > self._reported_line + 100:
                    self._reported_line = line
                    self.progress(file.tell() / (self.size + 1))
                yield Row(line, cells, StoredRow(dict(element.attrib), stored))

    @cached_property
    def hidden_columns(self) -> set[int]:
        """Returns the hidden columns, which are known once a row has been read."""
        hidden = (c for c in self.xml.iterfind("{*}cols/{*}col") if _is_hidden(c.attrib, "width"))
        spans = (range(int(c.get("min")) - 1, min(int(c.get("max")), 2**14)) for c in hidden)
        with readable(self.workbook.name):
            return set().union(*spans)

    def visible_rows(self, note: Callable[[str, int], object]) -> Iterator[Row]:
        """Yields the rows without what is hidden, which is reported."""
        is_hidden = self.entry.get("state", "visible") != "visible"
        for row in self.rows(note):
            shown = [cell for n, cell in enumerate(row.cells) if n not in self.hidden_columns]
            shown = [] if is_hidden or _is_hidden(row.stored.attributes, "ht") else shown
            if sum(map(bool, shown)) < sum(map(bool, row.cells)):
                note("this row has hidden cells, which the output leaves out.", row.line)
            if shown:
                yield Row(row.line, shown)

    def as_csv(self) -> Iterator[bytes]:
        """Yields the rows as CSV, for a sheet that has a token in each row."""
        previous = 0
        for row in self.rows():
            if row.cells:
                csv.writer(text := io.StringIO()).writerow(row.cells)
                yield b"\n" * (row.line - previous - 1) + text.getvalue().encode()
                previous = row.line


def _is_hidden(attributes: Mapping[str, str], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or not float(attributes.get(size, 1))


def _stream(file: IO[bytes], tag: str) -> Iterator[Element]:
    """Yields the elements with one tag, and frees each when the next is asked for."""
    options = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
    for _, element in etree.iterparse(file, tag=f"{{*}}{tag}", **options):
        yield element
        element.clear(keep_tail=True)
        if element.getprevious() is not None:
            del element.getparent()[0]


def _stored_cells(row: Element) -> Iterator[tuple[int, str, str, str]]:
    """Yields the cells of a row. A formula gives its last value, or the type `f` if it has none."""
    column = -1
    for cell in row.iterchildren("{*}c"):
        reference, kind, value = cell.get("r"), cell.get("t", "n"), ""
        column = column_number(reference.rstrip("0123456789")) if reference else column + 1
        for child in cell:
            if (tag := child.tag).endswith("}v"):
                value = child.text or ""
            elif tag.endswith("}is"):
                value = _text(child)
        if kind == "str":
            value = _unescaped(value)
        elif not value and len(cell) and cell[0].tag.endswith("}f"):
            kind = "f"
        yield column, cell.get("s", "0"), kind, value


@cache
def column_number(letters: str) -> int:
    """Returns 0 for `A` and 26 for `AA`."""
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError("a cell has no valid address")
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


@cache
def column_letters(number: int) -> str:
    return (column_letters(number // 26 - 1) if number > 25 else "") + chr(65 + number % 26)


def _text(string: Element) -> str:
    """Returns the text of a string, which may be in runs. Phonetic guides are not part of it."""
    if len(string) == 1 and string[0].tag.endswith("}t"):
        return _unescaped(string[0].text or "")
    parts = [*string.iterfind("{*}t"), *string.iterfind("{*}r/{*}t")]
    return _unescaped("".join(part.text or "" for part in parts))


def _unescaped(text: str) -> str:
    """Decodes escapes such as `_x000D_`, each of which is one UTF-16 unit."""

    def decoded(escapes: re.Match[str]) -> str:
        return bytes.fromhex(re.sub("[_x]", "", escapes[0])).decode("utf-16-be", "replace")

    return _ESCAPES.sub(decoded, text) if "_x" in text else text
