"""Columns from documents. What `predict` read as columns comes back with one more."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from vnner.document import Document
from vnner.formats.columns.cells import is_document_mark, split
from vnner.formats.columns.layout import Layout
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
            line = _extended(line, tag, lines.layout)
        parts.append(line + "\n")
    return "".join(parts) + lines.blank


def _extended(line: str, tag: str, layout: Layout) -> str:
    """The line with the tag just past the last column, also where its last cells are empty."""
    separator, line = layout.separator, line.rstrip(" \t")
    if separator in " \t" and layout.width > 1 and " " in line.lstrip().replace("\t", " "):
        separator = "\t" if "\t" in line.lstrip() else " "  # A file may mix the two.
    if separator == " ":
        return f"{line} {tag.replace(' ', '_')}"
    missing = layout.width - len(split(line, separator, layout.quoted)) if layout.heading else 0
    return line.rstrip(separator) + separator * (1 + max(missing, 0)) + tag
