"""Reads the table of a source, finds the separator of CSV, and writes its rows back."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from itertools import chain

from vnner.formats.source import MAX_RECORD, Source
from vnner.formats.tables.table import Row, Table

# Of two that fit equally well, the earlier is less likely to be part of the text.
_SEPARATORS = "\t;,|"
_DECLARED_SEPARATOR = re.compile(rf'"?sep=([{_SEPARATORS}])')
_QUOTED_CELL = re.compile(rf'(?<![^{_SEPARATORS}\n ])"(?:[^"]|"")*+"(?![^{_SEPARATORS}\n ])')
_SPACES = re.compile(" *")
MISQUOTED = 'a quotation mark is out of place. Inside a cell, write "".'


def find_separator(sample: str, extension: str = "") -> str:
    """Returns the separator that cuts the most lines, and the most into as many cells."""
    if declared := _DECLARED_SEPARATOR.match(sample):
        return declared[1]
    if extension == ".tsv" and "\t" in sample:
        return "\t"
    lines = _QUOTED_CELL.sub('"', sample).split("\n")

    def fit(separator: str) -> int:
        counts = Counter(line.count(separator) for line in lines if separator in line)
        return counts.total() + max(counts.values(), default=0)

    best = max(_SEPARATORS, key=fit)
    return best if fit(best) else ","


def read_table(source: Source) -> Table:
    """Returns the table of a source, which is a workbook's sheet or else delimited text."""
    if source.sheet:
        return Table(source.sheet.rows(source.note))
    separator = find_separator(source.sample, source.extension)
    return Table(_rows(source, separator), separator, lambda: source.drained)


def preview_table(source: Source) -> Table:
    """Returns the start of the same table, and leaves the source unread."""
    if source.sheet:
        return Table(source.sheet.rows())
    return read_table(source.with_text(source.sample))


def body_rows(table: Table, heading: Row, source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yields the line and cells of each filled row below the heading, at least as wide as that."""
    width, separator = len(heading.cells), table.separator
    for line, cells, stored, is_misquoted in table:
        if separator and width == 1 and len(cells) > 1:
            cells = [stored.rstrip("\r\n")]  # A file of one column need not quote its commas.
        content = "".join(cells).strip()
        if line <= heading.line or content in ("", "```"):
            if line < heading.line and re.search(r"\w", content):
                source.note("this line is read as a title, and is left out.", line)
            continue
        if is_misquoted and width > 1:
            source.fault(MISQUOTED, line)
        elif len(cells) == width:
            yield line, cells
        elif separator and "".join(cells[width:]).strip():
            source.fault(
                f"this row has {len(cells)} cells, and the first has {width}. Give each column a "
                f"heading, and put quotation marks around a cell that holds {separator!r}.",
                line,
            )
        else:
            yield line, (cells[:width] if separator else cells) + [""] * (width - len(cells))


def _rows(source: Source, separator: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_RECORD)
    blocks = (io.StringIO(block, newline="") for _, block in source.blocks(untouched=True))
    lines = chain.from_iterable(source.paced(block.readlines()) for block in blocks)
    number, is_padded = source.first_line, _is_padded(source.sample, separator)
    taken, put_back = list[str](), deque[str]()  # `taken` has the lines of the current row.

    def feed() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=is_padded)
        try:
            for cells in reader:
                if separator == "\t" and len(taken) > 1 and _are_whole_rows(taken):
                    break
                yield Row(number, cells, "".join(taken))
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                source.limit(MAX_RECORD + 1, number)
        # TSV files often do not quote at all, and then a cell may start with a quotation mark.
        yield Row(number, taken[0].rstrip("\r\n").split(separator), taken[0], separator != "\t")
        number += 1
        put_back.extendleft(reversed(taken[1:]))
        taken.clear()


def _is_padded(sample: str, separator: str) -> bool:
    """Tells whether the file puts a space after its separators."""
    bare = _QUOTED_CELL.sub('"', _DECLARED_SEPARATOR.sub("", sample))
    parts = (bare, bare.partition("\n")[0])  # The heading may be the only line without quotes.
    is_usual = any(2 * part.count(f"{separator} ") > part.count(separator) for part in parts)
    return is_usual or f'{separator} "' in bare


def _are_whole_rows(lines: list[str]) -> bool:
    """Tells whether lines that a pair of quotation marks joins all have as many tabs."""
    return "\t" in lines[0] and len({line.count("\t") for line in lines}) == 1


def rewritten(row: Row, changes: Mapping[int, str], separator: str) -> str:
    """Returns a row's text with new cells in some columns. All else stays as it was typed."""
    text, parts, done, position = row.stored, list[str](), 0, 0
    for column, cell in enumerate(row.cells[: max(changes, default=-1) + 1]):
        start = next(_SPACES.finditer(text, position)).end()
        is_quoted = text.startswith(_quoted(cell), start)
        start = start if is_quoted else text.index(cell, position)
        end = start + len(_quoted(cell) if is_quoted else cell)
        if (new := changes.get(column)) is not None:
            adds_syntax = any(new.count(mark) > cell.count(mark) for mark in f'{separator}"\r\n')
            parts += text[done:start], _quoted(new) if is_quoted or adds_syntax else new
            done = end
        position = text.find(separator, end) + 1
    return "".join(parts) + text[done:]


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
