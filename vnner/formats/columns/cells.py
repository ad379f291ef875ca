"""Cutting one line into cells, and telling rows from comments and other marks."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from vnner.formats.tags import PLACEHOLDERS, is_tag
from vnner.text.normal import unaccented

METADATA = re.compile(r"# ?[\w.:-]+( \w+)? ?= ?\S|# ?new(doc|par)\b")
_MARKUP = re.compile(r"</?[A-Za-z]\w*( [^<>]*)?>")
_IDENTIFIER = re.compile(r"\w*id ?[:=] ?\S+$", re.IGNORECASE)
_SYLLABLE = re.compile(r"(ngh|[bcdghklmnpqrstvx]{0,2})[aeiouy]{1,3}(ng|nh|ch|[cmnpt])?")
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
            cells = next(
                csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
            )
    cells = [cell.strip(" \t") for cell in cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


@lru_cache(1 << 12)
def is_syllable(cell: str) -> bool:
    """Whether this reads as running text, and not as a value such as a POS tag."""
    if cell.isascii():
        return not cell.isupper() and bool(_SYLLABLE.fullmatch(cell.lower()))
    return not is_tag(cell) and unaccented(cell)[:1].isalpha()


def is_document_mark(line: str) -> bool:
    return line.lstrip('\ufeff" ').startswith("-DOCSTART-")


def is_aside(line: str, cells: Sequence[str], width: int) -> bool:
    """Whether this is a mark, markup, an id or a comment. `#SaPa B-LOC` and `<s> O` are tokens."""
    line = line.strip("\ufeff \t")
    if not line.startswith(("#", "<")):
        return is_document_mark(line) or (len(cells) < width and bool(_IDENTIFIER.match(line)))
    is_row = len(cells) <= width and any(map(is_tag, cells[1:]))
    if line.startswith("<"):
        return not is_row and bool(_MARKUP.match(line))
    if METADATA.match(line):
        return not (is_row and "=" in cells[0][:-1])
    if len(cells) == 1:
        return line.startswith("# ") or (width > 1 and not line.strip("#"))
    is_value = not cells[-1].islower() or cells[-1] in PLACEHOLDERS or "\t" in line
    return not (is_row or (len(cells) == width and is_value))


def fitted(line: str, cells: list[str], width: int, separator: str, token: int) -> list[str]:
    """A row with too many cells, less its empty ones or with its token put together again."""
    if separator in " \t" and len(cells) > width:
        cells = [cell for cell in cells if cell]
        separator = "\t" if "\t" in line.strip() and width > 1 else " "
    stop = token + len(cells) - width + 1
    surplus = cells[token + 1 : stop]
    if separator == " ":  # `Hà Nội B-LOC`, but not `có V O`
        joins = width == 1 or not any(
            is_tag(c) or re.fullmatch("[A-Z]{1,4}|-X-", c) for c in surplus
        )
    else:  # `1,000,O` and `,,O`, in a file that does not quote
        joins = separator != "\t" and all(not cell or cell.isdigit() for cell in surplus)
    if surplus and joins:
        return [*cells[:token], separator.join(cells[token:stop]), *cells[stop:]]
    return cells
