"""Plain text: a record for each line, each paragraph or the whole file."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.layers import Entry
from vnner.formats.options import WriteOptions
from vnner.formats.source import Source


def texts(source: Source) -> Iterable[tuple[int, str]]:
    """Each record's line and text."""
    if source.options.whole:
        return [(1, source.text())]
    if source.options.paragraphs:
        return ((number, text) for number, text, _ in source.paragraphs() if text)
    return source.lines()


def read(source: Source, _: None) -> Iterator[Entry]:
    name, paragraphs = source.name, source.options.paragraphs
    for number, text in texts(source):
        yield Document(text, (), None, None, paragraphs, Place(name, number)), tuple


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    for document in documents:
        out.write(" ".join(document.text.splitlines()) + "\n")
