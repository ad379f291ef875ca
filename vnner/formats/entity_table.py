"""Writes a row for each entity: as CSV, or as a workbook that also sums up their values."""

import csv
import io
import tempfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import chain, islice
from typing import Any, TextIO

from vnner.document import ORIGINAL, Document, Entity
from vnner.errors import UsageError
from vnner.formats.options import WriteOptions
from vnner.formats.records.writer import other_fields
from vnner.text.sentences import sentence_starts

_MOST_ROWS = 2**20  # Excel's limit
_FIRST_YEAR = 1901  # Spreadsheets cannot hold earlier dates, or disagree about them.
_CONTEXT = 300  # the most characters of a sentence on each side of a mention
_MOST_LISTED = 20  # spellings or files of one value
_WIDTHS = {"file": 22, "text": 28, "value": 36, "amount": 17, "amount_to": 17, "current": 36}
_WIDTHS |= {"sentence": 80, "spellings": 40, "files": 40}


def write_csv(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    own = ["file", "line", *Entity._fields, *options.value_fields]
    extras, records = _with_extra_columns(iter(documents), own, options.after)
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons.
    rows = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    if not options.after:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        out.write("\ufeff" + ",".join(own) + "," * bool(extras))
        rows.writerow(map(inert, extras))
    for document, others in records:
        for entity in document.entities:
            values = map((document.values or {}).get(entity, {}).get, options.value_fields)
            rows.writerow(map(inert, (*(document.place or ("", "")), *entity, *values, *others)))


def _with_extra_columns(
    documents: Iterator[Document], own: Sequence[str], after: Document | None = None
) -> tuple[list[str], Iterator[tuple[Document, list[Any]]]]:
    """Returns headings for the first record's plain fields, such as an id, and each one's cells."""
    first = list(islice(documents, 1))
    keys = [
        key
        for document in ([after] if after else first)
        for key, value in other_fields(document).items()
        if not isinstance(value, list | dict) and value != document.text
    ]
    records = ((each, list(map(other_fields(each).get, keys))) for each in chain(first, documents))
    return [ORIGINAL + key if key in own else key for key in keys], records


def inert(value: Any) -> Any:
    """Returns the value as a cell that a spreadsheet will not run as a formula."""
    if isinstance(value, str) and (
        value.lstrip()[:1] in tuple("=+-@＝＋－＠") or value[:1] in ("\t", "\r")
    ):
        return f"'{value}"
    return value


@dataclass
class _Tally:
    mentions: int = 0
    documents: int = 0
    last_document: object = None
    spellings: dict[str, None] = field(default_factory=dict)
    files: dict[str, None] = field(default_factory=dict)

    def add(self, text: str, file: str, document: object) -> None:
        self.mentions += 1
        self.documents += document != self.last_document
        self.last_document = document
        for listed, item in ((self.spellings, text), (self.files, file)):
            if len(listed) < _MOST_LISTED:
                listed[item] = None


class _Buffer(io.BytesIO):
    def close(self) -> None:
        """Stays open. After a failure, an abandoned zip writes to it when it is collected."""


def write_workbook(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    """Writes a sheet of mentions, and a sheet of their distinct values."""
    import xlsxwriter

    # Rows wait in temporary files. The zip is made in memory, so that a failure closes cleanly.
    packed = _Buffer()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        try:
            _fill(book, iter(documents), list(options.value_fields))
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()
    out.buffer.write(packed.getbuffer())


def _fill(book: Any, documents: Iterator[Document], value_fields: list[str]) -> None:
    own = ["file", "line", "label", "text", *value_fields, "sentence", "start", "end", "score"]
    extras, records = _with_extra_columns(documents, own)
    mentions = _Sheet(book, "Mentions", own + extras)
    tallies: dict[tuple[Any, ...], _Tally] = defaultdict(_Tally)
    last_sum = None
    for number, (document, others) in enumerate(records):
        if not document.entities:
            continue
        file, line = document.place or ("", None)
        for entity, sentence in zip(document.entities, _sentences(document), strict=True):
            start, end, label, text, score = entity
            values = _values(document, entity, value_fields)
            # Mentions without a value are counted by their text.
            key = (label, *values.values(), None if values.get("value") else text)
            tallies[key].add(text, file, document.prose_file or number)
            if values.get("amount") is not None:
                # A contract repeats a sum in words, and the column must add it only once.
                if last_sum == (file, values["value"]) and not any(map(str.isdigit, text)):
                    values["amount"] = None
                last_sum = file, values["value"]
            cells = [file, line, label, text, *values.values(), sentence, start, end, score]
            mentions.add(cells + others)
    # The spellings come first, because a user's own types have no values.
    headings = ["label", "spellings", "mentions", "documents", *value_fields, "files"]
    distinct = _Sheet(book, "Values", headings)
    for key, tally in sorted(tallies.items(), key=lambda item: (item[0][0], -item[1].mentions)):
        spellings, files = "; ".join(tally.spellings), "; ".join(tally.files)
        distinct.add([key[0], spellings, tally.mentions, tally.documents, *key[1:-1], files])


def _values(document: Document, entity: Entity, names: list[str]) -> dict[str, Any]:
    found = (document.values or {}).get(entity, {})
    values = {name: found.get(name) for name in names}
    if found and entity.label.upper() == "DATE":
        with suppress(ValueError):  # A month, a range or a day of no year stays text.
            if (day := date.fromisoformat(found["value"])).year >= _FIRST_YEAR:
                values["value"] = day
    return values


def _sentences(document: Document) -> Iterator[str]:
    """Yields the sentence around each entity."""
    text = document.text
    cuts = sorted([0, *sentence_starts(text, paragraphs=document.paragraphs), len(text)])
    for start, end, *_ in document.entities:
        first = max(cuts[bisect_right(cuts, start) - 1], start - _CONTEXT)
        last = min(cuts[bisect_right(cuts, end - 1)], end + _CONTEXT)
        yield " ".join(text[first:last].split())


class _Sheet:
    """Writes a sheet row by row. Text is stored as text, so Excel never runs it."""

    def __init__(self, book: Any, name: str, headings: Sequence[str]) -> None:
        self._sheet, self._rows = book.add_worksheet(name), 0
        self._date = book.add_format({"num_format": "yyyy-mm-dd", "align": "left"})
        self._whole_amount = book.add_format({"num_format": "#,##0"})
        self._is_amount = [str(heading).startswith("amount") for heading in headings]
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, _MOST_ROWS - 1, len(headings) - 1)
        self._sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, heading in enumerate(headings):
            self._sheet.set_column(column, column, _WIDTHS.get(heading, 12))
        self.add(headings)

    def add(self, cells: Sequence[Any]) -> None:
        if self._rows == _MOST_ROWS:
            raise UsageError(f"a sheet holds only {_MOST_ROWS:,} rows. Write a .csv file instead.")
        sheet, row = self._sheet, self._rows
        for column, cell in enumerate(cells):
            if type(cell) is date:
                sheet.write_datetime(row, column, cell, self._date)
            # Excel keeps 15 digits, so a longer id must be text.
            elif type(cell) in (int, float) and (abs(cell) < 1e15 or self._is_amount[column]):
                is_whole = self._is_amount[column] and type(cell) is int
                sheet.write_number(row, column, cell, self._whole_amount if is_whole else None)
            elif cell is not None and cell != "":
                sheet.write_string(row, column, str(cell))
        self._rows += 1
