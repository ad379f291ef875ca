"""Plain text: a record for each line, or for each paragraph."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from vnner.document import Document
from vnner.errors import Place
from vnner.formats.options import Role, WriteOptions
from vnner.formats.source import Source


def records(source: Source) -> Iterator[Document]:
    name = source.name
    if source.options.paragraphs:
        for number, text, _ in source.paragraphs():
            if text:
                yield Document(text, wrapped=True, place=Place(name, number))
    else:
        for number, text in source.lines():
            yield Document(text, (), None, None, False, Place(name, number))


def read(source: Source, _: None) -> Iterator[Document]:
    if source.role not in (Role.GOLD, Role.PREDICTED):
        return records(source)
    if source.head.strip():
        raise source.error(
            "this looks like plain text, with no labels. Give an annotated file, such as "
            "`Huế B-LOC` on each line or a doccano export, or name the format with --from."
        )
    return iter(())


def write(documents: Iterable[Document], out: TextIO, _: WriteOptions) -> None:
    for document in documents:
        out.write(" ".join(document.text.splitlines()) + "\n")
