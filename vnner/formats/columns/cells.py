"""Cutting one line into cells, and telling rows from comments and other marks."""

import csv
import re
from contextlib import suppress

from vnner.formats.tags import PLACEHOLDERS, split_tag

DOCUMENT_MARK = "-DOCSTART-"
_MARKUP = re.compile(r"</?[A-Za-z]\w*( [^<>]*)?>|<(\w+)>.*</\2>|<(title|editor)>.*")
METADATA = re.compile(r"# ?[\w.:-]+( \w+)? ?= ?\S|# ?new(doc|par)\b")
_SPACES = re.compile("[ \t]+")


def split(line: str, separator: str, quoted: bool = False) -> list[str]:
    """The cells up to the last that holds something. Tabs and spaces may be mixed in a file."""
    if separator in " \t":
        if "\t" not in (line.rstrip() if separator == "\t" else line.strip()):
            return _SPACES.split(line.strip(" \t"))
        separator = "\t"
    cells = line.split(separator)
    if quoted and '"' in line:
        # It fails where a quotation mark is a token, in a file that does not quote.
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, strict=True))
    cells = [cell.strip(" \t") for cell in cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def is_tag(cell: str) -> bool:
    """Whether this is plainly a tag. B-52 and LOC may or may not be."""
    parts = split_tag(cell)
    return parts[1][0].isalpha() if parts else cell == "O"


def is_word(cell: str) -> bool:
    """Whether this is plainly running text, and no value such as a POS tag."""
    return not is_tag(cell) and (not cell.isascii() or (cell.isalpha() and cell.islower()))


def is_document_mark(line: str) -> bool:
    return line.lstrip('\ufeff" ').startswith(DOCUMENT_MARK)


def is_aside(line: str, cells: list[str], width: int) -> bool:
    """Whether this is a comment or a line of markup. `#SaPa B-LOC` and `#a=b O` are tokens."""
    line = line.strip("\ufeff \t")
    if line.startswith("<"):
        return bool(_MARKUP.fullmatch(line))
    if not line.startswith("#"):
        return False
    if METADATA.match(line):
        is_row = len(cells) == width and "=" in cells[0][:-1] and any(map(is_tag, cells[1:]))
        return not is_row
    if len(cells) == 1:
        return line.startswith("# ") or (width > 1 and not line.strip("#"))
    if "\t" in line or (any(is_tag(cell) for cell in cells[1:width]) and len(cells) <= width):
        return False
    last = cells[-1]
    return len(cells) != width or not (last.isupper() or last.isdigit() or last in PLACEHOLDERS)


def fitted(cells: list[str], width: int, separator: str, token: int) -> list[str]:
    """A row with too many cells, less its empty ones or with its token put together again."""
    if len(cells) <= width:
        return cells
    if separator in " \t":
        cells = [cell for cell in cells if cell]
    stop = token + len(cells) - width + 1
    if len(cells) <= width or (
        width > 1 and (separator == "\t" or any(map(is_tag, cells[token + 1 : stop])))
    ):
        return cells
    joiner = " " if separator == "\t" else separator
    return [*cells[:token], joiner.join(cells[token:stop]), *cells[stop:]]
