"""Writes CSV with a row for each entity, for a spreadsheet."""

import csv
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any, TextIO

from vnner.document import Document
from vnner.formats.options import WriteOptions
from vnner.formats.records.writer import other_fields

_COLUMNS = ("file", "line", "start", "end", "label", "text", "score")


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    """Writes the table. Plain fields of the first record, such as an id, become extra columns."""
    documents = iter(documents)
    first = list(islice(documents, 1))
    extras = plain_fields([options.after] if options.after else first)
    own = (*_COLUMNS, *options.value_fields)
    names = [f"original_{key}" if key in own else key for key in extras]
    # Quotes keep a cell whole in a spreadsheet that splits at semicolons.
    rows = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    if not options.after:
        # Without the byte order mark, Excel does not read the file as UTF-8.
        out.write("\ufeff" + ",".join(own) + "," * bool(names))
        rows.writerow(map(inert, names))
    for document in chain(first, documents):
        fields = other_fields(document)
        place, others = document.place or ("", ""), [fields.get(key) for key in extras]
        for entity in document.entities:
            values = map((document.values or {}).get(entity, {}).get, options.value_fields)
            rows.writerow(map(inert, (*place, *entity, *values, *others)))


def plain_fields(documents: Iterable[Document]) -> list[str]:
    """Returns the names of the records' other fields that fit in a cell, such as an id."""
    return [
        key
        for document in documents
        for key, value in other_fields(document).items()
        if not isinstance(value, list | dict) and value != document.text
    ]


def inert(value: Any) -> Any:
    """Returns the value as a cell that a spreadsheet will not run as a formula."""
    if isinstance(value, str) and (
        value.lstrip()[:1] in tuple("=+-@＝＋－＠") or value[:1] in ("\t", "\r")
    ):
        return f"'{value}"
    return value
