"""CSV and TSV with a heading and a column of text."""

import csv
import io
import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.findings import quoted
from vnner.formats.headings import heading_key
from vnner.formats.options import Role
from vnner.formats.records.fields import SPAN_KEYS, TEXT_KEYS, Fields, Record
from vnner.formats.records.read import documents
from vnner.formats.source import MAX_RECORD, Source

_MAX_TITLE = 20  # lines


@dataclass(frozen=True)
class Layout:
    separator: str
    # The heading's line, its names made distinct, and the one for the text.
    heading: int
    names: tuple[str, ...]
    text: str
    # Whether a space follows each separator.
    padded: bool

    def __str__(self) -> str:
        return f"text in column {quoted(self.text)}"


def find_heading(source: Source) -> Layout | None:
    """The first line that names the text's column. A title may stand above it."""
    field = source.options.text_field
    wanted = [heading_key(name) for name in ((field,) if field else TEXT_KEYS)]
    lines = source.head.split("\n", _MAX_TITLE)[:_MAX_TITLE]
    alone = None
    for number, line in enumerate(lines, 1):
        for separator in sorted("\t,;|", key=lambda mark: -line.count(mark)):
            separator = (
                separator if separator in line else "\t" if source.name.endswith(".tsv") else ","
            )
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            keys = [heading_key(cell) for cell in cells]
            if name := next((name for name in wanted if name in keys), None):
                names = _distinct(cells)
                index = cells.index(field) if field in cells else keys.index(name)
                layout = Layout(separator, number, names, names[index], f"{separator} " in line)
                if sum(map(bool, keys)) > 1:
                    return layout
                alone = alone or layout
    return alone


def _distinct(cells: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip()
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return tuple(names)


def inspect(source: Source) -> Layout:
    if layout := find_heading(source):
        return layout
    first = source.head.strip().partition("\n")[0]
    raise source.error(
        f"no column is headed {quoted(source.options.text_field or 'text')}; the first line is "
        f"{quoted(first)}. Name the text's column with --text-field, or give `--from text`."
    )


def read(source: Source, layout: Layout) -> Iterator[Document]:
    records = _records(source, layout)
    if source.role is not Role.INPUT:
        return documents(((n, _with_lists(row, layout)) for n, row in records), source)
    wrapped = source.options.paragraphs
    return (
        Document(row[layout.text], (), None, None, wrapped, Place(source.name, n), Record(row))
        for n, row in records
    )


def _with_lists(row: Fields, layout: Layout) -> dict[str, Any]:
    """Label Studio's CSV has the spans as JSON in a cell."""
    for name, cell in row.items():
        if name != layout.text and (
            cell.startswith("[{") or (name in SPAN_KEYS and cell[:1] == "[")
        ):
            with suppress(ValueError, RecursionError):
                row[name] = json.loads(cell)
    return row


def _records(source: Source, layout: Layout) -> Iterator[tuple[int, Fields]]:
    width = len(layout.names)
    for number, cells in _rows(source, layout):
        if width == 1:
            cells = [layout.separator.join(cells)]
        if any(cell.strip() for cell in cells[width:]):
            source.fault(
                f"this row has {len(cells)} cells, and the heading has {width}. "
                f"Put quotation marks around a cell that holds {layout.separator!r}.",
                number,
            )
        elif any(cell.strip() for cell in cells):
            yield number, dict(zip(layout.names, cells + [""] * width, strict=False))


def _rows(source: Source, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_RECORD)
    lines = (
        (number, line)
        for first, block in source.blocks(untouched=True)
        for number, line in source.paced(list(enumerate(io.StringIO(block, newline=""), first)))
        if number > layout.heading
    )
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterable[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=layout.separator, strict=True, skipinitialspace=layout.padded
            ):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            (number, line), *rest = taken
            if "field limit" in str(error):
                source.limit(MAX_RECORD + 1, number)
            if layout.separator == "\t" or len(layout.names) == 1:
                # Such files often do not quote at all, and a text may start with a quotation mark.
                yield number, line.rstrip("\r\n").split(layout.separator)
            else:
                source.fault('a quotation mark is out of place. Inside a cell, write "".', number)
            again.extendleft(reversed(rest))
            taken.clear()
