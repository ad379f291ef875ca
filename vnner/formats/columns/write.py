"""Columns from documents. What `predict` read as columns comes back with one more."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from vnner.document import Document
from vnner.formats.columns.cells import is_document_mark
from vnner.formats.columns.read import Lines
from vnner.formats.options import WriteOptions
from vnner.formats.schemes import as_cell, tagged


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    open_sentence = False
    for document, tokens, tags in tagged(documents, options.scheme):
        lines = document.origin
        kept = options.predicted and isinstance(lines, Lines)
        if open_sentence and (not kept or lines.first == 1):
            out.write("\n")  # The last file did not end in a blank line.
        open_sentence = kept and not lines.blank
        if kept:
            out.write(_with_tags(lines, tags))
        elif tokens:
            extras = (document.columns or {}).values()
            cells = [map(as_cell, column) for column in (tokens, *extras)]
            out.write("\n".join(map("\t".join, zip(*cells, tags, strict=True))) + "\n\n")


def _with_tags(lines: Lines, tags: Sequence[str]) -> str:
    separator = lines.layout.separator
    if isinstance(lines.rows, range):
        parts = [separator] * (4 * len(tags))
        parts[::4], parts[2::4], parts[3::4] = lines.text.split("\n"), tags, "\n" * len(tags)
        text = "".join(parts)
        if separator != " " or text.count(" ") == len(tags) * lines.layout.width:
            return text + lines.blank
    added = dict(zip(lines.rows, tags, strict=True))
    added[lines.layout.heading] = "predicted"
    parts = []
    for number, line in enumerate(lines.text.split("\n") if lines.text else (), lines.first):
        if tag := "O" if is_document_mark(line) else added.get(number):
            own = separator
            if (
                separator in " \t"
                and lines.layout.width > 1
                and " " in line.strip().replace("\t", " ")
            ):
                own = "\t" if "\t" in line.strip() else " "  # A file may mix the two.
            line = line.rstrip(" \t") + own + (tag.replace(" ", "_") if own == " " else tag)
        parts.append(line + "\n")
    return "".join(parts) + lines.blank
