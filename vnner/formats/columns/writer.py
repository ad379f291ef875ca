"""Writes CoNLL columns. What `predict` read as columns comes back with one more column."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TextIO

from vnner.document import Document
from vnner.formats.columns.cells import is_document_mark, split
from vnner.formats.columns.layout import ColumnLayout
from vnner.formats.options import WriteOptions
from vnner.formats.rendering import as_cells, tagged


class Lines(NamedTuple):
    """Holds a sentence's original lines."""

    text: str
    # The blank line after it, if there was one.
    blank: str
    # The line number of its first line and of each token.
    first: int
    rows: Sequence[int]
    layout: ColumnLayout
    format: str = "conll"

    def with_tags(self, tags: Sequence[str]) -> str:
        separator = self.layout.separator
        if isinstance(self.rows, range):  # Every line is a row, so one template does them all.
            template = (self.text.replace("%", "%%") + "\n").replace("\n", f"{separator}%s\n")
            text = template % tuple(tags)
            if separator != " " or text.count(" ") == len(tags) * self.layout.width:
                return text + self.blank
        added = dict(zip(self.rows, tags, strict=True)) | {self.layout.heading: "predicted"}
        parts = []
        for number, line in enumerate(self.text.split("\n") if self.text else (), self.first):
            tag = "O" if is_document_mark(line) else added.get(number)
            parts.append((_extended(line, tag, self.layout) if tag else line) + "\n")
        return "".join(parts) + self.blank


def _extended(line: str, tag: str, layout: ColumnLayout) -> str:
    """Returns the line with the tag after the last column, also where its last cells are empty."""
    separator, line = layout.separator, line.rstrip(" \t")
    missing = (
        0 if is_document_mark(line) else layout.width - len(split(line, separator, layout.quoted))
    )
    if separator in " \t" and layout.width > 1 and " " in line.lstrip().replace("\t", " "):
        separator = "\t" if "\t" in line.lstrip() else " "  # A file may mix the two.
    if separator == " ":
        return f"{line}{' _' * missing} {tag.replace(' ', '_')}"
    return line.rstrip(separator) + separator * (1 + max(missing, 0)) + tag


def write(documents: Iterable[Document], out: TextIO, options: WriteOptions) -> None:
    open_sentence = False
    for document, tokens, tags in tagged(documents, options.scheme):
        lines = document.block if options.keep_labels else None
        if open_sentence and not (isinstance(lines, Lines) and lines.first > 1):
            out.write("\n")  # The last file did not end in a blank line.
        open_sentence = isinstance(lines, Lines) and not lines.blank
        if isinstance(lines, Lines):
            out.write(lines.with_tags(tags))
        elif tokens:
            cells = map(as_cells, (tokens, *(document.columns or {}).values()))
            out.write("\n".join(map("\t".join, zip(*cells, tags, strict=True))) + "\n\n")
    if open_sentence and options.name_places:  # Another part of the output may follow.
        out.write("\n")
