"""Reads and writes plain text. A record is a line, a paragraph or the whole file."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.options import WriteOptions
from vnner.formats.source import Source


def numbered_texts(source: Source) -> Iterable[tuple[int, str]]:
    """Returns the line number and the text of each record."""
    if source.options.whole:
        return [(1, source.text())]
    if source.options.paragraphs:
        return ((number, text) for number, text, _ in source.paragraphs() if text)
    return source.lines()


def read(source: Source) -> Iterator[Document]:
    name, paragraphs = source.name, source.options.paragraphs
    for number, text in numbered_texts(source):
        yield Document(text, (), None, None, paragraphs, Place(name, number))


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    for document in documents:
        out.write(" ".join(document.text.splitlines()) + "\n")
