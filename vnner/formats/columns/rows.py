"""Says whether a file of no declared format holds a token and a tag on each line."""

import re
from typing import NamedTuple

from vnner.formats.columns.cells import split
from vnner.formats.source import Source
from vnner.formats.tags import is_tag, split_tag

MAX_SYLLABLES = 4
# Blank lines, comments, markup and ids are neither rows nor text.
MARK = re.compile(r'\s*("?-DOCSTART-|#|<|\w*id ?[:=] ?\S+$|[\s,;|]*$)', re.IGNORECASE)
_FILLERS = frozenset("O_-*X")
_CAPITALS = re.compile(r"[A-Z_]{3,}")
_CODE = re.compile(r"[-A-Z\d_*.,:$]+[a-z]?")
# A file without this has no rows, which spares nearly all prose a closer look.
_END_OF_ROW = re.compile(r'(?m)[ \t,;|]"?([-O0_*X]|[BIS]-.+|\w+-[BI])"?[ ,;]*($|\t)|^O\t')


class TaggedLine(NamedTuple):
    """Holds the tag that a line has, if the line is read as a row of CoNLL columns."""

    # This is empty if the line has no tag.
    tag: str
    # Whether the rest is one token, and numbers or codes such as Np. `Nhóm máu O` is not that.
    is_clean: bool = False

    @property
    def has_clear_type(self) -> bool:
        """Says whether the type is in capitals, as in `B-LOC`. `E-mail` also occurs in prose."""
        return bool((parts := split_tag(self.tag)) and _CAPITALS.fullmatch(parts[1]))


def rows_of(source: Source) -> dict[int, TaggedLine]:
    """Returns each line of the sample that is not a mark, by its number."""
    has_numbers = bool(source.options.labels)
    if not has_numbers and not _END_OF_ROW.search(source.sample):
        return {}
    lines = enumerate(source.sample.split("\n"), source.first_line)
    rows = ((number, line, as_row(line, has_numbers)) for number, line in lines)
    # A token may start as a comment does, as in `#SaPa B-LOC`.
    return {n: row for n, line, row in rows if not MARK.match(line) or row.has_clear_type}


def as_row(line: str, has_numbers: bool = False) -> TaggedLine:
    for separator in "\t,;|":
        if separator in line and (separator == "\t" or f"{separator} " not in line):
            cells = split(line, separator, quoted=True)
            if len(cells) > 1 and (tag := _tag_among(cells, has_numbers)):
                return TaggedLine(tag, all(cell.count(" ") < MAX_SYLLABLES for cell in cells[:2]))
    words = line.split()
    columns = words[2:] if len(words) > 2 and words[0][0].isdigit() else words[1:]
    if columns and (tag := _tag_among(columns, has_numbers)):
        return TaggedLine(tag, all(is_tag(cell) or _CODE.fullmatch(cell) for cell in columns))
    return TaggedLine("")


def _tag_among(cells: list[str], has_numbers: bool) -> str:
    last = cells[-1]
    if has_numbers and last.isdecimal():
        return "B-NUMBER"
    may_be_tag = last in _FILLERS or last == "0" or _CAPITALS.fullmatch(last)
    return next(filter(is_tag, reversed(cells)), last if may_be_tag else "")


def are_tokens(rows: dict[int, TaggedLine]) -> bool:
    """Says whether most lines are rows, with tags that leave no doubt."""
    tags = [row.tag for row in rows.values() if row.tag]
    clean = [row for row in rows.values() if row.is_clean]
    if 2 * len(tags) <= len(rows) or 2 * len(clean) < len(tags):
        return False
    seen = {row.tag for row in clean}
    if any(row.has_clear_type for row in clean) or (
        any(map(split_tag, seen)) and seen & {"O", "0"}
    ):
        return True
    # Without any entity, every line must be a row.
    is_uniform = "O" in seen or (len(set(tags)) == 1 and seen <= _FILLERS)
    return is_uniform and len(clean) > 1 and len(tags) == len(rows)
