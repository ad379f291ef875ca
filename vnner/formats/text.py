"""Plain text: a record for each line, each paragraph or the whole file."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from vnner.document import Document, Record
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


def documents_in(source: Source, text: str, page: int | None = None) -> Iterator[Document]:
    """Cuts text that was taken out of another format into records, as plain text is cut."""
    record = None if page is None else Record({"page": page}, "text")
    paragraphs = source.options.paragraphs
    for number, part in texts(source.with_text(text)):
        yield Document(part, (), None, None, paragraphs, Place(source.name, number), None, record)


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    for document in documents:
        out.write(" ".join(document.text.splitlines()) + "\n")
