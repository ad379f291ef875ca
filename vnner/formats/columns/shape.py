"""The shape of a column file: its separator, title, heading and number of columns."""

import re
from collections import Counter
from collections.abc import Sequence

from vnner.formats.columns.cells import is_aside, is_tag, is_word, split
from vnner.formats.headings import heading_key

TOKEN_HEADING = re.compile(r"(word|token|form|tu|tu ?ngu|am ?tiet|syllable|text)s?")
TAG_HEADING = re.compile(r"(ner?|bio|iob2?|entity|gold|predicted)? ?(tag|label|nhan|ner?|)s?")
_MAX_TITLE = 8  # lines

Rows = Sequence[Sequence[str]]


def separator_of(lines: Sequence[str]) -> str:
    rows = [row for line in lines if (row := line.strip()) and not row.startswith(("# ", "<"))]
    if sum("\t" in row for row in rows) * 2 >= len(rows) > 0:
        return "\t"
    for separator in ",;|":
        parted = [split(row, separator, True) for row in rows if separator in row]
        tagged = [row for row in parted if any(map(is_tag, row)) or row[-1] == "0"]
        if len(parted) * 2 > len(rows) and len(tagged) * 3 > len(parted):
            return separator
    return " "


def has_quoted_cells(lines: Sequence[str]) -> bool:
    cells = {cell for line in lines if '"' in line for cell in line.split("\t")}
    return bool(cells & {'""""', '","', '"O"'}) and '"' not in cells


def preamble_of(lines: Sequence[str], table: Rows) -> tuple[int, int]:
    """The number of lines that are title or heading, and the heading's own line."""
    title = 0
    for number, cells in enumerate(table[: _MAX_TITLE + 1], 1):
        line, words = lines[number - 1], " ".join(cells).split()
        names = [name for cell in cells if (name := heading_key(cell))]
        if len(words) > 1 and any(map(is_tag, words)):
            return title, 0
        if any(map(TOKEN_HEADING.fullmatch, names)) and any(map(TAG_HEADING.fullmatch, names)):
            return number, number
        stands_apart = number < len(lines) and not any(table[number])
        below = next((row for row in table[number:] if any(map(is_tag, row[1:]))), cells)
        too_long = len(words) > 2 and len(cells) != len(below)
        is_prose = below is not cells and any(map(is_word, words[1:]))
        is_title = too_long + is_prose + stands_apart >= 2
        if line.startswith("sep=") or is_title:
            title = title if is_aside(line, list(cells), 2) else number
        elif words and not line.startswith(("#", "<")) and not _heading_follows(table, number):
            return 0, 0
    return 0, 0


def _heading_follows(table: Rows, start: int) -> bool:
    names = (map(heading_key, row) for row in table[start : _MAX_TITLE + 1] if len(row) > 1)
    return any(any(map(TOKEN_HEADING.fullmatch, row)) for row in names)


def width_of(rows: Rows, separator: str) -> tuple[int, bool]:
    """The number of columns, and whether some tokens hold the spaces that separate them."""
    widths = Counter(len(row) for row in rows)
    has_tags = any(is_tag(cell) for row in rows if len(row) > 1 for cell in row)
    if has_tags:
        del widths[1]
    if not widths:
        return 1, False
    usual = max(widths, key=lambda width: (widths[width], width))
    if separator == "\t" and widths[usual] < 0.9 * len(rows) and any("" in row[1:] for row in rows):
        return width_of([[cell for cell in row if cell] for row in rows], separator)
    if separator != " ":
        return usual, False
    if not has_tags and (usual == 1 or sum(is_word(row[-1]) for row in rows) * 5 > len(rows)):
        return 1, False
    if usual > 2 and sum(map(_starts_with_two_syllables, rows)) * 2 > len(rows):
        return min(usual - 1, *widths), True
    narrowest = min([usual, *(w for w in widths if w > 1 and widths[w] * 5 >= len(rows))])
    spaced = any(len(row) > narrowest and is_word(row[1]) for row in rows)
    return (narrowest if spaced else usual), spaced


def _starts_with_two_syllables(row: Sequence[str]) -> bool:
    """As `Hà Nội B-LOC` does, and neither a token and its lemma nor a number and its token."""
    first, second, *_ = (cell.casefold() for cell in (*row, ""))
    return len(row) > 2 and first.isalpha() and not second.isascii() and first != second
