"""JSON Lines for doccano to import."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import TextIO

from vnner.document import Document
from vnner.formats.offsets import COUNTS_DIFFER
from vnner.formats.options import WriteOptions
from vnner.formats.records.fields import dumps, other_fields, put

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    for document in documents:
        fields = other_fields(document)
        put(fields, "text", document.text)
        # doccano counts UTF-16 units, of which an emoji has two.
        wide = [match.start() for match in _TWO_UNITS.finditer(document.text)]
        spans = [
            [start + bisect_left(wide, start), end + bisect_left(wide, end), label]
            for start, end, label, _, _ in document.entities
        ]
        put(fields, "label", spans)
        if spans and COUNTS_DIFFER.search(document.text):
            fields["offset_unit"] = "utf-16"
        out.write(dumps(fields) + "\n")
