"""From documents to a file or a stream."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TextIO, cast

from vnner.document import Document
from vnner.errors import DataError, UsageError
from vnner.files import atomic_text
from vnner.formats.columns.read import Lines
from vnner.formats.conllu import Sentence
from vnner.formats.options import WriteOptions
from vnner.formats.registry import WRITERS, writer_named
from vnner.formats.terminal import harmless

Output = str | Path | TextIO
# The formats that give a sentence back as it came, by what their reader keeps of it.
_OWN_FORMAT = {Lines: "conll", Sentence: "conllu"}


def output_format(to: str | None, output: Output) -> str | None:
    """The format that was asked for, by name or by the output's extension."""
    if to is not None:
        return writer_named(to)
    extension = Path(output).suffix.lower() if isinstance(output, str | Path) else ""
    if extension in (".xlsx", ".xls", ".ods"):
        raise UsageError(
            f"{extension} cannot be written. Name a .csv file, which spreadsheets open."
        )
    return next((name for name, each in WRITERS.items() if extension in each.extensions), None)


def own_format(document: Document) -> str | None:
    return _OWN_FORMAT.get(type(document.origin))


def is_record(document: Document) -> bool:
    """Whether this is more than comments and blank lines that are in no sentence."""
    return bool(document.tokens) or not own_format(document)


def belongs_in(to: str | None, document: Document) -> bool:
    """What is no record is written in its own format alone."""
    return is_record(document) or own_format(document) == to


def write(
    documents: Iterable[Document],
    output: Output,
    to: str | None = None,
    options: WriteOptions | None = None,
    *,
    inputs: Iterable[str | Path] = (),
    is_idle: Callable[[], bool] | None = None,
) -> int:
    """Write the documents, and count them. A path is written whole or not at all.

    With no format, columns stay columns, and all else is JSON Lines, or highlighted on a terminal.
    The output is flushed after each document at which `is_idle` holds.
    """
    to = output_format(to, output)
    target = (
        atomic_text(Path(output), inputs) if isinstance(output, str | Path) else nullcontext(output)
    )
    count, document = 0, None

    def counted(documents: Iterable[Document], out: TextIO) -> Iterator[Document]:
        nonlocal count, document
        for document in documents:
            if belongs_in(to, document):
                count += is_record(document)
                yield document
            if is_idle and is_idle():
                out.flush()

    with target as out:
        documents = iter(documents)
        first = list(islice(documents, 1))
        if to is None:
            to = own_format(first[0]) if first else None
            to = to or ("highlight" if out.isatty() else "jsonl")
        if out.isatty() and to != "highlight":
            out = cast(TextIO, _Screen(out))
        try:
            WRITERS[to].write(counted(chain(first, documents), out), out, options or WriteOptions())
        except (UnicodeEncodeError, RecursionError) as error:
            cause = (
                "nests too deeply"
                if isinstance(error, RecursionError)
                else "holds half a character"
            )
            message = f"this record {cause}, and cannot be written as {to}. Correct or remove it."
            raise DataError(message, document.place if document else None) from None
        out.flush()
    return count


class _Screen(io.TextIOBase):
    """A terminal that shows control characters, and does not obey them."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal

    def write(self, text: str) -> int:
        return self._terminal.write(harmless(text))

    def flush(self) -> None:
        self._terminal.flush()
