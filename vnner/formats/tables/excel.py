"""Reading Excel workbooks, with each cell as the sheet shows it.

This reads the XML itself. openpyxl takes several times as long, applies no number formats, and
cannot open the Strict variant.
"""

import csv
import io
import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from vnner.formats.progress import Progress
from vnner.formats.tables import number_formats
from vnner.formats.tables.table import Row
from vnner.formats.unpacking import check_unpacked_size, readable

Element = Any

_ESCAPES = re.compile("(?:_x[0-9A-Fa-f]{4}_)+")
_NO_VALUE = (
    "a formula in this row has no stored value, so its cell is read as empty. "
    "Open the workbook in a spreadsheet program and save it."
)


class StoredRow(NamedTuple):
    """What is needed to write a row again: its attributes, such as its height, and its cells."""

    attributes: dict[str, str]
    # For each cell: its column from 0, its style, its type in the file, and its stored value.
    cells: list[tuple[int, str, str, str]]


class Workbook:
    """A workbook, whose sheets are streamed from `archive`."""

    def __init__(self, archive: ZipFile, name: str, packed_size: int) -> None:
        self.archive, self.name, self.packed_size = archive, name, packed_size
        self.path = self.related("", "officeDocument")[0]
        self.xml = self.parse(self.path)
        is_1904 = self.xml.xpath("*[@date1904='1' or @date1904='true']")
        self.epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)
        paths = {each.get("Id"): path for each, path in self._relationships(self.path)}
        self.sheets = [
            Sheet(self, each, paths[each.xpath("string(@*[local-name()='id'])")])
            for each in self.xml.iterfind("{*}sheets/{*}sheet")
        ]

    def parse(self, path: str) -> Element:
        return etree.fromstring(self.archive.read(path), etree.XMLParser(resolve_entities=False))

    def related(self, path: str, kind: str) -> list[str]:
        """Returns the paths of the parts of one kind, such as `styles`, that a part refers to."""
        found = self._relationships(path)
        return [target for each, target in found if each.get("Type").endswith(f"/{kind}")]

    def _relationships(self, path: str) -> Iterator[tuple[Element, str]]:
        folder, name = posixpath.split(path)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) in self.archive.namelist():
            for each in self.parse(listing):
                yield (
                    each,
                    posixpath.normpath(posixpath.join(folder, each.get("Target"))).strip("/"),
                )

    @cached_property
    def strings(self) -> list[str]:
        """The shared strings, which cells refer to by number."""
        paths = self.related(self.path, "sharedStrings")
        return [_text(each) for path in paths for each in _stream(self.archive.open(path), "si")]

    @cached_property
    def formatters(self) -> dict[str, Callable[[str], str]]:
        """For each cell style, the function that shows a number in that style."""
        codes, styles = dict(number_formats.BUILT_IN), list[int]()
        for xml in map(self.parse, self.related(self.path, "styles")):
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
    """One sheet. `entry` is its element in the workbook's list, with its name and state."""

    def __init__(self, workbook: Workbook, entry: Element, path: str) -> None:
        self.workbook, self.entry, self.path = workbook, entry, path
        self.title: str = entry.get("name")
        self.progress: Progress | None = None
        self._reported_line = 0  # The first rows are read twice, but progress must not go back.
        # Its XML without the rows. It holds what precedes them once a row has been read.
        self.xml: Element = None

    def rows(self, note: Callable[[str, int], object] | None = None) -> Iterator[Row]:
        """Yields the rows that the file lists, so a gap between them costs nothing."""
        book, line, characters = self.workbook, 0, 0
        with readable(book.name), book.archive.open(self.path) as file:
            size = book.archive.getinfo(self.path).file_size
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
                    self.progress(file.tell() / (size + 1))
                yield Row(line, cells, StoredRow(dict(element.attrib), stored))

    def as_csv(self) -> Iterator[bytes]:
        """Yields the rows as CSV, for a sheet that has a token in each row."""
        previous = 0
        for row in self.rows():
            if row.cells:
                csv.writer(text := io.StringIO()).writerow(row.cells)
                yield b"\n" * (row.line - previous - 1) + text.getvalue().encode()
                previous = row.line


def _stream(file: IO[bytes], tag: str) -> Iterator[Element]:
    """Yields the elements with one tag, and frees each when the next is asked for."""
    for _, element in etree.iterparse(file, tag=f"{{*}}{tag}", resolve_entities=False):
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
