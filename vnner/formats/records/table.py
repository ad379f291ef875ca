"""CSV, TSV and sheets with a text or a sentence in each row."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from vnner.errors import listed, quoted
from vnner.formats.headings import TEXT_KEYS, TOKEN_KEYS, column_index, is_number, matching
from vnner.formats.layers import Entry
from vnner.formats.records.dialects import entries
from vnner.formats.records.fields import Fields
from vnner.formats.source import MAX_RECORD, Source

MAX_TITLE = 20  # lines


@dataclass(frozen=True)
class TableShape:
    """What a table's start shows of its separator and its heading."""

    separator: str
    # The heading's line, or 0 if there is none, and its names made distinct.
    heading: int
    names: tuple[str, ...]
    # Whether a space follows each separator.
    padded: bool

    @property
    def has_tokens(self) -> bool:
        return bool(matching(self.names, TOKEN_KEYS))

    def __str__(self) -> str:
        return f"a table of {len(self.names)} columns"


def _cells(line: str, source: Source) -> tuple[str, list[str]]:
    """The separator that cuts a line into the most cells, and those."""
    marks = "\t,;|" if source.extension == ".tsv" else ",\t;|"
    read = partial(csv.reader, [line[:99_999]], skipinitialspace=True)
    cut = {mark: next(read(delimiter=mark), []) for mark in marks}
    separator = max(cut, key=lambda mark: len(cut[mark]))
    return separator, [cell.strip() for cell in cut[separator]]


def find_heading(source: Source) -> TableShape | None:
    """The first line that names the text's column, if what stands above it can only be a title."""
    given = source.options.text_field or source.options.token_column
    wanted = (str(given),) if given and not is_number(given) else (*TEXT_KEYS, *TOKEN_KEYS)
    alone, widest, above = None, 0, 0
    for number, line in enumerate(source.sample.split("\n", MAX_TITLE)[:MAX_TITLE], 1):
        separator, cells = _cells(line, source)
        filled = sum(map(bool, cells))
        # A title has one cell, or fewer than the heading and an empty row below. Data has numbers.
        signs = (filled > widest, not above)
        apart = any(signs) if given or widest < 2 else all(signs)
        below_title = apart and not any(map(str.isdecimal, cells))
        if matching(tuple(cells), wanted) and (below_title or not widest):
            shape = TableShape(separator, number, _distinct(cells), f"{separator} " in line)
            if filled > 1:
                return shape
            alone = alone or (shape if widest < 2 else None)
        widest, above = max(widest, filled), filled
    return alone


def _distinct(cells: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for number, name in enumerate(cells, 1):
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return tuple(names)


def inspect(source: Source) -> TableShape:
    if shape := find_heading(source):
        return shape
    given = source.options.text_field or source.options.token_column
    separator, cells = _cells(source.sample.strip("\n").partition("\n")[0], source)
    if is_number(given):
        rows = csv.reader(io.StringIO(source.sample), delimiter=separator)
        return TableShape(separator, 0, _distinct([""] * len(next(filter(any, rows), []))), False)
    raise source.error(
        f"no column is headed {quoted(given or 'text')}; the first row has "
        f"{listed(cells)}. Name the text's column with --text-field, by its "
        "number if the table has no heading, or give `--from text`."
    )


def read(source: Source, shape: TableShape) -> Iterator[Entry]:
    given, names = source.options, shape.names
    text, tokens, *layers = (
        None if name is None else names[column_index(name, names, source)]
        for name in (given.text_field, given.token_column, *given.tag_columns)
    )
    tags = ",".join(filter(None, layers)) or None
    source.options = replace(given, text_field=text, token_column=tokens, tag_column=tags)
    return entries(_records(source, shape), source)


def _records(source: Source, shape: TableShape) -> Iterator[tuple[int, Fields]]:
    for number, cells in filled_rows(source, shape):
        yield number, dict(zip(shape.names, cells, strict=False))


def filled_rows(source: Source, shape: TableShape) -> Iterator[tuple[int, list[str]]]:
    """Each row's line, and its cells with at least one empty one after the last column."""
    width, is_sheet = len(shape.names), source.extension == ".xlsx"
    for row, (line, cells, _) in enumerate(_rows(source, shape), shape.heading + 1):
        number = row if is_sheet else line
        if width == 1 and not is_sheet:
            cells = [shape.separator.join(cells)]
        if "".join(cells[width:]).strip():
            source.fault(
                f"this row has {len(cells)} cells, and the first has {width}. Give each column a "
                f"heading, and put quotation marks around a cell that holds {shape.separator!r}.",
                number,
            )
        elif "".join(cells).strip() not in ("", "```"):
            yield number, cells + [""] * width


def every_row(source: Source) -> tuple[str, Iterator[tuple[list[str], str]]]:
    """The separator of a table that need have no heading, and each row as cells and as written.

    Titles and blank rows are given too. The separator is that which cuts the most rows alike.
    """
    marks = "," if source.extension == ".xlsx" else "\t;,|"
    alike = {mark: _rows_cut_alike(source.sample, mark) for mark in marks}
    separator = max(alike, key=alike.__getitem__)
    names = ("",) * alike[separator][1]
    shape = TableShape(separator, 0, names, f'{separator} "' in source.sample)
    return separator, ((cells, written) for _, cells, written in _rows(source, shape))


def _rows_cut_alike(sample: str, separator: str) -> tuple[int, int]:
    """The most rows that have one number of cells, more than one, and that number."""
    rows = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _rows(source: Source, shape: TableShape) -> Iterator[tuple[int, list[str], str]]:
    """Each row's first line, its cells, and its text."""
    csv.field_size_limit(MAX_RECORD)
    lines = (
        line
        for first, block in source.blocks(untouched=True)
        for line in source.paced(list(enumerate(io.StringIO(block, newline=""), first)))
    )
    for number, line in islice(lines, shape.heading):
        if number < shape.heading and re.search(r"\w", line):
            source.note("this line is taken for a title, and is left out.", number)
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    separator, tabs = shape.separator, len(shape.names) - 1

    def feed() -> Iterable[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            rows = csv.reader(
                feed(), delimiter=separator, strict=True, skipinitialspace=shape.padded
            )
            for cells in rows:
                if tabs and taken[1:] and all(text.count("\t") == tabs for _, text in taken):
                    raise csv.Error  # These are whole rows, so the quotation marks were only text.
                yield taken[0][0], cells, "".join([text for _, text in taken])
                taken.clear()
            return
        except csv.Error as error:
            (number, line), *rest = taken
            if "field limit" in str(error):
                source.limit(MAX_RECORD + 1, number)
            if separator == "\t" or not tabs:
                # Such files often do not quote at all, and a text may start with a quotation mark.
                yield number, line.rstrip("\r\n").split(separator), line
            else:
                source.fault('a quotation mark is out of place. Inside a cell, write "".', number)
            again.extendleft(reversed(rest))
            taken.clear()
