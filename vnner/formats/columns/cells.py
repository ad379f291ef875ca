"""Cuts a line of columns into cells, and tells rows of tokens from comments and other marks."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

from vnner.formats.tags import PLACEHOLDERS, is_tag

_METADATA = re.compile(r"# ?[\w.:-]+( \w+)? ?= ?\S|# ?new(doc|par)\b")
_MARKUP = re.compile(r"</?[A-Za-z]\w*( [^<>]*)?>")
_IDENTIFIER = re.compile(r"\w*id ?[:=] ?\S+$", re.IGNORECASE)
_SPACES = re.compile("[ \t]+")
# A value such as a POS tag, which is not part of a token.
CODE = re.compile(r"[A-Z]{1,4}|N[pcuyb]|-X-")


def split(line: str, separator: str, quoted: bool = False) -> list[str]:
    """Returns the cells up to the last filled one. A file may mix tabs and spaces."""
    if separator in " \t":
        if "\t" not in (line.rstrip() if separator == "\t" else line.strip()):
            return _SPACES.split(line.strip(" \t"))
        separator = "\t"
    cells = line.split(separator)
    if quoted and '"' in line:
        # This fails where a quotation mark is a token, in a file that does not quote.
        with suppress(csv.Error):
            [cells] = csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
    cells = [cell.strip(" \t") for cell in cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def is_document_mark(line: str) -> bool:
    return line.lstrip('\ufeff" ').startswith("-DOCSTART-")


def is_mark(line: str, cells: Sequence[str], width: int) -> bool:
    """Says whether this is a comment, markup or an id. `#SaPa B-LOC` and `<s> O` are tokens."""
    line = line.strip("\ufeff \t")
    if not line.startswith(("#", "<")):
        return is_document_mark(line) or (len(cells) < width and bool(_IDENTIFIER.match(line)))
    is_row = len(cells) <= width and any(map(is_tag, cells[1:]))
    if line.startswith("<"):
        return not is_row and bool(_MARKUP.match(line))
    if _METADATA.match(line):
        return not (is_row and "=" in cells[0][:-1])
    if len(cells) == 1:
        return line.startswith("# ") or (width > 1 and not line.strip("#"))
    ends_in_value = not cells[-1].islower() or cells[-1] in PLACEHOLDERS or "\t" in line
    return not (is_row or (len(cells) == width and ends_in_value))


def fitted(line: str, cells: list[str], width: int, separator: str, token: int) -> list[str]:
    """Shortens a row with too many cells, if they are empty or are parts of its token."""
    if separator in " \t" and len(cells) > width:
        cells = [cell for cell in cells if cell]
        separator = "\t" if "\t" in line.strip() and width > 1 else " "
    stop = token + len(cells) - width + 1
    surplus = cells[token + 1 : stop]
    if separator == " ":  # `Hà Nội B-LOC` has one token, and `có V O` has a column too many.
        is_token = width == 1 or not any(is_tag(cell) or CODE.fullmatch(cell) for cell in surplus)
    else:  # A file that does not quote has rows such as `1,000,O` and `,,O`.
        is_token = separator != "\t" and all(not cell or cell.isdigit() for cell in surplus)
    if surplus and is_token:
        return [*cells[:token], separator.join(cells[token:stop]), *cells[stop:]]
    return cells
